//! The table of tools. Every front end calls tools through a `Toolbox`, which enforces `--allow`.

mod append_note;
mod arguments;
mod backup_note;
mod bridge_notes;
mod changes;
mod connections;
mod create_folder;
mod create_note;
mod delete_folder;
mod delete_notes;
pub mod doctor;
mod entity_notes;
pub mod export_notes;
pub mod feed;
pub mod find_notes;
mod get_attachment;
pub mod get_note;
mod get_selected_notes;
mod get_tables;
mod index_health;
pub mod index_notes;
mod list_checklist_items;
mod list_entities;
pub mod list_folders;
pub mod list_notes;
mod list_tags;
pub mod list_topics;
mod move_notes;
mod page;
mod related_notes;
mod restore_note;
mod save_attachment;
pub mod search_notes;
mod show_in_notes;
mod summary;
mod synthesize;
mod target;
mod update_note;

pub use connections::Within;
pub use page::Page;
pub use target::Target;

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::base::error::{Code, Error, Result};
use crate::extract::Picture;
use crate::index::View;
use crate::library::Library;
use crate::model::Embedder;
use crate::write::Editor;

const TOOLS: &[Tool] = &[
    search_notes::TOOL,
    find_notes::TOOL,
    get_note::TOOL,
    list_notes::TOOL,
    list_folders::TOOL,
    list_tags::TOOL,
    get_tables::TOOL,
    list_checklist_items::TOOL,
    get_attachment::TOOL,
    related_notes::TOOL,
    bridge_notes::TOOL,
    list_topics::TOOL,
    list_entities::TOOL,
    entity_notes::TOOL,
    feed::TOOL,
    synthesize::TOOL,
    index_notes::TOOL,
    index_health::TOOL,
    doctor::TOOL,
    show_in_notes::TOOL,
    get_selected_notes::TOOL,
    create_note::TOOL,
    append_note::TOOL,
    update_note::TOOL,
    move_notes::TOOL,
    create_folder::TOOL,
    backup_note::TOOL,
    restore_note::TOOL,
    save_attachment::TOOL,
    export_notes::TOOL,
    delete_notes::TOOL,
    delete_folder::TOOL,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Read,
    App,
    /// It only adds, or moves. `repeatable` means that a second call changes nothing more.
    Write {
        repeatable: bool,
    },
    /// Also of the group `write`, but it replaces what was there.
    Rewrite,
    Destructive,
}

impl Group {
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::App => "app",
            Self::Write { .. } | Self::Rewrite => "write",
            Self::Destructive => "destructive",
        }
    }
}

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub group: Group,
    pub schema: fn() -> Map<String, Value>,
    /// The main fields of its result, as `name:type`. `summary` stands for those of a note's summary.
    output: &'static str,
    run: fn(&Context, Value) -> Result<Value>,
}

impl Tool {
    /// Open, and with nothing required: clients discard a result that has a field more or less.
    pub fn output_schema(&self) -> Map<String, Value> {
        const SUMMARY: &str = "id:string title:string folder:string account:string created:string modified:string link:string snippet:string";
        let fields = format!("{} warnings:array", self.output.replace("summary", SUMMARY));
        let fields = fields.split(' ').filter_map(|field| field.split_once(':'));
        let properties = fields
            .map(|(name, kind)| (name.to_owned(), json!({ "type": kind })))
            .collect();
        Map::from_iter([
            ("type".into(), json!("object")),
            ("properties".into(), Value::Object(properties)),
        ])
    }
}

pub struct Reply {
    pub value: Value,
    pub pictures: Vec<Picture>,
}

impl Reply {
    /// For front ends that have no other place for pictures.
    pub fn into_json(mut self) -> Value {
        if !self.pictures.is_empty() {
            self.value["images"] = json!(self.pictures);
        }
        self.value
    }
}

/// How far a long call has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Reading,
    Downloading,
    Embedding,
    Exporting,
}

/// Who is calling.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    /// A person at a terminal can wait, and may write where they like.
    pub is_person: bool,
    /// Returns whether the caller still wants the result.
    pub progress: &'a dyn Fn(Progress) -> bool,
}

impl Caller<'_> {
    pub const PROGRAM: Caller<'static> = Caller {
        is_person: false,
        progress: &|_| true,
    };
}

struct Context<'a> {
    library: &'a Library,
    caller: Caller<'a>,
    warnings: RefCell<Vec<String>>,
    pictures: RefCell<Vec<Picture>>,
}

