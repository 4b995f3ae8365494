//! A PDF's text and pages. This runs in the child process only.

use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::{LoadPdfError, Pdf};
use hayro::kurbo::{BezPath, Point, Rect, Vec2};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use unicode_normalization::UnicodeNormalization;

use super::file_types::{FileType, Reader};
use super::picture::{LONGEST_SIDE, Picture};
use crate::base::limits::ATTACHMENT_TEXT_BYTES;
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

fn text(file: Vec<u8>) -> Result<Vec<String>, FileState> {
    let pdf = open(file)?;
    let cache = InterpreterCache::new();
    let (mut pages, mut bytes) = (Vec::new(), 0);
    for page in pdf.pages().iter() {
        let (width, height) = page.render_dimensions();
        let area = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut context = Context::new(
            page.initial_transform(true).to_kurbo(),
            area,
            &cache,
            page.xref(),
            InterpreterSettings::default(),
        );
        let mut typist = Typist::default();
        interpret_page(page, &mut context, &mut typist);
        bytes += typist.text.len();
        if bytes > ATTACHMENT_TEXT_BYTES {
            return Err(FileState::TooLarge);
        }
        pages.push(typist.text.nfc().collect());
    }
    Ok(pages)
}

/// Pages count from 1.
pub fn picture(file: Vec<u8>, page: usize) -> Result<Picture, FileState> {
    let pdf = open(file)?;
    let page = pdf.pages().get(page - 1).ok_or(FileState::Damaged)?;
    let (width, height) = page.render_dimensions();
    let scale = LONGEST_SIDE as f32 / width.max(height);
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
    Picture::new(image.ok_or(FileState::Damaged)?.into())
}

/// Turns glyphs into lines, in the order in which the PDF draws them. Producers draw a column to its
/// end and a table row by row, so that order is the reading order.
#[derive(Default)]
struct Typist {
    text: String,
    last: Option<Placed>,
}

struct Placed {
    origin: Point,
    end: Point,
    /// One em along the line.
    em: Vec2,
}

impl Typist {
    fn add(&mut self, letters: &str, glyph: Placed) {
        if let Some(last) = &self.last {
            let size = last.em.hypot().max(glyph.em.hypot());
            let step = glyph.origin - last.end;
            let direction = last.em.normalize();
            // Both in ems.
            let along = step.dot(direction) / size;
            let across = step.cross(direction).abs() / size;
            // Text that is both filled and stroked, or made bold by overprinting, comes twice.
            if glyph.origin.distance(last.origin) < 0.05 * size && self.text.ends_with(letters) {
                return;
            }
            let is_new_line = across > 0.6;
            let is_new_word = !(-1.5..0.15).contains(&along);
            if is_new_line {
                self.break_line(letters);
            } else if is_new_word && !self.text.ends_with(' ') && letters != " " {
                self.text.push(' ');
            }
        }
        for letter in letters.chars().filter(|letter| !letter.is_control()) {
            match letter {
                '\u{fb00}'..='\u{fb06}' | '\u{2e80}'..='\u{2fdf}' => {
                    self.text.extend(letter.nfkc())
                }
                _ => self.text.push(letter),
            }
        }
        self.last = Some(glyph);
    }

    /// A word that was hyphenated at the end of a line is joined again.
    fn break_line(&mut self, next: &str) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        let stem = self
            .text
            .strip_suffix(['-', '\u{ad}', '\u{2010}'])
            .filter(|stem| stem.ends_with(char::is_lowercase));
        match stem.filter(|_| next.starts_with(char::is_lowercase)) {
            Some(stem) => self.text.truncate(stem.len()),
            None => self.text.push('\n'),
        }
    }
}

impl<'a> Device<'a> for Typist {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, properties: DrawProps<'a>, _: &DrawMode) {
        const EM: f64 = 1000.0;
        for glyph in run.glyphs() {
            let letters = match glyph.as_unicode() {
                Some(BfString::Char(letter)) => letter.to_string(),
                Some(BfString::String(letters)) => letters,
                None => continue,
            };
            let advance = match &**glyph {
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(drawn) => drawn.advance_width(),
            };
            let transform = properties.transform * glyph.transform();
            let at = |x: f64| transform * Point::new(x, 0.0);
            self.add(
                &letters,
                Placed {
                    origin: at(0.0),
                    end: at(advance.map_or(EM / 2.0, f64::from)),
                    em: at(EM) - at(0.0),
                },
            );
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}
