//! HTML, such as that of a note in a mail account, to a `Body`. Tags are read as a stream, so depth costs nothing.

use std::cell::RefCell;

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer,
};

use super::{Block, Body, Marks, Paragraph, Role, Span, Style, Table, push_text};
use crate::base::limits::INDENT;

impl Body {
    pub fn from_html(html: &str) -> Self {
        let input = BufferQueue::default();
        input.push_back(html.into());
        let tokenizer = Tokenizer::new(Sink::default(), Default::default());
        let _ = tokenizer.feed(&input);
        tokenizer.end();
        let mut reader = tokenizer.sink.0.take();
        reader.end_line();
        reader.end_table();
        Self::of(reader.blocks)
    }
}

#[derive(Default)]
struct Sink(RefCell<Reader>);

impl TokenSink for Sink {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let mut reader = self.0.borrow_mut();
        match token {
            Token::CharacterTokens(text) if !reader.hidden => reader.text(&text),
            Token::TagToken(tag) if matches!(&*tag.name, "script" | "style" | "title") => {
                reader.hidden = tag.kind == TagKind::StartTag && !tag.self_closing;
                if reader.hidden {
                    return TokenSinkResult::RawData(RawKind::Rawtext);
                }
            }
            Token::TagToken(tag) => reader.tag(&tag),
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    line: Vec<Span>,
    style: Style,
    marks: Marks,
    role: Role,
    quote: u32,
    /// For each open list, the last number given, or `None` if it has bullets.
    lists: Vec<Option<u32>>,
    table: Option<Table>,
    hidden: bool,
    /// For each open span, whether white space is kept in it.
    spans: Vec<bool>,
    /// A line break in a list item counts once more text follows it.
    break_due: bool,
}

impl Reader {
    fn text(&mut self, text: &str) {
        for letter in text.chars() {
            let after_space = self.break_due
                || self
                    .line
                    .last()
                    .is_none_or(|span| span.text.ends_with([' ', '\n']));
            match letter {
                '\n' if self.style == Style::Code => self.break_line(),
                _ if self.style == Style::Code || self.spans.last() == Some(&true) => {
                    self.push(letter)
                }
                '\u{a0}' => self.push(' '),
                _ if !letter.is_ascii_whitespace() => self.push(letter),
                _ if !after_space => self.push(' '),
                _ => {}
            }
        }
    }

    fn push(&mut self, letter: char) {
        if std::mem::take(&mut self.break_due) {
            self.push('\n');
        }
        let mut bytes = [0; 4];
        let text = letter.encode_utf8(&mut bytes);
        push_text(&mut self.line, text, self.marks, &self.role);
    }

    fn tag(&mut self, tag: &Tag) {
        let opens = tag.kind == TagKind::StartTag;
        let attribute = |name: &str| {
            tag.attrs
                .iter()
                .find(|it| &*it.name.local == name)
                .map(|it| &*it.value)
        };
        match &*tag.name {
            "b" | "strong" => self.marks.bold = opens,
            "i" | "em" => self.marks.italic = opens,
            "u" => self.marks.underline = opens,
            "s" | "strike" | "del" => self.marks.strikethrough = opens,
            "mark" => self.marks.highlight = opens,
            "sup" => self.marks.superscript = opens,
            "sub" => self.marks.subscript = opens,
            "a" => {
                // The address is copied to each span, so an absurd one is dropped.
                let address = attribute("href").filter(|address| address.len() <= 4096);
                self.role = address.map_or(Role::Text, |address| Role::Link(address.to_owned()));
            }
            "span" if opens => {
                let keeps = attribute("style")
                    .is_some_and(|style| style.replace(' ', "").contains("white-space:pre"));
                self.spans.push(keeps || self.spans.last() == Some(&true));
            }
            "span" => drop(self.spans.pop()),
            "input" if self.style.is_list() && attribute("type") == Some("checkbox") => {
                self.style = Style::Checklist {
                    done: attribute("checked").is_some(),
                };
            }
            // A whole line of it is Notes' monospaced style.
            "tt" if opens && self.line.is_empty() && self.style == Style::Body => {
                self.style = Style::Code
            }
            "tt" if !opens && self.style == Style::Code => {
                self.end_line();
                self.style = Style::Body;
            }
            "br" if self.style.is_list() && !self.line.is_empty() => self.break_due = true,
            "br" => self.break_line(),
            "hr" if self.table.is_none() => {
                self.end_line();
                self.blocks.push(Block::divider());
            }
            "div" | "p" => self.end_line(),
            "table" | "tr" | "td" | "th" => self.table_tag(&tag.name, opens),
            name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "pre" | "li" | "ul" | "ol"
            | "blockquote") => {
                self.end_line();
                self.block_tag(name, opens);
                if let (Some(Some(last)), Some(Ok(first))) = (
                    self.lists.last_mut(),
                    attribute("start").map(str::parse::<u32>),
                ) {
                    *last = first.saturating_sub(1);
                }
            }
            _ => {}
        }
    }

    fn block_tag(&mut self, name: &str, opens: bool) {
        match (name, opens) {
            ("ul" | "ol", true) => self.lists.push((name == "ol").then_some(0)),
            ("ul" | "ol", false) => drop(self.lists.pop()),
            ("blockquote", true) => self.quote += 1,
            ("blockquote", false) => self.quote = self.quote.saturating_sub(1),
            _ => {}
        }
        self.style = match (name, opens, self.lists.last_mut()) {
            ("h1", true, _) => Style::Title,
            ("h2", true, _) => Style::Heading,
            ("h3" | "h4" | "h5" | "h6", true, _) => Style::Subheading,
            ("pre", true, _) => Style::Code,
            ("li", true, Some(Some(number))) => {
                *number = number.saturating_add(1);
                Style::Numbered(*number)
            }
            ("li", true, _) => Style::Bullet,
            _ => Style::Body,
        };
    }

    fn table_tag(&mut self, name: &str, opens: bool) {
        self.end_line();
        match (name, opens, &mut self.table) {
            ("table", true, None) => self.table = Some(Table::default()),
            ("table", false, _) => self.end_table(),
            ("tr", true, Some(table)) => table.rows.push(Vec::new()),
            ("td" | "th", true, Some(table)) => table
                .rows
                .last_mut()
                .into_iter()
                .for_each(|row| row.push(Vec::new())),
            _ => {}
        }
    }

    fn end_table(&mut self) {
        self.blocks.extend(self.table.take().map(Block::Table));
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() {
            self.break_line();
        }
    }

    fn break_line(&mut self) {
        let spans = std::mem::take(&mut self.line);
        self.break_due = false;
        if let Some(cell) = self
            .table
            .as_mut()
            .and_then(|table| table.rows.last_mut()?.last_mut())
        {
            cell.extend((!cell.is_empty() && !spans.is_empty()).then(|| Span::plain("\n")));
            cell.extend(spans);
        } else {
            let indent = (self.lists.len().saturating_sub(1) as u32).min(INDENT);
            self.blocks.push(Block::Paragraph(Paragraph {
                style: self.style,
                indent,
                quote: self.quote.min(INDENT),
                spans,
            }));
        }
    }
}
