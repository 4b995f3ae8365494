//! The hits of a search.

use console::{Term, style};
use itertools::Itertools;
use regex::Regex;

use super::plain::{bold, count, dim, flags, inert, linked, local, more, one_line, remark};
use super::upkeep::unread;
use crate::search::{Explanation, ListRank};
use crate::tools::read::search_notes::{Confidence, SearchHit};
use crate::tools::read::{find_notes, search_notes};
use crate::tools::shared::Strength;
use crate::tools::shared::index_state::Readiness;
use crate::tools::shared::newer::NewerNote;
use crate::tools::shared::summary::{InAttachment, Summary};

const INDENT: &str = "    ";
const SNIPPET_LINES: usize = 2;

/// A note in a numbered list.
pub struct Row<'a> {
    pub note: &'a Summary,
    pub attachment: Option<&'a InAttachment>,
    /// The words to highlight in its snippet.
    pub matched: &'a [String],
    /// How many lines of its snippet are never cut off.
    pub leading_lines: usize,
    pub newer: &'a [NewerNote],
    /// What to say of it beside its folder and date.
    pub marks: String,
    /// A line below the snippet.
    pub footnote: Option<String>,
}

impl<'a> Row<'a> {
    pub fn new(note: &'a Summary) -> Self {
        Self {
            note,
            attachment: None,
            matched: &[],
            leading_lines: 0,
            newer: &[],
            marks: String::new(),
            footnote: None,
        }
    }
}

pub fn search(output: &search_notes::Output) -> Vec<String> {
    let mut lines = Vec::new();
    for correction in &output.corrections {
        let (from, to) = (one_line(&correction.from), one_line(&correction.to));
        lines.push(dim(format!("Read \"{from}\" as \"{to}\".")));
    }
    lines.extend(output.reading.iter().flat_map(reading).map(dim));
    if !output.results.is_empty() && output.confidence == Some(Confidence::Low) {
        lines.push(remark("No note is a convincing match. These come closest."));
    }
    lines.extend(rows(output.results.iter().map(|hit| {
        Row {
            attachment: hit.attachment.as_ref(),
            matched: &hit.matched,
            leading_lines: hit.leading_lines,
            newer: &hit.newer,
            marks: marks(hit),
            footnote: hit
                .explain
                .as_ref()
                .map(|explain| explanation(hit.score, explain)),
            ..Row::new(&hit.note)
        }
    })));
    let reason = output
        .index
        .state
        .reason
        .as_ref()
        .or(output.rerank_unavailable.as_ref());
    lines.extend(reason.map(|reason| remark(reason)));
    if output.index.state.state == Readiness::Embedding {
        lines.push(remark("Run `applenotes index` to finish."));
    }
    lines.extend(unread(&output.index.unread));
    lines
}

fn marks(hit: &SearchHit) -> String {
    flags(&[
        (
            "weak",
            hit.strength == Strength::Weak && !hit.outside_period,
        ),
        ("outside the period", hit.outside_period),
    ])
}

fn reading(reading: &search_notes::Reading) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(period) = &reading.period {
        let (from, before) = (local(period.from, "%F"), local(period.before, "%F"));
        lines.push(format!("Favouring notes from {from} up to {before}."));
    }
    if reading.newest_first.is_some() {
        lines.push("Newest good match first.".into());
    }
    if !reading.excluded.is_empty() {
        lines.push(format!(
            "Left out: {}.",
            one_line(&reading.excluded.join(", "))
        ));
    }
    lines
}

pub fn find(output: &find_notes::Output) -> Vec<String> {
    let mut lines = rows(output.results.iter().map(|found| Row {
        attachment: found.attachment.as_ref(),
        matched: &found.matched,
        ..Row::new(&found.note)
    }));
    if !output.results.is_empty() {
        lines.push(total(output.total));
    }
    lines.extend(unread(&output.unread));
    lines.extend(more(&output.next_cursor));
    lines
}

pub fn total(notes: usize) -> String {
    dim(format!("{} in all.", count(notes, "note")))
}

pub fn rows<'a>(rows: impl IntoIterator<Item = Row<'a>>) -> Vec<String> {
    let columns = Term::stdout()
        .size_checked()
        .map_or(100, |(_, columns)| usize::from(columns));
    let width = columns.clamp(30, 110) - INDENT.len();
    let mut lines = Vec::new();
    for (row, number) in rows.into_iter().zip(1..) {
        lines.push(format!(
            "{number:>2}. {}  {}",
            linked(bold(&row.note.title), row.note.link.as_ref()),
            dim(whereabouts(&row))
        ));
        lines.extend(
            snippet(&row, width)
                .into_iter()
                .map(|line| format!("{INDENT}{line}")),
        );
        lines.extend(
            row.newer
                .iter()
                .map(|note| format!("{INDENT}{}", newer(note))),
        );
        lines.extend(
            row.footnote
                .map(|footnote| dim(format!("{INDENT}{footnote}"))),
        );
    }
    if lines.is_empty() {
        lines.push("No notes found.".into());
    }
    lines
}

