//! Checks each sentence of a model's answer against the passages that it cites.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Serialize;

use super::prose;
use crate::text::language::Language;
use crate::text::words;

/// The share of a sentence's telling words that its sources must have.
const ENOUGH: f32 = 0.5;

static CITATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\s*\[(\d{1,4}(?:\s*,\s*\d{1,4})*)\]").unwrap());

#[derive(Debug, Serialize)]
pub struct Sentence {
    pub text: String,
    pub citations: Vec<usize>,
    pub supported: bool,
    pub problem: Option<&'static str>,
}

/// `sources` are the passages, for the citations from 1.
pub fn check(answer: &str, sources: &[String], languages: &[Language]) -> Vec<Sentence> {
    // Models put a citation on either side of the full stop.
    static LATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([.!?。])((?:[ \t]*\[[\d, ]+\])+)\.?").unwrap());
    let answer = LATE.replace_all(answer, "$2$1");
    let sentences = answer
        .lines()
        .flat_map(prose::split)
        .filter(|sentence| sentence.contains(char::is_alphabetic));
    let checked = |text: &str| {
        let numbers = CITATION
            .captures_iter(text)
            .flat_map(|found| words::of(&found[1]));
        let citations: Vec<usize> = numbers
            .filter_map(|number| number.parse().ok())
            .unique()
            .collect();
        let problem = problem(
            &CITATION.replace_all(text, ""),
            &citations,
            sources,
            languages,
        );
        Sentence {
            text: text.to_owned(),
            citations,
            supported: problem.is_none(),
            problem,
        }
    };
    sentences.map(checked).collect()
}

fn problem(
    claim: &str,
    citations: &[usize],
    sources: &[String],
    languages: &[Language],
) -> Option<&'static str> {
    let cited: Option<Vec<&str>> = citations
        .iter()
        .map(|number| Some(sources.get(number.checked_sub(1)?)?.as_str()))
        .collect();
    let Some(cited) = cited.map(|cited| cited.join("\n")) else {
        return Some("It cites a source that does not exist.");
    };
    if citations.is_empty() {
        return Some("It cites no source.");
    }
    let cited_words = words::of(&cited);
    if words::of(claim).iter().any(|word| {
        word.contains(|letter: char| letter.is_ascii_digit()) && !cited_words.contains(word)
    }) {
        return Some("It has a number that its sources lack.");
    }
    let (own, theirs) = (
        prose::stems(claim, languages),
        prose::stems(&cited, languages),
    );
    ((own.intersection(&theirs).count() as f32) < ENOUGH * own.len() as f32)
        .then_some("Its sources lack most of its words.")
}
