//! One person's notes, as this process may see them: who may see what, finding a note by name,
//! and when to sync. Everything above reaches the store and the index through a `Library`.

pub mod attachment;
pub mod backups;
mod copies;
mod deep;
mod filter;
mod findings;
mod follow;
pub mod history;
pub mod links;
pub mod log;
mod lookup;
mod mask;
mod models;
mod pending;
mod place;
mod purge;
pub mod review;
mod revision;
mod rows;
mod scope;
mod smart;
mod syncing;

pub use copies::Copies;
pub use deep::Obstacle;
pub use filter::Filters;
pub use findings::{Finding, Findings, Served, Slot};
pub use lookup::{Target, no_such_id, note_by_id};
pub use mask::{Mask, conceal};
pub use pending::Pending;
pub use place::Place;

pub use revision::Revisions;
pub use scope::Scope;
pub use smart::SmartFolder;
pub use syncing::{Progress, Stage};

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use jiff::ZonedDateTime;

use crate::app::App;
use crate::base::error::{Code, Error, Result};
use crate::base::{dates, power};
use crate::config::{IndexSettings, Secrets, Settings};
use crate::extract::{Content, Extractor};
use crate::index::{AttachmentRecord, NoteNumber, View};
use crate::model::{ModelCache, Source};
use crate::note::{Attachment, Body, FileState, Folder, Header, Outline};
use crate::store::{Store, StoredNote};
use crate::sync::{Bodies, Census, Synced, Syncer};
use crate::text::case::same_spelling;

const SMART_READ_FOLDER: &str = "A read folder is a smart folder, which lets in no notes. \
    The user can name the folders that its notes are in.";

/// Its clones share the index and the models.
#[derive(Clone)]
pub struct Library {
    settings: Settings,
    scope: Scope,
    app: App,
    /// Its views have filler in place of secrets.
    conceals: bool,
    syncer: Arc<Syncer>,
    models: Arc<ModelCache>,
    findings: Arc<Findings>,
    clock: fn() -> ZonedDateTime,
    is_on_battery: fn() -> bool,
    /// Threads that embed.
    cores: usize,
    /// No threads follow Notes, so each call does the background work that it depends on.
    is_command: bool,
    restarts: Arc<AtomicUsize>,
}

impl Library {
    /// Touches no file, so a server can answer its handshake at once.
    pub fn new(settings: Settings, cores: usize) -> Self {
        let source = Source {
            folder: settings.model_dir.clone(),
            marks: settings.data_dir.join("checked-models"),
        };
        let app = match &settings.app_programs {
            Some(programs) => App::stand_in(programs.clone(), settings.app_timeout),
            None => App::new(settings.is_apples, settings.app_timeout),
        };
        Self {
            scope: Scope::new(&settings),
            conceals: false,
            syncer: Arc::new(Syncer::new(&settings, &app)),
            models: Arc::new(ModelCache::new(source, settings.use_gpu)),
            findings: Arc::default(),
            clock: dates::now,
            is_on_battery: power::is_on_battery,
            is_command: false,
            restarts: Arc::default(),
            app,
            settings,
            cores,
        }
    }

    /// A person waits for it, so it takes every core.
    pub fn for_command(settings: Settings) -> Self {
        Self {
            is_command: true,
            ..Self::new(settings, all_cores())
        }
    }

    /// It works in the background, so it leaves half of the cores to the user.
    pub fn for_server(settings: Settings) -> Self {
        Self::new(settings, (all_cores() / 2).max(1))
    }

    /// The same notes, as an assistant may see them.
    pub fn for_assistant(&self) -> Self {
        Self {
            conceals: self.settings.secrets == Secrets::Never,
            ..self.clone()
        }
    }

    /// The same notes, with a history of changes of its own.
    pub fn with_backups_in(&self, folder: PathBuf) -> Self {
        let mut library = self.clone();
        library.settings.backup_dir = folder;
        library
    }

