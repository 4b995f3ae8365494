//! One line as Markdown that parses back to the same text, emphasis and links.
//!
//! Typed text is escaped only where a parser could misread it, since assistants quote it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::typed::is_colour;
use super::{Address, Addresses, Marks, Span, is_safe_link, plain};

/// Where a line stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// It starts a paragraph or a list item, so it could be read as the start of another block.
    Block,
    Heading,
    Cell,
}

pub fn of(spans: &[Span], setting: Setting, addresses: Addresses) -> String {
    let text = plain(spans);
    let line = Line {
        block_marks: block_marks(&text, setting),
        text: &text,
    };
    let mut markdown = String::new();
    let mut start = 0;
    for group in spans.chunk_by(|a, b| a.role == b.role) {
        let role = &group[0].role;
        let link = group[0].link();
        let address = addresses(role).or_else(|| {
            link.filter(|url| is_safe_link(url))
                .cloned()
                .map(Address::link)
        });
        let marks_of = |span: &Span| Marks {
            bold: span.marks.bold && setting != Setting::Heading,
            ..span.marks
        };
        let mut label = String::new();
        for (place, span) in group.iter().enumerate() {
            let next = group.get(place + 1);
            let piece = Piece {
                start,
                text: &span.text,
                marks: marks_of(span),
                in_link: address.is_some(),
                touches_emphasis: label.ends_with(['*', '~'])
                    || next.is_some_and(|next| has_emphasis(marks_of(next))),
            };
            label += &line.marked(&piece, markdown.ends_with(['*', '~']));
            start += span.text.len();
        }
        markdown += &match (address, link) {
            (
                Some(Address {
                    url,
                    is_picture: true,
                }),
                _,
            ) => format!("![{label}]({})", destination(&url)),
            (Some(Address { url, .. }), _) => format!("[{label}]({})", destination(&url)),
            // It would run code, so it is shown and not linked.
            (None, Some(url)) => format!("{label} ({})", escape(url)),
            (None, None) => label,
        };
    }
    markdown
}

