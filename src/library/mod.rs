//! Wiring: opens the parts, hands out `View`s, and runs the steps of a sync in order.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use jiff::ZonedDateTime;
use parking_lot::Mutex;

use crate::config::{Settings, IndexSettings};
use crate::discover::Findings;
use crate::model::{Manifest, ModelCache, Source};
use crate::base::error::{Code, Error, Result, some_of};
use crate::index::{NoteNumber, View};
use crate::note::{Body, Header};
use crate::store::StoredNote;
use crate::sync::{Backlog, Synced, Syncer};

/// How long a server waits before it tries a failed download again.
const DOWNLOAD_PAUSE: Duration = Duration::from_secs(120);

pub struct Library {
    pub settings: Settings,
    pub syncer: Syncer,
    pub models: Arc<ModelCache>,
    pub findings: Arc<Findings>,
    pub clock: fn() -> ZonedDateTime,
    /// Threads that embed.
    pub cores: usize,
    download: Mutex<Option<(JoinHandle<()>, Instant, &'static str)>>,
}

impl Library {
    /// Touches no file, so a server can answer its handshake at once.
    pub fn new(settings: Settings, cores: usize) -> Self {
        let source = Source { folder: settings.model_dir.clone(), marks: settings.data_dir.join("checked-models") };
        let models = Arc::new(ModelCache::new(source, settings.use_gpu));
        Self {
            syncer: Syncer::new(&settings),
            models,
            settings,
            findings: Arc::default(),
            clock: ZonedDateTime::now,
            cores,
            download: Mutex::default(),
        }
    }

    /// The notes that this caller may see, with their text up to date.
    pub fn view(&self) -> Result<View> {
        Ok(self.view_of(&*self.syncer.text()?))
    }

    pub fn view_of(&self, synced: &Synced) -> View {
        let mut view = View::new(
            self.syncer.index.clone(),
            synced.commit.clone(),
            synced.index_settings.model(),
            &self.settings.read_folders,
            &synced.withheld,
        );
        if !synced.index_settings.languages.is_empty() {
            view.languages.clone_from(&synced.index_settings.languages);
        }
        view.warnings.clone_from(&synced.warnings);
        if self.syncer.store.is_scripted() {
            view.warnings.push(
                "Notes are read through Notes.app, so attachments, ticks, native tags, link targets and pins are missing.".into(),
            );
        }
        view.not_downloaded = synced
            .not_downloaded
            .iter()
            .filter(|id| view.outline.folders.iter().any(|folder| folder.id == **id))
            .count();
        if view.not_downloaded > 0 {
            view.warnings.push(format!(
                "iCloud has yet to download {} of the notes, so results may be incomplete.",
                view.not_downloaded
            ));
        }
        view
    }

    /// Refuses a read folder that does not exist. If the store cannot be read, each call says that instead.
    pub fn check_scope(&self) -> Result<()> {
        if self.settings.read_folders.is_empty() {
            return Ok(());
        }
        let Ok(outline) = self.syncer.outline() else { return Ok(()) };
        match self
            .settings
            .read_folders
            .iter()
            // A write folder is made when it is first used.
            .filter(|root| !self.settings.write_folders.iter().any(|other| other.is_within(root)))
            .find(|root| !outline.folders.iter().any(|folder| folder.path.is_within(root)))
        {
            None => Ok(()),
            Some(unknown) => Err(Error::new(
                Code::InvalidSettings,
                format!("There is no folder \"{unknown}\" to read."),
                format!(
                    "Give a whole path, one of: {}.",
                    some_of(outline.folders.iter().filter(|folder| !folder.trash).map(|folder| &folder.path))
                ),
            )),
        }
    }

    /// A note of the view, read from the store.
    pub fn read(&self, view: &View, note: NoteNumber) -> Result<(Header, Body)> {
        let stored = self.stored(view, note)?;
        stored.body().map(|body| (stored.header, body))
    }

    pub fn stored(&self, view: &View, note: NoteNumber) -> Result<StoredNote> {
        let stored = self.syncer.store.note(&view.record(note).header.id)?.filter(|stored| is_still_in(view, stored));
        stored.ok_or_else(|| {
            Error::new(Code::NotFound, "The note was moved or deleted just now.", "Search for it again.")
        })
    }

    /// Every note of the view, newest first, from one pass over the store.
    pub fn read_all(&self, view: &View) -> Result<Vec<StoredNote>> {
        let mut notes = Vec::new();
        self.syncer.store.scan(|stored| notes.extend(is_still_in(view, &stored).then_some(stored)))?;
        self.syncer.store.fetch(&mut notes)?;
        notes.sort_by_cached_key(|stored| view.number_of(&stored.header.id));
        Ok(notes)
    }

    /// About `length` of the slow work: vectors, and attached files once no text waits for them.
    /// A missing model is fetched meanwhile.
    pub fn work(&self, index_settings: &IndexSettings, length: Duration) -> Result<Backlog> {
        let vectors = self.syncer.embed(index_settings, &self.models, self.cores, Instant::now() + length);
        if matches!(vectors, Ok(Backlog::Pending)) {
            return vectors;
        }
        let files = self.syncer.read_attachments(index_settings, Instant::now() + length)?;
        match vectors {
            Err(error) if error.code == Code::ModelUnavailable => match self.start_download(index_settings.model()) {
                true => Ok(files.max(Backlog::Blocked)),
                false if files == Backlog::Empty => self.models.check(index_settings.model()).map(|()| Backlog::Pending),
                false => Ok(files),
            },
            vectors => Ok(files.max(vectors?)),
        }
    }

    /// Whether a download is under way, now or already.
    fn start_download(&self, model: &'static Manifest) -> bool {
        let mut download = self.download.lock();
        match &*download {
            Some((thread, ..)) if !thread.is_finished() => return true,
            Some((_, started, name)) if started.elapsed() < DOWNLOAD_PAUSE && *name == model.name => return false,
            _ => {}
        }
        let models = self.models.clone();
        // The slot keeps the error, for every result that needs the reason.
        *download = Some((std::thread::spawn(move || drop(models.download(model))), Instant::now(), &model.name));
        true
    }

    /// Lets the next step try a failed download again at once.
    pub fn retry_download(&self) {
        self.download.lock().take_if(|(thread, ..)| thread.is_finished());
    }
}

/// The view was made a moment ago. A note that has changed folder since may have left it.
fn is_still_in(view: &View, stored: &StoredNote) -> bool {
    view.number_of(&stored.header.id).is_some_and(|note| view.record(note).header.folder == stored.header.folder)
}
