//! A note as it is stored, with everything needed to decode it outside the transaction.

use super::embedded::Embedded;
use super::{body, html};
use crate::base::digest;
use crate::base::error::{Code, Error, Result, Source};
use crate::base::limits;
use crate::extract;
use crate::note::{Block, Body, Header};

#[derive(Clone, Debug)]
pub struct StoredNote {
    pub header: Header,
    pub(super) content: Content,
}

#[derive(Clone, Debug, Hash)]
pub(super) enum Content {
    Blob(Vec<u8>, Vec<(String, Embedded)>),
    Html(String),
    /// What we wrote, after any content that it was appended to.
    Written(Option<Box<Content>>, Vec<Block>),
    /// From Notes.app, before and after the body was asked for.
    Unfetched,
    Fetched(String),
    /// It has another fingerprint, so the next sync asks again.
    Refused,
    Locked,
    TooDeep,
}

impl StoredNote {
    /// Covers the stored bytes themselves, since many changes move no date and no counter.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint_with(extract::VERSION)
    }

    /// A note with files counts as changed when the reading of files changes.
    pub(super) fn fingerprint_with(&self, extract_version: u32) -> u64 {
        let of_stored = match &self.content {
            Content::Fetched(_) => digest::of(&(&self.header, Content::Unfetched)),
            content => digest::of(&(&self.header, content)),
        };
        if self.has_files() {
            digest::of(&(of_stored, extract_version))
        } else {
            of_stored
        }
    }

    fn has_files(&self) -> bool {
        let Content::Blob(_, objects) = self.content.as_saved() else {
            return false;
        };
        objects
            .iter()
            .any(|(_, object)| matches!(object, Embedded::File { .. }))
    }

    /// Notes stores a long first line cut short, with an ellipsis.
    pub fn whole_title(&self) -> String {
        let Some(start) = self.header.title.strip_suffix('…') else {
            return self.header.title.clone();
        };
        let text = self.body().unwrap_or_default().searchable().text;
        let first_line = text
            .trim_start()
            .lines()
            .next()
            .filter(|line| line.starts_with(start));
        first_line.unwrap_or(start).to_owned()
    }

    /// Whether no write of ours is laid over its content.
    pub fn is_as_saved(&self) -> bool {
        !matches!(self.content, Content::Written(..))
    }

    /// `None` if its body cannot be seen.
    pub fn tags(&self) -> Option<Vec<String>> {
        let body = self.body().ok().filter(|_| !self.header.locked)?;
        Some(body.tags())
    }

    /// Its body has yet to be asked of Notes.app.
    pub fn is_unfetched(&self) -> bool {
        matches!(self.content, Content::Unfetched)
    }

    /// A locked note's body is empty.
    pub fn body(&self) -> Result<Body> {
        self.content.body()
    }

    /// The body, its tables and its transcripts as Notes stores them, each with its id. The body's is empty.
    pub fn blobs(&self) -> Vec<(&str, &[u8])> {
        let Content::Blob(blob, objects) = self.content.as_saved() else {
            return Vec::new();
        };
        let objects = objects.iter().filter_map(|(id, object)| match object {
            Embedded::Table { blob, .. }
            | Embedded::File {
                recording: blob, ..
            } if !blob.is_empty() => Some((id.as_str(), blob.as_slice())),
            _ => None,
        });
        [("", blob.as_slice())].into_iter().chain(objects).collect()
    }
}

impl Content {
    /// Without what we have appended since Notes last saved.
    fn as_saved(&self) -> &Self {
        match self {
            Self::Written(Some(before), _) => before.as_saved(),
            content => content,
        }
    }

    fn body(&self) -> Result<Body> {
        match self {
            Self::Blob(blob, objects) => body::decode(blob, objects).map_err(unreadable),
            Self::Html(source) | Self::Fetched(source) => html::decode(source).map_err(unreadable),
            Self::Written(before, blocks) => {
                let mut body = before
                    .as_ref()
                    .map_or_else(|| Ok(Body::default()), |before| before.body())?;
                body.blocks.extend_from_slice(blocks);
                Ok(body)
            }
            Self::Unfetched | Self::Refused => Err(unreadable("Notes.app did not give its body")),
            Self::Locked => Ok(Body::default()),
            Self::TooDeep => Err(Error::new(
                Code::NoteUnreadable,
                format!(
                    "This note is more than {} folders deep.",
                    limits::FOLDER_DEPTH
                ),
                "Move it to a folder nearer the top.",
            )),
        }
    }
}

fn unreadable(reason: impl Into<Source>) -> Error {
    let reason = reason.into();
    Error::new(
        Code::NoteUnreadable,
        format!("This note cannot be read: {reason}."),
        "Open it in Notes.app. If it looks right there, copy its content into a new note.",
    )
    .with_source(reason)
}
