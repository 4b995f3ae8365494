//! Dates as people type them.

use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, ZonedDateTime};

use crate::base::error::{Error, Result};
use crate::base::periods::{self, month};

/// The time in the user's zone. `APPLENOTES_NOW` fixes it, so that output can be compared between runs.
pub fn now() -> ZonedDateTime {
    let fixed = std::env::var("APPLENOTES_NOW").ok();
    match fixed.and_then(|time| time.parse::<Timestamp>().ok()) {
        Some(time) => time.to_zoned_datetime(jiff::tz::TimeZone::system()),
        None => ZonedDateTime::now(),
    }
}

/// An RFC 3339 time, or the start of a day or a period in the user's zone.
pub fn parse(text: &str, now: &ZonedDateTime) -> Result<Timestamp> {
    let text = text.trim();
    if let Ok(instant) = text.parse() {
        return Ok(instant);
    }
    let in_words = |error| {
        periods::whole(text, now)
            .map(|days| days.start)
            .ok_or(error)
    };
    let local = text
        .parse::<DateTime>()
        .or_else(|_| day(text).or_else(in_words).map(DateTime::from))?;
    local
        .to_zoned_datetime(now.time_zone().clone())
        .map(|time| time.timestamp())
        .map_err(|_| unreadable(text))
}

fn day(text: &str) -> Result<Date> {
    let lower = text.to_lowercase();
    let parts: Vec<&str> = lower
        .split([' ', ',', '/', '.', '-'])
        .filter(|part| !part.is_empty() && *part != "of")
        .collect();
    let year = |part: &str| part.parse::<i16>().ok().filter(|_| part.len() == 4);
    let small = |part: &str| {
        part.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h'])
            .parse::<i8>()
            .ok()
    };
    let any_month = |part: &str| month(part).or(part.parse().ok());
    let (year, month, day) = match parts[..] {
        [y] => (year(y), Some(1), Some(1)),
        [y, m] | [m, y] if year(y).is_some() => (year(y), any_month(m), Some(1)),
        [y, m, d] if year(y).is_some() => (year(y), any_month(m), small(d)),
        [m, d, y] | [d, m, y] if month(m).is_some() => (year(y), month(m), small(d)),
        [d, m, y] if text.contains('.') || small(d) > Some(12) || small(d) == small(m) => {
            (year(y), small(m), small(d))
        }
        [m, d, y] if small(d) > Some(12) => (year(y), small(m), small(d)),
        [a, b, y] if year(y).is_some() && small(a).and(small(b)).is_some() => {
            return Err(Error::argument(
                format!("The date {text:?} is ambiguous: the day or the month could be first."),
                "Write it as YYYY-MM-DD.",
            ));
        }
        _ => (None, None, None),
    };
    year.zip(month)
        .zip(day)
        .and_then(|((year, month), day)| Date::new(year, month, day).ok())
        .ok_or_else(|| unreadable(text))
}

fn unreadable(text: &str) -> Error {
    Error::argument(
        format!("{text:?} is not a date."),
        "Write it as 2026-03-14, 14 March or last week, or with a time as 2026-03-14T09:30:00Z.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String> {
        parse(text, &"2026-03-15T12:00[Europe/Berlin]".parse().unwrap())
            .map(|instant| instant.to_string())
    }

    #[test]
    fn spellings_of_one_day_agree_and_use_the_local_zone() {
        for text in [
            "2026-03-14",
            " 2026/3/14 ",
            "14 March 2026",
            "MAR 14th, 2026",
            "14.03.2026",
            "14/3/2026",
            "3/14/2026",
            "Yesterday",
            "14 March",
            "since march 14th",
            "on Saturday",
            "2026-03-14 00:00",
            "2026-03-13t23:00:00z",
        ] {
            assert_eq!(read(text).unwrap(), "2026-03-13T23:00:00Z", "{text}");
        }
        assert_eq!(read("2026-07").unwrap(), "2026-06-30T22:00:00Z");
    }

    #[test]
    fn a_period_means_its_start() {
        for (text, start) in [
            ("last week", "2026-03-01T23:00:00Z"),
            ("December", "2025-11-30T23:00:00Z"),
            ("3 days ago", "2026-03-11T23:00:00Z"),
        ] {
            assert_eq!(read(text).unwrap(), start, "{text}");
        }
    }

    #[test]
    fn an_unclear_date_names_the_cause() {
        assert!(read("03/04/2026").unwrap_err().cause.contains("ambiguous"));
        for text in ["2026-02-30", "soon", "", "12"] {
            assert!(
                read(text).unwrap_err().cause.contains("not a date"),
                "{text}"
            );
        }
    }
}
