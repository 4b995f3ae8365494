//! A BERT's tensors, read from a safetensors file as they are needed.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use safetensors::Dtype;
use safetensors::tensor::Metadata;

use super::distances::DistanceBias;
use super::manifest::{Architecture, Manifest};
use super::tokens::Tokens;
use crate::base::error::{Error, Result};
use crate::math::simd;

const WORDS: &str = "embeddings.word_embeddings.weight";
/// MPNet keeps the positions before this one for padding.
const MPNET_FIRST_POSITION: usize = 2;

/// The weight and bias of a linear layer or a norm. A layer has a row of weights for each output.
#[derive(Default)]
pub struct Affine {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
}

/// Generic over how linear layers and norms are held, so that both forward passes share these names.
pub struct Layer<Linear, Norm> {
    /// The three as one, in that order.
    pub query_key_value: Linear,
    pub attention_output: Linear,
    pub attention_norm: Norm,
    pub expand: Linear,
    pub contract: Linear,
    pub output_norm: Norm,
}

pub struct Encoder<Linear, Norm> {
    pub norm: Norm,
    pub layers: Vec<Layer<Linear, Norm>>,
}

pub struct Weights {
    pub model: &'static Manifest,
    pub path: PathBuf,
    file: File,
    header: Metadata,
    /// Where the tensors start in the file.
    start: u64,
    positions: Vec<f32>,
    token_types: Option<Vec<f32>>,
    pub distance_bias: Option<DistanceBias>,
}

impl Weights {
    pub fn open(path: &Path, model: &'static Manifest) -> Result<Self> {
        let file = File::open(path).map_err(Error::io(path))?;
        let mut length = [0; size_of::<u64>()];
        file.read_exact_at(&mut length, 0)
            .map_err(Error::io(path))?;
        let mut header = vec![0; u64::from_le_bytes(length) as usize];
        file.read_exact_at(&mut header, length.len() as u64)
            .map_err(Error::io(path))?;
        let mut weights = Self {
            model,
            path: path.to_owned(),
            file,
            header: serde_json::from_slice(&header).map_err(Error::io(path))?,
            start: (length.len() + header.len()) as u64,
            positions: Vec::new(),
            token_types: None,
            distance_bias: None,
        };
        weights.positions =
            weights.tensor(&weights.in_encoder("embeddings.position_embeddings.weight"))?;
        match model.architecture {
            Architecture::Bert => {
                let name = weights.in_encoder("embeddings.token_type_embeddings.weight");
                weights.token_types = Some(weights.tensor(&name)?);
            }
            Architecture::Mpnet => {
                let padding = MPNET_FIRST_POSITION * model.dimensions;
                weights.positions.drain(..padding);
                let name = weights.in_encoder("encoder.relative_attention_bias.weight");
                weights.distance_bias = Some(DistanceBias::new(&weights.tensor(&name)?, model));
            }
        }
        Ok(weights)
    }

    /// `linear` gets the names of the layers that it is to join.
    pub fn encoder<Linear, Norm>(
        &self,
        mut linear: impl FnMut(&[String]) -> Result<Linear>,
        norm: impl Fn(Affine) -> Result<Norm>,
    ) -> Result<Encoder<Linear, Norm>> {
        let norm = |name: String| norm(self.affine(&[name])?);
        let layer = |number| {
            let name = |part| self.in_encoder(&format!("encoder.layer.{number}.{part}"));
            let [inputs @ .., output, attention_norm] = attention_parts(self.model.architecture);
            Ok(Layer {
                query_key_value: linear(&inputs.map(name))?,
                attention_output: linear(&[name(output)])?,
                attention_norm: norm(name(attention_norm))?,
                expand: linear(&[name("intermediate.dense")])?,
                contract: linear(&[name("output.dense")])?,
                output_norm: norm(name("output.LayerNorm"))?,
            })
        };
        Ok(Encoder {
            layers: (0..self.model.layers).map(layer).collect::<Result<_>>()?,
            norm: norm(self.in_encoder("embeddings.LayerNorm"))?,
        })
    }

    /// Of layers with the same input, by their whole names, as one layer with all their outputs.
    pub fn affine(&self, names: &[String]) -> Result<Affine> {
        Ok(Affine {
            weight: self.joined(names, "weight")?,
            bias: self.joined(names, "bias")?,
        })
    }

    pub fn joined(&self, names: &[String], part: &str) -> Result<Vec<f32>> {
        let tensors = names
            .iter()
            .map(|name| self.tensor(&format!("{name}.{part}")));
        Ok(tensors.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Adds a row for each token: the sum of its word, position and type vectors.
    pub fn embed_tokens(&self, tokens: &Tokens, rows: &mut Vec<f32>) -> Result<()> {
        let (width, start) = (self.model.dimensions, rows.len());
        rows.resize(start + tokens.len() * width, 0.0);
        let (words, _) = self.place(&self.in_encoder(WORDS))?;
        for (position, row) in rows[start..].chunks_exact_mut(width).enumerate() {
            // The word table is most of the file, and a text needs only a few of its rows.
            self.read(
                row,
                words + u64::from(tokens.ids[position]) * size_of_val(row) as u64,
            )?;
            simd::add(row, &self.positions[position * width..][..width]);
            if let Some(types) = &self.token_types {
                simd::add(row, &types[tokens.token_type(position) * width..][..width]);
            }
        }
        Ok(())
    }

    fn in_encoder(&self, name: &str) -> String {
        format!("{}{name}", self.model.prefix)
    }

    fn tensor(&self, name: &str) -> Result<Vec<f32>> {
        let (offset, count) = self.place(name)?;
        let mut values = vec![0.0; count];
        self.read(&mut values, offset).map(|()| values)
    }

    /// Where a tensor starts in the file, and how many values it has.
    fn place(&self, name: &str) -> Result<(u64, usize)> {
        let info = self
            .header
            .info(name)
            .filter(|info| info.dtype == Dtype::F32);
        let info =
            info.ok_or_else(|| Error::internal(format!("The model has no f32 tensor {name}")))?;
        Ok((
            self.start + info.data_offsets.0 as u64,
            info.shape.iter().product(),
        ))
    }

    fn read(&self, values: &mut [f32], offset: u64) -> Result<()> {
        self.file
            .read_exact_at(bytemuck::cast_slice_mut(values), offset)
            .map_err(Error::io(&self.path))
    }
}

/// The names of the query, the key, the value, the output and its norm.
fn attention_parts(architecture: Architecture) -> [&'static str; 5] {
    match architecture {
        Architecture::Bert => [
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
            "attention.output.dense",
            "attention.output.LayerNorm",
        ],
        Architecture::Mpnet => [
            "attention.attn.q",
            "attention.attn.k",
            "attention.attn.v",
            "attention.attn.o",
            "attention.LayerNorm",
        ],
    }
}
