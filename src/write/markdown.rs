//! Markdown to blocks. A line stays a line and an empty line stays, as people expect of a note.

use std::collections::HashSet;

use itertools::Itertools;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::content::line;
use crate::base::limits::INDENT;
use crate::note::{Block, Marks, Paragraph, Role, Span, Style, Table};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

pub fn parse(source: &str) -> Vec<Block> {
    let source = &without_unused_definitions(source);
    let (mut reader, mut depth, mut last_end, mut cell_end) = (Reader::default(), 0, None, 0);
    for (event, range) in Parser::new_ext(source, OPTIONS).into_offset_iter() {
        if depth == 0 {
            let between = last_end.map_or("", |end| &source[end..range.start.max(end)]);
            reader
                .blocks
                .extend(between.matches('\n').skip(1).map(|_| line("")));
            last_end = Some(source[..range.end].trim_end().len());
        }
        match event {
            Event::End(TagEnd::TableCell) => cell_end = range.end,
            Event::End(TagEnd::TableRow) => {
                let row = source[range.start..].lines().next().unwrap_or_default();
                reader.add_surplus(
                    row.get(cell_end.saturating_sub(range.start)..)
                        .unwrap_or_default(),
                );
            }
            _ => {}
        }
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        reader.event(event);
    }
    reader.blocks
}

/// Markdown takes a line such as `[TODO]: call` for the target of a link, and shows nothing of it.
fn without_unused_definitions(source: &str) -> String {
    let mut source = source.to_owned();
    // Of several lines with one label, each round sees only the first.
    for _ in 0..8 {
        let mut parser = Parser::new_ext(&source, OPTIONS);
        let label = |event| match event {
            Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => Some(id.to_lowercase()),
            _ => None,
        };
        let used: HashSet<String> = parser.by_ref().filter_map(label).collect();
        let unused = parser
            .reference_definitions()
            .iter()
            .filter(|(label, _)| !used.contains(&label.to_lowercase()));
        let starts = unused
            .map(|(_, definition)| definition.span.start)
            .sorted()
            .collect_vec();
        if starts.is_empty() {
            break;
        }
        let cuts = [0].into_iter().chain(starts).chain([source.len()]);
        source = cuts
            .tuple_windows()
            .map(|(start, end)| &source[start..end])
            .join("\\");
    }
    source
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
            Event::Rule => self.blocks.push(line("---")),
            Event::TaskListMarker(done) => self.style = Style::Checklist { done },
            _ => {}
        }
    }

    /// The tags that our own Markdown uses, so that a note can be read, edited and written back.
    fn simple_tag(&mut self, tag: &str) -> bool {
        let opens = !tag.starts_with("</");
        match tag.trim_matches(['<', '>', '/', ' ']) {
            "u" => self.marks.underline = opens,
            "mark" => self.marks.highlight = opens,
            "sup" => self.marks.superscript = opens,
            "sub" => self.marks.subscript = opens,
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
                link_type: pulldown_cmark::LinkType::Email,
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
        match (tag, self.lists.last_mut()) {
            (
                Tag::Heading {
                    level: HeadingLevel::H1,
                    ..
                },
                _,
            ) => self.style = Style::Title,
            (
                Tag::Heading {
                    level: HeadingLevel::H2,
                    ..
                },
                _,
            ) => self.style = Style::Heading,
            (Tag::Heading { .. }, _) => self.style = Style::Subheading,
            (Tag::CodeBlock(_), _) => self.style = Style::Code,
            (Tag::BlockQuote(_), _) => self.quote += 1,
            (Tag::List(first), _) => self.lists.push(first),
            (Tag::Item, Some(Some(next))) => {
                self.style = Style::Numbered(*next as u32);
                *next += 1;
            }
            (Tag::Item, _) => self.style = Style::Bullet,
            (Tag::Table(_), _) => self.table = Some(Table::default()),
            (Tag::TableHead | Tag::TableRow, _) => self
                .table
                .iter_mut()
                .for_each(|table| table.rows.push(Vec::new())),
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
                self.table
                    .as_mut()
                    .and_then(|table| table.rows.last_mut())
                    .into_iter()
                    .for_each(|row| row.push(cell.clone()));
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

    /// Markdown drops the cells that a row has beyond its header's. They join the last one.
    fn add_surplus(&mut self, cells: &str) {
        let cell = self
            .table
            .as_mut()
            .and_then(|table| table.rows.last_mut()?.last_mut());
        let cells = cells.trim_matches(['|', ' ', '\t']);
        if let Some(cell) = cell.filter(|_| !cells.is_empty()) {
            cell.push(Span::plain(format!(" | {cells}")));
        }
    }

    fn push(&mut self, text: &str) {
        match self.spans.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.marks == self.marks && last.role == self.role => {
                last.text.push_str(text)
            }
            _ => self.spans.push(Span {
                text: text.to_owned(),
                marks: self.marks,
                role: self.role.clone(),
            }),
        }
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
