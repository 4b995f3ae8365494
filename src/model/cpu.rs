//! The forward pass on the CPU. Texts are laid end to end, so nothing is spent on padding.

use std::cell::Cell;
use std::iter::zip;

use serde::{Deserialize, Serialize};

use super::distances::DistanceBias;
use super::manifest::{Manifest, Pooling};
use super::quantised;
use super::tokens::Tokens;
use super::weights::{Affine, Encoder, Layer, Weights};
use crate::base::error::Result;
use crate::math::int8::Packed;
use crate::math::matrix::{Matrix, multiply};
use crate::math::simd;

/// The mean of so few tokens does not even out their rounding errors.
const FEW_TOKENS: usize = 4;

/// Of the linear layers. Attention and the norms are always in f32.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arithmetic {
    F32,
    Int8,
}

pub enum Product {
    F32(Vec<f32>),
    Int8(Packed),
}

pub struct Linear {
    pub product: Product,
    pub bias: Vec<f32>,
}

impl Linear {
    pub fn in_f32(layer: Affine) -> Self {
        Self {
            product: Product::F32(layer.weight),
            bias: layer.bias,
        }
    }

    pub fn apply(&self, output: &mut Vec<f32>, input: &[f32], fine_rows: &[usize]) {
        match &self.product {
            Product::Int8(weights) => weights.apply(output, input, &self.bias, fine_rows),
            Product::F32(weights) => {
                let outputs = self.bias.len();
                let inputs = weights.len() / outputs;
                output.resize(input.len() / inputs * outputs, 0.0);
                let [input, weights] = [input, weights].map(|own| Matrix::whole(own, inputs));
                multiply(output, outputs, input, weights.transpose(), 1.0);
                simd::add(output, &self.bias);
            }
        }
    }
}

#[derive(Default)]
struct Buffers {
    hidden: Vec<f32>,
    /// For each token its query, key and value; and later the output of `expand`.
    wide: Vec<f32>,
    context: Vec<f32>,
    update: Vec<f32>,
    scores: Vec<f32>,
    /// The rows of `hidden` that int8 is to treat with more care.
    fine_rows: Vec<usize>,
}

thread_local! {
    /// Fresh memory for each batch would cost a page fault for every 4 KB of it.
    static BUFFERS: Cell<Buffers> = Cell::default();
}

/// The tokens for which a layer gives an output. All of them are attended to either way.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    EveryToken,
    FirstTokens,
}

pub struct CpuBert {
    model: &'static Manifest,
    encoder: Encoder<Linear, Affine>,
}

impl CpuBert {
    pub fn new(weights: &Weights, arithmetic: Arithmetic) -> Result<Self> {
        let encoder = match arithmetic {
            Arithmetic::Int8 => quantised::encoder(weights)?,
            Arithmetic::F32 => {
                weights.encoder(|names| weights.affine(names).map(Linear::in_f32), Ok)?
            }
        };
        Ok(Self {
            model: weights.model,
            encoder,
        })
    }

    /// The pooled vector of each text.
    pub fn forward(&self, weights: &Weights, texts: &[Tokens]) -> Result<Vec<Vec<f32>>> {
        let (width, mut buffers) = (self.model.dimensions, BUFFERS.take());
        buffers.hidden.clear();
        buffers.fine_rows.clear();
        for tokens in texts {
            if tokens.len() <= FEW_TOKENS {
                let first = buffers.hidden.len() / width;
                buffers.fine_rows.extend(first..first + tokens.len());
            }
            weights.embed_tokens(tokens, &mut buffers.hidden)?;
        }
        self.norm(&mut buffers.hidden, &self.encoder.norm);
        let bias = weights.distance_bias.as_ref();
        let (last, earlier) = self.encoder.layers.split_last().expect("a layer");
        for layer in earlier {
            self.layer(layer, bias, texts, &mut buffers, Wanted::EveryToken);
        }
        let wanted = match self.model.pooling {
            Pooling::First => Wanted::FirstTokens,
            Pooling::Mean => Wanted::EveryToken,
        };
        self.layer(last, bias, texts, &mut buffers, wanted);

        let mut rows = buffers.hidden.chunks_exact(width);
        let sum_of_rows = |tokens: &Tokens| {
            let mut sum = vec![0.0; width];
            rows.by_ref()
                .take(wanted.of(tokens))
                .for_each(|row| simd::add(&mut sum, row));
            sum
        };
        let pooled = texts.iter().map(sum_of_rows).collect();
        BUFFERS.set(buffers);
        Ok(pooled)
    }

