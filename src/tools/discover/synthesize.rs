use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::connections::{Ground, rounded};
use super::summary::{citation, joined, summary};
use super::{Context, Group, Tool, arguments};
use crate::base::error::{Error, Result};
use crate::discover::{support, synthesis};
use crate::search::{Place, snippet};

pub const TOOL: Tool = Tool {
    name: "synthesize",
    title: "Gather sources",
    description: "For \"what do I think about X?\": gather relevant, varied passages from notes of any age, numbered. Write the answer from \
        them and cite each. If the user has set up a model, its answer comes too, with unsupported sentences flagged.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "sources:array confidence:string answer:string sentences:array unsupported:integer llmError:string reason:string index:object",
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The subject or question
    query: String,
    #[serde(flatten)]
    place: Place,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { query, place } = arguments::parse(arguments)?;
    if query.trim().is_empty() {
        return Err(Error::argument(
            "The query is empty.",
            "Name a subject or ask a question.",
        ));
    }
    let ground = Ground::of(context, &place)?;
    let (view, started) = (&ground.view, Instant::now());
    let llm = context
        .library
        .settings()
        .llm
        .as_ref()
        .filter(|_| view.notes().next().is_some());
    // A failure here will show again when the answer is asked for.
    let rewordings = llm
        .and_then(|llm| llm.reword(&query, llm.timeout / 3).ok())
        .unwrap_or_default();
    let (found, is_convincing) = synthesis::gather(
        view,
        &query,
        &rewordings,
        context.embedder(view)?.as_deref(),
        &context.now(),
    )?;

    let (mut sources, mut passages) = (Vec::new(), Vec::new());
    for (source, number) in found.iter().zip(1..) {
        let (header, passage) = (
            &view.record(source.note).header,
            snippet::of(view, source.note, source.passage, |_| false)?,
        );
        let attachment = passage
            .attachment
            .map(|file| json!({ "id": file.id, "name": file.name, "page": passage.page }));
        let more = json!({ "relevance": rounded(source.relevance), "citation": citation(header), "attachment": attachment });
        sources.push(joined(
            json!({ "n": number }),
            summary(header, &passage.text, more),
        ));
        passages.push(format!("{}: {}", header.title, passage.text));
    }
    let answer = llm.filter(|_| !sources.is_empty()).map(|llm| {
        llm.answer(
            &query,
            &passages,
            llm.timeout.saturating_sub(started.elapsed()),
        )
    });
    let written = match answer {
        None => json!({}),
        Some(Err(reason)) => json!({ "llmError": reason }),
        Some(Ok(answer)) => {
            let sentences = support::check(&answer, &passages, &view.languages);
            let unsupported = sentences
                .iter()
                .filter(|sentence| !sentence.supported)
                .count();
            json!({ "answer": answer, "sentences": sentences, "unsupported": unsupported })
        }
    };
    let gathered = json!({
        "sources": sources,
        "confidence": if is_convincing { "high" } else { "low" },
        "reason": found.is_empty().then_some("No note bears on that. Try other words."),
        "index": ground.index_state(),
    });
    Ok(joined(gathered, written))
}
