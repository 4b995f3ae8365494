//! The notes that an output lists, in the order of their numbers on the screen.

use crate::tools::discover::entity_notes;
use crate::tools::read::{find_notes, list_checklist_items, list_notes, search_notes};

pub trait Numbered {
    fn ids(&self) -> Vec<&String>;
}

impl Numbered for search_notes::Output {
    fn ids(&self) -> Vec<&String> {
        self.results.iter().map(|hit| &hit.note.id).collect()
    }
}

impl Numbered for find_notes::Output {
    fn ids(&self) -> Vec<&String> {
        self.results.iter().map(|found| &found.note.id).collect()
    }
}

impl Numbered for list_notes::Output {
    fn ids(&self) -> Vec<&String> {
        self.notes.iter().map(|row| &row.note.id).collect()
    }
}

impl Numbered for list_checklist_items::Output {
    fn ids(&self) -> Vec<&String> {
        self.notes.iter().map(|note| &note.id).collect()
    }
}

impl Numbered for entity_notes::Output {
    fn ids(&self) -> Vec<&String> {
        self.results.iter().map(|found| &found.note.id).collect()
    }
}
