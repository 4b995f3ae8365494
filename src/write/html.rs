//! Blocks as the HTML that Notes keeps: a `div` for each line, and no fonts or sizes.

use html_escape::encode_double_quoted_attribute;

use crate::note::{Block, Paragraph, Role, Span, Style, keeping_spaces, marked_html};

/// `blocks` have been through `content::as_kept`.
pub fn of(blocks: &[Block]) -> String {
    let (mut html, mut lists) = (String::new(), Vec::new());
    for block in blocks {
        match block {
            Block::Paragraph(paragraph) if paragraph.style.is_list() => {
                enter_list(&mut html, &mut lists, paragraph);
                html.extend(["<li>", &line(&paragraph.spans), "</li>"]);
            }
            Block::Paragraph(paragraph) => {
                leave_lists(&mut html, &mut lists, 0);
                let (open, close) = match paragraph.style {
                    _ if paragraph.spans.is_empty() => ("", ""),
                    Style::Title => ("<h1>", "</h1>"),
                    Style::Heading => ("<h2>", "</h2>"),
                    Style::Subheading => ("<h3>", "</h3>"),
                    Style::Code => ("<tt>", "</tt>"),
                    _ => ("", ""),
                };
                html.extend(["<div>", open, &line(&paragraph.spans), close, "</div>"]);
            }
            Block::Table(table) => {
                leave_lists(&mut html, &mut lists, 0);
                html.push_str("<table>");
                for row in &table.rows {
                    html.push_str("<tr>");
                    row.iter()
                        .for_each(|cell| html.extend(["<td>", &line(cell), "</td>"]));
                    html.push_str("</tr>");
                }
                html.push_str("</table>");
            }
        }
    }
    leave_lists(&mut html, &mut lists, 0);
    html
}

fn enter_list(html: &mut String, lists: &mut Vec<&'static str>, item: &Paragraph) {
    let element = if item.style == Style::Bullet {
        "ul"
    } else {
        "ol"
    };
    let depth = item.indent as usize;
    let continues_list = lists.get(depth) == Some(&element);
    leave_lists(html, lists, if continues_list { depth + 1 } else { depth });
    while lists.len() <= depth {
        html.push_str(&match item.style {
            Style::Numbered(first) if first > 1 => format!("<ol start=\"{first}\">"),
            _ => format!("<{element}>"),
        });
        lists.push(element);
    }
}

fn leave_lists(html: &mut String, lists: &mut Vec<&'static str>, keep: usize) {
    lists
        .drain(keep.min(lists.len())..)
        .rev()
        .for_each(|element| html.extend(["</", element, ">"]));
}

fn line(spans: &[Span]) -> String {
    if spans.is_empty() {
        return "<br>".into();
    }
    keeping_spaces(spans, spans.iter().map(span).collect())
}

fn span(Span { text, marks, role }: &Span) -> String {
    let elements = [
        (marks.italic, "i"),
        (marks.bold, "b"),
        (marks.underline, "u"),
        (marks.strikethrough, "strike"),
        (marks.superscript, "sup"),
        (marks.subscript, "sub"),
    ];
    let html = marked_html(text, &elements);
    match role {
        Role::Link(url) => format!(
            "<a href=\"{}\">{html}</a>",
            encode_double_quoted_attribute(url)
        ),
        _ => html,
    }
}
