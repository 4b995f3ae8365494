//! Arithmetic on vectors and matrices.

pub mod int8;
pub mod matrix;
pub mod network;
pub mod simd;
pub mod spread;
