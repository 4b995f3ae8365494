//! The filters that every tool shares. Each narrows a `View`, so they apply before any ranking.

use itertools::Itertools;
use jiff::ZonedDateTime;
use rustc_hash::FxHashSet;

use super::{Place, SmartFolder};
use crate::base::dates;
use crate::base::error::{Code, Error, Result, some_of};
use crate::index::{Feature, Record, View};
use crate::text::case::same_name;

/// As the caller typed them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filters {
    pub place: Place,
    pub tag: Option<String>,
    pub modified_after: Option<String>,
    pub modified_before: Option<String>,
    pub created_after: Option<String>,
    pub created_before: Option<String>,
    pub pinned: Option<bool>,
    pub shared: Option<bool>,
    pub has: Option<Feature>,
    pub trashed: bool,
}

impl Filters {
    pub fn apply(&self, view: &View, now: &ZonedDateTime) -> Result<View> {
        let date = |text: &Option<String>| {
            text.as_deref()
                .map(|text| dates::parse(text, now))
                .transpose()
        };
        let after = date(&self.modified_after)?;
        let before = date(&self.modified_before)?;
        let created_after = date(&self.created_after)?;
        let created_before = date(&self.created_before)?;
        let tag = self
            .tag
            .as_deref()
            .map(|tag| known_tag(view, tag))
            .transpose()?;

        let is_anywhere = self.place == Place::default();
        let folders = self.place.folders(view)?;
        let folder_ids: FxHashSet<&String> = folders.iter().map(|folder| &folder.id).collect();
        // The notes of a smart subfolder lie elsewhere, so they are not those of the folder above it.
        let smart_folders: Vec<SmartFolder> = folders
            .iter()
            .filter(|folder| folder.smart && self.place.names(folder))
            .map(|folder| SmartFolder::new(folder, now))
            .try_collect()?;
        let is_in_place = |record: &Record| {
            is_anywhere
                || folder_ids.contains(&record.header.folder_id)
                || smart_folders.iter().any(|folder| folder.shows(record))
        };
        // Naming the trash folder is asking for it.
        let names_trash = self.place.folder.is_some() && folders.iter().all(|folder| folder.trash);
        let trashed = self.trashed || names_trash;

        Ok(view.narrowed(|record| {
            let header = &record.header;
            header.trashed == trashed
                && after.is_none_or(|after| header.modified >= after)
                && before.is_none_or(|before| header.modified < before)
                && created_after.is_none_or(|after| header.created >= after)
                && created_before.is_none_or(|before| header.created < before)
                && self.pinned.is_none_or(|pinned| header.pinned == pinned)
                && self.shared.is_none_or(|shared| header.shared == shared)
                && self
                    .has
                    .is_none_or(|feature| record.features.contains(&feature))
                && tag.is_none_or(|tag| record.tags.iter().any(|own| same_name(own, tag)))
                && is_in_place(record)
        }))
    }
}

/// The tag without its `#`, if some note has it.
fn known_tag<'a>(view: &View, tag: &'a str) -> Result<&'a str> {
    const MOST_SUGGESTIONS: usize = 8;
    let name = tag.trim().trim_start_matches('#');
    let tags = || view.notes().flat_map(|(_, record)| &record.tags);
    if tags().any(|own| same_name(own, name)) {
        return Ok(name);
    }
    let wanted = name[..name.floor_char_boundary(100)].to_lowercase();
    let scored = tags()
        .unique_by(|own| own.to_lowercase())
        .map(|own| (strsim::jaro_winkler(&own.to_lowercase(), &wanted), own));
    let closest = scored.k_largest_by(MOST_SUGGESTIONS, |a, b| a.0.total_cmp(&b.0));
    Err(Error::new(
        Code::NotFound,
        format!("There is no tag {name:?}."),
        format!(
            "The closest tags are: {}.",
            some_of(closest.map(|(_, own)| own))
        ),
    ))
}
