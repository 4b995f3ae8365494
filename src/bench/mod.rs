//! Measurements that need the inside of the crate. `benches/` runs them; each prints one JSON value.

mod judge;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use parking_lot::Mutex;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::config::{Flags, Settings};
use crate::discover::corpus::Corpus;
use crate::discover::entities;
use crate::index::{Passage, Rows};
use crate::library::Library;
use crate::model::{BatchPlan, Manifest, on_cores};
use crate::sync::Document;

/// `arguments` are a job, a store, a data folder and perhaps a settings file.
pub fn run(arguments: &[String]) -> Result<Value, String> {
    let [job, store, data_dir, config @ ..] = arguments else {
        return Err("usage: JOB STORE DATA_DIR [CONFIG]".into());
    };
    let flags = Flags {
        // `--demo` in place of a store is the sample library.
        demo: store == "--demo",
        store: (store != "--demo").then(|| store.into()),
        data_dir: Some(data_dir.into()),
        deep: Some(true),
        config: config.first().map(Into::into),
        ..Flags::default()
    };
    let measure = || {
        let library = Library::for_command(Settings::resolve(flags)?);
        let model = library.index_settings()?.model();
        match job.as_str() {
            "chunks" => Ok(json!(chunks(&library)?)),
            "embed" => embed(&library),
            "rerank" => rerank(&library),
            "judge" => judge::run(&library),
            "secrets" => secret_candidates(&library),
            "words" => word_vectors(&library, model),
            "names" => name_candidates(&library),
            "decode" => decode(&library),
            "complete" => complete(&library, model),
            "complete-deep" => complete(&library, Manifest::deep()),
            "fill" => fill(&library, model, (0..200_000).collect()),
            "scan" => scan(&library),
            _ => Err(Error::argument(
                format!("There is no job {job}."),
                "See src/bench/mod.rs.",
            )),
        }
    };
    measure().map_err(|error| error.to_string())
}

fn chunks(library: &Library) -> Result<Vec<String>> {
    let mut chunks = Vec::new();
    library.store().scan(|note| {
        let Document { record, text } = Document::new(&note, library.extractor());
        chunks.extend(
            record
                .passages
                .iter()
                .map(|passage| record.chunk(passage, &text)),
        );
    })?;
    Ok(chunks)
}

/// Tokenising and embedding every chunk on all cores.
fn embed(library: &Library) -> Result<Value> {
    let model = library.index_settings()?.model();
    library.models().download(model)?;
    let embedder = library.models().get_for_batches(model, usize::MAX)?;
    let chunks = chunks(library)?;
    let texts: Vec<&str> = chunks.iter().map(String::as_str).collect();
    let BatchPlan { size, threads } = embedder.batch_plan(rayon::current_num_threads());
    let (batches, started) = (Mutex::new(texts.chunks(size).enumerate()), Instant::now());
    let (next, vectors) = (|| batches.lock().next(), Mutex::new(BTreeMap::new()));
    on_cores(threads, || {
        for (number, batch) in std::iter::from_fn(next) {
            let own = embedder.embed(batch)?;
            vectors.lock().insert(number, own);
        }
        Ok(())
    })?;
    let seconds = started.elapsed().as_secs_f64();
    let vectors: Vec<_> = vectors.into_inner().into_values().flatten().collect();
    Ok(json!({ "seconds": seconds, "vectors": vectors }))
}

/// Forty searches' worth of reading, each a query with eight chunks.
fn rerank(library: &Library) -> Result<Value> {
    const QUERY: &str = "how do I undo my last commit?";
    library.models().download(Manifest::reranker())?;
    let reranker = library.reranker()?;
    let mut searches = Vec::new();
    for passages in chunks(library)?.chunks(8).take(40) {
        let started = Instant::now();
        let pairs = passages.iter().map(|passage| reranker.pair(QUERY, passage));
        reranker.logits(&pairs.collect::<Result<Vec<_>>>()?)?;
        let seconds = started.elapsed().as_secs_f64();
        let texts: Vec<String> = passages
            .iter()
            .map(|passage| format!("{QUERY} [SEP] {passage}"))
            .collect();
        searches.push(json!({ "seconds": seconds, "texts": texts }));
    }
    Ok(json!(searches))
}

