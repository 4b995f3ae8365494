//! Finds folders and accounts by the names that people give them.

use itertools::Itertools;
use jiff::ZonedDateTime;

use super::Filters;
use crate::base::error::{Code, Error, Result, some_of};
use crate::index::View;
use crate::note::{Folder, FolderPath};
use crate::text::case::{self, same_name, same_spelling};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// A path, one name anywhere in a path, or a folder's id.
    pub folder: Option<String>,
    /// A name, or the start of only one.
    pub account: Option<String>,
}

impl Place {
    pub fn apply(&self, view: &View, now: &ZonedDateTime) -> Result<View> {
        let filters = Filters {
            place: self.clone(),
            ..Filters::default()
        };
        filters.apply(view, now)
    }

    /// The folders here, subfolders included. A whole path wins over the same names found deeper down.
    pub fn folders<'a>(&self, view: &'a View) -> Result<Vec<&'a Folder>> {
        let account = self.account_name(view)?;
        let in_account = |folder: &&Folder| account.is_none_or(|name| folder.account == name);
        let all = view.outline.folders.iter().filter(in_account).collect_vec();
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
        let mut found = case::closest(|same| {
            let from_the_root = matching(&|own| path.0.len() > 1 && own.is_within(&path, same));
            if !from_the_root.is_empty() {
                return from_the_root;
            }
            matching(&|own| own.passes_through(&path, same) || own.passes_through(&one_name, same))
        });
        if found.is_empty()
            && let Some(chosen) = all.iter().find(|folder| folder.id == *name)
        {
            found = matching(&|own| own.is_within(&chosen.path, same_spelling));
            found.retain(|folder| folder.account == chosen.account);
        }
        // Its own name depends on the system's language.
        if found.is_empty() && same_name(name, "Recently Deleted") {
            found.extend(all.iter().filter(|folder| folder.trash));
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

    /// Whether it names this folder itself, and not one above it.
    pub(super) fn names(&self, folder: &Folder) -> bool {
        self.folder.as_ref().is_some_and(|name| {
            let paths = [FolderPath::parse(name), FolderPath(vec![name.clone()])];
            folder.id == *name
                || paths
                    .iter()
                    .any(|end| folder.path.ends_with(end, same_name))
        })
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
        let named = case::closest(|same| {
            let matching = names.iter().filter(|name| same(name, wanted));
            matching.copied().collect()
        });
        // Of "Work" and "work" the first stands for both, but no look-alike stands for another.
        if let Some(first) = named.first()
            && named.iter().all(|name| same_spelling(name, first))
        {
            return Ok(Some(first));
        }
        let start = case::key(wanted);
        let starting = names
            .iter()
            .filter(|name| case::key(name).starts_with(&start))
            .collect_vec();
        match starting.as_slice() {
            [only] => Ok(Some(only)),
            [] => Err(Error::new(
                Code::NotFound,
                format!("There is no account {wanted:?}."),
                format!("The accounts are: {}.", some_of(&names)),
            )),
            several => Err(Error::new(
                Code::Ambiguous,
                format!("Several accounts start with {wanted:?}."),
                format!("Use one of: {}.", some_of(several)),
            )),
        }
    }
}
