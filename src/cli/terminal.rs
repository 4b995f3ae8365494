//! Runs the commands that mirror a tool.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::commands::ToolCommand;
use super::numbered::Numbered;
use super::printout::{Printout, Style};
use super::progress::Bar;
use super::show::{self, connections, hits, notes, upkeep};
use crate::base::error::{Error, Result};
use crate::library::Library;
use crate::tools::admin::{doctor, index_health, index_notes};
use crate::tools::discover::{
    bridge_notes, entity_notes, feed, list_entities, list_topics, related_notes, synthesize,
};
use crate::tools::read::{
    find_notes, get_note, list_checklist_items, list_folders, list_notes, list_tags, search_notes,
    show_in_notes,
};
use crate::tools::shared::NoArgs;
use crate::tools::shared::filters::{PlaceArgs, TargetArgs};
use crate::tools::shared::page::PageArgs;
use crate::tools::shared::summary::Summary;
use crate::tools::write::export_notes;
use crate::tools::{Caller, Reply, Tool};

pub struct Terminal<'a> {
    pub library: &'a Library,
    pub style: Style,
}

impl Terminal<'_> {
    pub fn run(&self, command: ToolCommand) -> Result<Printout> {
        match command {
            ToolCommand::Index(args) => self.show(&index_notes::TOOL, &args, upkeep::indexed),
            ToolCommand::Search {
                words,
                options,
                fast,
            } => {
                let args = search_notes::Args {
                    rerank: fast.then_some(false),
                    query: words.join(" "),
                    ..options
                };
                self.list(&search_notes::TOOL, &args, hits::search)
            }
            ToolCommand::Find(args) => self.list(&find_notes::TOOL, &args, hits::find),
            ToolCommand::Get {
                words,
                place,
                format,
                query,
            } => {
                let args = get_note::Args {
                    target: target(&words, place),
                    format,
                    query,
                    ..Default::default()
                };
                self.show(&get_note::TOOL, &args, notes::note)
            }
            ToolCommand::Open { words } => {
                let args = show_in_notes::Args {
                    id: words.join(" "),
                    separately: false,
                };
                self.show(&show_in_notes::TOOL, &args, |_| Vec::new())
            }
            ToolCommand::Todos {
                words,
                filters,
                all,
                page,
            } => {
                let args = list_checklist_items::Args {
                    id: None,
                    query: words.join(" "),
                    filters,
                    done: (!all).then_some(false),
                    page,
                };
                self.list(&list_checklist_items::TOOL, &args, notes::todos)
            }
            ToolCommand::List(args) => self.list(&list_notes::TOOL, &args, notes::list),
            ToolCommand::Folders(args) => self.show(&list_folders::TOOL, &args, notes::folders),
            ToolCommand::Tags(place) => {
                let args = list_tags::Args {
                    place,
                    ..Default::default()
                };
                self.show(&list_tags::TOOL, &args, notes::tags)
            }
            ToolCommand::Related { words, within } => {
                let args = related_notes::Args {
                    target: target(&words, within.place),
                    limit: within.limit,
                    detail: Default::default(),
                };
                self.show(&related_notes::TOOL, &args, connections::related)
            }
            ToolCommand::Bridges(args) => {
                self.show(&bridge_notes::TOOL, &args, connections::bridges)
            }
            ToolCommand::Topics(args) => self.show(&list_topics::TOOL, &args, connections::topics),
            ToolCommand::Entities { words, within } if words.is_empty() => {
                let args = list_entities::Args {
                    query: None,
                    within,
                    cursor: None,
                };
                self.show(&list_entities::TOOL, &args, connections::entities)
            }
            ToolCommand::Entities { words, within } => {
                let page = PageArgs {
                    limit: within.limit,
                    cursor: None,
                };
                let args = entity_notes::Args {
                    entity: words.join(" "),
                    place: within.place,
                    page,
                    detail: Default::default(),
                };
                self.list(&entity_notes::TOOL, &args, connections::entity_notes)
            }
            ToolCommand::Feed(args) => self.show(&feed::TOOL, &args, connections::feed),
            ToolCommand::Synthesize { words, also, place } => {
                let args = synthesize::Args {
                    query: words.join(" "),
                    also,
                    place,
                };
                self.show(&synthesize::TOOL, &args, connections::synthesis)
            }
            ToolCommand::Status => self.show(&index_health::TOOL, &NoArgs {}, upkeep::status),
            ToolCommand::Export(args) => self.show(&export_notes::TOOL, &args, upkeep::exported),
        }
    }

    pub fn doctor(&self, args: &doctor::Args) -> Result<Printout> {
        let reply = self.call(&doctor::TOOL, args)?;
        let printout = self.render(&reply, |report| show::setup::checks(&report.checks))?;
        Ok(printout.failed_unless(reply.output.healthy))
    }

    pub fn show<Args, Output>(
        &self,
        tool: &Tool<Args, Output>,
        args: &Args,
        lines: fn(&Output) -> Vec<String>,
    ) -> Result<Printout>
    where
        Args: Serialize + DeserializeOwned + JsonSchema,
        Output: Serialize,
    {
        self.render(&self.call(tool, args)?, lines)
    }

    /// As `show`, and a later command can name a row by its number.
    fn list<Args, Output>(
        &self,
        tool: &Tool<Args, Output>,
        args: &Args,
        lines: fn(&Output) -> Vec<String>,
    ) -> Result<Printout>
    where
        Args: Serialize + DeserializeOwned + JsonSchema,
        Output: Serialize + Numbered,
    {
        let reply = self.call(tool, args)?;
        self.library.remember_rows(reply.output.ids());
        self.render(&reply, lines)
    }

    /// The notes that a title may mean become a numbered list.
    fn with_numbered_candidates(&self, mut error: Error) -> Error {
        if error.candidates.is_empty() || self.style == Style::Json {
            return error;
        }
        if let Ok(view) = self.library.view() {
            let found = error.candidates.iter().filter_map(|id| view.number_of(id));
            let candidates: Vec<Summary> =
                found.map(|note| Summary::of(view.record(note))).collect();
            self.library
                .remember_rows(candidates.iter().map(|note| &note.id));
            error.next_step = notes::candidates(&candidates).join("\n");
        }
        error
    }

    pub fn call<Args, Output>(
        &self,
        tool: &Tool<Args, Output>,
        args: &Args,
    ) -> Result<Reply<Output>>
    where
        Args: Serialize + DeserializeOwned + JsonSchema,
    {
        let bar = Bar::default();
        let person = Caller {
            is_person: true,
            // Whoever types a change means it.
            may_share: true,
            progress: &|progress| bar.show(progress),
        };
        tool.call(self.library, person, args)
            .map_err(|error| self.with_numbered_candidates(error))
    }

    pub fn render<Output: Serialize>(
        &self,
        reply: &Reply<Output>,
        lines: fn(&Output) -> Vec<String>,
    ) -> Result<Printout> {
        let text = match self.style {
            Style::Json => format!("{:#}\n", reply.to_json()?),
            Style::ForPeople => show::text(lines(&reply.output), &reply.warnings),
        };
        Ok(text.into())
    }
}

fn target(words: &[String], place: PlaceArgs) -> TargetArgs {
    TargetArgs {
        id: None,
        title: Some(words.join(" ")),
        place,
    }
}
