//! The one lock under which any process writes. The system releases it when a process dies.
//!
//! A writer of text holds a second file lock, the queue, while it waits. Embedding looks at the queue
//! between batches and gives way, so text goes first and no one starves.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::base::error::{Code, Error, Result};

pub struct Lock {
    _held: File,
    queue: File,
}

impl Lock {
    /// Goes ahead of background work.
    pub(super) fn take(stem: &Path, patience: Duration) -> Result<Self> {
        let (held, queue) = open(stem)?;
        let deadline = Instant::now() + patience;
        for file in [&queue, &held] {
            while !acquired(file.try_lock(), stem)? {
                if Instant::now() > deadline {
                    return Err(Error::new(
                        Code::IndexBusy,
                        "Another applenotes process has held the index for a long time.",
                        "If one is suspended in a terminal, resume or end it.",
                    ));
                }
                std::thread::sleep(Duration::from_millis(3));
            }
        }
        queue.unlock().map_err(Error::io(stem))?;
        Ok(Self { _held: held, queue })
    }

    /// For background work: `None` if anyone has the lock or waits for it.
    pub(super) fn try_take(stem: &Path) -> Result<Option<Self>> {
        let (held, queue) = open(stem)?;
        let is_ours = !is_occupied(&queue) && acquired(held.try_lock(), stem)?;
        Ok(is_ours.then_some(Self { _held: held, queue }))
    }

    pub fn is_wanted(&self) -> bool {
        is_occupied(&self.queue)
    }
}

fn is_occupied(queue: &File) -> bool {
    queue.try_lock_shared().map(|()| queue.unlock()).is_err()
}

fn open(stem: &Path) -> Result<(File, File)> {
    let file = |extension| {
        File::options()
            .create(true)
            .append(true)
            .open(stem.with_extension(extension))
            .map_err(Error::io(stem))
    };
    Ok((file("lock")?, file("queue")?))
}

fn acquired(attempt: Result<(), TryLockError>, stem: &Path) -> Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(Error::io(stem)(error)),
    }
}
