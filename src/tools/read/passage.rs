//! For the web app's reader: where the passage at a place lies in what it shows. No assistant needs it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::library::{Library, Target};
use crate::tools::shared::content::{Format, Reader, passage_holding};
use crate::tools::shared::summary::InAttachment;
use crate::tools::{Caller, Context};

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    id: String,
    at: usize,
}

/// In the body, or else in an attachment.
#[derive(Default, Serialize, JsonSchema)]
pub struct Passage {
    /// These count the body's letters and digits, which no format adds or drops.
    start: usize,
    end: usize,
    attachment: Option<InAttachment>,
    text: Option<String>,
}

pub fn locate(library: &Library, Args { id, at }: Args) -> Result<Passage> {
    let context = Context::new(library, Caller::PROGRAM);
    let view = context.view()?;
    let note = Target::Id(id).find(&view)?;
    let reader = Reader::open(&context, &view, note, Format::Html)?;
    let passage = passage_holding(reader.record(), at)?;
    if let Some(file) = reader.record().attachment_of(passage) {
        return Ok(Passage {
            attachment: Some(InAttachment::new(
                file,
                (passage.page > 0).then_some(passage.page),
            )),
            text: Some(view.text(note)?[passage.span()].trim().to_owned()),
            ..Passage::default()
        });
    }
    let span = passage.span();
    Ok(Passage {
        start: reader.letters_before(span.start),
        end: reader.letters_before(span.end),
        ..Passage::default()
    })
}
