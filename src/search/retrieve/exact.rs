//! Exact strings: quoted phrases, titles, and identifiers however they are hyphenated.

use itertools::Itertools;

use crate::base::error::Result;
use crate::index::{NoteNumber, Occurrence, View};
use crate::text::case::same_name;
use crate::text::{signs, words};

/// A string in more notes than this identifies none of them.
const MOST_HOLDERS: usize = 25;
/// Letters of an identifier that may be split differently in a note. Longer ones must be split as typed.
const LONGEST_RESPLIT: usize = 48;

/// Consecutive words of a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub start: Occurrence,
    pub words: u32,
}

/// Extends each run that one of `next` follows directly. Without runs so far, each of `next` starts one.
fn extend(runs: Option<&[Run]>, next: &[Occurrence]) -> Vec<Run> {
    let Some(runs) = runs else {
        return next.iter().map(|&start| Run { start, words: 1 }).collect();
    };
    let continues = |run: &&Run| {
        next.binary_search(&Occurrence {
            position: run.start.position + run.words,
            ..run.start
        })
        .is_ok()
    };
    runs.iter()
        .filter(continues)
        .map(|run| Run {
            words: run.words + 1,
            ..*run
        })
        .collect()
}

pub fn phrase(view: &View, words: &[String]) -> Result<Vec<Run>> {
    let mut runs: Option<Vec<Run>> = None;
    for word in words {
        if runs.as_ref().is_some_and(Vec::is_empty) {
            break;
        }
        runs = Some(extend(runs.as_deref(), &view.occurrences([word.as_str()])?));
    }
    Ok(runs.unwrap_or_default())
}

/// Runs of words that spell `letters` when joined: `inv20240042` is found in `INV-2024-0042`.
pub fn joined(view: &View, letters: &str) -> Result<Vec<Run>> {
    let mut reached: Vec<Vec<Run>> = vec![Vec::new(); letters.len() + 1];
    for (from, _) in letters.char_indices() {
        let runs = std::mem::take(&mut reached[from]);
        if from > 0 && runs.is_empty() {
            continue;
        }
        for to in (from + 1..=letters.len()).filter(|to| letters.is_char_boundary(*to)) {
            reached[to].extend(extend(
                (from > 0).then_some(&runs),
                &view.occurrences([&letters[from..to]])?,
            ));
        }
    }
    Ok(reached.pop().unwrap_or_default())
}

/// The notes whose title is the query, but for case, accents and punctuation.
pub fn titled(view: &View, query: &str) -> Result<Vec<NoteNumber>> {
    let wanted = words::of(query);
    let Some((longest, position)) = wanted.iter().zip(0..).max_by_key(|(word, _)| word.len())
    else {
        return Ok(view
            .notes()
            .filter(|(_, record)| same_name(&record.header.title, query))
            .map(|(note, _)| note)
            .collect());
    };
    let is_title = |at: &Occurrence| {
        let record = view.record(at.note);
        at.position == position
            && record.title_words as usize == wanted.len()
            && words::of(&record.header.title) == wanted
    };
    Ok(view
        .occurrences([longest.as_str()])?
        .into_iter()
        .filter(is_title)
        .map(|at| at.note)
        .collect())
}

/// A piece of a query that may name something: an invoice, version, commit, address or error.
#[derive(Debug)]
pub struct Identifier {
    pub text: String,
    /// Whether holding it puts a note first. If not, it counts as one more word.
    pub is_decisive: bool,
}

pub fn identifiers(query: &str) -> Vec<Identifier> {
    let query = signs::plain(query);
    let pieces = query.split(|letter: char| letter.is_whitespace() || words::is_unspaced(letter));
    let pieces = pieces
        .map(|piece| piece.trim_matches(|letter: char| !letter.is_alphanumeric()))
        .filter(|piece| !piece.is_empty())
        .collect_vec();
    let has_digit = |piece: &str| piece.contains(|letter: char| letter.is_ascii_digit());
    let is_shouted = !query.contains(char::is_lowercase) && pieces.len() > 1;
    let mut found = Vec::new();
    for piece in pieces.iter().unique() {
        let is_decisive = is_distinctive(piece) && (has_digit(piece) || !is_shouted)
            || (pieces.len() == 1 && has_digit(piece) && !query.contains(words::is_unspaced));
        if is_decisive || has_digit(piece) && piece.len() > 3 || piece.contains('-') {
            found.push(Identifier {
                text: (*piece).to_owned(),
                is_decisive,
            });
        }
    }
    // "DE89 3704 0044" and "INV 2024 0042" are one identifier each.
    let numbers = pieces.iter().filter(|piece| has_digit(piece)).count();
    if (2..=9).contains(&pieces.len())
        && numbers + 1 >= pieces.len()
        && has_digit(pieces[pieces.len() - 1])
        && !query.contains(words::is_unspaced)
    {
        found.push(Identifier {
            text: pieces.join(" "),
            is_decisive: true,
        });
    }
    found.truncate(16);
    found
}

