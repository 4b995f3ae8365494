//! Takes filters and quoted phrases out of a query. No text is a syntax error: what is not
//! understood is searched for.

use std::sync::LazyLock;

use jiff::ZonedDateTime;
use regex::{Captures, Regex};

use crate::index::View;
use crate::library::Filters;
use crate::text::case::same_name;

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?i-u:(?<key>folder|tag|has|after|before)) : (?: ["“”](?<quoted>[^"“”]+)["“”] | (?<bare>\S+) )
        | ["“”„«] (?<phrase>[^"“”«»]+) ["“”»]
        | [^\s"“”„«]+"#;
    Regex::new(pattern).unwrap()
});

#[derive(Debug, Default)]
pub struct Parsed {
    /// Without the filters. Phrases stay, with their quotes.
    pub text: String,
    pub phrases: Vec<String>,
    pub filters: Vec<TypedFilter>,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct TypedFilter {
    /// The words that it was read from.
    pub words: String,
    pub filters: Filters,
}

impl Parsed {
    pub fn new(query: &str, view: &View, now: &ZonedDateTime) -> Self {
        let mut parsed = Self::default();
        let mut copied = 0;
        for found in PIECE.captures_iter(query) {
            let piece = found.get_match();
            if let Some(phrase) = found.name("phrase") {
                parsed.phrases.push(phrase.as_str().to_owned());
            }
            match filter_in(&found, view, now) {
                Ok(None) => {}
                Ok(Some(filters)) => {
                    parsed.filters.push(TypedFilter {
                        words: piece.as_str().to_owned(),
                        filters,
                    });
                    parsed.text.push_str(&query[copied..piece.start()]);
                    copied = piece.end();
                }
                Err(why) => parsed
                    .warnings
                    .push(format!("{} was searched as text. {why}", piece.as_str())),
            }
        }
        parsed.text.push_str(&query[copied..]);
        parsed
    }
}

/// An error says why a piece that looks like a filter is none.
fn filter_in(
    piece: &Captures,
    view: &View,
    now: &ZonedDateTime,
) -> Result<Option<Filters>, String> {
    let value = piece.name("quoted").or(piece.name("bare"));
    if let Some((key, value)) = piece.name("key").zip(value) {
        return filter(&key.as_str().to_lowercase(), value.as_str(), view, now).map(Some);
    }
    // "#1234" is often no tag, so it gets no warning.
    let tag = piece[0]
        .strip_prefix('#')
        .map(|tag| tag.trim_end_matches([',', '.', '?', '!']));
    Ok(tag.and_then(|tag| filter("tag", tag, view, now).ok()))
}

fn filter(key: &str, value: &str, view: &View, now: &ZonedDateTime) -> Result<Filters, String> {
    const FEATURES: &str =
        "has: takes attachment, pdf, image, table, checklist, open-checklist or link.";
    let mut filters = Filters::default();
    let given = Some(value.to_owned());
    match key {
        "folder" => filters.place.folder = given,
        "after" => filters.modified_after = given,
        "before" => filters.modified_before = given,
        "has" => filters.has = Some(value.parse().map_err(|_| FEATURES)?),
        _ if has_tag(view, value) => filters.tag = given,
        _ => return Err("There is no such tag.".into()),
    }
    filters.apply(view, now).map_err(|error| error.advice())?;
    Ok(filters)
}

fn has_tag(view: &View, tag: &str) -> bool {
    let name = tag.trim_start_matches('#');
    let mut tags = view.notes().flat_map(|(_, record)| &record.tags);
    tags.any(|own| same_name(own, name))
}
