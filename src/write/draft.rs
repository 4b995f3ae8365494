//! A caller's content to blocks. It is parsed into our own types and written out afresh, so
//! nothing that we do not know can get through.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{content, markdown};
use crate::base::error::{Error, Result};
use crate::note::{Block, Role, is_safe_link};
use crate::store;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Markdown,
    Text,
    Html,
}

#[derive(Default)]
pub struct Draft {
    pub blocks: Vec<Block>,
    /// What was left out of the source.
    pub remarks: Vec<&'static str>,
}

impl Draft {
    pub fn parse(source: &str, format: Format) -> Result<Self> {
        Self::of_clean(&content::cleaned(source)?, format)
    }

    /// `source` has been through `content::cleaned`.
    pub(super) fn of_clean(source: &str, format: Format) -> Result<Self> {
        let mut blocks = match format {
            Format::Markdown => markdown::parse(source),
            Format::Text => source.lines().map(content::line).collect(),
            Format::Html => store::html::decode(source).map_err(Error::internal)?.blocks,
        };
        let mut remarks = Vec::from_iter(left_out(source, format));
        for span in content::spans(&mut blocks) {
            if span.link().is_some_and(|url| !is_safe_link(url)) {
                span.role = Role::Text;
                remarks.push(
                    "A link that is not a web, mail, phone or Notes address became plain text.",
                );
            }
        }
        Ok(Self { blocks, remarks })
    }
}

/// A remark on what the source has and blocks cannot hold.
fn left_out(source: &str, format: Format) -> Option<&'static str> {
    match format {
        Format::Html if has_dropped_markup(source) => {
            Some("Scripts, styles and images in the HTML were left out.")
        }
        Format::Markdown if source.contains("![") => {
            Some("Images cannot be added, so each became a link.")
        }
        _ => None,
    }
}

fn has_dropped_markup(html: &str) -> bool {
    const DROPPED: [&str; 6] = ["<script", "<style", "<img", "<iframe", "<object", "style="];
    let html = html.to_lowercase();
    DROPPED.iter().any(|markup| html.contains(markup))
}
