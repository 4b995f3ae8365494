//! When two blocks count as the same. Notes changes the details of what it is given.

use std::time::{Duration, Instant};

use itertools::Itertools;
use similar::{Algorithm, DiffOp};

use crate::base::digest;
use crate::note::{Block, Marks, Paragraph, Span, Style, plain};

/// After this a comparison is rougher, and finds less in common.
const COMPARING_TIME: Duration = Duration::from_secs(5);

pub fn words(block: &Block) -> String {
    let text = match block {
        Block::Paragraph(line) if line.style == Style::Divider => "---".into(),
        Block::Paragraph(line) => plain(&line.spans),
        Block::Table(table) => table.strings().concat().join("|"),
    };
    text.split_whitespace().join(" ")
}

pub fn is_blank(block: &Block) -> bool {
    block.paragraph().is_some() && words(block).is_empty()
}

/// Of all that a reader sees, but for spaces at a line's end and an item's number.
pub fn look(block: &Block) -> u64 {
    match block {
        Block::Paragraph(line) if is_blank(block) && !line.style.is_list() => 0,
        Block::Paragraph(line) => look_of_line(line),
        Block::Table(table) => {
            let row =
                |row: &Vec<Vec<Span>>| row.iter().map(|cell| letters(cell, false)).collect_vec();
            digest::of(&table.rows.iter().map(row).collect_vec())
        }
    }
}

fn look_of_line(line: &Paragraph) -> u64 {
    let style = match line.style {
        Style::Numbered(_) => Style::Numbered(1),
        other => other,
    };
    digest::of(&(
        style,
        line.indent,
        line.quote,
        letters(&line.spans, line.is_heading()),
    ))
}

fn letters(spans: &[Span], is_bold_anyway: bool) -> u64 {
    let mut all = Vec::new();
    for span in spans {
        // Notes adds a slash to a bare origin, and may underline a link.
        let link = span.link().map(|url| url.trim_end_matches('/'));
        let marks = Marks {
            bold: span.marks.bold || is_bold_anyway,
            underline: span.marks.underline && link.is_none(),
            ..span.marks
        };
        let appearance = digest::of(&(marks, link));
        let with_appearance =
            |letter: char| (letter, (!letter.is_whitespace()).then_some(appearance));
        all.extend(span.text.chars().map(with_appearance));
    }
    let end = all.iter().rposition(|(_, appearance)| appearance.is_some());
    digest::of(&all[..end.map_or(0, |last| last + 1)].to_vec())
}

/// Without the empty lines at the end, which Notes adds and drops as it likes.
pub fn looks(blocks: &[Block]) -> Vec<u64> {
    let end = blocks.iter().rposition(|block| !is_blank(block));
    blocks[..end.map_or(0, |last| last + 1)]
        .iter()
        .map(look)
        .collect()
}

/// Whether all of `wanted` is there in order, whatever has been typed in between.
pub fn has_all(found: &[Block], wanted: &[Block]) -> bool {
    let mut found = found.iter().map(look);
    looks(wanted).into_iter().all(|own| found.contains(&own))
}

pub fn steps(old: &[u64], new: &[u64]) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + COMPARING_TIME);
    similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, deadline)
}

/// For each item of `new`, its place in `old` if it is in their longest common subsequence.
pub fn partners(old: &[u64], new: &[u64]) -> Vec<Option<usize>> {
    let mut partners = vec![None; new.len()];
    for step in steps(old, new) {
        if let DiffOp::Equal { .. } = step {
            for (at, partner) in step.new_range().zip(step.old_range()) {
                partners[at] = Some(partner);
            }
        }
    }
    partners
}
