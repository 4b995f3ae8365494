//! Tools that change notes and folders, or write files.

pub mod append_note;
pub mod backup_note;
pub mod create_folder;
pub mod create_note;
pub mod delete_folder;
pub mod delete_notes;
pub mod edit_note;
pub mod export_notes;
pub mod move_notes;
pub mod restore_note;
pub mod save_attachment;
pub mod tag_notes;
pub mod undo_changes;
pub mod update_note;