    fn layer(
        &self,
        layer: &Layer<Linear, Affine>,
        bias: Option<&DistanceBias>,
        texts: &[Tokens],
        buffers: &mut Buffers,
        wanted: Wanted,
    ) {
        layer
            .query_key_value
            .apply(&mut buffers.wide, &buffers.hidden, &buffers.fine_rows);
        if wanted == Wanted::FirstTokens {
            self.keep_first_tokens(texts, &mut buffers.hidden);
            buffers.fine_rows.clear();
        }
        self.attend(bias, texts, buffers, wanted);

        let Buffers {
            hidden,
            wide,
            context,
            update,
            fine_rows,
            ..
        } = buffers;
        layer.attention_output.apply(update, context, fine_rows);
        simd::add(hidden, update);
        self.norm(hidden, &layer.attention_norm);

        layer.expand.apply(wide, hidden, fine_rows);
        simd::gelu(wide);
        layer.contract.apply(update, wide, fine_rows);
        simd::add(hidden, update);
        self.norm(hidden, &layer.output_norm);
    }

    fn keep_first_tokens(&self, texts: &[Tokens], hidden: &mut Vec<f32>) {
        let width = self.model.dimensions;
        let mut start = 0;
        for (number, tokens) in texts.iter().enumerate() {
            hidden.copy_within(start..start + width, number * width);
            start += tokens.len() * width;
        }
        hidden.truncate(texts.len() * width);
    }

    fn attend(
        &self,
        bias: Option<&DistanceBias>,
        texts: &[Tokens],
        buffers: &mut Buffers,
        wanted: Wanted,
    ) {
        let Buffers {
            hidden,
            wide,
            context,
            scores,
            ..
        } = buffers;
        let width = self.model.dimensions;
        let head_width = width / self.model.heads;
        let scale = 1.0 / (head_width as f32).sqrt();
        context.resize(hidden.len(), 0.0);
        let (mut first_token, mut first_output) = (0, 0);
        for tokens in texts {
            let (length, outputs) = (tokens.len(), wanted.of(tokens));
            let own = &wide[first_token * 3 * width..];
            let stride = length.next_multiple_of(simd::LANES);
            scores.resize(outputs * stride, 0.0);
            for head in (0..width).step_by(head_width) {
                let part = |number: usize, rows: usize| {
                    Matrix::whole(&own[..rows * 3 * width], 3 * width)
                        .band(number * width + head, head_width)
                };
                let (queries, keys, values) = (part(0, outputs), part(1, length), part(2, length));
                multiply(scores, stride, queries, keys.transpose(), scale);
                if let Some(bias) = bias {
                    for (query, row) in scores.chunks_exact_mut(stride).enumerate() {
                        let added = bias.row(head / head_width, query, length);
                        zip(row, added).for_each(|(score, added)| *score += added);
                    }
                }
                simd::softmax(scores, stride, length);
                let attention = Matrix::whole(scores, stride).band(0, length);
                multiply(
                    &mut context[first_output * width + head..],
                    width,
                    attention,
                    values,
                    1.0,
                );
            }
            first_token += length;
            first_output += outputs;
        }
    }

    fn norm(&self, values: &mut [f32], norm: &Affine) {
        simd::layer_norm(values, &norm.weight, &norm.bias, self.model.norm_epsilon);
    }
}

impl Wanted {
    fn of(self, tokens: &Tokens) -> usize {
        match self {
            Self::EveryToken => tokens.len(),
            Self::FirstTokens => 1,
        }
    }
}
