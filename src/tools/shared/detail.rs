//! How much a list says about each note.

use std::borrow::Cow;
use std::ops::Deref;

use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};

use super::content::{self, Cursor, Format, Portion, Reader};
use super::is_false;
use super::newer::NewerNote;
use super::page::Page;
use super::summary::Summary;
use crate::base::error::Result;
use crate::index::View;
use crate::library::no_such_id;
use crate::tools::Context;
use crate::tools::tool::to_json;

/// More whole notes than this would leave each too little of a result.
const FULL_LIMIT: usize = 10;
/// A page ends before a note would get less of its content than this.
const LEAST_CONTENT: usize = 1000;
/// The first note gets this much even of a budget that has no room for it, so that paging goes on.
const LEAST_ROOM: usize = 200;
/// For the fields of a result beside its list.
const BYTES_BESIDE_ROWS: usize = 600;
const SHORTEST_SNIPPET: usize = 48;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    Brief,
    #[default]
    Normal,
    Full,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct DetailArgs {
    /// full adds the content
    pub detail: Option<Detail>,
}

/// A row of a list of notes.
pub trait NoteRow: Serialize {
    fn summary(&self) -> &Summary;

    fn brief(&self) -> Brief {
        Brief::new(self.summary(), &[])
    }
}

impl NoteRow for Summary {
    fn summary(&self) -> &Summary {
        self
    }
}

#[derive(Default, Serialize)]
pub struct Brief {
    id: String,
    title: String,
    folder: String,
    /// The day alone, in the user's zone.
    modified: String,
    snippet: String,
    #[serde(skip_serializing_if = "is_false")]
    locked: bool,
    /// These are what a caller needs to act on a hit or on a duplicate.
    pub at: Option<usize>,
    #[serde(rename = "match")]
    pub strength: Option<super::Strength>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub newer: Vec<NewerNote>,
    pub group: Option<usize>,
    #[serde(skip_serializing_if = "is_false")]
    pub differs: bool,
}

impl Brief {
    /// A third of the snippet, from near the first of the words that matched.
    pub fn new(note: &Summary, matched: &[String]) -> Self {
        let text = note.snippet.split_whitespace().join(" ");
        let room = (text.len() / 3).max(SHORTEST_SNIPPET);
        let first_match = matched
            .iter()
            .filter_map(|word| text.find(word))
            .min()
            .unwrap_or(0);
        let before = &text[..text.floor_char_boundary(first_match.saturating_sub(room / 3))];
        let rest = &text[before.rfind(' ').map_or(before.len(), |space| space + 1)..];
        let fitting = &rest[..rest.floor_char_boundary(room)];
        let last_space = fitting
            .rfind(' ')
            .filter(|space| fitting.len() < rest.len() && *space > room / 2);
        let day = note
            .modified
            .to_zoned_datetime(jiff::tz::TimeZone::system())
            .strftime("%F")
            .to_string();
        Self {
            id: note.id.clone(),
            title: note.title.clone(),
            folder: note.folder.clone(),
            modified: day,
            snippet: fitting[..last_space.unwrap_or(fitting.len())].to_owned(),
            locked: note.locked,
            ..Self::default()
        }
    }
}

/// A row, which is written out at the detail that the caller asked for.
pub struct Listed<Row> {
    row: Row,
    is_brief: bool,
    content: Option<Portion>,
}

impl DetailArgs {
    pub fn row<Row>(self, row: Row) -> Listed<Row> {
        Listed {
            row,
            is_brief: self.detail == Some(Detail::Brief),
            content: None,
        }
    }

    pub fn default_limit(self, usual: usize) -> usize {
        if self.detail == Some(Detail::Full) {
            usual.min(FULL_LIMIT)
        } else {
            usual
        }
    }

    /// Gives the rows of a page their content, if that was asked for. It ends where the result is full.
    pub fn fill<Row: NoteRow>(
        self,
        context: &Context,
        view: &View,
        page: &mut Page<Listed<Row>>,
    ) -> Result<()> {
        if self.detail == Some(Detail::Full) {
            let filled = fill_what_fits(context, view, &mut page.rows)?;
            page.end_after(filled);
        }
        Ok(())
    }

    /// As `fill`, for a tool that takes no cursor.
    pub fn fill_list<Row: NoteRow>(
        self,
        context: &Context,
        view: &View,
        rows: &mut Vec<Listed<Row>>,
    ) -> Result<()> {
        if self.detail != Some(Detail::Full) {
            return Ok(());
        }
        let filled = fill_what_fits(context, view, rows)?;
        if filled < rows.len() {
            context.warn(format!(
                "Only {filled} of {} notes fit with their content. Leave out detail to list them all, and pass their ids to get-note.",
                rows.len()
            ));
            rows.truncate(filled);
        }
        Ok(())
    }
}

/// Gives the number of rows that fit in a result with their content. One bad note is a warning.
fn fill_what_fits<Row: NoteRow>(
    context: &Context,
    view: &View,
    rows: &mut [Listed<Row>],
) -> Result<usize> {
    let (mut readers, mut sizes) = (Vec::new(), Vec::new());
    let (mut bytes_taken, mut room_needed, mut room) = (BYTES_BESIDE_ROWS, 0, 0);
    for row in rows.iter() {
        let note = view.number_of(&row.summary().id).ok_or_else(no_such_id);
        let reader = note.and_then(|note| Reader::open(context, view, note, Format::Markdown));
        let size = reader.as_ref().map_or(0, Reader::bytes);
        bytes_taken += to_json(row)?.to_string().len();
        room_needed += size.min(LEAST_CONTENT);
        let room_with_it = content::room_beside(context, bytes_taken, readers.len() + 1);
        if (room_with_it == 0 || room_with_it < room_needed) && !readers.is_empty() {
            break;
        }
        room = room_with_it;
        readers.push(reader);
        sizes.push(size);
    }

    let shares = content::shares(&sizes, room.max(LEAST_ROOM));
    for ((row, reader), share) in rows.iter_mut().zip(readers).zip(shares) {
        match reader {
            Ok(reader) => row.content = Some(first_page(&reader, share)?),
            Err(error) => context.warn(format!("{}: {}", row.summary().id, error.advice())),
        }
    }
    Ok(sizes.len())
}

/// A share allows for the escapes of prose. Short lines and quotes take more, so they get less.
fn first_page(reader: &Reader, share: usize) -> Result<Portion> {
    let page = reader.page(&Cursor::default(), share)?;
    let taken = content::room_for_escaped(&page.content);
    if taken <= share {
        return Ok(page);
    }
    reader.page(&Cursor::default(), page.content.len() * share / taken)
}

impl<Row> Deref for Listed<Row> {
    type Target = Row;

    fn deref(&self) -> &Row {
        &self.row
    }
}

impl<Row: NoteRow> Serialize for Listed<Row> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Whole<'a, Row> {
            #[serde(flatten)]
            row: &'a Row,
            #[serde(flatten)]
            content: &'a Option<Portion>,
        }
        if self.is_brief {
            return self.row.brief().serialize(serializer);
        }
        Whole {
            row: &self.row,
            content: &self.content,
        }
        .serialize(serializer)
    }
}

/// The schema is that of the default detail.
impl<Row: JsonSchema> JsonSchema for Listed<Row> {
    fn schema_name() -> Cow<'static, str> {
        Row::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        Row::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Row::json_schema(generator)
    }
}
