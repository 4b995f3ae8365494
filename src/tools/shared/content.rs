//! A note's content as a result gives it: a page at a time, or only the passages that answer a query.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::newer::{self, NewerNote};
use super::page::{not_a_cursor, text_page_at};
use crate::base::error::{Code, Error, Result};
use crate::index::{NoteNumber, Passage, Record, View};
use crate::note::{Body, Header, letters_in};
use crate::search::excerpt::{self, Section};
use crate::search::{self, Clues, Grain, Request, Scorer};
use crate::tools::Context;
pub use crate::write::Format;
use crate::write::PARTIAL;

/// More would not fit into an excerpt.
const MOST_PASSAGES: usize = 8;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Portion {
    pub content: String,
    pub next_cursor: Option<String>,
    /// What update-note needs, to be sure that the note has not changed since
    pub revision: String,
}

/// Where a page starts. It belongs to one revision, so that no reader joins pages of two.
#[derive(Default)]
pub struct Cursor {
    /// In the rendered content.
    offset: usize,
    /// The place in the indexed text from which the content is rendered.
    at: usize,
    revision: String,
}

impl Cursor {
    pub fn at(at: usize) -> Self {
        Self {
            at,
            ..Self::default()
        }
    }

    /// An offset alone is a cursor too.
    pub fn parse(text: &str) -> Result<Self> {
        let mut parts = text.trim().splitn(3, '-');
        let mut number = || {
            parts
                .next()
                .map_or(Ok(0), str::parse)
                .map_err(|_| not_a_cursor())
        };
        Ok(Self {
            offset: number()?,
            at: number()?,
            revision: parts.next().unwrap_or_default().to_owned(),
        })
    }

    /// Whether the pages so far were all there is above this one, and of this revision.
    fn follows_the_top(&self) -> bool {
        self.at == 0 && (self.offset == 0 || !self.revision.is_empty())
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}-{}", self.offset, self.at, self.revision)
    }
}

/// One note, read from the store.
pub struct Reader<'a> {
    view: &'a View,
    note: NoteNumber,
    format: Format,
    pub header: Header,
    pub body: Body,
}

impl<'a> Reader<'a> {
    pub fn open(
        context: &Context,
        view: &'a View,
        note: NoteNumber,
        format: Format,
    ) -> Result<Self> {
        let (header, body) = context.library.read(view, note)?;
        context.warn_all(body.table_warning(&header.title).as_slice());
        Ok(Self {
            view,
            note,
            format,
            header,
            body,
        })
    }

    pub fn record(&self) -> &Record {
        self.view.record(self.note)
    }

    /// The share of `room_beside` that the whole content takes: its size, or more if it has many escapes.
    pub fn bytes(&self) -> usize {
        let content = self.format.render(&self.body);
        content.len().max(room_for_escaped(&content))
    }

    pub fn page(&self, cursor: &Cursor, room: usize) -> Result<Portion> {
        let revision = self.body.revision(&self.header);
        if !cursor.revision.is_empty() && cursor.revision != revision {
            return Err(Error::new(
                Code::Conflict,
                "The note has changed since the page before was read.",
                "Read it again from the start, without the cursor.",
            ));
        }
        let whole = match cursor.at {
            0 => self.format.render(&self.body),
            _ if self.header.locked => String::new(),
            at => self.rest_from(at)?,
        };
        let (text, next_offset) = text_page_at(&whole, cursor.offset, room)?;
        let next = next_offset.map(|offset| Cursor {
            offset,
            at: cursor.at,
            revision: revision.clone(),
        });
        let has_seen_all = next.is_none() && cursor.follows_the_top();
        Ok(Portion {
            content: text.to_owned(),
            next_cursor: next.map(|next| next.to_string()),
            revision: if has_seen_all {
                revision
            } else {
                format!("{PARTIAL}{revision}")
            },
        })
    }

    /// From the passage that holds a place, to the end of the body or of that attachment.
    fn rest_from(&self, at: usize) -> Result<String> {
        let passage = *passage_holding(self.record(), at)?;
        let part = self.record().span_of(|other| other.part == passage.part);
        let section = Section {
            span: passage.start as usize..part.end,
            first: passage,
            needs_heading: passage.part > 0,
        };
        Ok(self.render(
            &section,
            &self.view.text(self.note)?,
            self.body.searchable().text.len(),
        ))
    }

