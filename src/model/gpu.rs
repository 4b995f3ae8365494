//! The forward pass in candle tensors. Metal runs it; so can candle's CPU device, for tests.

use candle_core::{D, Device, Tensor};
use candle_nn::ops::{layer_norm, softmax_last_dim};

use super::manifest::{Manifest, Pooling};
use super::tokens::Tokens;
use super::weights::{Affine, Encoder, Layer, Weights};
use crate::base::error::{Error, Result};

/// Finite, because Metal's fast math makes no promise about infinities.
const MASKED: f32 = -1e4;

/// Nothing else drains Metal's autorelease pool, so its objects would live as long as the thread.
pub fn in_pool<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_os = "macos")]
    let work = || objc2::rc::autoreleasepool(|_| work());
    work()
}

pub struct GpuBert {
    device: Device,
    encoder: Encoder<Tensor>,
    /// Each layer's query, key and value weights as one matrix.
    joined: Vec<Affine<Tensor>>,
}

impl GpuBert {
    pub fn new(weights: &Weights, device: Device) -> Result<Self> {
        let encoder = weights.convert(|values, shape| {
            Tensor::from_slice(values, shape, &device).map_err(Error::internal)
        })?;
        let join = |Layer {
                        query, key, value, ..
                    }: &Layer<Tensor>| {
            Ok(Affine {
                weight: Tensor::cat(&[&query.weight, &key.weight, &value.weight], 0)?,
                bias: Tensor::cat(&[&query.bias, &key.bias, &value.bias], 0)?,
            })
        };
        let joined = encoder
            .layers
            .iter()
            .map(join)
            .collect::<candle_core::Result<_>>()
            .map_err(Error::internal)?;
        Ok(Self {
            device,
            encoder,
            joined,
        })
    }

    /// The pooled vector of each text.
    pub fn forward(
        &self,
        model: &Manifest,
        weights: &Weights,
        texts: &[Tokens],
    ) -> Result<Vec<Vec<f32>>> {
        in_pool(|| self.run(model, weights, texts).map_err(Error::internal))
    }

    fn run(
        &self,
        model: &Manifest,
        weights: &Weights,
        texts: &[Tokens],
    ) -> candle_core::Result<Vec<Vec<f32>>> {
        let (batch, width, heads) = (texts.len(), model.dimensions, model.heads);
        let length = texts.iter().map(Tokens::len).max().unwrap_or(0);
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
        let mask = Tensor::from_vec(mask, (batch, 1, 1, length), &self.device)?;
        let present = Tensor::from_vec(present, (batch, 1, length), &self.device)?;

        let linear = |input: &Tensor, layer: &Affine<Tensor>| {
            input.matmul(&layer.weight.t()?)?.broadcast_add(&layer.bias)
        };
        let norm = |input: Tensor, norm: &Affine<Tensor>| {
            layer_norm(&input, &norm.weight, &norm.bias, model.norm_epsilon)
        };
        let mut hidden = norm(
            Tensor::from_vec(inputs, (batch * length, width), &self.device)?,
            &self.encoder.norm,
        )?;
        for (layer, joined) in self.encoder.layers.iter().zip(&self.joined) {
            let parts = linear(&hidden, joined)?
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
        let hidden = hidden.reshape((batch, length, width))?;
        let pooled = match model.pooling {
            Pooling::Mean => present.matmul(&hidden)?,
            Pooling::First => hidden.narrow(1, 0, 1)?.contiguous()?,
        };
        // Reading back checks only the last GPU command. This checks them all.
        self.device.synchronize()?;
        pooled.squeeze(1)?.to_vec2()
    }
}
