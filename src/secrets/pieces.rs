//! Cuts a text into the pieces that a secret could be: mostly what stands between spaces.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::cues::{Cue, Cues};
use crate::text::language::Language;
use crate::text::lines;

/// A line of so few pieces may be a heading, or the label of the value below it.
pub const SHORT_LINE: usize = 5;
/// A heading speaks for this many lines.
const LINES_UNDER_A_HEADING: usize = 25;
const FEWEST_IN_A_PASSPHRASE: usize = 3;
const FEWEST_IN_A_SEED_PHRASE: usize = 12;

#[derive(Clone)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    /// The spaces and signs between it and the piece before.
    pub gap: &'a str,
    /// Among the lines that are not blank, from 0.
    pub line: usize,
    pub pieces_in_line: usize,
    pub cues: Cues,
    /// Those of the title, and of the last short line that had any.
    pub cues_above: Cues,
}

impl Piece<'_> {
    pub fn has_digit(&self) -> bool {
        self.text.contains(|letter: char| letter.is_ascii_digit())
    }

    pub fn is_stop_word(&self) -> bool {
        Language::ENGLISH.is_stop_word(&self.text.to_lowercase())
    }

    /// Whether it goes on the number or key that `before`, its last group so far, belongs to.
    fn continues(&self, before: &Piece, groups: usize) -> bool {
        let is_number = |piece: &Piece| piece.text.bytes().all(|byte| byte.is_ascii_digit());
        let is_block = |piece: &Piece| {
            let is_plain = piece.text.bytes().all(|byte| byte.is_ascii_alphanumeric());
            piece.text.len() == 4 && is_plain && piece.has_digit()
        };
        let (own, other) = (self.text.len(), before.text.len());
        // "flat 8 4471" has two numbers.
        let is_in_step = own == other || own.min(other) >= 3 || groups > 1;
        let is_of_number = is_number(self) && is_number(before) && is_in_step;
        self.gap == " " && (is_of_number || (is_block(self) && is_block(before)))
    }

    fn is_plain_word(&self) -> bool {
        self.text.len() > 2 && self.text.chars().all(char::is_lowercase) && !self.is_stop_word()
    }
}

pub fn of(text: &str) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece> = Vec::new();
    let (mut of_title, mut of_heading, mut heading_line) = (Cues::default(), Cues::default(), 0);
    for (line, span) in lines::within(text, 0..text.len()).enumerate() {
        let end_before = pieces.last().map_or(0, |last| last.span.end);
        if line > heading_line + LINES_UNDER_A_HEADING {
            of_heading = Cues::default();
        }
        let cues_above = of_title.and(of_heading);
        let mut own = with_groups_joined(text, of_line(text, span, end_before), cues_above);
        let count = own.len();
        for piece in &mut own {
            (piece.line, piece.pieces_in_line) = (line, count);
            piece.cues_above = cues_above;
        }
        let cues = own
            .iter()
            .map(|piece| piece.cues)
            .fold(Cues::default(), Cues::and);
        let is_heading = count <= SHORT_LINE && !own.iter().any(Piece::has_digit);
        if line == 0 && count <= 2 * SHORT_LINE {
            of_title = cues;
        } else if is_heading && !cues.is_empty() {
            (of_heading, heading_line) = (cues, line);
        }
        pieces.append(&mut own);
    }
    pieces
}

fn of_line(text: &str, line: Range<usize>, mut end_before: usize) -> Vec<Piece<'_>> {
    // A label ends at its colon or slash. Brackets, quotes and stops around a value are no part of it.
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?x)
              [a-z]+://[^\s?]*
            | [\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]+
            | [A-Za-z_]+[:/]
            | [^\s|=:：，。、（）\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+ (?::[0-9]+)*"#;
        Regex::new(pattern).unwrap()
    });
    let is_around = |sign: char| ".,;:?/-–—()[]{}<>\"'`“”‘’«»".contains(sign);
    let mut pieces = Vec::new();
    for found in PIECE.find_iter(&text[line.clone()]) {
        let from_start = found.as_str().trim_start_matches(is_around);
        let own = from_start.trim_end_matches(is_around);
        if !own.contains(char::is_alphanumeric) {
            continue;
        }
        let start = line.start + found.end() - from_start.len();
        pieces.push(Piece {
            text: own,
            span: start..start + own.len(),
            gap: &text[end_before..start],
            line: 0,
            pieces_in_line: 0,
            cues: if own.contains("://") {
                Cues::default()
            } else {
                Cues::of(own)
            },
            cues_above: Cues::default(),
        });
        end_before = start + own.len();
    }
    pieces
}

/// Groups of digits are one number, and the plain words that end a line may be one passphrase.
fn with_groups_joined<'a>(text: &'a str, line: Vec<Piece<'a>>, cues_above: Cues) -> Vec<Piece<'a>> {
    let phrase_start = passphrase_start(&line, cues_above).unwrap_or(line.len());
    let mut joined: Vec<Piece> = Vec::new();
    let mut groups = 0;
    for (at, piece) in line.iter().enumerate() {
        let goes_on = at > phrase_start || (at > 0 && piece.continues(&line[at - 1], groups));
        groups = if goes_on { groups + 1 } else { 1 };
        match joined.last_mut().filter(|_| goes_on) {
            Some(last) => {
                last.span.end = piece.span.end;
                last.text = &text[last.span.clone()];
            }
            None => joined.push(piece.clone()),
        }
    }
    joined
}

fn passphrase_start(line: &[Piece], cues_above: Cues) -> Option<usize> {
    let is_label = |piece: &Piece| piece.cues.has(Cue::Password);
    let in_phrase = |piece: &&Piece| piece.is_plain_word() && !is_label(piece);
    let count = line.iter().rev().take_while(in_phrase).count();
    let start = line.len() - count;
    let follows_label = line[..start].iter().rev().take(2).any(is_label)
        || (start == 0 && cues_above.has(Cue::Password));
    let is_long_enough =
        count >= FEWEST_IN_A_SEED_PHRASE || (count >= FEWEST_IN_A_PASSPHRASE && follows_label);
    let is_unbroken = line.iter().skip(start + 1).all(|piece| piece.gap == " ");
    (is_long_enough && is_unbroken).then_some(start)
}
