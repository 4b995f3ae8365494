use std::ops::RangeInclusive;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::summary::{citation, joined};
use super::{Context, Group, Tool, arguments, page};
use crate::base::error::{Code, Error, Result};
use crate::base::files::Identity;
use crate::extract::{Content, Extractor};
use crate::note::{Attachment, AttachmentKind, FileState, Header};

pub const TOOL: Tool = Tool {
    name: "get-attachment",
    title: "Read an attachment",
    description: "Read an attachment: its text (of a PDF, scan, picture, recording or text file), a picture of it or of one PDF page, or its bytes.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "id:string name:string type:string state:string content:string pageCount:integer noteId:string nextCursor:string",
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The attachment's id, from get-note or a search hit
    id: String,
    /// The default is text
    format: Option<Format>,
    /// Pages of a PDF, such as 2 or 1-3,7
    pages: Option<String>,
    /// The nextCursor of the result before
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Text,
    Image,
    Base64,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        id,
        format,
        pages,
        cursor,
    } = arguments::parse(arguments)?;
    let (note, attachment) = find(context, &id)?;
    let extractor = &context.library.extractor();
    let content = extractor.content(&attachment)?;
    // A text file reports no page count, yet has only one page.
    let count = page_count(&attachment, &content)
        .or((!content.pages.is_empty()).then_some(content.pages.len()));
    let pages = pages.map(|pages| page_ranges(&pages, count)).transpose()?;
    let given = match format {
        None | Some(Format::Text) => {
            let text = text_of(&attachment, &content, pages.as_deref());
            let (stretch, next_cursor) =
                page::stretch(&text, cursor.as_deref(), context.result_bytes())?;
            if text.is_empty() {
                let reason = unavailable(if content.state == FileState::Ready {
                    FileState::NoText
                } else {
                    content.state
                });
                context.warn(format!("{} {}", reason.cause, reason.next_step));
            }
            json!({ "content": stretch, "nextCursor": next_cursor })
        }
        Some(Format::Image) => {
            let page = pages.map_or(1, |pages| *pages[0].start());
            let has_pages =
                attachment.kind() == AttachmentKind::Pdf || !attachment.later_pages.is_empty();
            let paths = attachment
                .each_file()
                .nth(if attachment.later_pages.is_empty() {
                    0
                } else {
                    page - 1
                });
            let path = file(extractor, paths.unwrap_or_default())?;
            let picture = extractor
                .picture(attachment.kind(), &path, page)?
                .map_err(unavailable)?;
            let size = json!({ "width": picture.width, "height": picture.height, "page": has_pages.then_some(page) });
            context.pictures.borrow_mut().push(picture);
            size
        }
        Some(Format::Base64) => {
            let path = file(extractor, &attachment.files)?;
            if Identity::of(&path).map_err(Error::io(&path))?.bytes
                > context.library.settings().base64_bytes
            {
                let cause = format!(
                    "The file is larger than the {} MB that base64 allows.",
                    context.library.settings().base64_bytes >> 20
                );
                return Err(Error::new(
                    Code::AttachmentUnavailable,
                    cause,
                    "Ask for its text or image, or use save-attachment.",
                ));
            }
            json!({ "content": BASE64_STANDARD.encode(std::fs::read(&path).map_err(Error::io(&path))?), "encoding": "base64" })
        }
    };
    let about = joined(
        described(extractor, &attachment, &content),
        json!({ "noteId": note.id, "citation": citation(&note) }),
    );
    Ok(joined(about, given))
}

/// Only through a visible, unlocked note whose body shows it.
pub(super) fn find(context: &Context, id: &str) -> Result<(Header, Attachment)> {
    let id = id.trim().trim_start_matches("attachment:");
    let missing = || {
        Error::new(
            Code::NotFound,
            "There is no attachment with that id.",
            "Get ids from get-note or from a search hit.",
        )
    };
    let view = context.view()?;
    let holder = view.notes().find(|(_, record)| {
        record
            .attachments
            .iter()
            .any(|attachment| attachment.id.eq_ignore_ascii_case(id))
    });
    let (note, body) = context.library.read(&view, holder.ok_or_else(missing)?.0)?;
    Ok((
        note,
        body.attachments
            .into_iter()
            .find(|attachment| attachment.id.eq_ignore_ascii_case(id))
            .ok_or_else(missing)?,
    ))
}

