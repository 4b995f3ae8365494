//! An embedder's forward pass in candle tensors. Metal runs it; so can candle's CPU device, for tests.

use candle_core::{D, Device, Tensor};
use candle_nn::ops::{layer_norm, softmax_last_dim};
use itertools::Itertools;

use super::tokens::Tokens;
use super::weights::{Affine, Encoder, Weights};
use crate::base::error::{Error, Result};

const BATCH: usize = 32;
/// The more texts one call has, the less its batches are padded.
pub const TEXTS_TO_SORT: usize = 8 * BATCH;
/// Finite, because Metal's fast math makes no promise about infinities.
const MASKED: f32 = -1e4;

/// Nothing else drains Metal's autorelease pool, so its objects would live as long as the thread.
pub fn in_pool<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_os = "macos")]
    let work = || objc2::rc::autoreleasepool(|_| work());
    work()
}

/// A linear layer or a norm, on the device.
struct Parameters {
    weight: Tensor,
    bias: Tensor,
}

pub struct GpuBert {
    device: Device,
    encoder: Encoder<Parameters, Parameters>,
}

impl GpuBert {
    pub fn new(weights: &Weights, device: Device) -> Result<Self> {
        let tensor = |values: Vec<f32>| Tensor::new(values, &device).map_err(Error::internal);
        let norm = |Affine { weight, bias }| {
            Ok(Parameters {
                weight: tensor(weight)?,
                bias: tensor(bias)?,
            })
        };
        let linear = |names: &[String]| {
            let flat = norm(weights.affine(names)?)?;
            let weight = flat.weight.reshape((flat.bias.elem_count(), ()));
            Ok(Parameters {
                weight: weight.map_err(Error::internal)?,
                ..flat
            })
        };
        let encoder = weights.encoder(linear, norm)?;
        Ok(Self { device, encoder })
    }

    /// The pooled vector of each text. A batch is padded to its longest text, so like lengths go together.
    pub fn forward(&self, weights: &Weights, texts: &[Tokens]) -> Result<Vec<Vec<f32>>> {
        let by_length = (0..texts.len())
            .sorted_by_key(|at| texts[*at].len())
            .collect_vec();
        let mut pooled = vec![Vec::new(); texts.len()];
        for places in by_length.chunks(BATCH) {
            let batch = places.iter().map(|at| &texts[*at]).collect_vec();
            let vectors = in_pool(|| self.run(weights, &batch).map_err(Error::internal))?;
            for (at, vector) in places.iter().zip(vectors) {
                pooled[*at] = vector;
            }
        }
        Ok(pooled)
    }

    fn run(&self, weights: &Weights, texts: &[&Tokens]) -> candle_core::Result<Vec<Vec<f32>>> {
        let model = weights.model;
        let (batch, width, heads) = (texts.len(), model.dimensions, model.heads);
        let length = texts.iter().map(|tokens| tokens.len()).max().unwrap_or(0);
        let (mut inputs, mut present) = (Vec::new(), Vec::new());
        for tokens in texts {
            weights
                .embed_tokens(tokens, &mut inputs)
                .map_err(candle_core::Error::msg)?;
            present.extend((0..length).map(|position| f32::from(position < tokens.len())));
            inputs.resize(present.len() * width, 0.0);
        }
        let mask: Vec<f32> = present
            .iter()
            .map(|present| (1.0 - present) * MASKED)
            .collect();
        let mut mask = Tensor::from_vec(mask, (batch, 1, 1, length), &self.device)?;
        if let Some(bias) = &weights.distance_bias {
            let rows = (0..heads).cartesian_product(0..length);
            let rows = rows.map(|(head, query)| bias.row(head, query, length));
            let values = rows.collect_vec().concat();
            let shape = (1, heads, length, length);
            mask = mask.broadcast_add(&Tensor::from_vec(values, shape, &self.device)?)?;
        }
        let present = Tensor::from_vec(present, (batch, 1, length), &self.device)?;

        let linear = |input: &Tensor, layer: &Parameters| {
            input.matmul(&layer.weight.t()?)?.broadcast_add(&layer.bias)
        };
        let norm = |input: Tensor, norm: &Parameters| {
            layer_norm(&input, &norm.weight, &norm.bias, model.norm_epsilon)
        };
        let mut hidden = norm(
            Tensor::from_vec(inputs, (batch * length, width), &self.device)?,
            &self.encoder.norm,
        )?;
        for layer in &self.encoder.layers {
            let parts = linear(&hidden, &layer.query_key_value)?
                .reshape((batch, length, 3 * heads, ()))?
                .transpose(1, 2)?;
            let part = |number: usize| parts.narrow(1, number * heads, heads)?.contiguous();
            let scores = (part(0)? / ((width / heads) as f64).sqrt())?
                .matmul(&part(1)?.transpose(D::Minus2, D::Minus1)?)?;
            let context = softmax_last_dim(&scores.broadcast_add(&mask)?)?.matmul(&part(2)?)?;
            let context = context.transpose(1, 2)?.reshape((batch * length, width))?;
            hidden = norm(
                (linear(&context, &layer.attention_output)? + hidden)?,
                &layer.attention_norm,
            )?;
            let wide = linear(&hidden, &layer.expand)?.gelu_erf()?;
            hidden = norm(
                (linear(&wide, &layer.contract)? + hidden)?,
                &layer.output_norm,
            )?;
        }
        let pooled = present.matmul(&hidden.reshape((batch, length, width))?)?;
        // Reading back checks only the last GPU command. This checks them all.
        self.device.synchronize()?;
        pooled.squeeze(1)?.to_vec2()
    }
}
