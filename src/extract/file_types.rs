//! The types of attached file that we know, and how the text of each is read.
//!
//! To read a new type, write a file like `plain_text.rs`, add its `FILE_TYPE` at the end of
//! `FILE_TYPES`, and raise `extract::VERSION`.

use std::path::Path;

use super::reader::{FileType, Reader};
use super::{cards, iwork, mail, office, open_document, pdf, plain_text, rtf, spreadsheet, web};
use crate::note::{Attachment, AttachmentKind};

/// An attachment is of the first type that has its identifier or its extension.
static FILE_TYPES: &[FileType] = &[
    LINK,
    DRAWING,
    pdf::FILE_TYPE,
    IMAGE,
    AUDIO,
    VIDEO,
    plain_text::FILE_TYPE,
    cards::FILE_TYPE,
    office::WORD,
    office::POWERPOINT,
    spreadsheet::FILE_TYPE,
    open_document::TEXT,
    open_document::SPREADSHEET,
    open_document::PRESENTATION,
    iwork::PAGES,
    iwork::NUMBERS,
    iwork::KEYNOTE,
    rtf::FILE_TYPE,
    rtf::WITH_ATTACHMENTS,
    web::PAGE,
    web::WEB_ARCHIVE,
    web::BOOK,
    mail::MESSAGE,
    mail::APPLE_MESSAGE,
];

const LINK: FileType = FileType {
    kind: AttachmentKind::Link,
    utis: &["public.url"],
    extensions: &[],
    reader: None,
};

const DRAWING: FileType = FileType {
    kind: AttachmentKind::Drawing,
    utis: &[
        "com.apple.paper",
        "com.apple.drawing",
        "com.apple.drawing.2",
    ],
    extensions: &[],
    reader: None,
};

const IMAGE: FileType = FileType {
    kind: AttachmentKind::Image,
    utis: &[
        "public.jpeg",
        "public.png",
        "public.heic",
        "public.tiff",
        "com.compuserve.gif",
        "com.apple.notes.gallery",
    ],
    extensions: &[
        "jpg", "jpeg", "png", "heic", "heif", "gif", "tif", "tiff", "webp",
    ],
    reader: None,
};

const AUDIO: FileType = FileType {
    kind: AttachmentKind::Audio,
    utis: &["com.apple.m4a-audio", "public.mp3"],
    extensions: &["m4a", "mp3", "wav", "aiff", "caf"],
    reader: None,
};

const VIDEO: FileType = FileType {
    kind: AttachmentKind::Video,
    utis: &[],
    extensions: &["mov", "mp4", "m4v"],
    reader: None,
};

impl FileType {
    fn has_extension_of(&self, file: &Path) -> bool {
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        self.extensions.contains(&extension.to_lowercase().as_str())
    }
}

impl Attachment {
    pub fn kind(&self) -> AttachmentKind {
        let fits = |file_type: &&FileType| {
            let has_uti = file_type.utis.contains(&self.uti.as_str());
            let first_file = self.files.first();
            has_uti || first_file.is_some_and(|file| file_type.has_extension_of(file))
        };
        let found = FILE_TYPES.iter().find(fits);
        found.map_or(AttachmentKind::Other, |file_type| file_type.kind)
    }
}

pub fn is_media(file: &Path) -> bool {
    [IMAGE, AUDIO, VIDEO]
        .iter()
        .any(|file_type| file_type.has_extension_of(file))
}

pub fn has_reader(kind: AttachmentKind) -> bool {
    of_kind(kind).any(|file_type| file_type.reader.is_some())
}

/// The reader for the file's extension, or else for its identifier.
pub fn reader_for(kind: AttachmentKind, uti: &str, file: &Path) -> Option<&'static Reader> {
    let by_extension = of_kind(kind).find(|file_type| file_type.has_extension_of(file));
    let file_type =
        by_extension.or_else(|| of_kind(kind).find(|file_type| file_type.utis.contains(&uti)))?;
    file_type.reader.as_ref()
}

/// The extension for a file that has none.
pub fn extension_of(uti: &str) -> Option<&'static str> {
    const OWN_NAMES: [(&str, &str); 6] = [
        ("public.jpeg", "jpg"),
        ("com.compuserve.gif", "gif"),
        ("com.apple.m4a-audio", "m4a"),
        ("public.mpeg-4", "mp4"),
        ("com.apple.quicktime-movie", "mov"),
        ("public.vcard", "vcf"),
    ];
    let named = OWN_NAMES
        .iter()
        .find(|(own, _)| *own == uti)
        .map(|(_, extension)| extension);
    let all = || FILE_TYPES.iter().flat_map(|file_type| file_type.extensions);
    let in_identifier = || all().find(|extension| uti.rsplit('.').next() == Some(extension));
    let of_type = || {
        FILE_TYPES
            .iter()
            .find(|file_type| file_type.utis.contains(&uti))?
            .extensions
            .first()
    };
    named.or_else(in_identifier).or_else(of_type).copied()
}

pub fn reader_named(name: &str) -> Option<&'static Reader> {
    readers().find(|reader| reader.name == name)
}

fn readers() -> impl Iterator<Item = &'static Reader> {
    FILE_TYPES
        .iter()
        .filter_map(|file_type| file_type.reader.as_ref())
}

fn of_kind(kind: AttachmentKind) -> impl Iterator<Item = &'static FileType> {
    FILE_TYPES
        .iter()
        .filter(move |file_type| file_type.kind == kind)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn kind_of(uti: &str, file: &str) -> AttachmentKind {
        let attachment = Attachment {
            uti: uti.into(),
            files: vec![file.into()],
            ..Attachment::default()
        };
        attachment.kind()
    }

    #[test]
    fn a_type_is_known_by_its_identifier_or_its_extension() {
        assert_eq!(kind_of("com.adobe.pdf", "scan"), AttachmentKind::Pdf);
        assert_eq!(kind_of("public.data", "LIST.CSV"), AttachmentKind::Text);
        assert_eq!(kind_of("com.apple.paper", "a.png"), AttachmentKind::Drawing);
        assert_eq!(kind_of("public.data", "a.bin"), AttachmentKind::Other);
    }

    #[test]
    fn text_without_an_extension_is_read_as_plain_text() {
        let reader = reader_for(
            AttachmentKind::Text,
            "public.plain-text",
            Path::new("README"),
        )
        .unwrap();
        assert_eq!(reader.name, "plain text");
    }

    #[test]
    fn no_two_types_share_an_extension() {
        let mut extensions = FILE_TYPES.iter().flat_map(|file_type| file_type.extensions);
        assert!(extensions.all_unique());
    }

    #[test]
    fn no_two_readers_share_a_name() {
        assert!(readers().map(|reader| reader.name).all_unique());
    }
}
