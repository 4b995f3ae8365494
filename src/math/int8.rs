//! The matrix product in 8-bit integers, by the kernels of `rten-gemm`.
//!
//! Weights are quantised once, with a scale for each output. Inputs are quantised as they come,
//! with a scale for each row, so a text's result does not depend on its batch.

use std::cell::Cell;
use std::iter::zip;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensorView;

use super::simd;

type Kernel = GemmExecutor<u8, i8, i32>;

/// Without VNNI, x86 adds two products in 16 bits, which weights of 8 bits would overflow.
pub fn weight_bits() -> u32 {
    if Kernel::new().may_saturate() { 7 } else { 8 }
}

/// A layer's weights, with a row for each output.
pub struct Quantised {
    /// Each input is multiplied by its factor, and its weights are divided by it.
    pub input_factors: Vec<f32>,
    pub scales: Vec<f32>,
    pub values: Vec<i8>,
}

impl Quantised {
    pub fn of(weights: &[f32], inputs: usize) -> Self {
        let limit = ((1 << (weight_bits() - 1)) - 1) as f32;
        let input_factors = balancing_factors(weights, inputs);
        let (mut scales, mut values) = (Vec::new(), Vec::with_capacity(weights.len()));
        for row in weights.chunks_exact(inputs) {
            let balanced = row
                .iter()
                .zip(&input_factors)
                .map(|(own, factor)| own / factor);
            let largest = balanced
                .clone()
                .fold(1e-20, |most: f32, own| most.max(own.abs()));
            scales.push(largest / limit);
            values.extend(balanced.map(|own| (own * (limit / largest)).round() as i8));
        }
        Self {
            input_factors,
            scales,
            values,
        }
    }
}

/// A few inputs have far larger weights than the rest, which would leave those few bits. Moving
/// half of that spread to the inputs halves the error.
fn balancing_factors(weights: &[f32], inputs: usize) -> Vec<f32> {
    let mut squares = vec![f32::MIN_POSITIVE; inputs];
    for row in weights.chunks_exact(inputs) {
        squares
            .iter_mut()
            .zip(row)
            .for_each(|(sum, own)| *sum += own * own);
    }
    let median = *squares
        .clone()
        .select_nth_unstable_by(inputs / 2, f32::total_cmp)
        .1;
    let size = |sum: &f32| (sum / median).sqrt().clamp(0.1, 10.0);
    squares.iter().map(|sum| size(sum).sqrt()).collect()
}

/// The same, laid out for this CPU's kernel.
pub struct Packed {
    matrix: PackedBMatrix<i8>,
    input_factors: Vec<f32>,
    scales: Vec<f32>,
}

/// Inputs as bytes: a value is `(byte - zero) × scale`.
#[derive(Default)]
struct Rows {
    values: Vec<u8>,
    scales: Vec<f32>,
    zeros: Vec<u8>,
}

impl Rows {
    fn clear(&mut self) {
        self.values.clear();
        self.scales.clear();
        self.zeros.clear();
    }

    fn add(&mut self, input: &[f32], factors: &[f32]) {
        let (start, first) = (self.values.len(), self.scales.len());
        let count = first + input.len() / factors.len();
        self.values.resize(start + input.len(), 0);
        self.scales.resize(count, 0.0);
        self.zeros.resize(count, 0);
        simd::quantise_rows(
            &mut self.values[start..],
            &mut self.scales[first..],
            &mut self.zeros[first..],
            input,
            factors,
        );
    }

    /// What rounding has taken from a row of `input`.
    fn remainder(&self, row: usize, input: &[f32], factors: &[f32]) -> Vec<f32> {
        let (start, zero) = (row * factors.len(), f32::from(self.zeros[row]));
        let rounded = zip(&self.values[start..], factors)
            .map(|(byte, factor)| (f32::from(*byte) - zero) * self.scales[row] / factor);
        zip(&input[start..], rounded)
            .map(|(exact, rounded)| exact - rounded)
            .collect()
    }
}

thread_local! {
    static ROWS: Cell<Rows> = Cell::default();
}

