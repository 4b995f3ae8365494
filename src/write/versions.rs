//! A note before and after a change, as its backup has them.

use std::fs;

use serde::{Deserialize, Serialize};

use super::guard::DecodedNote;
use super::{Editor, diff};
use crate::base::error::{Code, Error, Result};
use crate::base::files;
use crate::config::Secrets;
use crate::library::Library;
use crate::library::backups::Backup;
use crate::note::{Block, Body};
use crate::secrets::{self, Values};
use crate::store;

pub const VERSIONS: &str = "versions.json";
/// Formats 1 and 2 have this in its place: the note as a script would write it.
const REBUILT: &str = "rebuilt.html";

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Versions {
    pub before: Vec<Block>,
    /// Missing if the backup is not of a change to the text.
    pub after: Option<Vec<Block>>,
    pub had_heading_styles: bool,
    /// Those of `before`. The note may no longer have them, so they could not be masked otherwise.
    pub secrets: Vec<String>,
}

impl Versions {
    pub fn of(library: &Library, backup: &Backup) -> Result<Self> {
        let folder = backup.path(library);
        if let Some(versions) = files::read_json(&folder.join(VERSIONS)) {
            return Ok(versions);
        }
        let Ok(html) = fs::read_to_string(folder.join(REBUILT)) else {
            let why = match backup.erased {
                true => "it was erased when its note was locked",
                false => "it is of a move, or its files are damaged",
            };
            return Err(Error::new(
                Code::BackupFailed,
                format!("That backup holds no text: {why}."),
                "`applenotes backups` lists the others.",
            ));
        };
        Ok(Self {
            before: store::html::decode(&html)
                .map_err(Error::io(&folder))?
                .blocks,
            ..Self::default()
        })
    }

    pub fn is_exact(library: &Library, backup: &Backup) -> bool {
        backup.path(library).join(VERSIONS).exists()
    }

    pub fn save(&self, library: &Library, backup: &Backup) -> Result<()> {
        files::write_json(&backup.path(library).join(VERSIONS), self)
    }
}

impl Editor<'_> {
    pub(super) fn versions(
        &self,
        note: &DecodedNote,
        after: Option<Vec<Block>>,
    ) -> Result<Versions> {
        let text = note.body.searchable().text;
        let places = self.secrets_of(note)?.spans(&text);
        Ok(Versions {
            before: note.body.blocks.clone(),
            after,
            had_heading_styles: note.body.has_heading_styles,
            secrets: places.into_iter().map(|at| text[at].to_owned()).collect(),
        })
    }

    /// Between two versions of a note, of which at least one is from a backup.
    pub(super) fn difference(
        &self,
        old: &[Block],
        new: &[Block],
        known_secrets: &[String],
    ) -> String {
        let bodies = [old, new].map(|blocks| Body::of(blocks.to_vec()));
        let mut found = Vec::new();
        if !self.is_person && self.library.settings().secrets != Secrets::Show {
            found.extend_from_slice(known_secrets);
            for text in bodies.iter().map(|body| body.searchable().text) {
                found.extend(secrets::found_without_vectors(&text));
            }
        }
        let secrets: Values = found.iter().collect();
        let [old, new] = bodies.map(|body| secrets.covered(&body.to_markdown()));
        diff::between(&old, &new)
    }
}
