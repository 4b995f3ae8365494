//! The sentences of a note, and the words in them that carry meaning.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::text::language::Language;
use crate::text::words;

/// Only this much of a note's text is read for names, labels and evidence.
const READ_BYTES: usize = 200_000;

/// Whether a folded word says nothing about a subject.
pub fn is_plain(word: &str, languages: &[Language]) -> bool {
    static FILLERS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("fillers.txt").split_whitespace().collect());
    FILLERS.contains(word)
        || languages
            .iter()
            .chain([&Language::ENGLISH])
            .any(|language| language.is_stop_word(word))
}

/// The stems of the words that carry meaning, each with the word as it first stands.
pub fn content(text: &str, languages: &[Language]) -> Vec<(String, String)> {
    let stem = languages.first().unwrap_or(&Language::ENGLISH).stemmer();
    let is_word = |word: &words::Word| {
        word.is_pair || (word.text.chars().count() > 2 && word.text.contains(char::is_alphabetic))
    };
    let telling = words::all(text).filter(|word| is_word(word) && !is_plain(&word.text, languages));
    telling
        .map(|word| (stem(&word.text).into_owned(), word.text))
        .unique_by(|(stem, _)| stem.clone())
        .collect()
}

pub fn stems(text: &str, languages: &[Language]) -> FxHashSet<String> {
    content(text, languages)
        .into_iter()
        .map(|(stem, _)| stem)
        .collect()
}

/// The paragraphs that are not code. Lines that were wrapped by hand are one paragraph.
pub fn paragraphs(text: &str) -> Vec<&str> {
    let text = &text[..text.floor_char_boundary(READ_BYTES)];
    let (mut found, mut is_fenced, mut start): (Vec<std::ops::Range<usize>>, _, _) =
        (Vec::new(), false, 0);
    let mut before = None;
    for line in text.split_inclusive('\n') {
        let is_fence = line.trim_start().starts_with("```");
        is_fenced ^= is_fence;
        let is_prose = !is_fenced && !is_fence && !line.trim().is_empty() && !is_code(line);
        match found.last_mut() {
            Some(last) if is_prose && before.is_some_and(|before| is_wrapped(before, line)) => {
                last.end += line.len()
            }
            _ if is_prose => found.push(start..start + line.len()),
            _ => {}
        }
        before = (is_prose && start > 0).then_some(line);
        start += line.len();
    }
    found.into_iter().map(|span| text[span].trim()).collect()
}

fn is_wrapped(before: &str, line: &str) -> bool {
    const NO_ENDINGS: [&str; 12] = [
        "a", "an", "the", "of", "to", "and", "or", "with", "for", "from", "your", "by",
    ];
    let is_unfinished = before.rfind('[') > before.rfind(']')
        || before
            .split_whitespace()
            .next_back()
            .is_some_and(|last| NO_ENDINGS.contains(&last));
    before.len() > 40
        && (is_unfinished
            || line.starts_with(|first: char| first.is_lowercase() || "`[(_".contains(first)))
}

fn is_code(line: &str) -> bool {
    let signs = line
        .split('`')
        .step_by(2)
        .flat_map(str::bytes)
        .filter(|byte| b"{}=<>\\".contains(byte))
        .count();
    signs * 25 > line.len() || line.starts_with("$ ")
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    paragraphs(text).into_iter().flat_map(split)
}

/// The sentences of one paragraph.
pub fn split(paragraph: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, mark) in paragraph.match_indices(['.', '!', '?', '。', '！', '？']) {
        let (end, rest) = (at + mark.len(), &paragraph[at + mark.len()..]);
        let last_word = paragraph[start..at]
            .rsplit(char::is_whitespace)
            .next()
            .unwrap_or_default();
        let goes_on = !rest.starts_with(char::is_whitespace)
            || rest.trim_start().starts_with(char::is_lowercase)
            || ["Dr", "Mr", "Mrs", "Ms", "Prof", "St", "e.g", "i.e", "vs"].contains(&last_word);
        if !mark.is_ascii() || !goes_on {
            sentences.push(paragraph[start..end].trim());
            start = end;
        }
    }
    sentences.extend(Some(paragraph[start..].trim()).filter(|rest| !rest.is_empty()));
    sentences
}

/// Plain text on one line, short enough for a card.
pub fn quote(text: &str) -> String {
    const LONGEST: usize = 300;
    static LINK: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r"\[([^\]]+)\]\([^\s)]*\)|\[\[([^\]]+)\]\]").unwrap());
    let is_sign = |word: &str| word.chars().all(|sign| ">#".contains(sign));
    let line = LINK
        .replace_all(text, "$1$2")
        .split_whitespace()
        .filter(|word| !is_sign(word))
        .join(" ");
    if line.len() <= LONGEST {
        return line;
    }
    let most = &line[..line.floor_char_boundary(LONGEST)];
    format!(
        "{}…",
        most.rsplit_once(' ').map_or(most, |(words, _)| words)
    )
}
