//! Searches with given weights, and tells all that the scorer knew. `benches/fit.py` learns from it.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::index::View;
use crate::library::Library;
use crate::search::{self, Grain, Hit, Mode, Newer, Request, Scorer};

/// Hits further down teach little.
const DEPTH: usize = 20;

/// What standard input holds.
#[derive(Deserialize)]
struct Job {
    /// As in `models/scorer.toml`.
    scorer: String,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    query: String,
    also: Vec<String>,
    mode: Mode,
    /// Whether the deep model has a say.
    deep: bool,
    /// The id of the note whose passages are to be ranked, if not the notes.
    within: Option<String>,
    /// The ids of the notes that stand for a smaller library, if not all.
    among: Option<Vec<String>>,
}

pub fn run(library: &Library) -> Result<Value> {
    let job: Job = serde_json::from_reader(std::io::stdin().lock()).map_err(Error::internal)?;
    let scorer: Scorer = toml::from_str(&job.scorer).map_err(Error::internal)?;
    let (view, now) = (library.view()?, library.now());
    let (embedder, reranker) = (library.embedder(&view)?, library.reranker()?);
    let deep = library.deep_embedder(&view);

    let mut answers = Vec::new();
    for question in &job.questions {
        let among = question.among.as_ref();
        let view = view.narrowed(|record| among.is_none_or(|ids| ids.contains(&record.header.id)));
        let mut request = Request {
            also: &question.also,
            mode: question.mode,
            embedder: embedder.as_deref(),
            deep: deep.as_deref().filter(|_| question.deep),
            reranker: (question.mode == Mode::Hybrid).then_some(&reranker),
            scorer: &scorer,
            ..Request::new(&question.query, &now)
        };
        let (hits, wordings) = match question.within.as_ref().and_then(|id| view.number_of(id)) {
            Some(note) => {
                request.grain = Grain::Passages { part: None };
                (search::within(&view, note, &request)?, Vec::new())
            }
            None => {
                let outcome = search::search(&view, &request)?;
                let wordings = outcome.wordings_features();
                (outcome.hits, wordings)
            }
        };
        let described = hits
            .iter()
            .take(DEPTH)
            .map(|hit| describe(&view, &scorer, hit));
        let hits = described.collect::<Result<Vec<_>>>()?;
        answers.push(json!({ "hits": hits, "wordings": wordings }));
    }
    Ok(json!(answers))
}

fn describe(view: &View, scorer: &Scorer, hit: &Hit) -> Result<Value> {
    let record = view.record(hit.note);
    let span = record.passages.get(hit.passage).map(|own| own.span());
    let later = |newer: &Newer| {
        json!({
            "id": view.record(newer.note).header.id,
            "probability": newer.probability,
            "features": newer.features,
        })
    };
    Ok(json!({
        "id": record.header.id,
        "title": record.header.title,
        "passage": view.text(hit.note)?[span.unwrap_or_default()],
        "strong": hit.is_strong,
        "newer": scorer.named(&hit.newer).map(later).collect::<Value>(),
        "probability": hit.probability(),
        "alone": hit.alone.features,
        "reworded": hit.reworded.features,
        "later": hit.newer.iter().map(later).collect::<Value>(),
    }))
}
