//! The passage that a hit shows.

use std::ops::Range;

use itertools::Itertools;

use crate::base::error::Result;
use crate::index::{AttachmentRecord, Feature, NoteNumber, Passage, Record, View};
use crate::search::Clues;
use crate::text::{lines, words};

/// A short note with fewer lines is read at a glance, and so keeps its order.
const LINES_OF_A_LIST: usize = 5;
/// Stands before the part of a passage that the note has above the answering line.
const ABOVE: &str = "[above]";

pub struct Snippet<'a> {
    /// The passage, under its heading if it has one.
    pub text: String,
    /// In a long note or a list, the line that answers. The passage then starts there.
    pub lead: Option<Lead>,
    /// The words that matched, as the note writes them.
    pub matched: Vec<String>,
    /// Whether any of them is more than a tag.
    pub matches_prose: bool,
    /// Where that line, or else the passage, starts in the indexed text.
    pub at: usize,
    pub attachment: Option<&'a AttachmentRecord>,
    pub page: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Lead {
    /// In the note's text, where the title is 1.
    pub number: usize,
    /// How many lines of the snippet it takes, with its heading and its table's header.
    pub lines: usize,
}

/// `is_match` tells by its position whether a word matched.
pub fn of<'a>(
    view: &'a View,
    note: NoteNumber,
    number: usize,
    clues: &Clues,
    is_match: impl Fn(u32) -> bool,
) -> Result<Snippet<'a>> {
    let record = view.record(note);
    let passage = record.passages.get(number).copied().unwrap_or_default();
    let text = view.text(note)?;
    let is_long_or_a_list =
        record.body_passages > 1 || lines::within(&text, passage.span()).count() >= LINES_OF_A_LIST;
    let line = is_long_or_a_list.then(|| clues.best_line(view, note, number, &text));
    let line_start = line.flatten().map(|line| line.start);
    let own = &text[passage.span()];
    let spans = words::all(own)
        .filter(|word| !word.is_pair && is_match(passage.first_word + word.position))
        .map(|word| word.span)
        .collect_vec();
    let matched = spans
        .iter()
        .map(|span| own[span.clone()].to_owned())
        .unique()
        .collect_vec();
    let is_in_tag = |span: &Range<usize>| {
        own[..span.end]
            .rsplit(char::is_whitespace)
            .next()
            .is_some_and(|piece| piece.starts_with('#'))
    };
    // A file's name stands in the body, so a hit on it has no passage of the attachment.
    let is_named = |file: &&AttachmentRecord| {
        !matched.is_empty() && matched.iter().all(|word| file.name.contains(word))
    };
    let attachment = record
        .attachment_of(&passage)
        .or_else(|| record.attachments.iter().find(is_named));

    let (shown, lines_on_top) = shown(record, &passage, &text, line_start);
    Ok(Snippet {
        text: shown,
        lead: line_start.map(|start| Lead {
            number: 1 + text[..start].matches('\n').count(),
            lines: 1 + lines_on_top,
        }),
        matches_prose: !spans.iter().all(is_in_tag),
        at: line_start.unwrap_or(passage.start as usize),
        matched,
        attachment,
        page: (passage.page > 0).then_some(passage.page),
    })
}

/// A few words of a passage, from its answering line on.
pub fn short(view: &View, note: NoteNumber, passage: usize, clues: &Clues) -> Result<String> {
    const LONGEST: usize = 160;
    let (record, text) = (view.record(note), view.text(note)?);
    let span = without_title(record, &text, record.passages[passage].span());
    let line = clues.best_line(view, note, passage, &text);
    let start = line.map_or(span.start, |line| line.start);
    let whole = trimmed_lines(&record.with_ticks(&text, start..span.end)).join(" · ");
    Ok(lines::shortened(&whole, LONGEST))
}

/// The passage with its ticks, from `line_start` on and then what is above. On top stand its
/// heading and its table's header, and the number says how many of those there are.
fn shown(
    record: &Record,
    passage: &Passage,
    text: &str,
    line_start: Option<usize>,
) -> (String, usize) {
    const LONGEST: usize = 1200;
    const LONGEST_HEADING: usize = 200;
    let span = without_title(record, text, passage.span());
    let start = line_start.unwrap_or(span.start).max(span.start);
    let heading = Some(passage.heading()).filter(|heading| heading.end <= start);
    let on_top = heading
        .map(|heading| &text[heading])
        .into_iter()
        .chain(table_header(record, text, start))
        .flat_map(|line| trimmed_lines(&line[..line.floor_char_boundary(LONGEST_HEADING)]))
        .collect_vec();
    let above = record.with_ticks(text, span.start..start);
    let above = trimmed_lines(&above)
        .filter(|line| !on_top.contains(line))
        .collect_vec();

    let mut lines = on_top.clone();
    lines.extend(trimmed_lines(&record.with_ticks(text, start..span.end)));
    lines.extend((!above.is_empty()).then(|| ABOVE.to_owned()));
    lines.extend(above);
    let mut shown = lines.join("\n");
    shown.truncate(shown.floor_char_boundary(LONGEST));
    (shown, on_top.len())
}

/// The title is shown beside the snippet already.
fn without_title(record: &Record, text: &str, span: Range<usize>) -> Range<usize> {
    let title_end = record.title_bytes as usize;
    let starts_with_it =
        span.start == 0 && title_end < span.end && text[title_end..].starts_with('\n');
    if starts_with_it {
        title_end..span.end
    } else {
        span
    }
}

fn trimmed_lines(text: &str) -> impl Iterator<Item = String> {
    let lines = text.lines().map(|line| line.split_whitespace().join(" "));
    lines.filter(|line| !line.is_empty())
}

/// The first row of the table in which a place lies, unless it lies in that row.
fn table_header<'a>(record: &Record, text: &'a str, at: usize) -> Option<&'a str> {
    let is_row = |line: &&str| line.contains(['|', '\t']);
    let line_start = text[..at]
        .rfind('\n')
        .filter(|_| record.features.contains(&Feature::Table))?;
    text[line_start + 1..].lines().next().filter(is_row)?;
    text[..line_start].rsplit('\n').take_while(is_row).last()
}

/// A line of context around a span of a text.
pub fn around(record: &Record, text: &str, span: Range<usize>) -> String {
    const CONTEXT: usize = 100;
    let (start, end) = (
        text.floor_char_boundary(span.start.saturating_sub(CONTEXT)),
        text.ceil_char_boundary(span.end + CONTEXT),
    );
    let words = record
        .with_ticks(text, start..end)
        .split_whitespace()
        .join(" ");
    let header =
        table_header(record, text, span.start).filter(|header| !words.contains(header.trim()));
    let header = header
        .map(|header| format!("{}\n", &header[..header.floor_char_boundary(2 * CONTEXT)]))
        .unwrap_or_default();
    format!(
        "{header}{}{words}{}",
        if start > 0 { "…" } else { "" },
        if end < text.trim_end().len() {
            "…"
        } else {
            ""
        }
    )
}
