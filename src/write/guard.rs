//! What rewriting a note would destroy, judged from its decoded body. Scripts cannot see most of it.

use itertools::Itertools;

use super::Editor;
use crate::base::error::{Code, Error, Result, some_of};
use crate::note::{Block, Body, Header, Paragraph, Role, Span, Style, id_in_link};
use crate::store::StoredNote;

/// A note whose body was decoded and judged once, for the guard, the backup and the rewrite.
pub struct DecodedNote {
    pub stored: StoredNote,
    pub body: Body,
    pub losses: Losses,
}

impl DecodedNote {
    pub fn of(stored: StoredNote) -> Result<Self> {
        let body = stored.body()?;
        let losses = Losses::of(&body);
        Ok(Self {
            stored,
            body,
            losses,
        })
    }
}

/// A note that may be rewritten. Only `Editor::guard` makes one, so no rewrite can skip that.
pub struct Guarded(DecodedNote);

impl Guarded {
    pub fn note(&self) -> &DecodedNote {
        &self.0
    }

    /// A move changes nothing that the guard judged.
    pub fn moved(mut self, header: Header) -> Self {
        self.0.stored.header = header;
        self
    }
}

impl Editor<'_> {
    /// Refuses a loss of content, unless both the caller and the user's settings allow it.
    /// `way_round` says what the caller could do instead.
    pub(super) fn guard(
        &self,
        note: DecodedNote,
        allow_loss: bool,
        way_round: &str,
    ) -> Result<Guarded> {
        let is_enabled = self.library.settings().allow_loss;
        if note.losses.content.is_empty() || (allow_loss && is_enabled) {
            return Ok(Guarded(note));
        }
        let otherwise = if is_enabled {
            "If the user accepts the loss, repeat the call with allowLoss."
        } else {
            "allowLoss works only once the user has put allow_loss = true in the settings."
        };
        let lost = note.losses.content.join("; ");
        Err(Error::new(
            Code::WouldLoseContent,
            format!("Nothing was changed: rewriting this note would destroy its {lost}."),
            format!("{way_round} {otherwise}"),
        ))
    }
}

pub struct Losses {
    /// Each one refuses a rewrite.
    pub content: Vec<String>,
    /// These only warn.
    pub styling: Vec<&'static str>,
}

impl Losses {
    pub fn of(body: &Body) -> Self {
        Self {
            content: lost_content(body),
            styling: lost_styling(body),
        }
    }

    pub fn all(&self) -> Vec<String> {
        let styling = self.styling.iter().map(|name| name.to_string());
        self.content.iter().cloned().chain(styling).collect()
    }
}

fn lost_content(body: &Body) -> Vec<String> {
    let mut lost = Vec::new();

    let attachments = body.attachments.iter().map(|file| &file.name).collect_vec();
    let is_link_to_note = |span: &Span| span.link().is_some_and(|url| id_in_link(url).is_some());
    for (kind, names) in [
        ("attachments", attachments),
        ("tags", texts_where(body, |span| span.role == Role::Tag)),
        (
            "mentions",
            texts_where(body, |span| span.role == Role::Mention),
        ),
        ("links to notes", texts_where(body, is_link_to_note)),
    ] {
        if !names.is_empty() {
            lost.push(format!("{kind} ({})", some_of(names)));
        }
    }

    let items = body
        .paragraphs()
        .filter(|paragraph| paragraph.is_checklist_item())
        .count();
    if items > 0 {
        let is_ticked = |paragraph: &&Paragraph| paragraph.style == Style::Checklist { done: true };
        let ticked = body.paragraphs().filter(is_ticked).count();
        lost.push(format!(
            "checklist items ({items}, of which {ticked} ticked)"
        ));
    }
    let is_table = |block: &&Block| matches!(block, Block::Table(_));
    let tables = body.blocks.iter().filter(is_table).count();
    if tables > 0 {
        lost.push(format!("tables ({tables})"));
    }
    if body.unknown_objects > 0 {
        lost.push(format!("other embedded objects ({})", body.unknown_objects));
    }
    lost
}

fn texts_where(body: &Body, is_wanted: impl Fn(&Span) -> bool) -> Vec<&String> {
    let spans = body.spans().filter(|span| is_wanted(span));
    spans.map(|span| &span.text).unique().collect()
}

fn lost_styling(body: &Body) -> Vec<&'static str> {
    let has_line = |is_it: fn(&Paragraph) -> bool| body.paragraphs().any(is_it);
    let mut lost = Vec::new();
    if body.has_heading_styles {
        lost.push("headings, but for their size");
    }
    if body.spans().any(|span| span.marks.highlight) {
        lost.push("highlights");
    }
    if has_line(|line| line.quote > 0) {
        lost.push("block quotes");
    }
    if has_line(|line| line.style == Style::Dash) {
        lost.push("dashed lists");
    }
    if has_line(|line| line.indent > 0 && !line.style.is_list()) {
        lost.push("indents");
    }
    if body.has_other_styling {
        lost.push("colours, fonts or alignment");
    }
    lost
}
