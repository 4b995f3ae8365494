//! Properties of generated bodies: what a format says of them, and what comes back.

use fastrand::Rng;
use itertools::Itertools;

use crate::note::{Block, Body, Marks, Paragraph, Role, Span, Style, Table, plain, push_text};
use crate::write::{Draft, Format};

const PIECES: [&str; 44] = [
    "word",
    "two words",
    "注意：",
    "周五",
    "Price:",
    "12",
    " ",
    " ",
    "  ",
    "\t",
    "*",
    "**",
    "_",
    "a_b",
    "~",
    "~~",
    "`",
    "\\",
    "#",
    "# ",
    "#ffcc00",
    "- ",
    "+ ",
    "1. ",
    "> ",
    "---",
    "===",
    "|",
    "[",
    "]",
    "(x)",
    "[ ] ",
    "[a]: b",
    "!",
    "<b>",
    "<",
    "&amp;",
    "&",
    ".",
    "\"",
    "🎉",
    "é",
    "https://example.com/a_b",
    ":",
];
const ADDRESSES: [&str; 3] = [
    "https://example.com/a_(b)?c=1&d=2",
    "things:///show?id=1",
    "file:///Users/Shared/a.txt",
];

fn spans(random: &mut Rng, may_be_bold: bool) -> Vec<Span> {
    let mut spans = Vec::new();
    for _ in 0..random.usize(1..5) {
        let text = (0..random.usize(1..4))
            .map(|_| PIECES[random.usize(..PIECES.len())])
            .join("");
        let mut one_in = |count: u8| random.u8(..count) == 0;
        let marks = Marks {
            bold: one_in(4) && may_be_bold,
            italic: one_in(6),
            strikethrough: one_in(9),
            superscript: one_in(15),
            ..Marks::default()
        };
        let role = if one_in(8) {
            Role::Link(ADDRESSES[random.usize(..ADDRESSES.len())].into())
        } else {
            Role::Text
        };
        let text = if role == Role::Text {
            text
        } else {
            text + "link"
        };
        push_text(&mut spans, &text, marks, &role);
    }
    if plain(&spans).trim().is_empty() {
        spans.push(Span::plain("x"));
    }
    spans
}

fn body(random: &mut Rng) -> Body {
    let line = |style, indent, quote, spans| {
        Block::Paragraph(Paragraph {
            style,
            indent,
            quote,
            spans,
        })
    };
    let mut blocks = vec![line(Style::Title, 0, 0, vec![Span::plain("Title")])];
    for _ in 0..random.usize(1..9) {
        match random.u8(..10) {
            0 => blocks.push(line(Style::Body, 0, 0, Vec::new())),
            1 => blocks.push(line(
                [Style::Heading, Style::Subheading][random.usize(..2)],
                0,
                0,
                spans(random, false),
            )),
            2 => blocks.push(line(
                Style::Code,
                0,
                0,
                vec![Span::plain(plain(&spans(random, false)))],
            )),
            3 => blocks.push(line(Style::Body, 0, 1, spans(random, true))),
            4 | 5 => {
                let styles = [
                    Style::Bullet,
                    Style::Numbered(1),
                    Style::Checklist { done: true },
                    Style::Checklist { done: false },
                ];
                for indent in 0..random.u32(1..4) {
                    blocks.push(line(
                        styles[random.usize(..styles.len())],
                        indent,
                        0,
                        spans(random, true),
                    ));
                }
                blocks.push(line(Style::Body, 0, 0, spans(random, true)));
            }
            6 => {
                let rows = (0..2)
                    .map(|_| vec![spans(random, true), spans(random, true)])
                    .collect();
                blocks.push(Block::Table(Table {
                    rows,
                    right_to_left: false,
                }));
            }
            _ => blocks.push(line(Style::Body, 0, 0, spans(random, true))),
        }
    }
    Body::of(blocks)
}

