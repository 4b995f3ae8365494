//! Reads the rows that a body refers to: tables, files, link cards, tags and mentions.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use rusqlite::{Connection, Row};

use super::failure::Failure;
use super::gallery::{self, UTI as GALLERY};
use super::schema::{OBJECTS, Schema, bytes, date, integer, text};
use crate::note::{Attachment, Role};

const TABLE: &str = "com.apple.notes.table";

#[derive(Clone, Debug, Hash)]
pub enum Embedded {
    /// Words that are not in the body's own text.
    Inline(String, Role),
    Table {
        blob: Vec<u8>,
        summary: String,
    },
    /// The paths in `attachment` are relative to its account's folder until `locate`.
    File {
        attachment: Box<Attachment>,
        recording: Vec<u8>,
    },
    Divider,
}

/// Objects with their ids, by the row of their note.
pub type ByNote = HashMap<i64, Vec<(String, Embedded)>>;

pub fn read(
    database: &Connection,
    schema: &Schema,
    only_note: Option<i64>,
) -> Result<ByNote, Failure> {
    let mut by_note = ByNote::new();
    read_attachments(database, schema, only_note, &mut by_note)?;

    let note = schema.select(&["ZNOTE?"])?;
    let parent = schema.select(&["ZPARENTATTACHMENT?"])?;
    let columns = schema.select(&[
        "ZIDENTIFIER",
        "ZTYPEUTI?",
        "ZALTTEXT?",
        "ZTOKENCONTENTIDENTIFIER?",
    ])?;
    // A tag in a table cell may belong to the table alone.
    let mut query = database.prepare(&format!(
        "SELECT COALESCE({note}, (SELECT {} FROM {OBJECTS} p WHERE p.Z_PK = {parent})) AS note, {columns}
         FROM {OBJECTS} o WHERE o.Z_ENT = ?1 AND (?2 IS NULL OR note = ?2) ORDER BY o.Z_PK",
        note.replace("o.", "p.")
    ))?;
    let mut rows = query.query((schema.optional_entity("ICInlineAttachment"), only_note))?;
    while let Some(row) = rows.next()? {
        let inline = |role| Embedded::Inline(text(row, 3), role);
        let object = match text(row, 2).rsplit('.').next() {
            Some("hashtag") => inline(Role::Tag),
            Some("mention") => inline(Role::Mention),
            Some("link") => inline(Role::Link(text(row, 4))),
            Some("dividerline") => Embedded::Divider,
            _ => inline(Role::Text),
        };
        if let Some(note) = integer(row, 0) {
            by_note
                .entry(note)
                .or_default()
                .push((text(row, 1), object));
        }
    }
    Ok(by_note)
}

const ATTACHMENT_COLUMNS: [&str; 18] = [
    "ZNOTE?",
    "ZIDENTIFIER",
    "ZTYPEUTI?",
    "ZPARENTATTACHMENT?",
    "ZMEDIA?",
    "ZUSERTITLE?",
    "ZTITLE?",
    "ZURLSTRING?",
    "ZCREATIONDATE?",
    "ZMODIFICATIONDATE?",
    "ZFALLBACKIMAGEGENERATION?",
    "ZFALLBACKPDFGENERATION?",
    "ZSUMMARY?",
    "ZOCRSUMMARY?",
    "ZHANDWRITINGSUMMARY?",
    "ZIMAGECLASSIFICATIONSUMMARY?",
    "ZADDITIONALINDEXABLETEXT?",
    "ZMARKEDFORDELETION",
];

/// A row of the attachment query, read by the names above.
struct AttachmentRow<'a>(&'a Row<'a>);

