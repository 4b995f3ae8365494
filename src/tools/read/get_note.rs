use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::{attachment, links};
use crate::note::{Attachment, AttachmentKind, LinkTarget};
use crate::tools::shared::attachment::AttachmentSummary;
use crate::tools::shared::filters::TargetArgs;
use crate::tools::shared::is_false;
use crate::tools::shared::page::text_page;
use crate::tools::shared::summary::{Summary, citation, link};
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::PARTIAL;

pub const TOOL: Tool<Args, Output> = Tool {
    name: "get-note",
    title: "Read a note",
    description: "Read one note by id or title, with its tags, attachments, links and backlinks. \
        A long note goes on at nextCursor. A locked note gives only its title and dates.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

const MOST_LISTED: usize = 40;
const LONGEST_URL: usize = 2000;
const MOST_PICTURES: usize = 4;
/// Files that the index has yet to read stay `pending` after this.
const READING_TIME: Duration = Duration::from_secs(10);

#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    #[serde(flatten)]
    pub target: TargetArgs,
    /// The default is markdown
    pub format: Option<Format>,
    /// The nextCursor of the result before
    pub cursor: Option<String>,
    /// Also give the start of each attachment's text, and the first few pictures
    #[serde(default)]
    pub include_attachments: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Markdown,
    Text,
    Html,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(flatten)]
    pub note: Summary,
    pub content: String,
    pub next_cursor: Option<String>,
    pub tags: Vec<String>,
    pub attachments: Vec<NoteAttachment>,
    pub links: Vec<Link>,
    pub backlinks: Vec<Link>,
    pub citation: String,
    pub iphone_link: Option<String>,
    /// What update-note needs, to be sure that the note has not changed since
    pub revision: String,
    pub apple_script_id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct NoteAttachment {
    #[serde(flatten)]
    summary: AttachmentSummary,
    text: Option<String>,
    more: Option<&'static str>,
    /// Its place among the result's pictures, from 1
    picture: Option<usize>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Link {
    url: Option<String>,
    id: Option<String>,
    title: Option<String>,
    #[serde(skip_serializing_if = "is_false")]
    missing: bool,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let view = context.view()?;
    let note = args.target.find(context, &view)?;
    let (header, body) = context.library.read(&view, note)?;
    let whole = match args.format {
        None | Some(Format::Markdown) => body.to_markdown(),
        Some(Format::Text) => body.to_text().trim_matches('\n').to_owned(),
        Some(Format::Html) => body.to_html(),
    };
    let room = if context.caller.is_person {
        usize::MAX
    } else {
        context.result_bytes()
    };
    let page = text_page(&whole, args.cursor.as_deref(), room)?;

    let tags = listed(context, "tags", body.tags());
    let attachments = listed(context, "attachments", body.attachments.clone());
    let links = listed(context, "links", links::from(&view, &body));
    let backlinks = listed(context, "backlinks", links::to(&view, &header));
    let attachments = if args.include_attachments {
        let room = context.result_bytes().saturating_sub(page.text.len());
        with_content(context, &attachments, room)?
    } else {
        attachments
            .iter()
            .map(|attachment| without_content(context, attachment))
            .collect()
    };
    let snippet = if header.locked {
        ""
    } else {
        &view.record(note).snippet
    };
    let revision_prefix = if page.next_cursor.is_some() {
        PARTIAL
    } else {
        ""
    };
    Ok(Output {
        note: Summary::new(&header, snippet),
        content: page.text.to_owned(),
        next_cursor: page.next_cursor,
        tags,
        attachments,
        links: links
            .into_iter()
            .map(|link| Link::new(&view, link))
            .collect(),
        backlinks: backlinks
            .into_iter()
            .map(|note| Link::to_note(&view, note))
            .collect(),
        citation: citation(&header),
        iphone_link: link(&header).map(|link| format!("mobile{link}")),
        revision: format!("{revision_prefix}{}", body.revision(&header)),
        apple_script_id: header.script_id,
    })
}

fn listed<T>(context: &Context, name: &str, mut items: Vec<T>) -> Vec<T> {
    if items.len() > MOST_LISTED {
        context.warn(format!(
            "Only {MOST_LISTED} of the {} {name} are listed. The content shows every tag, \
             attachment and link; find-notes finds every mention.",
            items.len()
        ));
        items.truncate(MOST_LISTED);
    }
    items
}

fn without_content(context: &Context, attachment: &Attachment) -> NoteAttachment {
    let extractor = context.library.extractor();
    let (_, content) = extractor.known(attachment);
    NoteAttachment {
        summary: AttachmentSummary::new(extractor, attachment, &content),
        text: None,
        more: None,
        picture: None,
    }
}

/// Their texts share `room` bytes.
fn with_content(
    context: &Context,
    attachments: &[Attachment],
    room: usize,
) -> Result<Vec<NoteAttachment>> {
    let extractor = context.library.extractor();
    let deadline = Instant::now() + READING_TIME;
    let mut described = Vec::new();
    for attachment in attachments {
        let content = if Instant::now() < deadline {
            extractor.content(attachment)?
        } else {
            extractor.known(attachment).1
        };
        let text = attachment::text(attachment, &content, None);
        let start = text_page(&text, None, room / attachments.len())?;
        described.push(NoteAttachment {
            summary: AttachmentSummary::new(extractor, attachment, &content),
            text: (!start.text.is_empty()).then(|| start.text.to_owned()),
            more: start.next_cursor.map(|_| "get-attachment gives the rest."),
            picture: add_picture(context, attachment)?,
        });
    }
    Ok(described)
}

/// The picture's number, if the attachment is one and the result has room for it.
fn add_picture(context: &Context, attachment: &Attachment) -> Result<Option<usize>> {
    let extractor = context.library.extractor();
    let mut pictures = context.pictures.borrow_mut();
    let is_picture = matches!(
        attachment.kind(),
        AttachmentKind::Image | AttachmentKind::Drawing
    );
    if !is_picture || pictures.len() == MOST_PICTURES {
        return Ok(None);
    }
    let Some((path, _)) = extractor.locate(&attachment.files) else {
        return Ok(None);
    };
    let Ok(picture) = extractor.picture(attachment.kind(), &path, 1)? else {
        return Ok(None);
    };
    pictures.push(picture);
    Ok(Some(pictures.len()))
}

impl Link {
    fn new(view: &View, link: links::Link) -> Self {
        let missing = Self {
            missing: true,
            ..Self::default()
        };
        match link {
            links::Link::Note(note) => Self::to_note(view, note),
            links::Link::Elsewhere(LinkTarget::Note(id)) => Self {
                id: Some(id),
                ..missing
            },
            links::Link::Elsewhere(LinkTarget::Title(title)) => Self {
                title: Some(title),
                ..missing
            },
            links::Link::Elsewhere(LinkTarget::Url(mut url)) => {
                url.truncate(url.floor_char_boundary(LONGEST_URL));
                Self {
                    url: Some(url),
                    ..Self::default()
                }
            }
        }
    }

    fn to_note(view: &View, note: NoteNumber) -> Self {
        let header = &view.record(note).header;
        Self {
            id: Some(header.id.clone()),
            title: Some(header.title.clone()),
            ..Self::default()
        }
    }
}
