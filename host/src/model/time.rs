//! Moments, and the ways people and programs spell them.

use std::fmt;

use jiff::fmt::rfc2822;
use jiff::tz::Offset;
use jiff::{Timestamp, civil};
use serde::{Serialize, Serializer};

/// Milliseconds since 1970, UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

impl Time {
    /// What [`Time::parse`] says of a date such as `01/02/2026`.
    pub const AMBIGUOUS: &str =
        "the order of day and month is ambiguous; put the year first, like 2026-03-01";

    pub fn now() -> Self {
        Self(Timestamp::now().as_millisecond())
    }

    /// Reads the usual spellings of a date or a moment. One without a zone is in UTC.
    ///
    /// The error says what is wrong without repeating the text.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        let moment = iso(text)
            .or_else(|| epoch(text))
            .or_else(|| rfc2822::parse(text).ok().map(|moment| moment.timestamp()))
            .or_else(|| iso(&respell(text)?));
        match moment {
            Some(moment) => Ok(Self(moment.as_millisecond())),
            None if year_comes_last(text) => Err(Self::AMBIGUOUS),
            None => Err("it is no date; write it like 2026-03-01 or 2026-03-01T14:05:00Z"),
        }
    }

    /// A moment as [`Self::parse`] reads it, or a span back from now, such as `90d`.
    pub fn parse_or_ago(text: &str) -> Result<Self, &'static str> {
        let lower = text.trim().to_lowercase();
        let (number, unit) = lower.split_at(lower.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        let hours = match unit.trim().trim_end_matches('s') {
            "h" | "hour" => 1,
            "d" | "day" => 24,
            "w" | "week" => 7 * 24,
            "mo" | "month" => 30 * 24,
            "y" | "year" => 365 * 24,
            _ => {
                let usage =
                    "write a date such as 2026-03-01, or a span such as 12h, 90d, 2w, 6mo or 1y";
                return Self::parse(text)
                    .map_err(|why| if why == Self::AMBIGUOUS { why } else { usage });
            }
        };
        let count: u16 =
            number.parse().map_err(|_| "a span needs a number below 65,536, as in 90d")?;
        Ok(Self(Self::now().0 - i64::from(count) * hours * 3_600_000))
    }

    /// `2026-03-01`, in UTC.
    pub fn date(self) -> String {
        self.timestamp().strftime("%F").to_string()
    }

    /// `2026-03-01 14:05`, in UTC.
    pub fn minute(self) -> String {
        self.timestamp().strftime("%F %R").to_string()
    }

    fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or(Timestamp::UNIX_EPOCH)
    }
}

/// With three decimals or none, so that the usual spellings come back as they were given.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if self.0 % 1000 == 0 { 0 } else { 3 };
        write!(f, "{:.decimals$}", self.timestamp())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

fn iso(text: &str) -> Option<Timestamp> {
    let in_utc = || Offset::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
    text.parse().ok().or_else(in_utc)
}

/// Seconds or milliseconds, told apart by size. Shorter numbers are more likely a year or a slip.
fn epoch(text: &str) -> Option<Timestamp> {
    let number: f64 = text.parse().ok()?;
    let milliseconds = match number {
        1e8..1e11 => number * 1000.0,
        1e11..1e14 => number,
        _ => return None,
    };
    Timestamp::from_millisecond(milliseconds.round() as i64).ok()
}

