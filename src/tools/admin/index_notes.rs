use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::model::Manifest;
use crate::tools::shared::index_state::{DeepState, IndexState, NoteCounts, UnreadFiles};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "index-notes",
    title: "Index notes",
    description: "Update the index; after 40 s it goes on by itself. Call it only when asked.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

/// Clients give up on a call after about a minute.
const WAIT: Duration = Duration::from_secs(38);

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Args {
    /// Throw the index away and build it again. Never needed after edits
    #[arg(long)]
    #[serde(default)]
    rebuild: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    pub counts: NoteCounts,
    #[serde(flatten)]
    pub index: IndexState,
    #[serde(flatten)]
    pub unread: UnreadFiles,
    pub deep: Option<DeepState>,
    /// Chunks embedded during this call
    pub embedded: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rebuilt: Vec<String>,
    pub seconds: f64,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let caller = context.caller;
    let started = Instant::now();
    let embedded = context.library.index(args.rebuild, |progress| {
        let may_wait = caller.is_person || started.elapsed() <= WAIT;
        (caller.progress)(progress) && may_wait
    })?;
    let view = context.view()?;
    let (models, reranks) = (context.library.models(), context.library.settings().rerank);
    // The embedder's failure is the `reason`, and the reranker is not fetched before it.
    if reranks
        && models.check(view.model).is_ok()
        && let Err(error) = models.check(Manifest::reranker())
    {
        context.warn(format!(
            "Searches do without a second look at their hits. {}",
            error.advice()
        ));
    }
    Ok(Output {
        counts: NoteCounts::of(&view),
        index: IndexState::of(context.library, &view),
        unread: UnreadFiles::of(&view),
        deep: DeepState::of(context.library, &view),
        embedded,
        rebuilt: context.library.repairs(),
        seconds: started.elapsed().as_millis() as f64 / 1000.0,
    })
}
