//! Whether what Notes really saves reaches the index. Until then, results show our own writes laid over it.

use std::time::{Duration, Instant};

use super::{PAUSE, Run, any, place};
use crate::base::error::Result;
use crate::doctor::{Check, Status};
use crate::index::Record;
use crate::tools::read::show_in_notes;
use crate::tools::write::create_note;

const SAVING_TIME: Duration = Duration::from_secs(if cfg!(test) { 5 } else { 60 });
const LOCKING_TIME: Duration = Duration::from_secs(180);

impl Run<'_> {
    /// Waits until Notes has saved all of our writes.
    pub(super) fn wait_for_save(&self) -> bool {
        within(SAVING_TIME, || {
            self.library.sync_text()?;
            Ok(self.library.store().has_caught_up())
        })
    }

    pub(super) fn check_save(&mut self, word: &str) -> Option<()> {
        let is_found = self.wait_for_save()
            && self
                .has_note(|_, text| text.contains(word))
                .unwrap_or(false);
        self.report("Notes' own save reaches the index", is_found)
    }

    pub(super) fn check_delete(&mut self, word: &str) -> Option<()> {
        let is_gone =
            self.wait_for_save() && !self.has_note(|_, text| text.contains(word)).unwrap_or(true);
        self.report("Notes' own delete reaches the index", is_gone)
    }

    /// No script can lock a note, so the user is asked to. The note stays, since no script can delete it either.
    pub(super) fn check_lock(&mut self, prompt: &dyn Fn(&str)) -> Option<()> {
        const SECRET: &str = "bilby";
        let title = format!("{} to lock", self.folder);
        let args = create_note::Args {
            title: title.clone(),
            content: SECRET.into(),
            format: None,
            place: place(&self.folder),
        };
        let id = self
            .step("Create a note to lock", &create_note::TOOL, args, any)?
            .note
            .id;
        self.check_save(SECRET)?;
        self.step(
            "Show it",
            &show_in_notes::TOOL,
            show_in_notes::Args {
                id,
                separately: false,
            },
            any,
        )?;
        prompt(&format!("In Notes, lock the note \"{title}\"."));
        let is_forgotten = within(LOCKING_TIME, || {
            let is_locked =
                self.has_note(|record, _| record.header.locked && record.header.title == title)?;
            Ok(is_locked && !self.has_note(|_, text| text.contains(SECRET))?)
        });
        self.report("A lock reaches the index", is_forgotten)
    }

    /// Among the notes of the scratch folder, as the index has them.
    fn has_note(&self, is_it: impl Fn(&Record, &str) -> bool) -> Result<bool> {
        let view = self.library.view()?;
        for (note, record) in view.notes() {
            if record.header.folder.0.first() == Some(&self.folder)
                && is_it(record, &view.text(note)?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn report(&mut self, name: &str, has_passed: bool) -> Option<()> {
        self.checks.push(Check {
            name: name.into(),
            status: if has_passed {
                Status::Ok
            } else {
                Status::Failed
            },
            detail: (!has_passed).then(|| "It did not show in time.".into()),
            fix: (!has_passed)
                .then(|| "Quit Notes, which makes it save, and run `applenotes status`.".into()),
        });
        has_passed.then_some(())
    }
}

fn within(time: Duration, has_happened: impl Fn() -> Result<bool>) -> bool {
    let deadline = Instant::now() + time;
    while !has_happened().unwrap_or(false) {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(PAUSE);
    }
    true
}
