//! A name for each group of notes, such as a person would give its folder.

use std::cmp::Reverse;

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::labels::LabelWord;
use super::prose;
use crate::index::{NoteNumber, View};
use crate::library::Slot;
use crate::text::words;

/// The part of a group's titles that must share a phrase.
const TITLE_SHARE: f32 = 0.4;
const MOST_WORDS: usize = 4;
/// Titles are read from this many of a group's most typical notes.
const MOST_TITLES: usize = 200;
/// The part of a group that two folders must hold together.
const TWO_FOLDERS_SHARE: f32 = 0.6;
/// The part of a group that a subfolder or a tag must hold to tell it apart.
const QUALIFIER_SHARE: f32 = 0.2;

#[derive(Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    /// The notes that its words are from. It is shown only while they may be.
    pub witnesses: Vec<Slot>,
}

/// `words` are each group's best words, the best first.
pub fn of(view: &View, groups: &[Vec<NoteNumber>], words: &[Vec<LabelWord>]) -> Vec<Name> {
    let plain = groups
        .iter()
        .zip(words)
        .map(|(notes, words)| plain_name(view, notes, words))
        .collect_vec();
    let text_of = |parts: &[LabelWord]| parts.iter().map(|(text, _)| text).join(" and ");
    let uses = plain.iter().map(|parts| text_of(parts)).counts();
    let name = |(parts, notes, words): (&Vec<LabelWord>, &Vec<NoteNumber>, &Vec<LabelWord>)| {
        let mut text = text_of(parts);
        let mut witnesses = parts.iter().map(|(_, witness)| *witness).collect_vec();
        let own = qualifier(view, notes, words, &text);
        if uses[&text] > 1 && !own.is_empty() {
            text = format!("{text}: {}", text_of(&own));
            witnesses.extend(own.iter().map(|(_, witness)| *witness));
        }
        Name {
            text: capitalised(&text),
            witnesses,
        }
    };
    izip!(&plain, groups, words).map(name).collect()
}

/// What tells a group from another of the same name: its subfolders, a tag, or else its words.
fn qualifier(view: &View, notes: &[NoteNumber], words: &[LabelWord], name: &str) -> Vec<LabelWord> {
    let subfolders = folders(view, notes, 2)
        .into_iter()
        .filter(|(_, share)| *share >= QUALIFIER_SHARE);
    let subfolders = subfolders.map(|(name, _)| name).collect_vec();
    let uses = notes
        .iter()
        .flat_map(|note| view.record(*note).tags.iter().map(|tag| (tag, *note)));
    let commonest = uses
        .into_group_map()
        .into_iter()
        .max_by_key(|(tag, own)| (own.len(), Reverse(*tag)));
    let tag = commonest.filter(|(_, own)| own.len() as f32 >= QUALIFIER_SHARE * notes.len() as f32);
    let tag = Vec::from_iter(tag.map(|(tag, own)| (tag.clone(), Slot::of(own[0]))));
    let new_in = |choices: &[LabelWord]| {
        choices
            .iter()
            .filter(|(word, _)| !has_word(name, word))
            .take(2)
            .cloned()
            .collect_vec()
    };
    [&subfolders, &tag, words]
        .map(new_in)
        .into_iter()
        .find(|own| !own.is_empty())
        .unwrap_or_default()
}

/// The user's own words come first: a folder's name, a phrase of the titles, or the names of two folders.
fn plain_name(view: &View, notes: &[NoteNumber], words: &[LabelWord]) -> Vec<LabelWord> {
    let deepest = notes
        .iter()
        .map(|note| view.record(*note).header.folder.0.len())
        .max();
    let mut levels = (1..=deepest.unwrap_or(0))
        .rev()
        .map(|depth| folders(view, notes, depth));
    let main_folder = levels.find_map(|level| level.into_iter().find(|(_, share)| *share > 0.5));
    if let Some(name) = main_folder
        .map(|(name, _)| name)
        .or_else(|| title_phrase(view, notes))
    {
        return vec![name];
    }
    let (two_folders, shares): (Vec<_>, Vec<f32>) =
        folders(view, notes, 1).into_iter().take(2).unzip();
    if shares.iter().sum::<f32>() >= TWO_FOLDERS_SHARE {
        return two_folders;
    }
    words.iter().take(2).cloned().collect()
}

/// The folders at one depth, each with the share of the group that lies in or below it, the largest first.
/// The default folder names nothing, nor does one that has most of the library.
fn folders(view: &View, notes: &[NoteNumber], depth: usize) -> Vec<(LabelWord, f32)> {
    let path = |note: NoteNumber| view.record(note).header.folder.0.get(..depth);
    let sizes = view.notes().map(|(note, _)| path(note)).counts();
    let library_size: usize = sizes.values().sum();
    let is_default = |path: &[String]| {
        view.outline
            .folders
            .iter()
            .any(|folder| folder.default && folder.path.0 == path)
    };
    let members = notes
        .iter()
        .filter_map(|note| Some((path(*note)?, *note)))
        .into_group_map();
    members
        .into_iter()
        .filter(|(path, _)| !is_default(path) && 2 * sizes[&Some(*path)] <= library_size)
        .sorted_by_key(|(path, own)| (Reverse(own.len()), *path))
        .map(|(path, own)| {
            (
                (path[depth - 1].clone(), Slot::of(own[0])),
                own.len() as f32 / notes.len() as f32,
            )
        })
        .collect()
}

/// The longest run of words that many of the titles have, and of those the commonest.
fn title_phrase(view: &View, notes: &[NoteNumber]) -> Option<LabelWord> {
    let notes = &notes[..notes.len().min(MOST_TITLES)];
    let uses = notes.iter().flat_map(|note| {
        let phrases = phrases(view, &view.record(*note).header.title);
        phrases.into_iter().map(|phrase| (phrase, *note))
    });
    let fewest = ((TITLE_SHARE * notes.len() as f32).ceil() as usize).max(2);
    let shared = uses.into_group_map_by(|(phrase, _)| words::of(phrase));
    let common = shared.iter().filter(|(_, uses)| uses.len() >= fewest);
    let (_, uses) = common.max_by_key(|(words, uses)| (words.len(), uses.len(), *words))?;
    let (phrase, note) = uses[0];
    Some((phrase.to_owned(), Slot::of(note)))
}

/// Runs of words that start and end with a telling one, and cross no punctuation.
fn phrases<'a>(view: &View, title: &'a str) -> Vec<&'a str> {
    let all = words::all(title).filter(|word| !word.is_pair).collect_vec();
    let is_telling = |word: &words::Word| {
        word.text
            .chars()
            .filter(|letter| letter.is_alphabetic())
            .count()
            > 2
            && !prose::is_plain(&word.text, &view.languages)
    };
    let runs = (1..=MOST_WORDS).flat_map(|length| all.windows(length));
    runs.filter(|run| is_telling(&run[0]) && is_telling(&run[run.len() - 1]))
        .map(|run| &title[run[0].span.start..run[run.len() - 1].span.end])
        .filter(|phrase| !phrase.contains([',', ':', ';', '(', ')']))
        .unique_by(|phrase| words::of(phrase))
        .collect()
}

fn has_word(text: &str, word: &str) -> bool {
    let own = words::of(text);
    words::of(word).iter().any(|word| own.contains(word))
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
