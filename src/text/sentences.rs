//! Where sentences end.

/// A full stop after one of these ends no sentence.
pub const TITLES: [&str; 6] = ["Dr", "Mr", "Mrs", "Ms", "Prof", "St"];
const ABBREVIATIONS: [&str; 3] = ["e.g", "i.e", "vs"];

/// The offset after each sentence's last sign. The end of the text is not one by itself.
pub fn ends(text: &str) -> impl Iterator<Item = usize> {
    let marks = text.match_indices(['.', '!', '?', '。', '！', '？', '।']);
    marks.filter_map(|(at, mark)| {
        let rest = text[at + mark.len()..].trim_start_matches(['"', '\'', ')', '”', '’']);
        let is_last_word = |word: &&str| {
            let before = text[..at].strip_suffix(word);
            before.is_some_and(|before| !before.ends_with(char::is_alphanumeric))
        };
        let goes_on = !rest.starts_with(char::is_whitespace)
            || rest.trim_start().starts_with(char::is_lowercase)
            || TITLES.iter().chain(&ABBREVIATIONS).any(is_last_word);
        (!mark.is_ascii() || !goes_on).then_some(text.len() - rest.len())
    })
}

/// The sentences of one paragraph, without the space around them.
pub fn of(paragraph: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let sentences = ends(paragraph).chain([paragraph.len()]);
    let sentences =
        sentences.map(move |end| paragraph[std::mem::replace(&mut start, end)..end].trim());
    sentences.filter(|sentence| !sentence.is_empty())
}
