//! A commit as if its secrets had never been typed. A search of it cannot tell a right guess from a wrong one.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Commit, NoteNumber, Occurrence, Record, Secrets, VectorReader};
use crate::base::error::Result;
use crate::note::LinkTarget;
use crate::secrets::{self, Values};

pub struct Concealed {
    pub notes: FxHashMap<NoteNumber, ConcealedNote>,
    /// Where the words of secrets stand.
    places: FxHashSet<(NoteNumber, u32)>,
    /// Of the vectors that were made from a secret. A guess would be closer to them if right.
    pub keys: FxHashSet<u64>,
    /// Without those.
    pub reader: Arc<VectorReader>,
}

pub struct ConcealedNote {
    pub record: Record,
    pub values: Values,
}

impl Concealed {
    pub fn new(commit: &Commit, reader: &VectorReader, secrets: &Secrets) -> Result<Self> {
        let (mut notes, mut places, mut keys) = (
            FxHashMap::default(),
            FxHashSet::default(),
            FxHashSet::default(),
        );
        for (&note, own) in secrets {
            let values = Values::from_iter(own);
            let (record, text) = (commit.record(note), values.covered(&commit.text(note)?));
            places.extend(secrets::covered_positions(&text).map(|position| (note, position)));
            keys.extend(keys_of_covered(record, &text));
            let record = covered_record(record, &values);
            notes.insert(note, ConcealedNote { record, values });
        }
        Ok(Self {
            notes,
            places,
            reader: Arc::new(reader.without(&keys)),
            keys,
        })
    }

    pub fn hides(&self, word: &Occurrence) -> bool {
        self.places.contains(&(word.note, word.position))
    }
}

fn keys_of_covered(record: &Record, text: &str) -> Vec<u64> {
    let (passages, lines) = (record.passages.iter(), record.lines.iter());
    let passages = passages.filter(|passage| secrets::has_filler(&record.chunk(passage, text)));
    let lines = lines.filter(|line| secrets::has_filler(&text[line.span()]));
    passages
        .map(|passage| passage.key)
        .chain(lines.map(|line| line.key))
        .collect()
}

fn covered_record(record: &Record, values: &Values) -> Record {
    let mut record = record.clone();
    let titles = record.links.iter_mut().filter_map(|link| match link {
        LinkTarget::Title(title) => Some(title),
        _ => None,
    });
    let files = record.attachments.iter_mut();
    let names = files.flat_map(|file| file.sheets.iter_mut().chain([&mut file.name]));
    let opening = [&mut record.header.title, &mut record.snippet];
    for text in opening
        .into_iter()
        .chain(&mut record.tags)
        .chain(titles)
        .chain(names)
    {
        *text = values.covered_in_excerpt(text);
    }
    record
}
