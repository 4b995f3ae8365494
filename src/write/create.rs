//! Makes a new note.

use std::time::{Duration, Instant};

use super::{Draft, Editor, content, html, script_date};
use crate::base::error::Result;
use crate::library::Place;
use crate::note::{Block, Folder, Header};
use crate::store::{StoredNote, Write, is_script_id};

/// How long to wait for the new note's row, which gives it its lasting id.
const ROW_WAIT: Duration = Duration::from_secs(if cfg!(test) { 0 } else { 5 });

impl Editor<'_> {
    pub fn create(&self, title: &str, draft: Draft, place: &Place) -> Result<Header> {
        content::check_name(title, "title")?;
        let folder = self.destination(place)?;
        let blocks = self.below_title(draft, &[title]);
        self.create_in(&folder, [vec![content::title_line(title)], blocks].concat())
    }

    pub(super) fn create_in(&self, folder: &Folder, blocks: Vec<Block>) -> Result<Header> {
        let blocks = content::as_kept(blocks);
        let folder_id = self.store().script_id(&folder.id)?;
        let made = self.app()?.create_note(&folder_id, &html::of(&blocks))?;
        self.verify(&blocks, &made);
        if folder.shared {
            self.warn("The folder is shared, so other people see this note.");
        }
        let header = Header {
            id: made.id.clone(),
            script_id: made.id.clone(),
            title: content::title_of(&blocks),
            folder_id: folder.id.clone(),
            folder: folder.path.clone(),
            account: folder.account.clone(),
            created: script_date(made.modified),
            modified: script_date(made.modified),
            shared: folder.shared,
            ..Header::default()
        };
        self.store().remember(Write::Created {
            header: header.clone(),
            blocks,
        });
        Ok(self.saved(&made.id).unwrap_or(header))
    }

    /// The new note's header, if Notes saves it in time.
    fn saved(&self, script_id: &str) -> Option<Header> {
        let deadline = Instant::now() + ROW_WAIT;
        let mut scanned_version = None;
        loop {
            self.library.sync_text().ok()?;
            if self.store().is_scripted() {
                return None;
            }
            let version = Some(self.store().version().ok()?);
            if version != scanned_version {
                scanned_version = version;
                if let Some(header) = self.stored_header(script_id) {
                    return Some(header);
                }
            }
            if Instant::now() >= deadline {
                return None;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// From the store, since the view need not show a write folder.
    fn stored_header(&self, script_id: &str) -> Option<Header> {
        let mut found = None;
        let look = |StoredNote { header, .. }| {
            if header.script_id == script_id && !is_script_id(&header.id) {
                found = Some(header);
            }
        };
        self.store().scan(look).ok()?;
        found
    }
}
