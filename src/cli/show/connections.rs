//! Related notes, bridges, topics, entities, the feed and sources.

use itertools::Itertools;
use serde_json::Value;

use super::plain::{bold, columns, count, dim, items, remark, text};

/// A result's lines, then why it is empty or incomplete.
pub fn with_reasons(value: &Value, lines: Vec<String>) -> Vec<String> {
    let reason = value["reason"].is_string().then(|| text(&value["reason"]));
    let index = value["index"]["reason"].is_string().then(|| {
        remark(&"Not every note is embedded yet. Run `applenotes index` to finish.".into())
    });
    lines.into_iter().chain(reason).chain(index).collect()
}

fn named(note: &Value) -> String {
    format!(
        "{} {}",
        bold(&note["title"]),
        dim(format!("({})", text(&note["folder"])))
    )
}

fn quoted(value: &Value) -> String {
    format!("    “{}”", text(value))
}

pub fn related(value: &Value) -> Vec<String> {
    columns(
        items(&value["results"])
            .map(|note| vec![named(note), items(&note["reasons"]).map(text).join(", ")]),
    )
}

pub fn bridges(value: &Value) -> Vec<String> {
    let lines = |(bridge, number): (&Value, usize)| {
        let head = [
            format!(
                "{number:>2}. {} ↔ {}",
                named(&bridge["a"]),
                named(&bridge["c"])
            ),
            format!("    through {}", named(&bridge["b"])),
        ];
        head.into_iter()
            .chain(
                [&bridge["evidence"]["a"], &bridge["evidence"]["c"]]
                    .into_iter()
                    .dedup()
                    .map(quoted),
            )
            .collect_vec()
    };
    items(&value["bridges"]).zip(1..).flat_map(lines).collect()
}

pub fn topics(value: &Value) -> Vec<String> {
    let lines = |topic: &Value| {
        [
            format!("{:>5}  {}", text(&topic["count"]), bold(&topic["label"])),
            dim(format!(
                "       {}",
                items(&topic["examples"]).map(text).join(" · ")
            )),
        ]
    };
    items(&value["topics"]).flat_map(lines).collect()
}

pub fn entities(value: &Value) -> Vec<String> {
    let row = |entity: &Value| {
        vec![
            bold(&entity["name"]),
            dim(text(&entity["type"])),
            count(&entity["count"], "note"),
            dim(items(&entity["variants"]).map(text).join(", ")),
        ]
    };
    columns(items(&value["entities"]).map(row))
}

pub fn feed(value: &Value) -> Vec<String> {
    let lines = |item: &Value| {
        let evidence = items(&item["evidence"]).map(|quotation| quoted(&quotation["text"]));
        [bold(&item["title"])]
            .into_iter()
            .chain(evidence)
            .chain([String::new()])
            .collect_vec()
    };
    items(&value["items"]).flat_map(lines).collect()
}

pub fn synthesis(value: &Value) -> Vec<String> {
    let sentence = |sentence: &Value| match sentence["supported"] == true {
        true => text(&sentence["text"]),
        false => format!(
            "{} {}",
            text(&sentence["text"]),
            remark(&format!("(Unsupported. {})", text(&sentence["problem"])).into())
        ),
    };
    let mut lines = items(&value["sentences"]).map(sentence).collect_vec();
    lines.extend(
        value["llmError"]
            .is_string()
            .then(|| remark(&value["llmError"])),
    );
    lines.extend(
        (value["confidence"] == "low" && value["reason"].is_null())
            .then(|| remark(&"No note is a convincing match. These come closest.".into())),
    );
    lines.extend((!lines.is_empty()).then(String::new));
    lines.extend(items(&value["sources"]).flat_map(|source| {
        [
            format!("[{}] {}", source["n"], named(source)),
            quoted(&source["snippet"]),
        ]
    }));
    lines
}
