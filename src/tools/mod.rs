//! The tools, one in each file, and the table through which every front end calls them.

pub mod admin;
mod arguments;
mod assistant;
mod context;
pub mod discover;
mod logging;
mod masking;
pub mod read;
mod schema;
pub mod shared;
mod tool;
mod toolbox;
pub mod write;

pub use assistant::Assistant;
pub use context::{Caller, Context};
pub use logging::log_call;
pub use schema::ObjectSchema;
pub use tool::{AnyTool, ErrorReply, Group, Needs, Reply, Tool, to_json};
pub use toolbox::Toolbox;

/// In the order in which clients list them.
const TOOLS: &[&dyn AnyTool] = &[
    &read::search_notes::TOOL,
    &read::find_notes::TOOL,
    &read::get_note::TOOL,
    &read::list_notes::TOOL,
    &read::list_folders::TOOL,
    &read::list_tags::TOOL,
    &read::get_tables::TOOL,
    &read::list_checklist_items::TOOL,
    &read::get_attachment::TOOL,
    &discover::related_notes::TOOL,
    &discover::bridge_notes::TOOL,
    &discover::list_topics::TOOL,
    &discover::list_entities::TOOL,
    &discover::entity_notes::TOOL,
    &discover::feed::TOOL,
    &discover::synthesize::TOOL,
    &admin::index_notes::TOOL,
    &admin::index_health::TOOL,
    &admin::doctor::TOOL,
    &read::show_in_notes::TOOL,
    &read::get_selected_notes::TOOL,
    &write::create_note::TOOL,
    &write::append_note::TOOL,
    &write::edit_note::TOOL,
    &write::update_note::TOOL,
    &write::move_notes::TOOL,
    &write::tag_notes::TOOL,
    &write::create_folder::TOOL,
    &write::backup_note::TOOL,
    &write::restore_note::TOOL,
    &write::undo_changes::TOOL,
    &write::save_attachment::TOOL,
    &write::export_notes::TOOL,
    &write::delete_notes::TOOL,
    &write::delete_folder::TOOL,
];

#[cfg(test)]
mod tests;
