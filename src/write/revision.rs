//! New content for a note that the caller has read. Reading is lossy: typed `*` and `_` look like
//! Markdown, and plain text has no link targets. So a line that comes back unchanged is not parsed.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::content::{self, Draft, Format};
use crate::base::error::Result;
use crate::note::{Block, Body, Paragraph, Span, plain};

/// Stands on both sides of an old line's number. Content that holds it is refused.
const MARK: char = '\u{fffc}';

impl Draft {
    pub(super) fn revising(old: &Body, source: &str, format: Format) -> Result<Self> {
        static MARKER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^[ >]*(#{1,3} |- (\[[ x]\] )?|\d+\. )?").unwrap());
        let source = content::cleaned(source)?;
        if matches!(format, Format::Html) {
            return Self::of_clean(&source, format);
        }
        let old_lines = old.paragraphs().flat_map(lines).collect_vec();
        let shown = old_lines
            .iter()
            .map(|spans| as_read(spans, format).trim_end().to_owned())
            .zip(0..);
        let numbers: HashMap<String, usize> = shown.filter(|(text, _)| !text.is_empty()).collect();
        let marked = |line: &str| {
            let (marker, words) = line.split_at(MARKER.find(line).map_or(0, |marker| marker.end()));
            let known = |words: &str| {
                numbers
                    .get(words.trim_end())
                    .map(|number| format!("{MARK}{number}{MARK}"))
            };
            known(line)
                .or_else(|| Some(format!("{marker}{}", known(words)?)))
                .unwrap_or_else(|| line.to_owned())
        };
        let mut draft = Self::of_clean(&source.lines().map(marked).join("\n"), format)?;
        let restored = |span: &Span| {
            let piece = |(at, text): (usize, &str)| match text
                .parse()
                .ok()
                .and_then(|it: usize| old_lines.get(it))
            {
                Some(spans) if at % 2 == 1 => spans.clone(),
                _ => vec![Span {
                    text: text.to_owned(),
                    marks: span.marks,
                    role: span.role.clone(),
                }],
            };
            span.text
                .split(MARK)
                .enumerate()
                .flat_map(piece)
                .filter(|span| !span.text.is_empty())
                .collect_vec()
        };
        content::lines_of(&mut draft.blocks)
            .for_each(|line| *line = line.iter().flat_map(restored).collect());
        Ok(draft)
    }
}

/// A paragraph's spans, cut at its line breaks.
fn lines(paragraph: &Paragraph) -> Vec<Vec<Span>> {
    let mut lines = vec![Vec::new()];
    for span in &paragraph.spans {
        for (at, text) in span.text.split('\n').enumerate() {
            lines.extend((at > 0).then(Vec::new));
            let mut piece = Span {
                text: text.to_owned(),
                marks: span.marks,
                role: span.role.clone(),
            };
            piece.marks.bold &= paragraph.style.heading_level().is_none();
            lines.last_mut().expect("never empty").push(piece);
        }
    }
    lines
}

fn as_read(spans: &[Span], format: Format) -> String {
    let alone = || {
        vec![Block::Paragraph(Paragraph {
            spans: spans.to_vec(),
            ..Paragraph::default()
        })]
    };
    match format {
        Format::Markdown => Body {
            blocks: alone(),
            ..Body::default()
        }
        .to_markdown(),
        _ => plain(spans),
    }
}
