//! The arguments that choose notes, as clients and the command line give them.

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::one_of;
use crate::base::error::{Code, Result};
use crate::index::{Feature, NoteNumber, View};
use crate::library::{Filters, Place, Target, note_by_id};
use crate::tools::Context;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct PlaceArgs {
    /// A folder's path or name; subfolders are included
    #[arg(long)]
    pub folder: Option<String>,
    /// An account's name, or its start
    #[arg(long)]
    pub account: Option<String>,
}

impl From<PlaceArgs> for Place {
    fn from(PlaceArgs { folder, account }: PlaceArgs) -> Self {
        Self { folder, account }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
#[serde(rename_all = "camelCase")]
pub struct FilterArgs {
    #[serde(flatten)]
    #[command(flatten)]
    pub place: PlaceArgs,
    /// A tag, without #
    #[arg(long)]
    pub tag: Option<String>,
    /// Changed on or after this date: 2026-03-14, or last March
    #[arg(long, visible_alias = "after", value_name = "DATE")]
    pub modified_after: Option<String>,
    /// Changed before this date or time
    #[arg(long, visible_alias = "before", value_name = "DATE")]
    pub modified_before: Option<String>,
    /// Created on or after this date or time
    #[arg(long, value_name = "DATE")]
    pub created_after: Option<String>,
    /// Created before this date or time
    #[arg(long, value_name = "DATE")]
    pub created_before: Option<String>,
    /// Only pinned notes; if false, only the others
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub pinned: Option<bool>,
    /// Only shared notes; if false, only the others
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub shared: Option<bool>,
    /// Only notes that hold this
    #[arg(long, ignore_case = true, value_parser = one_of::<Feature>())]
    pub has: Option<Feature>,
    /// Look in Recently Deleted instead
    #[arg(long)]
    #[serde(default)]
    pub trashed: bool,
}

impl FilterArgs {
    /// The caller's notes that pass.
    pub(in crate::tools) fn view(self, context: &Context) -> Result<View> {
        Filters::from(self).apply(&context.view()?, &context.now())
    }
}

impl From<FilterArgs> for Filters {
    fn from(args: FilterArgs) -> Self {
        Self {
            place: args.place.into(),
            tag: args.tag,
            modified_after: args.modified_after,
            modified_before: args.modified_before,
            created_after: args.created_after,
            created_before: args.created_before,
            pinned: args.pinned,
            shared: args.shared,
            has: args.has,
            trashed: args.trashed,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct TargetArgs {
    /// The note's id, x-coredata:// id or link
    pub id: Option<String>,
    /// The note's title, if there is no id
    pub title: Option<String>,
    #[serde(flatten)]
    pub place: PlaceArgs,
}

impl TargetArgs {
    pub fn with_id(id: &str) -> Self {
        Self {
            id: Some(id.to_owned()),
            ..Self::default()
        }
    }

    /// A change takes no title that is only close.
    pub(in crate::tools) fn find_to_change(
        self,
        context: &Context,
        view: &View,
    ) -> Result<NoteNumber> {
        self.find_by(context, view, Target::ExactTitle)
    }

    pub(in crate::tools) fn find(self, context: &Context, view: &View) -> Result<NoteNumber> {
        self.find_by(context, view, Target::Title)
    }

    /// A person gives one argument, which may be an id, a title or the number of a row.
    fn find_by(
        self,
        context: &Context,
        view: &View,
        by_title: fn(String, Place, ZonedDateTime) -> Target,
    ) -> Result<NoteNumber> {
        let typed = self.title.as_deref().filter(|_| context.caller.is_person);
        let is_an_id = typed.is_some_and(|text| note_by_id(view, text).is_some());
        let row = typed.and_then(|text| text.trim().parse().ok());
        let target = match (self.id, self.title) {
            (Some(id), _) => Target::Id(id),
            (None, Some(id)) if is_an_id => Target::Id(id),
            (None, Some(title)) => by_title(title, self.place.into(), context.now()),
            (None, None) => Target::Unnamed,
        };
        match (target.find(view), row) {
            (Err(error), Some(row)) if error.code == Code::NotFound => {
                context.library.row(view, row)
            }
            (found, _) => found,
        }
    }
}
