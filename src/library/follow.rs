//! Keeps a server's index level with Notes: one thread for text, and one for the slow work.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use crate::base::error::{Code, Error, Result};
use crate::doctor::servers;
use crate::library::Library;
use crate::store::Host;
use crate::sync::{Backlog, Synced};

/// A poll is a few system calls.
const POLL: Duration = Duration::from_millis(250);
const STEP: Duration = Duration::from_secs(1);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(3);
/// A file can finish downloading, or another process die mid-work, with no change in the store.
const SECOND_LOOK: Duration = Duration::from_secs(15);

/// The threads end with the process. Any step may be cut short at any moment.
pub fn start(library: &Arc<Library>) {
    library.findings().refresh_in_background();
    let (wake, woken) = sync_channel(1);
    let (watching, working) = (library.clone(), library.clone());
    std::thread::spawn(move || watch(&watching, &wake));
    std::thread::spawn(move || work(&working, &woken));
}

fn watch(library: &Library, wake: &SyncSender<()>) {
    let mut handled: Option<std::sync::Weak<Synced>> = None;
    let (mut log, mut recorded) = (Log::default(), None);
    loop {
        record_access(library, &mut recorded);
        let mut step = || -> Result<()> {
            // A tool call may have done the sync already.
            let synced = if library.syncer.is_behind() {
                Some(library.syncer.text()?)
            } else {
                library.syncer.last()
            };
            if let Some(synced) = synced.filter(|synced| {
                handled
                    .as_ref()
                    .is_none_or(|handled| handled.as_ptr() != Arc::as_ptr(synced))
            }) {
                synced.failure.clone().map_or(Ok(()), Err)?;
                library.syncer.erase(&synced.index_settings)?;
                handled = Some(Arc::downgrade(&synced));
                let _ = wake.try_send(());
            }
            Ok(())
        };
        std::thread::sleep(if log.passed(step()).is_some() {
            POLL
        } else {
            PAUSE_AFTER_ERROR
        });
        library
            .models()
            .release_if_idle(library.settings().model_idle);
    }
}

/// For `doctor`, at the start and whenever it changes.
fn record_access(library: &Library, recorded: &mut Option<Option<Code>>) {
    let failure = library
        .store()
        .version()
        .err()
        .filter(|error| error.code != Code::StoreBusy);
    let state = Some(failure.as_ref().map(|error| error.code));
    if std::mem::replace(recorded, state) != state {
        tracing::info!(
            "The store is {}.",
            if failure.is_some() {
                "not readable"
            } else {
                "readable"
            }
        );
        Log::default().passed(servers::record(library, &Host::find(), failure.as_ref()));
    }
}

fn work(library: &Library, woken: &Receiver<()>) {
    let mut log = Log::default();
    let mut pause = SECOND_LOOK;
    loop {
        let _ = woken.recv_timeout(pause);
        let left = library.syncer.last().map_or(Ok(Backlog::Empty), |synced| {
            library.work(&synced.index_settings.clone(), STEP)
        });
        pause = match log.passed(left) {
            Some(Backlog::Pending) => Duration::ZERO,
            Some(Backlog::Blocked) => POLL,
            Some(Backlog::Empty) | None => SECOND_LOOK,
        };
    }
}

/// Logs an error once, not at every retry.
#[derive(Default)]
struct Log(Option<String>);

impl Log {
    fn passed<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let message = outcome.as_ref().err().map(Error::to_string);
        if let Some(message) = message.as_ref().filter(|_| message != self.0) {
            tracing::warn!("{message}");
        }
        self.0 = message;
        outcome.ok()
    }
}
