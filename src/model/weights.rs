//! A BERT's weights, read in place from a memory-mapped safetensors file.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors};

use super::Manifest;
use super::tokens::Tokens;
use crate::base::error::{Error, Result};
use crate::math::simd;

/// The weight and bias of a linear layer or a norm.
pub struct Affine<T> {
    pub weight: T,
    pub bias: T,
}

pub struct Layer<T> {
    pub query: Affine<T>,
    pub key: Affine<T>,
    pub value: Affine<T>,
    pub attention_output: Affine<T>,
    pub attention_norm: Affine<T>,
    pub expand: Affine<T>,
    pub contract: Affine<T>,
    pub output_norm: Affine<T>,
}

/// Generic over how a tensor is held, so that both forward passes share these names.
pub struct Encoder<T> {
    pub positions: T,
    pub token_types: T,
    pub norm: Affine<T>,
    pub layers: Vec<Layer<T>>,
}

impl<T> Encoder<T> {
    pub fn load(layers: usize, tensor: impl Fn(&str) -> Result<T>) -> Result<Self> {
        let affine = |name: &str| -> Result<_> {
            Ok(Affine {
                weight: tensor(&format!("{name}.weight"))?,
                bias: tensor(&format!("{name}.bias"))?,
            })
        };
        let layer = |number| {
            let part = |name| affine(&format!("encoder.layer.{number}.{name}"));
            Ok(Layer {
                query: part("attention.self.query")?,
                key: part("attention.self.key")?,
                value: part("attention.self.value")?,
                attention_output: part("attention.output.dense")?,
                attention_norm: part("attention.output.LayerNorm")?,
                expand: part("intermediate.dense")?,
                contract: part("output.dense")?,
                output_norm: part("output.LayerNorm")?,
            })
        };
        Ok(Self {
            positions: tensor("embeddings.position_embeddings.weight")?,
            token_types: tensor("embeddings.token_type_embeddings.weight")?,
            norm: affine("embeddings.LayerNorm")?,
            layers: (0..layers).map(layer).collect::<Result<_>>()?,
        })
    }
}

/// Where a tensor lies in the file.
pub struct Stored {
    bytes: Range<usize>,
    pub shape: Vec<usize>,
}

pub struct Weights {
    prefix: &'static str,
    source: File,
    file: Mmap,
    words: Stored,
    pub encoder: Encoder<Stored>,
}

impl Weights {
    pub fn open(path: &Path, model: &'static Manifest) -> Result<Self> {
        let source = File::open(path).map_err(Error::io(path))?;
        // SAFETY: a model's files are written once and then only replaced whole, never changed in place.
        let file = unsafe { Mmap::map(&source) }.map_err(Error::io(path))?;
        let (header_bytes, header) = SafeTensors::read_metadata(&file).map_err(Error::io(path))?;
        let stored = |name: &str| {
            let start = 8 + header_bytes;
            let info = header
                .info(&format!("{}{name}", model.prefix))
                .filter(|info| {
                    info.dtype == Dtype::F32 && (start + info.data_offsets.0).is_multiple_of(4)
                });
            let info = info.ok_or_else(|| {
                Error::internal(format!("The model has no aligned f32 tensor {name}"))
            })?;
            Ok(Stored {
                bytes: start + info.data_offsets.0..start + info.data_offsets.1,
                shape: info.shape.clone(),
            })
        };
        Ok(Self {
            words: stored("embeddings.word_embeddings.weight")?,
            encoder: Encoder::load(model.layers, stored)?,
            prefix: &model.prefix,
            source,
            file,
        })
    }

    pub fn floats(&self, tensor: &Stored) -> &[f32] {
        bytemuck::cast_slice(&self.file[tensor.bytes.clone()])
    }

    /// Adds a row for each token: the sum of its word, position and type vectors.
    pub fn embed_tokens(&self, tokens: &Tokens, rows: &mut Vec<f32>) -> Result<()> {
        let (width, start) = (self.words.shape[1], rows.len());
        rows.resize(start + tokens.len() * width, 0.0);
        let positions = self.floats(&self.encoder.positions);
        let token_types = self.floats(&self.encoder.token_types);
        for (position, row) in rows[start..].chunks_exact_mut(width).enumerate() {
            // The word table is most of the file. Mapped, a few rows would bring all of it into memory.
            let offset = self.words.bytes.start + tokens.ids[position] as usize * size_of_val(row);
            self.source
                .read_exact_at(bytemuck::cast_slice_mut(row), offset as u64)
                .map_err(Error::internal)?;
            simd::add(row, &positions[position * width..][..width]);
            simd::add(
                row,
                &token_types[tokens.token_type(position) * width..][..width],
            );
        }
        Ok(())
    }

    /// Copies the tensors to another form, such as a GPU's.
    pub fn convert<T>(
        &self,
        convert: impl Fn(&[f32], &[usize]) -> Result<T>,
    ) -> Result<Encoder<T>> {
        let tensors = SafeTensors::deserialize(&self.file).map_err(Error::internal)?;
        Encoder::load(self.encoder.layers.len(), |name| {
            let tensor = tensors
                .tensor(&format!("{}{name}", self.prefix))
                .map_err(Error::internal)?;
            convert(bytemuck::cast_slice(tensor.data()), tensor.shape())
        })
    }
}
