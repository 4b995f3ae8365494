//! The caller's other wordings of a query.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::index::View;

const MOST_WORDINGS: usize = 5;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct AlsoArgs {
    /// Up to 5 other wordings, as the note might put it
    #[arg(long, value_name = "TEXT")]
    pub also: Option<Vec<String>>,
}

impl AlsoArgs {
    pub fn wordings(self) -> Result<Vec<String>> {
        let mut wordings = self.also.unwrap_or_default();
        wordings.retain(|wording| !wording.trim().is_empty());
        if wordings.len() > MOST_WORDINGS {
            return Err(Error::argument(
                format!("There are {} wordings in also.", wordings.len()),
                format!("Pass the best {MOST_WORDINGS}."),
            ));
        }
        Ok(wordings)
    }
}

/// The languages in which a wording is of use. English alone goes without saying.
pub fn languages(library: &View) -> Vec<&'static str> {
    match library.detected().names.as_slice() {
        ["English"] => Vec::new(),
        names => names.to_vec(),
    }
}