impl AttachmentRow<'_> {
    const KEY: usize = ATTACHMENT_COLUMNS.len();
    const BLOB: usize = Self::KEY + 1;

    fn column(name: &str) -> usize {
        ATTACHMENT_COLUMNS
            .iter()
            .position(|column| column.trim_end_matches('?') == name)
            .expect("a listed column")
    }

    fn text(&self, name: &str) -> String {
        text(self.0, Self::column(name))
    }

    fn integer(&self, name: &str) -> Option<i64> {
        integer(self.0, Self::column(name))
    }

    fn blob(&self) -> Vec<u8> {
        bytes(self.0, Self::BLOB).unwrap_or_default().to_vec()
    }

    fn recognised(&self) -> String {
        [
            "ZOCRSUMMARY",
            "ZHANDWRITINGSUMMARY",
            "ZSUMMARY",
            "ZADDITIONALINDEXABLETEXT",
            "ZIMAGECLASSIFICATIONSUMMARY",
        ]
        .iter()
        .map(|name| self.text(name))
        .filter(|text| !text.trim().is_empty())
        .unique()
        // A line that starts with a tab is another reading of the line above.
        .flat_map(|text| {
            text.lines()
                .filter(|line| !line.starts_with('\t'))
                .map(|line| format!("{line}\n"))
                .collect_vec()
        })
        .collect()
    }

    fn attachment(&self, media: Option<&Media>) -> Attachment {
        let id = self.text("ZIDENTIFIER");
        let uti = self.text("ZTYPEUTI");
        let url = self.text("ZURLSTRING");
        let mut files = Vec::new();
        if uti.starts_with("com.apple.paper.doc") {
            files.extend(inside(&[
                "FallbackPDFs",
                &id,
                &self.text("ZFALLBACKPDFGENERATION"),
                "FallbackPDF.pdf",
            ]));
            files.extend(inside(&["FallbackPDFs", &format!("{id}.pdf")]));
        } else if uti == "com.apple.paper" || uti.starts_with("com.apple.drawing") {
            files.extend(inside(&[
                "FallbackImages",
                &id,
                &self.text("ZFALLBACKIMAGEGENERATION"),
                "FallbackImage.png",
            ]));
            files.extend(
                ["png", "jpg"]
                    .iter()
                    .filter_map(|format| inside(&["FallbackImages", &format!("{id}.{format}")])),
            );
        }
        if let Some(media) = media.filter(|media| !media.file_name.is_empty()) {
            files.extend(inside(&[
                "Media",
                &media.id,
                &media.generation,
                &media.file_name,
            ]));
            files.extend(inside(&["Media", &media.id, &media.file_name]));
        }
        files.dedup();
        let file_name = media
            .map(|media| media.file_name.clone())
            .unwrap_or_default();
        let names = [
            self.text("ZUSERTITLE"),
            file_name,
            self.text("ZTITLE"),
            url.clone(),
        ];
        Attachment {
            name: names
                .into_iter()
                .find(|name| !name.is_empty())
                .unwrap_or_else(|| "Attachment".into()),
            url: (!url.is_empty() && files.is_empty()).then_some(url),
            created: date(self.0, Self::column("ZCREATIONDATE")),
            modified: date(self.0, Self::column("ZMODIFICATIONDATE")),
            recognised: self.recognised(),
            has_recognised_text: ["ZOCRSUMMARY", "ZHANDWRITINGSUMMARY"]
                .iter()
                .any(|name| !self.text(name).trim().is_empty()),
            page_ends: Vec::new(),
            id,
            uti,
            files,
            later_pages: Vec::new(),
        }
    }
}

struct Media {
    id: String,
    generation: String,
    file_name: String,
}

