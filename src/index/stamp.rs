//! The versions that an index was built with.

use serde::{Deserialize, Serialize};

use crate::base::error::{Code, Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// The layout of the folder, the records and the tables.
    pub format: u32,
    pub analyzer: u32,
    /// How notes are decoded and cut into chunks.
    pub chunker: u32,
    pub model: String,
}

impl Stamp {
    pub const FORMAT: u32 = 1;

    /// Which part of a stamp found on disk makes its text index useless to us, if any. It is read
    /// as loose JSON, so that a later format is recognised whatever else it changes.
    pub(super) fn outdates(&self, found: &serde_json::Value) -> Result<Option<&'static str>> {
        let parts = [
            ("format", self.format),
            ("analyzer", self.analyzer),
            ("chunker", self.chunker),
        ];
        for (name, ours) in parts {
            if let Some(theirs) = found[name].as_u64()
                && theirs > u64::from(ours)
            {
                return Err(Error::new(
                    Code::IndexNewer,
                    format!(
                        "A newer applenotes wrote this index ({name} {theirs}), so this one leaves it alone."
                    ),
                    "Update applenotes and restart your assistant, or use another --data-dir.",
                ));
            }
        }
        let differing = parts.into_iter().find(|(name, ours)| found[name] != *ours);
        Ok(differing.map(|(name, _)| name))
    }
}
