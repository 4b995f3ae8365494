//! Merges the variants of a name: "Rossi" and "Maria Rossi", "Mel" and "Melanie", "WHO" and its long form.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Tally;
use super::kinds::{self, Kind};

pub fn merged(mut names: BTreeMap<String, Tally>) -> BTreeMap<String, Tally> {
    for (variant, name) in merges(&names) {
        // A name that was merged away itself takes no variants.
        if names.contains_key(&name)
            && let Some(variant) = names.remove(&variant)
            && let Some(tally) = names.get_mut(&name)
        {
            tally.spellings.extend(variant.spellings);
            variant
                .notes
                .into_iter()
                .for_each(|(note, mentions)| *tally.notes.entry(note).or_default() += mentions);
            tally.cues += variant.cues;
        }
    }
    names
}

/// Each variant with its name, the shortest variants first. One that fits several names stays apart.
fn merges(names: &BTreeMap<String, Tally>) -> Vec<(String, String)> {
    let is_person = |key: &str| names[key].cues.kind(key, names[key].notes.len()) == Kind::Person;
    let share_together = |variant: &str, name: &str| {
        let own = &names[variant].notes;
        own.keys()
            .filter(|note| names[name].notes.contains_key(note))
            .count() as f32
            / own.len() as f32
    };
    let mut fits = FxHashMap::<String, Vec<&String>>::default();
    for (name, tally) in names {
        let words = name.split(' ').collect_vec();
        let mut offer = |variant: String, is_fit: &dyn Fn(&str) -> bool| {
            if variant != *name && names.contains_key(&variant) && is_fit(&variant) {
                fits.entry(variant).or_default().push(name);
            }
        };
        offer(format!("{name}s"), &|plural| {
            names[plural].notes.len() < tally.notes.len() && !is_person(plural)
        });
        match words[..] {
            [_] if is_person(name) => {
                for (end, _) in name.char_indices().skip(2) {
                    offer(name[..end].to_owned(), &|short| {
                        names[short].notes.len() <= tally.notes.len()
                            && share_together(short, name) >= 0.8
                    });
                }
            }
            // "Postgres" and "PostgreSQL", "Mongo" and "MongoDB".
            [_] if name.is_ascii() && name.len() >= 7 => {
                let has_suffix = |text: &String| {
                    text.contains(char::is_lowercase)
                        && text.chars().rev().take(2).all(char::is_uppercase)
                };
                offer(name[..name.len() - 2].to_owned(), &|_| {
                    tally.spellings.keys().any(has_suffix)
                });
            }
            [_] | [] => {}
            [ref rest @ .., last] if kinds::is_legal_form(last) => offer(rest.join(" "), &|_| true),
            [first, .., last] => {
                // "John" in forty notes is not the "John Williams" of one.
                let is_part = |part: &str| {
                    let is_undecided =
                        matches!(tally.cues.kind(name, tally.notes.len()), Kind::Name);
                    (is_person(name) || (is_undecided && is_person(part)))
                        && names[part].notes.len() <= 6 * tally.notes.len()
                };
                offer(first.to_owned(), &is_part);
                offer(last.to_owned(), &is_part);
                let initials: String = words
                    .iter()
                    .filter(|word| **word != "of")
                    .filter_map(|word| word.chars().next())
                    .collect();
                offer(initials, &|short| {
                    let is_capitals = names[short]
                        .spellings
                        .keys()
                        .all(|text| !text.contains(char::is_lowercase));
                    is_capitals
                        && names[short].notes.len() <= 6 * tally.notes.len()
                        && (short.len() > 2 || share_together(short, name) > 0.0)
                });
            }
        }
    }
    let certain = fits.into_iter().filter_map(|(variant, names)| {
        Some((
            variant,
            names.into_iter().dedup().exactly_one().ok()?.clone(),
        ))
    });
    certain
        .sorted_by(|a, b| (a.0.len(), &a.0).cmp(&(b.0.len(), &b.0)))
        .collect()
}
