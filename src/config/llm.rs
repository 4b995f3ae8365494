//! The settings of a language model behind an OpenAI-compatible endpoint.

use std::time::Duration;

use reqwest::Url;

use super::keys::Keys;
use super::{SettingsFile, timeout};
use crate::base::error::Result;

const ENDPOINT: &str = "/chat/completions";

#[derive(Clone, Debug)]
pub struct LlmSettings {
    /// The whole address of the chat endpoint.
    pub url: Url,
    pub model: Option<String>,
    /// The environment variable that holds the API key.
    pub key_variable: Option<String>,
    /// For all the requests of one call together.
    pub timeout: Duration,
}

impl LlmSettings {
    /// `None` unless the file has `llm_url`.
    pub(super) fn resolve(file: &SettingsFile, keys: &Keys) -> Result<Option<Self>> {
        let Some(address) = &keys.llm_url else {
            return Ok(None);
        };
        let url = chat_endpoint(file, address)?;
        // It is shown by `config`, so a key that was pasted here must not get that far.
        if !keys
            .llm_key_variable
            .as_deref()
            .is_none_or(is_variable_name)
        {
            return Err(file.invalid(
                "llm_key_variable is not the name of a variable",
                "Give a name such as \"OPENAI_API_KEY\", and not the key itself.",
            ));
        }
        Ok(Some(Self {
            url,
            model: keys.llm_model.clone(),
            key_variable: keys.llm_key_variable.clone(),
            timeout: timeout(keys.llm_timeout_seconds, 45),
        }))
    }

    /// Without a password or a query, which may be secret.
    pub fn shown_url(&self) -> String {
        let origin = self.url.origin().ascii_serialization();
        format!("{origin}{}", self.url.path())
    }
}

/// Accepts a server's address, its API's base, or the endpoint itself.
fn chat_endpoint(file: &SettingsFile, address: &str) -> Result<Url> {
    let invalid = || {
        file.invalid(
            "llm_url is not a web address",
            "Write it as \"http://localhost:11434/v1\".",
        )
    };
    let mut url = Url::parse(address.trim()).map_err(|error| invalid().with_source(error))?;
    if !["http", "https"].contains(&url.scheme()) {
        return Err(invalid());
    }
    let base = url.path().trim_end_matches('/').trim_end_matches(ENDPOINT);
    let base = if base.is_empty() { "/v1" } else { base };
    let path = format!("{base}{ENDPOINT}");
    url.set_path(&path);
    Ok(url)
}

fn is_variable_name(name: &str) -> bool {
    name.chars()
        .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