impl<'a> Context<'a> {
    fn new(library: &'a Library, caller: Caller<'a>) -> Self {
        Self {
            library,
            caller,
            warnings: RefCell::default(),
            pictures: RefCell::default(),
        }
    }

    /// `None` while there is no model, or nothing to compare a query with.
    fn embedder(&self, view: &View) -> Result<Option<Arc<Embedder>>> {
        match (view.coverage().embedded > 0).then(|| self.library.models().get(view.model)) {
            Some(Err(error)) if error.code == Code::ModelUnavailable => Ok(None),
            other => other.transpose(),
        }
    }

    /// Its warnings go into the result.
    fn view(&self) -> Result<View> {
        self.library
            .view()
            .inspect(|view| self.warnings.borrow_mut().extend_from_slice(&view.warnings))
    }

    fn editor(&self) -> Result<Editor<'_>> {
        Editor::open(self.library, &self.warnings)
    }

    fn result_bytes(&self) -> usize {
        self.library.settings().result_bytes
    }

    fn list_limit(&self) -> usize {
        self.library.settings().list_limit
    }

    fn warn(&self, warning: impl Into<String>) {
        self.warnings.borrow_mut().push(warning.into());
    }

    fn now(&self) -> jiff::ZonedDateTime {
        (self.library.clock)()
    }
}

#[derive(Clone)]
pub struct Toolbox {
    allowed: Vec<&'static Tool>,
}

impl Toolbox {
    pub fn everything() -> Self {
        Self {
            allowed: TOOLS.iter().collect(),
        }
    }

    /// `names` are groups and tools. `write` includes `read` and `app`.
    pub fn allowing(names: &[String]) -> Result<Self> {
        const GROUPS: [&str; 5] = ["read", "app", "write", "destructive", "all"];
        let names = names
            .iter()
            .map(|name| name.to_lowercase())
            .filter(|name| !name.is_empty())
            .collect_vec();
        let valid = || GROUPS.into_iter().chain(TOOLS.iter().map(|tool| tool.name));
        if let Some(unknown) = names.iter().find(|name| !valid().contains(name.as_str())) {
            return Err(Error::new(
                Code::InvalidSettings,
                format!("There is no tool or group {unknown:?} to allow."),
                format!("Use any of: {}.", valid().join(", ")),
            ));
        }
        let allows = |name: &str, tool: &Tool| {
            [tool.name, tool.group.name(), "all"].contains(&name)
                || (name == "write" && tool.group != Group::Destructive)
        };
        Ok(Self {
            allowed: TOOLS
                .iter()
                .filter(|tool| names.iter().any(|name| allows(name, tool)))
                .collect(),
        })
    }

    pub fn tools(&self) -> &[&'static Tool] {
        &self.allowed
    }

    pub fn has(&self, name: &str) -> bool {
        self.allowed.iter().any(|tool| tool.name == name)
    }

    pub fn switched_off(&self) -> impl Iterator<Item = &'static str> {
        TOOLS
            .iter()
            .map(|tool| tool.name)
            .filter(|name| !self.has(name))
    }

    pub fn call(
        &self,
        library: &Library,
        caller: Caller,
        name: &str,
        arguments: Value,
    ) -> Result<Reply> {
        let Some(tool) = self.allowed.iter().find(|tool| tool.name == name) else {
            return Err(match self.switched_off().contains(name) {
                true => Error::new(
                    Code::NotAllowed,
                    format!("The tool {name} is switched off."),
                    format!(
                        "The user can add it to this server's arguments, as in --allow read,app,{name}."
                    ),
                ),
                false => Error::new(
                    Code::NotFound,
                    "There is no such tool.",
                    format!(
                        "The tools are: {}.",
                        self.allowed.iter().map(|tool| tool.name).join(", ")
                    ),
                ),
            });
        };
        let arguments = arguments::checked(arguments, &(tool.schema)())?;
        let context = Context::new(library, caller);
        let outcome = catch_unwind(AssertUnwindSafe(|| (tool.run)(&context, arguments)));
        let mut value =
            outcome.unwrap_or_else(|_| Err(Error::internal(format!("{name} failed"))))?;
        value["warnings"] = context.warnings.into_inner().into_iter().unique().collect();
        let value = summary::without_blanks(value);
        #[cfg(test)]
        tests::assert_conforms(tool, &value);
        Ok(Reply {
            value,
            pictures: context.pictures.into_inner(),
        })
    }
}

#[cfg(test)]
mod tests;
