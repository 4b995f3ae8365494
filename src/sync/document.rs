//! A stored note to what the index keeps of it: a record, and one text with all its words.

use std::ops::Range;

use itertools::Itertools;

use super::{chunker, lines};
use crate::base::digest;
use crate::base::limits::{EMBEDDED_DATA_PASSAGES, EMBEDDED_PASSAGES};
use crate::extract::Extractor;
use crate::index::{AttachmentRecord, Feature, Passage, Record};
use crate::note::{Attachment, AttachmentKind, Body, LinkTarget, PlainText, Tick};
use crate::secrets;
use crate::store::StoredNote;
use crate::text::words;

const SNIPPET_BYTES: usize = 160;

pub struct Document {
    pub record: Record,
    /// The title, the body, then each attachment's name and text.
    pub text: String,
}

impl Document {
    /// A note that cannot be read keeps its title, and the reason.
    pub fn new(note: &StoredNote, extractor: &Extractor) -> Self {
        let (body, problem) = match note.body() {
            Ok(body) => (body, None),
            Err(error) => (Body::default(), Some(error.cause)),
        };
        let links = body.links();
        let record = Record {
            header: note.header.clone(),
            fingerprint: note.fingerprint(),
            tags: body.tags(),
            features: features(&body, !links.is_empty()),
            links: links
                .into_iter()
                .filter(|link| !matches!(link, LinkTarget::Url(_)))
                .collect(),
            problem,
            ..Record::default()
        };
        let mut document = Self {
            record,
            text: String::new(),
        };
        document.add_body(body.searchable());
        for attachment in &body.attachments {
            document.add_attachment(attachment, extractor);
        }
        document.finish();
        document
    }

    fn add_body(&mut self, plain: PlainText) {
        let PlainText {
            text: body,
            headings,
            ticks,
        } = plain;
        // The title is usually the first line, cut short if that is long. It can also be nowhere in the body.
        let title = self.record.header.title.trim().trim_end_matches('…');
        let start = body.len() - body.trim_start().len();
        if !body[start..].starts_with(title) {
            self.text = format!("{title}\n");
        }
        let title_end = title.len();
        let shift = |offset: usize| offset.saturating_sub(start) + self.text.len();
        let headings: Vec<Range<usize>> = headings
            .iter()
            .map(|heading| shift(heading.start)..shift(heading.end))
            .filter(|heading| heading.start > 0)
            .collect();
        self.record.ticks = ticks
            .iter()
            .map(|tick| Tick {
                at: shift(tick.at),
                ..*tick
            })
            .collect();
        self.text.push_str(&body[start..]);

        self.record.snippet = snippet(&self.record, &self.text, title_end);
        self.record.title_bytes = title_end as u32;
        self.record.title_words = words::count(title);

        let heading_starts = headings.iter().map(|heading| heading.start).collect_vec();
        for span in chunker::cut(&self.text, &heading_starts) {
            let headings_above = heading_starts.partition_point(|start| *start <= span.start);
            let heading = headings[..headings_above].last().cloned();
            self.add_passage(span, heading.unwrap_or_default(), 0, 0);
        }
    }

    /// Adds the file's text if that has been read, and what Notes recognised in it.
    fn add_attachment(&mut self, attachment: &Attachment, extractor: &Extractor) {
        let kind = attachment.kind();
        let (file_key, content) = extractor.known(attachment);
        let sheets = content
            .pages
            .iter()
            .filter(|_| kind == AttachmentKind::Spreadsheet);
        self.record.attachments.push(AttachmentRecord {
            id: attachment.id.clone(),
            name: attachment.name.clone(),
            kind,
            uti: attachment.uti.clone(),
            sheets: sheets
                .map(|page| page.lines().next().unwrap_or_default().to_owned())
                .collect(),
            state: content.state,
            files: if Extractor::opens(attachment) {
                attachment.files.clone()
            } else {
                Vec::new()
            },
            file_key,
            has_unrecognised: !content.unrecognised.is_empty(),
            recognised: content.recognised.clone(),
        });

        let has_pages = kind.page_name().is_some();
        let own = content.pages.iter().zip(1..);
        let mut pages = own
            .map(|(text, number)| (text.trim(), if has_pages { number } else { 0 }))
            .collect_vec();
        pages.extend(attachment.recognised_by_page());
        pages.retain(|(text, _)| !text.is_empty());
        self.add_pages(&attachment.name, &pages);
    }

