//! The product's own files with their tests, and the reference vectors by each arithmetic.
#![cfg(test)]
#![allow(dead_code)]

#[path = "../../src/base"]
mod base {
    pub mod error;
}

#[path = "../../src/math"]
mod math {
    pub mod int8;
    pub mod matrix;
    pub mod simd;
}

#[path = "../../src/model"]
mod model {
    pub mod cpu;
    pub mod distances;
    pub mod manifest;
    pub mod quantised;
    pub mod tokens;
    pub mod weights;

    pub use manifest::Manifest;
}

use std::path::PathBuf;

use math::simd;
use model::Manifest;
use model::cpu::{Arithmetic, CpuBert};
use model::tokens::Tokens;
use model::weights::Weights;

#[test]
fn each_arithmetic_gives_the_reference_vectors() {
    let (model, folder) = (&Manifest::embedders()[0], PathBuf::from(env!("MODEL_DIR")));
    let mut tokenizer =
        tokenizers::Tokenizer::from_file(folder.join(&model.tokenizer.name)).unwrap();
    tokenizer.with_padding(None);
    let weights = Weights::open(&folder.join(&model.weights.name), model).unwrap();
    let tokens =
        |text: &str| Tokens::single(tokenizer.encode(text, true).unwrap().get_ids().to_vec());
    let texts: Vec<Tokens> = model
        .references
        .iter()
        .map(|own| tokens(&own.text))
        .collect();
    println!(
        "Kernel: {}",
        rten_gemm::GemmExecutor::<u8, i8, i32>::new().kernel_name()
    );

    for (arithmetic, least) in [(Arithmetic::F32, 0.999), (Arithmetic::Int8, 0.99)] {
        let bert = CpuBert::new(&weights, arithmetic).unwrap();
        for (mut ours, reference) in bert
            .forward(&weights, &texts)
            .unwrap()
            .into_iter()
            .zip(&model.references)
        {
            simd::normalise(&mut ours);
            let cosine = simd::dot(&ours, &reference.vector);
            println!("{arithmetic:?}: cosine {cosine:.4}");
            assert!(cosine >= least);
        }
    }
}
