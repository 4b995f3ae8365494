//! Calendar events and contacts. Both are lines of `NAME;PARAMETERS:value`.

use itertools::Itertools;
use quoted_printable::ParseMode;

use super::content::Content;
use super::reader::{FileType, Reader, Reading, decode};
use crate::note::{AttachmentKind, Body};

pub const FILE_TYPE: FileType = FileType {
    kind: AttachmentKind::Text,
    utis: &["com.apple.ical.ics", "public.vcard"],
    extensions: &["ics", "vcf", "vcard"],
    reader: Some(Reader::in_child("cards", read)),
};

/// The properties that say something to a person, and what each is called. So no photo is among them.
const LABELS: [(&str, &str); 28] = [
    ("X-WR-CALNAME", "Calendar"),
    ("SUMMARY", "Event"),
    ("DTSTART", "Starts"),
    ("DTEND", "Ends"),
    ("DUE", "Due"),
    ("RRULE", "Repeats"),
    ("LOCATION", "Place"),
    ("DESCRIPTION", "Description"),
    ("X-ALT-DESC", "Description"),
    ("COMMENT", "Comment"),
    ("ORGANIZER", "Organiser"),
    ("ATTENDEE", "Guest"),
    ("CATEGORIES", "Categories"),
    ("URL", "Link"),
    ("FN", "Contact"),
    ("N", "Name"),
    ("NICKNAME", "Nickname"),
    ("ORG", "Organisation"),
    ("TITLE", "Title"),
    ("ROLE", "Role"),
    ("TEL", "Phone"),
    ("EMAIL", "Email"),
    ("ADR", "Address"),
    ("LABEL", "Address"),
    ("BDAY", "Birthday"),
    ("ANNIVERSARY", "Anniversary"),
    ("X-ABRELATEDNAMES", "Related"),
    ("NOTE", "Note"),
];

struct Property<'a> {
    /// In capitals.
    name: String,
    parameters: &'a str,
    value: &'a str,
}

fn read(file: Vec<u8>) -> Reading {
    let (mut text, mut in_time_zone) = (String::new(), false);
    let lines = unfolded(&file);
    for property in lines.iter().filter_map(|line| Property::parse(line)) {
        match (
            property.name.as_str(),
            property.value.trim().to_uppercase().as_str(),
        ) {
            (edge @ ("BEGIN" | "END"), "VTIMEZONE") => in_time_zone = edge == "BEGIN",
            ("END", "VEVENT" | "VTODO" | "VCARD") => text.push('\n'),
            _ if in_time_zone => {}
            _ => text.extend(property.line()),
        }
    }
    Ok(Content::of_text(text))
}

/// A fold can stand in the middle of a character, so it goes before the bytes are decoded.
fn unfolded(file: &[u8]) -> Vec<String> {
    let fold = regex::bytes::Regex::new(r"\r?\n[ \t]").expect("a valid pattern");
    let mut lines: Vec<String> = Vec::new();
    let mut is_quoted_printable = false;
    for line in decode(&fold.replace_all(file, b"")).lines() {
        match lines.last_mut() {
            // Older phones break a long value in the way of mail.
            Some(last) if is_quoted_printable && last.ends_with('=') => {
                last.pop();
                last.push_str(line);
            }
            _ => {
                is_quoted_printable =
                    Property::parse(line).is_some_and(|own| own.is_quoted_printable());
                lines.push(line.to_owned());
            }
        }
    }
    lines
}

impl<'a> Property<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut in_quotes = false;
        let (head, value) = line.split_once(|letter| {
            in_quotes ^= letter == '"';
            letter == ':' && !in_quotes
        })?;
        let (name, parameters) = head.split_once(';').unwrap_or((head, ""));
        // Apple's Contacts groups them, as in `item1.TEL`.
        let name = name.rsplit('.').next()?.to_uppercase();
        Some(Self {
            name,
            parameters,
            value,
        })
    }

    fn is_quoted_printable(&self) -> bool {
        self.parameters.to_uppercase().contains("QUOTED-PRINTABLE")
    }

    fn line(&self) -> Option<String> {
        let (_, label) = LABELS.iter().find(|(name, _)| *name == self.name)?;
        let value = match self.name.as_str() {
            "DTSTART" | "DTEND" | "DUE" | "BDAY" | "ANNIVERSARY" => spelled_time(self.value.trim()),
            "ORGANIZER" | "ATTENDEE" => self.person(),
            "X-ALT-DESC" => Body::from_html(&self.text("; ")).to_text(),
            "N" | "ADR" | "ORG" => self.text(", "),
            _ => self.text(";"),
        };
        (!value.trim().is_empty()).then(|| format!("{label}: {}\n", value.trim()))
    }

    fn person(&self) -> String {
        let name = self
            .parameters
            .split(';')
            .find_map(|own| own.strip_prefix("CN="));
        let address = self.value.rsplit(':').next();
        name.map(|name| name.trim_matches('"'))
            .into_iter()
            .chain(address)
            .dedup()
            .join(" ")
    }

    /// Its fields that are not empty, with `between` them.
    fn text(&self, between: &str) -> String {
        let value = match quoted_printable::decode(self.value, ParseMode::Robust) {
            Ok(bytes) if self.is_quoted_printable() => decode(&bytes),
            _ => self.value.to_owned(),
        };
        let (mut fields, mut field, mut letters) = (Vec::new(), String::new(), value.chars());
        while let Some(letter) = letters.next() {
            match letter {
                ';' => fields.push(std::mem::take(&mut field)),
                '\\' => field.extend(
                    letters
                        .next()
                        .map(|own| if "nN".contains(own) { '\n' } else { own }),
                ),
                _ => field.push(letter),
            }
        }
        fields.push(field);
        fields
            .iter()
            .filter(|field| !field.is_empty())
            .join(between)
    }
}

/// `20260504T090000Z` as `2026-05-04 09:00 UTC`.
fn spelled_time(value: &str) -> String {
    let spelled = match value.parse::<jiff::civil::DateTime>() {
        _ if value.ends_with('Z') => value
            .parse::<jiff::Timestamp>()
            .ok()
            .map(|time| time.strftime("%F %R UTC").to_string()),
        Ok(time) if value.contains('T') => Some(time.strftime("%F %R").to_string()),
        Ok(time) => Some(time.date().to_string()),
        Err(_) => None,
    };
    spelled.unwrap_or_else(|| value.to_owned())
}
