//! What a change does to a note's Markdown, in a few lines.

use std::time::Duration;

use similar::{DiffTag, TextDiff};

const MOST_BYTES: usize = 2000;
const LONGEST_LINE: usize = 240;
/// What a long line shows before its first difference.
const CONTEXT: usize = 60;

/// Removed lines start with `-`, and added ones with `+`.
pub fn between(old: &str, new: &str) -> String {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_slices(&old, &new);
    let mut lines = Vec::new();
    for change in diff
        .ops()
        .iter()
        .filter(|change| change.tag() != DiffTag::Equal)
    {
        let (removed, added) = (&old[change.old_range()], &new[change.new_range()]);
        lines.extend(signed('-', removed, added));
        lines.extend(signed('+', added, removed));
    }
    let mut text = String::new();
    for (shown, line) in lines.iter().enumerate() {
        if text.len() + line.len() > MOST_BYTES {
            return text + &format!("… and {} more lines\n", lines.len() - shown);
        }
        text.extend([line, "\n"]);
    }
    text
}

fn signed(sign: char, lines: &[&str], counterparts: &[&str]) -> Vec<String> {
    let line = |(at, line): (usize, &&str)| {
        format!(
            "{sign} {}",
            shortened(line, counterparts.get(at).copied().unwrap_or_default())
        )
    };
    lines.iter().enumerate().map(line).collect()
}

fn shortened(line: &str, counterpart: &str) -> String {
    if line.len() <= LONGEST_LINE {
        return line.to_owned();
    }
    let shared = line
        .bytes()
        .zip(counterpart.bytes())
        .take_while(|(a, b)| a == b)
        .count();
    let start = line.floor_char_boundary(shared.saturating_sub(CONTEXT));
    let end = line.floor_char_boundary(start + LONGEST_LINE);
    let cut = |is_cut: bool| if is_cut { "…" } else { "" };
    format!(
        "{}{}{}",
        cut(start > 0),
        &line[start..end],
        cut(end < line.len())
    )
}