/// Text that is safe as the label of a link.
pub fn escape(text: &str) -> Cow<'_, str> {
    static SPECIAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\\\[\]<*`]").unwrap());
    SPECIAL.replace_all(text, r"\$0")
}

fn destination(address: &str) -> String {
    let mut written = String::new();
    for (at, letter) in address.char_indices() {
        if letter.is_whitespace() || letter.is_control() || "<>\\".contains(letter) {
            written += &urlencoding::encode(&letter.to_string());
            continue;
        }
        if "()".contains(letter) || (letter == '&' && starts_entity(&address[at + 1..])) {
            written.push('\\');
        }
        written.push(letter);
    }
    written
}

/// The places of the characters that would make a line a heading, a quote, a list or a table.
fn block_marks(text: &str, setting: Setting) -> Vec<usize> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?mx)
            ^ (?: ([\ \t])[\ \t]*\S | (\#)\#{0,5}(?:\s|$) | (>) | ([-+*])(?:\s|$) | [0-9]{1,9}([.)])(?:\s|$)
                | (=)=*[\ \t]*$ | (_)[_\ \t]*$ | [|:\ ]*(-)[-|:\ \t]*$ | (\[)[\ xX]\](?:\s|$) )";
        Regex::new(pattern).unwrap()
    });
    match setting {
        Setting::Cell => Vec::new(),
        Setting::Heading => {
            let end = text.trim_end();
            let closing = end.trim_end_matches('#').len();
            let indent = text.starts_with([' ', '\t']).then_some(0);
            indent
                .into_iter()
                .chain((closing < end.len()).then_some(closing))
                .collect()
        }
        Setting::Block => {
            let mut start = 0;
            let mark = |line: &str| {
                let found = OPENING
                    .captures(line)
                    .and_then(|found| found.iter().skip(1).flatten().next());
                let place = found.map(|found| start + found.start());
                start += line.len() + 1;
                place
            };
            text.split('\n').filter_map(mark).collect()
        }
    }
}

struct Line<'a> {
    text: &'a str,
    block_marks: Vec<usize>,
}

/// A span, and what stands around it.
struct Piece<'a> {
    start: usize,
    text: &'a str,
    marks: Marks,
    in_link: bool,
    touches_emphasis: bool,
}

fn has_emphasis(marks: Marks) -> bool {
    marks.bold || marks.italic || marks.strikethrough
}

impl Line<'_> {
    fn marked(&self, piece: &Piece, follows_delimiter: bool) -> String {
        // Delimiters must touch the words, so outer spaces stay outside them.
        let words = piece.text.trim();
        let start = piece.start + piece.text.len() - piece.text.trim_start().len();
        let end = start + words.len();
        let before = self.escaped(piece.start, start, piece.in_link);
        if words.is_empty() {
            return before;
        }
        let mut text = self.escaped(start, end, piece.in_link);
        let marks = piece.marks;
        let emphases = [
            (marks.italic, "*", "em"),
            (marks.bold, "**", "strong"),
            (marks.strikethrough, "~~", "del"),
        ];
        let count = emphases.iter().filter(|(is_set, ..)| *is_set).count();
        let is_apart = |neighbour: Option<char>| neighbour.is_none_or(char::is_whitespace);
        let (left, right) = (
            self.text[..start].chars().next_back(),
            self.text[end..].chars().next(),
        );
        // CommonMark reads no delimiter that stands between punctuation and a letter.
        let is_read = |inner: Option<char>, outer: Option<char>| {
            let is_alone = count == 1 && !piece.touches_emphasis && !follows_delimiter;
            let is_mild = outer.is_some_and(|outer| ".,:;?".contains(outer));
            is_apart(outer) || (is_alone && (inner.is_some_and(char::is_alphanumeric) || is_mild))
        };
        let fits = is_read(words.chars().next(), left) && is_read(words.chars().next_back(), right);
        for (_, delimiter, element) in emphases.into_iter().filter(|(is_set, ..)| *is_set) {
            let is_inside_word = delimiter == "~~" && !(is_apart(left) && is_apart(right));
            text = match fits && !is_inside_word && !words.contains('\n') {
                true => format!("{delimiter}{text}{delimiter}"),
                false => format!("<{element}>{text}</{element}>"),
            };
        }
        // Markdown has no syntax for these.
        let elements = [
            (marks.underline && !piece.in_link, "u"),
            (marks.highlight, "mark"),
            (marks.superscript, "sup"),
            (marks.subscript, "sub"),
        ];
        for (_, element) in elements.into_iter().filter(|(is_set, _)| *is_set) {
            text = format!("<{element}>{text}</{element}>");
        }
        before + &text + &self.escaped(end, piece.start + piece.text.len(), piece.in_link)
    }

    fn escaped(&self, start: usize, end: usize, in_link: bool) -> String {
        let mut written = String::with_capacity(end - start);
        for (offset, letter) in self.text[start..end].char_indices() {
            let at = start + offset;
            let starts_block = self.block_marks.binary_search(&at).is_ok();
            if starts_block && letter.is_whitespace() {
                written += &format!("&#{};", letter as u32);
                continue;
            }
            // At an edge, our own markup may follow or precede it.
            let edges = (at == start, at + 1 == end);
            if starts_block || (letter.is_ascii_punctuation() && self.is_markup(at, edges, in_link))
            {
                written.push('\\');
            }
            written.push(letter);
        }
        written
    }

    /// Whether a parser could take the punctuation at this place for markup.
    fn is_markup(&self, at: usize, (is_first, is_last): (bool, bool), in_link: bool) -> bool {
        let rest = &self.text[at + 1..];
        let (left, right) = (self.text[..at].chars().next_back(), rest.chars().next());
        let is_between = |test: fn(char) -> bool| {
            !is_first && !is_last && left.is_some_and(test) && right.is_some_and(test)
        };
        let is_space = |letter: char| letter == ' ';
        match self.text.as_bytes()[at] {
            b'`' => true,
            b'*' | b'~' => !is_between(is_space),
            b'_' => !is_between(is_space) && !is_between(char::is_alphanumeric),
            b'\\' => {
                is_last || right.is_some_and(|right| right.is_ascii_punctuation() || right == '\n')
            }
            b'<' => is_last || right.is_some_and(|right| !right.is_whitespace()),
            b'&' => starts_entity(rest),
            b'!' => is_last && right.is_some(),
            b'[' => in_link,
            b']' => in_link || rest.starts_with(['(', ':']),
            // Obsidian would take a colour for a tag.
            b'#' => left.is_none_or(char::is_whitespace) && is_colour(first_word(rest)),
            _ => false,
        }
    }
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric())
        .next()
        .unwrap_or_default()
}

/// `rest` follows an ampersand.
fn starts_entity(rest: &str) -> bool {
    let name = rest.strip_prefix('#').unwrap_or(rest);
    let word = first_word(name);
    !word.is_empty() && name[word.len()..].starts_with(';')
}
