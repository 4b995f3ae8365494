use candle_core::{DType, Device, Tensor};
use candle_transformers::models::bert::{BertModel, Config};

use super::device::Opener;
use super::download::ModelFiles;
use super::*;
use crate::base::error::{Code, Error};
use crate::math::simd;
use crate::testing;

fn embedder(name: &str) -> (Embedder, ModelFiles) {
    let (model, source) = (Manifest::named(name).unwrap(), testing::source());
    testing::models();
    source.download(model, &Default::default()).unwrap();
    let files = source.local(model).unwrap();
    (Embedder::load(model, &files).unwrap(), files)
}

fn assert_agree(ours: &[Vec<f32>], theirs: &[Vec<f32>]) {
    assert_eq!(ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!(
            simd::dot(ours, theirs) >= AGREEMENT,
            "cosine {}",
            simd::dot(ours, theirs)
        );
    }
}

/// On the tuned path, then on the tensor path, alone and in a batch.
fn assert_every_path_gives(embedder: &Embedder, texts: &[&str], wanted: &[Vec<f32>]) {
    for device in [DeviceInUse::Cpu, DeviceInUse::Metal] {
        assert_agree(&embedder.embed(texts).unwrap(), wanted);
        assert_agree(
            &texts
                .iter()
                .flat_map(|text| embedder.embed(&[text]).unwrap())
                .collect::<Vec<_>>(),
            wanted,
        );
        assert_eq!(embedder.device(), device);
        embedder.try_device(|| Ok(Device::Cpu));
    }
}

#[test]
fn every_path_gives_the_reference_vectors() {
    for model in Manifest::embedders() {
        let (texts, wanted): (Vec<&str>, Vec<_>) = model
            .references
            .iter()
            .map(|it| (it.text.as_str(), it.vector.clone()))
            .unzip();
        assert_every_path_gives(&embedder(&model.name).0, &texts, &wanted);
    }
}

#[test]
fn every_path_agrees_with_the_stock_model() {
    let (embedder, files) = embedder("english");
    let config = Config {
        vocab_size: 30522,
        hidden_size: 384,
        num_hidden_layers: 6,
        intermediate_size: 1536,
        ..Config::default()
    };
    let weights = candle_nn::VarBuilder::from_buffered_safetensors(
        std::fs::read(files.weights).unwrap(),
        DType::F32,
        &Device::Cpu,
    );
    let stock = BertModel::load(weights.unwrap(), &config).unwrap();
    let long =
        "The boiler loses pressure whenever the heating has been off for a week. ".repeat(16);
    let texts = ["", "a", "Café 東京 🎉 x86_64", long.as_str()];
    let stock_vector = |text: &&str| {
        let tokens = Tensor::new(
            embedder
                .bert
                .tokenizer
                .encode(*text, true)
                .unwrap()
                .get_ids(),
            &Device::Cpu,
        )?
        .unsqueeze(0)?;
        let mean = stock
            .forward(&tokens, &tokens.zeros_like()?, None)?
            .mean(1)?
            .squeeze(0)?;
        mean.broadcast_div(&mean.sqr()?.sum_all()?.sqrt()?)?
            .to_vec1()
    };
    assert_every_path_gives(
        &embedder,
        &texts,
        &texts
            .iter()
            .map(stock_vector)
            .collect::<candle_core::Result<Vec<_>>>()
            .unwrap(),
    );
}

#[test]
fn a_device_that_is_missing_or_panics_falls_back_to_the_cpu() {
    let (embedder, _) = embedder("english");
    let openers: [(Opener, &str); 2] = [
        (|| Err(Error::internal("No GPU")), "No GPU."),
        (|| panic!("no class"), "The device panicked."),
    ];
    for (open, reason) in openers {
        embedder.try_device(open);
        assert_eq!(embedder.device(), DeviceInUse::Fallback(reason.into()));
        let reference = &embedder.model().references[0];
        assert_agree(
            &embedder.embed(&[&reference.text]).unwrap(),
            std::slice::from_ref(&reference.vector),
        );
    }
}

