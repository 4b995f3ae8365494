//! The spare copy of a note that is being rebuilt, and what becomes of one that a failure or a kill leaves.

use rustc_hash::FxHashMap;

use super::compare::{is_blank, words};
use super::rebuild::has_all_of;
use super::relocate::trash_of;
use super::tagged::Tagged;
use super::versions::Versions;
use super::{Editor, content, html, script_date};
use crate::app::Pick;
use crate::base::error::{Code, Error, Result};
use crate::library::Library;
use crate::library::backups::Backup;
use crate::library::history::Stage;
use crate::note::{Block, Folder, Header};
use crate::store::Write;
use crate::sync::{Census, Fate};

const TITLE: &str = "Spare copy";
const PHRASE: &str = "applenotes keeps this copy while it changes the note below";

/// With the time of day. A random number could be masked as a secret, and then name nothing.
pub fn new_title() -> String {
    format!("{TITLE} {}", jiff::ZonedDateTime::now().strftime("%T"))
}

pub fn opening(title: &str) -> Vec<Block> {
    vec![content::title_line(title), content::line(PHRASE)]
}

pub fn pick(title: &str) -> Pick {
    Pick {
        name: title.to_owned(),
        phrase: Some(PHRASE.into()),
    }
}

pub fn interruption(backup: &Backup) -> Error {
    Error::new(
        Code::OutcomeUnknown,
        format!(
            "A change to {:?} was interrupted, so that note may lack its end. Its whole content is in the note {:?}, in \"{}\".",
            backup.title,
            backup.spare().map_or("", String::as_str),
            backup.folder
        ),
        format!(
            "restore-note with the backup {}, or `applenotes undo`, puts the note back as it was and removes the copy.",
            backup.id
        ),
    )
}

/// For `doctor`. A change that is under way is not one of them.
pub fn interrupted_changes(library: &Library) -> Result<Vec<Backup>> {
    if !Backup::any_is_unfinished(library) {
        return Ok(Vec::new());
    }
    let Some(_no_one_writes) = library.try_write_lock()? else {
        return Ok(Vec::new());
    };
    let (census, mut all) = (library.census()?, Backup::all(library)?);
    let spares = spares(&census);
    all.retain(|backup| {
        backup.is_interrupted() && backup.spare().is_some_and(|own| spares.contains_key(own))
    });
    Ok(all)
}

/// By their titles.
fn spares(census: &Census) -> FxHashMap<&String, &Header> {
    let found = census
        .titled(|title| title.starts_with(TITLE))
        .into_iter()
        .flatten();
    let usable = found.filter(|note| !note.trashed && !note.locked);
    usable.map(|note| (&note.title, note)).collect()
}

impl Editor<'_> {
    /// Refuses a note that a rebuild has left unfinished, and warns of any other.
    pub(super) fn check_is_whole(&self, note: &Header) -> Result<()> {
        self.check_is_not_among(&self.settle_spares()?, note)
    }

    pub(super) fn check_is_not_among(&self, unfinished: &[Backup], note: &Header) -> Result<()> {
        for backup in unfinished {
            let mut error = interruption(backup);
            if backup.script_id == note.script_id || backup.note_id == note.id {
                error.code = Code::Conflict;
                return Err(error);
            }
            self.warn(error.advice());
        }
        Ok(())
    }

    /// Discards the spare copies that are no longer needed. Gives the changes that still need theirs.
    pub(super) fn settle_spares(&self) -> Result<Vec<Backup>> {
        let mut unfinished = Vec::new();
        let census = self.library.census()?;
        let mut spares = spares(&census);
        spares.retain(|_, spare| self.scope().may_write(&spare.folder));
        if spares.is_empty() {
            return Ok(unfinished);
        }
        // Newest first, since an older change may have used the same title.
        for mut backup in Backup::changes(self.library, &census)? {
            let Some(spare) = backup.spare().and_then(|title| spares.remove(title)) else {
                continue;
            };
            let Ok(versions) = Versions::of(self.library, &backup) else {
                continue;
            };
            let after = Tagged::of(versions.after.as_deref().unwrap_or_default());
            if backup.is_interrupted() && !self.has_arrived(&backup, &census, &after) {
                unfinished.extend((!backup.is_of_hidden_note(&census)).then_some(backup));
            } else if !self.is_dry_run.get() && self.has_nothing_typed(spare, &after) {
                if backup.is_interrupted() {
                    self.conclude(&mut backup, Stage::Done);
                }
                self.discard(spare);
            }
        }
        Ok(unfinished)
    }

    /// Notes may have been only slow to save.
    fn has_arrived(&self, backup: &Backup, census: &Census, wanted: &Tagged) -> bool {
        let Fate::Present(note) = backup.fate(census) else {
            return false;
        };
        let stored = self
            .reread(note)
            .filter(|own| own.header.modified > backup.modified);
        stored.is_some_and(|own| own.body().is_ok_and(|body| has_all_of(&body, wanted)))
    }

    fn has_nothing_typed(&self, spare: &Header, content: &Tagged) -> bool {
        let known = [opening(&spare.title), content.blocks.clone()].concat();
        let known: Vec<String> = known.iter().map(words).collect();
        let saved = self.reread(spare).filter(|own| self.unchanged(own).is_ok());
        saved.and_then(|own| own.body().ok()).is_some_and(|body| {
            let blocks = Tagged::of(&body.blocks).blocks;
            blocks
                .iter()
                .all(|block| is_blank(block) || known.contains(&words(block)))
        })
    }

    /// Empties a scratch note of ours, and sends it to Recently Deleted. If that fails, it only warns.
    pub(super) fn discard(&self, note: &Header) {
        let blocks = vec![content::title_line(&note.title)];
        let discarding = || -> Result<()> {
            let folder = self.store().script_id(&note.folder_id)?;
            let to = trash_of(&note.account, &self.view.outline);
            let app = self.app()?;
            let emptied =
                app.discard_note(&note.script_id, &note.title, &folder, &html::of(&blocks))?;
            self.store().remember(Write::Edited {
                header: Header {
                    modified: script_date(emptied.modified),
                    ..note.clone()
                },
                blocks: blocks.clone(),
                appended: false,
            });
            self.store().remember(Write::Moved {
                from: note.clone(),
                to,
            });
            Ok(())
        };
        if discarding().is_err() {
            self.warn(format!(
                "The scratch note {:?} in \"{}\" is no longer needed, and could not be deleted.",
                note.title, note.folder
            ));
        }
    }

    pub(super) fn folder_of_note(&self, note: &Header) -> Result<Folder> {
        let mut folders = self.outline()?.folders.into_iter();
        folders
            .find(|folder| folder.id == note.folder_id)
            .ok_or_else(|| crate::app::Failure::Misplaced.of_read())
    }
}
