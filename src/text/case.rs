//! Compares names as people do.

use unicode_normalization::UnicodeNormalization;

/// Equal but for letter case, outer spaces and the way that accents are encoded.
pub fn same_name(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim(), b.trim());
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    let same_letter = |(a, b): (char, char)| {
        a.to_lowercase().eq(b.to_lowercase()) || turkish_partner(a) == Some(b)
    };
    let is_letter_for_letter =
        a.nfc().count() == b.nfc().count() && a.nfc().zip(b.nfc()).all(same_letter);
    is_letter_for_letter || a.to_lowercase().nfc().eq(b.to_lowercase().nfc())
}

/// Equal for names that differ only in letter case, for sorting them into groups.
pub fn key(name: &str) -> String {
    let letters = name.trim().nfc().map(|letter| {
        if matches!(letter, 'İ' | 'ı') {
            'i'
        } else {
            letter
        }
    });
    letters.flat_map(char::to_lowercase).collect()
}

/// The same letter in the other case, where Turkish differs from other languages.
pub fn turkish_partner(letter: char) -> Option<char> {
    match letter {
        'i' => Some('İ'),
        'İ' => Some('i'),
        'I' => Some('ı'),
        'ı' => Some('I'),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turkish_capitals_match_and_the_two_small_letters_do_not() {
        assert!(
            same_name("İşler", "işler") && same_name("ILIK", "ılık") && same_name("İşler", "İŞLER")
        );
        assert!(!same_name("ılık", "ilik"));
    }
}