#[test]
fn a_device_that_fails_its_self_check_is_not_used() {
    let mut model: Manifest = toml::from_str(include_str!("../../models/english.toml")).unwrap();
    model.references[1].vector.reverse();
    let embedder = Embedder::load(Box::leak(Box::new(model)), &embedder("english").1).unwrap();
    embedder.try_device(|| Ok(Device::Cpu));
    assert!(
        matches!(embedder.device(), DeviceInUse::Fallback(reason) if reason.contains("reference"))
    );
}

#[test]
fn the_end_of_a_text_over_the_limit_counts() {
    let (embedder, _) = embedder("english");
    let start = "We walked along the river and talked about nothing much. ".repeat(30);
    let vectors = embedder
        .embed(&[
            &start,
            &format!("{start}{}", "The volcano erupted with lava. ".repeat(60)),
            "volcano lava",
        ])
        .unwrap();
    assert!(simd::dot(&vectors[1], &vectors[2]) > simd::dot(&vectors[0], &vectors[2]) + 0.1);
}

#[test]
fn a_local_folder_serves_if_its_checksums_are_right() {
    let (model, files) = (&Manifest::embedders()[0], embedder("english").1);
    let folder = tempfile::tempdir().unwrap();
    let cache = || {
        ModelCache::new(
            Source {
                folder: Some(folder.path().into()),
                marks: folder.path().join("marks"),
            },
            false,
        )
    };
    std::os::unix::fs::symlink(files.weights, folder.path().join("model.safetensors")).unwrap();
    let mut tokenizer = std::fs::read(files.tokenizer).unwrap();
    std::fs::write(folder.path().join("tokenizer.json"), &tokenizer).unwrap();
    let working = cache();
    assert_eq!(
        working
            .get(model)
            .unwrap()
            .embed_query("hello")
            .unwrap()
            .len(),
        384
    );
    working.release_if_idle(std::time::Duration::from_secs(3600));
    assert!(working.is_loaded(model));
    working.release_if_idle(std::time::Duration::ZERO);
    assert!(!working.is_loaded(model));

    tokenizer[5000] ^= 1;
    std::fs::write(folder.path().join("tokenizer.json"), &tokenizer).unwrap();
    let error = cache().check(model).unwrap_err();
    assert!(error.code == Code::ModelUnavailable && error.cause.contains("checksum"));
}

fn reranker() -> Reranker {
    let model = Manifest::reranker();
    testing::models();
    Reranker::load(model, &testing::source().local(model).unwrap()).unwrap()
}

fn assert_gives_the_reference_logits(reranker: &Reranker) {
    let references = &reranker.model().reference_pairs;
    let pairs: Vec<Pair> = references
        .iter()
        .map(|it| reranker.pair(&it.query, &it.passage).unwrap())
        .collect();
    for (ours, reference) in reranker.logits(&pairs).unwrap().iter().zip(references) {
        assert!(
            (ours - reference.logit).abs() <= reranker::TOLERANCE,
            "{ours} against {}",
            reference.logit
        );
    }
}

#[test]
fn the_cpu_gives_the_reference_logits() {
    assert_gives_the_reference_logits(&reranker());
}

#[test]
fn the_tensor_path_gives_the_reference_logits() {
    let reranker = reranker();
    reranker.try_device(|| Ok(Device::Cpu));
    assert_gives_the_reference_logits(&reranker);
    assert_eq!(reranker.bert.device(), DeviceInUse::Metal);
}

#[test]
fn a_long_query_and_passage_are_cut_to_fit() {
    let (reranker, long) = (reranker(), "boiler pressure ".repeat(500));
    let pair = reranker.pair(&long, &long).unwrap();
    assert_eq!(pair.tokens(), reranker.model().max_tokens);
    assert!(reranker.logits(&[pair]).unwrap()[0].is_finite());
}
