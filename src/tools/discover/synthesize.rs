use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rounded;
use super::selection::Selection;
use crate::base::error::{Error, Result};
use crate::discover::llm::{Failure, Llm};
use crate::discover::support::{self, Sentence};
use crate::discover::synthesis;
use crate::index::View;
use crate::search::snippet;
use crate::tools::read::search_notes::Confidence;
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::shared::index_state::IndexState;
use crate::tools::shared::summary::{InAttachment, Summary, citation};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "synthesize",
    title: "Gather sources",
    description: "For \"what do I think about X?\": gather varied, numbered passages. Answer from \
        them, and cite each.",
    group: Group::Read,
    needs: Needs::Vectors,
    run,
};

const NONE_FOUND: &str = "No note bears on that. Try other words.";

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Args {
    /// The subject or question
    pub query: String,
    #[serde(flatten)]
    pub place: PlaceArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub sources: Vec<Source>,
    pub confidence: Confidence,
    /// Why there are none
    pub reason: Option<String>,
    pub index: IndexState,
    #[serde(flatten)]
    pub written: Written,
}

#[derive(Serialize, JsonSchema)]
pub struct Source {
    /// The number by which to cite it
    pub n: usize,
    #[serde(flatten)]
    pub note: Summary,
    pub relevance: f64,
    /// Where the passage lies
    pub at: usize,
    pub citation: String,
    pub attachment: Option<InAttachment>,
}

// What the user's model made of the sources. It is all absent if there is no model.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    pub answer: Option<String>,
    pub sentences: Option<Vec<Sentence>>,
    /// How many of the sentences their sources do not support
    pub unsupported: Option<usize>,
    /// Why the model gave no answer
    pub llm_error: Option<String>,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let query = &args.query;
    if query.trim().is_empty() {
        return Err(Error::argument(
            "The query is empty.",
            "Name a subject or ask a question.",
        ));
    }
    let selection = Selection::of(context, args.place)?;
    let view = &selection.view;
    let has_notes = view.notes().next().is_some();
    let llm_settings = context.library.settings().llm.as_ref();
    let llm = llm_settings.filter(|_| has_notes).map(Llm::new);

    // A failure here will show again when the answer is asked for.
    let rewordings = llm
        .as_ref()
        .and_then(|llm| llm.reword(query).inspect_err(Failure::log_sources).ok())
        .unwrap_or_default();
    let embedder = context.library.embedder(view)?;
    let now = context.now();
    let gathered = synthesis::gather(view, query, &rewordings, embedder.as_deref(), &now)?;

    let mut sources = Vec::new();
    for (source, number) in gathered.sources.iter().zip(1..) {
        sources.push(describe(view, source, number)?);
    }
    let written = match &llm {
        Some(llm) if !sources.is_empty() => write_answer(llm, view, query, &sources),
        _ => Written::default(),
    };
    let confidence = if gathered.is_convincing {
        Confidence::High
    } else {
        Confidence::Low
    };
    Ok(Output {
        reason: sources.is_empty().then(|| NONE_FOUND.into()),
        sources,
        confidence,
        index: selection.index_state(),
        written,
    })
}

fn describe(view: &View, source: &synthesis::Source, number: usize) -> Result<Source> {
    let header = &view.record(source.note).header;
    let passage = snippet::of(view, source.note, source.passage, |_| false)?;
    let attachment = passage
        .attachment
        .map(|file| InAttachment::new(file, passage.page));
    Ok(Source {
        n: number,
        note: Summary::new(header, &passage.text),
        relevance: rounded(source.relevance),
        at: passage.at,
        citation: citation(header),
        attachment,
    })
}

fn write_answer(llm: &Llm, view: &View, query: &str, sources: &[Source]) -> Written {
    let passages = sources
        .iter()
        .map(|source| format!("{}: {}", source.note.title, source.note.snippet))
        .collect_vec();
    match llm.answer(query, &passages) {
        Ok(answer) => {
            let sentences = support::check(&answer, &passages, &view.languages);
            let unsupported = sentences.iter().filter(|sentence| !sentence.supported);
            Written {
                answer: Some(answer),
                unsupported: Some(unsupported.count()),
                sentences: Some(sentences),
                llm_error: None,
            }
        }
        Err(failure) => {
            failure.log_sources();
            Written {
                llm_error: Some(failure.to_string()),
                ..Written::default()
            }
        }
    }
}