    pub fn conceals(&self) -> bool {
        self.conceals
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// As the settings file has them now.
    pub fn index_settings(&self) -> Result<IndexSettings> {
        self.settings.file.index_settings()
    }

    /// As the settings spell it. Test paths against `current_scope`.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    /// For the Shortcut's file, and what it was seen to do.
    pub fn shortcut_folder(&self) -> PathBuf {
        self.settings.data_dir.join("shortcut")
    }

    pub fn store(&self) -> &Store {
        &self.syncer.store
    }

    pub fn extractor(&self) -> &Extractor {
        &self.syncer.extractor
    }

    pub fn models(&self) -> &Arc<ModelCache> {
        &self.models
    }

    pub fn findings(&self) -> &Arc<Findings> {
        &self.findings
    }

    pub fn now(&self) -> ZonedDateTime {
        (self.clock)()
    }

    /// The one way to ask about notes that are in no view.
    pub fn census(&self) -> Result<Census> {
        self.syncer.census(Bodies::Fetched)
    }

    /// The folders that are not excluded, whatever the scope. It needs no index.
    pub fn outline(&self) -> Result<Outline> {
        self.syncer.outline()
    }

    /// How often a background thread has failed and was started again.
    pub fn restarts(&self) -> usize {
        self.restarts.load(Relaxed)
    }

    /// A file that belongs to the index but outlives a rebuild.
    pub fn index_file(&self, extension: &str) -> PathBuf {
        self.syncer.index.beside(extension)
    }

    pub fn index_bytes(&self) -> u64 {
        self.syncer.index.bytes_on_disk()
    }

    /// What this process has had to rebuild, and why.
    pub fn repairs(&self) -> Vec<String> {
        self.syncer.repairs()
    }

    /// The notes that this caller may see, with their text up to date.
    pub fn view(&self) -> Result<View> {
        let view = self.view_of(&*self.syncer.text()?);
        if self.conceals {
            view.concealing()
        } else {
            Ok(view)
        }
    }

    fn view_of(&self, synced: &Synced) -> View {
        let scope = self.scope.respelled(&synced.commit.state.outline);
        let mut view = View::new(
            self.syncer.index.clone(),
            synced.commit.clone(),
            synced.index_settings.model(),
            &scope.read,
            &synced.withheld,
        );
        if !synced.index_settings.languages.is_empty() {
            view.languages.clone_from(&synced.index_settings.languages);
        }
        view.warnings.clone_from(&synced.warnings);
        let is_read_folder = |folder: &Folder| {
            let mut roots = scope.read.iter();
            roots.any(|root| folder.path.is(root, same_spelling))
        };
        if view
            .outline
            .folders
            .iter()
            .any(|folder| folder.smart && is_read_folder(folder))
        {
            view.warnings.push(SMART_READ_FOLDER.into());
        }
        if self.store().is_scripted() {
            let missing = "attachments, ticks, native tags, link targets and pins";
            view.warnings.push(format!(
                "Notes are read through Notes.app, so {missing} are missing."
            ));
        }
        let is_visible = |id: &&String| view.outline.folders.iter().any(|folder| folder.id == **id);
        let not_downloaded = synced.not_downloaded.iter().filter(is_visible).count();
        if not_downloaded > 0 {
            view.warnings.push(format!("iCloud has yet to download {not_downloaded} of the notes, so results may be incomplete."));
        }
        view.not_downloaded = not_downloaded;
        view
    }

    /// A note of the view, read from the store.
    pub fn read(&self, view: &View, note: NoteNumber) -> Result<(Header, Body)> {
        let stored = self.stored(view, note)?;
        let (mut body, mut header) = (stored.body()?, stored.header);
        conceal(view, &mut header, &mut body);
        Ok((header, body))
    }

    pub fn stored(&self, view: &View, note: NoteNumber) -> Result<StoredNote> {
        match self.store().note(&view.record(note).header.id)? {
            Some(stored) if is_still_in(view, &stored) => Ok(stored),
            _ => Err(Error::new(
                Code::NotFound,
                "The note was moved or deleted just now.",
                "Search for it again.",
            )),
        }
    }

    /// A note of the census, which need not be in a view: it may be in the trash, or in a folder that is only written to.
    pub fn counted(&self, note: &Header) -> Result<Option<StoredNote>> {
        let stored = self.store().note(&note.id)?;
        Ok(stored.filter(|stored| stored.header.folder == note.folder))
    }

    /// Every note of the view, newest first, from one pass over the store.
    pub fn read_all(&self, view: &View) -> Result<Vec<StoredNote>> {
        let mut notes = Vec::new();
        self.store().scan(|stored| {
            if is_still_in(view, &stored) {
                notes.push(stored);
            }
        })?;
        self.store().fetch(&mut notes)?;
        notes.sort_by_cached_key(|stored| view.number_of(&stored.header.id));
        Ok(notes)
    }

    /// An attachment and its note. It is reached only through a visible, unlocked body that shows it.
    pub fn attachment(&self, view: &View, id: &str) -> Result<(Header, Attachment)> {
        let id = id.trim().trim_start_matches("attachment:");
        let missing = || {
            Error::new(
                Code::NotFound,
                "There is no attachment with that id.",
                "Get ids from get-note or from a search hit.",
            )
        };
        let holder = view.notes().find(|(_, record)| {
            record
                .attachments
                .iter()
                .any(|own| own.id.eq_ignore_ascii_case(id))
        });
        let (note, _) = holder.ok_or_else(missing)?;
        let (header, body) = self.read(view, note)?;
        let attachment = body
            .attachments
            .into_iter()
            .find(|own| own.id.eq_ignore_ascii_case(id));
        Ok((header, attachment.ok_or_else(missing)?))
    }

    /// An attachment's text. What a view is to conceal of it is known only once it is indexed.
    pub fn content(&self, view: &View, note: &Header, attachment: &Attachment) -> Result<Content> {
        let mut content = self.extractor().content(attachment)?;
        let Some(note) = view.number_of(&note.id).filter(|_| view.conceals()) else {
            return Ok(content);
        };
        let file_key = self
            .extractor()
            .locate(&attachment.files)
            .map(|(_, key)| key);
        let mut indexed = view.record(note).attachments.iter();
        let is_it = |own: &AttachmentRecord| own.id == attachment.id && own.file_key == file_key;
        let is_current =
            |own: &AttachmentRecord| own.state == content.state && own.state != FileState::Pending;
        if !indexed.any(|own| is_it(own) && is_current(own)) && !content.pages.is_empty() {
            (content.state, content.pages) = (FileState::Pending, Vec::new());
        }
        if let Some(values) = view.concealed_in(note) {
            content
                .pages
                .iter_mut()
                .for_each(|page| *page = values.covered(page));
        }
        Ok(content)
    }

    #[cfg(any(test, feature = "bench"))]
    pub fn syncer(&self) -> &Syncer {
        &self.syncer
    }
}

#[cfg(test)]
impl Library {
    pub fn with_clock(self, clock: fn() -> ZonedDateTime) -> Self {
        Self { clock, ..self }
    }

    pub fn with_battery(self, is_on_battery: fn() -> bool) -> Self {
        Self {
            is_on_battery,
            ..self
        }
    }

    pub fn with_models(self, models: Arc<ModelCache>) -> Self {
        Self { models, ..self }
    }
}

fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The view was made a moment ago. A note that has changed folder since may have left it.
fn is_still_in(view: &View, stored: &StoredNote) -> bool {
    let note = view.number_of(&stored.header.id);
    note.is_some_and(|note| view.record(note).header.folder == stored.header.folder)
}
