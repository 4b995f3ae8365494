//! Related notes, bridges, topics, entities, the feed and sources.

use itertools::Itertools;

use super::hits::{self, Row};
use super::plain::{bold, columns, count, dim, linked, local, more, one_line, remark};
use crate::discover::support::Sentence;
use crate::tools::discover::{
    NoteReference, bridge_notes, entity_notes, feed, list_entities, list_topics, related_notes,
    synthesize,
};
use crate::tools::read::search_notes::Confidence;
use crate::tools::shared::index_state::IndexState;

pub fn related(output: &related_notes::Output) -> Vec<String> {
    let mut lines = columns(output.results.iter().map(|related| {
        let name = linked(
            named(&related.note.title, &related.note.folder),
            related.note.link.as_ref(),
        );
        vec![name, joined(&related.reasons, ", ")]
    }));
    lines.extend(output.end.map(dim));
    lines.extend(reasons(&output.reason, output.index.as_ref()));
    lines
}

pub fn bridges(output: &bridge_notes::Output) -> Vec<String> {
    let name = |note: &NoteReference| named(&note.title, &note.folder);
    let mut lines = Vec::new();
    for (bridge, number) in output.bridges.iter().zip(1..) {
        lines.push(format!(
            "{number:>2}. {} ↔ {}",
            name(&bridge.a),
            name(&bridge.c)
        ));
        lines.push(format!("    through {}", name(&bridge.b)));
        lines.push(quoted(&bridge.evidence.a));
        if bridge.evidence.c != bridge.evidence.a {
            lines.push(quoted(&bridge.evidence.c));
        }
    }
    lines.extend(output.end.map(dim));
    lines.extend(reasons(&output.reason, output.index.as_ref()));
    lines
}

pub fn topics(output: &list_topics::Output) -> Vec<String> {
    let mut lines = Vec::new();
    for topic in &output.topics {
        lines.push(format!("{:>5}  {}", topic.count, bold(&topic.label)));
        lines.push(dim(format!("       {}", joined(&topic.examples, " · "))));
    }
    lines.extend(reasons(&output.reason, output.index.as_ref()));
    lines
}

pub fn entities(output: &list_entities::Output) -> Vec<String> {
    let mut lines = columns(output.entities.iter().map(|entity| {
        vec![
            bold(&entity.name),
            dim(entity.kind),
            count(entity.count, "note"),
            dim(joined(&entity.variants, ", ")),
        ]
    }));
    lines.extend(reasons(&output.reason, None));
    lines
}

pub fn entity_notes(output: &entity_notes::Output) -> Vec<String> {
    if output.total == 0 {
        return reasons(&output.reason, None);
    }
    let mut lines = hits::rows(output.results.iter().map(|found| Row::new(&found.note)));
    lines.push(hits::total(output.total));
    // The command takes no cursor.
    if output.next_cursor.is_some() {
        lines.push(dim("There are more. Raise --limit."));
    }
    lines
}

pub fn feed(output: &feed::Output) -> Vec<String> {
    let mut lines = Vec::new();
    for item in &output.items {
        lines.push(bold(&item.title));
        lines.extend(
            item.evidence
                .iter()
                .map(|quotation| quoted(&quotation.text)),
        );
        lines.push(String::new());
    }
    lines.extend(output.end.map(dim));
    lines.extend(reasons(&output.reason, output.index.as_ref()));
    lines.extend(more(&output.next_cursor));
    lines
}

pub fn synthesis(output: &synthesize::Output) -> Vec<String> {
    let written = &output.written;
    let mut lines = written
        .sentences
        .iter()
        .flatten()
        .map(sentence)
        .collect_vec();
    lines.extend(written.llm_error.as_deref().map(remark));
    if output.confidence == Confidence::Low && output.reason.is_none() {
        lines.push(remark("No note is a convincing match. These come closest."));
    }
    if !lines.is_empty() {
        lines.push(String::new());
    }
    for source in &output.sources {
        let name = linked(
            named(&source.note.title, &source.note.folder),
            source.note.link.as_ref(),
        );
        lines.push(format!(
            "[{}] {name}  {}",
            source.n,
            dim(local(source.date, "%F"))
        ));
        lines.push(quoted(&source.note.snippet));
        lines.extend(
            source
                .newer
                .iter()
                .map(|newer| format!("    {}", hits::newer(newer))),
        );
    }
    lines.extend(reasons(&output.reason, Some(&output.index)));
    lines
}

fn sentence(sentence: &Sentence) -> String {
    let text = one_line(&sentence.text);
    match sentence.problem {
        Some(problem) => format!("{text} {}", remark(&format!("(Unsupported. {problem})"))),
        None => text,
    }
}

/// Why a result is empty or incomplete.
fn reasons(why_empty: &Option<String>, index: Option<&IndexState>) -> Vec<String> {
    let mut lines = Vec::from_iter(why_empty.as_deref().map(one_line));
    if index.is_some_and(|index| index.reason.is_some()) {
        lines.push(remark(
            "Not every note is embedded yet. Run `applenotes index` to finish.",
        ));
    }
    lines
}

fn named(title: &str, folder: &str) -> String {
    format!("{} {}", bold(title), dim(format!("({})", one_line(folder))))
}

fn quoted(text: &str) -> String {
    format!("    “{}”", one_line(text))
}

fn joined(texts: &[String], separator: &str) -> String {
    texts.iter().map(|text| one_line(text)).join(separator)
}
