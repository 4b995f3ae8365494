use itertools::Itertools;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rounded;
use super::selection::Selection;
use crate::base::error::{Error, Result};
use crate::config::{LlmSettings, Secrets};
use crate::discover::llm::{Failure, Llm};
use crate::discover::support::{self, Sentence};
use crate::discover::synthesis;
use crate::index::View;
use crate::library::{Library, Mask};
use crate::search::{self, Grain, Hit, Outcome, Request, snippet};
use crate::secrets::with_masks;
use crate::tools::read::search_notes::Confidence;
use crate::tools::shared::also::{self, AlsoArgs};
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::shared::index_state::IndexState;
use crate::tools::shared::newer::{self, NewerNote};
use crate::tools::shared::summary::{InAttachment, Summary, citation};
use crate::tools::{Caller, Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "synthesize",
    title: "Gather sources",
    description: "For \"what do I think about X?\": gather varied, numbered passages. Always \
        pass also. Compare their dates, and cite each.",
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
    pub also: AlsoArgs,
    #[serde(flatten)]
    pub place: PlaceArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub sources: Vec<Source>,
    pub confidence: Confidence,
    /// Why there are none
    pub reason: Option<String>,
    /// The library's languages, unless it is all English
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<&'static str>,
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
    /// When the passage was written
    #[schemars(with = "String")]
    pub date: Timestamp,
    /// Later notes that may replace it
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub newer: Vec<NewerNote>,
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

/// For the web app, which shows the passages while the model writes.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sources {
    #[serde(flatten)]
    output: Output,
    has_model: bool,
}

pub fn sources(library: &Library, args: Args) -> Result<Sources> {
    Ok(Sources {
        output: gather(&Context::new(library, Caller::PROGRAM), args, None)?,
        has_model: library.settings().llm.is_some(),
    })
}

fn run(context: &Context, args: Args) -> Result<Output> {
    gather(context, args, context.library.settings().llm.as_ref())
}

fn gather(context: &Context, args: Args, llm_settings: Option<&LlmSettings>) -> Result<Output> {
    let query = &args.query;
    if query.trim().is_empty() {
        return Err(Error::argument(
            "The query is empty.",
            "Name a subject or ask a question.",
        ));
    }
    let mut wordings = args.also.wordings()?;
    let select = || Selection::of(context, args.place.clone());
    let mut selection = select()?;
    let has_notes = selection.view.notes().next().is_some();
    let llm = llm_settings.filter(|_| has_notes).map(Llm::new);

    if let Some(llm) = llm.as_ref().filter(|_| wordings.is_empty()) {
        // A failure here will show again when the answer is asked for.
        let reworded = llm.reword(&ForModel::new(context, &selection.view)?.query(query));
        wordings = reworded
            .inspect_err(Failure::log_sources)
            .unwrap_or_default();
        selection = select()?;
    }
    let view = &selection.view;
    let (embedder, now) = (context.library.embedder(view)?, context.now());
    let deep = context.library.deep_embedder(view);
    let reranker = context.library.reranker_if_ready();
    let request = Request {
        also: &wordings,
        embedder: embedder.as_deref(),
        deep: deep.as_deref(),
        reranker: reranker.as_deref(),
        grain: Grain::Passages { part: None },
        ..Request::new(query, &now)
    };
    let found = search::search(view, &request)?;

    let mut sources = Vec::new();
    for (hit, number) in synthesis::sources(&found)?.into_iter().zip(1..) {
        sources.push(describe(view, &found, hit, number)?);
    }
    let written = match &llm {
        Some(llm) if !sources.is_empty() => {
            let written = write_answer(context, llm, view, query, &sources)?;
            without_lost_sources(&select()?.view, &mut sources, written)
        }
        _ => Written::default(),
    };
    let confidence = if found.has_strong_hit() {
        Confidence::High
    } else {
        Confidence::Low
    };
    Ok(Output {
        reason: sources.is_empty().then(|| NONE_FOUND.into()),
        sources,
        confidence,
        languages: also::languages(view),
        index: selection.index_state(),
        written,
    })
}

fn describe(view: &View, found: &Outcome, hit: &Hit, number: usize) -> Result<Source> {
    let (record, clues) = (view.record(hit.note), found.clues());
    let passage = snippet::of(view, hit.note, hit.passage, &clues, |_| false)?;
    let attachment = passage
        .attachment
        .map(|file| InAttachment::new(file, passage.page));
    Ok(Source {
        n: number,
        note: Summary::new(&record.header, &passage.text),
        relevance: rounded(hit.probability() as f32),
        date: record.written(hit.passage),
        newer: newer::named(view, &hit.newer, &clues)?,
        at: passage.at,
        citation: citation(&record.header),
        attachment,
    })
}

fn write_answer(
    context: &Context,
    llm: &Llm,
    view: &View,
    query: &str,
    sources: &[Source],
) -> Result<Written> {
    let for_model = ForModel::new(context, view)?;
    let zone = context.now().time_zone().clone();
    let passages = |date_format: &str| {
        let dated = |source: &Source| {
            let date = source
                .date
                .to_zoned_datetime(zone.clone())
                .strftime(date_format);
            let Summary {
                id, title, snippet, ..
            } = &source.note;
            format!(
                "({date}) {}: {}",
                for_model.text(id, title),
                for_model.text(id, snippet)
            )
        };
        sources.iter().map(dated).collect_vec()
    };
    Ok(match llm.answer(&for_model.query(query), &passages("%F")) {
        Ok(answer) => {
            // The number of a day or a month would support any figure that happens to equal it.
            let sentences = support::check(&answer, &passages("%B %Y"), &view.languages);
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
    })
}

/// A model is slow. A note that was locked, deleted or excluded meanwhile leaves, and the answer with it.
fn without_lost_sources(now: &View, sources: &mut Vec<Source>, written: Written) -> Written {
    let count = sources.len();
    sources.retain(|source| now.number_of(&source.note.id).is_some());
    for source in sources.iter_mut() {
        source
            .newer
            .retain(|later| now.number_of(&later.id).is_some());
    }
    if sources.len() == count {
        return written;
    }
    Written {
        llm_error: Some(
            "A source went while the model wrote, so its answer is left out. Ask again.".into(),
        ),
        ..Written::default()
    }
}

/// The model may be anyone's, so it gets no secret, whoever asks.
struct ForModel {
    mask: Mask,
    /// To mask the query would then tell a right guess from a wrong one.
    conceals: bool,
}

impl ForModel {
    fn new(context: &Context, view: &View) -> Result<Self> {
        let mask = match context.library.settings().secrets {
            Secrets::Show => Mask::default(),
            Secrets::Mask | Secrets::Never => Mask::of(view)?,
        };
        Ok(Self {
            mask,
            conceals: view.conceals(),
        })
    }

    fn query(&self, query: &str) -> String {
        if self.conceals {
            return query.to_owned();
        }
        with_masks(&self.mask.of_all_notes().covered(query)).into_owned()
    }

    fn text(&self, note_id: &str, text: &str) -> String {
        with_masks(&self.mask.of_note(note_id).covered_in_excerpt(text)).into_owned()
    }
}
