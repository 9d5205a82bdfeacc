//! Search hits, each with the passage that matched.

use std::ops::Range;

use super::lists::state;
use super::{Show, date, key, rolled_back};
use crate::ops::search::{Found, What};
use crate::text::page::{Page, say, shorten};
use crate::text::terms::Query;

/// A passage starts about this many bytes before its first match.
const LEAD: usize = 24;

impl Show for Found {
    fn show(&self, page: &mut Page) {
        for hit in &self.hits {
            let row = match &hit.what {
                // A key is made of the record's words, so it goes only where the text does.
                What::Record(r) if hit.text.is_none() => {
                    vec![r.id.to_string(), r.kind.to_string(), state(r), r.project.clone()]
                }
                What::Record(r) => vec![
                    r.id.to_string(),
                    key(&r.key).to_owned(),
                    r.kind.to_string(),
                    state(r),
                    r.project.clone(),
                ],
                What::Source(s) => {
                    let session = s.session.clone().unwrap_or_else(|| s.kind.to_string());
                    vec![
                        s.id.to_string(),
                        date(s.at),
                        format!("{}{}", s.author, rolled_back(s)),
                        s.project.clone(),
                        session,
                    ]
                }
            };
            page.table("", &[row]);
            hit.text.iter().for_each(|text| passage(page, &self.query, text));
        }
        if self.hits.is_empty() {
            say!(page, "Nothing matches.");
        }
    }

    fn exit(&self) -> u8 {
        u8::from(self.hits.is_empty())
    }
}

/// One line of `text`, from where the matches are densest, with the matches standing out.
fn passage(page: &mut Page, query: &Query, text: &str) {
    let room = page.room(4);
    let matches = query.matches_in(text);
    let within = |from: &Range<usize>| {
        matches.partition_point(|m| m.end + LEAD <= from.start + room) as isize
            - matches.partition_point(|m| m.start < from.start) as isize
    };
    let densest =
        matches.iter().rev().max_by_key(|found| within(found)).map_or(0, |found| found.start);
    let mut start = text.floor_char_boundary(densest.saturating_sub(LEAD));
    if text.len() <= room {
        start = 0;
    } else if start > 0 {
        start += text[start..densest].find(' ').unwrap_or(0);
    }
    let lead = if start > 0 { "…" } else { "" };
    let line = shorten(&format!("{lead}{}", text[start..].trim_start()), room);
    page.push("  | ");
    let mut from = 0;
    for found in query.matches_in(&line) {
        page.push(&line[from..found.start]);
        page.strong(&line[found.clone()]);
        from = found.end;
    }
    page.line(&line[from..]);
}
