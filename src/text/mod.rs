//! Words, languages and letter case.

pub mod case;
pub mod language;
pub mod words;
