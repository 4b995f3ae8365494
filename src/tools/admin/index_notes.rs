use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::summary::{index_state, joined, note_counts, unread_files};
use super::{Context, Group, Progress, Stage, Tool, arguments};
use crate::base::error::{Code, Result};
use crate::sync::Backlog;

pub const TOOL: Tool = Tool {
    name: "index-notes",
    title: "Index notes",
    description: "Bring the search index up to date and report how far it is. Waits up to 40 seconds; the work then goes on by itself. \
        The server follows Notes anyway, so call this only when the user asks. It never changes a note.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "state:string reason:string notes:integer chunks:integer embedded:integer skipped:array",
    run,
};

/// Clients give up on a call after about a minute.
const WAIT: Duration = Duration::from_secs(38);
const STEP: Duration = Duration::from_secs(1);

#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Arguments {
    /// Throw the index away and build it again. Never needed after edits
    #[arg(long)]
    #[serde(default)]
    rebuild: bool,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { rebuild } = arguments::parse(arguments)?;
    let (library, caller) = (context.library, context.caller);
    let (started, embedded_before) = (Instant::now(), library.syncer.embedded());
    (caller.progress)(Progress {
        stage: Stage::Reading,
        done: 0,
        total: 0,
    });
    library.store().refresh();
    library.syncer.text_in_full(&[], rebuild)?;
    library.retry_download();
    loop {
        // Each round also takes in what Notes has saved meanwhile.
        let synced = library.syncer.text()?;
        library.syncer.erase(&synced.index_settings)?;
        let coverage = library.view_of(&synced).coverage();
        let progress = match library.models().downloading() {
            Some(done) => Progress {
                stage: Stage::Downloading,
                done,
                total: synced.index_settings.model().weights.bytes,
            },
            None => Progress {
                stage: Stage::Embedding,
                done: coverage.embedded as u64,
                total: coverage.chunks as u64,
            },
        };
        if !(caller.progress)(progress) || (!caller.is_person && started.elapsed() > WAIT) {
            break;
        }
        match library.work(&synced.index_settings, STEP) {
            Ok(Backlog::Pending) => {}
            Ok(Backlog::Blocked) => std::thread::sleep(Duration::from_millis(100)),
            // Keyword search is up, and the state below says why the rest is not.
            Err(error) if error.code == Code::ModelUnavailable => break,
            Ok(Backlog::Empty) => break,
            Err(error) => return Err(error),
        }
    }
    let view = context.view()?;
    let run = json!({
        "embedded": library.syncer.embedded() - embedded_before,
        "rebuilt": library.syncer.repairs(),
        "seconds": (started.elapsed().as_secs_f64() * 1000.0).round() / 1000.0,
    });
    Ok([
        note_counts(&view),
        index_state(library, view.model, view.coverage()),
        unread_files(&view),
    ]
    .into_iter()
    .rfold(run, |rest, part| joined(part, rest)))
}
