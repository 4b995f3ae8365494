//! What the tools for connections share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Context;
use super::summary::{citation, index_state};
use crate::base::error::Result;
use crate::base::limits;
use crate::discover::{self, Finding, Served};
use crate::index::{NoteNumber, View};
use crate::library::Place;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Within {
    #[serde(flatten)]
    #[command(flatten)]
    pub place: Place,
    /// How many to return
    #[arg(long, short = 'n')]
    #[schemars(range(min = 1, max = limits::PAGE))]
    pub limit: Option<usize>,
}

/// The readable notes of a place.
pub struct Ground<'a> {
    context: &'a Context<'a>,
    pub view: View,
    /// The scope and the place, by which results are kept.
    name: String,
}

impl<'a> Ground<'a> {
    pub(super) fn of(context: &'a Context, place: &Place) -> Result<Self> {
        let view = discover::readable(&place.apply(&context.view()?)?);
        let name =
            format!("{:?} {place:?}", context.library.settings().read_folders).to_lowercase();
        Ok(Self {
            context,
            view,
            name,
        })
    }

    pub fn finding<T: Finding>(
        &self,
        kind: &str,
        compute: impl FnOnce(&View) -> Result<T> + Send + 'static,
    ) -> Result<Served<T>> {
        let served = self.context.library.findings().get(
            &self.view,
            &format!("{kind} {}", self.name),
            compute,
        )?;
        if served.is_stale {
            self.context
                .warn("Notes have changed since this was worked out. It is being refreshed.");
        }
        Ok(served)
    }

    pub fn index_state(&self) -> Value {
        index_state(self.context.library, self.view.model, self.view.coverage())
    }

    /// A note, in fewer words than its summary.
    pub fn reference(&self, note: NoteNumber) -> Value {
        let header = &self.view.record(note).header;
        json!({ "id": header.id, "title": header.title, "folder": header.folder.to_string(), "created": header.created, "citation": citation(header) })
    }
}

pub fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1e4).round() / 1e4
}
