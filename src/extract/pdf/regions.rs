//! Where a line of a PDF's text stands on its page.

use std::ops::Range;

use hayro::kurbo::{Rect, Size};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// Its sides are shares of the page's width and height, from the top left.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Region {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
    /// One of the words that matched, and not the whole line.
    is_word: bool,
}

/// `glyphs` are in the order of the text. There are no regions for text that is drawn in another order.
pub fn of(glyphs: &[(String, Rect)], page: Size, line: &str, words: &[String]) -> Vec<Region> {
    let each_letter =
        |(text, area): &(String, Rect)| letters(text).into_iter().zip(std::iter::repeat(*area));
    let (drawn, areas): (Vec<char>, Vec<Rect>) = glyphs.iter().flat_map(each_letter).unzip();
    let Some(found) = places(&drawn, 0..drawn.len(), line).into_iter().next() else {
        return Vec::new();
    };
    let of_words = words
        .iter()
        .flat_map(|word| places(&drawn, found.clone(), word));
    let marked = [(found.clone(), false)]
        .into_iter()
        .chain(of_words.zip(std::iter::repeat(true)));
    let mut regions = Vec::new();
    for (span, is_word) in marked {
        for row in areas[span].chunk_by(|a, b| (a.y0..a.y1).contains(&b.center().y)) {
            let area = row.iter().fold(row[0], |so_far, next| so_far.union(*next));
            regions.push(Region {
                left: area.x0 / page.width,
                top: area.y0 / page.height,
                width: area.width() / page.width,
                height: area.height() / page.height,
                is_word,
            });
        }
    }
    regions
}

/// Spaces, hyphens, ligatures and accents are drawn in too many ways to compare.
fn letters(text: &str) -> Vec<char> {
    text.nfkd()
        .filter(|letter| letter.is_alphanumeric())
        .collect()
}

fn places(drawn: &[char], within: Range<usize>, text: &str) -> Vec<Range<usize>> {
    let wanted = letters(text);
    let runs = drawn[within.clone()].windows(wanted.len().max(1));
    let starts = runs
        .positions(|run| run == wanted)
        .map(|at| within.start + at);
    starts.map(|start| start..start + wanted.len()).collect()
}
