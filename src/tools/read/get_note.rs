use std::time::{Duration, Instant};

use itertools::{Itertools, izip};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::index::{NoteNumber, View};
use crate::library::{Target, attachment, links};
use crate::note::{Attachment, FileState, Header, LinkTarget};
use crate::tools::shared::attachment::AttachmentSummary;
pub use crate::tools::shared::content::Format;
use crate::tools::shared::content::{self, Cursor, Portion, Reader};
use crate::tools::shared::filters::TargetArgs;
use crate::tools::shared::is_false;
use crate::tools::shared::newer::NewerNote;
use crate::tools::shared::page::text_page;
use crate::tools::shared::summary::{Summary, citation, link};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "get-note",
    title: "Read a note",
    description: "Read a note by id or title, with its tags, attachments and links. A long note \
        goes on at nextCursor.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

const MOST_IDS: usize = 20;
/// About what a summary and a citation take.
const BYTES_BESIDE_CONTENT: usize = 450;
const MOST_LISTED: usize = 40;
const LONGEST_URL: usize = 2000;
const MOST_PICTURES: usize = 4;
/// As base64. Clients drop a message of more than 10 MB.
const PICTURE_BYTES: usize = 5 << 20;
/// Files that the index has yet to read stay `pending` after this.
const READING_TIME: Duration = Duration::from_secs(10);

#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    #[serde(flatten)]
    pub target: TargetArgs,
    /// Up to 20 notes instead, in notes
    pub ids: Option<Vec<String>>,
    /// Give only the passages that answer this
    pub query: Option<String>,
    /// Start at this hit
    pub at: Option<usize>,
    /// The default is markdown
    pub format: Option<Format>,
    /// The nextCursor of the result before
    pub cursor: Option<String>,
    /// Also give the start of each attachment's text, and the first few pictures
    #[serde(default)]
    pub include_attachments: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    #[schemars(required)]
    one: Option<Note>,
    notes: Option<Vec<OneOfSeveral>>,
}

impl Output {
    pub fn one(&self) -> Option<&Note> {
        self.one.as_ref()
    }
}

/// It leaves out what an assistant seldom needs of each of many notes.
#[derive(Serialize, JsonSchema)]
struct OneOfSeveral {
    #[serde(flatten)]
    note: Summary,
    #[serde(flatten)]
    portion: Portion,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    newer: Vec<NewerNote>,
    citation: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<NoteAttachment>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "WholeNote")]
pub struct Note {
    #[serde(flatten)]
    pub note: Summary,
    #[serde(flatten)]
    pub portion: Portion,
    /// Later notes that may replace this one
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub newer: Vec<NewerNote>,
    pub tags: Vec<String>,
    pub attachments: Vec<NoteAttachment>,
    pub links: Vec<Link>,
    pub backlinks: Vec<Link>,
    pub citation: String,
    pub iphone_link: Option<String>,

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
    /// The url is cut short. The content has all of it
    #[serde(skip_serializing_if = "is_false")]
    truncated: bool,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let view = context.view()?;
    let is_placed = args.at.is_some() || args.cursor.is_some();
    Ok(match &args.ids {
        Some(_) if is_placed || args.include_attachments => {
            return Err(Error::argument(
                "at, cursor and includeAttachments are for one note.",
                "Pass its id instead of ids.",
            ));
        }
        Some(ids) => Output {
            one: None,
            notes: Some(several(context, &view, ids, &args)?),
        },
        None => Output {
            one: Some(one(context, &view, args)?),
            notes: None,
        },
    })
}

/// A note that cannot be read is a warning, unless none can.
fn several(
    context: &Context,
    view: &View,
    ids: &[String],
    args: &Args,
) -> Result<Vec<OneOfSeveral>> {
    if ids.len() > MOST_IDS {
        return Err(Error::argument(
            format!("There are {} ids.", ids.len()),
            format!("Pass up to {MOST_IDS} at a time."),
        ));
    }
    let open = |id: &String| {
        let note = Target::Id(id.clone()).find(view)?;
        Reader::open(context, view, note, args.format.unwrap_or_default())
    };
    let (mut readers, mut failure) = (Vec::new(), None);
    for id in ids.iter().unique() {
        match open(id) {
            Ok(reader) => readers.push(reader),
            Err(error) => {
                context.warn(format!("{id}: {}", error.advice()));
                failure = Some(error);
            }
        }
    }
    if let Some(error) = failure.filter(|_| readers.is_empty()) {
        return Err(error);
    }

    let wanted = |reader| Wanted::of(context, reader, args);
    let wanted: Vec<Wanted> = readers.iter().map(wanted).try_collect()?;
    let beside = |wanted: &Wanted| BYTES_BESIDE_CONTENT + wanted.bytes_of_newer();
    let room = content::room_beside(context, wanted.iter().map(beside).sum(), readers.len());
    let shares = content::shares(&readers.iter().map(Reader::bytes).collect_vec(), room);
    let describe = |(reader, wanted, share): (&Reader, Wanted, usize)| {
        let files = listed(context, "attachments", reader.body.attachments.clone());
        Ok(OneOfSeveral {
            note: Summary::new(&reader.header, ""),
            portion: wanted.portion(reader, share)?,
            newer: wanted.newer,
            citation: citation(&reader.header),
            attachments: files
                .iter()
                .map(|file| without_content(context, file))
                .collect(),
        })
    };
    izip!(&readers, wanted, shares).map(describe).collect()
}

