//! The lines of a text, by their places.

use std::ops::{Range, RangeInclusive};

/// The length at which mail programs and editors break a paragraph.
const WRAPPED_BYTES: RangeInclusive<usize> = 64..=80;
const FEWEST_WRAPPED: usize = 3;

/// The lines of a stretch that are not blank, without the space around them.
pub fn within(text: &str, stretch: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = stretch.start;
    text[stretch].split_inclusive('\n').filter_map(move |line| {
        let start = next + line.len() - line.trim_start().len();
        next += line.len();
        let bytes = line.trim().len();
        (bytes > 0).then_some(start..start + bytes)
    })
}

/// `#4471` is a number, and no tag.
pub fn is_all_tags(line: &str) -> bool {
    let is_tag = |word: &str| word.starts_with('#') && word.contains(char::is_alphabetic);
    line.split_whitespace().all(is_tag)
}

/// The lines of pasted, wrapped text end anywhere, and mean nothing alone.
pub fn are_wrapped(text: &str) -> bool {
    let lengths = within(text, 0..text.len()).map(|span| span.len());
    let full: Vec<usize> = lengths
        .filter(|bytes| WRAPPED_BYTES.contains(bytes))
        .collect();
    full.len() >= FEWEST_WRAPPED && 3 * full.iter().sum::<usize>() > text.len()
}

/// At most this many bytes of it, cut after a line or a word if that leaves half of them, and then an ellipsis.
pub fn shortened(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let fitting = &text[..text.floor_char_boundary(bytes)];
    let last = |gap: char| fitting.rfind(gap).filter(|end| *end > bytes / 2);
    format!(
        "{}…",
        &fitting[..last('\n').or(last(' ')).unwrap_or(fitting.len())]
    )
}
