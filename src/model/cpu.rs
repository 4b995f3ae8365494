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
        for layer in &weights.encoder.layers {
            pass.layer(layer, buffers);
        }
        let mut rest = buffers.hidden.as_slice();
        let mut pooled = Vec::new();
        for tokens in texts {
            let (own, later) = rest.split_at(tokens.len() * model.dimensions);
            pooled.push(pool(model, own));
            rest = later;
        }
        Ok(pooled)
    })
}

fn pool(model: &Manifest, rows: &[f32]) -> Vec<f32> {
    let (first, others) = rows.split_at(model.dimensions);
    let mut pooled = first.to_vec();
    if model.pooling == Pooling::Mean {
        for row in others.chunks_exact(model.dimensions) {
            simd::add(&mut pooled, row);
        }
    }
    pooled
}

struct Pass<'a> {
    model: &'a Manifest,
    weights: &'a Weights,
    texts: &'a [Tokens],
}

impl Pass<'_> {
    fn layer(&self, layer: &Layer<Stored>, buffers: &mut Buffers) {
        self.linear(&mut buffers.query, &buffers.hidden, &layer.query);
        // The key's bias shifts all of a token's scores alike, which softmax ignores.
        self.product(&mut buffers.key, &buffers.hidden, &layer.key);
        self.linear(&mut buffers.value, &buffers.hidden, &layer.value);
        self.attend(buffers);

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

    fn attend(
        &self,
        Buffers {
            query,
            key,
            value,
            context,
            scores,
            ..
        }: &mut Buffers,
    ) {
        let width = self.model.dimensions;
        let head_width = width / self.model.heads;
        context.resize(query.len(), 0.0);
        let mut start = 0;
        for length in self.texts.iter().map(Tokens::len) {
            let rows = start..start + length * width;
            let stride = length.next_multiple_of(simd::LANES);
            scores.resize(length * stride, 0.0);
            for first in (0..width).step_by(head_width) {
                let [query, key, value] = [&*query, &*key, &*value]
                    .map(|all| Matrix::whole(&all[rows.clone()], width).band(first, head_width));
                multiply(
                    scores,
                    stride,
                    query,
                    key.transpose(),
                    1.0 / (head_width as f32).sqrt(),
                );
                simd::softmax(scores, stride, length);
                multiply(
                    &mut context[start + first..],
                    width,
                    Matrix::whole(scores, stride).band(0, length),
                    value,
                    1.0,
                );
            }
            start = rows.end;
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
