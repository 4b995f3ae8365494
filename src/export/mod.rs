//! Writes notes out as a folder of Markdown or as JSON.

mod paths;
mod vault;

pub use paths::{attachment_file_name, copy_to_new_file, destination, page_file, safe_name};

use std::collections::{HashMap, HashSet};
use std::fmt::Write as _;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde::Serialize;
use serde_json::json;

use self::vault::{Slot, Vault};
use crate::base::error::{Error, Result};
use crate::extract::Extractor;
use crate::note::{Attachment, Body, Header, LinkTarget, Role, escape_markdown, id_in_link};
use crate::store::StoredNote;

#[derive(Default, Serialize)]
pub struct Report {
    path: String,
    notes: usize,
    attachments: usize,
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize)]
pub struct Skipped {
    id: String,
    title: String,
    reason: String,
}

impl Report {
    fn skip(&mut self, note: &Header, reason: String) {
        self.skipped.push(Skipped {
            id: note.id.clone(),
            title: note.title.clone(),
            reason,
        });
    }

    fn body_of(&mut self, note: &StoredNote) -> Option<Body> {
        let body = if note.header.locked {
            Err("It is locked.".into())
        } else {
            note.body().map_err(|error| error.cause)
        };
        self.notes += usize::from(body.is_ok());
        body.map_err(|reason| self.skip(&note.header, reason)).ok()
    }
}

pub fn markdown(
    notes: &[StoredNote],
    extractor: &Extractor,
    folder: &Path,
    progress: &dyn Fn(usize),
) -> Result<Report> {
    let mut report = Report {
        path: folder.to_string_lossy().into(),
        ..Report::default()
    };
    let mut vault = Vault::open(folder)?;
    // Oldest first, so that of two equal titles the same note keeps the plain name at every export.
    let notes = notes
        .iter()
        .sorted_by_key(|note| (note.header.created, &note.header.id))
        .collect_vec();
    let mut files: HashMap<String, Slot> = HashMap::new();
    for Header {
        id,
        account,
        folder,
        title,
        ..
    } in notes
        .iter()
        .map(|note| &note.header)
        .filter(|header| !header.locked)
    {
        let folder = vault.folder([account].into_iter().chain(&folder.0))?;
        files.insert(
            id.to_lowercase(),
            vault.reserve(id, &folder, &format!("{}.md", paths::safe_name(title))),
        );
    }

    for (done, note) in notes.iter().enumerate() {
        progress(done);
        let Some(body) = report.body_of(note) else {
            continue;
        };
        let file = &files[&note.header.id.to_lowercase()];
        let (mut attached, mut later_pages) = (HashMap::new(), String::new());
        for attachment in body
            .attachments
            .iter()
            .filter(|attachment| !attachment.files.is_empty())
        {
            for (paths, page) in attachment.each_file().zip(1..) {
                let Some(copy) = copy(
                    &mut vault,
                    attachment,
                    page,
                    extractor.locate(paths).map(|(path, _)| path),
                )?
                else {
                    let reason = format!(
                        "Its attachment {:?} is not on this Mac, or cannot be opened.",
                        attachment.name
                    );
                    report.skip(&note.header, reason + " The note itself is exported.");
                    continue;
                };
                report.attachments += 1;
                let link = relative_link(&file.path, &copy);
                match page {
                    1 => drop(attached.insert(&attachment.id, link)),
                    _ => {
                        later_pages += &format!(
                            "\n[{}, page {page}]({link})\n",
                            escape_markdown(&attachment.name)
                        )
                    }
                }
            }
        }
        let address = |role: &Role| match role {
            Role::Attachment(id) => attached.get(id).cloned(),
            Role::Link(url) => files
                .get(&id_in_link(url)?.to_lowercase())
                .map(|to| relative_link(&file.path, &to.path)),
            _ => None,
        };
        let content = with_working_wikilinks(body.to_markdown_with(&address), &body);
        let text = format!(
            "{}\n{content}\n{later_pages}",
            front_matter(&note.header, &body)
        );
        vault.write(file, &mut text.as_bytes())?;
    }
    Ok(report)
}

/// Where the copy is, unless the file cannot be had.
fn copy(
    vault: &mut Vault,
    attachment: &Attachment,
    page: usize,
    source: Option<PathBuf>,
) -> Result<Option<PathBuf>> {
    let Some((Ok(mut input), source)) = source.map(|path| (std::fs::File::open(&path), path))
    else {
        return Ok(None);
    };
    let first = PathBuf::from(attachment_file_name(attachment, &source));
    let name = if page == 1 {
        first
    } else {
        page_file(&first, page)
    };
    let folder = vault.folder([&"Attachments".to_owned()])?;
    let slot = vault.reserve(&attachment.id, &folder, &name.to_string_lossy());
    vault.write(&slot, &mut input).map(|()| Some(slot.path))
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
    let mut text = String::from("---\n");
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
    for (name, value) in fields.as_object().into_iter().flatten() {
        let is_unprintable = |letter: char| {
            letter.is_control()
                || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
        };
        let value = value
            .to_string()
            .chars()
            .map(|letter| {
                if is_unprintable(letter) {
                    format!("\\u{:04x}", letter as u32)
                } else {
                    letter.into()
                }
            })
            .join("");
        let _ = writeln!(text, "{name}: {value}");
    }
    text + "---\n"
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

pub fn is_json_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

pub fn json(notes: &[StoredNote], path: &Path, progress: &dyn Fn(usize)) -> Result<Report> {
    /// The format's version, and the mark by which we know a file as ours.
    const OPENING: &str = "{\"applenotesExport\":1,\"notes\":[\n";
    let path = if is_json_file(path) {
        path.to_owned()
    } else {
        path.join("notes.json")
    };
    let mut opening = [0; OPENING.len()];
    let is_ours = !path.is_symlink()
        && std::fs::File::open(&path)
            .and_then(|mut file| file.read_exact(&mut opening))
            .is_ok()
        && opening == OPENING.as_bytes();
    if path.symlink_metadata().is_ok() && !is_ours {
        return Err(paths::exists(&path));
    }

    let mut report = Report {
        path: path.to_string_lossy().into(),
        ..Report::default()
    };
    let mut write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let mut file = std::io::BufWriter::new(tempfile::NamedTempFile::new_in(folder)?);
        file.write_all(OPENING.as_bytes())?;
        for (done, note) in notes.iter().enumerate() {
            progress(done);
            if let Some(body) = report.body_of(note) {
                write!(
                    file,
                    "{}{}",
                    if report.notes > 1 { ",\n" } else { "" },
                    as_json(&note.header, &body)
                )?;
            }
        }
        file.write_all(b"\n]}\n")?;
        file.into_inner()?.persist(&path)?;
        Ok(())
    };
    write().map_err(Error::io(&path))?;
    Ok(report)
}

fn as_json(note: &Header, body: &Body) -> serde_json::Value {
    let attachments = body.attachments.iter().map(|file| json!({ "id": file.id, "name": file.name, "type": file.kind(), "url": file.url, "text": file.recognised }));
    json!({
        "id": note.id,
        "title": note.title,
        "account": note.account,
        "folder": note.folder.to_string(),
        "created": note.created,
        "modified": note.modified,
        "pinned": note.pinned,
        "shared": note.shared,
        "tags": body.tags(),
        "content": body.to_markdown(),
        "text": body.to_text(),
        "attachments": attachments.collect_vec(),
    })
}