pub fn is_distinctive(piece: &str) -> bool {
    let digits = piece.chars().filter(char::is_ascii_digit).count();
    let is_year = |text: &str| {
        text.len() == 4
            && text
                .parse::<u32>()
                .is_ok_and(|year| (1500..2100).contains(&year))
    };
    let is_address = piece.contains("://")
        || piece.starts_with("www.")
        || (piece.contains('.') && piece.contains(['@', '/']) && piece.len() > 7);
    let is_constant = !piece.contains(char::is_lowercase) && piece.contains('_');
    let is_version = digits >= 2
        && (piece.matches('.').count() >= 2
            || (piece.starts_with(['v', 'V']) && piece.contains('.')));
    let is_number = digits >= 4 && !is_year(piece.trim_end_matches('s'));
    let is_code = digits >= 3 && piece.contains(char::is_uppercase);
    is_address
        || is_constant
        || is_version
        || is_number
        || is_code
        || is_hash(&piece.to_lowercase())
}

fn is_hash(word: &str) -> bool {
    word.len() >= 7
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.contains(char::is_alphabetic)
        && word.contains(char::is_numeric)
}

impl Identifier {
    /// Where it stands, and whether that is rare enough to put a note first.
    pub fn find(&self, view: &View) -> Result<(Vec<Run>, bool)> {
        let lower = self.text.to_lowercase();
        let core = lower
            .split_once("://")
            .map_or(lower.as_str(), |(_, rest)| rest)
            .trim_start_matches("www.");
        let core = without_v(core);
        let parts = words::of(
            core.strip_suffix(".00")
                .or(core.strip_suffix(",00"))
                .unwrap_or(core),
        );
        let letters = parts.concat();
        let mut runs = if letters.len() > LONGEST_RESPLIT {
            phrase(view, &parts)?
        } else {
            joined(view, &letters)?
        };
        if core.starts_with(char::is_numeric)
            && core.contains('.')
            && letters.len() <= LONGEST_RESPLIT
        {
            runs.extend(joined(view, &format!("v{letters}"))?);
        }
        if is_hash(core) {
            // Either side may have the short form.
            let longer = view.words_starting(core, is_hash)?;
            let shorter = (7..core.len().min(13)).map(|length| &core[..length]);
            runs.extend(extend(
                None,
                &view.occurrences(longer.iter().map(String::as_str).chain(shorter))?,
            ));
        }
        runs.sort_unstable();
        runs.dedup_by_key(|run| run.start);
        let is_rare = runs.iter().map(|run| run.start.note).dedup().count() <= MOST_HOLDERS;
        if is_rare && core.contains(char::is_numeric) && !is_hash(core) {
            runs = same_number(view, &runs, core)?;
        }
        Ok((runs, is_rare && self.is_decisive))
    }
}

fn without_v(version: &str) -> &str {
    version
        .strip_prefix('v')
        .filter(|rest| rest.starts_with(char::is_numeric) && rest.contains('.'))
        .unwrap_or(version)
}

/// The index has no punctuation, so the text decides: `1250` is `1,250.00`, but not `12.50` or `1,250,000`.
fn same_number(view: &View, runs: &[Run], wanted: &str) -> Result<Vec<Run>> {
    const CHECKED_IN_A_NOTE: usize = 20;
    let mut kept = Vec::new();
    for in_note in runs.chunk_by(|a, b| a.start.note == b.start.note) {
        let (record, text) = (
            view.record(in_note[0].start.note),
            view.text(in_note[0].start.note)?,
        );
        for run in in_note.iter().take(CHECKED_IN_A_NOTE) {
            let passage = record.passages[record.passage_at(run.start.position)];
            let text = &text[passage.start as usize..];
            let skipped = (run.start.position - passage.first_word) as usize;
            let spans = words::all(text)
                .filter(|word| !word.is_pair)
                .skip(skipped)
                .take(run.words as usize)
                .map(|word| word.span)
                .collect_vec();
            let Some((first, last)) = spans.first().zip(spans.last()) else {
                continue;
            };
            let written = whole_number(text, first.start, last.end).to_lowercase();
            kept.extend((canonical(without_v(&written)) == canonical(wanted)).then_some(*run));
        }
    }
    Ok(kept)
}

/// Widens a span over any digits that a point or a comma ties to it.
fn whole_number(text: &str, mut start: usize, mut end: usize) -> &str {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let belongs = |at: usize| {
        is_digit(at)
            || (matches!(bytes.get(at), Some(b'.' | b','))
                && at > 0
                && is_digit(at - 1)
                && is_digit(at + 1))
    };
    while start > 0 && belongs(start - 1) {
        start -= 1;
    }
    while belongs(end) {
        end += 1;
    }
    &text[start..end]
}

/// One spelling for all the ways to write an identifier.
fn canonical(text: &str) -> String {
    let text = text
        .strip_suffix(".00")
        .or(text.strip_suffix(",00"))
        .unwrap_or(text);
    let parts = words::of(text);
    let letters = parts.concat();
    let is_grouped = parts.iter().skip(1).all(|part| part.len() == 3);
    // In a long one, such as a phone number, separators are a matter of taste. In 1.2.3 or 12.50 they are not.
    let separators_count =
        letters.len() < 7 && !is_grouped && letters.bytes().all(|byte| byte.is_ascii_digit());
    if separators_count {
        parts.join(".")
    } else {
        letters
    }
}
