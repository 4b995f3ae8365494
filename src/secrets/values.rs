//! Finds known secrets in any text that was made from their note, and covers them.
//!
//! A secret is matched by its words, so letter case, Markdown's escapes and line breaks do not hide it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::text::words::{self, Word};

pub const MASK: &str = "[secret]";
/// Takes the place of a secret's bytes. Each of its words keeps an `x`, so that no later word moves.
const FILLER: char = '\u{1a}';
/// Less of a secret than this, at the place where a text was cut, tells nothing.
const SHORTEST_FRAGMENT: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Values {
    by_first_word: FxHashMap<String, Vec<Value>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Value {
    words: Vec<String>,
    /// Those around its words, as in `#4471*`.
    signs: String,
}

impl<S: AsRef<str>> FromIterator<S> for Values {
    fn from_iter<I: IntoIterator<Item = S>>(secrets: I) -> Self {
        let mut by_first_word = FxHashMap::<String, Vec<Value>>::default();
        for secret in secrets {
            let secret = secret.as_ref();
            let value = Value {
                words: words::of(secret),
                signs: secret.replace(|letter: char| letter.is_alphanumeric() || letter == ' ', ""),
            };
            if let Some(first) = value.words.first() {
                let alike = by_first_word.entry(first.clone()).or_default();
                if alike.last() != Some(&value) {
                    alike.push(value);
                }
            }
        }
        Self { by_first_word }
    }
}

impl Values {
    pub fn is_empty(&self) -> bool {
        self.by_first_word.is_empty()
    }

    /// Where the secrets stand whole.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let words = words_of(text);
        let mut spans = Vec::new();
        for (at, first) in words.iter().enumerate() {
            for value in self.by_first_word.get(&first.text).into_iter().flatten() {
                let Some(run) = words.get(at..at + value.words.len()) else {
                    continue;
                };
                let span = first.span.start..run[run.len() - 1].span.end;
                if run.iter().map(|word| &word.text).eq(&value.words) && !is_in_an_id(text, &span) {
                    spans.push(value.with_signs(text, span));
                }
            }
        }
        spans
    }

    /// The text with filler for each secret, and as long as before.
    pub fn covered(&self, text: &str) -> String {
        cover(text, self.spans(text))
    }

    /// As `covered`, for a text that may have been cut in the middle of a secret.
    pub fn covered_in_excerpt(&self, text: &str) -> String {
        let mut spans = self.spans(text);
        let mut start = 0;
        for stretch in text.split('…') {
            let fragments = self.fragments(stretch).into_iter();
            spans.extend(fragments.map(|span| start + span.start..start + span.end));
            start += stretch.len() + '…'.len_utf8();
        }
        cover(text, spans)
    }

    /// The end of a secret with which a stretch starts, and the start of one with which it ends.
    fn fragments(&self, stretch: &str) -> Vec<Range<usize>> {
        let words = words_of(stretch);
        let spelled = |run: &[Word]| run.iter().map(|word| &word.text).join(" ");
        let mut spans = Vec::new();
        for value in self.by_first_word.values().flatten() {
            let whole = value.words.join(" ");
            for count in 1..=value.words.len().min(words.len()) {
                let (head, tail) = (&words[..count], &words[words.len() - count..]);
                let is_all = count == words.len();
                let ends_it =
                    whole.ends_with(&spelled(head)) || is_all && whole.contains(&spelled(head));
                for (run, is_fragment) in
                    [(head, ends_it), (tail, whole.starts_with(&spelled(tail)))]
                {
                    let span = run[0].span.start..run[count - 1].span.end;
                    if is_fragment
                        && span.len() >= SHORTEST_FRAGMENT
                        && !is_in_an_id(stretch, &span)
                    {
                        spans.push(value.with_signs(stretch, span));
                    }
                }
            }
        }
        spans
    }
}

impl Value {
    fn with_signs(&self, text: &str, span: Range<usize>) -> Range<usize> {
        let is_its =
            |sign: char| self.signs.contains(sign) || (sign == '\\' && !self.signs.is_empty());
        let start = text[..span.start].trim_end_matches(is_its).len();
        let rest = &text[span.end..];
        let signs = &rest[..rest.len() - rest.trim_start_matches(is_its).len()];
        // A last backslash escapes what follows.
        start..span.end + signs.trim_end_matches('\\').len()
    }
}

fn words_of(text: &str) -> Vec<Word> {
    words::all(text).filter(|word| !word.is_pair).collect()
}

/// Four digits of a note's id may happen to be a PIN.
fn is_in_an_id(text: &str, span: &Range<usize>) -> bool {
    const ID_BYTES: usize = 36;
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}").unwrap()
    });
    let start = text.floor_char_boundary(span.start.saturating_sub(ID_BYTES));
    let around = &text[start..text.ceil_char_boundary(span.end + ID_BYTES)];
    let holds_it =
        |id: regex::Match| start + id.start() <= span.start && span.end <= start + id.end();
    span.len() < ID_BYTES && ID.find_iter(around).any(holds_it)
}

fn cover(text: &str, spans: Vec<Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for span in spans {
        for byte in bytes[span.clone()]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
        {
            *byte = FILLER as u8;
        }
        for word in words_of(&text[span.clone()]) {
            bytes[span.start + word.span.start] = b'x';
        }
    }
    String::from_utf8(bytes).expect("whole letters were replaced")
}

pub fn has_filler(text: &str) -> bool {
    text.contains(FILLER)
}

/// The positions of the words of a text that were covered.
pub fn covered_positions(text: &str) -> impl Iterator<Item = u32> {
    let is_covered = |word: &Word| {
        let (before, after) = (&text[..word.span.start], &text[word.span.end..]);
        word.text == "x" && (before.ends_with(FILLER) || after.starts_with(FILLER))
    };
    words::all(text)
        .filter(is_covered)
        .map(|word| word.position)
}

/// Each run of filler becomes the mask, also where an error has quoted it.
pub fn with_masks(text: &str) -> Cow<'_, str> {
    static RUN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:x?(?:\x1a|\\u\{1a\}))+x?").unwrap());
    RUN.replace_all(text, MASK)
}
