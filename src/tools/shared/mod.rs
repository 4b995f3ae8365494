//! The arguments and the parts of results that several tools have.

pub mod also;
pub mod attachment;
pub mod changes;
pub mod content;
pub mod detail;
pub mod filters;
pub mod index_state;
pub mod newer;
pub mod page;
pub mod summary;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The arguments of a tool that takes none.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NoArgs {}

/// Whether a hit is likely to be what was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    Strong,
    Weak,
}

/// For `skip_serializing_if`: a flag that is false is left out.
pub fn is_false(flag: &bool) -> bool {
    !flag
}

/// Lets a flag take the words that the tool takes for an enum, so that the enum need not know clap.
pub fn one_of<Enum>() -> impl TypedValueParser<Value = Enum>
where
    Enum: JsonSchema + DeserializeOwned + Clone + Send + Sync + 'static,
{
    let words = super::schema::choices::<Enum>()
        .into_iter()
        .map(|word| &*word.leak());
    PossibleValuesParser::new(words)
        .try_map(|word| serde_json::from_value(word.to_lowercase().into()))
}
