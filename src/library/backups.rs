//! The backups on disk: who may see each, and when one goes. They are the user's data, and only
//! locking their note erases one unasked. docs/writing.md gives the format.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Library;
use super::history::{Change, Stage};
use crate::base::error::{Code, Error, Result};
use crate::base::files;
use crate::note::{FolderPath, Header};
use crate::sync::{self, Bodies, Census, Earlier, Fate};

const FORMAT: u32 = 3;
pub const MANIFEST: &str = "backup.json";
pub const AS_NOTES_GAVE_IT: &str = "note.html";
pub const SCRATCH_PREFIX: &str = ".tmp";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Asked,
    Rewrite,
    // Through the Shortcut, which puts nothing at risk.
    Append,
    Move,
    Delete,
    // Tags or the pin.
    Tag,
    // Only an undo sees these, since there was nothing before.
    Create,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    pub version: u32,
    pub id: String,
    pub made: Timestamp,
    pub reason: Reason,
    pub note_id: String,
    pub script_id: String,
    /// Empty for a move, whose backup holds no text.
    pub title: String,
    pub account: String,
    pub folder_id: String,
    pub folder: FolderPath,
    /// The note was in Recently Deleted. Where this is missing, only the folder's id can say so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trashed: bool,
    pub created: Timestamp,
    pub modified: Timestamp,
    /// What the note had that a restore cannot bring back.
    pub not_restorable: Vec<String>,
    /// Its note was locked, so only this record is left.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub erased: bool,
    /// Its note was hidden when it was last seen. That lasts if the note is then deleted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
    /// Missing if the backup was only asked for, and before format 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

impl Backup {
    pub fn new(
        header: Header,
        reason: Reason,
        not_restorable: Vec<String>,
        change: Option<Change>,
    ) -> Self {
        let made = Timestamp::now();
        let random = fastrand::u32(..1 << 24);
        Self {
            version: FORMAT,
            id: format!("{}-{random:06x}", made.strftime("%Y%m%d-%H%M%S")),
            made,
            reason,
            note_id: header.id,
            script_id: header.script_id,
            title: if reason == Reason::Move {
                String::new()
            } else {
                header.title
            },
            account: header.account,
            folder_id: header.folder_id,
            folder: header.folder,
            trashed: header.trashed,
            created: header.created,
            modified: header.modified,
            not_restorable,
            erased: false,
            hidden: false,
            change,
        }
    }

    pub fn path(&self, library: &Library) -> PathBuf {
        library.settings.backup_dir.join(&self.id)
    }

    pub fn save(&self, library: &Library) -> Result<()> {
        files::write_json(&self.path(library).join(MANIFEST), self)
    }

    pub fn stage(&self) -> Stage {
        self.change.as_ref().map_or(Stage::Done, |own| own.stage)
    }

    /// Its note was cleared, and not seen to be whole again.
    pub fn is_interrupted(&self) -> bool {
        let change = self.change.as_ref();
        change.is_some_and(|own| own.stage == Stage::Cleared && !own.undone)
    }

    pub fn spare(&self) -> Option<&String> {
        self.change.as_ref()?.spare.as_ref()
    }

