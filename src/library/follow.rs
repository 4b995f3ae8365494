//! Keeps a server's index up to date with Notes: a thread each for text, the slow work and the deep model.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::Library;
use super::syncing::STEP;
use crate::base::error::{Code, Error, Result};
use crate::sync::{Backlog, Synced};

/// A poll is a few system calls.
const POLL: Duration = Duration::from_millis(250);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(3);
/// A file can finish downloading, or another process die mid-work, with no change in the store.
const SECOND_LOOK: Duration = Duration::from_secs(15);

/// Is told why the store cannot be read, or that it can: at the start, and whenever that changes.
pub type AccessListener = fn(&Library, Option<&Error>) -> Result<()>;

impl Library {
    /// The threads end with the process. Any step may be cut short at any moment.
    pub fn follow(self: &Arc<Self>, on_access: AccessListener) {
        self.findings.refresh_in_background();
        let (wake_worker, woken) = sync_channel(1);
        let mut watcher = Watcher {
            library: self.clone(),
            wake_worker,
            on_access,
            access: Access::Unknown,
            handled: Weak::new(),
        };
        let library = self.clone();
        std::thread::spawn(move || library.keep_running(|| watcher.run()));
        let library = self.clone();
        std::thread::spawn(move || {
            let wait = |pause| woken.recv_timeout(pause).unwrap_or_default();
            library.keep_running(|| work(|| library.work(STEP), wait));
        });
        // No save wakes it, so that a run of edits costs it one step.
        let library = self.clone();
        std::thread::spawn(move || {
            library.keep_running(|| work(|| library.deepen_in_background(), std::thread::sleep));
        });
    }

    /// Starts a job again whenever it panics. What was open at that moment is opened afresh.
    fn keep_running(&self, mut job: impl FnMut()) {
        while catch_unwind(AssertUnwindSafe(&mut job)).is_err() {
            self.restarts.fetch_add(1, Relaxed);
            self.syncer.index.forget();
            std::thread::sleep(PAUSE_AFTER_ERROR);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Unknown,
    Readable,
    Failing(Code),
}

struct Watcher {
    library: Arc<Library>,
    wake_worker: SyncSender<()>,
    on_access: AccessListener,
    access: Access,
    /// The last sync whose erase was paid and whose slow work was handed on.
    handled: Weak<Synced>,
}

impl Watcher {
    fn run(&mut self) {
        let mut log = ErrorLog::default();
        loop {
            self.report_access();
            let pause = match log.check(self.catch_up()) {
                Some(()) => POLL,
                None => PAUSE_AFTER_ERROR,
            };
            std::thread::sleep(pause);
            self.library
                .models
                .release_if_idle(self.library.settings.model_idle);
        }
    }

    fn catch_up(&mut self) -> Result<()> {
        let syncer = &self.library.syncer;
        // A tool call may have done the sync already.
        let latest = if syncer.is_behind() {
            Some(syncer.text()?)
        } else {
            syncer.last()
        };
        let Some(synced) = latest else { return Ok(()) };
        if self.handled.as_ptr() == Arc::as_ptr(&synced) {
            return Ok(());
        }
        if let Some(failure) = &synced.failure {
            return Err(failure.clone());
        }
        self.library.erase(&synced, true)?;
        self.handled = Arc::downgrade(&synced);
        // If the channel is full, the worker has been woken already.
        let _ = self.wake_worker.try_send(());
        Ok(())
    }

    fn report_access(&mut self) {
        let failure = self
            .library
            .store()
            .version()
            .err()
            .filter(|error| error.code != Code::StoreBusy);
        let access = failure
            .as_ref()
            .map_or(Access::Readable, |error| Access::Failing(error.code));
        if access == self.access {
            return;
        }
        self.access = access;
        let state = if failure.is_some() {
            "not readable"
        } else {
            "readable"
        };
        tracing::info!("The store is {state}.");
        if let Err(error) = (self.on_access)(&self.library, failure.as_ref()) {
            tracing::warn!("{error}");
        }
    }
}

fn work(step: impl Fn() -> Result<Backlog>, wait: impl Fn(Duration)) {
    let mut log = ErrorLog::default();
    let mut pause = SECOND_LOOK;
    loop {
        wait(pause);
        pause = match log.check(step()) {
            Some(Backlog::Pending) => Duration::ZERO,
            Some(Backlog::Blocked) => POLL,
            Some(Backlog::Empty) | None => SECOND_LOOK,
        };
    }
}

/// Logs an error once, not at every retry.
#[derive(Default)]
struct ErrorLog {
    last_message: Option<String>,
}

impl ErrorLog {
    fn check<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let message = outcome.as_ref().err().map(Error::to_string);
        if let Err(error) = &outcome
            && message != self.last_message
        {
            tracing::warn!("{error}");
            error.log_sources();
        }
        self.last_message = message;
        outcome.ok()
    }
}
