//! Gathers the evidence for each note from the lists and the exact strings, and orders the notes.

use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::exact::{self, Run};
use super::fusion::{self, Standing};
use super::terms::{Correction, Term, Terms, Vocabulary};
use super::{Mode, Period, Request, confidence, keyword};
use crate::base::error::Result;
use crate::index::{NoteNumber, Occurrence, View};
use crate::model::Embedder;
use crate::text::words;

/// A ranked note. Its serialised form is what `explain` shows.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    #[serde(skip)]
    pub note: NoteNumber,
    #[serde(skip)]
    pub score: f32,
    #[serde(skip)]
    pub passage: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keyword: Option<Standing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantic: Option<Standing>,
    pub credence: f32,
    pub fused: f32,
    pub title_boost: f32,
    pub recency: f32,
    #[serde(rename = "periodBoost")]
    pub period: f32,
    /// The exact strings of the query that the note holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exact: Vec<String>,
    /// The query is its title, punctuation included.
    #[serde(skip)]
    is_titled: bool,
    #[serde(skip)]
    exact_passage: Option<usize>,
    #[serde(skip)]
    title_share: f32,
    #[serde(rename = "wordShare")]
    pub share: f32,
    #[serde(skip)]
    pub cosine: Option<f32>,
}

impl Hit {
    /// A higher tier comes first, whatever the formula says. An exact title holds every string of the query.
    pub fn tier(&self) -> usize {
        self.exact.len() + usize::from(self.is_titled)
    }
}

pub struct Ranking<'a> {
    view: &'a View,
    hits: FxHashMap<NoteNumber, Hit>,
    terms: Terms,
    /// Where the words of exact strings stand.
    spelled: Vec<Occurrence>,
    is_listing: bool,
}

impl<'a> Ranking<'a> {
    pub fn new(view: &'a View) -> Self {
        Self {
            view,
            hits: FxHashMap::default(),
            terms: Terms::default(),
            spelled: Vec::new(),
            is_listing: false,
        }
    }

    fn hit(&mut self, note: NoteNumber) -> &mut Hit {
        self.hits.entry(note).or_insert_with(|| Hit {
            note,
            ..Hit::default()
        })
    }

    pub fn add_all(&mut self) {
        self.is_listing = true;
        self.hits.extend(self.view.notes().map(|(note, _)| {
            (
                note,
                Hit {
                    note,
                    ..Hit::default()
                },
            )
        }));
    }

    pub fn add_lists(
        &mut self,
        library: &View,
        text: &str,
        phrases: &[String],
        request: &Request,
    ) -> Result<()> {
        let embedder = request.embedder.filter(|_| request.mode != Mode::Keyword);
        let by_words = request.mode != Mode::Semantic || embedder.is_none();
        let is_real_word = |word: &str| embedder.is_some_and(|embedder| embedder.knows_word(word));
        self.terms = Vocabulary {
            view: self.view,
            library,
            is_real_word: &is_real_word,
        }
        .terms(text)?;

        // Vectors of a script that the model cannot read are noise, and get no say beside the words.
        let embedder = embedder.filter(|embedder| !by_words || embedder.model().can_read(text));
        let (view, corrected) = (self.view, self.terms.corrected(text));
        let (words, meaning) = std::thread::scope(|scope| {
            let words = scope.spawn(|| {
                let exact = if by_words {
                    self.add_exact_strings(text, phrases)
                } else {
                    Ok(())
                };
                exact.map(|()| keyword::matches(view, &self.terms.terms))
            });
            // On this thread, which has the model's buffers from the query before.
            let meaning = embedder.map(|embedder| closest(view, embedder, corrected.trim()));
            (
                words
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                meaning,
            )
        });
        let (words, meaning) = (words?, meaning.transpose()?.unwrap_or_default());

        if by_words {
            for (note, standing) in fusion::standings(
                words
                    .iter()
                    .map(|found| (found.note, found.score, found.passage))
                    .collect(),
            ) {
                self.hit(note).keyword = Some(standing);
            }
        }
        for (note, standing) in fusion::standings(meaning.clone()) {
            self.hit(note).semantic = Some(standing);
        }
        // Both lists are in the order of their notes.
        for (note, hit) in &mut self.hits {
            hit.cosine = meaning
                .binary_search_by_key(note, |entry| entry.0)
                .ok()
                .map(|at| meaning[at].1);
            if let Ok(at) = words.binary_search_by_key(note, |found| found.note) {
                (hit.title_share, hit.share) = (words[at].title_share, words[at].share);
            }
        }
        Ok(())
    }

