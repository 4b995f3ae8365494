//! Vectorised loops, written once for every CPU. `pulp` picks the instructions at run time.

use pulp::{Arch, Simd, WithSimd};

/// Defines a function whose body is compiled for each instruction set.
macro_rules! dispatched {
    ($(#[$doc:meta])* pub fn $name:ident<$life:lifetime>($simd:ident, $($argument:ident: $type:ty),*) $body:block) => {
        $(#[$doc])*
        pub fn $name<$life>($($argument: $type),*) {
            struct Call<$life>($($type),*);
            impl WithSimd for Call<'_> {
                type Output = ();
                #[inline(always)]
                fn with_simd<S: Simd>(self, $simd: S) {
                    let Call($($argument),*) = self;
                    $body
                }
            }
            Arch::new().dispatch(Call($($argument),*))
        }
    };
}

/// The widest vector that any CPU has. Rows given to these functions are a multiple of it long.
pub const LANES: usize = 16;

#[inline(always)]
fn lanes<S: Simd>(values: &[f32]) -> &[S::f32s] {
    debug_assert!(values.len().is_multiple_of(LANES));
    S::as_simd_f32s(values).0
}

#[inline(always)]
fn lanes_mut<S: Simd>(values: &mut [f32]) -> &mut [S::f32s] {
    debug_assert!(values.len().is_multiple_of(LANES));
    S::as_mut_simd_f32s(values).0
}

/// e^x to five digits: 2 to the whole part goes straight into the exponent bits, and a polynomial gives the rest.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding this rounds to a whole number, and leaves it plus the exponent's bias in the low bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    let x = simd.min_f32s(
        simd.max_f32s(x, simd.splat_f32s(-60.0)),
        simd.splat_f32s(60.0),
    );
    let rounded = simd.mul_add_e_f32s(
        x,
        simd.splat_f32s(std::f32::consts::LOG2_E),
        simd.splat_f32s(ROUNDER),
    );
    let whole = simd.sub_f32s(rounded, simd.splat_f32s(ROUNDER));
    let rest = simd.mul_add_e_f32s(whole, simd.splat_f32s(-std::f32::consts::LN_2), x);
    let mut series = simd.mul_add_e_f32s(
        simd.splat_f32s(1.0 / 120.0),
        rest,
        simd.splat_f32s(1.0 / 24.0),
    );
    series = simd.mul_add_e_f32s(series, rest, simd.splat_f32s(1.0 / 6.0));
    series = simd.mul_add_e_f32s(series, rest, simd.splat_f32s(0.5));
    series = simd.mul_add_e_f32s(series, rest, simd.splat_f32s(1.0));
    series = simd.mul_add_e_f32s(series, rest, simd.splat_f32s(1.0));
    let power = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded), simd.splat_u32s(23));
    simd.mul_f32s(series, simd.transmute_f32s_u32s(power))
}

dispatched! {
    /// Adds `addend` over and over along `values`: a bias to each row, or one matrix to another.
    pub fn add<'a>(simd, values: &'a mut [f32], addend: &'a [f32]) {
        for row in values.chunks_exact_mut(addend.len()) {
            for (value, &addend) in lanes_mut::<S>(row).iter_mut().zip(lanes::<S>(addend)) {
                *value = simd.add_f32s(*value, addend);
            }
        }
    }
}

dispatched! {
    /// GELU as `x × sigmoid(polynomial)`, within 3e-5 of the exact form.
    pub fn gelu<'a>(simd, values: &'a mut [f32]) {
        for value in lanes_mut::<S>(values) {
            let x = *value;
            let square = simd.min_f32s(simd.mul_f32s(x, x), simd.splat_f32s(49.0));
            let mut slope = simd.mul_add_e_f32s(square, simd.splat_f32s(7.0303e-4), simd.splat_f32s(-7.40113e-2));
            slope = simd.mul_add_e_f32s(slope, square, simd.splat_f32s(-1.595_016));
            *value = simd.div_f32s(x, simd.add_f32s(simd.splat_f32s(1.0), exp(simd, simd.mul_f32s(slope, x))));
        }
    }
}

dispatched! {
    /// Softmax over the first `used` values of each row. The rest of a row is padding.
    pub fn softmax<'a>(simd, values: &'a mut [f32], stride: usize, used: usize) {
        for row in values.chunks_exact_mut(stride) {
            row[used..].fill(f32::MIN);
            let row = lanes_mut::<S>(row);
            let mut largest = row[0];
            for &value in &*row {
                largest = simd.max_f32s(largest, value);
            }
            let largest = simd.splat_f32s(simd.reduce_max_f32s(largest));
            let mut sum = simd.splat_f32s(0.0);
            for value in &mut *row {
                *value = exp(simd, simd.sub_f32s(*value, largest));
                sum = simd.add_f32s(sum, *value);
            }
            let scale = simd.splat_f32s(1.0 / simd.reduce_sum_f32s(sum));
            for value in row {
                *value = simd.mul_f32s(*value, scale);
            }
        }
    }
}

