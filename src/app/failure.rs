//! Why a script failed. Messages are localised, so only numbers are read.

use crate::base::error::{Code, Error};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Changed,
    Locked,
    Misplaced,
    Ignored,
    NotEmpty,
    Denied,
    Missing,
    /// No answer within our time limit.
    Silent,
    Interrupted(i32),
    Other(i32),
}

const PERMISSION: &str = "In System Settings > Privacy & Security > Automation, switch on Notes under the program that runs \
    applenotes, then restart that program. If it is not listed, run `tccutil reset AppleEvents` and answer the prompt.";

impl Failure {
    /// The positive numbers are the refusals of scripts/prelude.js.
    pub fn of(number: i32) -> Self {
        match number {
            1 => Self::Changed,
            2 => Self::Locked,
            3 => Self::Misplaced,
            4 => Self::Ignored,
            5 => Self::NotEmpty,
            -1743 | -1744 | -10004 => Self::Denied,
            -1728 => Self::Missing,
            -600 | -609 | -1712 | -1719 => Self::Interrupted(number),
            _ => Self::Other(number),
        }
    }

    /// osascript ends its message with the number in parentheses.
    pub fn in_message(message: &str) -> Self {
        let number = message
            .trim_end()
            .strip_suffix(')')
            .and_then(|rest| rest.rsplit_once('(')?.1.parse().ok());
        Self::of(number.filter(|number| *number < 0).unwrap_or(0))
    }

    pub fn is_passing(self) -> bool {
        matches!(self, Self::Interrupted(_) | Self::Changed)
    }

    pub fn of_read(self) -> Error {
        match self {
            Self::Changed => Error::new(
                Code::Conflict,
                "The note in Notes.app is newer than the one that was read, so nothing was changed.",
                "Wait a few seconds for Notes to save, read it again, and repeat the change.",
            ),
            Self::Locked => Error::new(
                Code::NoteLocked,
                "The note is locked.",
                "Change it in Notes.app.",
            ),
            Self::Misplaced => Error::new(
                Code::Conflict,
                "The note has just been moved or deleted, so it was left alone.",
                "Wait a few seconds, and look it up again.",
            ),
            Self::Ignored => Error::new(
                Code::AppFailed,
                "Notes accepted the request, but did not carry it out.",
                "Look in Notes.app.",
            ),
            Self::NotEmpty => Error::new(
                Code::NotAllowed,
                "The folder is not empty.",
                "Move or delete its notes and folders first.",
            ),
            Self::Denied => Error::new(
                Code::AutomationDenied,
                "There is no permission to control Notes.",
                PERMISSION,
            ),
            Self::Missing => Error::new(
                Code::NotFound,
                "Notes.app no longer has that note or folder.",
                "Look it up again.",
            ),
            Self::Silent => Error::new(
                Code::AutomationUnanswered,
                "Notes did not answer, most likely because macOS is asking for permission to control it. Nothing was changed.",
                "Look for that prompt on the Mac's screen, click Allow, and try again. If there is none, restart Notes.",
            ),
            Self::Interrupted(number) | Self::Other(number) => Error::new(
                Code::AppFailed,
                format!("Notes failed with error {number}."),
                "Check that Notes.app opens, and try again.",
            ),
        }
    }

    /// An event that was sent cannot be recalled, and an error can come after the change itself.
    pub fn of_change(self) -> Error {
        let cause = match self {
            Self::Silent => "Notes did not answer in time".into(),
            Self::Interrupted(number) | Self::Other(number) => {
                format!("Notes failed with error {number}")
            }
            _ => return self.of_read(),
        };
        Error::new(
            Code::OutcomeUnknown,
            format!("Outcome unknown: {cause}, and may or may not have made the change."),
            "Do not repeat it blindly. Wait ten seconds, then look at the note or folder.",
        )
    }
}
