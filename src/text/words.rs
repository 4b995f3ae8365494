//! The analyzer: text to words, for notes and queries alike.
//!
//! Words are kept whole and unstemmed, in lower case and without accents. Search groups them by
//! stem, so the same index serves phrases, prefixes, typos and any choice of languages.

use std::ops::Range;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::signs::is_invisible;

/// Raise it when the same text would give other words. The index is then rebuilt.
pub const VERSION: u32 = 3;

/// A longer word is cut to this in notes and queries alike, so it is still found.
const LONGEST: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: String,
    pub span: Range<usize>,
    pub position: u32,
    /// Two neighbouring letters of a script without spaces. It shares the first one's position.
    pub is_pair: bool,
}

/// A cursor over the words of a text. It reuses one `Word`, since indexing reads millions.
pub struct Words<'a> {
    text: &'a str,
    at: usize,
    word: Word,
    count: u32,
    pair_due: bool,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            word: Word::default(),
            count: 0,
            pair_due: false,
        }
    }

    pub fn advance(&mut self) -> Option<&Word> {
        let rest = &self.text[self.at..];
        self.word.is_pair = std::mem::take(&mut self.pair_due) && rest.starts_with(is_unspaced);
        if self.word.is_pair {
            self.word.span.end += unspaced_letter(rest);
        } else {
            let start = self.at + rest.find(is_letter)?;
            let rest = &self.text[start..];
            self.pair_due = rest.starts_with(is_unspaced);
            self.at = start
                + if self.pair_due {
                    unspaced_letter(rest)
                } else {
                    spaced_word(rest)
                };
            self.word.span = start..self.at;
            self.word.position = self.count;
            self.count += 1;
        }
        self.word.text.clear();
        fold_into(&self.text[self.word.span.clone()], &mut self.word.text);
        self.word
            .text
            .truncate(self.word.text.floor_char_boundary(LONGEST));
        Some(&self.word)
    }
}

pub fn all(text: &str) -> impl Iterator<Item = Word> {
    let mut words = Words::new(text);
    std::iter::from_fn(move || words.advance().cloned())
}

/// The words of a text in order, one for each position.
pub fn of(text: &str) -> Vec<String> {
    all(text)
        .filter(|word| !word.is_pair)
        .map(|word| word.text)
        .collect()
}

/// How many positions a text takes up.
pub fn count(text: &str) -> u32 {
    let mut words = Words::new(text);
    while words.advance().is_some() {}
    words.count
}

/// The parts of a word in camel case or with a space of no width, folded. The index has them at the
/// word's own position.
pub fn parts(word: &str) -> Vec<String> {
    const SHORTEST: usize = 3;
    /// More would be encoded data, and no name.
    const MOST: usize = 8;
    // These may stand inside a word, or be all that parts two.
    const UNSEEN_SPACES: [char; 2] = ['\u{200b}', '\u{200c}'];
    if !word.is_ascii() && word.contains(UNSEEN_SPACES) && !word.starts_with(is_unspaced) {
        return word.split(UNSEEN_SPACES).flat_map(of).collect();
    }
    if !word.chars().skip(1).any(char::is_uppercase) {
        return Vec::new();
    }
    let letters: Vec<(usize, char)> = word.char_indices().collect();
    // "parseHTTPReply" is cut before H and before R.
    let starts_part = |at: &usize| {
        let ends_acronym = letters
            .get(at + 1)
            .is_some_and(|(_, next)| next.is_lowercase());
        letters[*at].1.is_uppercase() && (!letters[at - 1].1.is_uppercase() || ends_acronym)
    };
    let cuts: Vec<usize> = (1..letters.len())
        .filter(starts_part)
        .map(|at| letters[at].0)
        .collect();
    if cuts.is_empty() || cuts.len() >= MOST {
        return Vec::new();
    }
    let bounds = [0]
        .into_iter()
        .chain(cuts)
        .chain([word.len()])
        .tuple_windows();
    let long_enough = bounds
        .map(|(start, end)| &word[start..end])
        .filter(|part| part.len() >= SHORTEST);
    long_enough.flat_map(of).collect()
}

/// Some emoji count as letters in Unicode: ℹ️, Ⓜ️, 🅰️ and their like. So do two apostrophes.
fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric()
        && !matches!(
            letter as u32,
            0x02BB | 0x02BC | 0x2139 | 0x24C2 | 0x1F170..=0x1F189
        )
}

/// It makes an emoji of the character before it.
fn is_emoji_mark(letter: char) -> bool {
    matches!(letter, '\u{fe0f}' | '\u{20e3}')
}

/// The bytes of the word with which a text starts.
fn spaced_word(text: &str) -> usize {
    let end = text.find(ends_word).unwrap_or(text.len());
    let end = text[..end].trim_end_matches(is_invisible).len();
    let ends_in_keycap = end > 1
        && text.as_bytes()[end - 1].is_ascii_digit()
        && text[end..].starts_with(is_emoji_mark);
    let is_one_letter = text[..end]
        .chars()
        .exactly_one()
        .is_ok_and(char::is_alphabetic);
    if is_one_letter {
        return end + name_sign(&text[end..]);
    }
    end - usize::from(ends_in_keycap)
}

