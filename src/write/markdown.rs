//! Markdown to blocks. A line stays a line and an empty line stays, as people expect of a note.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;
use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, RefDefs, Tag, TagEnd};

use super::content::line;
use crate::base::limits::INDENT;
use crate::note::{Block, Marks, Paragraph, Role, Span, Style, Table, push_text};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

/// Of several definitions with one label, each parse sees only the first.
const MOST_REPARSES: u32 = 8;

/// An event, and its place in the source.
type PlacedEvent<'a> = (Event<'a>, Range<usize>);

pub fn parse(source: &str) -> Vec<Block> {
    parse_keeping_definitions(source, MOST_REPARSES)
}

/// Markdown takes a line such as `[TODO]: call` for the target of a link, and shows nothing of it.
/// Only a source with such a line is parsed again, with that line escaped.
fn parse_keeping_definitions(source: &str, reparses_left: u32) -> Vec<Block> {
    let mut parser = Parser::new_ext(source, OPTIONS).into_offset_iter();
    let events: Vec<PlacedEvent> = parser.by_ref().collect();
    let unused = starts_of_unused(parser.reference_definitions(), &events);
    if unused.is_empty() || reparses_left == 0 {
        return blocks_of(source, events);
    }
    drop((events, parser));
    parse_keeping_definitions(&escaped_at(source, unused), reparses_left - 1)
}

/// Where the definitions start that no link refers to, in order.
fn starts_of_unused(definitions: &RefDefs, events: &[PlacedEvent]) -> Vec<usize> {
    let label_of = |(event, _): &PlacedEvent| match event {
        Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => Some(id.to_lowercase()),
        _ => None,
    };
    let used: HashSet<String> = events.iter().filter_map(label_of).collect();
    definitions
        .iter()
        .filter(|(label, _)| !used.contains(&label.to_lowercase()))
        .map(|(_, definition)| definition.span.start)
        .sorted()
        .collect()
}

fn escaped_at(source: &str, offsets: Vec<usize>) -> String {
    let cuts = [0].into_iter().chain(offsets).chain([source.len()]);
    let mut pieces = cuts.tuple_windows().map(|(start, end)| &source[start..end]);
    pieces.join("\\")
}

