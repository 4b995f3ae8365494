//! Makes a new note: by a script, or through the Shortcut if it has what no script can make.

use std::time::Duration;

use super::readback::Structure;
use super::shortcut::{markdown_for_notes, not_shown};
use super::{Changed, Draft, Editor, content, html, script_date};
use crate::app::{NoteToMove, Operation, WrittenNote};
use crate::base::error::Result;
use crate::library::Place;
use crate::note::{Block, Body, Folder, Header};
use crate::store::Write;

/// How often the default folder is searched for the new note, each time after a longer pause.
const LOOKS: u32 = 4;

impl Editor<'_> {
    pub fn create(&self, title: &str, draft: Draft, place: &Place) -> Result<Changed> {
        content::check_name(title, "title")?;
        let folder = self.destination(place)?;
        self.warn_of_all(&draft.remarks);
        let below = content::without_title(draft.blocks, &[title]);
        let body = Body::of([vec![content::title_line(title)], below].concat());
        self.warn_of_masks(&body);
        if !Structure::of(&body).is_plain()
            && let Some(default) = self.shortcuts_folder(&folder)?
        {
            return self.create_by_shortcut(&default, &folder, body);
        }
        self.warn_of_all(&content::remarks(&body.blocks[1..]));
        Ok(Changed::new(self.create_in(&folder, body.blocks)?, None))
    }

    pub(super) fn create_in(&self, folder: &Folder, blocks: Vec<Block>) -> Result<Header> {
        self.check_sharing_of_folder(folder)?;
        let blocks = content::as_kept(blocks);
        let folder_id = self.store().script_id(&folder.id)?;
        let made = self.app()?.create_note(&folder_id, &html::of(&blocks))?;
        let header = self.remember_new(folder, blocks, &made);
        Ok(self.saved(&header).map_or(header, |saved| saved.header))
    }

    /// The Shortcut makes notes in the default folder. That is given if a note may pass through it.
    fn shortcuts_folder(&self, destination: &Folder) -> Result<Option<Folder>> {
        let is_default = |folder: &&Folder| folder.default && folder.account == destination.account;
        let default = self.view.outline.folders.iter().find(is_default);
        let Some(default) = default.filter(|folder| self.scope().may_write(&folder.path)) else {
            return Ok(None);
        };
        let is_usable = !self.store().is_scripted()
            && self.default_account()? == destination.account
            && self.library.app().has_shortcut()?
            && self.takes_markdown(&destination.account);
        Ok(is_usable.then(|| default.clone()))
    }

    fn create_by_shortcut(
        &self,
        default: &Folder,
        destination: &Folder,
        body: Body,
    ) -> Result<Changed> {
        self.check_sharing_of_folder(destination)?;
        let (app, title) = (self.app()?, content::title_of(&body.blocks));
        let default_id = self.store().script_id(&default.id)?;
        let known = app.note_ids(&default_id)?;
        app.run_shortcut(Operation::Create, &title, &markdown_for_notes(&body))?;
        let find = |look| {
            std::thread::sleep(Duration::from_millis(300) * look);
            app.new_note(&default_id, &known, &title).ok().flatten()
        };
        let made = (0..LOOKS).find_map(find).ok_or_else(not_shown)?;

        let wanted = Structure::of(&body);
        let folder = self.move_new_note(&made.id, default, destination);
        let header = self.remember_new(folder, body.blocks, &made);
        if folder != default {
            let from = Header {
                folder: default.path.clone(),
                ..header.clone()
            };
            self.store().remember(Write::Moved {
                from,
                to: folder.clone(),
            });
        }
        let saved = self.saved(&header);
        let made = saved.as_ref().and_then(|saved| saved.body().ok());
        Ok(Changed {
            became: self.compare_structure(&wanted, made.as_ref().map(Structure::of)),
            ..Changed::new(saved.map_or(header, |saved| saved.header), None)
        })
    }

    /// Gives the folder that the note is in now. It exists, so a failure is only a warning.
    fn move_new_note<'f>(&self, id: &str, from: &'f Folder, to: &'f Folder) -> &'f Folder {
        let has_moved = || -> Result<bool> {
            let note = NoteToMove {
                id: id.to_owned(),
                folder: Some(self.store().script_id(&from.id)?),
            };
            let outcomes = self
                .app()?
                .move_notes(&[note], &self.store().script_id(&to.id)?)?;
            Ok(outcomes.iter().all(Result::is_ok))
        };
        if from.id == to.id {
            return from;
        }
        if has_moved().unwrap_or(false) {
            return to;
        }
        self.warn(format!(
            "The note was made in \"{}\", and could not be moved. Use move-notes.",
            from.path
        ));
        from
    }

    fn remember_new(&self, folder: &Folder, blocks: Vec<Block>, made: &WrittenNote) -> Header {
        self.verify(&blocks, made);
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
        header
    }
}
