//! A model's weights in 8 bits. They are worked out once, and kept in a file beside the model.
//!
//! For each linear layer in turn the file has its count of inputs, a checksum, and the three lists of a `Quantised`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use tempfile::NamedTempFile;

use super::cpu::{Linear, Product};
use super::weights::{Affine, Encoder, Weights};
use crate::base::error::{Error, Result};
use crate::math::int8::{self, Packed, Quantised};

const FORMAT: u32 = 1;
/// No layer has more, so a damaged count asks for little memory.
const MOST_INPUTS: usize = 8192;

pub fn encoder(weights: &Weights) -> Result<Encoder<Linear, Affine>> {
    from_file(weights).or_else(|_| quantise(weights))
}

pub fn path(weights: &Weights) -> PathBuf {
    let source = &weights.model.weights.sha256[..8];
    let name = format!(
        "applenotes-{source}-int{}-v{FORMAT}.bin",
        int8::weight_bits()
    );
    weights.path.with_file_name(name)
}

fn from_file(weights: &Weights) -> Result<Encoder<Linear, Affine>> {
    let path = path(weights);
    let mut file = File::open(&path).map_err(Error::io(&path))?;
    let linear = |names: &[String]| {
        let bias = weights.joined(names, "bias")?;
        let layer = read_layer(&mut file, bias.len()).map_err(Error::io(&path))?;
        Ok(linear(layer, bias))
    };
    weights.encoder(linear, Ok)
}

/// Where no file can be written, this is done at each load.
fn quantise(weights: &Weights) -> Result<Encoder<Linear, Affine>> {
    let path = path(weights);
    let mut file = path
        .parent()
        .and_then(|folder| NamedTempFile::new_in(folder).ok());
    let quantised = |names: &[String]| {
        let Affine { weight, bias } = weights.affine(names)?;
        let layer = Quantised::of(&weight, weight.len() / bias.len());
        file.take_if(|file| write_layer(file, &layer).is_err());
        Ok(linear(layer, bias))
    };
    let encoder = weights.encoder(quantised, Ok)?;
    if let Some(Err(error)) = file.map(|file| file.persist(&path)) {
        tracing::debug!("{} was not kept: {error}", path.display());
    }
    Ok(encoder)
}

fn linear(layer: Quantised, bias: Vec<f32>) -> Linear {
    Linear {
        product: Product::Int8(Packed::of(layer)),
        bias,
    }
}

fn lists(layer: &Quantised) -> [&[u8]; 3] {
    [
        bytemuck::cast_slice(&layer.input_factors),
        bytemuck::cast_slice(&layer.scales),
        bytemuck::cast_slice(&layer.values),
    ]
}

fn checksum(layer: &Quantised) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    lists(layer).iter().for_each(|list| hasher.update(list));
    hasher.finalize()
}

fn write_layer(file: &mut impl Write, layer: &Quantised) -> io::Result<()> {
    let head = [layer.input_factors.len() as u32, checksum(layer)];
    file.write_all(bytemuck::cast_slice(&head))?;
    lists(layer)
        .iter()
        .try_for_each(|list| file.write_all(list))
}

fn read_layer(file: &mut File, outputs: usize) -> io::Result<Quantised> {
    let mut head = [0_u32; 2];
    file.read_exact(bytemuck::cast_slice_mut(&mut head))?;
    let (inputs, wanted) = ((head[0] as usize).clamp(1, MOST_INPUTS), head[1]);
    let mut layer = Quantised {
        input_factors: vec![0.0; inputs],
        scales: vec![0.0; outputs],
        values: vec![0; inputs * outputs],
    };
    file.read_exact(bytemuck::cast_slice_mut(&mut layer.input_factors))?;
    file.read_exact(bytemuck::cast_slice_mut(&mut layer.scales))?;
    file.read_exact(bytemuck::cast_slice_mut(&mut layer.values))?;
    match checksum(&layer) == wanted {
        true => Ok(layer),
        false => Err(io::ErrorKind::InvalidData.into()),
    }
}
