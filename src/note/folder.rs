//! Accounts, folders and folder paths.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Rule;
use crate::text::case::{self, Compare, same_spelling};

/// The accounts and folders of a library.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Outline {
    pub accounts: Vec<Account>,
    pub folders: Vec<Folder>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Account {
    pub id: String,
    pub name: String,
    /// `icloud`, `local`, `imap`, `exchange` or `other`.
    pub kind: String,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Folder {
    pub id: String,
    pub parent_id: Option<String>,
    pub path: FolderPath,
    pub account: String,
    pub trash: bool,
    pub smart: bool,
    /// A smart folder's, if the source of the notes tells it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
    pub shared: bool,
    pub default: bool,
}

/// Folder names from an account's root. Written with `/` between names and `\/` inside one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FolderPath(pub Vec<String>);

impl FolderPath {
    pub fn parse(text: &str) -> Self {
        let mut names = vec![String::new()];
        for piece in text.split_inclusive('/') {
            let name = names.last_mut().expect("starts with one name");
            if let Some(before_slash) = piece.strip_suffix("\\/") {
                name.extend([before_slash, "/"]);
            } else {
                name.push_str(piece.trim_end_matches('/'));
                names.push(String::new());
            }
        }
        Self(
            names
                .iter()
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty())
                .collect(),
        )
    }

    /// Whether this is `root` or lies below it.
    pub fn is_within(&self, root: &Self, same: Compare) -> bool {
        starts_with(&self.0, &root.0, same)
    }

    pub fn is(&self, other: &Self, same: Compare) -> bool {
        self.0.len() == other.0.len() && self.is_within(other, same)
    }

    pub fn ends_with(&self, end: &Self, same: Compare) -> bool {
        let last_names = &self.0[self.0.len().saturating_sub(end.0.len())..];
        !end.0.is_empty() && starts_with(last_names, &end.0, same)
    }

    pub fn is_within_any(&self, roots: &[Self], same: Compare) -> bool {
        roots.iter().any(|root| self.is_within(root, same))
    }

    /// An empty scope is the whole library. A scope lets in no look-alikes, so respell it first.
    pub fn is_in_scope(&self, scope: &[Self]) -> bool {
        scope.is_empty() || self.is_within_any(scope, same_spelling)
    }

    /// Whether `part` is a stretch of this path.
    pub fn passes_through(&self, part: &Self, same: Compare) -> bool {
        let is_part = |names: &[String]| starts_with(names, &part.0, same);
        !part.0.is_empty() && self.0.windows(part.0.len()).any(is_part)
    }

    /// With each name spelled as the known paths spell it, where that leaves no doubt.
    pub fn respelled(&self, known: &[&Self]) -> Self {
        let mut path = Self::default();
        for (depth, name) in self.0.iter().enumerate() {
            let siblings = known
                .iter()
                .filter(|other| other.is_within(&path, same_spelling))
                .filter_map(|other| other.0.get(depth))
                .collect_vec();
            let meant = case::closest(|same| {
                let matching = siblings.iter().filter(|own| same(own, name));
                matching.copied().collect()
            });
            let look_alike = meant.first().copied().filter(|first| {
                !same_spelling(first, name) && meant.iter().all(|own| same_spelling(own, first))
            });
            path.0.push(look_alike.unwrap_or(name).clone());
        }
        path
    }
}

fn starts_with(names: &[String], start: &[String], same: Compare) -> bool {
    names.len() >= start.len() && names.iter().zip(start).all(|(a, b)| same(a, b))
}

impl fmt::Display for FolderPath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0.iter().map(|name| name.replace('/', "\\/")).join("/"))
    }
}
