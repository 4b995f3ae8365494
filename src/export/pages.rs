//! One note as a file: Markdown with front matter, or a web page.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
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
                let content = without_obsidian_markup(&body.to_markdown_with(addresses));
                let content = with_working_wikilinks(content, body);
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

/// Obsidian takes `$` for mathematics, `%%` for a hidden comment and `==` for a highlight.
fn without_obsidian_markup(markdown: &str) -> String {
    // An address is matched so that it is left alone, and so is a wikilink.
    static SIGNS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\w+://\S+|\[\[[^\[\]\n]+\]\]|(\$)|%(%+)|=(=+)").unwrap());
    let mut is_text = vec![false; markdown.len()];
    let mut in_code = false;
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(_) if !in_code => is_text[span].fill(true),
            _ => {}
        }
    }
    let signs = SIGNS
        .captures_iter(markdown)
        .filter_map(|found| found.iter().skip(1).flatten().next());
    let (mut escaped, mut done) = (String::new(), 0);
    for at in signs
        .flat_map(|found| found.range())
        .filter(|at| is_text[*at])
    {
        escaped.extend([&markdown[done..at], "\\"]);
        done = at;
    }
    escaped + &markdown[done..]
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

#[cfg(test)]
mod tests {
    #[test]
    fn obsidian_shows_the_typed_text() {
        for (markdown, escaped) in [
            ("Lunch is $12-$18", r"Lunch is \$12-\$18"),
            ("run %%time first, a == b", r"run %\%time first, a =\= b"),
            (r"\===", r"\=\=\="),
            (
                "[$5](a$b) https://example.org/?a==$",
                r"[\$5](a$b) https://example.org/?a==$",
            ),
            ("```\n$HOME %%\n```", "```\n$HOME %%\n```"),
        ] {
            assert_eq!(super::without_obsidian_markup(markdown), escaped);
        }
    }
}
