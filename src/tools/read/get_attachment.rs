use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Code, Error, Result};
use crate::base::files::Identity;
use crate::extract::Content;
use crate::library::attachment::{self, Pages, unavailable};
use crate::note::{Attachment, AttachmentKind, FileState};
use crate::tools::shared::attachment::AttachmentSummary;
use crate::tools::shared::page::text_page;
use crate::tools::shared::summary::citation;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "get-attachment",
    title: "Read an attachment",
    description: "Read an attachment: its text (of a PDF, scan, picture, recording or text file), \
        a picture of it or of one PDF page, or its bytes.",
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
    let (note, attachment) = context.library.attachment(&context.view()?, &args.id)?;
    let extractor = context.library.extractor();
    let content = extractor.content(&attachment)?;
    // A text file reports no page count, yet has only one page.
    let pages_read = (!content.pages.is_empty()).then_some(content.pages.len());
    let page_count = attachment::page_count(&attachment, &content).or(pages_read);
    let pages = args
        .pages
        .map(|pages| Pages::parse(&pages, page_count))
        .transpose()?;
    let given = match args.format {
        None | Some(Format::Text) => as_text(
            context,
            &attachment,
            &content,
            pages.as_ref(),
            args.cursor.as_deref(),
        )?,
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

fn as_text(
    context: &Context,
    attachment: &Attachment,
    content: &Content,
    pages: Option<&Pages>,
    cursor: Option<&str>,
) -> Result<Given> {
    let text = attachment::text(attachment, content, pages);
    let page = text_page(&text, cursor, context.result_bytes())?;
    if text.is_empty() {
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
    let path = attachment::file(context.library.extractor(), &attachment.files)?;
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
