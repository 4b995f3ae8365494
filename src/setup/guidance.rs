//! Guidance for assistants, in each client's form. The skill is its one source.

const SKILL: &str = include_str!("../../skills/apple-notes/SKILL.md");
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
        let ours = is_wanted.then(|| self.text());
        let Self::Section = self else {
            return ours
                .or_else(|| (!text.is_empty() && text != self.text()).then(|| text.to_owned()));
        };
        let marked = text
            .rsplit_once(BEGIN)
            .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
        let edited = match (marked, ours) {
            (Some((before, after)), Some(ours)) => format!("{before}{}{after}", ours.trim_end()),
            (Some((before, after)), None) => {
                format!(
                    "{}{}",
                    before
                        .strip_suffix('\n')
                        .filter(|rest| rest.ends_with('\n'))
                        .unwrap_or(before),
                    after.strip_prefix('\n').unwrap_or(after)
                )
            }
            (None, Some(ours)) if text.is_empty() => ours,
            (None, Some(ours)) => format!(
                "{text}{}\n{ours}",
                if text.ends_with('\n') { "" } else { "\n" }
            ),
            (None, None) => return Some(text.to_owned()),
        };
        (!edited.is_empty()).then_some(edited)
    }
}
