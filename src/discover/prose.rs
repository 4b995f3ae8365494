//! The sentences of a note, and the words in them that carry meaning.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::index::View;
use crate::text::language::Language;
use crate::text::{lines, sentences, words};

/// Only this much of a note's text is read for names, labels and evidence.
const READ_BYTES: usize = 200_000;
/// A rare word is in this part of the notes at most, or in this many.
const RARE: (f32, usize) = (0.05, 5);

/// Whether a folded word says nothing about a subject.
pub fn is_plain(word: &str, languages: &[Language]) -> bool {
    static FILLERS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("fillers.txt").split_whitespace().collect());
    FILLERS.contains(word) || is_stop_word(word, languages)
}

pub fn is_stop_word(word: &str, languages: &[Language]) -> bool {
    let mut languages = languages.iter().chain([&Language::ENGLISH]);
    languages.any(|language| language.is_stop_word(word))
}

pub struct Term {
    pub stem: String,
    /// The first word of the text that has this stem, folded.
    pub word: String,
}

/// The words that carry meaning, one for each stem.
pub fn content(text: &str, languages: &[Language]) -> Vec<Term> {
    let stem = languages.first().unwrap_or(&Language::ENGLISH).stemmer();
    let is_word = |word: &words::Word| {
        word.is_pair || (word.text.chars().count() > 2 && word.text.contains(char::is_alphabetic))
    };
    let telling = words::all(text).filter(|word| is_word(word) && !is_plain(&word.text, languages));
    telling
        .map(|word| Term {
            stem: stem(&word.text).into_owned(),
            word: word.text,
        })
        .unique_by(|term| term.stem.clone())
        .collect()
}

pub fn stems(text: &str, languages: &[Language]) -> FxHashSet<String> {
    let terms = content(text, languages).into_iter();
    terms.map(|term| term.stem).collect()
}

/// Two texts on one matter share words that few notes have.
pub fn rare_words_shared(view: &View, first: &str, second: &str) -> Result<usize> {
    let most_notes = ((RARE.0 * view.notes().count() as f32) as usize).max(RARE.1);
    let stems = stems(second, &view.languages);
    let mut rare_words = 0;
    for term in content(first, &view.languages) {
        rare_words +=
            usize::from(stems.contains(&term.stem) && view.notes_with(&term.word)? <= most_notes);
    }
    Ok(rare_words)
}

/// The paragraphs that are not code. Lines that were wrapped by hand are one paragraph.
pub fn paragraphs(text: &str) -> Vec<&str> {
    let text = &text[..text.floor_char_boundary(READ_BYTES)];
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut is_fenced = false;
    let mut start = 0;
    // The line before, if it is prose that could go on. The title never does.
    let mut open_line = None;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        let is_fence = line.trim_start().starts_with("```");
        is_fenced ^= is_fence;
        let is_prose = !is_fenced && !is_fence && !line.trim().is_empty() && !is_code(line);
        if is_prose {
            let continues = open_line.is_some_and(|before| is_wrapped(before, line));
            match spans.last_mut() {
                Some(last) if continues => last.end = end,
                _ => spans.push(start..end),
            }
        }
        open_line = (is_prose && start > 0).then_some(line);
        start = end;
    }
    spans.into_iter().map(|span| text[span].trim()).collect()
}

fn is_wrapped(before: &str, line: &str) -> bool {
    let is_in_link = before.rfind('[') > before.rfind(']');
    let last_word = before.split_whitespace().next_back();
    let is_unfinished = last_word.is_some_and(|last| Language::ENGLISH.is_stop_word(last));
    let starts_mid_sentence =
        line.starts_with(|first: char| first.is_lowercase() || "`[(_".contains(first));
    before.len() > 40 && (is_in_link || is_unfinished || starts_mid_sentence)
}

fn is_code(line: &str) -> bool {
    let outside_backticks = line.split('`').step_by(2).flat_map(str::bytes);
    let signs = outside_backticks.filter(|byte| b"{}=<>\\".contains(byte));
    // One sign is as likely a jotting: "red = Anna".
    let signs = signs.count();
    (signs * 25 > line.len() && (signs > 1 || !line.contains(" = "))) || line.starts_with("$ ")
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    paragraphs(text).into_iter().flat_map(sentences::of)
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
    lines::shortened(&line, LONGEST)
}

/// Where a quotation starts in its text, or 0. It is found by its first words, since `quote` changes the rest.
pub fn place_of(quotation: &str, text: &str) -> usize {
    const WORDS: usize = 6;
    let wanted = words::all(quotation)
        .take(WORDS)
        .map(|word| word.text)
        .collect_vec();
    let all = words::all(&text[..text.floor_char_boundary(READ_BYTES)]).collect_vec();
    let mut runs = all.windows(wanted.len().max(1));
    let found = runs.find(|run| run.iter().map(|word| &word.text).eq(&wanted));
    found.map_or(0, |run| run[0].span.start)
}
