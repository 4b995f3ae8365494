//! A BERT's weights, read in place from a memory-mapped safetensors file.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use memmap2::{Mmap, MmapMut};
use rustc_hash::FxHashMap;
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

impl<T> Affine<T> {
    fn load(name: &str, tensor: impl Fn(&str) -> Result<T>) -> Result<Self> {
        Ok(Self {
            weight: tensor(&format!("{name}.weight"))?,
            bias: tensor(&format!("{name}.bias"))?,
        })
    }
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
        let affine = |name: &str| Affine::load(name, &tensor);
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

/// Where a tensor lies in the weights' memory.
#[derive(Clone)]
pub struct Stored {
    bytes: Range<usize>,
    pub shape: Vec<usize>,
}

type Tensors = FxHashMap<String, Stored>;

pub struct Weights {
    prefix: &'static str,
    source: File,
    memory: Mmap,
    tensors: Tensors,
    /// Where the word table starts in the file.
    words_start: usize,
    pub encoder: Encoder<Stored>,
}

impl Weights {
    pub fn open(path: &Path, model: &'static Manifest) -> Result<Self> {
        let source = File::open(path).map_err(Error::io(path))?;
        // SAFETY: a model's files are only replaced whole, and the cache checks them before each use.
        let mut memory = unsafe { Mmap::map(&source) }.map_err(Error::io(path))?;
        let (header_bytes, header) =
            SafeTensors::read_metadata(&memory).map_err(Error::io(path))?;
        let start = size_of::<u64>() + header_bytes;
        let mut tensors = Tensors::default();
        for (name, info) in header
            .tensors()
            .into_iter()
            .filter(|(_, info)| info.dtype == Dtype::F32)
        {
            let bytes = start + info.data_offsets.0..start + info.data_offsets.1;
            tensors.insert(
                name,
                Stored {
                    bytes,
                    shape: info.shape.clone(),
                },
            );
        }
        let words_name = format!("{}embeddings.word_embeddings.weight", model.prefix);
        let words_start = find(&tensors, &words_name)?.bytes.start;
        tensors.remove(&words_name);
        if !start.is_multiple_of(size_of::<f32>()) {
            memory = aligned_copy(&source, &mut tensors).map_err(Error::io(path))?;
        }
        let encoder = Encoder::load(model.layers, |name| {
            find(&tensors, &format!("{}{name}", model.prefix))
        })?;
        Ok(Self {
            prefix: &model.prefix,
            source,
            memory,
            tensors,
            words_start,
            encoder,
        })
    }

    /// A layer outside the encoder, by its whole name.
    pub fn affine(&self, name: &str) -> Result<Affine<Stored>> {
        Affine::load(name, |name| find(&self.tensors, name))
    }

    pub fn floats(&self, tensor: &Stored) -> &[f32] {
        bytemuck::cast_slice(&self.memory[tensor.bytes.clone()])
    }

    /// Adds a row for each token: the sum of its word, position and type vectors.
    pub fn embed_tokens(&self, tokens: &Tokens, rows: &mut Vec<f32>) -> Result<()> {
        let (width, start) = (self.encoder.positions.shape[1], rows.len());
        rows.resize(start + tokens.len() * width, 0.0);
        let positions = self.floats(&self.encoder.positions);
        let token_types = self.floats(&self.encoder.token_types);
        for (position, row) in rows[start..].chunks_exact_mut(width).enumerate() {
            // The word table is most of the file. Mapped, a few rows would bring all of it into memory.
            let offset = self.words_start + tokens.ids[position] as usize * size_of_val(row);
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

    /// Copies the encoder's tensors to another form, such as a GPU's.
    pub fn convert<T>(
        &self,
        convert: impl Fn(&[f32], &[usize]) -> Result<T>,
    ) -> Result<Encoder<T>> {
        Encoder::load(self.encoder.layers.len(), |name| {
            let tensor = find(&self.tensors, &format!("{}{name}", self.prefix))?;
            convert(self.floats(&tensor), &tensor.shape)
        })
    }
}

fn find(tensors: &Tensors, name: &str) -> Result<Stored> {
    let missing = || Error::internal(format!("The model has no f32 tensor {name}"));
    tensors.get(name).cloned().ok_or_else(missing)
}

/// Older files do not pad their header, so their floats cannot be read in place.
fn aligned_copy(source: &File, tensors: &mut Tensors) -> std::io::Result<Mmap> {
    let mut memory = MmapMut::map_anon(tensors.values().map(|tensor| tensor.bytes.len()).sum())?;
    let mut start = 0;
    for tensor in tensors.values_mut() {
        let place = start..start + tensor.bytes.len();
        source.read_exact_at(&mut memory[place.clone()], tensor.bytes.start as u64)?;
        start = place.end;
        tensor.bytes = place;
    }
    memory.make_read_only()
}
