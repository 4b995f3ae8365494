//! The filters that every tool shares. Each narrows a `View`, so they apply before any ranking.

use itertools::Itertools;
use jiff::ZonedDateTime;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::dates;
use crate::base::error::{Code, Error, Result, some_of};
use crate::index::{Feature, View};
use crate::note::{Folder, FolderPath};
use crate::text::case::same_name;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Place {
    /// A folder's path or name; subfolders are included
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// An account's name, or its start
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, clap::Args)]
#[serde(rename_all = "camelCase")]
pub struct Filters {
    #[serde(flatten)]
    #[command(flatten)]
    pub place: Place,
    /// A tag, without #
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// Changed on or after this date (2026-03-14) or RFC 3339 time
    #[arg(long, visible_alias = "after", value_name = "DATE")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modified_after: Option<String>,
    /// Changed before this date or time
    #[arg(long, visible_alias = "before", value_name = "DATE")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modified_before: Option<String>,
    /// Only pinned notes; if false, only the others
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<bool>,
    /// Only shared notes; if false, only the others
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<bool>,
    /// Only notes that hold this
    #[arg(long, ignore_case = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has: Option<Feature>,
    /// Look in Recently Deleted instead
    #[arg(long)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trashed: bool,
}

impl Filters {
    pub fn apply(&self, view: &View, now: &ZonedDateTime) -> Result<View> {
        let date = |text: &Option<String>| {
            text.as_deref()
                .map(|text| dates::parse(text, now))
                .transpose()
        };
        let (after, before) = (date(&self.modified_after)?, date(&self.modified_before)?);
        let tag = self
            .tag
            .as_deref()
            .map(|tag| tag.trim().trim_start_matches('#'));
        let folders = (self.place != Place::default())
            .then(|| self.place.folders(view))
            .transpose()?;
        // Naming the trash folder is asking for it.
        let trashed = self.trashed
            || (self.place.folder.is_some() && folders.iter().flatten().all(|folder| folder.trash));
        let folder_ids: Option<FxHashSet<&String>> =
            folders.map(|folders| folders.iter().map(|folder| &folder.id).collect());
        Ok(view.narrowed(|record| {
            let header = &record.header;
            header.trashed == trashed
                && after.is_none_or(|after| header.modified >= after)
                && before.is_none_or(|before| header.modified < before)
                && self.pinned.is_none_or(|pinned| header.pinned == pinned)
                && self.shared.is_none_or(|shared| header.shared == shared)
                && self
                    .has
                    .is_none_or(|feature| record.features.contains(&feature))
                && tag.is_none_or(|tag| record.tags.iter().any(|own| same_name(own, tag)))
                && folder_ids
                    .as_ref()
                    .is_none_or(|ids| ids.contains(&header.folder_id))
        }))
    }
}

impl Place {
    pub fn apply(&self, view: &View) -> Result<View> {
        Filters {
            place: self.clone(),
            ..Filters::default()
        }
        .apply(view, &ZonedDateTime::default())
    }

    /// A whole path wins over the same names found deeper down.
    pub fn folders<'a>(&self, view: &'a View) -> Result<Vec<&'a Folder>> {
        let account = self.account_name(view)?;
        let all = view
            .outline
            .folders
            .iter()
            .filter(|folder| account.is_none_or(|name| folder.account == name))
            .collect_vec();
        let Some(name) = &self.folder else {
            return Ok(all);
        };
        let path = FolderPath::parse(name);
        let one_name = FolderPath(vec![name.clone()]);
        let matching = |test: &dyn Fn(&FolderPath) -> bool| {
            all.iter()
                .copied()
                .filter(|folder| test(&folder.path))
                .collect_vec()
        };
        let mut found = matching(&|own| path.0.len() > 1 && own.is_within(&path));
        if found.is_empty() {
            found = matching(&|own| own.passes_through(&path) || own.passes_through(&one_name));
        }
        if found.is_empty() {
            let paths = all
                .iter()
                .map(|folder| folder.path.to_string())
                .sorted()
                .dedup();
            return Err(Error::new(
                Code::NotFound,
                format!("There is no folder {name:?}."),
                format!("The folders are: {}.", some_of(paths)),
            ));
        }
        Ok(found)
    }

    pub fn account_name<'a>(&self, view: &'a View) -> Result<Option<&'a str>> {
        let Some(wanted) = self.account.as_deref().map(str::trim) else {
            return Ok(None);
        };
        let names = view
            .outline
            .accounts
            .iter()
            .map(|account| account.name.as_str())
            .unique()
            .collect_vec();
        if let Some(exact) = names.iter().find(|name| same_name(name, wanted)) {
            return Ok(Some(exact));
        }
        match names
            .iter()
            .filter(|name| name.to_lowercase().starts_with(&wanted.to_lowercase()))
            .collect_vec()[..]
        {
            [only] => Ok(Some(only)),
            [] => Err(Error::new(
                Code::NotFound,
                format!("There is no account {wanted:?}."),
                format!("The accounts are: {}.", some_of(&names)),
            )),
            ref several => Err(Error::new(
                Code::Ambiguous,
                format!("Several accounts start with {wanted:?}."),
                format!("Use one of: {}.", some_of(several)),
            )),
        }
    }
}
