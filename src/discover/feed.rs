//! One ranked stream of suggestions, bridges, threads of an entity, and echoes.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::FolderAndYear;
use super::bridges::{self, Bridges, VisibleBridge};
use super::echoes::Echo;
use super::entities::{self, Entity, VisibleEntity};
use super::space::Space;
use super::suggestions::Suggestion;
use super::votes::{Features, Votes};
use crate::base::digest;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::Served;
use crate::math::simd;

/// No note is named more than `MOST_USES` times in any stretch of this many items.
pub const PAGE: usize = 20;
const MOST_USES: usize = 2;
const MOST_THREADS: usize = 60;
/// The notes that a thread names, and those that any item quotes.
const THREAD_NOTES: usize = 3;
const MOST_SUGGESTED: usize = 20;
/// Two items are on one subject from this cosine. A vote on one then adds up to this to the log-odds of the other.
const SAME_SUBJECT: f32 = 0.15;
const SUBJECT_WORTH: f32 = 3.0;
/// Notes that were written three years apart are as far apart as any.
const FAR_APART_SECONDS: f32 = 3.0 * 365.0 * 86_400.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Bridge,
    Entity,
    Pair,
    Replacement,
    Filing,
    Lists,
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
    Suggestion {
        kind: Kind,
        anchor: NoteNumber,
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
            Self::Suggestion { kind, .. } => *kind,
        }
    }

    pub fn notes(&self) -> &[NoteNumber] {
        match self {
            Self::Bridge(bridge) => &bridge.notes,
            Self::Echo { notes, .. } => notes,
            Self::Thread { notes, .. } | Self::Suggestion { notes, .. } => {
                &notes[..notes.len().min(MOST_SUGGESTED)]
            }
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
            Self::Suggestion {
                kind,
                anchor,
                notes,
            } => {
                let folder = &view.record(*anchor).header.folder;
                match (kind, notes.len()) {
                    (Kind::Replacement, _) => {
                        format!("“{}” may replace “{}”", title(notes[1]), title(*anchor))
                    }
                    (Kind::Filing, count) => format!("{count} loose notes may belong in {folder}"),
                    (_, count) => format!("{count} lists look like “{}”", title(notes[0])),
                }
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
            Self::Suggestion { notes, .. } => {
                for note in notes.iter().take(THREAD_NOTES) {
                    let record = view.record(*note);
                    let opening = Some(&record.snippet).filter(|text| !text.is_empty());
                    quote(*note, opening.unwrap_or(&record.header.title).clone());
                }
            }
        }
        Ok(evidence)
    }

    fn id(&self, view: &View) -> String {
        let header = |note: &NoteNumber| &view.record(*note).header;
        let identity = match self {
            Self::Thread { entity, .. } => entity.name().to_lowercase(),
            // These keep their vote while notes come and go.
            Self::Suggestion { kind, anchor, .. } if *kind != Kind::Replacement => match kind {
                Kind::Filing => header(anchor).folder_id.clone(),
                _ => header(anchor).id.clone(),
            },
            _ => self
                .notes()
                .iter()
                .map(|note| &header(note).id)
                .sorted()
                .join(" "),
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
            replacement: f32::from(self.kind() == Kind::Replacement),
            filing: f32::from(self.kind() == Kind::Filing),
            lists: f32::from(self.kind() == Kind::Lists),
            // Scores of different kinds do not compare, but ranks do.
            strength: 10.0 / (10.0 + rank as f32),
            folders: ((folders - 1) as f32 / 2.0).min(1.0),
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
    pub suggestions: Served<Vec<Suggestion>>,
}

impl Sources {
    /// Every connection among notes that the caller may see.
    pub fn items<'a>(&'a self, view: &View) -> Vec<Item<'a>> {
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

        let served = &self.suggestions;
        let suggestions = served.value().iter().filter_map(|own| {
            let notes = own
                .notes
                .iter()
                .filter_map(|slot| served.unchanged(*slot))
                .collect_vec();
            let (kind, anchor) = (own.kind, served.unchanged(own.anchor)?);
            (notes.len() > 1).then_some(Connection::Suggestion {
                kind,
                anchor,
                notes,
            })
        });

        // Each kind comes with its strongest first. Of two items with the same notes, the first says more.
        let mut ranks = FxHashMap::<Kind, usize>::default();
        let item = |connection: Connection<'a>| {
            let rank = ranks
                .entry(connection.kind())
                .and_modify(|rank| *rank += 1)
                .or_default();
            Item {
                id: connection.id(view),
                features: connection.features(view, *rank),
                connection,
                score: 0.0,
                vote: 0,
            }
        };
        let all = suggestions.chain(bridges).chain(echoes).chain(threads);
        all.map(item).unique_by(|item| item.id.clone()).collect()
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
pub fn rank(items: &mut [Item], votes: &Votes, view: &View) -> Result<()> {
    let (ranker, subjects) = (votes.ranker(), subjects(items, view)?);
    items
        .iter_mut()
        .for_each(|item| item.vote = votes.on(&item.id));
    let cast = items.iter().map(|item| f32::from(item.vote)).enumerate();
    let cast = cast.filter(|(_, vote)| *vote != 0.0).collect_vec();
    for (at, item) in items.iter_mut().enumerate() {
        let nearness = |other: usize| (subjects.similarity(at, other) - SAME_SUBJECT).max(0.0);
        let liking: f32 = cast
            .iter()
            .map(|(other, vote)| vote * nearness(*other))
            .sum();
        item.score = ranker.score(&item.features, SUBJECT_WORTH * liking.tanh());
    }
    items.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(())
}

/// For each item, the mean of its notes.
fn subjects(items: &[Item], view: &View) -> Result<Space> {
    let (means, dimensions) = (view.means()?, view.model.dimensions);
    let mut values = vec![0.0; items.len() * dimensions];
    for (item, subject) in items.iter().zip(values.chunks_exact_mut(dimensions)) {
        let notes = item.connection.notes().iter();
        notes
            .filter_map(|note| means.get(note.index()))
            .for_each(|own| simd::add(subject, own));
        simd::normalise(subject);
    }
    let notes = items
        .iter()
        .map(|item| item.connection.notes()[0])
        .collect();
    Ok(Space {
        notes,
        values,
        dimensions,
    }
    .centred())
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
