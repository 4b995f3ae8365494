//! Accounts, folders and folder paths.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::text::case::same_name;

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

    /// Whether this is `root` or lies below it, in any letter case.
    pub fn is_within(&self, root: &Self) -> bool {
        self.0.len() >= root.0.len() && self.0.iter().zip(&root.0).all(|(a, b)| same_name(a, b))
    }

    /// Whether it is the same path, in any letter case.
    pub fn is(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.is_within(other)
    }

    pub fn ends_with(&self, end: &Self) -> bool {
        !end.0.is_empty()
            && Self(self.0[self.0.len().saturating_sub(end.0.len())..].to_vec()).is(end)
    }

    pub fn is_within_any(&self, roots: &[Self]) -> bool {
        roots.iter().any(|root| self.is_within(root))
    }

    /// An empty scope is the whole library.
    pub fn is_in_scope(&self, scope: &[Self]) -> bool {
        scope.is_empty() || self.is_within_any(scope)
    }

    /// Whether `part` is a stretch of this path, in any letter case.
    pub fn passes_through(&self, part: &Self) -> bool {
        !part.0.is_empty()
            && self
                .0
                .windows(part.0.len())
                .any(|names| names.iter().zip(&part.0).all(|(a, b)| same_name(a, b)))
    }
}

impl fmt::Display for FolderPath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0.iter().map(|name| name.replace('/', "\\/")).join("/"))
    }
}