    pub fn fate<'a>(&self, census: &'a Census) -> Fate<'a> {
        self.fate_among(&[], census)
    }

    fn fate_among<'a>(&self, others: &[Self], census: &'a Census) -> Fate<'a> {
        let is_twin =
            |other: &Self| other.created == self.created && other.script_id != self.script_id;
        census.fate(&Earlier {
            id: &self.note_id,
            script_id: &self.script_id,
            title: &self.title,
            created: self.created,
            had_twin: others.iter().any(is_twin),
        })
    }

    /// Those that the caller may see, newest first. That of a move has its note's present title.
    pub fn all(library: &Library) -> Result<Vec<Self>> {
        let (census, scope) = (library.census()?, library.current_scope());
        let excluded = library.index_settings()?.exclude_folders;
        let mut all = Self::on_disk(library);
        all.retain(|backup| backup.reason != Reason::Create);
        all.retain_mut(|backup| {
            let note = match backup.fate(&census) {
                Fate::Present(note) | Fate::Locked(Some(note)) => Some(note),
                _ => None,
            };
            if let Some(note) = note.filter(|_| backup.title.is_empty()) {
                backup.title.clone_from(&note.title);
            }
            scope.may_read(&backup.folder)
                && note.is_none_or(|note| note.trashed || scope.may_read(&note.folder))
                && !backup.is_hidden(&census, &excluded)
        });
        all.sort_by_key(|backup| std::cmp::Reverse(backup.made));
        Ok(all)
    }

    /// The changes that were made within the caller's folders, newest first. Their notes may
    /// have been hidden since. The caller holds the write lock.
    pub fn changes(library: &Library, census: &Census) -> Result<Vec<Self>> {
        let (scope, settings) = (library.current_scope(), library.index_settings()?);
        let mut all = Self::on_disk(library);
        all.retain(|backup| backup.change.is_some() && backup.version <= FORMAT);
        library.identify_new_notes(&mut all, census)?;
        all.retain(|backup| {
            (scope.may_read(&backup.folder) || scope.may_write(&backup.folder))
                && !census.hides_folder(&backup.folder_id)
                && !sync::is_excluded(&settings.exclude_folders, &backup.folder)
                && backup.path(library).exists()
        });
        all.sort_by_key(|backup| std::cmp::Reverse(backup.made));
        Ok(all)
    }

    /// A quick test, which reads no note.
    pub fn any_is_unfinished(library: &Library) -> bool {
        Self::on_disk(library).iter().any(Self::is_interrupted)
    }

    /// Those that the settings hide from every tool.
    pub fn hidden(library: &Library) -> Result<Vec<Self>> {
        let mut all = Self::on_disk(library);
        if !all.is_empty() {
            let (census, settings) = (library.census()?, library.index_settings()?);
            all.retain(|backup| backup.is_hidden(&census, &settings.exclude_folders));
        }
        Ok(all)
    }

    fn is_hidden(&self, census: &Census, excluded: &[FolderPath]) -> bool {
        self.is_of_hidden_note(census)
            || census.hides_folder(&self.folder_id)
            || sync::is_excluded(excluded, &self.folder)
    }

    pub fn is_of_hidden_note(&self, census: &Census) -> bool {
        match self.fate(census) {
            Fate::Hidden | Fate::Locked(None) => true,
            Fate::Present(note) | Fate::Locked(Some(note)) if !note.trashed => false,
            _ => self.hidden,
        }
    }

    fn on_disk(library: &Library) -> Vec<Self> {
        let read = |path: &PathBuf| {
            files::read_json::<Self>(&path.join(MANIFEST))
                .filter(|backup| path.file_name() == Some(backup.id.as_ref()))
        };
        let all = files::children(&library.settings.backup_dir);
        all.iter().filter_map(read).collect()
    }

    /// One by one, since `backup_dir` may hold other things too. Returns how many there were.
    pub fn remove_all(library: &Library) -> Result<usize> {
        static ID: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("^[0-9]{8}-[0-9]{6}-[0-9a-f]{6}$").unwrap());
        remove_unfinished(library)?;
        // By its name, so that one with a damaged record goes too.
        let mut all = files::children(&library.settings.backup_dir);
        all.retain(|path| path.is_dir() && ID.is_match(&name_of(path)));
        all.iter().try_for_each(|path| files::remove(path))?;
        files::remove(&library.folder_changes_file())?;
        Ok(all.len())
    }

    pub fn remove_hidden(library: &Library) -> Result<usize> {
        let hidden = Self::hidden(library)?;
        hidden
            .iter()
            .try_for_each(|backup| files::remove(&backup.path(library)))?;
        Ok(hidden.len())
    }

    /// The id is only compared, and never becomes a path.
    pub fn find(library: &Library, id: &str) -> Result<Self> {
        let backup = Self::all(library)?
            .into_iter()
            .find(|backup| backup.id.eq_ignore_ascii_case(id.trim()))
            .ok_or_else(Self::missing)?;
        if backup.version > FORMAT {
            return Err(Error::new(
                Code::BackupFailed,
                "A newer applenotes made this backup.",
                "Update applenotes.",
            ));
        }
        Ok(backup)
    }

    pub fn missing() -> Error {
        Error::new(
            Code::NotFound,
            "There is no such backup.",
            "Use the id that a change returned, or one from `applenotes backups`.",
        )
    }
}

impl Library {
    /// Whoever changes a note holds it. `None` while another does.
    pub fn try_write_lock(&self) -> Result<Option<File>> {
        files::private_folder(&self.settings.data_dir)?;
        let path = self.settings.data_dir.join("writing.lock");
        let lock = File::create(&path).map_err(Error::io(&path))?;
        Ok(lock.try_lock().is_ok().then_some(lock))
    }

    /// Erases the backups of locked notes, and remembers which are of hidden ones.
    pub fn prune_backups(&self) -> Result<()> {
        let no_one_writes = self.try_write_lock()?;
        if no_one_writes.is_some() {
            remove_unfinished(self)?;
        }
        let mut all = Backup::on_disk(self);
        if all.is_empty() {
            return Ok(());
        }
        let census = self.syncer.census(Bodies::AsScanned)?;
        if let Some(_lock) = no_one_writes {
            self.identify_new_notes(&mut all, &census)?;
        }
        for backup in all.iter().filter(|backup| backup.version <= FORMAT) {
            let (mut updated, folder) = (backup.clone(), backup.path(self));
            updated.hidden = backup.is_of_hidden_note(&census);
            let may_be_locked = !backup.erased && matches!(backup.fate(&census), Fate::Locked(_));
            if may_be_locked && matches!(backup.fate_among(&all, &census), Fate::Locked(_)) {
                files::sweep(&folder, |name| name == MANIFEST)?;
                updated
                    .change
                    .iter_mut()
                    .for_each(|change| change.moved_to = None);
                (updated.erased, updated.title, updated.not_restorable) =
                    (true, String::new(), Vec::new());
            }
            if updated != *backup {
                updated.version = FORMAT;
                updated.save(self)?;
            }
        }
        Ok(())
    }
}

/// What a process that was killed has left. One that is at work then fails, and changes nothing.
fn remove_unfinished(library: &Library) -> Result<()> {
    let is_ours = |path: &PathBuf| {
        let has = |name: &str| path.join(name).exists();
        let is_empty = path.is_dir() && files::children(path).is_empty();
        name_of(path).starts_with(SCRATCH_PREFIX)
            && (has(AS_NOTES_GAVE_IT) || has(MANIFEST) || is_empty)
    };
    let all = files::children(&library.settings.backup_dir);
    all.into_iter()
        .filter(is_ours)
        .try_for_each(|path| files::remove(&path))
}

fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