dispatched! {
    pub fn layer_norm<'a>(simd, values: &'a mut [f32], weight: &'a [f32], bias: &'a [f32], epsilon: f32) {
        let width = weight.len() as f32;
        for row in values.chunks_exact_mut(weight.len()) {
            let row = lanes_mut::<S>(row);
            let (mut sum, mut squares) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
            for &value in &*row {
                sum = simd.add_f32s(sum, value);
            }
            let mean = simd.splat_f32s(simd.reduce_sum_f32s(sum) / width);
            for value in &mut *row {
                *value = simd.sub_f32s(*value, mean);
                squares = simd.mul_add_e_f32s(*value, *value, squares);
            }
            let scale = simd.splat_f32s(1.0 / (simd.reduce_sum_f32s(squares) / width + epsilon).sqrt());
            for ((value, &weight), &bias) in row.iter_mut().zip(lanes::<S>(weight)).zip(lanes::<S>(bias)) {
                *value = simd.mul_add_e_f32s(simd.mul_f32s(*value, scale), weight, bias);
            }
        }
    }
}

dispatched! {
    /// The dot product of `vector` with each row.
    pub fn dot_rows<'a>(simd, products: &'a mut [f32], rows: &'a [f32], vector: &'a [f32]) {
        for (product, row) in products.iter_mut().zip(rows.chunks_exact(vector.len())) {
            let mut sum = simd.splat_f32s(0.0);
            for (&a, &b) in lanes::<S>(row).iter().zip(lanes::<S>(vector)) {
                sum = simd.mul_add_e_f32s(a, b, sum);
            }
            *product = simd.reduce_sum_f32s(sum);
        }
    }
}

dispatched! {
    /// As `dot_rows`, for rows of bytes.
    pub fn dot_byte_rows<'a>(_simd, products: &'a mut [f32], rows: &'a [i8], vector: &'a [f32]) {
        for (product, row) in products.iter_mut().zip(rows.chunks_exact(vector.len())) {
            let mut sums = [0.0; LANES];
            for (bytes, values) in row.as_chunks::<LANES>().0.iter().zip(vector.as_chunks::<LANES>().0) {
                for lane in 0..LANES {
                    sums[lane] += f32::from(bytes[lane]) * values[lane];
                }
            }
            *product = sums.iter().sum();
        }
    }
}

dispatched! {
    /// Each row, times `factors`, as bytes that span its range: a value is `(byte - zero) × scale`.
    pub fn quantise_rows<'a>(simd, bytes: &'a mut [u8], scales: &'a mut [f32], zeros: &'a mut [u8], values: &'a [f32], factors: &'a [f32]) {
        // Adding this rounds to a whole number, and leaves it in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        let width = factors.len();
        let rows = bytes.chunks_exact_mut(width).zip(values.chunks_exact(width));
        for ((bytes, row), (scale, zero)) in rows.zip(scales.iter_mut().zip(zeros)) {
            let (mut least, mut most) = (simd.splat_f32s(0.0), simd.splat_f32s(1e-20));
            for (&value, &factor) in lanes::<S>(row).iter().zip(lanes::<S>(factors)) {
                let value = simd.mul_f32s(value, factor);
                (least, most) = (simd.min_f32s(least, value), simd.max_f32s(most, value));
            }
            let (least, most) = (simd.reduce_min_f32s(least), simd.reduce_max_f32s(most));
            // One step is spare, so that no rounding leaves the range.
            let steps = 254.0 / (most - least);
            let offset = (-least * steps).ceil();
            (*scale, *zero) = (1.0 / steps, offset as u8);
            for ((byte, value), factor) in bytes.iter_mut().zip(row).zip(factors) {
                *byte = (value * factor * steps + (offset + ROUNDER)).to_bits() as u8;
            }
        }
    }
}

dispatched! {
    /// Each value holds the bits of an `i32`, and becomes that times its row's and its column's scale.
    pub fn scale_sums<'a>(_simd, values: &'a mut [f32], row_scales: &'a [f32], scales: &'a [f32]) {
        for (row, row_scale) in values.chunks_exact_mut(scales.len()).zip(row_scales) {
            for (value, scale) in row.iter_mut().zip(scales) {
                *value = value.to_bits() as i32 as f32 * (row_scale * scale);
            }
        }
    }
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut product = [0.0];
    dot_rows(&mut product, a, b);
    product[0]
}

/// Scales a vector to length 1. Zeros stay zeros.
pub fn normalise(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= length);
}

#[cfg(test)]
mod tests {
    #[test]
    fn gelu_matches_the_exact_form() {
        let inputs: Vec<f32> = (-800..800).map(|step| step as f32 / 40.0).collect();
        let mut outputs = inputs.clone();
        super::gelu(&mut outputs);
        // The normal distribution's integral, by steps of a twentieth of those of the inputs.
        let density = |x: f64| (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt();
        let mut below = 0.0;
        for (x, ours) in inputs.iter().map(|x| f64::from(*x)).zip(outputs) {
            assert!((f64::from(ours) - x * below).abs() < 3e-5, "{ours} at {x}");
            below += (0..20)
                .map(|step| density(x + (f64::from(step) + 0.5) / 800.0) / 800.0)
                .sum::<f64>();
        }
    }
}