/// Each value that could be a secret, with all that the detector knows of it.
fn secret_candidates(library: &Library) -> Result<Value> {
    let view = library.view()?;
    let mut candidates = Vec::new();
    for (note, record) in view.notes() {
        let text = view.text(note)?;
        for (span, features) in crate::secrets::candidates(&text) {
            let vectors = view.vectors_around(&[(note, span.start)])?;
            candidates.push(json!({
                "id": record.header.id,
                "value": text[span],
                "features": features,
                "vector": vectors.get(0),
            }));
        }
    }
    Ok(json!(candidates))
}

/// The vector of each line of the standard input.
fn word_vectors(library: &Library, model: &'static Manifest) -> Result<Value> {
    library.models().download(model)?;
    let embedder = library.models().get_for_batches(model, usize::MAX)?;
    let words = std::io::read_to_string(std::io::stdin()).map_err(Error::internal)?;
    let words = words.lines().collect_vec();
    let batches = words.par_chunks(64).map(|own| embedder.embed(own));
    Ok(json!(batches.collect::<Result<Vec<_>>>()?.concat()))
}

/// Each candidate for a name, as the weights on the standard input see it.
fn name_candidates(library: &Library) -> Result<Value> {
    let weights = std::io::read_to_string(std::io::stdin()).map_err(Error::internal)?;
    let weights = toml::from_str(&weights).map_err(Error::internal)?;
    let view = library.view()?;
    let (corpus, embedder) = (Corpus::of(&view)?, library.embedder(&view)?);
    let candidates = entities::candidates(&view, &corpus, embedder.as_deref(), &weights)?;
    let rows = candidates.iter().map(|(name, own)| {
        json!({ "name": name, "notes": own.notes.len(), "features": own.features, "kind": own.kind })
    });
    Ok(rows.collect())
}

fn decode(library: &Library) -> Result<Value> {
    let (started, mut notes) = (Instant::now(), Vec::new());
    library.store().scan(|note| notes.push(note))?;
    let bytes: usize = notes
        .iter()
        .filter_map(|note| note.body().ok())
        .map(|body| body.searchable().text.len())
        .sum();
    Ok(json!({ "seconds": started.elapsed().as_secs_f64(), "bytes": bytes }))
}

fn random_vector(random: &mut fastrand::Rng, dimensions: usize) -> Vec<f32> {
    (0..dimensions)
        .map(|_| (random.f32() - 0.5) * (12.0 / dimensions as f32).sqrt())
        .collect()
}

/// Gives each chunk that lacks a vector a generated one, which costs a search the same as a real one.
fn complete(library: &Library, model: &'static Manifest) -> Result<Value> {
    let view = library.view()?;
    let vectors = library.syncer().index.vectors(model);
    let keys = view.notes().flat_map(|(_, record)| record.vector_keys());
    let missing = keys.filter(|key| *key != Passage::NO_VECTOR && vectors.row(*key).is_none());
    fill(library, model, missing.unique().collect())
}

fn fill(library: &Library, model: &'static Manifest, keys: Vec<u64>) -> Result<Value> {
    let (index, mut random) = (&library.syncer().index, fastrand::Rng::with_seed(1));
    let lock = index.lock()?;
    for keys in keys.chunks(8192) {
        let mut rows = Rows::default();
        keys.iter()
            .for_each(|key| rows.push(*key, &random_vector(&mut random, model.dimensions)));
        index.add_vectors(&lock, model, rows)?;
    }
    Ok(json!({ "bytes": index.bytes_on_disk() }))
}

fn scan(library: &Library) -> Result<Value> {
    let (model, started) = (library.index_settings()?.model(), Instant::now());
    let vectors = library.syncer().index.vectors(model);
    let (load, query) = (
        started.elapsed().as_secs_f64(),
        random_vector(&mut fastrand::Rng::with_seed(2), model.dimensions),
    );
    let time = |_| {
        let started = Instant::now();
        vectors
            .similarities(&[&query])
            .map(|_| started.elapsed().as_secs_f64())
    };
    let scans: Vec<f64> = (0..9).map(time).collect::<Result<_>>()?;
    let status = std::fs::read_to_string(Path::new("/proc/self/status")).unwrap_or_default();
    Ok(json!({ "vectors": vectors.total(), "load": load, "scans": scans, "status": status }))
}
