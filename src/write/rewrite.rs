//! Replaces a note's whole body: by a script alone, or with the Shortcut making again what the
//! script destroys. Each rewrite is planned first, and only a plan without a refusal is carried out.

use std::time::Duration;

use jiff::Timestamp;
use rustc_hash::FxHashSet;

use super::compare::look;
use super::guard::{DecodedNote, Losses};
use super::readback::Structure;
use super::rebuild::Rebuild;
use super::shortcut::unproven;
use super::{Editor, content, html, script_date};
use crate::app::{Abilities, Failure, LiveNote, WrittenNote};
use crate::base::error::{Error, Result};
use crate::index::NoteNumber;
use crate::library::backups::{Backup, Reason};
use crate::library::history::Stage;
use crate::note::{Block, Body, Header};
use crate::store::{StoredNote, Write};

/// What a caller can do when a rewrite is refused.
const IN_NOTES: &str =
    "Make the change in Notes.app (show-in-notes opens it), or put the text in a new note.";

pub struct Changed {
    pub note: Header,
    pub backup: Option<Backup>,
    pub diff: Option<String>,
    /// Set by a dry run, to what the change would lose.
    pub losses: Option<Vec<String>>,
    /// What Notes made of the text that the Shortcut gave it.
    pub became: Option<String>,
    pub cannot_undo: bool,
}

