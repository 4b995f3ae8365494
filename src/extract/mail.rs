//! Mail messages, with those that they forward. Of an attached file, only the name is read.

use mailparse::{DispositionType, MailHeaderMap, ParsedMail};

use super::content::Content;
use super::reader::{FileType, Reader, Reading, damaged, decode, lines, with_plain_line_ends};
use crate::note::{AttachmentKind, Body, FileState};

pub const MESSAGE: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["com.apple.mail.email", "public.email-message"],
    extensions: &["eml", "mht", "mhtml"],
    reader: Some(Reader::in_child("eml", message)),
};

pub const APPLE_MESSAGE: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["com.apple.mail.emlx"],
    extensions: &["emlx"],
    reader: Some(Reader::in_child("emlx", apple_message)),
};

const HEADERS: [&str; 5] = ["Subject", "From", "To", "Cc", "Date"];
/// Each forward is decoded once more.
const MOST_FORWARDS: usize = 20;

pub fn message(file: Vec<u8>) -> Reading {
    let mut mail = Mail::default();
    let text = mail.message(&file, 0)?;
    Ok(Content::of_text(with_plain_line_ends(&text)).partial_if(mail.lacks_a_part))
}

/// A line with the message's length, the message, and Mail's own notes on it.
fn apple_message(file: Vec<u8>) -> Reading {
    let first_line = file.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let length: usize = decode(first_line).trim().parse().map_err(damaged)?;
    message(
        file.iter()
            .skip(first_line.len() + 1)
            .take(length)
            .copied()
            .collect(),
    )
}

#[derive(Default)]
struct Mail {
    lacks_a_part: bool,
}

impl Mail {
    fn message(&mut self, bytes: &[u8], forwards: usize) -> Result<String, FileState> {
        if forwards > MOST_FORWARDS {
            return Err(FileState::TooLarge);
        }
        let message = mailparse::parse_mail(bytes).map_err(damaged)?;
        let header = |name| {
            Some(format!(
                "{name}: {}\n",
                message.headers.get_first_value(name)?
            ))
        };
        let headers: String = HEADERS.into_iter().filter_map(header).collect();
        // Apple Mail puts the files into the alternative that is not read.
        let files = message.parts().filter_map(file_name);
        let body = lines([self.text(&message, forwards)].into_iter().chain(files));
        Ok(format!("{headers}\n{body}"))
    }

    fn text(&mut self, part: &ParsedMail, forwards: usize) -> String {
        let is_attached = part.get_content_disposition().disposition == DispositionType::Attachment;
        let mut inner = part.subparts.iter().map(|own| self.text(own, forwards));
        let text = match part.ctype.mimetype.as_str() {
            "multipart/alternative" => Ok(inner
                .find(|text| !text.trim().is_empty())
                .unwrap_or_default()),
            "message/rfc822" => {
                let bytes = part.get_body_raw().map_err(damaged);
                bytes.and_then(|bytes| self.message(&bytes, forwards + 1))
            }
            "text/html" if !is_attached => body(part).map(|html| Body::from_html(&html).to_text()),
            "text/plain" if !is_attached => body(part),
            _ => Ok(lines(inner)),
        };
        self.lacks_a_part |= text.is_err();
        text.unwrap_or_default()
    }
}

fn body(part: &ParsedMail) -> Result<String, FileState> {
    let text = match part.ctype.params.contains_key("charset") {
        true => part.get_body(),
        false => part.get_body_raw().map(|bytes| decode(&bytes)),
    };
    text.map_err(damaged)
}

fn file_name(part: &ParsedMail) -> Option<String> {
    let named = part.get_content_disposition().params.remove("filename");
    named.or_else(|| part.ctype.params.get("name").cloned())
}
