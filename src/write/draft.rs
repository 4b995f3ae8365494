//! A caller's content to blocks. It is parsed into our own types and written out afresh, so
//! nothing that we do not know can get through.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{content, markdown};
use crate::base::error::{Error, Result};
use crate::note::{Block, Body, Role};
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

impl Format {
    /// As get-note gives it.
    pub fn render(self, body: &Body) -> String {
        match self {
            Self::Markdown => body.to_markdown(),
            Self::Text => body.to_text().trim_matches('\n').to_owned(),
            Self::Html => body.to_html(),
        }
    }

    pub(super) fn parse(self, source: &str) -> Result<Vec<Block>> {
        Ok(match self {
            Self::Markdown => markdown::parse(source),
            Self::Text => source.lines().map(content::line).collect(),
            Self::Html => store::html::decode(source).map_err(Error::internal)?.blocks,
        })
    }
}

impl Draft {
    pub fn parse(source: &str, format: Format) -> Result<Self> {
        let source = content::cleaned(source)?;
        let mut blocks = format.parse(&source)?;
        let unlinked = unlink_odd_addresses(&mut blocks, &FxHashSet::default());
        Ok(Self {
            blocks,
            remarks: left_out(&source, format)
                .into_iter()
                .chain(unlinked)
                .collect(),
        })
    }
}

/// A caller may add no link that starts another program. Those that the note has, it may keep.
pub(super) fn unlink_odd_addresses(
    blocks: &mut [Block],
    known: &FxHashSet<&String>,
) -> Option<&'static str> {
    const SCHEMES: [&str; 8] = [
        "http",
        "https",
        "mailto",
        "tel",
        "message",
        "notes",
        "applenotes",
        "mobilenotes",
    ];
    let is_usual = |url: &String| {
        url.split_once(':')
            .is_some_and(|(scheme, _)| SCHEMES.contains(&scheme.to_lowercase().as_str()))
    };
    let mut remark = None;
    for span in content::spans(blocks) {
        if span
            .link()
            .is_some_and(|url| !is_usual(url) && !known.contains(url))
        {
            span.role = Role::Text;
            remark =
                Some("A link that is not a web, mail, phone or Notes address became plain text.");
        }
    }
    remark
}

/// A remark on what the source has and blocks cannot hold.
pub(super) fn left_out(source: &str, format: Format) -> Option<&'static str> {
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
    // Our own HTML has this one style.
    let html = html
        .to_lowercase()
        .replace("style=\"white-space:pre-wrap\"", "");
    DROPPED.iter().any(|markup| html.contains(markup))
}