    /// The numbers of those that answer, best first. `part` keeps to one attachment, from 1.
    pub fn best_passages(
        &self,
        context: &Context,
        query: &str,
        part: Option<u32>,
    ) -> Result<Vec<usize>> {
        let library = context.library;
        library.prepare_search(true, library.settings().rerank)?;
        let embedder = library.embedder(self.view)?;
        let reranker = library.reranker_if_ready();
        let now = context.now();
        let request = Request {
            embedder: embedder.as_deref(),
            reranker: reranker.as_deref(),
            grain: Grain::Passages { part },
            ..Request::new(query, &now)
        };
        let hits = match self.header.locked {
            true => Vec::new(),
            false => search::within(self.view, self.note, &request)?,
        };
        let likeliest = hits.iter().take(MOST_PASSAGES);
        let passages: Vec<usize> = likeliest.map(|hit| hit.passage).collect();
        if passages.is_empty() && !self.header.locked {
            context.warn("No passage matches the query. Leave it out to read from the start.");
        }
        Ok(passages)
    }

    pub fn excerpt(&self, passages: &[usize]) -> Result<Portion> {
        let (text, body_bytes) = (
            self.view.text(self.note)?,
            self.body.searchable().text.len(),
        );
        let render = |section: &Section| self.render(section, &text, body_bytes);
        Ok(Portion {
            content: excerpt::of(self.record(), &text, passages, render),
            next_cursor: None,
            revision: format!("{PARTIAL}{}", self.body.revision(&self.header)),
        })
    }

    /// The later notes that may replace a passage. Without vectors there are none.
    pub fn newer(&self, context: &Context, passage: usize) -> Result<Vec<NewerNote>> {
        let embedder = context.library.embedder(self.view)?;
        let Some(embedder) = embedder.filter(|_| !self.header.locked) else {
            return Ok(Vec::new());
        };
        let scorer = Scorer::fitted();
        let later =
            search::newer::of_passages(self.view, &[(self.note, passage)], &embedder, scorer)?;
        newer::named(self.view, &later[0], &Clues::default())
    }

    /// How many of the body's letters and digits stand before a place in the indexed text.
    pub fn letters_before(&self, at: usize) -> usize {
        let before = self
            .body
            .slice(0..self.in_body(at, self.body.searchable().text.len()));
        before.spans().map(|span| letters_in(&span.text)).sum()
    }

    /// The index may add the title or drop empty lines at the top, so places count from the end.
    fn in_body(&self, at: usize, body_bytes: usize) -> usize {
        let indexed_bytes = self.record().span_of(|passage| passage.part == 0).end;
        (at + body_bytes).saturating_sub(indexed_bytes)
    }

    /// `text` is the indexed text, and `body_bytes` the length of the body's searchable text.
    fn render(&self, section: &Section, text: &str, body_bytes: usize) -> String {
        let Section {
            span,
            first,
            needs_heading,
        } = section.clone();
        if let Some(attachment) = self.record().attachment_of(&first) {
            let name = attachment.kind.page_name().filter(|_| first.page > 0);
            let page = name
                .map(|name| format!(", {} {}", name.to_lowercase(), first.page))
                .unwrap_or_default();
            let source = if needs_heading {
                format!("[{}{page}]\n", attachment.name)
            } else {
                String::new()
            };
            return self
                .format
                .render(&Body::of_text(&(source + text[span].trim())));
        }
        let in_body = |at: usize| self.in_body(at, body_bytes);
        let mut shown = self.body.slice(in_body(span.start)..in_body(span.end));
        let heading = first.heading();
        if needs_heading && !heading.is_empty() && heading.end <= span.start {
            let line = self
                .body
                .slice(in_body(heading.start)..in_body(heading.end));
            shown.blocks.splice(..0, line.blocks);
        }
        self.format.render(&shown)
    }
}

pub fn passage_holding(record: &Record, at: usize) -> Result<&Passage> {
    record.passage_holding(at).ok_or_else(|| {
        Error::argument(
            "The note has no such place, and may have changed.",
            "Pass the at of a hit in a new search, or leave it out.",
        )
    })
}

/// Each text's share of `room`. What short ones leave goes to the long ones.
pub fn shares(sizes: &[usize], mut room: usize) -> Vec<usize> {
    let mut smallest_first: Vec<usize> = (0..sizes.len()).collect();
    smallest_first.sort_by_key(|at| sizes[*at]);
    let mut shares = vec![0; sizes.len()];
    for (served, at) in smallest_first.into_iter().enumerate() {
        shares[at] = sizes[at].min(room / (sizes.len() - served));
        room -= shares[at];
    }
    shares
}

/// What a text takes of `room_beside`, judged by its size in JSON.
pub fn room_for_escaped(text: &str) -> usize {
    let escaped = serde_json::Value::from(text).to_string();
    escaped.len() / 8 * 7
}

/// The bytes that a result has for content. JSON's escapes and each note's cursor take the rest.
pub fn room_beside(context: &Context, bytes_taken: usize, notes: usize) -> usize {
    const PER_NOTE: usize = 100;
    context
        .result_bytes()
        .saturating_sub(bytes_taken + notes * PER_NOTE)
        / 8
        * 7
}
