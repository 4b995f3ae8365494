//! The Shortcut, as far as it has been proven, and running it on one note.

use std::time::Duration;

use super::{Editor, notes_markdown};
use crate::app::{Abilities, Ability, Job, Operation, Pick, Proof, Ran, ShortcutState};
use crate::base::error::{Code, Error, Result};
use crate::note::Block;

/// Find Notes can miss a note for a few seconds after a script has written it.
const FINDS: u32 = 5;
pub const INSTALL: &str = "Run `applenotes setup shortcut`, and answer Always Allow.";

impl Editor<'_> {
    /// With the abilities that hold in this account. An error says why it cannot be used.
    pub(super) fn shortcut(&self, account: &str) -> Result<Proof> {
        let mut proof = self.proof.get_or_init(|| self.read_proof()).clone()?;
        let mut accounts = self.view.outline.accounts.iter();
        if !accounts.any(|own| own.name == account && own.kind == "icloud") {
            proof.abilities.retain(|own| !own.goes_by_markdown());
        }
        Ok(proof)
    }

    pub(super) fn abilities(&self, account: &str) -> Abilities {
        let proof = self.shortcut(account);
        proof.map(|proof| proof.abilities).unwrap_or_default()
    }

    pub(super) fn shortcut_with(&self, ability: Ability, account: &str) -> Result<Proof> {
        let proof = self.shortcut(account)?;
        if !proof.abilities.contains(&ability) {
            return Err(Error::new(
                Code::AppUnavailable,
                unproven(&[ability].into()),
                "Do it in Notes.app. After an upgrade of macOS, `applenotes setup shortcut` tries again.",
            ));
        }
        Ok(proof)
    }

    fn read_proof(&self) -> Result<Proof> {
        self.check_not_scripted("the Shortcut")?;
        let state = self
            .library
            .app()
            .shortcut_state(&self.library.shortcut_folder());
        let cause = match state? {
            ShortcutState::Proven(proof) => return Ok(proof),
            ShortcutState::Untried => "This takes the Shortcut, which has not been set up.",
            ShortcutState::Outdated => "The Shortcut has not been tried since an upgrade.",
            ShortcutState::Missing(_) => "The Shortcut has been removed, or added twice.",
        };
        Err(Error::new(Code::AppUnavailable, cause, INSTALL))
    }

    /// Only a run that says it did nothing is repeated. Any other must be judged by the note.
    pub(super) fn run(&self, proof: &Proof, note: &Pick, job: &Job) -> Result<()> {
        for tries in 0..FINDS {
            std::thread::sleep(self.pause() * tries);
            match self.app()?.run_shortcut(&proof.shortcut, note, job)? {
                Ran::Ended => return Ok(()),
                Ran::Failed => return Err(not_shown()),
                Ran::Refused => {}
            }
        }
        Err(Error::new(
            Code::Conflict,
            "The Shortcut found no note, or several, with this title and these words, so it did nothing.",
            "Wait a few seconds, and try again. If that fails, make the change in Notes.app.",
        ))
    }

    /// One after another. Once one has run, a refusal no longer means that nothing was changed.
    pub(super) fn run_all(&self, proof: &Proof, note: &Pick, jobs: &[Job]) -> Result<()> {
        for (number, job) in jobs.iter().enumerate() {
            self.run(proof, note, job)
                .map_err(|error| if number == 0 { error } else { not_shown() })?;
        }
        Ok(())
    }

    pub(super) fn append_markdown(
        &self,
        proof: &Proof,
        note: &Pick,
        blocks: &[Block],
    ) -> Result<()> {
        let texts = notes_markdown::in_runs(blocks, proof.dialect);
        let job = |text| Job::new(proof.dialect.appending(), text);
        let jobs: Vec<Job> = texts.iter().map(String::as_str).map(job).collect();
        self.run_all(proof, note, &jobs)
    }

    /// Between two looks at Notes.
    pub(super) fn pause(&self) -> Duration {
        self.library.settings().save_time / 10
    }
}

pub fn tag_job(operation: Operation, tags: &[String]) -> Option<Job<'_>> {
    (!tags.is_empty()).then(|| Job {
        tags,
        ..Job::new(operation, "-")
    })
}

pub fn unproven(abilities: &Abilities) -> String {
    let names = itertools::join(abilities, ", ");
    format!("On this Mac and in this account, the Shortcut has not been seen to handle {names}.")
}

pub fn not_shown() -> Error {
    Error::new(
        Code::OutcomeUnknown,
        "Outcome unknown: the Shortcut was run, but Notes does not show all of the change.",
        format!(
            "Look in Notes.app before you try again. The Shortcut may lack its permission. {INSTALL}"
        ),
    )
}