    /// The attachment's name is the heading of all its passages.
    fn add_pages(&mut self, name: &str, pages: &[(&str, u32)]) {
        let part = self.record.attachments.len() as u32;
        let heading = self.text.len()..self.text.len() + name.len();
        for &(text, page) in pages {
            let start = self.text.len();
            if start == heading.start {
                self.text.extend([name, "\n"]);
            }
            self.text.extend([text, "\n"]);
            for span in chunker::cut(&self.text[start..], &[]) {
                let span = start + span.start..start + span.end;
                self.add_passage(span, heading.clone(), part, page);
            }
        }
    }

    fn add_passage(&mut self, span: Range<usize>, heading: Range<usize>, part: u32, page: u32) {
        self.record.passages.push(Passage {
            start: span.start as u32,
            end: span.end as u32,
            heading_start: heading.start as u32,
            heading_end: heading.end as u32,
            part,
            page,
            ..Passage::default()
        });
    }

    /// Numbers the words as the index will, gives each passage its key, and finds the lines to embed.
    fn finish(&mut self) {
        let mut passages = std::mem::take(&mut self.record.passages);
        if self.text.trim().is_empty() {
            passages.clear();
        }
        let mut cursor = words::Words::new(&self.text);
        let mut current = 0;
        while let Some(word) = cursor.advance() {
            while passages[current].end as usize <= word.span.start {
                current += 1;
            }
            passages[current].words += u32::from(!word.is_pair);
        }
        let mut first_word = 0;
        for passage in &mut passages {
            passage.first_word = first_word;
            first_word += passage.words;
            passage.key = digest::of_bytes(self.record.chunk(passage, &self.text).as_bytes());
        }
        self.limit_vectors(&mut passages);
        for passage in passages.iter().filter(|passage| passage.part == 0) {
            self.record.body_words += passage.words;
            self.record.body_passages += 1;
        }
        let body = &passages[..self.record.body_passages as usize];
        let body_end = body.last().map_or(0, |last| last.end as usize);
        self.record.lines = lines::to_embed(&self.text[..body_end], body);
        for part in passages.chunk_by(|a, b| a.part == b.part) {
            let stretch = part[0].start as usize..part[part.len() - 1].end as usize;
            self.record
                .suspects
                .extend(secrets::suspects(&self.text, stretch));
        }
        self.record.passages = passages;
    }

    /// The rows of a long table mean much the same, and would take many minutes to embed.
    fn limit_vectors(&mut self, passages: &mut [Passage]) {
        for part in passages.chunk_by_mut(|a, b| a.part == b.part) {
            let most = match self.record.attachment_of(&part[0]).map(|file| file.kind) {
                Some(AttachmentKind::Spreadsheet | AttachmentKind::Text) => EMBEDDED_DATA_PASSAGES,
                Some(_) => EMBEDDED_PASSAGES,
                None => continue,
            };
            for passage in part.iter_mut().skip(most) {
                passage.key = Passage::NO_VECTOR;
                self.record.keyword_passages += 1;
            }
        }
    }
}

/// The opening lines, without the title if that is a line of its own.
fn snippet(record: &Record, text: &str, title_end: usize) -> String {
    let start = if text[title_end..].starts_with('\n') {
        title_end
    } else {
        0
    };
    let body = record.with_ticks(text, start..text.len());
    let lines = body.lines().filter(|line| !line.trim().is_empty());
    // A word and its space take two bytes at least, and so do a line and its end.
    let words = |line: &str| {
        line.split_whitespace()
            .take(SNIPPET_BYTES / 2 + 1)
            .join(" ")
    };
    let opening = lines.take(SNIPPET_BYTES / 2 + 1).map(words).join("\n");
    crate::text::lines::shortened(&opening, SNIPPET_BYTES)
}

fn features(body: &Body, has_links: bool) -> Vec<Feature> {
    let has = |kinds: &[AttachmentKind]| {
        body.attachments
            .iter()
            .any(|attachment| kinds.contains(&attachment.kind()))
    };
    let all = [
        (Feature::Attachment, !body.attachments.is_empty()),
        (Feature::Pdf, has(&[AttachmentKind::Pdf])),
        (
            Feature::Image,
            has(&[AttachmentKind::Image, AttachmentKind::Drawing]),
        ),
        (Feature::Table, !body.tables().is_empty()),
        (Feature::Checklist, body.checklist().next().is_some()),
        (
            Feature::OpenChecklist,
            body.checklist().any(|item| !item.done),
        ),
        (Feature::Link, has_links),
    ];
    all.into_iter()
        .filter(|(_, present)| *present)
        .map(|(feature, _)| feature)
        .collect()
}
