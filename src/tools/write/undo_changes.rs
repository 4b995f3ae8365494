use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::dates;
use crate::base::error::{Error, Result};
use crate::library::backups::Reason;
use crate::tools::shared::is_false;
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::{Extent, Step, Subject};

/// For a dry run that names no extent.
const CALLS_SHOWN: usize = 10;

/// An undo can span thousands of changes, and a client takes only so much.
const MOST_ROWS: usize = 600;

pub const TOOL: Tool<Args, Output> = Tool {
    name: "undo-changes",
    title: "Undo changes",
    description: "Undo the latest calls of any client, newest first: moves, edits, appends, tags, \
        pins, deletes and folders. A note that they created goes to Recently Deleted. What the user \
        typed since is kept. With dryRun alone, it lists what was changed lately.",
    group: Group::Rewrite,
    needs: Needs::Text,
    run,
};

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    /// Every call from this time or day on
    pub since: Option<String>,
    /// Or this many of the latest calls that changed something
    #[schemars(range(min = 1))]
    pub last: Option<usize>,
    /// Give the plan, and change nothing
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    /// One for each change, newest first
    pub results: Vec<Row>,
    pub succeeded: usize,
    pub failed: usize,
    /// Nothing was changed
    #[serde(skip_serializing_if = "is_false")]
    pub dry_run: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    /// The least `last` that includes it
    pub call: usize,
    #[schemars(with = "String")]
    pub date: Timestamp,
    pub change: Kind,
    pub id: Option<String>,
    pub title: Option<String>,
    /// The folder that was made or deleted, or that the note was taken from
    pub folder: Option<String>,
    /// What the change did, in a dry run
    pub diff: Option<String>,
    pub outcome: Outcome,
    pub error: Option<Error>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Create,
    Edit,
    Append,
    Tag,
    Pin,
    Unpin,
    Move,
    Delete,
    CreateFolder,
    DeleteFolder,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Undone,
    Planned,
    Unchanged,
    Failed,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let extent = match (&args.since, args.last) {
        (Some(since), None) => Extent::Since(dates::parse(since, &context.now())?),
        (None, Some(calls)) => Extent::Last(calls),
        (None, None) if args.dry_run => Extent::Last(CALLS_SHOWN),
        _ => {
            return Err(Error::argument(
                "Exactly one of since and last must say how far to go back.",
                "Call with dryRun alone to see the latest calls.",
            ));
        }
    };
    let steps = context.editor()?.undo(extent, args.dry_run)?;
    let mut results: Vec<Row> = steps
        .into_iter()
        .map(|step| Row::of(step, args.dry_run))
        .collect();
    let failed = results.iter().filter(|row| row.error.is_some()).count();
    let succeeded = results.len() - failed;
    if results.len() > MOST_ROWS {
        context.warn(format!(
            "Only {MOST_ROWS} of the {} changes are listed, those that fail first.",
            results.len()
        ));
        results.sort_by_key(|row| row.error.is_none());
        results.truncate(MOST_ROWS);
    }
    Ok(Output {
        succeeded,
        failed,
        results,
        dry_run: args.dry_run,
    })
}

impl Row {
    fn of(step: Step, is_dry_run: bool) -> Self {
        let change = Kind::of(&step.subject);
        let folder = match &step.subject {
            Subject::Folder(own) => Some(&own.path),
            Subject::Note(backup) if matches!(change, Kind::Move | Kind::Delete) => {
                step.note.as_ref().map(|_| &backup.folder)
            }
            Subject::Note(_) => None,
        };
        let folder = folder.map(ToString::to_string);
        let (id, title) = step.note.map(|note| (note.id, note.title)).unzip();
        Self {
            call: step.call,
            date: Timestamp::from_second(step.subject.made().as_second()).unwrap_or_default(),
            change,
            id,
            title,
            folder,
            diff: step.diff,
            outcome: match step.outcome {
                Ok(true) if is_dry_run => Outcome::Planned,
                Ok(true) => Outcome::Undone,
                Ok(false) => Outcome::Unchanged,
                Err(_) => Outcome::Failed,
            },
            error: step.outcome.err(),
        }
    }
}

impl Kind {
    fn of(subject: &Subject) -> Self {
        let backup = match subject {
            Subject::Folder(own) if own.was_created => return Self::CreateFolder,
            Subject::Folder(_) => return Self::DeleteFolder,
            Subject::Note(backup) => backup,
        };
        match (
            backup.reason,
            backup.change.as_ref().and_then(|own| own.pinned),
        ) {
            (_, Some(true)) => Self::Pin,
            (_, Some(false)) => Self::Unpin,
            (Reason::Create, _) => Self::Create,
            _ if backup.change.as_ref().is_some_and(|own| own.appends) => Self::Append,
            (Reason::Rewrite | Reason::Asked, _) => Self::Edit,
            (Reason::Append, _) => Self::Append,
            (Reason::Tag, _) => Self::Tag,
            (Reason::Move, _) => Self::Move,
            (Reason::Delete, _) => Self::Delete,
        }
    }
}
