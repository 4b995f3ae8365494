//! Makes a new note: by a script, or through the Shortcut if it has what no script can make.

use jiff::Timestamp;

use super::readback::Structure;
use super::shortcut::not_shown;
use super::versions::Versions;
use super::{Changed, Draft, Editor, content, html, notes_markdown, script_date};
use crate::app::{Abilities, Ability, Job, NoteToMove, Operation, Pick, Proof, WrittenNote};
use crate::base::error::Result;
use crate::library::Place;
use crate::library::backups::{Backup, Reason};
use crate::library::history::Stage;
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
        self.create_in(&folder, body)
    }

    pub(super) fn create_in(&self, folder: &Folder, body: Body) -> Result<Changed> {
        self.check_sharing_of_folder(folder)?;
        let wanted = Structure::of(&body);
        let shortcut = match wanted.is_plain() {
            true => None,
            false => self.shortcut_to_create(folder, &body)?,
        };
        let mut abilities = Abilities::new();
        if let Some((proof, _)) = &shortcut {
            abilities.extend(proof.abilities.iter().filter(|own| own.goes_by_markdown()));
        }
        self.warn_of_all(&content::remarks(
            body.blocks.get(1..).unwrap_or_default(),
            &abilities,
        ));
        let mut blocks = content::as_kept(body.blocks, &abilities);
        if shortcut.is_some() {
            blocks = notes_markdown::parted_from_tables(&blocks);
        }
        let mut record = self.record_creation(folder, &blocks)?;

        let header = match &shortcut {
            Some((proof, default)) => self.create_by_shortcut(proof, default, folder, &blocks),
            None => self.create_by_script(folder, &blocks),
        };
        let header = header.inspect_err(|error| drop(self.failed(&mut record, error.clone())))?;
        record.script_id.clone_from(&header.script_id);
        (record.note_id, record.created) = (header.id.clone(), header.created);
        self.conclude(&mut record, Stage::Done);

        let saved = self.saved(&header);
        let became = if shortcut.is_some() {
            let made = saved.as_ref().and_then(|saved| saved.body().ok());
            self.compare_structure(&wanted, made.as_ref().map(Structure::of))
        } else {
            self.verify_tables(&header, blocks);
            None
        };
        Ok(Changed {
            became,
            ..Changed::new(saved.map_or(header, |saved| saved.header), None)
        })
    }

    /// Before the note exists, so that an undo finds it even after a kill.
    fn record_creation(&self, folder: &Folder, blocks: &[Block]) -> Result<Backup> {
        let planned = Header {
            title: content::title_of(blocks),
            ..header_in(folder, Timestamp::now())
        };
        let versions = Versions {
            after: Some(blocks.to_vec()),
            ..Versions::default()
        };
        self.keep_record(
            self.new_backup(&planned, Reason::Create, Vec::new()),
            Some(&versions),
        )
    }

    fn create_by_script(&self, folder: &Folder, blocks: &[Block]) -> Result<Header> {
        let folder_id = self.store().script_id(&folder.id)?;
        let made = self.app()?.create_note(&folder_id, &html::of(blocks))?;
        Ok(self.remember_new(folder, blocks, &made))
    }

    /// The Shortcut makes notes in the default folder. That is given if a note may pass through it.
    fn shortcut_to_create(
        &self,
        destination: &Folder,
        body: &Body,
    ) -> Result<Option<(Proof, Folder)>> {
        let is_default = |folder: &&Folder| folder.default && folder.account == destination.account;
        let default = self.view.outline.folders.iter().find(is_default);
        let default = default.filter(|folder| self.scope().may_write(&folder.path));
        let has_table = body.blocks.iter().any(|block| block.paragraph().is_none());
        let proof = self
            .shortcut_with(Ability::Create, &destination.account)
            .ok();
        let proof = proof.filter(|proof| !has_table || proof.abilities.contains(&Ability::Tables));
        let is_usable = self.default_account()? == destination.account;
        Ok(proof.zip(default.cloned()).filter(|_| is_usable))
    }

    fn create_by_shortcut(
        &self,
        proof: &Proof,
        default: &Folder,
        destination: &Folder,
        blocks: &[Block],
    ) -> Result<Header> {
        let made = self.create_from_markdown(proof, default, blocks)?;
        let folder = self.move_new_note(&made.id, default, destination);
        let header = self.remember_new(folder, blocks, &made);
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
        Ok(header)
    }

    /// In the default folder.
    pub(super) fn create_from_markdown(
        &self,
        proof: &Proof,
        default: &Folder,
        blocks: &[Block],
    ) -> Result<WrittenNote> {
        let first_line = content::first_line(blocks).unwrap_or_default();
        let operation = proof.dialect.creating();
        let sent = match operation {
            Operation::CreateByAction => &blocks[first_line.end..],
            _ => blocks,
        };
        let text = notes_markdown::whole(sent, proof.dialect);
        let (app, folder) = (self.app()?, self.store().script_id(&default.id)?);
        let known = app.note_ids(&folder)?;
        let title = Pick {
            name: first_line.text,
            phrase: None,
        };
        self.run(proof, &title, &Job::new(operation, &text))?;
        let find = |look| {
            std::thread::sleep(self.pause() * look);
            app.new_note(&folder, &known, &title.name).ok().flatten()
        };
        (0..LOOKS).find_map(find).ok_or_else(not_shown)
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

    fn remember_new(&self, folder: &Folder, blocks: &[Block], made: &WrittenNote) -> Header {
        self.verify(blocks, made);
        if folder.shared {
            self.warn("The folder is shared, so other people see this note.");
        }
        let header = header_of(folder, made);
        self.store().remember(Write::Created {
            header: header.clone(),
            blocks: blocks.to_vec(),
        });
        header
    }
}

/// Until Notes saves a new note, its script id is its only one.
pub fn header_of(folder: &Folder, made: &WrittenNote) -> Header {
    Header {
        id: made.id.clone(),
        script_id: made.id.clone(),
        title: made.name.clone(),
        modified: script_date(made.modified),
        ..header_in(folder, script_date(made.created))
    }
}

fn header_in(folder: &Folder, created: Timestamp) -> Header {
    Header {
        folder_id: folder.id.clone(),
        folder: folder.path.clone(),
        account: folder.account.clone(),
        created,
        modified: created,
        shared: folder.shared,
        ..Header::default()
    }
}