impl Changed {
    pub fn new(note: Header, backup: Option<Backup>) -> Self {
        Self {
            note,
            backup,
            diff: None,
            losses: None,
            became: None,
            cannot_undo: false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Wish {
    /// Headings are to have Notes' own styles, and not only their size.
    pub has_heading_styles: bool,
    pub allows_loss: bool,
    /// What an undo takes out is no loss, and need not be made again.
    pub undoes: bool,
}

impl Wish {
    pub fn to_change(note: &DecodedNote, allows_loss: bool) -> Self {
        Self {
            has_heading_styles: note.body.has_heading_styles,
            allows_loss,
            undoes: false,
        }
    }

    pub fn to_undo(has_heading_styles: bool, allows_loss: bool) -> Self {
        Self {
            has_heading_styles,
            allows_loss,
            undoes: true,
        }
    }
}

pub struct Plan {
    pub note: DecodedNote,
    /// As they will be once Notes has them.
    pub blocks: Vec<Block>,
    /// What neither this rewrite nor its undo could make again.
    pub lost: Losses,
    pub refusal: Option<Error>,
    /// On what cannot be made of the new blocks.
    pub remarks: Vec<&'static str>,
    pub appends: bool,
    /// Unless a script is enough.
    rebuild: Option<Rebuild>,
}

impl Editor<'_> {
    pub(super) fn rewritable(&self, note: NoteNumber) -> Result<DecodedNote> {
        self.check_not_scripted("a rewrite")?;
        let stored = self.writable(note)?;
        self.check_is_whole(&stored.header)?;
        DecodedNote::of(stored)
    }

    /// Changes nothing, and warns of nothing.
    pub(super) fn plan(&self, note: DecodedNote, blocks: Vec<Block>, wish: Wish) -> Plan {
        let has_heading = |blocks: &[Block]| {
            let mut lines = blocks.iter().filter_map(Block::paragraph).skip(1);
            lines.any(|line| line.is_heading())
        };
        let wanted = Losses::of(&Body {
            has_heading_styles: wish.has_heading_styles && has_heading(&blocks),
            blocks: blocks.clone(),
            ..note.body.clone()
        });
        let at_risk = match wish.undoes {
            true => note.losses.also_in(&wanted),
            false => note.losses.clone(),
        };
        let could_help = !(at_risk.remedies().is_empty() && wanted.remedies().is_empty());
        let rebuild = could_help.then(|| self.plan_rebuild(&note, &blocks, wish));
        let abilities = match &rebuild {
            Some(Ok(rebuild)) => rebuild.proof.abilities.clone(),
            _ => Abilities::new(),
        };
        let lost = at_risk.beyond(&abilities);
        let way_round = match &rebuild {
            _ if lost.remedies().is_empty() => IN_NOTES.to_owned(),
            Some(Err(obstacle)) => format!("{} {IN_NOTES}", obstacle.advice()),
            _ => format!("{} {IN_NOTES}", unproven(&lost.remedies())),
        };

        let rebuild = rebuild.and_then(Result::ok).filter(Rebuild::needs_shortcut);
        let used = if rebuild.is_some() {
            abilities
        } else {
            Abilities::new()
        };
        let old: FxHashSet<u64> = note.body.blocks.iter().map(look).collect();
        let below_title = &blocks[content::first_line(&blocks).unwrap_or_default().end..];
        let new: Vec<Block> = below_title
            .iter()
            .filter(|own| !old.contains(&look(own)))
            .cloned()
            .collect();
        Plan {
            refusal: self.guard(&lost, wish.allows_loss, &way_round).err(),
            remarks: content::remarks(&new, &used),
            blocks: content::as_kept(blocks, &used),
            note,
            lost,
            appends: false,
            rebuild,
        }
    }

    pub(super) fn rewrite(&self, plan: Plan) -> Result<Changed> {
        if let Some(refusal) = plan.refusal {
            return Err(refusal);
        }
        let (note, old) = (&plan.note, &plan.note.stored.header);
        self.check_sharing_of_note(old)?;
        let live = self.unchanged(&note.stored)?;
        let mut backup = self.new_backup(old, Reason::Rewrite, plan.lost.all());
        if let Some(change) = &mut backup.change {
            change.appends = plan.appends;
            change.spare = plan.rebuild.as_ref().map(|own| own.spare_title.clone());
        }
        let versions = self.versions(note, Some(plan.blocks.clone()))?;
        let mut backup = self.keep(backup, note, &live, &versions)?;

        let header = match plan.rebuild {
            Some(rebuild) => self.rebuild(old, rebuild, !plan.lost.is_empty(), &mut backup)?,
            None => self.rewrite_by_script(note, plan.blocks, &mut backup)?,
        };
        self.warn_of_all(&plan.remarks);
        if !plan.lost.is_empty() {
            let lost = plan.lost.all().join("; ");
            self.warn(format!(
                "The note has lost its {lost}, which no undo brings back. The backup keeps a copy."
            ));
        }
        Ok(Changed {
            cannot_undo: !plan.lost.is_empty(),
            ..Changed::new(header, Some(backup))
        })
    }

    fn rewrite_by_script(
        &self,
        note: &DecodedNote,
        blocks: Vec<Block>,
        backup: &mut Backup,
    ) -> Result<Header> {
        let old = &note.stored.header;
        let written = self
            .app()?
            .rewrite_note(&old.script_id, old.modified.as_second(), &html::of(&blocks))
            .map_err(|error| self.failed(backup, error))?;
        self.conclude(backup, Stage::Done);
        self.verify(&blocks, &written);
        let header = Header {
            title: written.name,
            modified: script_date(written.modified),
            ..old.clone()
        };
        self.store().remember(Write::Edited {
            header: header.clone(),
            blocks: blocks.clone(),
            appended: false,
        });
        self.verify_tables(&header, blocks);
        Ok(header)
    }

    /// By one report, Notes drops a script's tables. Only the store shows them.
    pub(super) fn verify_tables(&self, note: &Header, mut blocks: Vec<Block>) {
        blocks.retain(|block| block.paragraph().is_none());
        if !blocks.is_empty() {
            let saved = self.saved(note).and_then(|saved| saved.body().ok());
            self.compare_structure(
                &Structure::of(&Body::of(blocks)),
                saved.as_ref().map(Structure::of),
            );
        }
    }

    /// The live note, if it is the one whose body was judged.
    pub(super) fn unchanged(&self, stored: &StoredNote) -> Result<LiveNote> {
        let modified = stored.header.modified.as_second();
        // Dates are whole seconds, so two versions within one second could not be told apart.
        let now = Timestamp::now();
        if now.as_second() == modified {
            let until_next_second = 1001 - now.subsec_millisecond() as u64;
            std::thread::sleep(Duration::from_millis(until_next_second));
        }
        let live = self.live(stored)?;
        // An edit within the second of the saved one shows only in the text.
        let letters = |text: &str| -> Vec<char> {
            text.chars()
                .filter(|letter| letter.is_alphanumeric())
                .collect()
        };
        let mut known = letters(&stored.body()?.to_text()).into_iter();
        let has_nothing_new = letters(&live.text)
            .into_iter()
            .all(|letter| known.any(|own| own == letter));
        if live.modified != modified || !has_nothing_new {
            return Err(Failure::Changed.of_read());
        }
        Ok(live)
    }

    /// Notes changes markup as it likes, so only the visible text is compared. It leaves tables out of that.
    pub(super) fn verify(&self, blocks: &[Block], written: &WrittenNote) {
        let sent = Body::of(blocks.to_vec());
        let mut sent_letters = sent
            .paragraphs()
            .flat_map(|paragraph| &paragraph.spans)
            .flat_map(|span| span.text.chars())
            .filter(|letter| letter.is_alphanumeric());
        let mut reported_letters = written.text.chars();
        let all_appear_in_order =
            sent_letters.all(|letter| reported_letters.any(|other| other == letter));
        if !all_appear_in_order {
            self.warn("The text that Notes reports differs from what was written. Check the note in Notes.app.");
        }
    }
}
