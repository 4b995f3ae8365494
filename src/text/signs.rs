//! Characters that a reader cannot tell apart, or cannot see. Notes curls quotes as people type, and
//! pasted text brings the rest.

const APOSTROPHES: &str = "'‘’‚‛‹›′´ʻʼ＇";
const QUOTES: &str = "\"“”„‟«»″＂";
const DASHES: &str =
    "-\u{2010}\u{2011}\u{2012}\u{2013}\u{2014}\u{2015}\u{2212}\u{fe58}\u{fe63}\u{ff0d}";

/// The soft hyphen, spaces and joiners without width, marks of direction, and emoji selectors.
pub const INVISIBLE: [(char, char); 10] = [
    ('\u{ad}', '\u{ad}'),
    ('\u{34f}', '\u{34f}'),
    ('\u{61c}', '\u{61c}'),
    ('\u{180e}', '\u{180e}'),
    ('\u{200b}', '\u{200f}'),
    ('\u{202a}', '\u{202e}'),
    ('\u{2060}', '\u{2064}'),
    ('\u{2066}', '\u{2069}'),
    ('\u{fe00}', '\u{fe0f}'),
    ('\u{feff}', '\u{feff}'),
];

pub fn is_invisible(sign: char) -> bool {
    let holds_it = |&(first, last): &(char, char)| (first..=last).contains(&sign);
    !sign.is_ascii() && INVISIBLE.iter().any(holds_it)
}

/// Every form of a quote or a dash, with the keyboard's first.
pub fn forms(sign: char) -> Option<&'static str> {
    [APOSTROPHES, QUOTES, DASHES]
        .into_iter()
        .find(|forms| forms.contains(sign))
}

/// With the keyboard's quotes, hyphen and space, and with nothing invisible.
pub fn plain(text: &str) -> String {
    let on_the_keyboard = |sign: char| match forms(sign) {
        Some(forms) => char::from(forms.as_bytes()[0]),
        None if sign.is_whitespace() => ' ',
        None => sign,
    };
    let visible = text.chars().filter(|sign| !is_invisible(*sign));
    visible.map(on_the_keyboard).collect()
}
