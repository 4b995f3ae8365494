//! The forward pass on one CPU core. Texts are laid end to end, so nothing is spent on padding.

use std::cell::RefCell;

use super::manifest::{Manifest, Pooling};
use super::tokens::Tokens;
use super::weights::{Affine, Layer, Stored, Weights};
use crate::base::error::Result;
use crate::math::matrix::{Matrix, multiply};
use crate::math::simd;

/// `gemm` repacks its right operand. For a query, repacking the weights takes longer than the product
/// itself, so up to this many tokens the product is turned round.
const FEW_TOKENS: usize = 128;

#[derive(Default)]
struct Buffers {
    hidden: Vec<f32>,
    query: Vec<f32>,
    key: Vec<f32>,
    value: Vec<f32>,
    context: Vec<f32>,
    wide: Vec<f32>,
    scores: Vec<f32>,
}

thread_local! {
    /// Fresh memory for each batch would cost a page fault for every 4 KB of it.
    static BUFFERS: RefCell<Buffers> = RefCell::default();
}

/// The pooled vector of each text.
pub fn forward(model: &Manifest, weights: &Weights, texts: &[Tokens]) -> Result<Vec<Vec<f32>>> {
    let pass = Pass {
        model,
        weights,
        texts,
    };
    BUFFERS.with_borrow_mut(|buffers| {
        buffers.hidden.clear();
        texts
            .iter()
            .try_for_each(|tokens| weights.embed_tokens(tokens, &mut buffers.hidden))?;
        pass.norm(&mut buffers.hidden, &weights.encoder.norm);
        let (last, earlier) = weights.encoder.layers.split_last().expect("a layer");
        for layer in earlier {
            pass.layer(layer, buffers, Wanted::EveryToken);
        }
        if model.pooling == Pooling::First {
            pass.layer(last, buffers, Wanted::FirstTokens);
            return Ok(buffers
                .hidden
                .chunks_exact(model.dimensions)
                .map(<[f32]>::to_vec)
                .collect());
        }
        pass.layer(last, buffers, Wanted::EveryToken);
        let mut rest = buffers.hidden.as_slice();
        let mut pooled = Vec::new();
        for tokens in texts {
            let (own, later) = rest.split_at(tokens.len() * model.dimensions);
            pooled.push(sum_of_rows(own, model.dimensions));
            rest = later;
        }
        Ok(pooled)
    })
}

fn sum_of_rows(rows: &[f32], width: usize) -> Vec<f32> {
    let mut sum = vec![0.0; width];
    for row in rows.chunks_exact(width) {
        simd::add(&mut sum, row);
    }
    sum
}

/// The tokens for which a layer gives an output. All of them are attended to either way.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    EveryToken,
    FirstTokens,
}

struct Pass<'a> {
    model: &'a Manifest,
    weights: &'a Weights,
    texts: &'a [Tokens],
}

impl Pass<'_> {
    fn layer(&self, layer: &Layer<Stored>, buffers: &mut Buffers, wanted: Wanted) {
        // The key's bias shifts all of a token's scores alike, which softmax ignores.
        self.product(&mut buffers.key, &buffers.hidden, &layer.key);
        self.linear(&mut buffers.value, &buffers.hidden, &layer.value);
        if wanted == Wanted::FirstTokens {
            self.keep_first_tokens(&mut buffers.hidden);
        }
        self.linear(&mut buffers.query, &buffers.hidden, &layer.query);
        self.attend(buffers, wanted);

        let Buffers {
            hidden,
            context,
            wide,
            query: update,
            ..
        } = buffers;
        self.linear(update, context, &layer.attention_output);
        simd::add(hidden, update);
        self.norm(hidden, &layer.attention_norm);

        self.product(wide, hidden, &layer.expand);
        simd::bias_gelu(wide, self.weights.floats(&layer.expand.bias));
        self.linear(update, wide, &layer.contract);
        simd::add(hidden, update);
        self.norm(hidden, &layer.output_norm);
    }

    fn keep_first_tokens(&self, hidden: &mut Vec<f32>) {
        let width = self.model.dimensions;
        let mut start = 0;
        for (number, tokens) in self.texts.iter().enumerate() {
            hidden.copy_within(start..start + width, number * width);
            start += tokens.len() * width;
        }
        hidden.truncate(self.texts.len() * width);
    }

    fn attend(&self, buffers: &mut Buffers, wanted: Wanted) {
        let Buffers {
            query,
            key,
            value,
            context,
            scores,
            ..
        } = buffers;
        let width = self.model.dimensions;
        let head_width = width / self.model.heads;
        let scale = 1.0 / (head_width as f32).sqrt();
        context.resize(query.len(), 0.0);
        let (mut queries, mut keys) = (0..0, 0..0);
        for length in self.texts.iter().map(Tokens::len) {
            let outputs = if wanted == Wanted::FirstTokens {
                1
            } else {
                length
            };
            queries = queries.end..queries.end + outputs * width;
            keys = keys.end..keys.end + length * width;
            let stride = length.next_multiple_of(simd::LANES);
            scores.resize(outputs * stride, 0.0);
            for first in (0..width).step_by(head_width) {
                let head = |rows| Matrix::whole(rows, width).band(first, head_width);
                multiply(
                    scores,
                    stride,
                    head(&query[queries.clone()]),
                    head(&key[keys.clone()]).transpose(),
                    scale,
                );
                simd::softmax(scores, stride, length);
                let attention = Matrix::whole(scores, stride).band(0, length);
                multiply(
                    &mut context[queries.start + first..],
                    width,
                    attention,
                    head(&value[keys.clone()]),
                    1.0,
                );
            }
        }
    }

    fn product(&self, output: &mut Vec<f32>, input: &[f32], layer: &Affine<Stored>) {
        let (outputs, inputs) = (layer.weight.shape[0], layer.weight.shape[1]);
        output.resize(input.len() / inputs * outputs, 0.0);
        let weight = Matrix::whole(self.weights.floats(&layer.weight), inputs);
        let input = Matrix::whole(input, inputs);
        if input.rows > FEW_TOKENS || cfg!(target_os = "macos") {
            return multiply(output, outputs, input, weight.transpose(), 1.0);
        }
        let mut turned = vec![0.0; output.len()];
        multiply(&mut turned, input.rows, weight, input.transpose(), 1.0);
        for (token, row) in output.chunks_exact_mut(outputs).enumerate() {
            row.iter_mut()
                .zip(turned.chunks_exact(input.rows))
                .for_each(|(value, column)| *value = column[token]);
        }
    }

    fn linear(&self, output: &mut Vec<f32>, input: &[f32], layer: &Affine<Stored>) {
        self.product(output, input, layer);
        simd::add(output, self.weights.floats(&layer.bias));
    }

    fn norm(&self, values: &mut [f32], norm: &Affine<Stored>) {
        simd::layer_norm(
            values,
            self.weights.floats(&norm.weight),
            self.weights.floats(&norm.bias),
            self.model.norm_epsilon,
        );
    }
}
