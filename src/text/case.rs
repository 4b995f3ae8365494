//! Compares names as people do.

use unicode_normalization::UnicodeNormalization;

use super::signs;

/// `same_spelling` or `same_name`.
pub type Compare = fn(&str, &str) -> bool;

/// What `find` gives for a name as it is spelled, or failing that for its look-alikes. So of two
/// names that differ only in a quote, each can be had alone.
pub fn closest<T>(find: impl Fn(Compare) -> Vec<T>) -> Vec<T> {
    let as_spelled = find(same_spelling);
    if as_spelled.is_empty() {
        find(same_name)
    } else {
        as_spelled
    }
}

/// As `same_spelling`, with any form of a quote, a dash or a space, and without invisible characters.
pub fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return same_spelling(a, b);
    }
    same_spelling(&signs::plain(a), &signs::plain(b))
}

/// Equal but for letter case, outer spaces and the way that accents are encoded.
pub fn same_spelling(a: &str, b: &str) -> bool {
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

/// Equal for what `same_name` takes for one name, for sorting names into groups.
pub fn key(name: &str) -> String {
    let name = signs::plain(name);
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

    #[test]
    fn look_alikes_are_one_name_in_two_spellings() {
        for (typed, stored) in [
            ("kids' meals", "Kids’ meals"),
            ("\"Best\" of", "„Best“ of"),
            ("2024-25", "2024–25"),
            ("To do", "To\u{a0}do"),
            ("Plans", "\u{200e}Pl\u{ad}ans"),
            ("❤", "❤\u{fe0f}"),
        ] {
            assert!(
                same_name(typed, stored) && same_name(stored, typed),
                "{stored}"
            );
            assert_eq!(key(typed), key(stored));
            assert!(!same_spelling(typed, stored), "{stored}");
        }
        assert!(!same_name("Kids' meals", "Kids meals"));
    }
}
