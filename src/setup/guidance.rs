//! Guidance for assistants, in each client's form. The skill is its one source.

const SKILL: &str = include_str!("../../plugin/skills/apple-notes/SKILL.md");
const BEGIN: &str = "<!-- apple-notes: begin -->\n";
const END: &str = "<!-- apple-notes: end -->";

#[derive(Clone, Copy)]
pub enum Form {
    Skill,
    /// A rule of Cursor, which the agent picks by its description.
    Rule,
    /// A marked part of a file that is the user's.
    Section,
}

impl Form {
    pub fn text(self) -> String {
        let (front, body) = SKILL.split_once("\n---\n\n").expect("front matter");
        let description = front
            .lines()
            .find(|line| line.starts_with("description:"))
            .expect("a description");
        match self {
            Self::Skill => SKILL.to_owned(),
            Self::Rule => format!("---\n{description}\nalwaysApply: false\n---\n\n{body}"),
            Self::Section => format!("{BEGIN}{body}{END}\n"),
        }
    }

    /// The file with the guidance or without it; one that is not as we wrote it is not removed.
    /// `None` means that nothing is left of it.
    pub fn edited(self, text: &str, is_wanted: bool) -> Option<String> {
        match self {
            Self::Section if is_wanted => Some(with_section(text, &self.text())),
            Self::Section => without_section(text),
            _ if is_wanted => Some(self.text()),
            _ if text.is_empty() || text == self.text() => None,
            _ => Some(text.to_owned()),
        }
    }
}

/// The text before our section and the text after it.
fn around_section(text: &str) -> Option<(&str, &str)> {
    let (before, rest) = text.rsplit_once(BEGIN)?;
    let (_, after) = rest.split_once(END)?;
    Some((before, after))
}

fn with_section(text: &str, section: &str) -> String {
    match around_section(text) {
        Some((before, after)) => format!("{before}{}{after}", section.trim_end()),
        None if text.is_empty() => section.to_owned(),
        None if text.ends_with('\n') => format!("{text}\n{section}"),
        None => format!("{text}\n\n{section}"),
    }
}

fn without_section(text: &str) -> Option<String> {
    let Some((before, after)) = around_section(text) else {
        return Some(text.to_owned());
    };
    // The blank line before the section and the line end after it came with it.
    let without_blank_line = before
        .strip_suffix('\n')
        .filter(|rest| rest.ends_with('\n'));
    let before = without_blank_line.unwrap_or(before);
    let after = after.strip_prefix('\n').unwrap_or(after);
    let rest = format!("{before}{after}");
    (!rest.is_empty()).then_some(rest)
}
