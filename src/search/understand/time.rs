//! Words about time in a query: "latest", "last week", "in March".

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};
use regex::{Captures, Regex};

use crate::base::dates;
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

/// Compiled for ASCII, which takes a fraction of the time at start-up.
fn pattern(source: &str) -> Regex {
    let month = format!(
        "{}|jan|feb|apr|aug|sept?|oct|nov|dec",
        dates::MONTHS.join("|")
    );
    let source = source
        .replace("MONTH", &month)
        .replace("YEAR", r"(?:19|20)\d\d")
        .replace("ORDINAL", r"(?:st|nd|rd|th)?");
    Regex::new(&format!(r"(?ix-u) \b(?:{source})\b")).unwrap()
}

static LATEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?<deadline>at\s+the\s+)? (?:latest|newest|most\s+recent(?:ly)?)"));

static RELATIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?<day>today|tonight|this\s+(?:morning|afternoon|evening)|yesterday|last\s+night)
        | (?<recent>recently|lately)
        | (?<article>the\s+)? (?<which>this|last|past) \s+ (?:(?<count>\d{1,3}|two|three|four|five|six|few)\s+)? (?<unit>day|weekend|week|month|year)s? (?<of>\s+of)?
        | (?<ago>\d{1,3}|a|one|two|three|four|five|six) \s+ (?<ago_unit>day|week|month|year)s? \s+ ago
        | (?:last|on) \s+ (?<weekday>monday|tuesday|wednesday|thursday|friday|saturday|sunday)",
    )
});

static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:(?<day>\d{1,2})ORDINAL \s+ (?:of\s+)?)? (?<dated>MONTH) (?:\s+(?<day_after>\d{1,2})ORDINAL)? ,?\s+ (?<dated_year>YEAR)
        | (?:back\s+)? (?<lead>in|during|from|last|this) \s+ (?:the\s+)? (?:early\s+|late\s+)?
          (?: (?<month>MONTH) | (?<season>spring|summer|autumn|fall|winter) ) (?:,?\s+(?:of\s+)?(?<year>YEAR))?
        | (?:back\s+)? (?:in|during|from) \s+ (?<whole_year>YEAR)",
    )
});

/// Words inside quotes are left alone.
pub fn read(query: &str, now: &ZonedDateTime) -> Reading {
    let is_quoted = |text: &str, at: usize| text[..at].matches(['"', '“', '”']).count() % 2 == 1;
    let without = |text: &str, span: Range<usize>| {
        format!(
            "{} {}",
            &text[..span.start],
            text[span.end..]
                .trim_start_matches("'s")
                .trim_start_matches("’s")
        )
    };
    let mut reading = Reading {
        text: query.to_owned(),
        ..Reading::default()
    };
    if let Some(found) = LATEST.captures(query).filter(|found| {
        found.name("deadline").is_none() && !is_quoted(query, found.get_match().start())
    }) {
        reading.latest = Some(found[0].to_owned());
        reading.text = without(query, found.get_match().range());
    }
    reading.topic = reading.text.clone();

    let text = reading.text.clone();
    type Reader = fn(&Captures, &str, &ZonedDateTime) -> Option<Range<Date>>;
    for (pattern, days, is_relative) in [
        (&NAMED, named as Reader, false),
        (&RELATIVE, relative as Reader, true),
    ] {
        let readable = pattern
            .captures_iter(&text)
            .filter(|found| !is_quoted(&text, found.get_match().start()));
        let periods = readable.filter_map(|found| {
            Some((
                days(&found, &text[found.get_match().end()..], now)?,
                found.get_match(),
            ))
        });
        if let Some((days, words)) = periods.max_by_key(|(_, words)| words.len()) {
            let start = |day: Date| {
                day.to_zoned_datetime(now.time_zone().clone())
                    .ok()
                    .map(|start| start.timestamp())
            };
            reading.period = start(days.start)
                .zip(start(days.end))
                .map(|(start, end)| Period {
                    words: words.as_str().to_owned(),
                    range: start..end,
                });
            reading.topic = without(&text, words.range());
            if is_relative {
                reading.text = reading.topic.clone();
            }
            break;
        }
    }
    reading
}

fn lower(found: &Captures, name: &str) -> Option<String> {
    found.name(name).map(|part| part.as_str().to_lowercase())
}

fn lasting(start: Date, length: Span) -> Option<Range<Date>> {
    Some(start..start.checked_add(length).ok()?)
}

