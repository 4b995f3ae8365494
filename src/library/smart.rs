//! Which notes a smart folder shows. It only ever narrows a `View`, so it shows nothing that is hidden.

use jiff::{Span, Timestamp, ZonedDateTime};

use crate::base::error::{Error, Result};
use crate::index::{Feature, Record};
use crate::note::{Folder, Period, Rule, Trait};
use crate::text::words;

pub struct SmartFolder<'a> {
    account: &'a str,
    rule: &'a Rule,
    now: &'a ZonedDateTime,
}

impl<'a> SmartFolder<'a> {
    /// A rule that is followed in part would give the wrong notes, so that is an error.
    pub fn new(folder: &'a Folder, now: &'a ZonedDateTime) -> Result<Self> {
        let refusal = |why: String| {
            Error::argument(
                format!("\"{}\" is a smart folder, and {why}.", folder.path),
                "Use an ordinary folder, or filters such as tag, has and modifiedAfter.",
            )
        };
        let Some(rule) = &folder.rule else {
            return Err(refusal("its rule cannot be read through Notes.app".into()));
        };
        if let Some(name) = rule.unknown() {
            return Err(refusal(format!(
                "this part of its rule cannot be followed: {name}"
            )));
        }
        Ok(Self {
            account: &folder.account,
            rule,
            now,
        })
    }

    pub fn shows(&self, note: &Record) -> bool {
        note.header.account == self.account && self.meets(note, self.rule)
    }

    fn meets(&self, note: &Record, rule: &Rule) -> bool {
        match rule {
            Rule::All(rules) => rules.iter().all(|rule| self.meets(note, rule)),
            Rule::Any(rules) => rules.iter().any(|rule| self.meets(note, rule)),
            Rule::Not(rule) => !self.meets(note, rule),
            Rule::Is(wanted) => has_trait(note, *wanted),
            // A rule has the tag in a standard form, and not as a note spells it.
            Rule::Tag(tag) => note
                .tags
                .iter()
                .any(|own| words::folded(own) == words::folded(tag)),
            Rule::Folder(id) => note.header.folder_id.eq_ignore_ascii_case(id),
            Rule::Created(period) => self.is_in(*period, note.header.created),
            Rule::Modified(period) => self.is_in(*period, note.header.modified),
            Rule::Unknown(_) => false,
        }
    }

    fn is_in(&self, period: Period, time: Timestamp) -> bool {
        let day = || time.to_zoned_datetime(self.now.time_zone().clone()).date();
        // A span that reaches past the calendar's start holds every note.
        let is_in_the_last = |span: Result<Span, jiff::Error>| {
            let start = span.and_then(|span| self.now.checked_sub(span)).ok();
            start.is_none_or(|start| time >= start.timestamp())
        };
        match period {
            Period::Today => day() == self.now.date(),
            Period::Yesterday => self.now.date().yesterday().ok() == Some(day()),
            Period::LastHours(hours) => is_in_the_last(Span::new().try_hours(i64::from(hours))),
            Period::LastDays(days) => is_in_the_last(Span::new().try_days(i64::from(days))),
            Period::LastMonths(months) => is_in_the_last(Span::new().try_months(i64::from(months))),
            Period::Between(first, last) => (first..=last).contains(&time),
        }
    }
}

fn has_trait(note: &Record, wanted: Trait) -> bool {
    let has = |feature: Feature| note.features.contains(&feature);
    match wanted {
        Trait::Pinned => note.header.pinned,
        Trait::Shared => note.header.shared,
        Trait::Locked => note.header.locked,
        Trait::Trashed => note.header.trashed,
        Trait::Tagged => !note.tags.is_empty(),
        Trait::WithAttachment => has(Feature::Attachment),
        Trait::WithChecklist => has(Feature::Checklist),
        Trait::WithOpenChecklist => has(Feature::OpenChecklist),
        Trait::WithFinishedChecklist => has(Feature::Checklist) && !has(Feature::OpenChecklist),
    }
}
