//! The notes among which a tool looks for connections, and the results that are kept for them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::limits;
use crate::discover::bridges::{self, Bridges};
use crate::discover::echoes::{self, Echo};
use crate::discover::entities::{self, Entity};
use crate::discover::layout::{self, Point};
use crate::discover::suggestions::{self, Suggestion};
use crate::discover::topics::{self, Topics};
use crate::index::{NoteNumber, View};
use crate::library::{Finding, Place, Served};
use crate::model::Embedder;
use crate::tools::Context;
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::shared::index_state::IndexState;
use crate::tools::shared::summary::citation;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct PlaceAndLimit {
    #[serde(flatten)]
    #[command(flatten)]
    pub place: PlaceArgs,
    /// How many to return
    #[arg(long, short = 'n')]
    #[schemars(range(min = 1, max = limits::PAGE))]
    pub limit: Option<usize>,
}

/// A note, in fewer words than its summary.
#[derive(Serialize, JsonSchema)]
pub struct NoteReference {
    pub id: String,
    pub title: String,
    pub folder: String,
    #[schemars(with = "String")]
    pub created: Timestamp,
    pub citation: String,
}

/// The readable notes of a place.
pub struct Selection<'a> {
    context: &'a Context<'a>,
    pub view: View,
    /// The scope and the place, by which results are kept.
    cache_key: String,
}

impl<'a> Selection<'a> {
    pub fn of(context: &'a Context, place: PlaceArgs) -> Result<Self> {
        let place = Place::from(place);
        let whole = place.apply(&context.view()?, &context.now())?;
        if whole.has_trashed() {
            context.warn("Deleted notes have no connections. list-notes with trashed lists them.");
        }
        let view = crate::discover::readable(&whole);
        let scope = &context.library.settings().read_folders;
        Ok(Self {
            context,
            view,
            cache_key: format!("{scope:?} {place:?}").to_lowercase(),
        })
    }

    /// Why there can be no connections among these notes, if that is so.
    pub fn too_few(&self) -> Option<String> {
        crate::discover::too_few(&self.view).map(str::to_owned)
    }

    pub fn bridges(&self) -> Result<Served<Bridges>> {
        let reranker = self.context.library.reranker_if_ready();
        let kind = format!("bridges {}", reranker.is_some());
        self.cached(&kind, move |view, _| {
            bridges::find(view, reranker.as_deref())
        })
    }

    pub fn echoes(&self) -> Result<Served<Vec<Echo>>> {
        self.cached("echoes", |view, _| echoes::find(view))
    }

    pub fn entities(&self) -> Result<Served<Vec<Entity>>> {
        self.cached_with_model("entities", |view, embedder, _| {
            entities::find(view, embedder)
        })
    }

    pub fn suggestions(&self) -> Result<Served<Vec<Suggestion>>> {
        self.cached_with_model("suggestions", |view, embedder, _| {
            suggestions::find(view, embedder)
        })
    }

    pub fn map(&self) -> Result<Served<Vec<Point>>> {
        self.cached("map", layout::find)
    }

    pub fn topics(&self, count: Option<usize>) -> Result<Served<Topics>> {
        let kind = format!("topics {count:?}");
        self.cached_with_model(&kind, move |view, embedder, last| {
            topics::find(view, count, embedder, last)
        })
    }

    /// What was found before the model was downloaded is kept apart.
    fn cached_with_model<T: Finding>(
        &self,
        kind: &str,
        compute: impl FnOnce(&View, Option<&Embedder>, Option<Served<T>>) -> Result<T> + Send + 'static,
    ) -> Result<Served<T>> {
        let embedder = self.context.library.downloaded_embedder(&self.view)?;
        let kind = format!("{kind} {}", embedder.is_some());
        self.cached(&kind, move |view, last| {
            compute(view, embedder.as_deref(), last)
        })
    }

    fn cached<T: Finding>(
        &self,
        kind: &str,
        compute: impl FnOnce(&View, Option<Served<T>>) -> Result<T> + Send + 'static,
    ) -> Result<Served<T>> {
        let subject = format!("{kind} {}", self.cache_key);
        let findings = self.context.library.findings();
        let served = findings.get(&self.view, &subject, compute)?;
        if served.is_stale {
            self.context
                .warn("Notes have changed since this was worked out. It is being refreshed.");
        }
        Ok(served)
    }

    pub fn index_state(&self) -> IndexState {
        IndexState::of(self.context.library, &self.view)
    }

    /// Where a quotation lies in its note, as a hit's `at` says it.
    pub fn place_of(&self, quotation: &str, note: NoteNumber) -> Result<usize> {
        Ok(crate::discover::place_of(quotation, &self.view.text(note)?))
    }

    pub fn reference(&self, note: NoteNumber) -> NoteReference {
        let header = &self.view.record(note).header;
        NoteReference {
            id: header.id.clone(),
            title: header.title.clone(),
            folder: header.folder.to_string(),
            created: header.created,
            citation: citation(header),
        }
    }
}
