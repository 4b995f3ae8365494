//! One ranked stream of bridges, threads of an entity, and echoes.

use itertools::Itertools;
use serde::Serialize;

use super::Served;
use super::bridges::Bridges;
pub use super::echoes::{Echo, find as find_echoes};
use super::entities::{Entity, Seen};
use super::votes::{Features, Votes};
use crate::base::digest;
use crate::index::{NoteNumber, View};

/// No note is named more than twice in any stretch of this many items.
pub const PAGE: usize = 20;
const MOST_THREADS: usize = 60;
/// The notes that a thread names.
const THREAD_NOTES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Bridge,
    Entity,
    Pair,
}

pub struct Item<'a> {
    /// The same for the same connection, also after a rebuild. It holds no text.
    pub id: String,
    pub kind: Kind,
    pub notes: Vec<NoteNumber>,
    /// Each quotation with the note that it is from. A thread's are read when it is shown.
    pub evidence: Vec<(NoteNumber, &'a str)>,
    pub entity: Option<Seen<'a>>,
    pub features: Features,
    pub score: f32,
    pub vote: i8,
}

pub struct Sources {
    pub bridges: Served<Bridges>,
    pub entities: Served<Vec<Entity>>,
    pub echoes: Served<Vec<Echo>>,
}

impl Sources {
    /// Every connection among notes that the caller may see.
    pub fn items(&self, view: &View) -> Vec<Item<'_>> {
        let bridges = self.bridges.value().bridges.iter().filter_map(|bridge| {
            let notes = self.bridges.all(bridge.notes)?;
            Some((
                notes.to_vec(),
                bridge
                    .evidence
                    .iter()
                    .dedup()
                    .map(|sentence| (notes[1], sentence.as_str()))
                    .collect(),
                None,
            ))
        });
        let echoes = self.echoes.value().iter().filter_map(|echo| {
            let notes = self.echoes.all(echo.notes)?;
            Some((
                notes.to_vec(),
                notes
                    .into_iter()
                    .zip(echo.passages.iter().map(String::as_str))
                    .collect(),
                None,
            ))
        });
        let threads = self
            .entities
            .seen()
            .filter_map(|entity| Some((thread(view, &entity)?, Vec::new(), Some(entity))));
        let mut items = ranked(view, Kind::Bridge, bridges.collect());
        items.extend(ranked(view, Kind::Pair, echoes.collect()));
        items.extend(ranked(
            view,
            Kind::Entity,
            threads.take(MOST_THREADS).collect(),
        ));
        items
    }
}

/// A few notes about an entity, from different folders or years.
fn thread(view: &View, entity: &Seen) -> Option<Vec<NoteNumber>> {
    let setting = |note: &NoteNumber| {
        let header = &view.record(*note).header;
        (
            &header.folder_id,
            header
                .created
                .to_zoned_datetime(jiff::tz::TimeZone::UTC)
                .year(),
        )
    };
    let notes = entity
        .notes
        .iter()
        .map(|(note, _)| *note)
        .unique_by(setting)
        .take(THREAD_NOTES)
        .collect_vec();
    (notes.len() > 1).then_some(notes)
}

type Parts<'a> = (
    Vec<NoteNumber>,
    Vec<(NoteNumber, &'a str)>,
    Option<Seen<'a>>,
);

/// `all` are of one kind, the strongest first.
fn ranked<'a>(view: &View, kind: Kind, all: Vec<Parts<'a>>) -> Vec<Item<'a>> {
    let item = |((notes, evidence, entity), rank): (Parts<'a>, u16)| {
        let headers = notes
            .iter()
            .map(|note| &view.record(*note).header)
            .collect_vec();
        let identity = entity.as_ref().map_or_else(
            || headers.iter().map(|header| &header.id).sorted().join(" "),
            |entity| entity.spellings[0].to_lowercase(),
        );
        let (oldest, newest) = headers
            .iter()
            .map(|header| header.created.as_second())
            .minmax()
            .into_option()
            .unwrap_or_default();
        let is = |wanted: Kind| f32::from(u8::from(kind == wanted));
        let features = Features {
            bridge: is(Kind::Bridge),
            entity: is(Kind::Entity),
            pair: is(Kind::Pair),
            // Scores of different kinds do not compare, but ranks do.
            strength: 10.0 / (10.0 + f32::from(rank)),
            folders: (headers
                .iter()
                .map(|header| &header.folder_id)
                .unique()
                .count()
                - 1) as f32
                / 2.0,
            years: ((newest - oldest) as f32 / (3.0 * 365.0 * 86_400.0)).min(1.0),
        };
        Item {
            id: format!("{:016x}", digest::of_bytes(identity.as_bytes())),
            kind,
            notes,
            evidence,
            entity,
            features,
            score: 0.0,
            vote: 0,
        }
    };
    all.into_iter().zip(0..).map(item).collect()
}

/// The best first, as far as the rules of variety allow. The stream ends when they allow nothing more.
pub fn arrange<'a>(mut items: Vec<Item<'a>>, votes: &Votes) -> Vec<Item<'a>> {
    let ranker = votes.ranker();
    for item in &mut items {
        (item.score, item.vote) = (ranker.score(&item.features), votes.on(&item.id));
    }
    items.retain(|item| item.vote >= 0);
    items.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut stream: Vec<Item> = Vec::new();
    loop {
        let recent = &stream[stream.len().saturating_sub(PAGE - 1)..];
        let uses = recent.iter().flat_map(|item| &item.notes).counts();
        let worn_kind = recent
            .last_chunk()
            .filter(|[a, b]| a.kind == b.kind)
            .map(|[a, _]| a.kind);
        let fits = |item: &Item| {
            Some(item.kind) != worn_kind
                && item
                    .notes
                    .iter()
                    .all(|note| uses.get(note).is_none_or(|uses| *uses < 2))
        };
        match items.iter().position(fits) {
            Some(next) => stream.push(items.remove(next)),
            None => return stream,
        }
    }
}
