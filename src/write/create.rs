//! Makes a new note.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::{Draft, Editor, content, html};
use crate::app::CREATE_NOTE;
use crate::base::error::Result;
use crate::library::Place;
use crate::note::{Block, Body, Folder, Header};
use crate::store::{Write, is_script_id};

/// How long to wait for the new note's row, which gives it its lasting id.
const ROW_WAIT: Duration = Duration::from_secs(if cfg!(test) { 0 } else { 5 });

/// What Notes says of a note that it has just written.
#[derive(Deserialize)]
pub(super) struct Readback {
    id: String,
    text: String,
    modified: i64,
}

impl Readback {
    pub fn modified(&self) -> Timestamp {
        Timestamp::from_second(self.modified).unwrap_or_default()
    }
}

impl Editor<'_> {
    pub fn create(&self, title: &str, draft: Draft, place: &Place) -> Result<Header> {
        content::check_name(title, "title")?;
        let folder = self.destination(place)?;
        let blocks = content::without_title(draft.blocks, &[title]);
        draft
            .remarks
            .into_iter()
            .chain(content::remarks(&blocks))
            .for_each(|remark| self.warn(remark));
        self.create_in(&folder, [vec![content::title_line(title)], blocks].concat())
    }

    pub(super) fn create_in(&self, folder: &Folder, blocks: Vec<Block>) -> Result<Header> {
        let blocks = content::as_kept(blocks);
        let request =
            json!({ "folder": self.store().script_id(&folder.id)?, "html": html::of(&blocks) });
        let made: Readback = self.app()?.change(CREATE_NOTE, &request)?;
        self.verify(&blocks, &made);
        if folder.shared {
            self.warn("The folder is shared, so other people see this note.");
        }
        let header = Header {
            id: made.id.clone(),
            script_id: made.id.clone(),
            title: content::first_line(&blocks).unwrap_or_default().1,
            folder_id: folder.id.clone(),
            folder: folder.path.clone(),
            account: folder.account.clone(),
            created: made.modified(),
            modified: made.modified(),
            shared: folder.shared,
            ..Header::default()
        };
        self.store().remember(Write::Created {
            header: header.clone(),
            blocks,
        });
        Ok(self.saved(&made.id).unwrap_or(header))
    }

    fn saved(&self, script_id: &str) -> Option<Header> {
        let deadline = Instant::now() + ROW_WAIT;
        loop {
            let synced = self
                .library
                .syncer
                .text()
                .ok()
                .filter(|_| !self.store().is_scripted())?;
            let mut headers = synced.commit.records().map(|record| &record.header);
            let saved =
                headers.find(|header| header.script_id == script_id && !is_script_id(&header.id));
            if saved.is_some() || Instant::now() >= deadline {
                return saved.cloned();
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Notes changes markup as it likes, so only the visible text is compared. It leaves tables out of that.
    pub(super) fn verify(&self, blocks: &[Block], readback: &Readback) {
        let written = Body {
            blocks: blocks.to_vec(),
            ..Body::default()
        };
        let mut letters = readback.text.chars();
        let mut wanted = written
            .paragraphs()
            .flat_map(|it| &it.spans)
            .flat_map(|span| span.text.chars());
        if !wanted.all(|letter| !letter.is_alphanumeric() || letters.any(|other| other == letter)) {
            self.warn("The text that Notes reports differs from what was written. Check the note in Notes.app.");
        }
    }
}
