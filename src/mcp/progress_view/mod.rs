//! The live progress view of `index-notes`, for clients with the MCP Apps extension.

use rmcp::model::{ReadResourceResult, Resource, ResourceContents};

pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
pub const TOOL: &str = "index-notes";
pub const ADDRESS: &str = "ui://apple-notes/index-progress";
const MIME_TYPE: &str = "text/html;profile=mcp-app";
const PAGE: &str = concat!(
    include_str!("view.html"),
    "<script type=\"module\">\n",
    include_str!("view.js"),
    "</script>\n"
);

pub fn resource() -> Resource {
    Resource::new(ADDRESS, "index-progress")
        .with_description("A live view of the indexing")
        .with_mime_type(MIME_TYPE)
}

pub fn contents() -> ReadResourceResult {
    ReadResourceResult::new(vec![
        ResourceContents::text(PAGE, ADDRESS).with_mime_type(MIME_TYPE),
    ])
}
