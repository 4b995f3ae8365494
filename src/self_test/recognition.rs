//! Tries text recognition on a page that it draws itself.

use crate::doctor::Check;
use crate::extract::Extractor;
use crate::fixture;

const NAME: &str = "Recognise text in a picture";
const WORDS: &str = "The boiler was serviced in March";

pub fn check(extractor: &Extractor) -> Check {
    if !extractor.recognises() {
        return Check::skipped(
            NAME,
            "It is turned off, or this is no Mac and has no tesseract.",
        );
    }
    match extractor.recognise_pdf(fixture::pdf(&[WORDS])) {
        Ok(Ok(text)) if text.contains(WORDS) => Check::ok(NAME, "The words came back."),
        other => Check::warning(
            NAME,
            format!("It gave {other:?} for {WORDS:?}."),
            "Scans are searched only where Notes has recognised them. Please report this.",
        ),
    }
}
