//! Stretches of days, as people name them in English: "last week", "in March", "since 15 December".

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::{Date, date};
use jiff::{Span, ToSpan, ZonedDateTime};
use regex::{Captures, Regex};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// Where a period without a start begins.
const LONG_AGO: Date = date(1970, 1, 1);

/// A period that a text names.
#[derive(Clone, Debug)]
pub struct Mention {
    /// Where its words stand.
    pub span: Range<usize>,
    pub days: Range<Date>,
    /// A note about that time might have these very words ("in March"). None has "last week".
    pub may_be_quoted: bool,
}

/// 1 to 12, for a month's name or its first three or more letters, in lower case.
pub fn month(name: &str) -> Option<i8> {
    let index = MONTHS
        .iter()
        .position(|month| name.len() >= 3 && month.starts_with(name))?;
    Some(index as i8 + 1)
}

/// Every period in a text. They may overlap: "since last week" also names "last week".
pub fn mentions(text: &str, now: &ZonedDateTime) -> Vec<Mention> {
    let points = points(text, now);
    let mut mentions = Vec::new();
    for (at, point) in points.iter().enumerate() {
        if point.stands_alone {
            mentions.push(point.mention.clone());
        }
        mentions.extend(open_ended(text, point, now));
        mentions.extend(
            points
                .get(at + 1)
                .and_then(|next| between(text, point, next, now)),
        );
    }
    mentions
}

/// The period that a whole text names, with or without its "in", "on" or "since".
pub fn whole(text: &str, now: &ZonedDateTime) -> Option<Range<Date>> {
    let points = points(text, now).into_iter().map(|point| point.mention);
    let mut all = points.chain(mentions(text, now));
    all.find(|mention| mention.span == (0..text.len()))
        .map(|mention| mention.days)
}

/// A day, week, month, season or year, which may also be one end of a longer period.
struct Point {
    mention: Mention,
    /// "in March" is a period. "March" alone is one only after a word such as "since".
    stands_alone: bool,
    has_year: bool,
}

/// In the order of the text.
fn points(text: &str, now: &ZonedDateTime) -> Vec<Point> {
    let named = NAMED
        .captures_iter(text)
        .filter_map(|found| named(&found, text, now));
    let relative = RELATIVE.captures_iter(text).filter_map(|found| {
        let mention = Mention {
            span: found.get_match().range(),
            days: relative(&found, now.date())?,
            may_be_quoted: false,
        };
        Some(Point {
            mention,
            stands_alone: found.name("weekday").is_none() || found.name("weekday_lead").is_some(),
            has_year: false,
        })
    });
    let mut points: Vec<Point> = named.chain(relative).collect();
    points.sort_by_key(|point| point.mention.span.start);
    points
}

/// The word before `at`, in lower case, and where it starts.
fn word_before(text: &str, at: usize) -> (String, usize) {
    let before = text[..at].trim_end();
    let word = before
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    (word.to_lowercase(), before.len() - word.len())
}

fn open_ended(text: &str, point: &Point, now: &ZonedDateTime) -> Option<Mention> {
    let Mention { span, days, .. } = &point.mention;
    let (word, start) = word_before(text, span.start);
    let days = match word.as_str() {
        "since" | "after" => days.start..now.date().tomorrow().ok()?.max(days.end),
        "before" => LONG_AGO..days.start,
        "until" | "till" => LONG_AGO..days.end,
        _ => return None,
    };
    (!days.is_empty()).then_some(Mention {
        span: start..span.end,
        days,
        may_be_quoted: point.has_year,
    })
}