fn blocks_of(source: &str, events: Vec<PlacedEvent>) -> Vec<Block> {
    let mut reader = Reader::default();
    let mut depth = 0;
    let mut last_block_end = None;
    let mut last_cell_end = 0;
    for (event, range) in events {
        if depth == 0 {
            if let Some(end) = last_block_end {
                reader.add_empty_lines(&source[end..range.start.max(end)]);
            }
            last_block_end = Some(source[..range.end].trim_end().len());
        }
        match event {
            Event::End(TagEnd::TableCell) => last_cell_end = range.end,
            Event::End(TagEnd::TableRow) => {
                let row = source[range.start..].lines().next().unwrap_or_default();
                let after_last_cell = row.get(last_cell_end.saturating_sub(range.start)..);
                reader.add_surplus(after_last_cell.unwrap_or_default());
            }
            _ => {}
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        reader.event(event);
    }
    reader.blocks
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    spans: Vec<Span>,
    style: Style,
    marks: Marks,
    role: Role,
    quote: u32,
    /// For each open list, the next number, or `None` if it has bullets.
    lists: Vec<Option<u64>>,
    table: Option<Table>,
}

impl Reader {
    fn event(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::InlineHtml(tag) if self.simple_tag(&tag.to_lowercase()) => {}
            // Any other HTML stays text.
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                for piece in text.split_inclusive('\n') {
                    self.push(piece.trim_end_matches('\n'));
                    if piece.ends_with('\n') {
                        self.break_line();
                    }
                }
            }
            Event::SoftBreak | Event::HardBreak => self.break_line(),
            Event::Rule => self.blocks.push(Block::divider()),
            Event::TaskListMarker(done) => self.style = Style::Checklist { done },
            _ => {}
        }
    }

    /// The tags that our own Markdown uses, so that a note can be read, edited and written back.
    fn simple_tag(&mut self, tag: &str) -> bool {
        let opens = !tag.starts_with("</");
        match tag.trim_matches(['<', '>', '/', ' ']) {
            "strong" => self.marks.bold = opens,
            "em" => self.marks.italic = opens,
            "del" => self.marks.strikethrough = opens,
            "u" => self.marks.underline = opens,
            "mark" => self.marks.highlight = opens,
            "sup" => self.marks.superscript = opens,
            "sub" => self.marks.subscript = opens,
            "br" if self.style.heading_level().is_some() => self.push("\n"),
            "br" => self.break_line(),
            _ => return false,
        }
        true
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Emphasis => self.marks.italic = true,
            Tag::Strong => self.marks.bold = true,
            Tag::Strikethrough => self.marks.strikethrough = true,
            Tag::Link {
                link_type: LinkType::Email,
                dest_url,
                ..
            } => {
                self.role = Role::Link(format!("mailto:{dest_url}"));
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.role = Role::Link(dest_url.to_string())
            }
            Tag::Paragraph => {}
            block => {
                self.end_line();
                self.start_block(block);
            }
        }
    }

    fn start_block(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { level, .. } => {
                self.style = match level {
                    HeadingLevel::H1 => Style::Title,
                    HeadingLevel::H2 => Style::Heading,
                    _ => Style::Subheading,
                }
            }
            Tag::CodeBlock(_) => self.style = Style::Code,
            Tag::BlockQuote(_) => self.quote += 1,
            Tag::List(first) => self.lists.push(first),
            Tag::Item => match self.lists.last_mut() {
                Some(Some(next)) => {
                    self.style = Style::Numbered(*next as u32);
                    *next += 1;
                }
                _ => self.style = Style::Bullet,
            },
            Tag::Table(_) => self.table = Some(Table::default()),
            Tag::TableHead | Tag::TableRow => {
                if let Some(table) = &mut self.table {
                    table.rows.push(Vec::new());
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis => self.marks.italic = false,
            TagEnd::Strong => self.marks.bold = false,
            TagEnd::Strikethrough => self.marks.strikethrough = false,
            TagEnd::Link | TagEnd::Image => {
                // Without a label the address would be nowhere to be seen.
                if let Role::Link(url) = self.role.clone()
                    && self.spans.last().is_none_or(|span| span.role != self.role)
                {
                    self.push(&url);
                }
                self.role = Role::Text;
            }
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.spans);
                if let Some(row) = self.last_row() {
                    row.push(cell);
                }
            }
            TagEnd::Table => self.blocks.extend(self.table.take().map(Block::Table)),
            block => {
                self.end_line();
                self.style = Style::Body;
                match block {
                    TagEnd::BlockQuote(_) => self.quote -= 1,
                    TagEnd::List(_) => drop(self.lists.pop()),
                    _ => {}
                }
            }
        }
    }

    fn last_row(&mut self) -> Option<&mut Vec<Vec<Span>>> {
        self.table.as_mut()?.rows.last_mut()
    }

    /// Markdown drops the cells that a row has beyond its header's. They join the last one.
    fn add_surplus(&mut self, cells: &str) {
        let cells = cells.trim_matches(['|', ' ', '\t']);
        if !cells.is_empty()
            && let Some(last_cell) = self.last_row().and_then(|row| row.last_mut())
        {
            last_cell.push(Span::plain(format!(" | {cells}")));
        }
    }

    /// `gap` lies between two blocks. Its first line break only ends the block before it.
    fn add_empty_lines(&mut self, gap: &str) {
        for _ in gap.matches('\n').skip(1) {
            self.blocks.push(line(""));
        }
    }

    fn push(&mut self, text: &str) {
        push_text(&mut self.spans, text, self.marks, &self.role);
    }

    fn break_line(&mut self) {
        if self.style.is_list() || self.table.is_some() {
            self.push("\n")
        } else {
            self.add_paragraph()
        }
    }

    fn end_line(&mut self) {
        if !self.spans.is_empty() {
            self.add_paragraph();
        }
    }

    fn add_paragraph(&mut self) {
        self.blocks.push(Block::Paragraph(Paragraph {
            style: self.style,
            indent: (self.lists.len().saturating_sub(1) as u32).min(INDENT),
            quote: self.quote.min(INDENT),
            spans: std::mem::take(&mut self.spans),
        }));
    }
}
