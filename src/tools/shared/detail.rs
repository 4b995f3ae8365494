//! How much a list says about each note.

use std::borrow::Cow;
use std::ops::Deref;

use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};

use super::content::{self, Cursor, Format, Portion, Reader};
use super::is_false;
use super::summary::Summary;
use crate::base::error::Result;
use crate::index::View;
use crate::tools::Context;
use crate::tools::tool::to_json;

/// More whole notes than this would leave each too little of a result.
const FULL_LIMIT: usize = 10;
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
    /// These three are what a caller needs to act on a hit or on a duplicate.
    pub at: Option<usize>,
    #[serde(rename = "match")]
    pub strength: Option<super::Strength>,
    pub group: Option<usize>,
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

    /// Gives the rows of a page their content, if that was asked for. One bad note is a warning.
    pub fn fill<Row: NoteRow>(
        self,
        context: &Context,
        view: &View,
        rows: &mut [Listed<Row>],
    ) -> Result<()> {
        if self.detail != Some(Detail::Full) {
            return Ok(());
        }
        let room = content::room_beside(context, to_json(&&*rows)?.to_string().len(), rows.len());
        let mut opened = Vec::new();
        for row in rows {
            let Some(note) = view.number_of(&row.summary().id) else {
                continue;
            };
            match Reader::open(context, view, note, Format::Markdown) {
                Ok(reader) => opened.push((row, reader)),
                Err(error) => context.warn(format!("{}: {}", row.summary().id, error.advice())),
            }
        }
        let sizes = opened
            .iter()
            .map(|(_, reader)| reader.bytes())
            .collect_vec();
        for ((row, reader), share) in opened.into_iter().zip(content::shares(&sizes, room)) {
            row.content = Some(reader.page(&Cursor::default(), share)?);
        }
        Ok(())
    }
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
