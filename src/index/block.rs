//! Rows of a vector table that are held in memory.

use std::borrow::Cow;
use std::iter::zip;
use std::ops::Range;

use crate::math::simd;

pub enum Block {
    Exact(Vec<f32>),
    /// A quarter of the size: a byte for each value, and a scale for each row. It moves a cosine by less than 0.002.
    Coarse {
        bytes: Vec<i8>,
        scales: Vec<f32>,
    },
}

impl Block {
    pub fn coarse(values: &[f32], dimensions: usize) -> Self {
        let (mut bytes, mut scales) = (Vec::with_capacity(values.len()), Vec::new());
        for row in values.chunks_exact(dimensions) {
            let largest = row.iter().fold(1e-20, |most: f32, own| most.max(own.abs()));
            let steps = f32::from(i8::MAX) / largest;
            bytes.extend(
                row.iter()
                    .map(|own| (own * steps + 0.5_f32.copysign(*own)) as i8),
            );
            scales.push(1.0 / steps);
        }
        Self::Coarse { bytes, scales }
    }

    pub fn rows(&self, dimensions: usize) -> usize {
        match self {
            Self::Exact(values) => values.len() / dimensions,
            Self::Coarse { scales, .. } => scales.len(),
        }
    }

    pub fn values(&self, dimensions: usize) -> Cow<'_, [f32]> {
        match self {
            Self::Exact(values) => values.into(),
            Self::Coarse { bytes, scales } => zip(bytes.chunks_exact(dimensions), scales)
                .flat_map(|(row, scale)| row.iter().map(move |byte| f32::from(*byte) * scale))
                .collect(),
        }
    }

    /// The dot product of `vector` with each of these rows.
    pub fn products(&self, rows: Range<usize>, vector: &[f32]) -> Vec<f32> {
        let (mut products, start) = (vec![0.0; rows.len()], rows.start * vector.len());
        match self {
            Self::Exact(values) => simd::dot_rows(&mut products, &values[start..], vector),
            Self::Coarse { bytes, scales } => {
                simd::dot_byte_rows(&mut products, &bytes[start..], vector);
                zip(&mut products, &scales[rows]).for_each(|(product, scale)| *product *= scale);
            }
        }
        products
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Manifest;

    #[test]
    fn coarse_rows_give_nearly_the_same_cosines() {
        let Manifest {
            references,
            dimensions,
            ..
        } = Manifest::deep();
        let values: Vec<f32> = references
            .iter()
            .flat_map(|own| own.vector.clone())
            .collect();
        let coarse = Block::coarse(&values, *dimensions);
        let query = &references[1].vector;
        let wanted = Block::Exact(values).products(1..3, query);
        for block in [
            Block::Exact(coarse.values(*dimensions).into_owned()),
            coarse,
        ] {
            let products = block.products(1..3, query);
            assert!(
                products.len() == 2
                    && zip(products, &wanted).all(|(own, exact)| (own - exact).abs() < 0.002)
            );
        }
    }
}
