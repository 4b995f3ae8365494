//! Rewrites a note that has what no script can make. A script clears it down to the text above
//! the first such thing, and the Shortcut appends the rest and adds the tags.
//!
//! All of that is first done to a spare note, which is compared in the store, and which stays until
//! the real one has been compared too. So at every step the whole content is in Notes.

use super::compare::{has_all, look, looks, words};
use super::guard::DecodedNote;
use super::notes_markdown::{drop_marks_only_for_html, start_of_markdown};
use super::pick::{cannot_pick, could_match};
use super::rewrite::Wish;
use super::shortcut::tag_job;
use super::tagged::{Tagged, end_of_text, native_tags, without};
use super::{Editor, content, create, html, spare};
use crate::app::{Ability, Operation, Pick, Proof};
use crate::base::error::{Code, Error, Result, some_of};
use crate::library::backups::Backup;
use crate::library::history::Stage;
use crate::note::{Block, Body, Header};
use crate::sync::Census;

pub struct Rebuild {
    pub proof: Proof,
    pub spare_title: String,
    content: Tagged,
    /// The blocks above this one are written by the script.
    start: usize,
    phrase: Option<String>,
    /// Those that do not stand at the note's end, where Notes puts them.
    misplaced_tags: Vec<String>,
}

impl Rebuild {
    pub fn needs_shortcut(&self) -> bool {
        self.start < self.content.blocks.len() || !self.content.tags.is_empty()
    }

    fn by_script(&self) -> &[Block] {
        &self.content.blocks[..self.start]
    }
}

impl Editor<'_> {
    /// An error says why the note cannot be rebuilt.
    pub(super) fn plan_rebuild(
        &self,
        note: &DecodedNote,
        blocks: &[Block],
        wish: Wish,
    ) -> Result<Rebuild> {
        let header = &note.stored.header;
        if header.shared || !note.body.attachments.is_empty() {
            return Err(Error::new(
                Code::NotAllowed,
                "A shared note, or one with attachments, is never cleared and built again.",
                "append-note can add to its end.",
            ));
        }
        let proof = self.shortcut(&header.account)?;
        let census = self.library.census()?;
        if !wish.undoes {
            // An undo must be able to build the note as it is now.
            self.lay_out(&census, header, &note.body.blocks, wish, proof.clone())?;
        }
        self.lay_out(&census, header, blocks, wish, proof)
    }

    fn lay_out(
        &self,
        census: &Census,
        note: &Header,
        blocks: &[Block],
        wish: Wish,
        proof: Proof,
    ) -> Result<Rebuild> {
        let kept = content::as_kept(blocks.to_vec(), &proof.abilities);
        let content = Tagged::of(&kept);
        let start = match proof.abilities.contains(&Ability::Markdown) {
            true => start_of_markdown(&content.blocks, wish.has_heading_styles),
            false => content.blocks.len(),
        };
        let mut rebuild = Rebuild {
            proof,
            spare_title: spare::new_title(),
            misplaced_tags: native_tags(&kept[..end_of_text(&kept)]),
            content,
            start,
            phrase: None,
        };
        if rebuild.needs_shortcut() {
            let title = content::title_of(rebuild.by_script());
            if title.is_empty() {
                return Err(cannot_pick(
                    "The note opens with a list or a table, so once cleared it has no title to be found by.",
                ));
            }
            if could_match(&title, &rebuild.spare_title) {
                return Err(cannot_pick(
                    "The Shortcut cannot tell this note from its spare copy.",
                ));
            }
            rebuild.phrase = self.pick(census, note, &title, rebuild.by_script())?.phrase;
        }
        Ok(rebuild)
    }

    /// `accepts_loss` lets go of the marks that Markdown cannot carry.
    pub(super) fn rebuild(
        &self,
        note: &Header,
        mut rebuild: Rebuild,
        accepts_loss: bool,
        backup: &mut Backup,
    ) -> Result<Header> {
        if accepts_loss {
            drop_marks_only_for_html(&mut rebuild.content.blocks[rebuild.start..]);
        }
        let spare = self.build_spare(note, &rebuild).map_err(|error| {
            self.conclude(backup, Stage::Failed);
            untouched(error)
        })?;
        let cleared = self
            .mark(backup, |change| change.stage = Stage::Cleared)
            .and_then(|()| {
                let html = html::of(rebuild.by_script());
                self.app()?
                    .rewrite_note(&note.script_id, note.modified.as_second(), &html)
            });
        let cleared = match cleared {
            Ok(cleared) => cleared,
            Err(error) if error.code == Code::OutcomeUnknown => {
                return Err(spare::interruption(backup));
            }
            Err(error) => {
                self.discard(&spare);
                return Err(self.failed(backup, error));
            }
        };

        let pick = Pick {
            name: cleared.name,
            phrase: rebuild.phrase.clone(),
        };
        let is_whole = |header: &Header, body: &Body| {
            header.modified.as_second() >= cleared.modified && has_all_of(body, &rebuild.content)
        };
        let saved = self.fill(&rebuild, &pick).ok();
        let saved =
            saved.and_then(|()| self.saved_as(note, self.patient_deadline(), is_whole).ok());
        let saved = saved.ok_or_else(|| spare::interruption(backup))?;
        self.conclude(backup, Stage::Done);
        self.discard(&spare);
        // No one has reported whether a pin outlasts this.
        if note.pinned && !saved.header.pinned {
            self.warn("The note has lost its pin. tag-notes pins it again.");
        }
        if !rebuild.misplaced_tags.is_empty() {
            let names = some_of(rebuild.misplaced_tags.iter().map(|tag| format!("#{tag}")));
            self.warn(format!(
                "These tags have moved, since Notes chooses their place: {names}. Inside a sentence the word stays, as text."
            ));
        }
        Ok(saved.header)
    }

    fn fill(&self, rebuild: &Rebuild, note: &Pick) -> Result<()> {
        let Rebuild {
            proof,
            content,
            start,
            ..
        } = rebuild;
        self.append_markdown(proof, note, &content.blocks[*start..])?;
        self.run_all(
            proof,
            note,
            tag_job(Operation::Tag, &content.tags).as_slice(),
        )
    }

    /// Gives the spare note if it came out right, and else discards it.
    fn build_spare(&self, note: &Header, rebuild: &Rebuild) -> Result<Header> {
        let opening = spare::opening(&rebuild.spare_title);
        let html = html::of(&[&opening, rebuild.by_script()].concat());
        let folder = self.folder_of_note(note)?;
        let made = self
            .app()?
            .create_note(&self.store().script_id(&folder.id)?, &html)?;
        let spare = create::header_of(&folder, &made);
        let wanted = Tagged {
            blocks: [opening.as_slice(), &rebuild.content.blocks].concat(),
            tags: rebuild.content.tags.clone(),
        };
        let is_right = |_: &Header, body: &Body| Tagged::of(&body.blocks).is_like(&wanted);
        let outcome = self.fill(rebuild, &spare::pick(&made.name)).and_then(|()| {
            let saved = self.saved_as(&spare, self.patient_deadline(), is_right);
            saved.map_err(|last| mismatch(last.and_then(|last| last.body().ok()), &wanted))
        });
        outcome
            .map(|saved| saved.header)
            .inspect_err(|_| self.discard(&spare))
    }
}

