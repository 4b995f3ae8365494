//! What rewriting a note would destroy, judged from its decoded body. Scripts cannot see most of it.

use itertools::Itertools;

use super::Editor;
use super::notes_markdown::{has_marks_only_for_html, start_of_markdown};
use crate::app::{Abilities, Ability};
use crate::base::error::{Code, Error, Result, some_of};
use crate::note::{Block, Body, Paragraph, Role, Span, Style, id_in_link};
use crate::store::StoredNote;

/// A note whose body was decoded and judged once, for the guard, the backup and the rewrite.
#[derive(Clone)]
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

impl Editor<'_> {
    /// Refuses any loss that the caller has not accepted. One of content needs the user's setting too.
    /// `way_round` says what the caller could do instead.
    pub(super) fn guard(&self, lost: &Losses, allow_loss: bool, way_round: &str) -> Result<()> {
        let may_be_accepted = self.library.settings().allow_loss || !lost.has_content();
        if lost.is_empty() || (allow_loss && may_be_accepted) {
            return Ok(());
        }
        let otherwise = if may_be_accepted {
            "If the user accepts the loss, repeat the call with allowLoss."
        } else {
            "allowLoss works only once the user has put allow_loss = true in the settings."
        };
        let lost = lost.all().join("; ");
        Err(Error::new(
            Code::WouldLoseContent,
            format!("Nothing was changed: rewriting this note would destroy its {lost}."),
            format!("{way_round} {otherwise}"),
        ))
    }
}

#[derive(Clone, Default)]
pub struct Losses(Vec<Loss>);

#[derive(Clone)]
struct Loss {
    kind: &'static str,
    /// Which ones, or how many. Styling has none.
    detail: Option<String>,
    /// With it, the Shortcut can make them again.
    kept_by: Option<Ability>,
}

impl Losses {
    /// To a script.
    pub fn of(body: &Body) -> Self {
        Self([lost_content(body), lost_styling(body)].concat())
    }

    pub fn beyond(&self, abilities: &Abilities) -> Self {
        self.only(|loss| !loss.kept_by.is_some_and(|own| abilities.contains(&own)))
    }

    pub fn also_in(&self, other: &Self) -> Self {
        self.only(|loss| other.0.iter().any(|own| own.kind == loss.kind))
    }

    fn only(&self, test: impl Fn(&Loss) -> bool) -> Self {
        Self(self.0.iter().filter(|loss| test(loss)).cloned().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn has_content(&self) -> bool {
        self.0.iter().any(|loss| loss.detail.is_some())
    }

    /// The abilities that would keep some of them.
    pub fn remedies(&self) -> Abilities {
        self.0.iter().filter_map(|loss| loss.kept_by).collect()
    }

    pub fn all(&self) -> Vec<String> {
        let described = |loss: &Loss| match &loss.detail {
            Some(detail) => format!("{} ({detail})", loss.kind),
            None => loss.kind.to_owned(),
        };
        self.0.iter().map(described).collect()
    }
}

fn lost_content(body: &Body) -> Vec<Loss> {
    let named = |names: Vec<&String>| (!names.is_empty()).then(|| some_of(names));
    let texts = |test: fn(&Span) -> bool| {
        let spans = body.spans().filter(|span| test(span));
        named(spans.map(|span| &span.text).unique().collect())
    };
    let counted = |count: usize| (count > 0).then(|| count.to_string());
    let lines = |style| body.paragraphs().filter(|line| line.style == style).count();
    let tables = |right_to_left| {
        let is_one = |block: &&Block| matches!(block, Block::Table(own) if own.right_to_left == right_to_left);
        counted(body.blocks.iter().filter(is_one).count())
    };
    let [open, ticked] = [false, true].map(|done| lines(Style::Checklist { done }));
    let items = counted(open + ticked).map(|all| format!("{all}, of which {ticked} ticked"));
    let files = named(body.attachments.iter().map(|file| &file.name).collect());
    let links = texts(|span| span.link().is_some_and(|url| id_in_link(url).is_some()));

    let kinds = [
        ("attachments", files, None),
        (
            "tags",
            texts(|span| span.role == Role::Tag),
            Some(Ability::Tags),
        ),
        ("mentions", texts(|span| span.role == Role::Mention), None),
        ("links to notes", links, None),
        ("checklist items", items, Some(Ability::Checklists)),
        ("tables", tables(false), Some(Ability::Tables)),
        ("right-to-left tables", tables(true), None),
        (
            "other embedded objects",
            counted(body.unknown_objects),
            None,
        ),
    ];
    let present = kinds.into_iter().filter(|(_, detail, _)| detail.is_some());
    present
        .map(|(kind, detail, kept_by)| Loss {
            kind,
            detail,
            kept_by,
        })
        .collect()
}

fn lost_styling(body: &Body) -> Vec<Loss> {
    let has_line = |is_it: fn(&Paragraph) -> bool| body.paragraphs().any(is_it);
    let by_markdown = &body.blocks[start_of_markdown(&body.blocks, body.has_heading_styles)..];
    let kinds = [
        (
            "heading styles",
            body.has_heading_styles,
            Some(Ability::Markdown),
        ),
        (
            "highlights",
            body.spans().any(|span| span.marks.highlight),
            None,
        ),
        (
            "block quotes",
            has_line(|line| line.quote > 0),
            Some(Ability::Quotes),
        ),
        (
            "dashed lists",
            has_line(|line| line.style == Style::Dash),
            Some(Ability::Markdown),
        ),
        (
            "dividers",
            has_line(|line| line.style == Style::Divider),
            Some(Ability::Dividers),
        ),
        (
            "indents",
            has_line(|line| line.indent > 0 && !line.style.is_list()),
            None,
        ),
        ("colours, fonts or alignment", body.has_other_styling, None),
        (
            "underlined, raised or lowered text",
            by_markdown
                .iter()
                .flat_map(Block::spans)
                .any(has_marks_only_for_html),
            None,
        ),
    ];
    let present = kinds.into_iter().filter(|(_, is_there, _)| *is_there);
    present
        .map(|(kind, _, kept_by)| Loss {
            kind,
            detail: None,
            kept_by,
        })
        .collect()
}
