//! Words about time in a query: "latest", "when did I last…", "in March".

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};
use regex::Regex;

use crate::base::periods;
use crate::note::Header;

#[derive(Debug, Default, PartialEq)]
pub struct Reading {
    /// The query without the words that were read, unless a note might hold them too ("March", "2023").
    pub text: String,
    /// The query without any words about time.
    pub topic: String,
    pub latest: Option<String>,
    pub period: Option<Period>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    pub words: String,
    pub range: Range<Timestamp>,
}

impl Period {
    pub fn covers(&self, note: &Header) -> bool {
        self.range.contains(&note.created) || self.range.contains(&note.modified)
    }
}

/// The time that a question is about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tense {
    #[default]
    Present,
    /// Something that happened: "what did the vet say".
    Past,
    /// How something was before it changed: "the wifi at the old flat".
    Former,
}

impl Tense {
    pub fn of(query: &str) -> Self {
        static PAST: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i-u)\b(?:did|was|were|had)\b").unwrap());
        // A quotation, an age and a name such as "Old Street" are no earlier state.
        static FORMER: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r#"(?ix-u) (?<other> "(?u:[^"])*" | \b(?:how|years?|months?)[\s-]+old\b | (?-i:\bOld\s+[A-Z]) )
              | \b(?:
                old | previous(?:ly)? | former(?:ly)? | original(?:ly)? | initial(?:ly)? | earlier
              | (?:i|we|he|she|they|who|there)\s+used\s+to | used\s+to\s+be | back\s+(?:in|when|then)
              | (?:my|our|at|i|we)\s+first | the\s+first\s+\w+\s+(?:i|we|with)
              | before\s+(?:i|we|he|she|they|it)\s+(?:\w+[a-df-z]ed|left|got|went|came|had|took|bought|sold)
              | (?:did|was|were|had)\b(?u:.*)\b(?:before|first|used?\s+to)
            )\b"#;
            Regex::new(pattern).unwrap()
        });
        let mut cues = FORMER.captures_iter(query);
        if cues.any(|cue| cue.name("other").is_none()) {
            Self::Former
        } else if PAST.is_match(query) {
            Self::Past
        } else {
            Self::Present
        }
    }
}

static LATEST: LazyLock<Regex> = LazyLock::new(|| {
    // A note is itself the record of a talk or a meeting, and seldom says that it is one.
    let pattern = r"(?ix-u) \b(?:
        (?<deadline>at\s+the\s+)? (?:latest|newest|most\s+recent(?:ly)?)
      | (?: (?:(?:when|where|what)\s+(?:did|have|was|were)\s+)? (?:i|we)\s+last
          | (?:when\s+was\s+)? (?:the\s+)? last\s+time (?:\s+that)? (?:\s+(?:i|we))? )
        (?:\s+(?: (?:talk|talked|speak|spoke|spoken|chat|chatted)\s+(?:to|with|about)
                | (?:hear|heard)\s+from | (?:meet|met)(?:\s+with)? | see | saw
                | (?:write|wrote|written)\s+about | mention(?:ed)? ))?
      | (?<question>when\s+(?:did|was|were|has|have)\s+\w+(?:\s+\w+)?)\s+last
      | (?:my|our)\s+last
    )\b";
    Regex::new(pattern).unwrap()
});

/// After these, "last" names a period or a thing, and not the newest of several.
const AFTER_OTHER_LAST: &str = "name names will words resort chance line page chapter day days night week weeks weekend month months year years";

/// Words inside quotes are left alone.
pub fn read(query: &str, now: &ZonedDateTime) -> Reading {
    let mut reading = Reading {
        text: query.to_owned(),
        topic: query.to_owned(),
        ..Reading::default()
    };
    let mut mentions = periods::mentions(query, now);
    mentions.retain(|mention| !is_quoted(query, mention.span.start));
    if let Some(mention) = mentions
        .into_iter()
        .max_by_key(|mention| mention.span.len())
    {
        let start = |day: Date| {
            Some(
                day.to_zoned_datetime(now.time_zone().clone())
                    .ok()?
                    .timestamp(),
            )
        };
        let range = start(mention.days.start).zip(start(mention.days.end));
        reading.period = range.map(|(start, end)| Period {
            words: query[mention.span.clone()].to_owned(),
            range: start..end,
        });
        reading.topic = without(query, mention.span);
        if !mention.may_be_quoted {
            reading.text = reading.topic.clone();
        }
    }
    if let Some(span) = latest_in(&reading.topic) {
        let words = reading.topic[span.clone()].to_owned();
        reading.topic = without(&reading.topic, span);
        reading.text = reading.text.replacen(&words, " ", 1);
        reading.latest = Some(words.trim().to_owned());
    }
    reading
}

fn latest_in(text: &str) -> Option<Range<usize>> {
    let found = LATEST.captures(text)?;
    let span = found.get_match().range();
    let next_word = text[span.end..]
        .split(|letter: char| !letter.is_alphabetic())
        .find(|word| !word.is_empty());
    let is_other_last = found[0].to_lowercase().ends_with("last")
        && next_word.is_some_and(|next| {
            AFTER_OTHER_LAST
                .split(' ')
                .any(|word| word.eq_ignore_ascii_case(next))
        });
    if is_other_last || found.name("deadline").is_some() || is_quoted(text, span.start) {
        return None;
    }
    // In "when did Caroline last run", the subject stays.
    Some(
        found
            .name("question")
            .map_or(span.start, |question| question.end())..span.end,
    )
}

fn is_quoted(text: &str, at: usize) -> bool {
    text[..at].matches(['"', '“', '”']).count() % 2 == 1
}

fn without(text: &str, span: Range<usize>) -> String {
    let after = text[span.end..]
        .trim_start_matches("'s")
        .trim_start_matches("’s");
    format!("{} {after}", &text[..span.start])
}
