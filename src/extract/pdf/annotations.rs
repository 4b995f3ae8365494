//! What was typed into a PDF: form values and comments.

use hayro::hayro_syntax::object::{Array, Dict, Name, String as PdfString};
use hayro::hayro_syntax::page::Page;
use itertools::Itertools;

use crate::extract::reader::with_plain_line_ends;

const PASSWORD_FLAG: u32 = 1 << 13;
/// Parents can form a circle.
const MOST_PARENTS: usize = 16;

/// A line for each that is not among the words that the page draws.
pub fn undrawn(page: &Page, drawn: &str) -> Vec<String> {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let drawn = bare(drawn);
    let all = page.raw().get::<Array>("Annots").unwrap_or_default();
    let typed = all.iter::<Dict>().filter_map(|annotation| {
        match annotation.get::<Name>("Subtype")?.as_ref() {
            b"Widget" => field(annotation),
            b"Link" | b"Popup" => None,
            _ => Some(("Comment".to_owned(), text(&annotation, "Contents")?)),
        }
    });
    let undrawn = typed.filter(|(_, value)| !drawn.contains(&bare(value)));
    undrawn
        .map(|(name, value)| format!("{name}: {value}"))
        .unique()
        .collect()
}

/// Its name and its value, either of which may be its parent's.
fn field(widget: Dict) -> Option<(String, String)> {
    let family = std::iter::successors(Some(widget), |own| own.get::<Dict>("Parent"));
    let family = family.take(MOST_PARENTS).collect_vec();
    let inherited = |key| family.iter().find_map(|own| text(own, key));
    let flags = family.iter().find_map(|own| own.get::<u32>("Ff"));
    let value = inherited("V").filter(|_| flags.unwrap_or(0) & PASSWORD_FLAG == 0)?;
    Some((
        inherited("TU")
            .or_else(|| inherited("T"))
            .unwrap_or_default(),
        value,
    ))
}

/// A PDF's string has a byte order mark, or else its letters are those of Latin-1.
fn text(dictionary: &Dict, key: &str) -> Option<String> {
    let string = dictionary.get::<PdfString>(key)?;
    Some(with_plain_line_ends(
        &encoding_rs::WINDOWS_1252.decode(string.as_bytes()).0,
    ))
}
