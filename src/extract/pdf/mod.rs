//! A PDF's text and pages. This runs in the child process only.

mod annotations;
mod regions;
mod typist;

use hayro::hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page,
};
use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{LoadPdfError, Pdf};
use hayro::kurbo::Size;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use image::DynamicImage;

pub use self::regions::Region;
use self::typist::Typist;
use super::content::Content;
use super::reader::{FileType, Reader, Reading, lines};
use crate::base::limits::{ATTACHMENT_TEXT_BYTES, RECOGNISED_PAGES};
use crate::note::{AttachmentKind, FileState};

pub const FILE_TYPE: FileType = FileType {
    kind: AttachmentKind::Pdf,
    utis: &["com.adobe.pdf"],
    extensions: &["pdf"],
    reader: Some(Reader::in_child("pdf", text)),
};

fn open(file: Vec<u8>) -> Result<Pdf, FileState> {
    Pdf::new(file).map_err(|error| match error {
        LoadPdfError::Decryption(_) => FileState::Encrypted,
        LoadPdfError::Invalid => FileState::Damaged,
    })
}

fn text(file: Vec<u8>) -> Reading {
    let pdf = open(file)?;
    let cache = InterpreterCache::new();
    let (mut pages, mut pictures, mut bytes) = (Vec::new(), Vec::new(), 0);
    for (page, number) in pdf.pages().iter().zip(1..) {
        let (drawn, is_picture) = typed_out(page, &cache).finish();
        let typed = annotations::undrawn(page, &drawn);
        let text = lines([drawn].into_iter().chain(typed));
        bytes += text.len();
        if bytes > ATTACHMENT_TEXT_BYTES {
            return Err(FileState::TooLarge);
        }
        pages.push(text);
        pictures.extend(is_picture.then_some(number));
    }
    let has_too_many = pictures.len() > RECOGNISED_PAGES;
    pictures.truncate(RECOGNISED_PAGES);
    Ok(Content {
        unrecognised: pictures,
        ..Content::of(pages).partial_if(has_too_many)
    })
}

fn size_of(page: &Page) -> Size {
    let (width, height) = page.render_dimensions();
    Size::new(width.into(), height.into())
}

fn typed_out<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Typist {
    let transform = page.initial_transform(true).to_kurbo();
    let (area, settings) = (size_of(page).to_rect(), InterpreterSettings::default());
    let mut context = Context::new(transform, area, cache, page.xref(), settings);
    let mut typist = Typist::default();
    interpret_page(page, &mut context, &mut typist);
    typist
}

/// Of a line of a page's text, and of some words in it.
pub fn regions(
    file: Vec<u8>,
    page: usize,
    line: &str,
    words: &[String],
) -> Result<Vec<Region>, FileState> {
    let pdf = open(file)?;
    let page = pdf.pages().get(page - 1).ok_or(FileState::Damaged)?;
    let glyphs = typed_out(page, &InterpreterCache::new()).glyphs;
    Ok(regions::of(&glyphs, size_of(page), line, words))
}

/// Pages count from 1.
pub fn draw(file: Vec<u8>, page: usize, longest_side: u32) -> Result<DynamicImage, FileState> {
    let pdf = open(file)?;
    let page = pdf.pages().get(page - 1).ok_or(FileState::Damaged)?;
    let (width, height) = page.render_dimensions();
    let scale = longest_side as f32 / width.max(height);
    let size = PixmapSettings {
        x_scale: scale,
        y_scale: scale,
        bg_color: WHITE,
    };
    let pixels = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings::default(),
        &size,
    );
    let image = image::RgbaImage::from_raw(
        pixels.width().into(),
        pixels.height().into(),
        pixels.data_as_u8_slice().to_vec(),
    );
    Ok(image.ok_or(FileState::Damaged)?.into())
}
