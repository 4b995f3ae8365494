//! Merges the variants of a name: "Rossi" and "Maria Rossi", "Mel" and "Melanie", "WHO" and its long form.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Tally;
use super::kinds::{self, Kind};

/// "John" in forty notes is not the "John Williams" of one.
const MOST_TIMES_COMMONER: usize = 6;
/// The share of a nickname's notes that have the whole name too.
const NICKNAME_TOGETHER: f32 = 0.8;

/// By their folded words.
type Names = BTreeMap<String, Tally>;

/// A name's folded words, and what is known of it.
#[derive(Clone, Copy)]
struct Name<'a> {
    words: &'a str,
    tally: &'a Tally,
}

impl Name<'_> {
    fn kind(self) -> Kind {
        self.tally.kind(self.words)
    }

    fn note_count(self) -> usize {
        self.tally.notes.len()
    }

    fn is_much_commoner_than(self, other: Name) -> bool {
        self.note_count() > MOST_TIMES_COMMONER * other.note_count()
    }

    /// The share of its notes that have the other name too.
    fn share_with(self, other: Name) -> f32 {
        let notes = self.tally.notes.keys();
        let together = notes.filter(|note| other.tally.notes.contains_key(note));
        together.count() as f32 / self.note_count() as f32
    }
}

fn get<'a>(names: &'a Names, words: &str) -> Option<Name<'a>> {
    let (words, tally) = names.get_key_value(words)?;
    Some(Name { words, tally })
}

pub fn merged(mut names: Names) -> Names {
    for (variant, name) in merges(&names) {
        // A name that was merged away itself takes no variants.
        if names.contains_key(&name)
            && let Some(variant) = names.remove(&variant)
            && let Some(tally) = names.get_mut(&name)
        {
            tally.spellings.extend(variant.spellings);
            for (note, mentions) in variant.notes {
                *tally.notes.entry(note).or_default() += mentions;
            }
            tally.cues += variant.cues;
        }
    }
    names
}

/// Each variant with its name, the shortest variants first. One that fits several names stays apart.
fn merges(names: &Names) -> Vec<(String, String)> {
    let mut fits = BTreeMap::<&str, Vec<&str>>::new();
    for (words, tally) in names {
        for variant in variants(names, Name { words, tally }) {
            fits.entry(variant.words).or_default().push(words);
        }
    }
    let certain = fits.into_iter().filter_map(|(variant, names)| {
        let name = names.into_iter().all_equal_value().ok()?;
        Some((variant.to_owned(), name.to_owned()))
    });
    certain
        .sorted_by_key(|(variant, _)| variant.len())
        .collect()
}

/// The other names that could stand for this one.
fn variants<'a>(names: &'a Names, name: Name) -> Vec<Name<'a>> {
    let words = name.words.split(' ').collect_vec();
    let mut variants = Vec::from_iter(plural(names, name));
    match words[..] {
        [] => {}
        [_] if name.kind() == Kind::Person => variants.extend(nicknames(names, name)),
        [_] => variants.extend(without_suffix(names, name)),
        [ref company @ .., last] if kinds::is_legal_form(last) => {
            variants.extend(get(names, &company.join(" ")));
        }
        [_, .., last] => {
            variants.extend(surname(names, name, last));
            variants.extend(initials(names, name));
        }
    }
    variants.retain(|variant| variant.words != name.words);
    variants
}

fn plural<'a>(names: &'a Names, name: Name) -> Option<Name<'a>> {
    let plural = get(names, &format!("{}s", name.words))?;
    let is_rarer = plural.note_count() < name.note_count();
    (is_rarer && plural.kind() != Kind::Person).then_some(plural)
}

/// "Mel" for "Melanie", if only others say it in her conversations. One writer keeps to one name, so Dan and Daniela are two.
fn nicknames<'a>(names: &'a Names, name: Name) -> Vec<Name<'a>> {
    let ends = name.words.char_indices().skip(2).map(|(end, _)| end);
    ends.filter_map(|end| get(names, &name.words[..end]))
        .filter(|short| {
            name.tally.speaks && !short.tally.speaks && !short.tally.said_by.contains(name.words)
        })
        .filter(|short| short.share_with(name) >= NICKNAME_TOGETHER)
        .collect()
}

/// "Postgres" for "PostgreSQL", and "Mongo" for "MongoDB".
fn without_suffix<'a>(names: &'a Names, name: Name) -> Option<Name<'a>> {
    if !name.words.is_ascii() || name.words.len() < 7 {
        return None;
    }
    let short = get(names, &name.words[..name.words.len() - 2])?;
    let has_suffix = |text: &String| {
        let ends_in_capitals = text.chars().rev().take(2).all(char::is_uppercase);
        ends_in_capitals && text.contains(char::is_lowercase)
    };
    name.tally.spellings.keys().any(has_suffix).then_some(short)
}

/// "Rossi" for "Maria Rossi".
fn surname<'a>(names: &'a Names, name: Name, word: &str) -> Option<Name<'a>> {
    let part = get(names, word)?;
    let is_person = match name.kind() {
        Kind::Person => true,
        Kind::Name => part.kind() == Kind::Person,
        _ => false,
    };
    // "Thomas" may be someone else than "Anna Thomas".
    let is_another = part.tally.speaks || kinds::is_known(word);
    (is_person && !is_another && !part.is_much_commoner_than(name)).then_some(part)
}

/// "WHO" for "World Health Organization".
fn initials<'a>(names: &'a Names, name: Name) -> Option<Name<'a>> {
    let words = name.words.split(' ').filter(|word| *word != "of");
    let letters: String = words.filter_map(|word| word.chars().next()).collect();
    let short = get(names, &letters)?;
    let mut spellings = short.tally.spellings.keys();
    let is_capitals = spellings.all(|text| !text.contains(char::is_lowercase));
    // Two letters fit many names by chance.
    let is_no_accident = letters.len() > 2 || short.share_with(name) > 0.0;
    (is_capitals && is_no_accident && !short.is_much_commoner_than(name)).then_some(short)
}
