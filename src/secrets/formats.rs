//! Secrets that their form gives away: keys and tokens, and numbers with a check digit.

use std::ops::Range;
use std::sync::LazyLock;

use leakguard::{Kind, Redactor};
use regex::Regex;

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
    // The rules know an IBAN only without the spaces with which it is printed.
    static IN_BLOCKS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[A-Z]{2}[0-9]{2}(?: [A-Z0-9]{4}){2,7}(?: [0-9]{1,3}(?-u:\b))?").unwrap()
    });
    let in_blocks = IN_BLOCKS.find_iter(text);
    let ibans = in_blocks.filter(|found| RULES.is_dirty(&found.as_str().replace(' ', "")));
    let found = RULES.find(text).into_iter();
    found
        .flat_map(|found| lines::within(text, found.start..found.end))
        .chain(ibans.map(|found| found.range()))
        .collect()
}
