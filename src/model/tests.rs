use candle_core::{DType, Device, Tensor};
use candle_transformers::models::bert::{BertModel, Config};

use super::cpu::Arithmetic;
use super::device::Opener;
use super::download::ModelFiles;
use super::embedder::AGREEMENT;
use super::weights::Weights;
use super::*;
use crate::base::error::{Code, Error};
use crate::base::files::{self, Identity};
use crate::math::simd;
use crate::testing;

fn all_embedders() -> impl Iterator<Item = &'static Manifest> {
    Manifest::embedders().iter().chain([Manifest::deep()])
}

fn embedder(name: &str) -> (Embedder, ModelFiles) {
    embedder_in(name, Arithmetic::F32)
}

fn embedder_in(name: &str, arithmetic: Arithmetic) -> (Embedder, ModelFiles) {
    let (model, source) = (
        all_embedders().find(|own| own.name == name).unwrap(),
        testing::source(),
    );
    testing::models();
    source.download(model, &Default::default()).unwrap();
    let files = source.local(model).unwrap();
    (
        Embedder::load(model, &files, &|_| Ok(arithmetic)).unwrap(),
        files,
    )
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
    for model in all_embedders() {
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
    let embedder = Embedder::load(Box::leak(Box::new(model)), &embedder("english").1, &|_| {
        Ok(Arithmetic::F32)
    })
    .unwrap();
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

#[test]
fn int8_is_close_to_f32_and_the_same_in_any_batch() {
    let long =
        "The boiler loses pressure whenever the heating has been off for a week. ".repeat(30);
    for model in all_embedders() {
        let mut texts = vec!["", "milk", "4471#", "Café 東京 🎉 x86_64", &long];
        texts.extend(model.references.iter().map(|own| own.text.as_str()));
        let [exact, int8] =
            [Arithmetic::F32, Arithmetic::Int8].map(|own| embedder_in(&model.name, own).0);
        let (exact, ours) = (exact.embed(&texts).unwrap(), int8.embed(&texts).unwrap());
        for (text, exact, ours) in itertools::izip!(texts, exact, ours) {
            assert!(simd::dot(&exact, &ours) >= INT8_AGREEMENT, "{text}");
            assert_eq!(int8.embed_query(text).unwrap(), ours);
        }
    }
}

#[test]
fn quantised_weights_are_kept_beside_the_model_and_made_again_if_damaged() {
    let (model, folder) = (&Manifest::embedders()[0], tempfile::tempdir().unwrap());
    testing::copy_embedder(folder.path());
    let files = ModelFiles {
        tokenizer: folder.path().join("tokenizer.json"),
        weights: folder.path().join("model.safetensors"),
    };
    let vector = || {
        let embedder = Embedder::load(model, &files, &|_| Ok(Arithmetic::Int8));
        embedder.unwrap().embed_query("hello").unwrap()
    };
    let first = vector();
    let path = quantised::path(&Weights::open(&files.weights, model).unwrap());
    let (whole, identity) = (std::fs::read(&path).unwrap(), Identity::of(&path).unwrap());
    assert!(vector() == first && Identity::of(&path).unwrap() == identity);

    let flipped = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    for damaged in [
        Vec::new(),
        whole[..whole.len() - 1].to_vec(),
        flipped(3),
        flipped(5_000_000),
    ] {
        std::fs::write(&path, damaged).unwrap();
        assert!(vector() == first && std::fs::read(&path).unwrap() == whole);
    }
    std::fs::remove_file(&path)
        .and_then(|()| std::fs::create_dir(&path))
        .unwrap();
    assert_eq!(vector(), first);
}

#[test]
fn the_faster_arithmetic_is_remembered() {
    let (embedder, folder) = (embedder("english").0, tempfile::tempdir().unwrap());
    let faster = || arithmetic::faster(&embedder.bert.weights, folder.path()).unwrap();
    let winner = faster();
    let record = files::children(folder.path()).remove(0);
    assert_eq!(files::read_json(&record), Some(winner));
    for planted in [Arithmetic::F32, Arithmetic::Int8] {
        files::write_json(&record, &planted).unwrap();
        assert_eq!(faster(), planted);
    }
}

#[test]
fn only_a_large_backlog_opens_the_gpu() {
    let model = &Manifest::embedders()[0];
    testing::models();
    let mut cache = ModelCache::new(testing::source(), true);
    cache.gpu = Some(|| Ok(Device::Cpu));
    for (texts, device) in [(20, DeviceInUse::Cpu), (5000, DeviceInUse::Metal)] {
        cache.get_for_batches(model, texts).unwrap();
        assert_eq!(cache.device_in_use(model), device);
    }
}

#[test]
fn the_tensor_path_gives_each_text_its_own_vector_after_sorting() {
    let (embedder, _) = embedder("english");
    let texts: Vec<String> = (0..40)
        .map(|number| format!("{number} {}", "pear ".repeat(number * 7 % 11)))
        .collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let wanted = embedder.embed(&texts).unwrap();
    embedder.try_device(|| Ok(Device::Cpu));
    assert_agree(&embedder.embed(&texts).unwrap(), &wanted);
    assert_eq!(embedder.device(), DeviceInUse::Metal);
}

fn reranker(arithmetic: Arithmetic) -> Reranker {
    let model = Manifest::reranker();
    testing::models();
    Reranker::load(model, &testing::source().local(model).unwrap(), &|_| {
        Ok(arithmetic)
    })
    .unwrap()
}

#[test]
fn each_arithmetic_gives_the_reference_logits() {
    for (arithmetic, tolerance) in [(Arithmetic::F32, 0.02), (Arithmetic::Int8, 0.25)] {
        let reranker = reranker(arithmetic);
        for reference in &reranker.model().reference_pairs {
            let pair = reranker.pair(&reference.query, &reference.passage).unwrap();
            let ours = reranker.logits(&[pair]).unwrap()[0];
            assert!(
                (ours - reference.logit).abs() <= tolerance,
                "{ours} against {}",
                reference.logit
            );
        }
    }
}

#[test]
fn a_long_query_and_passage_are_cut_to_fit() {
    let (reranker, long) = (reranker(Arithmetic::Int8), "boiler pressure ".repeat(500));
    let pair = reranker.pair(&long, &long).unwrap();
    assert_eq!(pair.tokens(), reranker.model().max_tokens);
    assert!(reranker.logits(&[pair]).unwrap()[0].is_finite());
}