fn relative(found: &Captures, _after: &str, now: &ZonedDateTime) -> Option<Range<Date>> {
    let today = now.date();
    let back = |span: Span| today.checked_sub(span).ok();
    let number = |word: String| match word.as_str() {
        "a" => Some(1),
        "few" => Some(4),
        _ => ["one", "two", "three", "four", "five", "six"]
            .iter()
            .position(|name| *name == word)
            .map(|at| at as i64 + 1)
            .or(word.parse().ok()),
    };
    // The calendar's day, week, month or year that lies `count` of them back.
    let calendar = |unit: &str, count: i64| {
        let day = back(span_of(unit) * count)?;
        let monday = day
            .checked_sub(day.weekday().to_monday_zero_offset().days())
            .ok()?;
        match unit {
            "day" => lasting(day, 1.day()),
            "week" => lasting(monday, 1.week()),
            "weekend" => lasting(monday.checked_add(5.days()).ok()?, 2.days()),
            "month" => lasting(day.first_of_month(), 1.month()),
            _ => lasting(day.first_of_year(), 1.year()),
        }
    };
    if let Some(day) = lower(found, "day") {
        return calendar(
            "day",
            i64::from(day == "yesterday" || day.starts_with("last")),
        );
    }
    if let Some(weekday) = lower(found, "weekday") {
        let day = (1..=7)
            .filter_map(|count: i64| back(count.days()))
            .find(|day| day.strftime("%A").to_string().to_lowercase() == weekday)?;
        return lasting(day, 1.day());
    }
    if let Some(count) = lower(found, "ago") {
        return calendar(&lower(found, "ago_unit")?, number(count)?);
    }
    if found.name("recent").is_some() {
        return Some(back(30.days())?..today.tomorrow().ok()?);
    }
    let (which, unit, count) = (
        lower(found, "which")?,
        lower(found, "unit")?,
        lower(found, "count").and_then(number),
    );
    match which.as_str() {
        // "the last day of school"
        _ if found.name("of").is_some() || (unit == "day" && count.is_none()) => None,
        "this" => calendar(&unit, 0),
        "last" if count.is_none() && found.name("article").is_none() => calendar(&unit, 1),
        _ => Some(back(span_of(&unit) * count.unwrap_or(1))?..today.tomorrow().ok()?),
    }
}

fn span_of(unit: &str) -> Span {
    match unit {
        "day" => 1.day(),
        "week" | "weekend" => 1.week(),
        "month" => 1.month(),
        _ => 1.year(),
    }
}

fn named(found: &Captures, after: &str, now: &ZonedDateTime) -> Option<Range<Date>> {
    let number = |name| {
        found
            .name(name)
            .and_then(|digits| digits.as_str().parse::<i16>().ok())
    };
    // "in 2024-0042" goes on as a number.
    if after
        .strip_prefix(['-', '.', '/', ','])
        .is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))
    {
        return None;
    }
    if let Some(year) = number("whole_year") {
        return lasting(Date::new(year, 1, 1).ok()?, 1.year());
    }
    if let Some(month) = lower(found, "dated") {
        let first = Date::new(number("dated_year")?, dates::month(&month)?, 1).ok()?;
        // People write a day's events down in the days after it.
        return match number("day").or(number("day_after")) {
            Some(day) => lasting(first.with().day(day as i8).build().ok()?, 3.days()),
            None => lasting(first, 1.month()),
        };
    }

    let lead = lower(found, "lead")?;
    let (month, length) = match lower(found, "season") {
        // "in Spring Boot" and "this may help" are not about time.
        Some(_)
            if after
                .trim_start()
                .split(' ')
                .next()
                .is_some_and(|next| next.len() > 1 && next.starts_with(char::is_uppercase)) =>
        {
            return None;
        }
        Some(season) => (season_start(&season, now), 3.months()),
        None if lead == "this" && found["month"] == *"may" => return None,
        None => (dates::month(&lower(found, "month")?)?, 1.month()),
    };
    let in_year = |year| lasting(Date::new(year, month, 1).ok()?, length);
    match number("year") {
        Some(year) => in_year(year),
        None => {
            let is_over = lead == "last" || found[0].to_lowercase().starts_with("back");
            (0..3)
                .filter_map(|back| in_year(now.year() - back))
                .find(|days| now.date() >= if is_over { days.end } else { days.start })
        }
    }
}

fn season_start(season: &str, now: &ZonedDateTime) -> i8 {
    const SOUTHERN: [&str; 6] = [
        "Australia/",
        "Pacific/Auckland",
        "Africa/Johannesburg",
        "America/Argentina",
        "America/Sao_Paulo",
        "America/Santiago",
    ];
    let northern = match season {
        "spring" => 3,
        "summer" => 6,
        "winter" => 12,
        _ => 9,
    };
    let is_southern = now
        .time_zone()
        .iana_name()
        .is_some_and(|zone| SOUTHERN.iter().any(|start| zone.starts_with(start)));
    if is_southern {
        (northern + 5) % 12 + 1
    } else {
        northern
    }
}
