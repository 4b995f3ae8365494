//! The tools that find connections between notes.

pub mod bridge_notes;
pub mod entity_notes;
pub mod feed;
pub mod list_entities;
pub mod list_topics;
pub mod related_notes;
mod selection;
pub mod synthesize;

pub use selection::{NoteReference, PlaceAndLimit};

/// To four decimals. An assistant would pay for the rest.
fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1e4).round() / 1e4
}