/// Markdown keeps no space at the end of a line or around a cell, and no emphasis on a space.
fn letters(spans: &[Span], is_cell: bool) -> String {
    let letter = |span: &Span, letter: char| match letter.is_whitespace() {
        true => letter.to_string(),
        false if span.marks == Marks::default() && span.role == Role::Text => letter.to_string(),
        false => {
            let Marks {
                bold,
                italic,
                strikethrough,
                superscript,
                ..
            } = span.marks;
            format!(
                "{letter}{:?}{:?}",
                [bold, italic, strikethrough, superscript].map(u8::from),
                span.link()
            )
        }
    };
    let all = spans
        .iter()
        .flat_map(|span| span.text.chars().map(|own| letter(span, own)))
        .join("");
    if is_cell { all.trim() } else { all.trim_end() }.to_owned()
}

fn described(blocks: &[Block]) -> Vec<String> {
    let describe = |block: &Block| match block {
        Block::Paragraph(line) if line.spans.is_empty() => None,
        Block::Paragraph(line) => Some(format!(
            "{:?} {} {} {}",
            line.style,
            line.indent,
            line.quote,
            letters(&line.spans, false)
        )),
        Block::Table(table) => Some(
            table
                .rows
                .iter()
                .flatten()
                .map(|cell| letters(cell, true))
                .join(" ¦ "),
        ),
    };
    blocks.iter().filter_map(describe).collect()
}

#[test]
fn markdown_parses_back_to_the_same_text_emphasis_links_and_blocks() {
    for seed in 0..3000 {
        let body = body(&mut Rng::with_seed(seed));
        let markdown = body.to_markdown();
        let parsed = Format::Markdown.parse(&markdown).unwrap();
        let (found, wanted) = (described(&parsed), described(&body.blocks));
        let difference = found
            .iter()
            .zip(&wanted)
            .find(|(found, wanted)| found != wanted);
        assert!(found == wanted, "seed {seed}: {difference:#?}\n{markdown}");
    }
}

#[test]
fn what_was_read_comes_back_as_the_same_note_in_every_format() {
    for seed in 0..400 {
        let body = body(&mut Rng::with_seed(seed));
        for format in [Format::Markdown, Format::Text, Format::Html] {
            let read = format.render(&body);
            let draft = Draft::revising(&body, &read, format).unwrap();
            assert!(
                draft.blocks == body.blocks,
                "seed {seed}, {format:?}:\n{read}\n{:?}",
                described(&draft.blocks)
            );
            assert_eq!(draft.remarks, [""; 0]);
        }
    }
}

#[test]
fn a_change_to_one_line_leaves_every_other_block_as_it_was() {
    for seed in 0..400 {
        let body = body(&mut Rng::with_seed(seed));
        for format in [Format::Markdown, Format::Text, Format::Html] {
            let read = format.render(&body).replace("Title", "Heading");
            let draft = Draft::revising(&body, &read, format).unwrap();
            let new_title = draft.blocks.iter().position(|block| {
                described(std::slice::from_ref(block))
                    .concat()
                    .ends_with("Heading")
            });
            assert_eq!(new_title, Some(0));
            let below = |blocks: &[Block]| {
                blocks[1..]
                    .iter()
                    .skip_while(|block| described(std::slice::from_ref(block)).is_empty())
                    .cloned()
                    .collect_vec()
            };
            assert!(
                below(&draft.blocks) == below(&body.blocks),
                "seed {seed}, {format:?}:\n{read}"
            );
        }
    }
}

#[test]
fn typed_text_is_escaped_only_where_it_could_be_misread() {
    for (typed, markdown) in [
        ("# of trays: 6", r"\# of trays: 6"),
        ("paint it #ffcc00 #home", r"paint it \#ffcc00 #home"),
        (
            "snake_case, 3 * 4 and [[Other note]] & more!",
            "snake_case, 3 * 4 and [[Other note]] & more!",
        ),
    ] {
        assert_eq!(Body::of_text(typed).to_markdown(), markdown);
    }
}
