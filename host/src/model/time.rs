//! Moments, and the ways people and programs spell them.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use jiff::fmt::rfc2822;
use jiff::tz::Offset;
use jiff::{Timestamp, civil};
use regex::Regex;
use serde::{Serialize, Serializer};

/// Milliseconds since 1970, UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadTime {
    /// Day and month could be either way round, as in `01/02/2026`.
    Ambiguous,
    NoDate,
}

impl Time {
    pub fn now() -> Self {
        Self(Timestamp::now().as_millisecond())
    }

    /// Reads the usual spellings of a date or a moment. One without a zone is in UTC.
    pub fn parse(text: &str) -> Result<Self, BadTime> {
        let text = text.trim();
        let moment = iso(text)
            .or_else(|| epoch(text))
            .or_else(|| rfc2822::parse(text).ok().map(|moment| moment.timestamp()));
        Ok(Self(moment.map_or_else(|| informal(text), Ok)?.as_millisecond()))
    }

    /// A moment as [`Self::parse`] reads it, or a span back from now, such as `90d`.
    pub fn parse_or_ago(text: &str) -> Result<Self, &'static str> {
        let advice = |fault| match fault {
            BadTime::Ambiguous => {
                "the order of day and month is ambiguous; put the year first, like 2026-03-01"
            }
            BadTime::NoDate => {
                "write a date such as 2026-03-01, or a span such as 12h, 90d, 2w, 6mo or 1y"
            }
        };
        let lower = text.trim().to_lowercase();
        let (number, unit) = lower.split_at(lower.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        let hours = match unit.trim().trim_end_matches('s') {
            "h" | "hour" => 1,
            "d" | "day" => 24,
            "w" | "week" => 7 * 24,
            "mo" | "month" => 30 * 24,
            "y" | "year" => 365 * 24,
            _ => return Self::parse(text).map_err(advice),
        };
        let count: u16 =
            number.parse().map_err(|_| "a span needs a number below 65,536, as in 90d")?;
        Ok(Self(Self::now().0 - i64::from(count) * hours * 3_600_000))
    }

    /// The first moment after what [`Self::parse_or_ago`] reads, where a date is its whole day.
    pub fn parse_end(text: &str) -> Result<Self, &'static str> {
        const DAY: i64 = 24 * 3_600_000;
        let Self(start) = Self::parse_or_ago(text)?;
        Ok(Self(start + if start % DAY == 0 && !text.contains(':') { DAY } else { 1 }))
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

/// The spellings of a day, once its parts are joined by `-`.
const DAYS: &[&str] = &[
    "%Y-%m-%d", "%Y-%b-%d", "%Y-%B-%d", "%d-%m-%Y", "%d-%b-%Y", "%d-%B-%Y", "%m-%d-%Y", "%b-%d-%Y",
    "%B-%d-%Y",
];

/// Commas, weekdays and "at", which say nothing of the moment.
static FILLER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r",|\b(at|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?)\b\.?")
        .expect("a fixed pattern")
});

/// The three parts of a day, and the time of day.
static PARTS: LazyLock<Regex> = LazyLock::new(|| {
    let part = "([0-9]+|[a-z]+)(?:st|nd|rd|th)?";
    Regex::new(&format!(r"(?s)^\s*{part}[-/.\s]+{part}[-/.\s]+{part}\b\.?(\s.*|)$"))
        .expect("a fixed pattern")
});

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

/// Reads `2026/3/1 9:05` or `Sunday, March 1st, 2026 at 2:05 pm`.
fn informal(text: &str) -> Result<Timestamp, BadTime> {
    let text = text.to_ascii_lowercase();
    let text = FILLER.replace_all(&text, " ");
    let (_, [a, b, c, clock]) = PARTS.captures(&text).ok_or(BadTime::NoDate)?.extract();
    let day = format!("{a}-{b}-{c}").replace("sept-", "sep-");
    let readings: BTreeSet<civil::Date> =
        DAYS.iter().filter_map(|format| civil::Date::strptime(format, &day).ok()).collect();
    if readings.len() > 1 {
        return Err(BadTime::Ambiguous);
    }
    // `%Y` takes `26` for the year 26.
    let day = readings.first().filter(|day| day.year() >= 1000).ok_or(BadTime::NoDate)?;
    iso_clock(clock).and_then(|clock| iso(&format!("{day}T{clock}"))).ok_or(BadTime::NoDate)
}

/// Rewrites `2:05 pm UTC` in ISO 8601. No time of day is midnight.
fn iso_clock(clock: &str) -> Option<String> {
    let clock: String = clock.split_whitespace().collect();
    let clock = if clock.is_empty() { "0:00" } else { &clock };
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
    fn a_day_above_twelve_may_stand_on_either_side() {
        let days = ["22/9/2026", "9-22-2026", "Tues. Sept. 22nd 2026", "22. September 2026"];
        assert_all("2026-09-22T00:00:00Z", &days);
        assert_all("2026-08-01T00:00:00Z", &["1st August 2026", "2026 Aug 1", "Aug/1/2026"]);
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
            assert_eq!(Time::parse(text), Err(BadTime::Ambiguous), "{text}");
        }
        for text in [
            "",
            "soon",
            "2026",
            "202631",
            "Mar 1, 26",
            "Marble 1, 2026",
            "2026-02-30",
            "NaN",
            "1e99",
            "Mar 1, 2026 13:00 pm",
        ] {
            assert_eq!(Time::parse(text), Err(BadTime::NoDate), "{text}");
        }
    }
}