fn read_attachments(
    database: &Connection,
    schema: &Schema,
    only_note: Option<i64>,
    by_note: &mut ByNote,
) -> Result<(), Failure> {
    let media_columns = schema.select(&["ZIDENTIFIER", "ZGENERATION?", "ZFILENAME?"])?;
    let mut media_query = database.prepare(&format!(
        "SELECT {media_columns} FROM {OBJECTS} o WHERE o.Z_PK = ?1"
    ))?;
    let note = schema.select(&["ZNOTE?"])?;
    let uti = schema.select(&["ZTYPEUTI?"])?;
    let blob = schema.select(&["ZMERGEABLEDATA?"])?;
    let parent = schema.select(&["ZPARENTATTACHMENT?"])?;
    // Drawings have large blobs that hold no text. Parents come before their children.
    let mut query = database.prepare(&format!(
        "SELECT {}, o.Z_PK, CASE WHEN {uti} IN ('{TABLE}', '{GALLERY}', 'com.apple.m4a-audio', 'public.mp3') THEN {blob} END
         FROM {OBJECTS} o WHERE o.Z_ENT = ?1 AND (?2 IS NULL OR {note} = ?2 OR {note} IS NULL)
         ORDER BY {parent} IS NOT NULL, o.Z_PK",
        schema.select(&ATTACHMENT_COLUMNS)?
    ))?;
    let mut rows = query.query((schema.optional_entity("ICAttachment"), only_note))?;
    // For each attachment's row: the row of its note, and its place among that note's objects.
    let mut places: HashMap<i64, (i64, usize)> = HashMap::new();
    let mut children: HashMap<(i64, usize), Vec<Attachment>> = HashMap::new();
    while let Some(row) = rows.next()? {
        let row = AttachmentRow(row);
        let as_media = |row: &Row| {
            Ok(Media {
                id: text(row, 0),
                generation: text(row, 1),
                file_name: text(row, 2),
            })
        };
        let media = row
            .integer("ZMEDIA")
            .and_then(|key| media_query.query_row([key], as_media).ok());
        let attachment = row.attachment(media.as_ref());

        // The pages of an older scan, and the audio of a recording, are children of what the body names.
        if let Some(place) = row
            .integer("ZPARENTATTACHMENT")
            .and_then(|parent| places.get(&parent))
        {
            if row.integer("ZMARKEDFORDELETION") != Some(1) {
                children.entry(*place).or_default().push(attachment);
            }
        } else if let Some(note) = row.integer("ZNOTE") {
            let objects = by_note.entry(note).or_default();
            if let Some(key) = integer(row.0, AttachmentRow::KEY) {
                places.insert(key, (note, objects.len()));
            }
            let id = attachment.id.clone();
            let object = match attachment.uti.as_str() {
                TABLE => Embedded::Table {
                    blob: row.blob(),
                    summary: row.text("ZSUMMARY"),
                },
                _ => Embedded::File {
                    attachment: Box::new(attachment),
                    recording: row.blob(),
                },
            };
            objects.push((id, object));
        }
    }
    for ((note, index), children) in children {
        if let Embedded::File {
            attachment,
            recording,
        } = &mut by_note.entry(note).or_default()[index].1
        {
            adopt(attachment, recording, children);
        }
    }
    Ok(())
}

/// A scan's pages go in the order that its blob gives, and one that the blob does not name is gone.
fn adopt(parent: &mut Attachment, blob: &[u8], mut children: Vec<Attachment>) {
    let is_scan = parent.uti == GALLERY;
    let order = if is_scan {
        gallery::page_ids(blob)
    } else {
        Vec::new()
    };
    let place = |child: &Attachment| {
        order
            .iter()
            .position(|id| id.eq_ignore_ascii_case(&child.id))
    };
    if children.iter().any(|child| place(child).is_some()) {
        children.retain(|child| place(child).is_some());
        children.sort_by_cached_key(place);
    }
    for child in children {
        parent.recognised.push_str(&child.recognised);
        parent.has_recognised_text |= child.has_recognised_text;
        if is_scan {
            parent.page_ends.push(parent.recognised.len());
        }
        if is_scan && !parent.files.is_empty() {
            parent.later_pages.push(child.files);
        } else {
            parent.files.extend(child.files);
        }
    }
}

/// Joins names from the database into a relative path, unless one of them could lead elsewhere.
fn inside(names: &[&str]) -> Option<PathBuf> {
    let names = names.iter().filter(|name| !name.is_empty());
    let is_one_name = |name: &&str| {
        matches!(
            Path::new(name).components().collect_vec()[..],
            [Component::Normal(_)]
        )
    };
    names.clone().all(is_one_name).then(|| names.collect())
}

/// Makes the paths of a note's files whole. Older stores have no folder for each account.
pub fn locate(objects: &mut [(String, Embedded)], notes_folder: &Path, account_id: &str) {
    let roots: Vec<PathBuf> = inside(&["Accounts", account_id])
        .into_iter()
        .chain([PathBuf::new()])
        .collect();
    for (_, object) in objects {
        if let Embedded::File { attachment, .. } = object {
            for files in std::iter::once(&mut attachment.files).chain(&mut attachment.later_pages) {
                let paths = files.iter().cartesian_product(&roots);
                *files = paths
                    .map(|(file, root)| notes_folder.join(root).join(file))
                    .collect();
            }
        }
    }
}
