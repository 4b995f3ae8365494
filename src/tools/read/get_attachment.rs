use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Code, Error, Result};
use crate::base::files::Identity;
use crate::extract::Content;
use crate::index::{NoteNumber, Passage, View};
use crate::library::attachment::{self, Pages, unavailable};
use crate::note::{Attachment, AttachmentKind, FileState, Header};
use crate::tools::shared::attachment::AttachmentSummary;
use crate::tools::shared::content::{self, Reader};
use crate::tools::shared::page::text_page;
use crate::tools::shared::summary::citation;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "get-attachment",
    title: "Read an attachment",
    description: "Read an attachment's text, a picture of it or of a PDF page, or its bytes.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The attachment's id, from get-note or a search hit
    id: String,
    /// The default is text
    format: Option<Format>,
    /// Pages, slides or sheets, such as 2 or 1-3,7
    pages: Option<String>,
    /// Give only the passages that answer this
    query: Option<String>,
    /// Start at this hit
    at: Option<usize>,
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

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(flatten)]
    attachment: AttachmentSummary,
    note_id: String,
    citation: String,
    #[serde(flatten)]
    given: Given,
}

/// Which of these are set depends on the format.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Given {
    content: Option<String>,
    next_cursor: Option<String>,
    encoding: Option<&'static str>,
    width: Option<u32>,
    height: Option<u32>,
    page: Option<usize>,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let view = context.view()?;
    let (note, attachment) = context.library.attachment(&view, &args.id)?;
    let extractor = context.library.extractor();
    let content = context.library.content(&view, &note, &attachment)?;
    // A text file reports no page count, yet has only one page.
    let pages_read = (!content.pages.is_empty()).then_some(content.pages.len());
    let page_count = attachment::page_count(&attachment, &content).or(pages_read);
    let pages = args
        .pages
        .map(|pages| Pages::parse(&pages, page_count))
        .transpose()?;
    let query = args
        .query
        .filter(|query| !query.trim().is_empty() && args.cursor.is_none());
    let indexed = Indexed::find(&view, &note, &attachment);
    let given = match args.format {
        None | Some(Format::Text) => match (query, indexed) {
            (Some(query), Some(indexed)) => indexed.best_passages(context, &query)?,
            (query, indexed) => {
                if query.is_some() {
                    context.warn("None of its text is indexed yet, so the query is not used.");
                }
                let text = attachment::text(&attachment, &content, pages.as_ref());
                let start = match (args.cursor, args.at.zip(indexed)) {
                    (None, Some((at, indexed))) => Some(indexed.offset_in(&text, at)?.to_string()),
                    (cursor, _) => cursor,
                };
                as_text(context, &text, &content, start.as_deref())?
            }
        },
        Some(Format::Image) => {
            as_picture(context, &attachment, pages.map_or(1, |pages| pages.first()))?
        }
        Some(Format::Base64) => as_base64(context, &attachment)?,
    };
    Ok(Output {
        attachment: AttachmentSummary::new(extractor, &attachment, &content),
        citation: citation(&note),
        note_id: note.id,
        given,
    })
}

/// An attachment as a part of its note's indexed text.
struct Indexed<'a> {
    view: &'a View,
    note: NoteNumber,
    part: u32,
}

impl<'a> Indexed<'a> {
    fn find(view: &'a View, note: &Header, attachment: &Attachment) -> Option<Self> {
        let note = view.number_of(&note.id)?;
        let record = view.record(note);
        let is_its = |passage: &&Passage| {
            record
                .attachment_of(passage)
                .is_some_and(|own| own.id == attachment.id)
        };
        let part = record.passages.iter().find(is_its)?.part;
        Some(Self { view, note, part })
    }

    fn best_passages(&self, context: &Context, query: &str) -> Result<Given> {
        let reader = Reader::open(context, self.view, self.note, content::Format::Text)?;
        let passages = reader.best_passages(context, query, Some(self.part))?;
        Ok(Given {
            content: Some(reader.excerpt(&passages)?.content),
            ..Given::default()
        })
    }

    /// Where the passage that holds `at` starts in the attachment's own text, which has page marks.
    fn offset_in(&self, text: &str, at: usize) -> Result<usize> {
        let passage = content::passage_holding(self.view.record(self.note), at)?;
        if passage.part != self.part {
            return Err(Error::argument(
                "That place is not in this attachment.",
                "Pass it to get-note, or leave it out.",
            ));
        }
        let kind = self
            .view
            .record(self.note)
            .attachment_of(passage)
            .map(|own| own.kind);
        let mark = kind.map(|kind| attachment::page_mark(kind, passage.page as usize));
        let page_start = mark.and_then(|mark| text.find(&mark)).unwrap_or(0);
        let indexed = self.view.text(self.note)?;
        let found = text[page_start..].find(indexed[passage.span()].trim());
        Ok(page_start + found.unwrap_or(0))
    }
}

fn as_text(
    context: &Context,
    text: &str,
    content: &Content,
    cursor: Option<&str>,
) -> Result<Given> {
    let page = text_page(text, cursor, context.result_bytes())?;
    if text.is_empty() || matches!(content.state, FileState::Partial | FileState::Pending) {
        let state = match content.state {
            FileState::Ready => FileState::NoText,
            state => state,
        };
        context.warn(unavailable(state).advice());
    }
    Ok(Given {
        content: Some(page.text.to_owned()),
        next_cursor: page.next_cursor,
        ..Given::default()
    })
}

fn as_picture(context: &Context, attachment: &Attachment, page: usize) -> Result<Given> {
    let extractor = context.library.extractor();
    let has_file_for_each_page = !attachment.later_pages.is_empty();
    let paths = attachment
        .each_file()
        .nth(if has_file_for_each_page { page - 1 } else { 0 });
    let path = attachment::file(extractor, paths.unwrap_or_default())?;
    let picture = extractor
        .picture(attachment.kind(), &path, page)?
        .map_err(unavailable)?;
    let has_pages = has_file_for_each_page || attachment.kind() == AttachmentKind::Pdf;
    let given = Given {
        width: Some(picture.width),
        height: Some(picture.height),
        page: has_pages.then_some(page),
        ..Given::default()
    };
    context.pictures.borrow_mut().push(picture);
    Ok(given)
}

fn as_base64(context: &Context, attachment: &Attachment) -> Result<Given> {
    if context.library.conceals() {
        return Err(Error::new(
            Code::NotAllowed,
            "A file's bytes cannot be masked, so with secrets = \"never\" they are not given.",
            "Ask for its text.",
        ));
    }
    let path = attachment::file(context.library.extractor(), &attachment.files)?;
    if path.is_dir() {
        return Err(Error::new(
            Code::AttachmentUnavailable,
            "The attachment is a package of several files.",
            "Ask for its text, or use save-attachment.",
        ));
    }
    let most_bytes = context.library.settings().base64_bytes;
    if Identity::of(&path).map_err(Error::io(&path))?.bytes > most_bytes {
        return Err(Error::new(
            Code::AttachmentUnavailable,
            format!(
                "The file is larger than the {} MB that base64 allows.",
                most_bytes >> 20
            ),
            "Ask for its text or image, or use save-attachment.",
        ));
    }
    let bytes = std::fs::read(&path).map_err(Error::io(&path))?;
    Ok(Given {
        content: Some(BASE64_STANDARD.encode(bytes)),
        encoding: Some("base64"),
        ..Given::default()
    })
}
