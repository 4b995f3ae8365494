//! Which values of each note are secrets, now that the vectors have had their say.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Commit, NoteNumber, VectorReader};
use crate::base::error::Result;
use crate::model::Manifest;
use crate::secrets::Values;
use crate::text::words;

/// A secret of this length, with a digit in it, is one in any note that repeats it.
const DISTINCTIVE_BYTES: usize = 8;
/// Unless more notes than this do: then it is a name.
const MOST_REPEATS: usize = 5;
/// Bounds the memory that their vectors take.
const AT_ONCE: usize = 4096;

/// Only notes that have any.
pub type Secrets = FxHashMap<NoteNumber, Vec<String>>;

pub(super) fn find(commit: &Commit, reader: &VectorReader, model: &Manifest) -> Result<Secrets> {
    let mut secrets = Secrets::default();
    let notes = commit.notes();
    let suspects =
        notes.flat_map(|(note, record)| record.suspects.iter().map(move |own| (note, own)));
    for batch in suspects.collect_vec().chunks(AT_ONCE) {
        let places = batch.iter().map(|(note, suspect)| (*note, suspect.at));
        let vectors = reader.around(&places.collect_vec())?;
        for (at, (note, suspect)) in batch.iter().enumerate() {
            if suspect.is_secret(vectors.get(at), &model.name) {
                secrets
                    .entry(*note)
                    .or_default()
                    .push(suspect.value.clone());
            }
        }
    }
    for (note, secret) in repeats(commit, &secrets)? {
        secrets.entry(note).or_default().push(secret);
    }
    Ok(secrets)
}

/// The other notes in which a distinctive secret stands, perhaps with no word to say what it is.
fn repeats(commit: &Commit, secrets: &Secrets) -> Result<Vec<(NoteNumber, String)>> {
    let every_note = vec![true; commit.records().len()];
    let is_distinctive =
        |secret: &&String| secret.len() >= DISTINCTIVE_BYTES && secret.contains(char::is_numeric);
    let mut repeats = Vec::new();
    for (owner, own) in secrets {
        for secret in own.iter().filter(is_distinctive) {
            let longest = words::of(secret).into_iter().max_by_key(String::len);
            let mut found = Vec::new();
            commit.find(&longest.unwrap_or_default(), &every_note, &mut found)?;
            let holders = found.iter().map(|place| place.note).unique();
            let others = holders.filter(|note| note != owner).collect_vec();
            if others.len() > MOST_REPEATS {
                continue;
            }
            for note in others {
                if !Values::from_iter([secret])
                    .spans(&commit.text(note)?)
                    .is_empty()
                {
                    repeats.push((note, secret.clone()));
                }
            }
        }
    }
    Ok(repeats)
}
