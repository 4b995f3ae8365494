//! A body as HTML. All text is escaped, and only safe links are live.

use std::fmt::Write;
use std::sync::LazyLock;

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use regex::Regex;

use super::{
    Address, Addresses, Alignment, Block, Body, Paragraph, Role, Span, Style, Table, is_safe_link,
};

impl Body {
    pub fn to_html(&self) -> String {
        self.to_html_with(&|_| None)
    }

    /// `addresses` may redirect any link, and says where attachments are.
    pub fn to_html_with(&self, addresses: Addresses) -> String {
        let mut page = Page {
            html: String::new(),
            open: Vec::new(),
            addresses,
        };
        for (number, block) in self.blocks.iter().enumerate() {
            match block {
                Block::Paragraph(paragraph) => {
                    page.paragraph(paragraph, self.alignments.get(&number))
                }
                Block::Table(table) => page.table(table),
            }
        }
        page.enter(&[]);
        page.html
    }
}

struct Page<'a> {
    addresses: Addresses<'a>,
    html: String,
    /// The quotes, lists and code block around the current line, outermost first.
    open: Vec<&'static str>,
}

impl Page<'_> {
    fn enter(&mut self, wanted: &[&'static str]) {
        let shared = self
            .open
            .iter()
            .zip(wanted)
            .take_while(|(open, wanted)| open == wanted)
            .count();
        for element in self.open.drain(shared..).rev() {
            let _ = writeln!(self.html, "</{element}>");
        }
        for element in &wanted[shared..] {
            let _ = writeln!(self.html, "<{element}>");
            self.open.push(element);
        }
    }

    fn paragraph(&mut self, paragraph: &Paragraph, alignment: Option<&Alignment>) {
        let mut around = vec!["blockquote"; paragraph.quote as usize];
        match paragraph.style {
            Style::Code => around.push("pre"),
            style if style.is_list() => {
                for _ in 0..paragraph.indent {
                    around.push(
                        self.open
                            .get(around.len())
                            .filter(|open| **open == "ol")
                            .unwrap_or(&"ul"),
                    );
                }
                around.push(if matches!(style, Style::Numbered(_)) {
                    "ol"
                } else {
                    "ul"
                });
            }
            _ => {}
        }
        self.enter(&around);
        let text = match paragraph.style {
            Style::Code => spans_html(&paragraph.spans, self.addresses),
            _ => inline(&paragraph.spans, self.addresses),
        };
        let layout = layout(paragraph, alignment);
        let _ = match (paragraph.style, paragraph.style.heading_level()) {
            (Style::Code, _) => writeln!(self.html, "{text}"),
            (Style::Numbered(number), _) => {
                writeln!(self.html, r#"<li value="{number}">{text}</li>"#)
            }
            (Style::Checklist { done }, _) => {
                let tick = if done { " checked" } else { "" };
                writeln!(
                    self.html,
                    r#"<li><input type="checkbox" disabled{tick}> {text}</li>"#
                )
            }
            (Style::Divider, _) => writeln!(self.html, "<hr>"),
            (Style::Bullet, _) => writeln!(self.html, "<li>{text}</li>"),
            (Style::Dash, _) => writeln!(self.html, r#"<li class="dash">{text}</li>"#),
            _ if text.is_empty() => writeln!(self.html, "<div><br></div>"),
            (_, Some(level)) => writeln!(self.html, "<h{level}{layout}>{text}</h{level}>"),
            (_, None) => writeln!(self.html, "<div{layout}>{text}</div>"),
        };
    }

    fn table(&mut self, table: &Table) {
        self.enter(&[]);
        self.html.push_str(if table.right_to_left {
            "<table dir=\"rtl\">\n"
        } else {
            "<table>\n"
        });
        for row in &table.rows {
            self.html.push_str("<tr>");
            for cell in row {
                self.html
                    .extend(["<td>", &inline(cell, self.addresses), "</td>"]);
            }
            self.html.push_str("</tr>\n");
        }
        self.html.push_str("</table>\n");
    }
}

/// The attributes for a line's indent and alignment.
fn layout(paragraph: &Paragraph, alignment: Option<&Alignment>) -> String {
    let aligned = match alignment {
        Some(Alignment::Centre) => r#" align="center""#,
        Some(Alignment::Right) => r#" align="right""#,
        Some(Alignment::Justified) => r#" align="justify""#,
        None => "",
    };
    match paragraph.indent {
        0 => aligned.to_owned(),
        depth => format!(r#"{aligned} data-indent="{depth}""#),
    }
}

fn inline(spans: &[Span], addresses: Addresses) -> String {
    keeping_spaces(spans, spans_html(spans, addresses))
}

fn spans_html(spans: &[Span], addresses: Addresses) -> String {
    spans.iter().map(|own| span(own, addresses)).collect()
}

/// HTML would fold tabs and runs of spaces. Notes itself marks them in this way.
pub fn keeping_spaces(spans: &[Span], html: String) -> String {
    static FOLDED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)\t|  |^ | $").unwrap());
    if FOLDED.is_match(&super::plain(spans)) {
        format!("<span style=\"white-space:pre-wrap\">{html}</span>")
    } else {
        html
    }
}

/// `text` as HTML, inside each element that is set. The first element is the innermost.
pub fn marked_html(text: &str, elements: &[(bool, &str)]) -> String {
    let mut html = encode_text(text).replace('\n', "<br>");
    for (is_set, element) in elements {
        if *is_set {
            html = format!("<{element}>{html}</{element}>");
        }
    }
    html
}

fn span(span: &Span, addresses: Addresses) -> String {
    let marks = span.marks;
    let elements = [
        (marks.italic, "i"),
        (marks.bold, "b"),
        (marks.underline, "u"),
        (marks.strikethrough, "s"),
        (marks.highlight, "mark"),
        (marks.superscript, "sup"),
        (marks.subscript, "sub"),
    ];
    let html = marked_html(&span.text, &elements);
    match addresses(&span.role) {
        Some(Address {
            url,
            is_picture: true,
        }) => {
            return format!(
                r#"<img src="{}" alt="{}">"#,
                attribute(&url),
                attribute(&span.text)
            );
        }
        Some(Address { url, .. }) => return format!(r#"<a href="{}">{html}</a>"#, attribute(&url)),
        None => {}
    }
    match &span.role {
        Role::Link(url) if is_safe_link(url) => {
            format!(r#"<a href="{}">{html}</a>"#, attribute(url))
        }
        Role::Attachment(id) => {
            format!(r#"<span data-attachment="{}">{html}</span>"#, attribute(id))
        }
        Role::Tag => format!(r#"<span class="tag">{html}</span>"#),
        Role::Mention => format!(r#"<span class="mention">{html}</span>"#),
        Role::Link(_) | Role::Text => html,
    }
}
