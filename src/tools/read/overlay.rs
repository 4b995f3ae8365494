//! What the web app's reader lays over a note: the line that was found, colours, and room for pictures.
//! No assistant needs it. Places count the body's letters and digits, which no format adds or drops.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::extract::{Extractor, Region};
use crate::library::{Library, Target};
use crate::note::{Attachment, AttachmentKind, Coloured};
use crate::search::found_line::{self, FoundLine};
use crate::tools::shared::content::{Format, Reader};
use crate::tools::shared::summary::InAttachment;
use crate::tools::{Caller, Context};

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    id: String,
    /// Of a hit or a quotation.
    at: Option<usize>,
    /// The words that matched.
    #[serde(default)]
    words: Vec<String>,
    /// Whether `at` is the place of the line itself, and not that of its passage.
    #[serde(default)]
    exact: bool,
    /// The key of the line that was found before. The note may have changed since.
    key: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Overlay {
    found: Option<Found>,
    colours: Vec<Coloured>,
    pictures: Vec<PictureSize>,
}

/// In the body, or else in an attachment.
#[derive(Serialize, JsonSchema)]
struct Found {
    key: u32,
    text: String,
    letters: Option<Range<usize>>,
    attachment: Option<InAttachment>,
    /// Where it stands on the page of a PDF.
    regions: Vec<Region>,
}

#[derive(Serialize, JsonSchema)]
struct PictureSize {
    id: String,
    width: u32,
    height: u32,
}

pub fn of(library: &Library, args: Args) -> Result<Overlay> {
    let context = Context::new(library, Caller::PROGRAM);
    let view = context.view()?;
    let note = Target::Id(args.id.clone()).find(&view)?;
    let reader = Reader::open(&context, &view, note, Format::Html)?;
    let (record, text) = (reader.record(), view.text(note)?);
    let line = match args.key {
        _ if reader.header.locked => None,
        Some(key) => found_line::again(record, &text, key, args.at.unwrap_or(0)),
        None => found_line::near(record, &text, args.at, &args.words, args.exact),
    };
    let extractor = library.extractor();
    let found = line.map(|line| describe(&reader, extractor, line, &text, &args.words));
    let files = reader.body.attachments.iter();
    Ok(Overlay {
        found: found.transpose()?,
        pictures: files
            .filter_map(|file| picture_size(extractor, file))
            .collect(),
        colours: reader.body.colours,
    })
}

fn describe(
    reader: &Reader,
    extractor: &Extractor,
    line: FoundLine,
    text: &str,
    words: &[String],
) -> Result<Found> {
    let FoundLine { span, passage, key } = line;
    let (file, text) = (reader.record().attachment_of(&passage), &text[span.clone()]);
    let page = (passage.page > 0).then_some(passage.page);
    let pdf = file.filter(|own| own.kind == AttachmentKind::Pdf);
    let regions = match pdf.and_then(|own| extractor.locate(&own.files)).zip(page) {
        Some(((path, _), page)) => extractor.regions(&path, page as usize, text, words)?,
        None => Vec::new(),
    };
    let letters = || reader.letters_before(span.start)..reader.letters_before(span.end);
    Ok(Found {
        key,
        text: text.to_owned(),
        letters: file.is_none().then(letters),
        attachment: file.map(|own| InAttachment::new(own, page)),
        regions,
    })
}

fn picture_size(extractor: &Extractor, file: &Attachment) -> Option<PictureSize> {
    let (path, _) = extractor
        .locate(&file.files)
        .filter(|_| file.kind().is_picture())?;
    let (width, height) = crate::extract::picture_size(&path)?;
    let id = file.id.clone();
    Some(PictureSize { id, width, height })
}
