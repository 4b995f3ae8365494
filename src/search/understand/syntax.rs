//! Takes filters, exclusions and quoted phrases out of a query. No text is a syntax error: what is
//! not understood is searched for.

use std::sync::LazyLock;

use jiff::ZonedDateTime;
use regex::{Captures, Regex};

use super::condition::{Condition, Test};
use crate::base::error::Result;
use crate::index::View;
use crate::search::retrieve;
use crate::text::words;

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) (?<minus>-)? (?<body>
        (?i-u:(?<key>folder|tag|title|has|after|before)) : (?: ["“”](?<quoted>[^"“”]+)["“”] | (?<bare>\S+) )
        | ["“”„«] (?<phrase>[^"“”«»]+) ["“”»]
        | [^\s"“”„«]+ )"#;
    Regex::new(pattern).unwrap()
});

/// How many notes are read to see whether a dashed word is a command's option.
const MOST_NOTES_READ: usize = 100;

#[derive(Debug, Default)]
pub struct Parsed {
    /// Without the filters and exclusions. Phrases stay, with their quotes.
    pub text: String,
    pub phrases: Vec<String>,
    pub filters: Vec<Condition>,
    pub exclusions: Vec<Condition>,
    pub warnings: Vec<String>,
}

impl Parsed {
    pub fn new(query: &str, view: &View, now: &ZonedDateTime) -> Result<Self> {
        let mut parsed = Self::default();
        let mut copied = 0;
        for piece in PIECE.captures_iter(query) {
            let span = piece.get_match().range();
            let before = &query[..span.start];
            let is_negated = piece.name("minus").is_some()
                && !before.ends_with(|letter: char| !letter.is_whitespace());
            let is_taken = if is_negated && is_exclusion(&piece, before, view)? {
                parsed.exclude(&piece["body"], view, now);
                true
            } else {
                parsed.include(&piece, view, now)
            };
            if is_taken {
                parsed.text.push_str(&query[copied..span.start]);
                copied = span.end;
            }
        }
        parsed.text.push_str(&query[copied..]);
        Ok(parsed)
    }

    /// Returns whether the piece is a filter, and so leaves the text.
    fn include(&mut self, piece: &Captures, view: &View, now: &ZonedDateTime) -> bool {
        self.phrases.extend(
            piece
                .name("phrase")
                .map(|phrase| phrase.as_str().to_owned()),
        );
        let words = piece[0].to_owned();
        match filter_in(piece, view, now) {
            Some(Ok(test)) => {
                self.filters.push(Condition { words, test });
                return true;
            }
            Some(Err(why)) => self
                .warnings
                .push(format!("{words} was searched as text. {why}")),
            None => {}
        }
        false
    }

    /// `words` are a filter, a word or a phrase.
    pub fn exclude(&mut self, words: &str, view: &View, now: &ZonedDateTime) {
        let words = words.trim().trim_start_matches('-');
        let filter = PIECE.captures(words).and_then(|piece| {
            // An argument needs no quotes around a name with spaces.
            match (piece.name("key"), piece.name("bare")) {
                (Some(key), Some(value)) => Some(Test::of_key(
                    key.as_str(),
                    &words[value.start()..],
                    view,
                    now,
                )),
                _ => filter_in(&piece, view, now),
            }
        });
        match filter.unwrap_or_else(|| Ok(Test::Text(words::of(words)))) {
            Ok(test) => self.exclusions.push(Condition {
                words: words.to_owned(),
                test,
            }),
            Err(why) => self
                .warnings
                .push(format!("-{words} left nothing out. {why}")),
        }
    }
}

/// An error says why a piece that looks like a filter is none.
fn filter_in(piece: &Captures, view: &View, now: &ZonedDateTime) -> Option<Result<Test, String>> {
    let value = piece.name("quoted").or(piece.name("bare"));
    if let Some((key, value)) = piece.name("key").zip(value) {
        return Some(Test::of_key(key.as_str(), value.as_str(), view, now));
    }
    // "#1234" is often no tag, so it gets no warning.
    let tag = piece["body"]
        .strip_prefix('#')?
        .trim_end_matches([',', '.', '?', '!']);
    Test::of_key("tag", tag, view, now).ok().map(Ok)
}

/// Whether a piece after a minus leaves notes out. `-5`, `--force` and the `-rf` of `rm` do not.
fn is_exclusion(piece: &Captures, before: &str, view: &View) -> Result<bool> {
    let body = piece["body"].trim_end_matches([',', '.', '?', '!']);
    if piece.name("key").is_some() || piece.name("phrase").is_some() || body.starts_with('#') {
        return Ok(true);
    }
    // `-C#` is short too, but no command's option.
    let is_short = body.is_ascii() && body.len() < 3 && !body.ends_with(['#', '+']);
    if !body.starts_with(char::is_alphabetic) || is_short {
        return Ok(false);
    }
    let is_held = !retrieve::holders(view, &words::of(body))?.is_empty();
    let has_vowel =
        !body.is_ascii() || body.to_lowercase().contains(['a', 'e', 'i', 'o', 'u', 'y']);
    Ok((is_held || has_vowel) && !is_an_option_in_a_note(body, before, view)?)
}

/// Whether a note has the dashed word in one line with the word before it, as in `find . -name`.
fn is_an_option_in_a_note(option: &str, before: &str, view: &View) -> Result<bool> {
    let Some(command) = before
        .split_whitespace()
        .rfind(|word| !word.starts_with('-'))
    else {
        return Ok(false);
    };
    let dashed = format!("-{option}");
    let is_the_command = |line: &str| {
        let mut pieces = line.split(|letter: char| letter.is_whitespace() || letter == '`');
        pieces.any(|piece| piece.eq_ignore_ascii_case(command))
            && pieces.any(|piece| piece == dashed)
    };
    let with_command = retrieve::holders(view, &words::of(command))?;
    let mut with_both = retrieve::holders(view, &words::of(option))?;
    with_both.retain(|note| with_command.binary_search(note).is_ok());
    for note in with_both.into_iter().take(MOST_NOTES_READ) {
        if view.text(note)?.lines().any(is_the_command) {
            return Ok(true);
        }
    }
    Ok(false)
}
