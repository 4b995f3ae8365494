//! What rewriting a note would destroy, judged from its decoded body. Scripts cannot see most of it.

use itertools::Itertools;

use crate::base::error::{Code, Error, Result, some_of};
use crate::note::{Block, Body, Role, Style, id_in_link};

pub struct Losses {
    /// Each one refuses a rewrite.
    pub content: Vec<String>,
    /// These only warn.
    pub styling: Vec<&'static str>,
}

impl Losses {
    pub fn of(body: &Body) -> Self {
        let named = |is_it: fn(&Role) -> bool| {
            body.spans()
                .filter(|span| is_it(&span.role))
                .map(|span| &span.text)
                .unique()
                .collect_vec()
        };
        let ticks = body
            .paragraphs()
            .filter_map(|it| {
                if let Style::Checklist { done } = it.style {
                    Some(done)
                } else {
                    None
                }
            })
            .collect_vec();
        let tables = body
            .blocks
            .iter()
            .filter(|block| matches!(block, Block::Table(_)))
            .count();
        let lists = [
            (
                "attachments",
                body.attachments
                    .iter()
                    .map(|attachment| &attachment.name)
                    .collect_vec(),
            ),
            ("tags", named(|role| *role == Role::Tag)),
            ("mentions", named(|role| *role == Role::Mention)),
            (
                "links to notes",
                named(|role| matches!(role, Role::Link(url) if id_in_link(url).is_some())),
            ),
        ];
        let counts = [
            (
                ticks.len(),
                format!(
                    "checklist items ({}, of which {} ticked)",
                    ticks.len(),
                    ticks.iter().filter(|done| **done).count()
                ),
            ),
            (tables, format!("tables ({tables})")),
            (
                body.unknown_objects,
                format!("other embedded objects ({})", body.unknown_objects),
            ),
        ];
        let lists = lists
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(kind, names)| format!("{kind} ({})", some_of(names)));
        let content = lists
            .chain(
                counts
                    .into_iter()
                    .filter(|(count, _)| *count > 0)
                    .map(|(_, text)| text),
            )
            .collect();
        let styling = [
            (
                body.paragraphs()
                    .skip(1)
                    .any(|it| it.style.heading_level().is_some()),
                "headings",
            ),
            (body.spans().any(|span| span.marks.highlight), "highlights"),
            (body.paragraphs().any(|it| it.quote > 0), "block quotes"),
            (
                body.paragraphs().any(|it| it.style == Style::Dash),
                "dashed lists",
            ),
            (
                body.paragraphs()
                    .any(|it| it.indent > 0 && !it.style.is_list()),
                "indents",
            ),
            (body.has_other_styling, "colours, fonts or alignment"),
        ];
        Self {
            content,
            styling: styling
                .into_iter()
                .filter_map(|(has, name)| has.then_some(name))
                .collect(),
        }
    }

    /// `is_enabled` is the user's setting, without which a caller's `allowLoss` counts for nothing.
    pub fn check(&self, allow_loss: bool, is_enabled: bool, way_round: &str) -> Result<()> {
        if self.content.is_empty() || (allow_loss && is_enabled) {
            return Ok(());
        }
        let otherwise = match is_enabled {
            true => "If the user accepts the loss, repeat the call with allowLoss.",
            false => {
                "allowLoss works only once the user has put allow_loss = true in the settings."
            }
        };
        Err(Error::new(
            Code::WouldLoseContent,
            format!(
                "Nothing was changed: rewriting this note would destroy its {}.",
                self.content.join("; ")
            ),
            format!("{way_round} {otherwise}"),
        ))
    }
}
