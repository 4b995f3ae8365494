//! The order of an older scan's pages.

use super::proto::{self, Content, Graph, Scalar};

pub const UTI: &str = "com.apple.notes.gallery";

/// The pages' identifiers, in order. Empty if the blob does not say.
pub fn page_ids(blob: &[u8]) -> Vec<String> {
    let Ok(graph) = proto::unpack::<Graph>(blob) else {
        return Vec::new();
    };
    let contents = || {
        graph
            .objects
            .iter()
            .filter_map(|object| object.content.as_ref())
    };
    let members = contents()
        .find_map(|content| graph.in_order(content))
        .unwrap_or_default();
    let ordered: Vec<String> = members
        .into_iter()
        .filter_map(|member| graph.string(member).map(str::to_owned))
        .collect();
    if !ordered.is_empty() {
        return ordered;
    }
    // Without a set, the identifiers stand in the graph in their order.
    let identifier = |content: &Content| match content {
        Content::Map(map) => match &map.entries.first()?.value.scalar {
            Some(Scalar::String(id)) => Some(id.clone()),
            _ => None,
        },
        _ => None,
    };
    contents().filter_map(identifier).collect()
}
