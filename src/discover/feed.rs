//! One ranked stream of bridges, threads of an entity, and echoes.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::FolderAndYear;
use super::bridges::{self, Bridges, VisibleBridge};
use super::echoes::Echo;
use super::entities::{self, Entity, VisibleEntity};
use super::votes::{Features, Votes};
use crate::base::digest;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::Served;

/// No note is named more than `MOST_USES` times in any stretch of this many items.
pub const PAGE: usize = 20;
const MOST_USES: usize = 2;
const MOST_THREADS: usize = 60;
/// The notes that a thread names.
const THREAD_NOTES: usize = 3;
/// Notes that were written three years apart are as far apart as any.
const FAR_APART_SECONDS: f32 = 3.0 * 365.0 * 86_400.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Bridge,
    Entity,
    Pair,
}

/// What an item is about.
pub enum Connection<'a> {
    Bridge(VisibleBridge<'a>),
    /// The earlier note first.
    Echo {
        echo: &'a Echo,
        notes: [NoteNumber; 2],
    },
    /// A few notes about an entity, from different folders or years.
    Thread {
        entity: VisibleEntity<'a>,
        notes: Vec<NoteNumber>,
    },
}

pub struct Quotation {
    pub note: NoteNumber,
    pub text: String,
}

impl Connection<'_> {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Bridge(_) => Kind::Bridge,
            Self::Echo { .. } => Kind::Pair,
            Self::Thread { .. } => Kind::Entity,
        }
    }

    pub fn notes(&self) -> &[NoteNumber] {
        match self {
            Self::Bridge(bridge) => &bridge.notes,
            Self::Echo { notes, .. } => notes,
            Self::Thread { notes, .. } => notes,
        }
    }

    pub fn entity(&self) -> Option<&VisibleEntity<'_>> {
        match self {
            Self::Thread { entity, .. } => Some(entity),
            _ => None,
        }
    }

    pub fn title(&self, view: &View) -> String {
        let title = |note: NoteNumber| &view.record(note).header.title;
        match self {
            Self::Bridge(bridge) => {
                let [a, b, c] = bridge.notes.map(title);
                format!("“{b}” connects “{a}” and “{c}”")
            }
            Self::Echo { notes, .. } => {
                let [earlier, later] = notes.map(title);
                format!("“{later}” echoes “{earlier}”")
            }
            Self::Thread { entity, .. } => {
                let count = entity.notes.len();
                format!("{} runs through {count} notes", entity.name())
            }
        }
    }

    /// A thread's notes are read for this, so ask it only of items that are shown.
    pub fn evidence(&self, view: &View) -> Result<Vec<Quotation>> {
        let mut evidence = Vec::new();
        let mut quote = |note: NoteNumber, text: String| evidence.push(Quotation { note, text });
        match self {
            Self::Bridge(VisibleBridge { bridge, notes }) => {
                let [_, middle, _] = *notes;
                for sentence in bridge.evidence.iter().dedup() {
                    quote(middle, sentence.clone());
                }
            }
            Self::Echo { echo, notes } => {
                for (note, passage) in notes.iter().zip(&echo.passages) {
                    quote(*note, passage.clone());
                }
            }
            Self::Thread { entity, notes } => {
                for note in notes {
                    if let Some(sentence) = entities::mention(view, *note, &entity.spellings)? {
                        quote(*note, sentence);
                    }
                }
            }
        }
        Ok(evidence)
    }

    fn id(&self, view: &View) -> String {
        let identity = match self.entity() {
            Some(entity) => entity.name().to_lowercase(),
            None => {
                let id = |note: &NoteNumber| &view.record(*note).header.id;
                self.notes().iter().map(id).sorted().join(" ")
            }
        };
        format!("{:016x}", digest::of_bytes(identity.as_bytes()))
    }

    /// `rank` is its place among those of its kind, from 0.
    fn features(&self, view: &View, rank: usize) -> Features {
        let headers = || self.notes().iter().map(|note| &view.record(*note).header);
        let folders = headers().map(|header| &header.folder_id).unique().count();
        let seconds = headers().map(|header| header.created.as_second());
        let (oldest, newest) = seconds.minmax().into_option().unwrap_or_default();
        Features {
            bridge: f32::from(self.kind() == Kind::Bridge),
            entity: f32::from(self.kind() == Kind::Entity),
            pair: f32::from(self.kind() == Kind::Pair),
            // Scores of different kinds do not compare, but ranks do.
            strength: 10.0 / (10.0 + rank as f32),
            folders: (folders - 1) as f32 / 2.0,
            years: ((newest - oldest) as f32 / FAR_APART_SECONDS).min(1.0),
        }
    }
}

