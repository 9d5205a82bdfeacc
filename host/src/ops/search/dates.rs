//! The time that a query names.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::Date;

use crate::model::Time;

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
const DAY: i64 = 24 * 3_600_000;

#[derive(Debug, PartialEq, Eq)]
pub enum Named {
    Calendar { year: Option<i16>, month: i8, day: Option<i8> },
    Span(Range<Time>),
}

impl Named {
    pub fn in_query(query: &str, now: Time) -> Option<Self> {
        let lower = query.to_lowercase();
        let words = Vec::from_iter(
            lower.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|it| !it.is_empty()),
        );
        let back =
            |from: i64, to: i64| Self::Span(Time(now.0 - from * DAY)..Time(now.0 - to * DAY + 1));
        (0..words.len()).find_map(|at| match &words[at..] {
            ["today", ..] => Some(back(1, 0)),
            ["yesterday", ..] => Some(back(2, 0)),
            ["last" | "this", "week", ..] => Some(back(14, 0)),
            [word, ..] if word.len() == 10 && word.starts_with(['1', '2']) => {
                let date: Date = word.parse().ok()?;
                Some(Self::Calendar {
                    year: Some(date.year()),
                    month: date.month(),
                    day: Some(date.day()),
                })
            }
            _ => Self::month_at(&words, at, query),
        })
    }

    fn month_at(words: &[&str], at: usize, query: &str) -> Option<Self> {
        let word = words[at];
        let month = MONTHS.iter().position(|name| word.len() >= 3 && name.starts_with(word))?;
        let number =
            |at: usize| words.get(at)?.trim_end_matches(char::is_alphabetic).parse::<i16>().ok();
        let before = if words.get(at.wrapping_sub(1)) == Some(&"of") { 2 } else { 1 };
        let day = [at + 1, at.wrapping_sub(before)]
            .into_iter()
            .filter_map(number)
            .find(|day| (1..=31).contains(day));
        let year = [at + 1, at + 2].into_iter().filter_map(number).find(|year| *year >= 1970);
        // `may` and `dec` are other words too.
        let is_plain = word == MONTHS[month] && (word != "may" || query.contains(" May"));
        (is_plain || day.or(year).is_some()).then(|| Self::Calendar {
            year,
            month: month as i8 + 1,
            day: day.map(|day| day as i8),
        })
    }

    /// People tell of a day in the week after it.
    pub fn holds(&self, at: Time) -> bool {
        let (year, month, day) = match self {
            Self::Span(span) => return span.contains(&at),
            Self::Calendar { year, month, day } => (*year, *month, *day),
        };
        let Ok(said) = at.date().parse::<Date>() else { return false };
        (-7..=1).map(|days| said.saturating_add(days.days())).any(|date| {
            date.month() == month
                && year.is_none_or(|year| year == date.year())
                && day.is_none_or(|day| day == date.day())
        })
    }
}

#[test]
fn a_date_is_read_as_people_write_it() {
    let named = |query| Named::in_query(query, Time(100 * DAY));
    let fourth = Named::Calendar { year: Some(2026), month: 3, day: Some(4) };
    for query in ["on March 4th, 2026?", "the 4th of mar 2026", "since 2026-03-04"] {
        assert_eq!(named(query).as_ref(), Some(&fourth), "{query}");
    }
    assert_eq!(named("it may fail to dec the counter"), None);
    let holds = |date| fourth.holds(Time::parse(date).unwrap());
    assert_eq!(
        ["2026-03-02", "2026-03-03", "2026-03-11", "2026-03-12"].map(holds),
        [false, true, true, false]
    );
    assert!(named("yesterday's fix").unwrap().holds(Time(99 * DAY)));
}
