//! Source lines: JSON Lines that any other producer can write.

use std::borrow::Cow;

use crate::agents::transcripts::{Arrival, Damage, Dialect, Entry, Place};
use crate::model::{Author, BadTime, Item, Origin, SourceKind, Time};
use crate::text::json::Object;

const FIELDS: [&str; 7] = ["id", "text", "kind", "author", "association", "session", "at"];

pub const INCOMPLETE: Damage = "`id` or `text` is missing; a source line needs both";
const BAD_ID: Damage = "`id` is missing or empty; it must be a string or a number";
const BAD_TEXT: Damage = "`text` is missing or empty; it must be a string";
const BAD_KIND: Damage = "`kind` must be one of: session_message, note, pr_body, pr_comment, \
    review, review_comment, issue_body, issue_comment, commit_message, pr_event, file_excerpt";
const BAD_AUTHOR: Damage = "`author` must be one of: owner, assistant, person, bot";
const BAD_ASSOCIATION: Damage = "`association` must be a string, such as MEMBER";
const BAD_SESSION: Damage = "`session` must be a string or a number";
const BAD_DATE: Damage = "`at` is no date; write it like 2026-03-01 or 2026-03-01T14:05:00Z, or \
    in seconds or milliseconds since 1970";
const AMBIGUOUS_DATE: Damage =
    "the order of day and month in `at` is ambiguous; put the year first, like 2026-03-01";

/// With just one of `id` and `text`, a foreign field marks another kind of file, such as an
/// agent's prompt history.
pub fn shows(line: &Object) -> bool {
    let is_field = |name: &str| FIELDS.iter().any(|field| field.eq_ignore_ascii_case(name));
    match (line.get_any_case("id"), line.get_any_case("text")) {
        (Some(_), Some(_)) => true,
        (None, None) => false,
        _ => line.names().all(is_field),
    }
}

pub struct SourceLines {
    project: String,
}

impl SourceLines {
    pub fn new(project: &str) -> Self {
        Self { project: project.to_owned() }
    }
}

impl Dialect for SourceLines {
    fn read(&mut self, line: &Object, _: Place) -> Result<Option<Entry>, Damage> {
        let id = field(line, "id", BAD_ID)?.ok_or(BAD_ID)?;
        let text = field(line, "text", BAD_TEXT)?.ok_or(BAD_TEXT)?;
        let kind = field(line, "kind", BAD_KIND)?;
        let author = field(line, "author", BAD_AUTHOR)?;
        let at = field(line, "at", BAD_DATE)?.map(|at| Time::parse(&at)).transpose();
        let item = Item {
            origin: Origin::source_line(&self.project, &id),
            id: Some(id),
            kind: kind.map_or(Ok(SourceKind::Note), |kind| kind.parse()).or(Err(BAD_KIND))?,
            author: author.map_or(Ok(Author::Owner), |name| name.parse()).or(Err(BAD_AUTHOR))?,
            association: field(line, "association", BAD_ASSOCIATION)?,
            session: field(line, "session", BAD_SESSION)?,
            at: at.map_err(|fault| match fault {
                BadTime::Ambiguous => AMBIGUOUS_DATE,
                BadTime::NoDate => BAD_DATE,
            })?,
            text,
        };
        Ok(Some(Entry::Said(item, Box::default(), Arrival::Turn)))
    }
}

/// A blank value counts as absent, since that is how a spreadsheet writes one.
fn field(line: &Object, name: &str, why: Damage) -> Result<Option<String>, Damage> {
    let value = line.get_any_case(name).map(|value| value.scalar().ok_or(why)).transpose()?;
    Ok(value.filter(|text| !text.trim().is_empty()).map(Cow::into_owned))
}