/// "between March and May", "from 3 April to 17 April"
fn between(text: &str, first: &Point, last: &Point, now: &ZonedDateTime) -> Option<Mention> {
    let (from, to) = (&first.mention, &last.mention);
    let link = text
        .get(from.span.end..to.span.start)?
        .trim()
        .to_lowercase();
    let (word, word_start) = word_before(text, from.span.start);
    let says_from = text[from.span.clone()].to_lowercase().starts_with("from");
    let start = match link.as_str() {
        "and" | "to" | "-" | "–" if word == "between" => word_start,
        "to" | "until" | "till" | "through" | "-" | "–" if says_from => from.span.start,
        "to" | "until" | "till" | "through" if word == "from" => word_start,
        _ => return None,
    };
    // An end without a year is read from where the other end lies.
    let seen_from = |mention: &Mention, day: Date| {
        let then = day.to_zoned_datetime(now.time_zone().clone()).ok()?;
        whole(&text[mention.span.clone()], &then)
    };
    let lacks_year = |point: &Point| point.mention.may_be_quoted && !point.has_year;
    let days = if lacks_year(first) {
        seen_from(from, to.days.start)?.start..to.days.end
    } else if lacks_year(last) && first.has_year {
        let year_on = from
            .days
            .start
            .checked_add(1.year())
            .ok()?
            .yesterday()
            .ok()?;
        from.days.start..seen_from(to, year_on)?.end
    } else {
        from.days.start..to.days.end
    };
    (!days.is_empty()).then_some(Mention {
        span: start..to.span.end,
        days,
        may_be_quoted: first.has_year || last.has_year,
    })
}

/// Compiled for ASCII, which takes a fraction of the time at start-up.
fn pattern(source: &str) -> Regex {
    let month = format!(
        "{}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec",
        MONTHS.join("|")
    );
    let source = source
        .replace("MONTH", &month)
        .replace("YEAR", r"(?:19|20)\d\d")
        .replace("ORDINAL", r"(?:st|nd|rd|th)?");
    Regex::new(&format!(r"(?ix-u) \b(?:{source})\b")).unwrap()
}

static RELATIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?<day>today|tonight|this\s+(?:morning|afternoon|evening)|yesterday|last\s+night)
        | (?<recent>recently|lately)
        | (?<article>the\s+)? (?<which>this|last|past) \s+
          (?:(?<count>\d{1,3}|two|three|four|five|six|few)\s+)?
          (?<unit>day|weekend|week|month|year)s? (?<of>\s+of)?
        | (?<ago>\d{1,3}|a|one|two|three|four|five|six) \s+ (?<ago_unit>day|week|month|year)s? \s+ ago
        | (?<weekday_lead>(?:last|on)\s+)? (?<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day)",
    )
});

static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?: (?<back>back\s+)? (?<lead>in|during|from|on|last|this) \s+ )? (?:the\s+)? (?:early\s+|late\s+)?
        (?: (?<iso>YEAR-\d\d-\d\d)
          | (?: (?:(?<day>\d{1,2})ORDINAL \s+ (?:of\s+)?)? (?<month>MONTH) (?:\s+(?<day_after>\d{1,2})ORDINAL\b)?
              | (?<season>spring|summer|autumn|fall|winter) )
            (?:,?\s+(?:of\s+)?(?<year>YEAR))?
          | (?<whole_year>YEAR) )",
    )
});

fn lower(found: &Captures, name: &str) -> Option<String> {
    found.name(name).map(|part| part.as_str().to_lowercase())
}

fn lasting(start: Date, length: Span) -> Option<Range<Date>> {
    Some(start..start.checked_add(length).ok()?)
}

fn relative(found: &Captures, today: Date) -> Option<Range<Date>> {
    let back = |span: Span| today.checked_sub(span).ok();
    let up_to_today = |span: Span| Some(back(span)?..today.tomorrow().ok()?);
    if let Some(day) = lower(found, "day") {
        let is_yesterday = day == "yesterday" || day.starts_with("last");
        return calendar("day", i64::from(is_yesterday), today);
    }
    if let Some(weekday) = lower(found, "weekday") {
        let mut week = (1..=7).filter_map(|count: i64| back(count.days()));
        return lasting(
            week.find(|day| day.strftime("%A").to_string().to_lowercase() == weekday)?,
            1.day(),
        );
    }
    if let Some(count) = lower(found, "ago") {
        return calendar(&lower(found, "ago_unit")?, number(&count)?, today);
    }
    if found.name("recent").is_some() {
        return up_to_today(30.days());
    }
    let unit = lower(found, "unit")?;
    let count = lower(found, "count").and_then(|word| number(&word));
    match lower(found, "which")?.as_str() {
        // "the last day of school"
        _ if found.name("of").is_some() || (unit == "day" && count.is_none()) => None,
        "this" => calendar(&unit, 0, today),
        "last" if count.is_none() && found.name("article").is_none() => calendar(&unit, 1, today),
        _ => up_to_today(span_of(&unit) * count.unwrap_or(1)),
    }
}

