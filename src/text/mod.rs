//! Words, languages, letter case and look-alike signs.

pub mod case;
pub mod language;
pub mod lines;
pub mod sentences;
pub mod signs;
pub mod words;
