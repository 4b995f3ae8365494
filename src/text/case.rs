//! Compares names as people do.

use unicode_normalization::UnicodeNormalization;

/// Equal but for letter case, outer spaces and the way that accents are encoded.
pub fn same_name(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim(), b.trim());
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a.to_lowercase().nfc().eq(b.to_lowercase().nfc())
}
