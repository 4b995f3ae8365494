//! One note as a file: Markdown with front matter, or a web page.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::json;

use super::safe_name;
use crate::note::{Addresses, Body, Header, LinkTarget};

#[derive(Clone, Copy)]
pub enum PageFormat {
    Markdown,
    Html,
}

impl PageFormat {
    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Html => "html",
        }
    }

    pub(super) fn page(self, note: &Header, body: &Body, addresses: Addresses) -> String {
        match self {
            Self::Markdown => {
                let content = with_working_wikilinks(body.to_markdown_with(addresses), body);
                format!("{}\n{content}\n", front_matter(note, body))
            }
            Self::Html => format!(
                include_str!("page.html"),
                title = html_escape::encode_text(&note.title),
                content = body.to_html_with(addresses)
            ),
        }
    }
}

/// Obsidian looks a wikilink up by file name, which cannot hold every character of a title.
fn with_working_wikilinks(text: String, body: &Body) -> String {
    static WIKILINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[\[([^\[\]|#\n]+)\]\]").unwrap());
    if !text.contains("[[") {
        return text;
    }
    let links: HashSet<LinkTarget> = body.links().into_iter().collect();
    let renamed = |found: &Captures| match (found[1].trim(), safe_name(&found[1])) {
        (title, name) if title != name && links.contains(&LinkTarget::Title(title.into())) => {
            format!("[[{name}|{title}]]")
        }
        _ => found[0].to_owned(),
    };
    WIKILINK.replace_all(&text, renamed).into_owned()
}

/// JSON strings are valid YAML, whatever they hold.
fn front_matter(note: &Header, body: &Body) -> String {
    let fields = json!({
        "title": note.title,
        "aliases": [note.title],
        "id": note.id,
        "account": note.account,
        "folder": note.folder.to_string(),
        "created": note.created,
        "modified": note.modified,
        "pinned": note.pinned,
        "tags": body.tags(),
        "source": note.link(),
    });
    let mut text = String::from("---\n");
    for (name, value) in fields.as_object().into_iter().flatten() {
        text += &format!("{name}: {}\n", printable(&value.to_string()));
    }
    text + "---\n"
}

/// Escapes what JSON allows in a string and YAML does not.
fn printable(json: &str) -> String {
    let mut text = String::new();
    for letter in json.chars() {
        if letter.is_control()
            || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
        {
            text += &format!("\\u{:04x}", letter as u32);
        } else {
            text.push(letter);
        }
    }
    text
}

pub(super) fn relative_link(from_file: &Path, to: &Path) -> String {
    let from = from_file.parent().unwrap_or(from_file).iter().collect_vec();
    let shared = from.iter().zip(to).take_while(|(a, b)| *a == b).count();
    let down = to
        .iter()
        .skip(shared)
        .map(|name| urlencoding::encode(&name.to_string_lossy()).into_owned());
    std::iter::repeat_n("..".to_owned(), from.len() - shared)
        .chain(down)
        .join("/")
}
