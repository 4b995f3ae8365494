//! Secrets that their form gives away: keys and tokens, and numbers with a check digit.

use std::ops::Range;
use std::sync::LazyLock;

use leakguard::{Kind, Redactor};

use crate::text::lines;

const KINDS: [Kind; 15] = [
    Kind::AwsAccessKey,
    Kind::AzureConnectionString,
    Kind::CreditCard,
    Kind::DiscordToken,
    Kind::GitHubToken,
    Kind::GoogleApiKey,
    Kind::Iban,
    Kind::Jwt,
    Kind::OpenAiKey,
    Kind::PrivateKey,
    Kind::SlackToken,
    Kind::StripeKey,
    Kind::TelegramToken,
    Kind::UrlCredentials,
    Kind::UsSsn,
];

/// A key of several lines gives each apart, since a snippet may hold any of them.
pub fn spans(text: &str) -> Vec<Range<usize>> {
    static RULES: LazyLock<Redactor> = LazyLock::new(|| Redactor::only(&KINDS));
    let found = RULES.find(text).into_iter();
    found
        .flat_map(|found| lines::within(text, found.start..found.end))
        .collect()
}
