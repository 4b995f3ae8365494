//! The one error type. Each error has a stable code, a cause and a next step.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Programs match on these names, so none is ever renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    StoreDenied,
    StoreMissing,
    StoreNotSqlite,
    StoreNotNotes,
    StoreSchema,
    StoreBusy,
    StoreDamaged,
    NoteUnreadable,
    AttachmentUnavailable,
    IndexDamaged,
    IndexNewer,
    IndexBusy,
    ModelUnavailable,
    InvalidSettings,
    InvalidArgument,
    NotFound,
    Ambiguous,
    NotAllowed,
    AlreadyExists,
    AppUnavailable,
    AppBusy,
    AppFailed,
    AutomationDenied,
    AutomationUnanswered,
    OutcomeUnknown,
    Conflict,
    NoteLocked,
    WouldLoseContent,
    BackupFailed,
    Io,
    Internal,
}

impl Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// Any error of a library, or a plain message.
pub type Source = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Debug, Serialize, JsonSchema, thiserror::Error)]
#[serde(rename_all = "camelCase")]
#[error("{code}: {cause} {next_step}")]
pub struct Error {
    pub code: Code,
    pub cause: String,
    pub next_step: String,
    /// The ids of the notes among which the caller must choose.
    #[serde(skip)]
    pub candidates: Box<[String]>,
    /// The call would go through if the user said yes to its cause.
    #[serde(skip)]
    pub needs_consent: bool,
    /// The lower error that led to this one. Only `--log debug` shows it.
    #[serde(skip)]
    #[source]
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    pub fn new(code: Code, cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self {
            code,
            cause: cause.into(),
            next_step: next_step.into(),
            candidates: Box::default(),
            needs_consent: false,
            source: None,
        }
    }

    pub fn argument(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, cause, next_step)
    }

    pub fn internal(source: impl Into<Source>) -> Self {
        let source = source.into();
        let next_step = "This is a bug in applenotes. Please report it.";
        Self::new(Code::Internal, format!("{source}."), next_step).with_source(source)
    }

    /// For `map_err` on a file operation.
    pub fn io<E: Into<Source>>(path: &Path) -> impl FnOnce(E) -> Self {
        move |source| {
            let source = source.into();
            Self::new(
                Code::Io,
                format!("Cannot use {}: {}.", path.display(), in_words(&source)),
                "Check the path, its permissions and the free space on the disk, then try again.",
            )
            .with_source(source)
        }
    }

    pub fn with_source(self, source: impl Into<Source>) -> Self {
        Self {
            source: Some(source.into().into()),
            ..self
        }
    }

    /// The cause and the next step, for a result that goes on despite this error.
    pub fn advice(&self) -> String {
        format!("{} {}", self.cause, self.next_step)
    }

    /// Logs the chain of lower errors, for `--log debug`.
    pub fn log_sources(&self) {
        let first = std::error::Error::source(self);
        for source in std::iter::successors(first, |source| source.source()) {
            tracing::debug!("{} was caused by: {source}", self.code);
        }
    }
}

/// The system's own words, where a library has wrapped them in a dump of its structures.
fn in_words(source: &Source) -> String {
    let dump = format!("{source:?}");
    let number_after = |mark: &str| {
        let (_, rest) = dump.split_once(mark)?;
        rest.split(|letter: char| !letter.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    };
    match number_after("Os { code: ").or_else(|| number_after("(os error ")) {
        Some(code) => std::io::Error::from_raw_os_error(code).to_string(),
        None => source.to_string(),
    }
}

/// "a, b, c and 4 more": a list short enough for a message.
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 30;
    let mut items = items.into_iter();
    let shown: Vec<String> = items
        .by_ref()
        .take(SHOWN)
        .map(|item| item.to_string())
        .collect();
    match (shown.is_empty(), items.count()) {
        (true, _) => "(none)".into(),
        (false, 0) => shown.join(", "),
        (false, more) => format!("{} and {more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_told_in_words_whoever_wrapped_it() {
        let full = || std::io::Error::from_raw_os_error(28);
        let dumps = [
            format!("IoError {{ io_error: Custom {{ error: {:?} }} }}", full()),
            format!("Generic LocalFileSystem error: {}, file.rs:12", full()),
        ];
        for dump in dumps {
            let cause = Error::io(Path::new("index"))(dump).cause;
            assert_eq!(
                cause,
                "Cannot use index: No space left on device (os error 28)."
            );
        }
    }
}