    fn add_exact_strings(&mut self, text: &str, phrases: &[String]) -> Result<()> {
        for phrase in phrases.iter().unique().take(16) {
            let runs = exact::phrase(self.view, &words::of(phrase))?;
            self.add_exact(phrase, &runs);
        }
        for identifier in exact::identifiers(text) {
            let (runs, is_decisive) = identifier.find(self.view)?;
            if is_decisive {
                self.add_exact(&identifier.text, &runs);
            }
            // Where a note splits it otherwise than the query does, no word of the query finds it.
            let typed = words::count(&identifier.text);
            let occurrences = runs
                .iter()
                .filter(|run| run.words != typed)
                .map(|run| run.start)
                .collect_vec();
            self.terms
                .terms
                .extend((!occurrences.is_empty()).then_some(Term {
                    weight: 1.0,
                    is_own: false,
                    occurrences,
                }));
        }
        Ok(())
    }

    fn add_exact(&mut self, string: &str, runs: &[Run]) {
        for run in runs.iter().dedup_by(|a, b| a.start.note == b.start.note) {
            let passage = self
                .view
                .record(run.start.note)
                .passage_at(run.start.position);
            let hit = self.hit(run.start.note);
            hit.exact.push(string.to_owned());
            hit.exact_passage.get_or_insert(passage);
        }
        self.spelled.extend(runs.iter().flat_map(|run| {
            (0..run.words).map(|offset| Occurrence {
                position: run.start.position + offset,
                ..run.start
            })
        }));
    }

    pub fn add_titles(&mut self, query: &str) -> Result<()> {
        for note in exact::titled(self.view, query)? {
            // Of "C" and "C++", the one that is spelled as typed.
            let is_as_typed =
                crate::text::case::same_name(&self.view.record(note).header.title, query);
            let hit = self.hit(note);
            hit.exact.push("title".into());
            hit.is_titled = is_as_typed;
        }
        Ok(())
    }

    /// The hits in order, the corrections made, and where the query's words stand.
    pub fn finish(
        mut self,
        period: Option<&Period>,
        now: Timestamp,
    ) -> (Vec<Hit>, Vec<Correction>, Vec<Vec<Occurrence>>) {
        let mut hits = self.hits.into_values().collect_vec();
        // Evidence is calibrated on English notes. In other languages, doubt costs more hits than it saves.
        let may_doubt = self.view.detected().foreign_share < 0.5;
        for hit in &mut hits {
            let header = &self.view.record(hit.note).header;
            hit.credence = if may_doubt {
                confidence::credence(hit)
            } else {
                1.0
            };
            let (by_words, by_meaning) = (
                hit.credence
                    * fusion::keyword_weight(hit.share)
                    * hit.keyword.map_or(0.0, |it| it.vote()),
                fusion::SEMANTIC_WEIGHT * hit.semantic.map_or(0.0, |it| it.vote()),
            );
            hit.fused = if self.is_listing {
                0.01
            } else {
                by_words + by_meaning
            };
            hit.title_boost = fusion::title_boost(hit.title_share);
            hit.recency = fusion::recency(header.modified, now);
            hit.period = if period.is_some_and(|period| period.covers(header)) {
                fusion::PERIOD_BOOST
            } else {
                1.0
            };
            // The formula stays below 1, so adding the tier keeps scores in the order of the hits.
            hit.score = hit.tier() as f32 + hit.fused * hit.title_boost * hit.recency * hit.period;
            // Words that stand only in the title say nothing about which passage to show.
            let words_show_more =
                hit.share > hit.title_share + 1e-3 && (hit.share >= 0.5 || by_words >= by_meaning);
            let standing = if words_show_more {
                hit.keyword.or(hit.semantic)
            } else {
                hit.semantic.or(hit.keyword)
            };
            hit.passage = hit
                .exact_passage
                .or(standing.map(|standing| standing.passage))
                .unwrap_or(0);
        }
        hits.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.note.cmp(&b.note)));
        self.spelled.sort_unstable();
        (
            hits,
            self.terms.corrections,
            self.terms
                .terms
                .into_iter()
                .map(|term| term.occurrences)
                .chain([self.spelled])
                .collect(),
        )
    }
}

/// Each embedded note with the cosine and the number of its closest passage.
fn closest(view: &View, embedder: &Embedder, query: &str) -> Result<Vec<(NoteNumber, f32, usize)>> {
    let mut list = Vec::new();
    view.compare(&embedder.embed_query(query)?, |note, cosines| {
        let embedded = cosines
            .enumerate()
            .filter_map(|(passage, cosine)| Some((note, cosine?, passage)));
        list.extend(embedded.reduce(|best, next| if next.1 > best.1 { next } else { best }));
    })?;
    Ok(list)
}
