//! What a reader makes of a file.

use serde::{Deserialize, Serialize};

use crate::base::limits::ATTACHMENT_TEXT_BYTES;
use crate::note::FileState;

/// The text of a file: its pages, or one page if it has none. Pages count from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub state: FileState,
    pub pages: Vec<String>,
    /// The pages that are only a picture, and have yet to go through text recognition.
    pub unrecognised: Vec<u32>,
    /// The pages whose text came from it.
    pub recognised: Vec<u32>,
}

impl Content {
    pub(super) fn of(pages: Vec<String>) -> Self {
        let bytes: usize = pages.iter().map(String::len).sum();
        if bytes > ATTACHMENT_TEXT_BYTES {
            return FileState::TooLarge.into();
        }
        let state = match pages.iter().all(|page| page.trim().is_empty()) {
            true => FileState::NoText,
            false => FileState::Ready,
        };
        Self {
            pages,
            ..state.into()
        }
    }

    pub(super) fn of_text(text: String) -> Self {
        Self::of(vec![text])
    }

    pub(super) fn of_picture() -> Self {
        Self {
            unrecognised: vec![1],
            ..Self::of_text(String::new())
        }
    }

    pub(super) fn partial_if(mut self, lacks_a_part: bool) -> Self {
        self.state = match self.state {
            FileState::Ready if lacks_a_part => FileState::Partial,
            FileState::NoText if lacks_a_part => FileState::Damaged,
            state => state,
        };
        self
    }

    /// With the outcome of recognising one of its pages.
    pub(super) fn with_page(mut self, page: u32, outcome: Result<String, FileState>) -> Self {
        self.unrecognised.retain(|own| *own != page);
        let own = &mut self.pages[page as usize - 1];
        match outcome {
            // What little the page had is in the picture too.
            Ok(text) if text.trim().len() > own.trim().len() => {
                *own = text;
                self.recognised.push(page);
                self.state = match self.state {
                    FileState::NoText | FileState::Ready => FileState::Ready,
                    _ => FileState::Partial,
                };
                self
            }
            Ok(_) => self,
            Err(state) if self.state == FileState::NoText => Self { state, ..self },
            Err(_) => self.partial_if(true),
        }
    }
}

impl From<FileState> for Content {
    fn from(state: FileState) -> Self {
        Self {
            state,
            pages: Vec::new(),
            unrecognised: Vec::new(),
            recognised: Vec::new(),
        }
    }
}
