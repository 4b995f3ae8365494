//! Turns glyphs into lines, in the order in which the PDF draws them. Producers draw a column to its
//! end and a table row by row, so that order is the reading order.

use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask,
};
use hayro::kurbo::{BezPath, Point, Rect, Vec2};
use itertools::Itertools;
use unicode_bidi::{BidiClass, BidiInfo, Level, bidi_class};
use unicode_normalization::UnicodeNormalization;

/// No more letters than a scanner's stamp has.
const FEW_LETTERS: usize = 40;
/// Shapes that could be the outlines of a line of text.
const MANY_SHAPES: usize = 40;

#[derive(Default)]
pub struct Typist {
    text: String,
    line: Vec<Placed>,
    /// The letters of each, and the room that it takes.
    pub glyphs: Vec<(String, Rect)>,
    has_image: bool,
    /// Paths, and glyphs that stand for no known letter.
    shapes: usize,
}

struct Placed {
    letters: String,
    origin: Point,
    end: Point,
    /// One em along the line.
    em: Vec2,
}

impl Placed {
    /// The larger em of the two, and the step from this glyph to the next in it: along the line, and across it.
    fn step_to(&self, next: &Self) -> (f64, f64, f64) {
        let size = self.em.hypot().max(next.em.hypot());
        let (step, direction) = (next.origin - self.end, self.em.normalize());
        (
            size,
            step.dot(direction) / size,
            step.cross(direction).abs() / size,
        )
    }
}

impl Typist {
    /// The page's text, and whether its words are more likely in a picture.
    pub fn finish(mut self) -> (String, bool) {
        self.end_line();
        let letters = self.text.trim().chars().count();
        let is_picture = (self.has_image && letters < FEW_LETTERS)
            || (self.shapes >= MANY_SHAPES && letters == 0);
        (self.text.nfc().collect(), is_picture)
    }

    fn add(&mut self, glyph: Placed) {
        if let Some(last) = self.line.last() {
            let (size, _, across) = last.step_to(&glyph);
            // Text that is both filled and stroked, or made bold by overprinting, comes twice.
            if glyph.origin.distance(last.origin) < 0.05 * size && last.letters == glyph.letters {
                return;
            }
            if across > 0.6 {
                self.end_line();
            }
        }
        let up = Vec2::new(glyph.em.y, -glyph.em.x);
        let area = Rect::from_points(glyph.origin - 0.25 * up, glyph.end + 0.9 * up);
        self.glyphs.push((glyph.letters.clone(), area));
        self.line.push(glyph);
    }

    fn end_line(&mut self) {
        let mut line = std::mem::take(&mut self.line);
        let has_right_to_left = line
            .iter()
            .any(|glyph| glyph.letters.chars().any(is_right_to_left));
        if has_right_to_left {
            // Some producers draw such a line from its left end, and some from its right.
            let direction = line[0].em;
            let place = |glyph: &Placed| glyph.origin.to_vec2().dot(direction);
            line.sort_by(|a, b| place(a).total_cmp(&place(b)));
        }
        let mut pieces = with_spaces(&line);
        if has_right_to_left {
            pieces = in_reading_order(&pieces);
        }
        self.add_line(&pieces.concat());
    }

    /// A word that was hyphenated at the end of the line above is joined again.
    fn add_line(&mut self, line: &str) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        let stem = self.text.strip_suffix(['-', '\u{ad}', '\u{2010}']);
        match stem.filter(|stem| {
            stem.ends_with(char::is_lowercase) && line.starts_with(char::is_lowercase)
        }) {
            Some(stem) => self.text.truncate(stem.len()),
            None if !self.text.is_empty() => self.text.push('\n'),
            None => {}
        }
        for letter in line.chars().filter(|letter| !letter.is_control()) {
            match letter {
                // Ligatures, the joined forms of Arabic letters, and radicals that look like characters.
                '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{2e80}'..='\u{2fdf}' => {
                    self.text.extend(letter.nfkc())
                }
                _ => self.text.push(letter),
            }
        }
    }
}

/// The letters of each glyph, and a space in each gap.
fn with_spaces(line: &[Placed]) -> Vec<&str> {
    let mut pieces = Vec::from_iter(line.first().map(|first| first.letters.as_str()));
    for (last, glyph) in line.iter().tuple_windows() {
        let (_, along, _) = last.step_to(glyph);
        if !(-1.5..0.15).contains(&along) && !last.letters.ends_with(' ') && glyph.letters != " " {
            pieces.push(" ");
        }
        pieces.push(&glyph.letters);
    }
    pieces
}

fn is_right_to_left(letter: char) -> bool {
    matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

/// The rules that lay a line out also undo that, well enough. A ligature's letters stay in their order.
fn in_reading_order<'a>(left_to_right: &[&'a str]) -> Vec<&'a str> {
    let first_letter = |piece: &&str| piece.chars().find(|own| !own.is_control()).unwrap_or(' ');
    let letters: String = left_to_right.iter().map(first_letter).collect();
    let latin = letters
        .chars()
        .filter(|own| bidi_class(*own) == BidiClass::L)
        .count();
    let is_mostly_latin = latin > letters.chars().filter(|own| is_right_to_left(*own)).count();
    let info = BidiInfo::new(
        &letters,
        Some(if is_mostly_latin {
            Level::ltr()
        } else {
            Level::rtl()
        }),
    );
    let levels = letters
        .char_indices()
        .map(|(at, _)| info.levels[at])
        .collect_vec();
    BidiInfo::reorder_visual(&levels)
        .into_iter()
        .map(|at| left_to_right[at])
        .collect()
}

impl<'a> Device<'a> for Typist {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, properties: DrawProps<'a>, _: &DrawMode) {
        const EM: f64 = 1000.0;
        for glyph in run.glyphs() {
            let letters = match glyph.as_unicode() {
                Some(BfString::Char(letter)) => letter.to_string(),
                Some(BfString::String(letters)) => letters,
                None => {
                    self.shapes += 1;
                    continue;
                }
            };
            let advance = match &**glyph {
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(drawn) => drawn.advance_width(),
            };
            let transform = properties.transform * glyph.transform();
            let at = |x: f64| transform * Point::new(x, 0.0);
            self.add(Placed {
                letters,
                origin: at(0.0),
                end: at(advance.map_or(EM / 2.0, f64::from)),
                em: at(EM) - at(0.0),
            });
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.shapes += 1;
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.has_image = true;
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_from_right_to_left_is_in_reading_order_however_it_is_drawn() {
        let as_seen = [
            "P", "D", "F", " ", "2", "5", " ", "م", "لا", "س", " ", "ם", "ו", "ל", "ש",
        ];
        let glyph = |at: usize| Placed {
            letters: as_seen[at].into(),
            origin: Point::new(at as f64, 0.0),
            end: Point::new(at as f64 + 1.0, 0.0),
            em: Vec2::new(2.0, 0.0),
        };
        for order in [(0..15).collect_vec(), (0..15).rev().collect_vec()] {
            let mut typist = Typist::default();
            order.into_iter().for_each(|at| typist.add(glyph(at)));
            assert_eq!(typist.finish().0, "שלום سلام PDF 25");
        }
    }
}
