//! Checks each sentence of a model's answer against the passages that it cites.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;

use super::prose;
use crate::text::language::Language;
use crate::text::{sentences, words};

/// The share of a sentence's telling words that its sources must have.
const ENOUGH: f32 = 0.5;

/// As in [1], [1, 2] and [1-3].
static CITATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\s*\[(\d{1,2}(?:\s*[,;–-]\s*\d{1,2})*)\]").unwrap());

/// What leads a line and claims nothing: a list's marker, a heading, or a label such as **Summary:**.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[-*•]\s+|\d+[.)]\s+)?(?:#+\s[^\[]*$|\*\*[^*\[]{1,60}(?::\*\*|\*\*:|\*\*$)|[^\[]{1,60}:$)?").unwrap()
});

/// A sentence which only says that the notes do not answer. No passage could support that.
static NO_ANSWER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) ^(?:[^,;]{0,40},)? [^,;]{0,60} (?:\b(?:not|no|none|nothing|cannot|unable)|n['’]t) \b [^,;]{0,30}
        \b(?:answer|mention|say|contain|specif|state|information|provide|address|know) [^,;]*$";
    Regex::new(pattern).unwrap()
});

static ABOUT_THE_ANSWER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:notes?|passages?|sources?|information|question|I)\b").unwrap()
});

#[derive(Debug, Serialize, JsonSchema)]
pub struct Sentence {
    pub text: String,
    /// Of the answer, from 0
    pub line: usize,
    pub citations: Vec<usize>,
    pub supported: bool,
    pub problem: Option<&'static str>,
}

/// `sources` are the passages, for the citations from 1.
pub fn check(answer: &str, sources: &[String], languages: &[Language]) -> Vec<Sentence> {
    // Models put a citation on either side of the full stop.
    static LATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([.!?。])((?:[ \t]*\[[\d,;– -]+\])+)\.?").unwrap());
    let answer = LATE.replace_all(answer, "$2$1");
    let sentences = answer.lines().zip(0..).flat_map(|(line, number)| {
        // The full stop of a list's number ends no sentence.
        let marker = LEAD
            .find(line.trim_start())
            .map_or("", |lead| lead.as_str());
        let rest = sentences::of(&line.trim_start()[marker.len()..]).map(str::to_owned);
        let mut own = rest.pad_using(1, |_| String::new()).collect_vec();
        own[0].insert_str(0, marker);
        own.into_iter().zip(std::iter::repeat(number))
    });
    let sentences = sentences.filter(|(text, _)| text.contains(char::is_alphabetic));
    let checked = |(text, line): (String, usize)| {
        let citations = CITATION
            .captures_iter(&text)
            .flat_map(|found| numbers_in(&found[1]))
            .unique()
            .collect_vec();
        let claim = LEAD.replace(&text, "");
        let claim = CITATION.replace_all(&claim, "");
        let declines = NO_ANSWER.is_match(&claim) && ABOUT_THE_ANSWER.is_match(&claim);
        let claims_something = claim.contains(char::is_alphanumeric) && !declines;
        let problem = claims_something
            .then(|| problem(&claim, &citations, sources, languages))
            .flatten();
        Sentence {
            text: text.clone(),
            line,
            citations,
            supported: problem.is_none(),
            problem,
        }
    };
    sentences.map(checked).collect()
}

/// "1, 3-5" gives 1, 3, 4 and 5.
fn numbers_in(list: &str) -> Vec<usize> {
    let range = |text: &str| {
        let ends = text
            .split(['-', '–'])
            .filter_map(|end| end.trim().parse::<usize>().ok());
        ends.minmax()
            .into_option()
            .map(|(first, last)| first..=last)
    };
    list.split([',', ';']).filter_map(range).flatten().collect()
}

fn problem(
    claim: &str,
    citations: &[usize],
    sources: &[String],
    languages: &[Language],
) -> Option<&'static str> {
    if citations.is_empty() {
        return Some("It cites no source.");
    }
    let Some(cited) = cited_text(citations, sources) else {
        return Some("It cites a source that does not exist.");
    };

    let cited_words = words::of(&cited);
    let is_number = |word: &String| word.contains(|letter: char| letter.is_ascii_digit());
    let mut numbers = words::of(claim).into_iter().filter(is_number);
    if numbers.any(|number| !cited_words.contains(&number)) {
        return Some("It has a number that its sources lack.");
    }

    let claim_stems = prose::stems(claim, languages);
    let cited_stems = prose::stems(&cited, languages);
    let shared = claim_stems.intersection(&cited_stems).count();
    let has_too_few = (shared as f32) < ENOUGH * claim_stems.len() as f32;
    has_too_few.then_some("Its sources lack most of its words.")
}

/// `None` if a citation has no source.
fn cited_text(citations: &[usize], sources: &[String]) -> Option<String> {
    let mut cited = Vec::new();
    for number in citations {
        cited.push(sources.get(number.checked_sub(1)?)?.as_str());
    }
    Some(cited.join("\n"))
}