pub(super) fn file(extractor: &Extractor, paths: &[PathBuf]) -> Result<PathBuf> {
    let state = if paths.is_empty() {
        FileState::Unsupported
    } else {
        FileState::NotDownloaded
    };
    extractor
        .locate(paths)
        .map(|(path, _)| path)
        .ok_or_else(|| unavailable(state))
}

fn page_count(attachment: &Attachment, content: &Content) -> Option<usize> {
    match attachment.kind() {
        AttachmentKind::Pdf if !content.pages.is_empty() => Some(content.pages.len()),
        _ => (!attachment.later_pages.is_empty()).then(|| attachment.each_file().count()),
    }
}

pub(super) fn described(
    extractor: &Extractor,
    attachment: &Attachment,
    content: &Content,
) -> Value {
    let file = extractor
        .locate(&attachment.files)
        .and_then(|(path, _)| Identity::of(&path).ok());
    json!({
        "id": attachment.id,
        "name": attachment.name,
        "type": attachment.kind(),
        "uti": attachment.uti,
        "state": if file.is_none() && !attachment.files.is_empty() { FileState::NotDownloaded } else { content.state },
        "size": file.map(|file| file.bytes),
        "pageCount": page_count(attachment, content),
        "url": attachment.url,
        "created": attachment.created,
        "modified": attachment.modified,
    })
}

/// The file's own text, a PDF's with page marks, then what Notes recognised.
pub(super) fn text_of(
    attachment: &Attachment,
    content: &Content,
    pages: Option<&[RangeInclusive<usize>]>,
) -> String {
    let is_wanted =
        |page: &usize| pages.is_none_or(|ranges| ranges.iter().any(|range| range.contains(page)));
    let own = content
        .pages
        .iter()
        .zip(1..)
        .filter(|(text, page)| is_wanted(page) && !text.trim().is_empty());
    let own = own.map(|(text, page)| {
        if attachment.kind() == AttachmentKind::Pdf {
            format!("[Page {page}]\n{text}")
        } else {
            text.clone()
        }
    });
    let recognised =
        (pages.is_none() || content.state != FileState::Ready || content.pages.is_empty())
            .then(|| attachment.recognised.trim().to_owned());
    own.chain(recognised)
        .chain(attachment.url.clone())
        .filter(|text| !text.is_empty())
        .join("\n\n")
}

fn page_ranges(text: &str, count: Option<usize>) -> Result<Vec<RangeInclusive<usize>>> {
    let last = count.unwrap_or(usize::MAX);
    let range = |piece: &str| {
        let (from, to) = piece.split_once(['-', '–']).unwrap_or((piece, piece));
        let range = from.trim().parse().ok()?..=if to.trim().is_empty() {
            last
        } else {
            to.trim().parse().ok()?
        };
        (!range.is_empty() && (1..=last).contains(range.start())).then_some(range)
    };
    let count = count
        .map(|count| format!(" It has {count} in all."))
        .unwrap_or_default();
    let invalid = || {
        Error::argument(
            format!("There are no pages {text:?}.{count}"),
            "Write pages as 2, 1-3 or 1,4-6.",
        )
    };
    text.split(',')
        .map(range)
        .collect::<Option<_>>()
        .ok_or_else(invalid)
}

fn unavailable(state: FileState) -> Error {
    let (cause, next_step) = match state {
        FileState::NotDownloaded => (
            "The file is not on this Mac.",
            "Open the note in Notes.app, so that iCloud downloads it.",
        ),
        FileState::Encrypted => (
            "The file is protected by a password.",
            "Open it in Notes.app.",
        ),
        FileState::TooLarge => (
            "The file is too large, or takes too long, to read.",
            "Open it in Notes.app.",
        ),
        FileState::Damaged => (
            "The file is damaged.",
            "Check whether it opens in Notes.app.",
        ),
        FileState::NoText => (
            "The attachment has no text.",
            "For a picture, scan or drawing, ask for format=image.",
        ),
        _ => (
            "This kind of attachment cannot be given in that form.",
            "Try another format, or open it in Notes.app.",
        ),
    };
    Error::new(Code::AttachmentUnavailable, cause, next_step)
}