/// Rewrites `2026/3/1 9:05` or `Sunday, March 1st, 2026 at 2:05 pm` in ISO 8601.
fn respell(text: &str) -> Option<String> {
    let text = text.to_ascii_lowercase().replace(',', " ");
    let words: Vec<&str> = text
        .split_whitespace()
        .filter(|word| *word != "at" && position(WEEKDAYS, word).is_none())
        .collect();
    let (first, rest) = words.split_first()?;
    let parts: Vec<&str> = first.split(['/', '.', '-']).collect();
    let (date, clock) = match parts.as_slice() {
        [_, _, _] => (parts.as_slice(), rest),
        _ => words.split_at_checked(3)?,
    };
    let named = |word| position(MONTHS, word).map(|index| index + 1);
    let (year, month, day) = match *date {
        [year, month, day] if year.len() == 4 && is_number(year) => {
            (year, named(month).or_else(|| month.parse().ok())?, day)
        }
        [month, day, year] if named(month).is_some() => (year, named(month)?, day),
        [day, month, year] if named(month).is_some() => (year, named(month)?, day),
        // With numbers alone, only one above 12 tells the day from the month.
        [a, b, year] if year.len() == 4 => {
            match (a.parse::<usize>().ok()?, b.parse::<usize>().ok()?) {
                (13.., month) => (year, month, a),
                (month, 13..) => (year, month, b),
                _ => return None,
            }
        }
        _ => return None,
    };
    let day = ["st", "nd", "rd", "th", "."].iter().find_map(|s| day.strip_suffix(s)).unwrap_or(day);
    let clock = if clock.is_empty() { "00:00".to_owned() } else { respell_clock(&clock.concat())? };
    Some(format!("{year}-{month:02}-{day:0>2}T{clock}"))
}

fn respell_clock(clock: &str) -> Option<String> {
    let (hour, rest) = clock.split_once(':')?;
    let hour: u8 = hour.parse().ok()?;
    let hour = match (rest.contains("am"), rest.contains("pm")) {
        (false, false) => hour,
        _ if hour > 12 => return None,
        (_, afternoon) => hour % 12 + if afternoon { 12 } else { 0 },
    };
    let rest = ["am", "pm", "utc", "gmt"].iter().fold(rest.to_owned(), |s, w| s.replace(w, ""));
    Some(format!("{hour:02}:{rest}"))
}

/// Which of `names` the word spells, in full or cut to three letters or more.
fn position(names: &str, word: &str) -> Option<usize> {
    let word = word.trim_end_matches('.');
    names.split(' ').position(|name| word.len() >= 3 && name.starts_with(word))
}

fn year_comes_last(text: &str) -> bool {
    let date = text.split([' ', ',', 'T']).next().unwrap_or_default();
    let parts: Vec<&str> = date.split(['/', '.', '-']).collect();
    parts.len() == 3 && parts[0].len() <= 2 && parts.iter().all(|part| is_number(part))
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(moment: &str, spellings: &[&str]) {
        for spelling in spellings {
            let read = Time::parse(spelling).map(|time| time.to_string());
            assert_eq!(read.as_deref(), Ok(moment), "{spelling}");
        }
    }

    #[test]
    fn spellings_of_a_day() {
        let days = "2026-03-01|2026/03/01|2026.3.1|20260301|1 March 2026|Mar 1, 2026|01-MAR-2026|\
                    Sunday, March 1st, 2026|1772323200|1772323200000| 1772323200.0 ";
        assert_all("2026-03-01T00:00:00Z", &days.split('|').collect::<Vec<_>>());
    }

    #[test]
    fn a_fraction_keeps_three_decimals() {
        assert_all("2026-03-01T14:05:00.620Z", &["2026-03-01T14:05:00.62Z", "1772373900620"]);
    }

    #[test]
    fn spellings_of_a_moment() {
        assert_all(
            "2026-03-01T14:05:00Z",
            &[
                "2026-03-01T14:05:00.000Z",
                "2026-03-01t15:05:00+01:00",
                "2026-03-01 14:05",
                "2026-03-01 14:05:00 UTC",
                "2026-03-01 15:05:00 +0100",
                "2026/03/01 9:05 -05:00",
                "Sun, 01 Mar 2026 09:05:00 -0500",
                "Mar 1, 2026 at 2:05 PM",
            ],
        );
    }

    #[test]
    fn refusals_name_their_cause() {
        for text in ["01/02/2026", "1.2.26", "01-02-2026 10:00"] {
            assert_eq!(Time::parse(text), Err(Time::AMBIGUOUS), "{text}");
        }
        for text in ["", "soon", "2026", "2026-02-30", "NaN", "1e99", "Mar 1, 2026 13:00 pm"] {
            assert!(Time::parse(text).unwrap_err().starts_with("it is no date"), "{text}");
        }
    }
}
