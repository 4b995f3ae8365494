//! Adds and removes Notes' own tags, and pins and unpins. One note's failure does not stop the others.

use itertools::Itertools;

use super::guard::DecodedNote;
use super::shortcut::{not_shown, tag_job};
use super::tagged::{line_of, native_tags, without};
use super::versions::Versions;
use super::{Editor, Outcome, ask_for_consent, is_unknown, not_tried};
use crate::app::{Ability, Job, Operation};
use crate::base::error::{Error, Result, some_of};
use crate::index::NoteNumber;
use crate::library::backups::{Backup, Reason};
use crate::library::history::Stage;
use crate::note::{Body, Header};
use crate::store::StoredNote;
use crate::sync::Census;
use crate::text::case;

const LONGEST_TAG: usize = 80;

#[derive(Clone, Default)]
pub struct Retagging {
    pub(super) add: Vec<String>,
    pub(super) remove: Vec<String>,
    pub(super) pinned: Option<bool>,
}

impl Retagging {
    pub fn new(add: &[String], remove: &[String], pinned: Option<bool>) -> Result<Self> {
        let names = |given: &[String]| -> Vec<String> {
            let bare = given
                .iter()
                .map(|tag| tag.trim().trim_start_matches('#').to_owned());
            bare.unique_by(|tag| case::key(tag)).collect()
        };
        let (add, remove) = (names(add), names(remove));
        if let Some(odd) = add.iter().find(|tag| !is_tag_name(tag)) {
            return Err(Error::argument(
                format!("{odd:?} cannot be a tag."),
                format!(
                    "Use one word of up to {LONGEST_TAG} letters, digits, - and _, with at least one letter."
                ),
            ));
        }
        if without(&add, &remove).len() < add.len() {
            return Err(Error::argument(
                "A tag is both to be added and removed.",
                "Name it in one list only.",
            ));
        }
        let retagging = Self {
            add,
            remove,
            pinned,
        };
        if retagging.abilities().is_empty() {
            return Err(Error::argument(
                "There is nothing to change.",
                "Pass add, remove or pinned.",
            ));
        }
        Ok(retagging)
    }

    pub(super) fn abilities(&self) -> Vec<Ability> {
        let tags = (self.add.len() + self.remove.len() > 0).then_some(Ability::Tags);
        tags.into_iter()
            .chain(self.pinned.map(|_| Ability::Pins))
            .collect()
    }

    /// What is still to do for this note.
    fn left_for(&self, note: &Header, body: &Body) -> Self {
        let tags = native_tags(&body.blocks);
        Self {
            add: without(&self.add, &tags),
            remove: without(&tags, &without(&tags, &self.remove)),
            pinned: self.pinned.filter(|pinned| *pinned != note.pinned),
        }
    }

    /// Removing comes last, since a tag in the title is part of the name that the note is found by.
    fn jobs(&self) -> Vec<Job<'_>> {
        let pin = |pinned| {
            Job::new(
                if pinned {
                    Operation::Pin
                } else {
                    Operation::Unpin
                },
                "-",
            )
        };
        let tags = [
            tag_job(Operation::Tag, &self.add),
            tag_job(Operation::Untag, &self.remove),
        ];
        self.pinned
            .map(pin)
            .into_iter()
            .chain(tags.into_iter().flatten())
            .collect()
    }
}

fn is_tag_name(name: &str) -> bool {
    let is_allowed = |letter: char| {
        letter.is_alphanumeric()
            || "-_".contains(letter)
            || unicode_normalization::char::is_combining_mark(letter)
    };
    name.chars().all(is_allowed)
        && name.contains(char::is_alphabetic)
        && name.chars().count() <= LONGEST_TAG
}

impl Editor<'_> {
    pub fn tag_notes(
        &self,
        notes: Vec<Result<NoteNumber>>,
        wanted: &Retagging,
    ) -> Result<Vec<Outcome>> {
        for ability in wanted.abilities() {
            self.shortcut_with(ability, "")?;
        }
        let unfinished = self.settle_spares()?;
        let prepare = |note: NoteNumber| {
            let note = DecodedNote::of(self.writable(note)?)?;
            self.check_is_not_among(&unfinished, &note.stored.header)?;
            check_none_is_typed(&wanted.remove, &note.body)?;
            let left = wanted.left_for(&note.stored.header, &note.body);
            Ok((note.stored, left))
        };
        let work = notes.into_iter().map(|note| note.and_then(prepare));
        let outcomes = self.retag_all(work.collect())?;
        let has_changed = outcomes
            .iter()
            .any(|own| matches!(own, Ok(Some(_))) || is_unknown(own));
        ask_for_consent(
            has_changed,
            outcomes.iter().filter_map(|own| own.as_ref().err()),
        )?;
        Ok(outcomes)
    }

    /// Only the store shows tags and pins. It is awaited once, after all notes have been sent.
    pub(super) fn retag_all(
        &self,
        work: Vec<Result<(StoredNote, Retagging)>>,
    ) -> Result<Vec<Outcome>> {
        let census = self.library.census()?;
        let mut outcomes: Vec<Outcome> = Vec::new();
        for item in &work {
            let goes_on =
                !outcomes.iter().any(is_unknown) && self.goes_on(outcomes.len(), work.len());
            outcomes.push(match item {
                Err(error) => Err(error.clone()),
                Ok((_, left)) if left.abilities().is_empty() => Ok(None),
                Ok(_) if !goes_on => Err(not_tried()),
                Ok((note, left)) => self.retag(&census, note, left).map(Some),
            });
        }
        let deadline = self.patient_deadline();
        for (item, outcome) in work.iter().zip(&mut outcomes) {
            let (Ok((note, left)), Ok(Some(backup))) = (item, &mut *outcome) else {
                continue;
            };
            let is_done =
                |header: &Header, body: &Body| left.left_for(header, body).abilities().is_empty();
            match self.saved_as(&note.header, deadline, is_done) {
                Ok(_) => self.conclude(backup, Stage::Done),
                Err(_) => *outcome = Err(backup.named_in(not_shown())),
            }
        }
        Ok(outcomes)
    }

    fn retag(&self, census: &Census, note: &StoredNote, left: &Retagging) -> Result<Backup> {
        let header = &note.header;
        for ability in left.abilities() {
            self.shortcut_with(ability, &header.account)?;
        }
        // A pin is the user's own.
        if left.abilities().contains(&Ability::Tags) {
            self.check_sharing_of_note(header)?;
        }
        let proof = self.shortcut(&header.account)?;
        let pick = self.pick(census, header, &header.title, &note.body()?.blocks)?;
        let mut backup = self.new_backup(header, Reason::Tag, Vec::new());
        if let Some(change) = &mut backup.change {
            change.pinned = left.pinned;
        }
        let versions = Versions {
            before: vec![line_of(&left.remove)],
            after: Some(vec![line_of(&left.add)]),
            ..Versions::default()
        };
        let mut backup = self.keep_record(backup, Some(&versions))?;
        self.run_all(&proof, &pick, &left.jobs())
            .map_err(|error| self.failed(&mut backup, error))?;
        Ok(backup)
    }
}

/// The Shortcut leaves typed text, so the note would go on being listed under the tag.
fn check_none_is_typed(remove: &[String], body: &Body) -> Result<()> {
    let typed = without(&body.tags(), &native_tags(&body.blocks));
    let stuck = without(&typed, &without(&typed, remove));
    if stuck.is_empty() {
        return Ok(());
    }
    Err(Error::argument(
        format!(
            "In this note these are typed text, and no tags of Notes: {}.",
            some_of(stuck)
        ),
        "Take them out with edit-note.",
    ))
}
