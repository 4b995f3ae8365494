//! Writes notes as a folder of Markdown files, with their attachments.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::json;

use super::vault::{LedgerEntry, Vault};
use super::{Report, attachment_file_name, page_file, safe_name};
use crate::base::error::Result;
use crate::extract::Extractor;
use crate::note::{Attachment, Body, Header, LinkTarget, Role, escape_markdown, id_in_link};
use crate::store::StoredNote;

pub fn markdown(
    notes: &[StoredNote],
    extractor: &Extractor,
    folder: &Path,
    progress: &dyn Fn(usize),
) -> Result<Report> {
    let mut export = Export {
        extractor,
        vault: Vault::open(folder)?,
        files: HashMap::new(),
        report: Report::new(folder),
    };
    // Oldest first, so that of two equal titles the same note keeps the plain name at every export.
    let notes = notes
        .iter()
        .sorted_by_key(|note| (note.header.created, &note.header.id))
        .collect_vec();
    // All names come first, since any note may link to any other.
    for note in notes.iter().filter(|note| !note.header.locked) {
        export.reserve_file(&note.header)?;
    }
    for (done, note) in notes.iter().enumerate() {
        progress(done);
        if let Some(body) = export.report.body_of(note) {
            export.write_note(&note.header, &body)?;
        }
    }
    Ok(export.report)
}

struct Export<'a> {
    extractor: &'a Extractor,
    vault: Vault,
    /// Each note's file, by its id in lower case.
    files: HashMap<String, LedgerEntry>,
    report: Report,
}

/// Links from a note's file to the copies of its attachments.
#[derive(Default)]
struct AttachmentLinks {
    by_id: HashMap<String, String>,
    /// Markdown for the further pages of scans, which have no place in the body.
    later_pages: String,
}

impl Export<'_> {
    fn reserve_file(&mut self, note: &Header) -> Result<()> {
        let folder = self
            .vault
            .folder([&note.account].into_iter().chain(&note.folder.0))?;
        let name = format!("{}.md", safe_name(&note.title));
        let file = self.vault.reserve(&note.id, &folder, &name);
        self.files.insert(note.id.to_lowercase(), file);
        Ok(())
    }

    fn write_note(&mut self, note: &Header, body: &Body) -> Result<()> {
        let file = self.files[&note.id.to_lowercase()].clone();
        let links = self.copy_attachments(note, body, &file.path)?;
        let address = |role: &Role| match role {
            Role::Attachment(id) => links.by_id.get(id).cloned(),
            Role::Link(url) => {
                let linked = self.files.get(&id_in_link(url)?.to_lowercase())?;
                Some(relative_link(&file.path, &linked.path))
            }
            _ => None,
        };
        let content = with_working_wikilinks(body.to_markdown_with(&address), body);
        let text = format!(
            "{}\n{content}\n{}",
            front_matter(note, body),
            links.later_pages
        );
        self.vault.write(&file, &mut text.as_bytes())
    }

    fn copy_attachments(
        &mut self,
        note: &Header,
        body: &Body,
        note_file: &Path,
    ) -> Result<AttachmentLinks> {
        let mut links = AttachmentLinks::default();
        let has_file = |attachment: &&Attachment| !attachment.files.is_empty();
        for attachment in body.attachments.iter().filter(has_file) {
            for (paths, page) in attachment.each_file().zip(1..) {
                let Some(copy) = self.copy_page(attachment, page, paths)? else {
                    let reason = format!(
                        "Its attachment {:?} is not on this Mac, or cannot be opened.",
                        attachment.name
                    );
                    self.report
                        .skip(note, reason + " The note itself is exported.");
                    continue;
                };
                self.report.attachments += 1;
                let link = relative_link(note_file, &copy);
                if page == 1 {
                    links.by_id.insert(attachment.id.clone(), link);
                } else {
                    let label = escape_markdown(&attachment.name);
                    links.later_pages += &format!("\n[{label}, page {page}]({link})\n");
                }
            }
        }
        Ok(links)
    }

    /// Where the copy is, unless the file cannot be had.
    fn copy_page(
        &mut self,
        attachment: &Attachment,
        page: usize,
        paths: &[PathBuf],
    ) -> Result<Option<PathBuf>> {
        let Some((source, _)) = self.extractor.locate(paths) else {
            return Ok(None);
        };
        let Ok(mut input) = File::open(&source) else {
            return Ok(None);
        };
        let first = PathBuf::from(attachment_file_name(attachment, &source));
        let name = if page == 1 {
            first
        } else {
            page_file(&first, page)
        };
        let folder = self.vault.folder([&"Attachments".to_owned()])?;
        let copy = self
            .vault
            .reserve(&attachment.id, &folder, &name.to_string_lossy());
        self.vault.write(&copy, &mut input)?;
        Ok(Some(copy.path))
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

fn relative_link(from_file: &Path, to: &Path) -> String {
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
