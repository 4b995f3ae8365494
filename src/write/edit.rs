//! Changes a note in place: finds and replaces text in its Markdown.

use std::ops::Range;

use itertools::Itertools;
use regex::RegexBuilder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::update::Consent;
use super::{Changed, Draft, Editor, Format, content};
use crate::base::error::{Code, Error, Result};
use crate::config::Secrets;
use crate::index::NoteNumber;

const MOST_SHOWN: usize = 5;
/// The bytes around a match that an error shows on each side.
const CONTEXT: usize = 40;

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Edit {
    /// Text that occurs exactly once
    pub find: String,
    /// Markdown; empty to delete
    pub replace: String,
}

/// Three forms of one length. A secret is covered in those in which the caller may not have it.
struct Text<'a> {
    markdown: &'a str,
    searched: &'a str,
    /// By errors, which cut it anywhere.
    quoted: &'a str,
}

struct Placed {
    span: Range<usize>,
    text: String,
}

impl Editor<'_> {
    /// Every `find` is looked for in the note as it is, so the order of the edits does not matter.
    pub fn edit(
        &self,
        note: NoteNumber,
        edits: &[Edit],
        revision: Option<&str>,
        consent: Consent,
    ) -> Result<Changed> {
        self.is_dry_run.set(consent.is_dry_run);
        let note = self.rewritable(note)?;
        if let Some(revision) = revision {
            self.check_is_current(revision, &note)?;
        }
        let markdown = note.body.to_markdown();
        let covered = self.secrets_of(&note)?.covered(&markdown);
        let is_shown = self.library.settings().secrets == Secrets::Show;
        let text = Text {
            markdown: &markdown,
            searched: if self.view.conceals() {
                &covered
            } else {
                &markdown
            },
            quoted: if is_shown { &markdown } else { &covered },
        };
        let edited = applied(&text, edits)?;
        let draft = Draft::revising(&note.body, &edited, Format::Markdown)?;
        self.warn_of_all(&draft.remarks);
        self.replace(note, draft.blocks, consent)
    }
}

fn applied(note: &Text, edits: &[Edit]) -> Result<String> {
    let markdown = note.markdown;
    let numbered = edits.iter().zip(1..);
    let mut placed: Vec<Placed> = numbered
        .map(|(edit, number)| place(note, edit, number))
        .try_collect()?;
    placed.sort_by_key(|edit| edit.span.start);
    let (mut edited, mut done) = (String::new(), 0);
    for Placed { span, text } in placed {
        if span.start < done {
            return Err(Error::argument(
                "Two edits overlap, so nothing was changed.",
                "Make them one edit.",
            ));
        }
        edited.extend([&markdown[done..span.start], &text]);
        done = span.end;
    }
    Ok(edited + &markdown[done..])
}

fn place(note: &Text, edit: &Edit, number: usize) -> Result<Placed> {
    let markdown = note.searched;
    let (find, mut text) = (
        content::cleaned(&edit.find)?,
        content::cleaned(&edit.replace)?,
    );
    if find.is_empty() {
        return Err(Error::argument(
            format!("Edit {number} has nothing to find."),
            "Give the text to replace, or use append-note.",
        ));
    }
    let mut spans = occurrences(markdown, &find);
    if spans.is_empty() {
        spans = escaped_occurrences(markdown, &find);
        if let [span] = &spans[..] {
            text = escaped_like(&text, &markdown[span.clone()]);
        }
    }
    match &spans[..] {
        [span] => Ok(Placed {
            span: span.clone(),
            text,
        }),
        [] => Err(Error::new(
            Code::NotFound,
            format!("The find of edit {number} is not in the note, so nothing was changed."),
            format!(
                "The nearest text is {:?}. Copy it from get-note's Markdown.",
                nearest(note.quoted, &find)
            ),
        )),
        several => {
            let shown = several
                .iter()
                .take(MOST_SHOWN)
                .map(|span| format!("{:?}", around(note.quoted, span)));
            Err(Error::new(
                Code::Ambiguous,
                format!("The find of edit {number} occurs more than once, so nothing was changed."),
                format!(
                    "Add some of the text around the one that is meant: {}.",
                    shown.format(", ")
                ),
            ))
        }
    }
}

/// The first few, those that overlap included.
fn occurrences(text: &str, find: &str) -> Vec<Range<usize>> {
    let from = |start: usize| text.get(start..)?.find(find).map(|at| start + at);
    let starts = std::iter::successors(from(0), |at| from(text.ceil_char_boundary(at + 1)));
    starts
        .take(MOST_SHOWN)
        .map(|at| at..at + find.len())
        .collect()
}

/// The caller may quote a typed `*` as the user sees it, without the Markdown's backslash.
fn escaped_occurrences(markdown: &str, find: &str) -> Vec<Range<usize>> {
    let letter = |letter: char| {
        let backslash = if letter.is_ascii_punctuation() {
            r"\\?"
        } else {
            ""
        };
        backslash.to_owned() + &regex::escape(&letter.to_string())
    };
    let Ok(pattern) = RegexBuilder::new(&find.chars().map(letter).join("")).build() else {
        return Vec::new();
    };
    pattern
        .find_iter(markdown)
        .take(MOST_SHOWN)
        .map(|found| found.range())
        .collect()
}

/// What was typed text in the match is typed text in its replacement too.
fn escaped_like(replacement: &str, matched: &str) -> String {
    let is_typed =
        |letter: char| letter.is_ascii_punctuation() && matched.contains(&format!("\\{letter}"));
    let escaped = |letter: char| is_typed(letter).then_some('\\').into_iter().chain([letter]);
    replacement.chars().flat_map(escaped).collect()
}

/// The line that is most like the start of what was looked for, or its likest stretch if it is long.
fn nearest<'a>(markdown: &'a str, find: &str) -> &'a str {
    const LONGEST: usize = 200;
    let wanted = find.lines().max_by_key(|line| line.len()).unwrap_or(find);
    let wanted = wanted[..wanted.floor_char_boundary(LONGEST)].to_lowercase();
    let width = wanted.len() + 2 * CONTEXT;
    let stretches = markdown.lines().flat_map(|line| {
        let stretch = move |start| {
            &line[line.floor_char_boundary(start)..line.floor_char_boundary(start + width)]
        };
        (0..line.len().saturating_sub(width / 2).max(1))
            .step_by(width / 2)
            .map(stretch)
    });
    let scored = stretches.map(|text| (strsim::sorensen_dice(&text.to_lowercase(), &wanted), text));
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or("", |(_, text)| text)
}

fn around<'a>(text: &'a str, span: &Range<usize>) -> &'a str {
    let end = span.end.min(span.start + 2 * CONTEXT) + CONTEXT;
    &text[text.floor_char_boundary(span.start.saturating_sub(CONTEXT))
        ..text.floor_char_boundary(end)]
}
