//! Gives the mentions of "Rossi", "Maria" and "Marias" to "Maria Rossi", where the notes speak for it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Kind, Tally};
use crate::base::error::Result;
use crate::discover::prose;
use crate::index::{NoteNumber, View};
use crate::text::words;

/// A full name takes no part of it that is in more other notes than this, for each of its own mentions.
const NOTES_PER_MENTION: usize = 2;
const MOST_NOTES_COMPARED: usize = 5;

/// By their folded words.
type Names = BTreeMap<String, Tally>;

pub fn merge(view: &View, names: &mut Names) -> Result<()> {
    for name in names.keys().cloned().collect_vec() {
        take_possessive(names, &name);
        split_if_chance(names, &name);
    }
    for (part, wholes) in parts(names) {
        merge_part(view, names, &part, &wholes)?;
    }
    names.retain(|_, tally| !tally.notes.is_empty());
    Ok(())
}

/// One without its apostrophe. In lower case it is as likely the plural of something else.
fn take_possessive(names: &mut Names, name: &str) {
    let longer = format!("{name}s");
    let spellings = names.get(&longer).map_or(&[][..], |own| &own.spellings);
    let capitalised = spellings
        .iter()
        .filter(|own| own.0.starts_with(char::is_uppercase));
    let notes = capitalised.map(|(_, note)| *note).collect_vec();
    if !notes.is_empty() && 3 * notes.len() <= names[name].notes.len() {
        for note in notes {
            give(names, &longer, name, note);
        }
        names.insert(longer, Tally::default());
    }
}

/// One line of a list can put any word after the first name of someone well known.
fn split_if_chance(names: &mut Names, whole: &str) {
    let first = whole.split_once(' ').map_or("", |(first, _)| first);
    let person = names
        .get(first)
        .filter(|own| own.kind == Some(Kind::Person));
    let only_note = names[whole].notes.keys().copied().exactly_one().ok();
    if let Some((person, note)) = person.zip(only_note)
        && names[whole].notes[&note] == 1
        && is_much_commoner(person, &names[whole])
    {
        names.entry(whole.to_owned()).or_default().spellings.clear();
        give(names, whole, first, note);
    }
}

fn is_much_commoner(part: &Tally, whole: &Tally) -> bool {
    let other_notes = part
        .notes
        .keys()
        .filter(|own| !whole.notes.contains_key(own));
    other_notes.count() > NOTES_PER_MENTION * whole.notes.values().sum::<u32>() as usize
}

/// The names of one word, each with the longer names that it could stand for.
fn parts(names: &Names) -> BTreeMap<String, Vec<String>> {
    let mut parts = Vec::new();
    for (whole, tally) in names.iter().filter(|(name, _)| name.contains(' ')) {
        let ends = [whole.split(' ').next(), whole.rsplit(' ').next()];
        let short_forms = match tally.kind {
            Some(Kind::Person) => &ends[..],
            Some(Kind::Organisation) => &ends[..1],
            _ => &[],
        };
        for part in short_forms.iter().flatten() {
            let kind = names.get(*part).and_then(|own| own.kind);
            if kind == tally.kind || kind == Some(Kind::Name) {
                parts.push(((*part).to_owned(), whole.clone()));
            }
        }
    }
    parts.into_iter().into_group_map().into_iter().collect()
}

fn merge_part(view: &View, names: &mut Names, part: &str, wholes: &[String]) -> Result<()> {
    let notes = names[part].notes.keys().copied().collect_vec();
    let is_first_name = |names: &Names, whole: &str| {
        names[whole].kind == Some(Kind::Person) && whole.split(' ').next() == Some(part)
    };
    let mut owners = wholes.to_vec();
    owners.retain(|whole| !is_much_commoner(&names[part], &names[whole]));
    for note in notes {
        let has_note = |whole: &&String| names[*whole].notes.contains_key(&note);
        let mut fitting = owners.iter().filter(has_note).collect_vec();
        if fitting.is_empty() {
            for whole in &owners {
                if !is_first_name(names, whole)
                    || is_on_its_subject(view, note, part, &names[whole])?
                {
                    fitting.push(whole);
                }
            }
        }
        if let [whole] = fitting[..] {
            give(names, part, whole, note);
        }
    }
    Ok(())
}

/// Whether the lines with a first name share rare words, besides that name, with those of a full name.
fn is_on_its_subject(
    view: &View,
    note: NoteNumber,
    first_name: &str,
    whole: &Tally,
) -> Result<bool> {
    let lines_of = |note: NoteNumber| -> Result<String> {
        let text = view.text(note)?;
        let lines = prose::paragraphs(&text).into_iter().map(words::of);
        let naming = lines.filter(|line| line.iter().any(|word| word == first_name));
        Ok(naming.flatten().filter(|word| word != first_name).join(" "))
    };
    let own = lines_of(note)?;
    for other in whole.notes.keys().take(MOST_NOTES_COMPARED) {
        if prose::rare_words_shared(view, &own, &lines_of(*other)?)? > 1 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The mentions in one note turn out to be of another name.
fn give(names: &mut Names, from: &str, to: &str, note: NoteNumber) {
    let giver = names.entry(from.to_owned()).or_default();
    let mentions = giver.notes.remove(&note).unwrap_or(0);
    let spellings = giver.spellings.extract_if(.., |(_, own)| *own == note);
    let spellings = spellings.collect_vec();
    let taker = names.entry(to.to_owned()).or_default();
    *taker.notes.entry(note).or_default() += mentions;
    taker.spellings.extend(spellings);
}
