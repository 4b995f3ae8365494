//! Takes filters and quoted phrases out of a query. No text is a syntax error: what is not understood is searched for.

use std::sync::LazyLock;

use jiff::ZonedDateTime;
use regex::Regex;

use super::filter::{Filters, Place};
use crate::index::View;
use crate::text::case::same_name;

#[derive(Debug, Default)]
pub struct Query {
    /// Without the filters. Phrases stay, with their quotes.
    pub text: String,
    pub phrases: Vec<String>,
    /// Each with the words that it was read from.
    pub filters: Vec<(String, Filters)>,
    pub warnings: Vec<String>,
}

impl Query {
    pub fn parse(query: &str, view: &View, now: &ZonedDateTime) -> Self {
        static PIECE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?i-u:(?<key>folder|tag|has|after|before)):(?:["“”](?<quoted>[^"“”]+)["“”]|(?<bare>\S+))|["“”„«](?<phrase>[^"“”«»]+)["“”»]|[^\s"“”„«]+"#).unwrap()
        });
        let mut parsed = Self::default();
        let mut copied = 0;
        for found in PIECE.captures_iter(query) {
            let piece = found.get_match();
            parsed.phrases.extend(
                found
                    .name("phrase")
                    .map(|phrase| phrase.as_str().to_owned()),
            );
            let filter = match found
                .name("key")
                .zip(found.name("quoted").or(found.name("bare")))
            {
                Some((key, value)) => {
                    let filter = filter(&key.as_str().to_lowercase(), value.as_str(), view, now);
                    filter
                        .inspect_err(|why| {
                            parsed
                                .warnings
                                .push(format!("{} was searched as text. {why}", piece.as_str()))
                        })
                        .ok()
                }
                None => piece.as_str().strip_prefix('#').and_then(|tag| {
                    filter("tag", tag.trim_end_matches([',', '.', '?', '!']), view, now).ok()
                }),
            };
            if let Some(filter) = filter {
                parsed.filters.push((piece.as_str().to_owned(), filter));
                parsed.text.push_str(&query[copied..piece.start()]);
                copied = piece.end();
            }
        }
        parsed.text.push_str(&query[copied..]);
        parsed
    }
}

fn filter(key: &str, value: &str, view: &View, now: &ZonedDateTime) -> Result<Filters, String> {
    let (none, given) = (Filters::default(), Some(value.to_owned()));
    let filter = match key {
        "folder" => Filters {
            place: Place {
                folder: given,
                account: None,
            },
            ..none
        },
        "after" => Filters {
            modified_after: given,
            ..none
        },
        "before" => Filters {
            modified_before: given,
            ..none
        },
        "has" => {
            let feature = clap::ValueEnum::from_str(value, true);
            let known =
                "has: takes attachment, pdf, image, table, checklist, open-checklist or link.";
            Filters {
                has: Some(feature.map_err(|_| known)?),
                ..none
            }
        }
        _ => {
            let name = value.trim_start_matches('#');
            let exists = view
                .notes()
                .any(|(_, record)| record.tags.iter().any(|tag| same_name(tag, name)));
            exists
                .then_some(Filters { tag: given, ..none })
                .ok_or("There is no such tag.")?
        }
    };
    filter
        .apply(view, now)
        .map(|_| filter)
        .map_err(|error| format!("{} {}", error.cause, error.next_step))
}
