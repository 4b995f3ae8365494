//! Tools that look after the index and the set-up.

pub mod doctor;
pub mod index_health;
pub mod index_notes;
