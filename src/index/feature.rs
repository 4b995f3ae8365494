//! What a note can be asked to have.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::error::some_of;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    Attachment,
    Pdf,
    Image,
    Table,
    Checklist,
    OpenChecklist,
    Link,
}

impl Feature {
    pub const ALL: [Self; 7] = [
        Self::Attachment,
        Self::Pdf,
        Self::Image,
        Self::Table,
        Self::Checklist,
        Self::OpenChecklist,
        Self::Link,
    ];
}

/// The same name as in JSON.
impl std::fmt::Display for Feature {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl FromStr for Feature {
    type Err = String;

    /// In any letter case.
    fn from_str(name: &str) -> Result<Self, String> {
        let is_named = |feature: &Self| feature.to_string().eq_ignore_ascii_case(name);
        let found = Self::ALL.into_iter().find(is_named);
        found.ok_or_else(|| format!("use one of: {}", some_of(Self::ALL)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_in_any_letter_case() {
        assert_eq!("Open-CHECKLIST".parse(), Ok(Feature::OpenChecklist));
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let message = "song".parse::<Feature>().unwrap_err();
        assert!(message.contains("attachment, pdf"), "{message}");
    }
}
