//! Arithmetic on vectors and matrices.

pub mod matrix;
pub mod simd;
pub mod spread;
