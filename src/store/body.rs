//! A note's blob, and the rows that it refers to, to a `Body`.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::embedded::Embedded;
use super::proto::{self, Damage, Font, ParagraphStyle, Run, Text, style};
use super::{table, transcript};
use crate::base::limits::INDENT;
use crate::note::{
    Alignment, Attachment, Block, Body, Cell, Coloured, Marks, Paragraph, Role, Span, Style, Table,
    letters_in,
};

/// Stands in the text for each attachment, table and tag.
const PLACEHOLDER: char = '\u{fffc}';

pub fn decode(blob: &[u8], embedded: &[(String, Embedded)]) -> Result<Body, Damage> {
    let embedded = embedded
        .iter()
        .map(|(id, object)| (id.as_str(), object))
        .collect();
    let mut decoder = Decoder {
        embedded,
        attachments: Vec::new(),
        placed: HashSet::new(),
        in_table: false,
        unknown_objects: 0,
        missing_objects: 0,
        unread_tables: 0,
    };
    let text: Text = proto::unpack(blob)?;
    let Lines {
        blocks,
        alignments,
        colours,
        ..
    } = decoder.lines(&text);
    let has_other_styling = text.runs.iter().any(|run| {
        (run.font.as_ref().is_some_and(Font::is_chosen) && heading_by_size(run).is_none())
            || run.colour.is_some()
            || alignment(run).is_some()
    });
    Ok(Body {
        blocks,
        attachments: decoder.attachments,
        unknown_objects: decoder.unknown_objects,
        missing_objects: decoder.missing_objects,
        unread_tables: decoder.unread_tables,
        has_other_styling,
        alignments,
        colours,
        has_heading_styles: has_heading_styles(&text),
    })
}

/// Every note opens with a line in the style of a title, which does not count.
fn has_heading_styles(text: &Text) -> bool {
    let string = String::from_utf8_lossy(&text.string);
    let below_title = string
        .trim_start()
        .split_once('\n')
        .map_or("", |(_, rest)| rest);
    let title_end = string[..string.len() - below_title.len()]
        .encode_utf16()
        .count();
    let mut start = 0;
    text.runs.iter().any(|run| {
        let is_below_title = start >= title_end;
        start += run.length as usize;
        match stored_style(run) {
            Some(style::HEADING | style::SUBHEADING) => true,
            Some(style::TITLE) => is_below_title,
            _ => false,
        }
    })
}

struct Decoder<'a> {
    embedded: HashMap<&'a str, &'a Embedded>,
    attachments: Vec<Attachment>,
    /// Tables and files are decoded at their first place only, however often a body names them.
    placed: HashSet<&'a str>,
    in_table: bool,
    unknown_objects: usize,
    missing_objects: usize,
    unread_tables: usize,
}

