use std::time::{Duration, Instant};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::get_attachment::{described, text_of};
use super::summary::{citation, joined, summary};
use super::target::by_id;
use super::{Context, Group, Target, Tool, arguments, page};
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::note::{AttachmentKind, Body, Header, LinkTarget};
use crate::store::is_script_id;
use crate::write::PARTIAL;

pub const TOOL: Tool = Tool {
    name: "get-note",
    title: "Read a note",
    description: "Read one note by id or title, with its tags, attachments, links and backlinks. A long note goes on at nextCursor. \
        A locked note gives only its title and dates.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "summary content:string nextCursor:string tags:array attachments:array links:array backlinks:array citation:string revision:string appleScriptId:string",
    run,
};

const MOST_LISTED: usize = 40;
const LONGEST_URL: usize = 2000;
const MOST_PICTURES: usize = 4;
/// Files that the index has yet to read stay `pending` after this.
const READING_TIME: Duration = Duration::from_secs(10);

#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    #[serde(flatten)]
    pub target: Target,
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

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        target,
        format,
        cursor,
        include_attachments,
    } = arguments::parse(arguments)?;
    let view = context.view()?;
    let note = target.find_for(&view, context.caller)?;
    let (header, body) = context.library.read(&view, note)?;
    let whole = match format {
        None | Some(Format::Markdown) => body.to_markdown(),
        Some(Format::Text) => body.to_text().trim_matches('\n').to_owned(),
        Some(Format::Html) => body.to_html(),
    };
    let (content, next_cursor) = page::stretch(
        &whole,
        cursor.as_deref(),
        if context.caller.is_person {
            usize::MAX
        } else {
            context.result_bytes()
        },
    )?;

    let links = links(&view, &body);
    let backlinks = backlinks(&view, &header);
    let tags = body.tags();
    let lists = [
        ("tags", tags.len()),
        ("attachments", body.attachments.len()),
        ("links", links.len()),
        ("backlinks", backlinks.len()),
    ];
    for (name, count) in lists.into_iter().filter(|(_, count)| *count > MOST_LISTED) {
        context.warn(format!("Only {MOST_LISTED} of the {count} {name} are listed. The content shows every tag, attachment and link; find-notes finds every mention."));
    }
    let room = include_attachments.then(|| context.result_bytes().saturating_sub(content.len()));
    let more = json!({
        "content": content,
        "nextCursor": next_cursor,
        "tags": tags[..tags.len().min(MOST_LISTED)],
        "attachments": attachments(context, &body, room)?,
        "links": links[..links.len().min(MOST_LISTED)],
        "backlinks": backlinks[..backlinks.len().min(MOST_LISTED)],
        "citation": citation(&header),
        "iphoneLink": (!is_script_id(&header.id)).then(|| format!("mobile{}", header.link())),
        "revision": format!("{}{}", if next_cursor.is_some() { PARTIAL } else { "" }, body.revision(&header)),
        "appleScriptId": header.script_id,
    });
    Ok(summary(
        &header,
        if header.locked {
            ""
        } else {
            &view.record(note).snippet
        },
        more,
    ))
}

/// With `room`, their text too, which shares that many bytes.
fn attachments(context: &Context, body: &Body, room: Option<usize>) -> Result<Vec<Value>> {
    let extractor = &context.library.extractor();
    let listed = &body.attachments[..body.attachments.len().min(MOST_LISTED)];
    let deadline = Instant::now() + READING_TIME;
    let one = |attachment| {
        let known = || extractor.known(attachment).1;
        let Some(room) = room else {
            return Ok(described(extractor, attachment, &known()));
        };
        let content = if Instant::now() < deadline {
            extractor.content(attachment)?
        } else {
            known()
        };
        let text = text_of(attachment, &content, None);
        let (start, more) = page::stretch(&text, None, room / listed.len())?;
        let is_picture = matches!(
            attachment.kind(),
            AttachmentKind::Image | AttachmentKind::Drawing
        );
        let mut pictures = context.pictures.borrow_mut();
        let file = extractor
            .locate(&attachment.files)
            .filter(|_| is_picture && pictures.len() < MOST_PICTURES);
        let picture = file
            .map(|(path, _)| extractor.picture(attachment.kind(), &path, 1))
            .transpose()?
            .and_then(Result::ok);
        let number = picture.map(|picture| {
            pictures.push(picture);
            pictures.len()
        });
        let rest = more.map(|_| "get-attachment gives the rest.");
        Ok(joined(
            described(extractor, attachment, &content),
            json!({ "text": (!start.is_empty()).then_some(start), "more": rest, "picture": number }),
        ))
    };
    listed.iter().map(one).collect()
}

/// A link to a note outside the view is shown like a link to one that is gone.
fn links(view: &View, body: &Body) -> Vec<Value> {
    let targets = body.links();
    let wants_titles = targets
        .iter()
        .any(|target| matches!(target, LinkTarget::Title(_)));
    let live = view
        .notes()
        .filter(|(_, record)| wants_titles && !record.header.trashed);
    let titled = live
        .map(|(note, record)| (record.header.title.trim().to_lowercase(), note))
        .into_group_map();
    let describe = |target: LinkTarget| match target {
        LinkTarget::Url(url) => json!({ "url": url[..url.floor_char_boundary(LONGEST_URL)] }),
        LinkTarget::Note(id) => by_id(view, &id).map_or_else(
            || json!({ "id": id, "missing": true }),
            |note| reference(view, note),
        ),
        LinkTarget::Title(title) => titled.get(&title.to_lowercase()).map_or_else(
            || json!({ "title": title, "missing": true }),
            |notes| reference(view, notes[0]),
        ),
    };
    targets.into_iter().map(describe).collect()
}

fn backlinks(view: &View, note: &Header) -> Vec<Value> {
    let linking = view.notes().filter(|(_, record)| {
        record.links.iter().any(|link| link.leads_to(note))
            && !record.header.trashed
            && record.header.id != note.id
    });
    linking.map(|(other, _)| reference(view, other)).collect()
}

fn reference(view: &View, note: NoteNumber) -> Value {
    let header = &view.record(note).header;
    json!({ "id": header.id, "title": header.title })
}
