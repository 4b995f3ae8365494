//! The secrets that one call may have come across, to be covered in what it says.

use rustc_hash::FxHashMap;

use super::Library;
use crate::base::error::Result;
use crate::index::View;
use crate::note::{Body, Header, Role};
use crate::secrets::{self, Values};

#[derive(Default)]
pub struct Mask {
    views: Vec<View>,
    /// By the id of their note.
    secrets: FxHashMap<String, Vec<String>>,
}

impl Mask {
    pub fn of(view: &View) -> Result<Self> {
        let mut mask = Self::default();
        mask.add(view.clone())?;
        Ok(mask)
    }

    /// Takes in the notes as of the last sync, if there was one.
    pub fn add_indexed(&mut self, library: &Library) -> Result<()> {
        match library.syncer.last() {
            Some(synced) => self.add(library.view_of(&synced)),
            None => Ok(()),
        }
    }

    fn add(&mut self, view: View) -> Result<()> {
        for (id, own) in view.secrets()? {
            let known = self.secrets.entry(id).or_default();
            if *known != own {
                known.extend(own);
            }
        }
        self.views.push(view);
        Ok(())
    }

    /// Takes in a note as the store has it, for when the index may be behind.
    pub fn add_stored(&mut self, library: &Library, id: &str) -> Result<()> {
        let Some(note) = library.store().note(id)? else {
            return Ok(());
        };
        let body = note.body().unwrap_or_default().searchable().text;
        let text = if body.is_empty() {
            note.header.title
        } else {
            body
        };
        let known = self.secrets.entry(id.to_owned()).or_default();
        known.extend(secrets::found_without_vectors(&text));
        Ok(())
    }

    pub fn is_note(&self, id: &str) -> bool {
        self.secrets.contains_key(id) || self.views.iter().any(|view| view.number_of(id).is_some())
    }

    pub fn of_note(&self, id: &str) -> Values {
        self.secrets.get(id).into_iter().flatten().collect()
    }

    pub fn of_all_notes(&self) -> Values {
        self.secrets.values().flatten().collect()
    }
}

/// Covers in a note from the store what the view conceals of it.
pub fn conceal(view: &View, header: &mut Header, body: &mut Body) {
    let Some(values) = view
        .number_of(&header.id)
        .and_then(|note| view.concealed_in(note))
    else {
        return;
    };
    let cover = |text: &mut String| *text = values.covered_in_excerpt(text);
    cover(&mut header.title);
    for span in body.spans_mut() {
        cover(&mut span.text);
        if let Role::Link(url) = &mut span.role {
            cover(url);
        }
    }
    for attachment in &mut body.attachments {
        cover(&mut attachment.name);
        cover(&mut attachment.recognised);
        attachment.url.iter_mut().for_each(cover);
    }
}
