//! Saved web pages and mail messages.

use mailparse::{DispositionType, MailHeaderMap, ParsedMail};

use super::file_types::{FileType, Reader};
use crate::note::{AttachmentKind, Body, FileState};

pub const PAGE: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["public.html"],
    extensions: &["html", "htm"],
    reader: Some(Reader::in_child("html", page)),
};

pub const MAIL: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["com.apple.mail.email", "public.email-message"],
    extensions: &["eml"],
    reader: Some(Reader::in_child("eml", mail)),
};

fn page(file: Vec<u8>) -> Result<Vec<String>, FileState> {
    let (html, ..) = encoding_rs::UTF_8.decode(&file);
    Ok(vec![Body::from_html(&html).to_text()])
}

fn mail(file: Vec<u8>) -> Result<Vec<String>, FileState> {
    let message = mailparse::parse_mail(&file).map_err(|_| FileState::Damaged)?;
    let header = |name| {
        Some(format!(
            "{name}: {}\n",
            message.headers.get_first_value(name)?
        ))
    };
    let headers: String = ["Subject", "From", "To", "Cc", "Date"]
        .into_iter()
        .filter_map(header)
        .collect();
    Ok(vec![format!(
        "{headers}\n{}",
        text_of(&message).replace("\r\n", "\n")
    )])
}

/// Of an attached file, only the name.
fn text_of(part: &ParsedMail) -> String {
    let disposition = part.get_content_disposition();
    if disposition.disposition == DispositionType::Attachment {
        return disposition
            .params
            .get("filename")
            .map(|name| format!("{name}\n"))
            .unwrap_or_default();
    }
    let mut inner = part.subparts.iter().map(text_of);
    match part.ctype.mimetype.as_str() {
        "multipart/alternative" => inner
            .find(|text| !text.trim().is_empty())
            .unwrap_or_default(),
        "text/html" => Body::from_html(&part.get_body().unwrap_or_default()).to_text(),
        "text/plain" => part.get_body().unwrap_or_default() + "\n",
        _ => inner.collect(),
    }
}