impl Packed {
    pub fn of(weights: Quantised) -> Self {
        let (inputs, outputs) = (weights.input_factors.len(), weights.scales.len());
        let by_output = NdTensorView::from_data([outputs, inputs], weights.values.as_slice());
        Self {
            matrix: Kernel::new().prepack_b(by_output.transposed()),
            input_factors: weights.input_factors,
            scales: weights.scales,
        }
    }

    /// `output = input × weightsᵀ + bias`. It shares the work within the current rayon pool.
    /// The `fine` rows get 16 bits: what rounding takes from each is multiplied as a further row.
    pub fn apply(&self, output: &mut Vec<f32>, input: &[f32], bias: &[f32], fine: &[usize]) {
        // Taken, and not borrowed: while this thread waits for another, rayon may give it a further product.
        let mut rows = ROWS.take();
        let (factors, outputs) = (&self.input_factors, self.scales.len());
        rows.clear();
        rows.add(input, factors);
        for row in fine {
            rows.add(&rows.remainder(*row, input, factors), factors);
        }

        let count = rows.zeros.len();
        output.resize(count * outputs, 0.0);
        self.multiply(bytemuck::cast_slice_mut(output), &rows);
        simd::scale_sums(output, &rows.scales, &self.scales);
        let length = (count - fine.len()) * outputs;
        let (products, remainders) = output.split_at_mut(length);
        for (row, remainder) in zip(fine, remainders.chunks_exact(outputs)) {
            simd::add(&mut products[row * outputs..][..outputs], remainder);
        }
        simd::add(products, bias);
        output.truncate(length);
        ROWS.set(rows);
    }

    fn multiply(&self, sums: &mut [i32], rows: &Rows) {
        let shape = [rows.zeros.len(), self.input_factors.len()];
        let left = NdTensorView::from_data(shape, rows.values.as_slice());
        let options = GemmOptions {
            a_quant: Some(QuantParams {
                zero_point: &rows.zeros,
            }),
            ..GemmOptions::default()
        };
        Kernel::new()
            .gemm(
                sums,
                GemmInputA::Unpacked(left),
                GemmInputB::Packed(&self.matrix),
                options,
            )
            .expect("shapes that fit");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::matrix::{Matrix, multiply};

    fn products(weights: &[f32], input: &[f32], inputs: usize) -> [Vec<f32>; 2] {
        let outputs = weights.len() / inputs;
        let mut exact = vec![0.0; input.len() / inputs * outputs];
        let mut ours = exact.clone();
        let [left, right] = [input, weights].map(|own| Matrix::whole(own, inputs));
        multiply(&mut exact, outputs, left, right.transpose(), 1.0);
        Packed::of(Quantised::of(weights, inputs)).apply(
            &mut ours,
            input,
            &vec![0.0; outputs],
            &[0],
        );
        [ours, exact]
    }

    #[test]
    fn a_product_of_any_shape_is_within_a_few_percent() {
        let mut random = fastrand::Rng::with_seed(24);
        for (rows, inputs, outputs) in [(1, 16, 16), (7, 384, 48), (130, 1536, 32), (65, 32, 1152)]
        {
            let mut values = |count| (0..count).map(|_| random.f32() - 0.3).collect::<Vec<f32>>();
            let [ours, exact] = products(&values(outputs * inputs), &values(rows * inputs), inputs);
            let error: f32 = ours.iter().zip(&exact).map(|(a, b)| (a - b).powi(2)).sum();
            assert!(
                error < 0.02_f32.powi(2) * simd::dot(&exact, &exact),
                "{rows} {inputs} {outputs}"
            );
        }
    }

    #[test]
    fn the_largest_values_do_not_overflow_and_zeros_stay_zeros() {
        for (weight, value) in [(1.0, 3.0), (-1.0, 3.0), (1.0, -3.0), (1.0, 0.0), (0.0, 3.0)] {
            let [ours, exact] = products(&[weight; 16 * 1536], &[value; 2 * 1536], 1536);
            assert!(
                (ours[16] - exact[16]).abs() <= 0.005 * exact[16].abs(),
                "{} for {}",
                ours[16],
                exact[16]
            );
        }
    }
}
