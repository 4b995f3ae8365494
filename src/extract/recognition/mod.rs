//! Text recognition: Apple's Vision on a Mac, and elsewhere Tesseract. It runs in the child process only.

#[cfg(not(target_os = "macos"))]
mod tesseract;
#[cfg(target_os = "macos")]
mod vision;

pub use engine::is_available;

#[cfg(not(target_os = "macos"))]
use self::tesseract as engine;
#[cfg(target_os = "macos")]
use self::vision as engine;
use super::{pdf, picture};
use crate::note::FileState;

/// Some 250 dots an inch on A4.
const LONGEST_SIDE: u32 = 3000;

pub fn of_pdf_page(file: Vec<u8>, page: usize) -> Result<String, FileState> {
    engine::recognise(picture::on_paper_as_png(pdf::draw(
        file,
        page,
        LONGEST_SIDE,
    )?)?)
}

pub fn of_picture(file: Vec<u8>) -> Result<String, FileState> {
    match picture::from_bytes(&file) {
        Ok(image) => engine::recognise(picture::on_paper_as_png(picture::within(
            image,
            LONGEST_SIDE,
        ))?),
        // Vision reads HEIC by itself. Tesseract would take what is no picture for a list of files to open.
        Err(FileState::Unsupported) if cfg!(target_os = "macos") => engine::recognise(file),
        Err(state) => Err(state),
    }
}