pub fn has_all_of(body: &Body, wanted: &Tagged) -> bool {
    let found = Tagged::of(&body.blocks);
    has_all(&found.blocks, &wanted.blocks) && without(&wanted.tags, &found.tags).is_empty()
}

/// Whatever became of the spare copy, the outcome for the note is known.
fn untouched(error: Error) -> Error {
    match error.code {
        Code::OutcomeUnknown => Error::new(
            Code::AppFailed,
            "Nothing was changed: Notes did not answer while a trial copy of the note was built.",
            format!(
                "Look for a prompt on the Mac's screen, and try again. {}",
                super::shortcut::INSTALL
            ),
        ),
        _ => error,
    }
}

fn mismatch(saved: Option<Body>, wanted: &Tagged) -> Error {
    let Some(saved) = saved else {
        return Error::new(
            Code::AppBusy,
            "Nothing was changed: Notes did not save a trial copy of the note in time.",
            "Try again in a moment.",
        );
    };
    let found = looks(&Tagged::of(&saved.blocks).blocks);
    let differs = |(at, block): &(usize, &Block)| found.get(*at) != Some(&look(block));
    let compared = &wanted.blocks[..looks(&wanted.blocks).len()];
    let what = match compared.iter().enumerate().find(differs) {
        Some((_, block)) if block.paragraph().is_none() => "a table".to_owned(),
        Some((_, block)) => format!("the line {:?}", words(block)),
        None => "its tags or its end".to_owned(),
    };
    Error::new(
        Code::WouldLoseContent,
        format!(
            "Nothing was changed: in a trial copy of the note, {what} did not come out as it should."
        ),
        "Make the change in Notes.app (show-in-notes opens it). append-note can add to its end.",
    )
}