pub struct Item<'a> {
    /// The same for the same connection, also after a rebuild. It holds no text.
    pub id: String,
    pub connection: Connection<'a>,
    pub features: Features,
    /// `rank` sets these two.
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
        let bridges = bridges::visible(&self.bridges)
            .into_iter()
            .map(Connection::Bridge);
        let echoes = self.echoes.value().iter().filter_map(|echo| {
            let notes = self.echoes.all(echo.notes)?;
            Some(Connection::Echo { echo, notes })
        });
        let threads = entities::visible(&self.entities)
            .filter_map(|entity| thread(view, entity))
            .take(MOST_THREADS);

        // Each kind comes with its strongest first.
        let ranked = bridges
            .enumerate()
            .chain(echoes.enumerate())
            .chain(threads.enumerate());
        ranked
            .map(|(rank, connection)| Item {
                id: connection.id(view),
                features: connection.features(view, rank),
                connection,
                score: 0.0,
                vote: 0,
            })
            .collect()
    }
}

fn thread<'a>(view: &View, entity: VisibleEntity<'a>) -> Option<Connection<'a>> {
    let notes = entity
        .notes
        .iter()
        .map(|(note, _)| *note)
        .unique_by(|note| FolderAndYear::of(view, *note))
        .take(THREAD_NOTES)
        .collect_vec();
    // A word that two notes share is no thread. A person is.
    let fewest_notes = if entity.kind == entities::Kind::Person {
        2
    } else {
        THREAD_NOTES
    };
    // URL and ID are in many notes that have nothing else in common.
    let is_acronym =
        !entity.name().contains(char::is_lowercase) && entity.kind == entities::Kind::Name;
    (notes.len() >= fewest_notes && !is_acronym).then_some(Connection::Thread { entity, notes })
}

/// Gives each item its score and its vote, and puts the best first.
pub fn rank(items: &mut [Item], votes: &Votes) {
    let ranker = votes.ranker();
    for item in items.iter_mut() {
        item.score = ranker.score(&item.features);
        item.vote = votes.on(&item.id);
    }
    items.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// Keeps the order of `rank` as far as the rules of variety allow. The stream ends when they allow nothing more.
pub fn arrange(mut items: Vec<Item<'_>>) -> Vec<Item<'_>> {
    let mut stream = Vec::new();
    while let Some(next) = first_that_may_follow(&stream, &items) {
        stream.push(items.remove(next));
    }
    stream
}

/// The rules of variety: no note comes too often on a page, and no kind three times in a row while there is another.
fn first_that_may_follow(stream: &[Item], candidates: &[Item]) -> Option<usize> {
    let page = &stream[stream.len().saturating_sub(PAGE - 1)..];
    let uses = page
        .iter()
        .flat_map(|item| item.connection.notes())
        .counts();
    let is_overused = |note: &NoteNumber| uses.get(note).is_some_and(|uses| *uses >= MOST_USES);
    let repeats_kind = |kind: Kind| {
        let last_two = page.last_chunk::<2>();
        last_two.is_some_and(|items| items.iter().all(|item| item.connection.kind() == kind))
    };
    let is_fresh = |item: &Item| !item.connection.notes().iter().any(is_overused);
    let of_another_kind = candidates
        .iter()
        .position(|item| is_fresh(item) && !repeats_kind(item.connection.kind()));
    of_another_kind.or_else(|| candidates.iter().position(is_fresh))
}
