//! What a change or a backup must know of the whole store. It answers questions about hidden notes,
//! and hands out none of them, as a `View` hands out none to a reader.

use std::ops::Range;

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use super::Plan;
use super::plan::Hidden;
use crate::index::Commit;
use crate::note::{Folder, Header, Outline};

pub struct Census {
    /// Without the excluded folders.
    pub outline: Outline,
    hidden_folders: Vec<Folder>,
    notes: FxHashMap<String, Counted>,
    /// The ids of the notes, by the time of their creation.
    by_age: FxHashMap<Timestamp, Vec<String>>,
    hides_notes: bool,
}

struct Counted {
    header: Header,
    is_hidden: bool,
}

/// What was known of a note at an earlier time.
pub struct Earlier<'a> {
    pub id: &'a str,
    pub script_id: &'a str,
    pub title: &'a str,
    pub created: Timestamp,
    /// Another note was just as old, as those of one import are.
    pub had_twin: bool,
}

/// What has become of such a note.
pub enum Fate<'a> {
    Present(&'a Header),
    Hidden,
    /// With its header, unless it is hidden too.
    Locked(Option<&'a Header>),
    /// It is gone, and a locked note is as old, but so are others.
    PerhapsLocked,
    Gone,
}

impl Census {
    pub(super) fn new(commit: Option<&Commit>, plan: Plan) -> Self {
        let counted =
            |header: Header, is_hidden| (header.id.clone(), Counted { header, is_hidden });
        let records = commit.into_iter().flat_map(Commit::records);
        let mut notes: FxHashMap<_, _> = records
            .map(|own| counted(own.header.clone(), false))
            .collect();
        for id in &plan.remove {
            notes.remove(id);
        }
        let Hidden {
            folders,
            notes: hidden,
            trashed,
        } = plan.hidden;
        let hides_notes = !(hidden.is_empty() && trashed.is_empty());
        let changed = plan.put.into_iter().map(|note| note.header);
        notes.extend(changed.chain(trashed).map(|header| counted(header, false)));
        notes.extend(hidden.into_iter().map(|header| counted(header, true)));

        let mut by_age = FxHashMap::<Timestamp, Vec<String>>::default();
        for (id, note) in &notes {
            by_age
                .entry(note.header.created)
                .or_default()
                .push(id.clone());
        }
        Self {
            outline: plan.outline,
            hidden_folders: folders,
            notes,
            by_age,
            hides_notes,
        }
    }

    pub fn hides_notes(&self) -> bool {
        self.hides_notes
    }

    pub fn hides_folder(&self, id: &str) -> bool {
        self.hidden_folders.iter().any(|folder| folder.id == id)
    }

    /// Hidden notes and folders count.
    pub fn is_empty(&self, folder: &Folder) -> bool {
        let mut folders = self.outline.folders.iter().chain(&self.hidden_folders);
        let has_subfolder = folders.any(|other| other.parent_id.as_ref() == Some(&folder.id));
        !has_subfolder
            && self
                .notes
                .values()
                .all(|note| note.header.folder_id != folder.id)
    }

    /// The notes whose titles pass a test, with `None` for each hidden one.
    pub fn titled(&self, test: impl Fn(&str) -> bool) -> Vec<Option<&Header>> {
        let found = self.notes.values().filter(|note| test(&note.header.title));
        found
            .map(|note| (!note.is_hidden).then_some(&note.header))
            .collect()
    }

    /// The id, script id and age of the first note that was made in a period with this first line.
    pub fn made_within(
        &self,
        period: &Range<Timestamp>,
        first_line: &str,
        accepts: impl Fn(&str) -> bool,
    ) -> Option<(String, String, Timestamp)> {
        let has_the_title = |note: &Header| match note.title.strip_suffix('…') {
            Some(start) => first_line.starts_with(start),
            None => first_line == note.title,
        };
        let headers = self.notes.values().map(|note| &note.header);
        headers
            .filter(|note| period.contains(&note.created) && has_the_title(note))
            .filter(|note| accepts(&note.script_id))
            .min_by_key(|note| note.created)
            .map(|note| (note.id.clone(), note.script_id.clone(), note.created))
    }

    pub fn by_script_id(&self, script_id: &str) -> Option<&Header> {
        self.shown().find(|note| note.script_id == script_id)
    }

    fn shown(&self) -> impl Iterator<Item = &Header> {
        self.notes
            .values()
            .filter(|note| !note.is_hidden)
            .map(|note| &note.header)
    }

    /// A new note gets its identifier later. Locking gives a note a new one, and keeps only its title and dates.
    pub fn fate(&self, earlier: &Earlier) -> Fate<'_> {
        let ids = self.by_age.get(&earlier.created).into_iter().flatten();
        let as_old: Vec<&Counted> = ids.map(|id| &self.notes[id]).collect();
        let find =
            |test: &dyn Fn(&Header) -> bool| as_old.iter().copied().find(|note| test(&note.header));
        let age_tells = as_old.len() == 1 && !earlier.had_twin;
        let is_it_locked =
            |note: &Header| note.locked && (age_tells || note.title == earlier.title);
        let found = (self.notes.get(earlier.id))
            .or_else(|| find(&|note| note.script_id == earlier.script_id))
            .or_else(|| find(&is_it_locked));
        match found {
            Some(note) if note.header.locked => {
                Fate::Locked((!note.is_hidden).then_some(&note.header))
            }
            Some(note) if note.is_hidden => Fate::Hidden,
            Some(note) => Fate::Present(&note.header),
            None if find(&|note| note.locked).is_some() => Fate::PerhapsLocked,
            None => Fate::Gone,
        }
    }
}
