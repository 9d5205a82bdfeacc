//! Search hits, each with the passage that matched.

use std::ops::Range;

use super::lists::state;
use super::{Show, date, key, quoted_row, rolled_back};
use crate::model::SourceKind;
use crate::ops::search::{Found, Overturned, What};
use crate::text::page::{Page, say, shorten};
use crate::text::terms::Query;

/// A passage starts about this many bytes before its first match.
const LEAD: usize = 24;

impl Show for Found {
    fn next(&self, is_terminal: bool) -> Option<&'static str> {
        is_terminal.then_some(match self.hits.is_empty() {
            true => "try other words. `efface status` shows what is stored.",
            false => {
                "`efface read REF --context 2` shows one in its conversation, and `efface forget REF` erases it."
            }
        })
    }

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
                    let by =
                        if s.kind == SourceKind::Action { s.kind.name() } else { s.author.name() };
                    vec![
                        s.id.to_string(),
                        date(s.at),
                        format!("{by}{}", rolled_back(s)),
                        s.project.clone(),
                        session,
                    ]
                }
            };
            page.table("", &[row]);
            match &hit.what {
                What::Source(s) if s.kind == SourceKind::Action => {
                    let lines = hit.text.iter().flat_map(|text| text.lines());
                    let (first, rest) = (lines.clone().take(1), lines.skip(1));
                    let matching = rest.filter(|line| !self.query.matches_in(line).is_empty());
                    first
                        .chain(matching.take(2))
                        .for_each(|line| passage(page, &self.query, line, 0));
                }
                _ => hit.text.iter().for_each(|text| passage(page, &self.query, text, hit.closest)),
            }
            hit.why.iter().for_each(|why| quoted_row(page, " ", &format!("Why: {why}")));
            hit.overturned
                .iter()
                .for_each(|it| page.line(format!("  {}", shorten(&overturned(it), page.room(2)))));
        }
        if self.hits.is_empty() {
            say!(page, "Nothing matches.");
        }
    }

    fn exit(&self) -> u8 {
        u8::from(self.hits.is_empty())
    }
}

/// It begins with the ref of the record whose words it has.
pub(super) fn overturned(Overturned { record, by }: &Overturned) -> String {
    let Some(by) = by else { return format!("{record} was withdrawn") };
    let words =
        by.text.as_ref().map_or(String::new(), |text| format!(": {}: {text}", key(&by.key)));
    format!("{} overturned {record} on {}{words}", by.id, by.at.date())
}

/// One line of `text`, from where the matches are densest or else from `start`, with the matches
/// standing out.
fn passage(page: &mut Page, query: &Query, text: &str, start: usize) {
    let room = page.room(4);
    let matches = query.matches_in(text);
    let within = |from: &Range<usize>| {
        matches.partition_point(|m| m.end + LEAD <= from.start + room) as isize
            - matches.partition_point(|m| m.start < from.start) as isize
    };
    let start = match matches.iter().rev().max_by_key(|found| within(found)) {
        _ if text.len() <= room => 0,
        Some(densest) if densest.start > LEAD => {
            let start = text.floor_char_boundary(densest.start - LEAD);
            start + text[start..densest.start].find(' ').unwrap_or(0)
        }
        Some(_) => 0,
        None => text.floor_char_boundary(start),
    };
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