/// What is to be read of a note, and the later notes that may replace that.
struct Wanted {
    part: Part,
    newer: Vec<NewerNote>,
}

enum Part {
    Page(Cursor),
    Passages(Vec<usize>),
}

impl Wanted {
    /// A cursor goes on from where the call before started, whatever else is repeated with it.
    fn of(context: &Context, reader: &Reader, args: &Args) -> Result<Self> {
        let query = args.query.as_deref();
        let (part, leading_passage) = match (&args.cursor, query) {
            (Some(cursor), _) => (Part::Page(Cursor::parse(cursor)?), None),
            (None, Some(query)) if !query.trim().is_empty() => {
                let passages = reader.best_passages(context, query, None)?;
                let best = passages.first().copied();
                (Part::Passages(passages), best)
            }
            (None, _) => {
                let at = args.at.unwrap_or(0);
                let first = reader.record().passages_before(at);
                (Part::Page(Cursor::at(at)), Some(first))
            }
        };
        let newer = leading_passage.map_or(Ok(Vec::new()), |at| reader.newer(context, at));
        let newer = newer.unwrap_or_else(|error| {
            context.warn(format!(
                "Later notes were not looked for. {}",
                error.advice()
            ));
            Vec::new()
        });
        Ok(Self { part, newer })
    }

    fn portion(&self, reader: &Reader, room: usize) -> Result<Portion> {
        match &self.part {
            Part::Page(cursor) => reader.page(cursor, room),
            Part::Passages(passages) => reader.excerpt(passages),
        }
    }

    fn bytes_of_newer(&self) -> usize {
        self.newer.iter().map(NewerNote::bytes).sum()
    }
}

fn one(context: &Context, view: &View, args: Args) -> Result<Note> {
    let note = args.target.clone().find(context, view)?;
    let reader = Reader::open(context, view, note, args.format.unwrap_or_default())?;
    let room = if context.caller.is_person {
        usize::MAX
    } else {
        context.result_bytes()
    };
    let wanted = Wanted::of(context, &reader, &args)?;
    let portion = wanted.portion(&reader, room)?;
    let Reader { header, body, .. } = reader;

    let tags = listed(context, "tags", body.tags());
    let attachments = listed(context, "attachments", body.attachments.clone());
    let links = listed(context, "links", links::from(view, &body));
    let backlinks = listed(context, "backlinks", links::to(view, &header));
    let attachments = if args.include_attachments {
        let room = context.result_bytes().saturating_sub(portion.content.len());
        with_content(context, view, &header, &attachments, room)?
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
    Ok(Note {
        note: Summary::new(&header, snippet),
        portion,
        newer: wanted.newer,
        tags,
        attachments,
        links: links
            .into_iter()
            .map(|link| Link::new(view, link))
            .collect(),
        backlinks: backlinks
            .into_iter()
            .map(|note| Link::to_note(view, note))
            .collect(),
        citation: citation(&header),
        iphone_link: link(&header).map(|link| format!("mobile{link}")),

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
    view: &View,
    note: &Header,
    attachments: &[Attachment],
    room: usize,
) -> Result<Vec<NoteAttachment>> {
    let extractor = context.library.extractor();
    let deadline = Instant::now() + READING_TIME;
    let mut described = Vec::new();
    for attachment in attachments {
        let is_read = extractor.known(attachment).1.state != FileState::Pending;
        let content = if is_read || Instant::now() < deadline {
            context.library.content(view, note, attachment)?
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
    let is_picture = attachment.kind().is_picture();
    let leave_out = || {
        context.warn(format!(
            "The picture {:?} is left out. get-attachment gives it, by the id {}.",
            attachment.name, attachment.id
        ));
        Ok(None)
    };
    if !is_picture {
        return Ok(None);
    }
    if pictures.len() == MOST_PICTURES {
        return leave_out();
    }
    let Some((path, _)) = extractor.locate(&attachment.files) else {
        return Ok(None);
    };
    let Ok(picture) = extractor.picture(attachment.kind(), &path, 1)? else {
        return Ok(None);
    };
    let bytes: usize = pictures
        .iter()
        .chain([&picture])
        .map(|picture| picture.base64.len())
        .sum();
    if bytes > PICTURE_BYTES {
        return leave_out();
    }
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
                let truncated = url.len() > LONGEST_URL;
                url.truncate(url.floor_char_boundary(LONGEST_URL));
                Self {
                    url: Some(url),
                    truncated,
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