fn number(word: &str) -> Option<i64> {
    match word {
        "a" | "one" => Some(1),
        "two" => Some(2),
        "three" => Some(3),
        "four" | "few" => Some(4),
        "five" => Some(5),
        "six" => Some(6),
        digits => digits.parse().ok(),
    }
}

/// The calendar's day, week, month or year that lies `count` of them back.
fn calendar(unit: &str, count: i64, today: Date) -> Option<Range<Date>> {
    let day = today.checked_sub(span_of(unit) * count).ok()?;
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
}

fn span_of(unit: &str) -> Span {
    match unit {
        "day" => 1.day(),
        "week" | "weekend" => 1.week(),
        "month" => 1.month(),
        _ => 1.year(),
    }
}

fn named(found: &Captures, text: &str, now: &ZonedDateTime) -> Option<Point> {
    let span = found.get_match().range();
    if is_not_about_time(found, &text[span.end..]) {
        return None;
    }
    let has = |name| found.name(name).is_some();
    let has_day = has("day") || has("day_after") || has("iso");
    let stands_alone = match lower(found, "lead").as_deref() {
        _ if has("month") && has("year") => true,
        None => false,
        Some("on") => has_day,
        Some("last" | "this") => !has("whole_year"),
        Some(_) => true,
    };
    Some(Point {
        mention: Mention {
            span,
            days: named_days(found, now)?,
            may_be_quoted: true,
        },
        stands_alone,
        has_year: has("year") || has("whole_year") || has("iso"),
    })
}

/// "in 2024-0042", "in Spring Boot", "this may help"
fn is_not_about_time(found: &Captures, after: &str) -> bool {
    let after_sign = after.strip_prefix(['-', '.', '/', ',']).unwrap_or_default();
    let next_word = after.split_whitespace().next().unwrap_or_default();
    let is_name = next_word.len() > 1 && next_word.starts_with(char::is_uppercase);
    after_sign.starts_with(|letter: char| letter.is_ascii_digit())
        || (found.name("season").is_some() && is_name)
        || (lower(found, "lead").as_deref() == Some("this") && found[0].ends_with("may"))
}

/// Without a year, the latest such time that has begun, or after "last" and "back" has ended.
fn named_days(found: &Captures, now: &ZonedDateTime) -> Option<Range<Date>> {
    let number = |name| found.name(name)?.as_str().parse::<i16>().ok();
    if let Some(iso) = found.name("iso") {
        return lasting(iso.as_str().parse().ok()?, 1.day());
    }
    if let Some(year) = number("whole_year") {
        return lasting(Date::new(year, 1, 1).ok()?, 1.year());
    }
    let day = number("day").or(number("day_after"));
    let (month, length) = match lower(found, "season") {
        Some(season) => (season_start(&season, now), 3.months()),
        None if day.is_some() => (month(&lower(found, "month")?)?, 1.day()),
        None => (month(&lower(found, "month")?)?, 1.month()),
    };
    let in_year = |year| lasting(Date::new(year, month, day.unwrap_or(1) as i8).ok()?, length);
    if let Some(year) = number("year") {
        return in_year(year);
    }
    let must_be_over =
        found.name("back").is_some() || lower(found, "lead").as_deref() == Some("last");
    // 29 February can be eight years back.
    let mut latest_first = (0..=8).filter_map(|back| in_year(now.year() - back));
    latest_first.find(|days| now.date() >= if must_be_over { days.end } else { days.start })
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