impl Decoder<'_> {
    fn lines(&mut self, text: &Text) -> Lines {
        let string = String::from_utf8_lossy(&text.string);
        let has_colours = text.runs.iter().any(|run| run.colour.is_some());
        let mut lines = Lines {
            letters: has_colours.then_some(0),
            ..Lines::default()
        };
        // Text past the last run is kept, unstyled.
        let rest_run = Run {
            length: u32::MAX,
            ..Run::default()
        };
        let mut rest = &*string;
        for run in text.runs.iter().chain([&rest_run]) {
            let (covered, after) = split_at_utf16(rest, run.length as usize);
            rest = after;
            for piece in covered.split_inclusive(['\n', PLACEHOLDER]) {
                let words = piece.trim_end_matches(['\n', PLACEHOLDER]);
                lines.add_text(run, words);
                if piece.ends_with(PLACEHOLDER) {
                    self.add_object(run, &mut lines);
                } else if piece.ends_with('\n') {
                    lines.end_paragraph(run);
                }
            }
        }
        lines.finish()
    }

    fn add_object(&mut self, run: &Run, lines: &mut Lines) {
        let known = run
            .attachment
            .as_ref()
            .and_then(|reference| self.embedded.get_key_value(reference.id.as_str()));
        self.unknown_objects += usize::from(matches!(
            known,
            None | Some((_, Embedded::Inline(_, Role::Text)))
        ));
        self.missing_objects += usize::from(known.is_none() && run.attachment.is_some());
        let Some((&id, &object)) = known else { return };
        match object {
            Embedded::Inline(span_text, role) => {
                lines.add(
                    run,
                    Span {
                        text: span_text.clone(),
                        marks: marks(run),
                        role: role.clone(),
                    },
                );
            }
            Embedded::Divider => lines.add_block(Block::divider()),
            _ if !self.placed.insert(id) => {}
            Embedded::Table { blob, summary } => {
                let table = (!self.in_table).then(|| self.table(blob)).flatten();
                if table.is_none() && summary.trim().is_empty() {
                    self.unknown_objects += 1;
                    self.unread_tables += 1;
                }
                // The summary has the words but not the grid.
                let column = || {
                    summary
                        .lines()
                        .map(|line| vec![vec![Span::plain(line)]])
                        .collect()
                };
                lines.add_block(Block::Table(table.unwrap_or_else(|| Table {
                    rows: column(),
                    right_to_left: false,
                })));
            }
            Embedded::File {
                attachment,
                recording,
            } => {
                let mut attachment = (**attachment).clone();
                attachment.recognised.extend(transcript::decode(recording));
                let role = attachment
                    .url
                    .clone()
                    .map_or_else(|| Role::Attachment(id.to_owned()), Role::Link);
                lines.add(
                    run,
                    Span {
                        text: attachment.name.clone(),
                        marks: Marks::default(),
                        role,
                    },
                );
                self.attachments.push(attachment);
            }
        }
    }

    fn table(&mut self, blob: &[u8]) -> Option<Table> {
        self.in_table = true;
        let table = table::decode(blob, |text| self.cell(text));
        self.in_table = false;
        table.ok()
    }

    fn cell(&mut self, text: &Text) -> Cell {
        let mut spans = Cell::new();
        for (index, block) in self.lines(text).blocks.into_iter().enumerate() {
            if let Block::Paragraph(paragraph) = block {
                spans.extend((index > 0).then(|| Span::plain("\n")));
                spans.extend(paragraph.spans);
            }
        }
        spans.extend(text.string.ends_with(b"\n").then(|| Span::plain("\n")));
        spans
    }
}

/// Gathers spans into paragraphs.
#[derive(Default)]
struct Lines {
    blocks: Vec<Block>,
    alignments: BTreeMap<usize, Alignment>,
    colours: Vec<Coloured>,
    /// How many letters and digits there are so far, if any run has a colour.
    letters: Option<usize>,
    current: Option<Paragraph>,
    /// The line break after a table or a divider only ends its own line.
    after_block: bool,
    /// The last number used at each depth of the current list.
    numbers: Vec<u32>,
    /// Once the line has words: the heading whose size they all have, if they have one.
    size: Option<Option<Style>>,
}

impl Lines {
    fn add_text(&mut self, run: &Run, text: &str) {
        if !text.is_empty() {
            let text = if text.is_ascii() {
                text.to_owned()
            } else {
                text.replace(['\u{2028}', '\u{2029}'], "\n")
            };
            self.add(
                run,
                Span {
                    text,
                    marks: marks(run),
                    role: run.link.clone().map_or(Role::Text, Role::Link),
                },
            );
        }
    }

    fn add_colour(&mut self, run: &Run, text: &str) {
        let Some(start) = self.letters else { return };
        let letters = start..start + letters_in(text);
        self.letters = Some(letters.end);
        if let Some(own) = &run.colour {
            let colour = [own.red, own.green, own.blue].map(|part| (255.0 * part).round() as u8);
            self.colours.push(Coloured { letters, colour });
        }
    }

    fn add(&mut self, run: &Run, span: Span) {
        self.add_colour(run, &span.text);
        if !span.text.trim().is_empty() {
            let own = heading_by_size(run);
            self.size = Some(own.filter(|_| self.size.is_none_or(|so_far| so_far == own)));
        }
        let mut paragraph = self.current.take().unwrap_or_else(|| self.start(run));
        match paragraph.spans.last_mut() {
            Some(last)
                if last.marks == span.marks && last.role == span.role && span.role != Role::Tag =>
            {
                last.text.push_str(&span.text);
            }
            // Tags that touch would otherwise read as one word.
            Some(last) if last.role == Role::Tag && span.role == Role::Tag => {
                paragraph.spans.extend([Span::plain(" "), span])
            }
            _ => paragraph.spans.push(span),
        }
        self.current = Some(paragraph);
    }

