//! Tools that find and read notes, and those that only look at Notes.app.

pub mod find_notes;
pub mod get_attachment;
pub mod get_note;
pub mod get_selected_notes;
pub mod get_tables;
pub mod list_checklist_items;
pub mod list_folders;
pub mod list_notes;
pub mod list_tags;
pub mod overlay;
pub mod search_notes;
pub mod show_in_notes;
