use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list_entities::Entity;
use super::selection::Selection;
use crate::base::error::Result;
use crate::discover::entities;
use crate::index::NoteNumber;
use crate::tools::shared::detail::{DetailArgs, Listed, NoteRow};
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::shared::page::PageArgs;
use crate::tools::shared::summary::{Summary, citation};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "entity-notes",
    title: "Notes about an entity",
    description: "List the notes that mention a name.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

const NONE_FOUND: &str =
    "No note has that name. Check its spelling in the list of entities, or search for it.";

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Args {
    /// Its name, in any letter case
    pub entity: String,
    #[serde(flatten)]
    pub place: PlaceArgs,
    #[serde(flatten)]
    pub page: PageArgs,
    #[serde(flatten)]
    pub detail: DetailArgs,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    /// Absent if the name is not in the list of entities
    pub entity: Option<Entity>,
    pub results: Vec<Listed<MentioningNote>>,
    pub total: usize,
    pub next_cursor: Option<String>,
    /// Why there are none
    pub reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct MentioningNote {
    #[serde(flatten)]
    pub note: Summary,
    pub mentions: u32,
    /// Where the snippet lies
    pub at: usize,
    pub citation: String,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let selection = Selection::of(context, args.place)?;
    let view = &selection.view;
    let found = selection.entities()?;
    let entity = entities::named(&found, &args.entity);
    let notes = entities::notes_about(view, &args.entity, entity.as_ref())?;
    let spellings = match &entity {
        Some(entity) => entity.spellings.clone(),
        None => vec![args.entity.as_str()],
    };

    let describe = |&(note, mentions): &(NoteNumber, u32)| {
        let record = view.record(note);
        let sentence = entities::mention(view, note, &spellings)?;
        let snippet = sentence.as_ref().unwrap_or(&record.snippet);
        Ok(args.detail.row(MentioningNote {
            note: Summary::new(&record.header, snippet),
            mentions,
            at: selection.place_of(snippet, note)?,
            citation: citation(&record.header),
        }))
    };
    let limit = args.detail.default_limit(context.list_limit());
    let mut page = args.page.of(context, &notes, limit, describe)?;
    args.detail.fill(context, view, &mut page)?;
    Ok(Output {
        entity: entity.as_ref().map(|entity| Entity::of(entity, view)),
        results: page.rows,
        total: notes.len(),
        next_cursor: page.next_cursor,
        reason: notes.is_empty().then(|| NONE_FOUND.into()),
    })
}

impl NoteRow for MentioningNote {
    fn summary(&self) -> &Summary {
        &self.note
    }
}