    fn take_line(&mut self) -> Option<Paragraph> {
        let heading = self.size.take().flatten();
        let mut line = self.current.take()?;
        if let Some(style) = heading.filter(|_| line.style == Style::Body) {
            line.style = style;
            line.spans
                .iter_mut()
                .for_each(|span| span.marks.bold = false);
        }
        Some(line)
    }

    fn add_block(&mut self, block: Block) {
        for span in block.spans() {
            self.add_colour(&Run::default(), &span.text);
        }
        let line = self.take_line();
        self.blocks.extend(line.map(Block::Paragraph));
        self.blocks.push(block);
        self.after_block = true;
    }

    fn end_paragraph(&mut self, run: &Run) {
        let after_block = std::mem::take(&mut self.after_block);
        let paragraph = self
            .take_line()
            .or_else(|| (!after_block).then(|| self.start(run)));
        self.blocks.extend(paragraph.map(Block::Paragraph));
    }

    fn finish(mut self) -> Self {
        let line = self.take_line();
        self.blocks.extend(line.map(Block::Paragraph));
        self
    }

    /// The run on a paragraph's first character gives its style.
    fn start(&mut self, run: &Run) -> Paragraph {
        let number = self.blocks.len();
        self.alignments
            .extend(alignment(run).map(|alignment| (number, alignment)));
        let body_text = ParagraphStyle::default();
        let stored = run.paragraph.as_deref().unwrap_or(&body_text);
        let indent = stored.indent.clamp(0, INDENT as i32) as usize;
        self.numbers.resize(indent + 1, 0);
        let previous = std::mem::take(&mut self.numbers[indent]);
        let style = match stored.style {
            Some(style::TITLE) => Style::Title,
            Some(style::HEADING) => Style::Heading,
            Some(style::SUBHEADING) => Style::Subheading,
            Some(style::CODE) => Style::Code,
            Some(style::BULLET) => Style::Bullet,
            Some(style::DASH) => Style::Dash,
            Some(style::CHECKLIST) => Style::Checklist {
                done: stored.checklist.as_ref().is_some_and(|item| item.done),
            },
            Some(style::NUMBERED) => {
                self.numbers[indent] = if previous == 0 {
                    stored.first_number.max(1)
                } else {
                    previous.saturating_add(1)
                };
                Style::Numbered(self.numbers[indent])
            }
            _ => Style::Body,
        };
        Paragraph {
            style,
            indent: indent as u32,
            quote: stored.quote.min(INDENT),
            spans: Vec::new(),
        }
    }
}

fn alignment(run: &Run) -> Option<Alignment> {
    match run.paragraph.as_ref()?.alignment {
        1 => Some(Alignment::Centre),
        2 => Some(Alignment::Right),
        3 => Some(Alignment::Justified),
        _ => None,
    }
}

fn stored_style(run: &Run) -> Option<i32> {
    run.paragraph.as_ref()?.style
}

/// Notes keeps a script's headings only as bold text of these sizes.
fn heading_by_size(run: &Run) -> Option<Style> {
    let size = run.font.as_ref().filter(|_| marks(run).bold)?.size;
    let sizes = [
        (24.0, Style::Title),
        (18.0, Style::Heading),
        (14.0, Style::Subheading),
    ];
    sizes
        .into_iter()
        .find(|(own, _)| (size - own).abs() < 0.5)
        .map(|(_, style)| style)
}

fn marks(run: &Run) -> Marks {
    Marks {
        bold: run.emphasis & 1 != 0,
        italic: run.emphasis & 2 != 0,
        underline: run.underline,
        strikethrough: run.strikethrough,
        highlight: run.highlight,
        superscript: run.baseline > 0,
        subscript: run.baseline < 0,
    }
}

fn split_at_utf16(text: &str, units: usize) -> (&str, &str) {
    if text.as_bytes()[..units.min(text.len())].is_ascii() {
        return text.split_at(units.min(text.len()));
    }
    let mut seen = 0;
    let end = text.char_indices().find(|(_, letter)| {
        seen += letter.len_utf16();
        seen > units
    });
    text.split_at(end.map_or(text.len(), |(at, _)| at))
}