/// The bytes of the sign that makes a letter another name: C++, F#, B♯, A+. A longer word is
/// distinct without its sign, and in `a+b` or `n+1` the sign belongs to neither side.
fn name_sign(after_letter: &str) -> usize {
    const DOUBLE: [&str; 2] = ["++", "＋＋"];
    const SINGLE: [&str; 5] = ["+", "＋", "#", "＃", "♯"];
    let mut signs = DOUBLE.into_iter().chain(SINGLE);
    let Some(sign) = signs.find(|sign| after_letter.starts_with(sign)) else {
        return 0;
    };
    let goes_on = |next: char| {
        let is_version = DOUBLE.contains(&sign) && next.is_numeric();
        is_letter(next) && !is_unspaced(next) && !is_version
    };
    if after_letter[sign.len()..].starts_with(goes_on) {
        0
    } else {
        sign.len()
    }
}

fn ends_word(letter: char) -> bool {
    if letter.is_ascii() {
        return !letter.is_ascii_alphanumeric();
    }
    is_unspaced(letter)
        || is_emoji_mark(letter)
        || !(is_letter(letter) || is_combining_mark(letter) || is_invisible(letter))
}

/// The bytes of the first letter and all that belongs to it.
fn unspaced_letter(text: &str) -> usize {
    text.char_indices()
        .skip(1)
        .find(|(_, letter)| !continues_letter(*letter) && !is_invisible(*letter))
        .map_or(text.len(), |(at, _)| at)
}

/// A mark, the vowel or last consonant of a decomposed Korean syllable, or a half-width voicing sign.
fn continues_letter(sign: char) -> bool {
    is_combining_mark(sign) || matches!(sign as u32, 0x1160..=0x11FF | 0xFF9E | 0xFF9F)
}

/// Chinese, Japanese, Thai, Lao, Burmese and Khmer put no space between words, and Korean joins
/// particles to them. They are indexed by letters and pairs of letters.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter as u32,
        0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1100..=0x11FF | 0x1780..=0x17FF | 0x3005 | 0x3040..=0x30FF | 0x3400..=0x9FFF
        | 0xAC00..=0xD7AF | 0xF900..=0xFAFF | 0xFF66..=0xFF9F | 0x20000..=0x323AF)
        && letter.is_alphanumeric()
}

/// A whole text as a word of it would be: in lower case and without accents.
pub fn folded(text: &str) -> String {
    let mut folded = String::new();
    fold_into(text, &mut folded);
    folded
}

fn fold_into(text: &str, folded: &mut String) {
    if text.is_ascii() {
        folded.push_str(text);
        folded.make_ascii_lowercase();
        return;
    }
    // Accents, Hebrew and Arabic vowel signs, and the keycap. Other scripts' marks are letters.
    let is_optional = |letter: &char| matches!(*letter as u32, 0x0300..=0x036F | 0x0591..=0x05C7 | 0x064B..=0x0652 | 0x20E3);
    for letter in text
        .nfkd()
        .flat_map(char::to_lowercase)
        .filter(|letter| !is_optional(letter) && !is_invisible(*letter))
        .nfc()
    {
        match letter {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            '♯' => folded.push('#'),
            _ => folded.push(letter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_widths_are_folded() {
        assert_eq!(
            of("Crème BRÛLÉE, Straße; cafe\u{301} ＡＢＣ ﬁn Łódź"),
            ["creme", "brulee", "strasse", "cafe", "abc", "fin", "lodz"]
        );
    }

    #[test]
    fn unspaced_scripts_give_letters_and_pairs() {
        let words: Vec<_> = all("去北京abc")
            .map(|word| (word.text, word.position))
            .collect();
        let wanted = [
            ("去", 0),
            ("去北", 0),
            ("北", 1),
            ("北京", 1),
            ("京", 2),
            ("abc", 3),
        ];
        assert_eq!(
            words,
            wanted.map(|(text, position)| (text.to_owned(), position))
        );
    }

    #[test]
    fn decomposed_and_half_width_letters_give_the_same_words() {
        let words = |text: &str| {
            all(text)
                .map(|word| (word.text, word.position))
                .collect_vec()
        };
        for text in ["영수증을 보관", "がっこうのパン"] {
            assert_eq!(words(&text.nfd().collect::<String>()), words(text));
        }
        assert_eq!(words("ｶﾞｲﾄﾞ"), words("ガイド"));
    }

    #[test]
    fn an_invisible_character_does_not_cut_a_word() {
        assert_eq!(
            of("re\u{ad}frig\u{200b}erator\u{200e} on"),
            ["refrigerator", "on"]
        );
        assert!(all("北\u{200b}京").any(|word| word.text == "北京"));
        assert_eq!(parts("oat\u{200b}milk"), ["oat", "milk"]);
    }

    #[test]
    fn a_sign_after_one_letter_is_part_of_the_name() {
        assert_eq!(
            of("C, C++17 (C#/F♯) Ｃ＋＋入 A+."),
            ["c", "c++", "17", "c#", "f#", "c++", "入", "a+"]
        );
        assert_eq!(
            of("a+b n+1 x#top Notepad++"),
            ["a", "b", "n", "1", "x", "top", "notepad"]
        );
    }

    #[test]
    fn an_emoji_is_never_part_of_a_word() {
        assert_eq!(
            of("ℹ️timetable Ⓜ️metro🅿️ 1️⃣first step2️⃣"),
            ["timetable", "metro", "1", "first", "step", "2"]
        );
    }

    #[test]
    fn camel_case_has_parts() {
        assert_eq!(parts("parseHTTPReply"), ["parse", "http", "reply"]);
        assert_eq!([parts("Plain"), parts("SHOUT")].concat(), [""; 0]);
    }

    #[test]
    fn long_words_are_kept() {
        let hash = "9f".repeat(64);
        assert_eq!(of(&hash), [hash]);
    }
}