pub fn newer(note: &NewerNote) -> String {
    let label = remark(&format!("May be replaced ({}):", local(note.date, "%F")));
    format!("{label} {}  {}", bold(&note.title), one_line(&note.line))
}

fn whereabouts(
    Row {
        note,
        attachment,
        marks,
        ..
    }: &Row,
) -> String {
    let mut parts = vec![one_line(&note.folder), local(note.modified, "%F")];
    if let Some(attachment) = attachment {
        parts.push(one_line(&attachment.name));
        parts.extend(match (&attachment.sheet, attachment.slide) {
            (Some(sheet), _) => Some(format!("sheet {}", one_line(sheet))),
            (_, Some(slide)) => Some(format!("slide {slide}")),
            _ => attachment.page.map(|page| format!("page {page}")),
        });
        parts.push(flags(&[("recognised text", attachment.recognised)]));
    }
    parts.push(flags(&[("pinned", note.pinned), ("locked", note.locked)]));
    parts.push(marks.clone());
    parts.iter().filter(|part| !part.is_empty()).join(" · ")
}

/// A few lines of the snippet, with the matches highlighted.
fn snippet(row: &Row, width: usize) -> Vec<String> {
    let joined = |lines: usize| inert(&row.note.snippet.lines().take(lines).join(" · "));
    let (text, pattern) = (joined(usize::MAX), any_of(row.matched));
    let first_match = pattern.as_ref().and_then(|pattern| pattern.find(&text));
    let shown = match first_match.map(|found| found.start()) {
        Some(start) if start >= width && row.leading_lines == 0 => {
            let before = &text[..text.floor_char_boundary(start - width / 3)];
            format!(
                "…{}",
                text[before.rfind(' ').unwrap_or(start)..].trim_start()
            )
        }
        _ => text.trim_start().to_owned(),
    };
    let lines = wrapped(shown, width, joined(row.leading_lines).len());
    let Some(pattern) = pattern else {
        return lines;
    };
    let highlight = |found: &regex::Captures| style(&found[0]).cyan().bold().to_string();
    lines
        .iter()
        .map(|line| pattern.replace_all(line, highlight).into_owned())
        .collect()
}

/// Longer words first, so that each is highlighted whole.
fn any_of(words: &[String]) -> Option<Regex> {
    let words = words
        .iter()
        .map(|word| one_line(word))
        .sorted_by_key(|word| std::cmp::Reverse(word.len()));
    let pattern = words.map(|word| regex::escape(&word)).join("|");
    Regex::new(&pattern).ok().filter(|_| !pattern.is_empty())
}

/// It takes more lines than usual if the first `needed` bytes need them.
fn wrapped(mut rest: String, width: usize, needed: usize) -> Vec<String> {
    let most_left_out = rest.len().saturating_sub(needed);
    let mut lines: Vec<String> = Vec::new();
    while !rest.is_empty() && (lines.len() < SNIPPET_LINES || rest.len() > most_left_out) {
        let fitting = console::truncate_str(&rest, width - 1, "").len();
        let end = if fitting == rest.len() {
            fitting
        } else {
            rest[..fitting].rfind(' ').unwrap_or(fitting)
        };
        lines.push(rest[..end].to_owned());
        rest = rest[end..].trim_start().to_owned();
    }
    if let Some(last) = lines.last_mut().filter(|_| !rest.is_empty()) {
        last.push('…');
    }
    lines
}

fn explanation(score: f64, why: &Explanation) -> String {
    let in_list =
        |name: &str,
         ListRank {
             rank, score, trust, ..
         }: ListRank| format!("{name} #{rank} ({score:.2}, trust {trust:.1})");
    let mut parts = vec![format!("score {score:.4}")];
    parts.extend(why.keyword.map(|rank| in_list("keyword", rank)));
    parts.extend(why.semantic.map(|rank| in_list("semantic", rank)));
    parts.extend(why.also.map(|votes| format!("wordings +{votes:.4}")));
    parts.push(format!("title ×{:.2}", why.title_boost));
    parts.push(format!("recency ×{:.2}", why.recency));
    parts.push(format!("period ×{:.2}", why.period_boost));
    if let Some(reranked) = why.rerank {
        let (logit, rank) = (reranked.logit, reranked.first_stage_rank);
        parts.push(format!("logit {logit:.1} (was #{rank})"));
    }
    parts.push(format!("probability {:.2}", why.probability));
    parts.extend(
        why.exact
            .iter()
            .map(|string| format!("exact: {}", one_line(string))),
    );
    parts.join(" · ")
}
