//! The answer to `tools/list`. An assistant pays for it in every conversation, so it repeats nothing.
//! docs/tools.md has the schemas in full.

use std::sync::Arc;

use rmcp::model::{Tool, ToolAnnotations};
use rustc_hash::FxHashSet;

use super::progress_view;
use crate::tools::{AnyTool, Group, ObjectSchema, Toolbox};

/// Arguments whose name, type and choices say enough.
const PLAIN_ARGUMENTS: [&str; 19] = [
    "account",
    "limit",
    "tag",
    "pinned",
    "shared",
    "has",
    "modifiedBefore",
    "createdAfter",
    "createdBefore",
    "format",
    "mode",
    "sort",
    "separately",
    "entity",
    "explain",
    "ascending",
    "bench",
    "rerank",
    "includeAttachments",
];

/// Fields that few results have, or that no caller acts on. The schemas are open, so they may still come.
const MINOR_FIELDS: [&str; 31] = [
    "locked",
    "pinned",
    "shared",
    "trashed",
    "filesPending",
    "filesUnreadable",
    "iphoneLink",
    "encoding",
    "width",
    "height",
    "page",
    "url",
    "uti",
    "embeddedChunks",
    "rebuilt",
    "seconds",
    "skippedTotal",
    "changed",
    "dataDir",
    "deviceFallback",
    "indexBytes",
    "languages",
    "largestFolders",
    "store",
    "suggestion",
    "hiddenBackups",
    "laterPages",
    "rerankUnavailable",
    "became",
    "totalHits",
    "end",
];

pub fn of(toolbox: &Toolbox) -> Vec<Tool> {
    let mut explained = FxHashSet::default();
    let describe = |tool: &&dyn AnyTool| {
        let mut input = tool.input_schema();
        for (name, property) in &mut input.properties {
            let is_new = explained.insert((name.clone(), property.description.clone()));
            property
                .description
                .take_if(|_| !is_new || PLAIN_ARGUMENTS.contains(&name.as_str()));
            // A wrong number gets an error that gives the range.
            (property.minimum, property.maximum) = (None, property.maximum.filter(|_| is_new));
        }
        let mut output = tool.output_schema();
        output
            .properties
            .retain(|(name, _)| !MINOR_FIELDS.contains(&name.as_str()));
        described(*tool, &input, &output)
    };
    toolbox.tools().iter().map(describe).collect()
}

fn described(tool: &dyn AnyTool, input: &ObjectSchema, output: &ObjectSchema) -> Tool {
    let group = tool.group();
    let annotations = ToolAnnotations::with_title(tool.title())
        .read_only(matches!(group, Group::Read | Group::App))
        .destructive(matches!(group, Group::Rewrite | Group::Destructive))
        .idempotent(!matches!(
            group,
            Group::Write { repeatable: false } | Group::Rewrite
        ))
        .open_world(false);
    let mut described = Tool::new(tool.name(), tool.description(), input.to_map())
        .with_title(tool.title())
        .with_annotations(annotations);
    described.output_schema = Some(Arc::new(output.to_map()));
    if group == Group::Destructive {
        let meta = described.meta.get_or_insert_default();
        meta.insert("anthropic/requiresUserInteraction".into(), true.into());
    }
    if tool.name() == progress_view::TOOL {
        let view = serde_json::json!({ "resourceUri": progress_view::ADDRESS });
        described
            .meta
            .get_or_insert_default()
            .insert("ui".into(), view);
    }
    described
}
