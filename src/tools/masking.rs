//! Puts the mask in place of each secret in a tool's result or error.
//!
//! A text belongs to the nearest object around it that has a note's id, and is searched for that
//! note's secrets. So one note's PIN does not hide another's price. Any other text is searched for all.

use std::cell::{Cell, OnceCell};

use serde_json::{Map, Value};

use super::admin::index_health;
use super::read::{get_attachment, get_note};
use super::{AnyTool, Reply};
use crate::base::error::{Code, Error, Result};
use crate::library::{Library, Mask};
use crate::secrets::{self, MASK, Values};

/// They give the secrets of the notes that they are asked for, unless the settings say never.
const READERS: [&str; 2] = [get_note::TOOL.name, get_attachment::TOOL.name];

/// Fields that hold no text of a note, and that a mask would only break.
const NOT_TEXT: [&str; 29] = [
    "id",
    "noteId",
    "noteIds",
    "appleScriptId",
    "link",
    "iphoneLink",
    "backup",
    "revision",
    "nextCursor",
    "folder",
    "account",
    "store",
    "dataDir",
    "created",
    "modified",
    "date",
    "first",
    "last",
    "lastSync",
    "state",
    "status",
    "match",
    "confidence",
    "type",
    "kind",
    "uti",
    "outcome",
    "change",
    "code",
];

pub struct Masking<'a> {
    tool: &'static dyn AnyTool,
    library: &'a Library,
    mask: Mask,
    of_all_notes: OnceCell<Values>,
    has_masked: Cell<bool>,
}

/// Whose text a value of the result is.
#[derive(Clone, Copy)]
enum Owner<'a> {
    Unknown,
    Note(&'a Values),
    /// The note that a reader was asked for.
    AskedFor,
}

impl<'a> Masking<'a> {
    /// A diff quotes secrets that the note no longer has, so those are taken down before the call.
    pub fn before(tool: &'static dyn AnyTool, library: &'a Library) -> Result<Self> {
        let mut mask = Mask::default();
        if tool.group().changes_something() && library.sync_text().is_ok() {
            mask.add_indexed(library)?;
        }
        Ok(Self {
            tool,
            library,
            mask,
            of_all_notes: OnceCell::new(),
            has_masked: Cell::new(false),
        })
    }

    pub fn apply(mut self, outcome: Result<Reply<Value>>) -> Result<Reply<Value>> {
        let result = outcome.as_ref().ok().map(|reply| &reply.output);
        self.learn_secrets(result)
            .map_err(|error| self.withheld(error))?;
        match outcome {
            Ok(reply) => Ok(self.in_reply(reply)),
            Err(error) => Err(self.in_error(error)),
        }
    }

    fn learn_secrets(&mut self, result: Option<&Value>) -> Result<()> {
        self.mask.add_indexed(self.library)?;
        // That tool names the notes that the index has yet to take in.
        if self.tool.name() == index_health::TOOL.name || self.library.is_index_stuck() {
            for id in result.map(super::logging::ids_in).unwrap_or_default() {
                self.mask.add_stored(self.library, id)?;
            }
        }
        Ok(())
    }

    /// What cannot be masked is not given.
    fn withheld(&self, error: Error) -> Error {
        if !self.tool.group().changes_something() {
            return error;
        }
        Error::new(
            Code::OutcomeUnknown,
            format!(
                "Outcome unknown: the result could not be searched for secrets. {}",
                error.cause
            ),
            "Look at the note before you try again.",
        )
    }

    fn in_reply(&self, mut reply: Reply<Value>) -> Reply<Value> {
        let gives_secrets = READERS.contains(&self.tool.name()) && !self.library.conceals();
        match &mut reply.output {
            Value::Object(fields) => self.in_object(fields, Owner::Unknown, gives_secrets),
            other => self.in_value(other, Owner::Unknown),
        }
        for warning in &mut reply.warnings {
            self.in_text(warning, Owner::Unknown);
        }
        if self.has_masked.get() {
            reply.warnings.push(self.remark());
        }
        if self.library.conceals() && !std::mem::take(&mut reply.pictures).is_empty() {
            let remark = "Pictures cannot be masked, so with secrets = \"never\" none is given.";
            reply.warnings.push(remark.into());
        }
        reply
    }

    fn in_error(&self, mut error: Error) -> Error {
        self.in_text(&mut error.cause, Owner::Unknown);
        self.in_text(&mut error.next_step, Owner::Unknown);
        if self.has_masked.get() {
            error.next_step = format!("{} {}", error.next_step, self.remark());
        }
        error
    }

    fn remark(&self) -> String {
        let way_to_it = if self.library.conceals() {
            "No tool gives it. The user can open the note."
        } else {
            "get-note has it, or get-attachment for a file: read it only if the user asks for it."
        };
        format!("{MASK} stands for a password, code or the like. {way_to_it}")
    }

    fn in_value(&self, value: &mut Value, owner: Owner) {
        match value {
            Value::String(text) => self.in_text(text, owner),
            Value::Array(items) => items.iter_mut().for_each(|item| self.in_value(item, owner)),
            Value::Object(fields) => self.in_object(fields, owner, false),
            _ => {}
        }
    }

    fn in_object(&self, fields: &mut Map<String, Value>, outer: Owner, is_asked_for: bool) {
        let mut ids = ["noteId", "id"]
            .iter()
            .filter_map(|name| fields.get(*name)?.as_str());
        let own = ids
            .find(|id| self.mask.is_note(id))
            .map(|id| self.mask.of_note(id));
        let owner = match &own {
            _ if is_asked_for => Owner::AskedFor,
            Some(values) => Owner::Note(values),
            None => outer,
        };
        for (name, value) in fields
            .iter_mut()
            .filter(|(name, _)| !NOT_TEXT.contains(&name.as_str()))
        {
            match value {
                // Several notes that were asked for at once.
                Value::Array(notes) if is_asked_for && name == "notes" => {
                    let notes = notes.iter_mut().filter_map(Value::as_object_mut);
                    notes.for_each(|note| self.in_object(note, owner, true));
                }
                _ => self.in_value(value, owner),
            }
        }
    }

    fn in_text(&self, text: &mut String, owner: Owner) {
        // A concealing view has covered all that is read. To mask an echoed argument would confirm it.
        let is_covered = self.library.conceals() && !self.tool.group().changes_something();
        let covered = match owner {
            Owner::AskedFor => return,
            Owner::Note(values) if !values.is_empty() => values.covered_in_excerpt(text),
            Owner::Unknown if !is_covered => self
                .of_all_notes
                .get_or_init(|| self.mask.of_all_notes())
                .covered(text),
            Owner::Note(_) | Owner::Unknown => text.clone(),
        };
        let masked = secrets::with_masks(&covered);
        if masked != *text {
            *text = masked.into_owned();
            self.has_masked.set(true);
        }
    }
}
