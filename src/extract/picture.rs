//! An image file to a picture that fits a model's limits.

use std::io::{BufRead, Cursor, Seek};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgba, RgbaImage, imageops,
};
use serde::{Deserialize, Serialize};

use super::reader::damaged;
use crate::base::process::{self, Input, Limits};
use crate::note::FileState;

/// Models scale anything larger down to this.
pub const LONGEST_SIDE: u32 = 1568;
const CONVERSION_TIME: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    pub base64: String,
    pub width: u32,
    pub height: u32,
}

impl Picture {
    pub const MIME_TYPE: &str = "image/jpeg";

    pub(super) fn new(image: DynamicImage) -> Result<Self, FileState> {
        let (image, mut jpeg) = (
            on_paper(within(image, LONGEST_SIDE)).into_rgb8(),
            Vec::new(),
        );
        image
            .write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, 85))
            .map_err(state)?;
        Ok(Self {
            base64: BASE64_STANDARD.encode(jpeg),
            width: image.width(),
            height: image.height(),
        })
    }
}

pub fn within(image: DynamicImage, longest_side: u32) -> DynamicImage {
    match image.width().max(image.height()) > longest_side {
        true => image.thumbnail(longest_side, longest_side),
        false => image,
    }
}

/// A drawing is dark ink on nothing, which would turn all black.
fn on_paper(image: DynamicImage) -> DynamicImage {
    if !image.has_alpha() {
        return image;
    }
    let mut paper = RgbaImage::from_pixel(image.width(), image.height(), Rgba([255; 4]));
    imageops::overlay(&mut paper, &image.into_rgba8(), 0, 0);
    paper.into()
}

/// In shades of grey.
pub fn on_paper_as_png(image: DynamicImage) -> Result<Vec<u8>, FileState> {
    let mut png = Cursor::new(Vec::new());
    on_paper(image)
        .into_luma8()
        .write_to(&mut png, ImageFormat::Png)
        .map_err(state)?;
    Ok(png.into_inner())
}

pub fn from_file(path: &Path) -> Result<Picture, FileState> {
    match open(path) {
        Err(FileState::Unsupported) if cfg!(target_os = "macos") => through_sips(path),
        other => other,
    }
    .and_then(Picture::new)
}

/// The width and height of the file's picture, from its header alone.
pub fn size_of(path: &Path) -> Option<(u32, u32)> {
    let reader = ImageReader::open(path).ok()?.with_guessed_format().ok()?;
    let mut decoder = reader.into_decoder().ok()?;
    let (width, height) = decoder.dimensions();
    // EXIF's orientations from 5 on lie on their side.
    let is_turned = decoder.orientation().ok()?.to_exif() >= 5;
    Some(if is_turned {
        (height, width)
    } else {
        (width, height)
    })
}

fn open(path: &Path) -> Result<DynamicImage, FileState> {
    decoded(ImageReader::open(path).map_err(damaged)?)
}

pub fn from_bytes(file: &[u8]) -> Result<DynamicImage, FileState> {
    decoded(ImageReader::new(Cursor::new(file)))
}

/// Upright.
fn decoded(reader: ImageReader<impl BufRead + Seek>) -> Result<DynamicImage, FileState> {
    let reader = reader.with_guessed_format().map_err(damaged)?;
    let mut decoder = reader.into_decoder().map_err(state)?;
    if decoder.total_bytes() > 512 << 20 {
        return Err(FileState::TooLarge);
    }
    let orientation = decoder.orientation().map_err(state)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(state)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// macOS converts HEIC, which iPhones save and no Rust crate reads. `path` is absolute, so never an option.
fn through_sips(path: &Path) -> Result<DynamicImage, FileState> {
    let folder = tempfile::tempdir().map_err(|_| FileState::Unsupported)?;
    let converted = folder.path().join("picture.jpg");
    let mut sips = Command::new("/usr/bin/sips");
    sips.args(["-s", "format", "jpeg"])
        .arg(path)
        .arg("--out")
        .arg(&converted);
    process::run(sips, Input::Nothing, Limits::of_time(CONVERSION_TIME))
        .map_err(|_| FileState::Unsupported)?;
    open(&converted)
}

fn state(error: ImageError) -> FileState {
    match error {
        ImageError::Unsupported(_) => FileState::Unsupported,
        ImageError::Limits(_) => FileState::TooLarge,
        _ => FileState::Damaged,
    }
}
