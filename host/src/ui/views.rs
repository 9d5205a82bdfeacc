//! What each screen of the browser lists, from the operations that the command line calls.

use super::list::Row;
use super::marks::Mark;
use crate::meaning::Vector;
use crate::model::error::Result;
use crate::model::{
    GLOBAL, Project, RecordId, Ref, Scope, SourceId, SourceKind, Time, project_name,
};
use crate::ops::places::Grants;
use crate::ops::read::{Around, Read, RecordRead};
use crate::ops::search::{Request, What};
use crate::ops::{self, Context};
use crate::render;
use crate::store::{Record, Source};
use crate::text::page::{counted, some_of};

const SESSIONS: u32 = 100;
const HITS: u32 = 50;
const LOG_ROWS: u32 = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum View {
    Projects,
    /// A project's identity, and how many of its sessions.
    Sessions(String, u32),
    /// The session of this source.
    Conversation(SourceId),
    Search(String),
    Records,
    Record(RecordId),
    /// Whether in the agents' files too.
    Leaks(bool),
    Log,
    Receipt(String),
}

/// What can be done with a row.
#[derive(Clone, Default)]
pub struct Link {
    pub mark: Option<Mark>,
    pub opens: Option<View>,
}

#[derive(Default)]
pub struct Loaded {
    pub title: String,
    pub rows: Vec<(Row, Link)>,
    pub selected: usize,
}

impl View {
    pub fn load(
        &self,
        context: &Context,
        encode: impl FnOnce(&str) -> Option<Vector>,
    ) -> Result<Loaded> {
        let mut selected = 0;
        let (title, rows) = match self {
            Self::Projects => ("Projects".to_owned(), projects(context)?),
            Self::Sessions(identity, most) => {
                (format!("Sessions of {identity}"), sessions(context, identity, *most)?)
            }
            Self::Conversation(id) => {
                let around = Around { turns: u32::MAX, actions: true };
                let mut rows = Vec::new();
                let mut title = "Source".to_owned();
                for item in ops::read::read(context, &[id.to_string()], around)?.items {
                    let Read::Source(read) = item else { continue };
                    if read.source.id == *id {
                        selected = rows.len();
                        read.source
                            .session
                            .iter()
                            .for_each(|name| title = format!("Session {name}"));
                    }
                    let (row, link) = source(&read.source, read.text);
                    rows.push((row, Link { opens: None, ..link }));
                }
                (title, rows)
            }
            Self::Search(query) => {
                let request = Request { query, all: true, limit: HITS, ..Request::default() };
                let found = ops::search::search_with(context, &request, encode)?;
                let row = |hit: ops::search::Hit| match hit.what {
                    What::Record(own) => record(&own),
                    What::Source(own) => {
                        let (mut row, link) = source(&own, hit.text.unwrap_or_default());
                        row.head.extend(hit.overturned.map(|_| "  overturned"));
                        (row, link)
                    }
                };
                (counted(found.hits.len(), "hit"), found.hits.into_iter().map(row).collect())
            }
            Self::Records => {
                let records = ops::list::records(context, &ops::list::Filter::default())?.records;
                ("Records and memories".to_owned(), records.iter().rev().map(record).collect())
            }
            Self::Record(id) => {
                let read =
                    ops::read::read(context, &[id.to_string()], Around::default())?.items.pop();
                let rows = if let Some(Read::Record(read)) = read {
                    evidence_and_chain(&read)
                } else {
                    Vec::new()
                };
                (format!("Record {id}"), rows)
            }
            Self::Leaks(agents) => {
                let grants = Grants { agents: *agents, ..Grants::default() }.for_words()?;
                let leaks = ops::leaks::leaks(&context.store, &grants)?;
                let row = |leak: &ops::leaks::Leak| {
                    let mark = Some(Mark::Leak(leak.value.clone(), leaks.logins.clone()));
                    (
                        Row::markable(leak.heading(), leak.places().join("\n")),
                        Link { mark, opens: None },
                    )
                };
                let place = if *agents {
                    "the store and the agents' files"
                } else {
                    "the store alone; g adds the agents' files"
                };
                (
                    format!("Secrets of known shapes in {place}"),
                    leaks.secrets.iter().map(row).collect(),
                )
            }
            Self::Log => {
                let row = |row: crate::store::LogRow| {
                    let head = format!(
                        "{}  {}  {}  {}",
                        row.id,
                        row.at.minute(),
                        row.operation,
                        some_of(&row.refs, 5)
                    );
                    (Row::plain(head, row.reason.unwrap_or_default()), Link::default())
                };
                (
                    "Log".to_owned(),
                    ops::log::log(context, LOG_ROWS)?.entries.into_iter().rev().map(row).collect(),
                )
            }
            Self::Receipt(text) => (
                "Receipt".to_owned(),
                vec![(Row::plain("What is gone, and what is not", text), Link::default())],
            ),
        };
        Ok(Loaded { title, rows, selected })
    }

    /// The messages of each of the last `weeks`, if it has a chart.
    pub fn activity(&self, context: &Context, weeks: u32) -> Result<Option<(Time, Vec<u64>)>> {
        let scope = match self {
            Self::Projects => context.scope()?,
            Self::Sessions(identity, _) => scope_of(context, identity)?,
            _ => return Ok(None),
        };
        context.store.weekly_activity(scope, weeks)
    }
}

fn scope_of(context: &Context, identity: &str) -> Result<Scope> {
    Context { project: Project::named(identity), confined: true, ..context.clone() }.scope()
}

fn day(at: Option<Time>) -> String {
    at.map_or("undated".to_owned(), Time::date)
}

fn projects(context: &Context) -> Result<Vec<(Row, Link)>> {
    let row = |(identity, first, last): (String, _, _)| {
        let head = format!("{}  {} to {}", project_name(&identity), day(first), day(last));
        let opens = if identity == GLOBAL {
            View::Records
        } else {
            View::Sessions(identity.clone(), SESSIONS)
        };
        (
            Row::markable(head, &identity),
            Link { mark: Some(Mark::Project(identity)), opens: Some(opens) },
        )
    };
    Ok(context.store.project_spans(context.scope()?)?.into_iter().map(row).collect())
}

fn sessions(context: &Context, identity: &str, most: u32) -> Result<Vec<(Row, Link)>> {
    let (store, scope) = (&context.store, scope_of(context, identity)?);
    let mut rows = Vec::new();
    for summary in store.read(|| ops::recent::summaries(store, scope, most, |_| true))? {
        let (head, first) = (render::recent::heading(&summary), summary.first_prompt);
        let opens = first.as_ref().map(|quote| View::Conversation(quote.id));
        let link = Link { mark: Some(Mark::Session(summary.session)), opens };
        rows.push((Row::markable(head, first.map(|quote| quote.text).unwrap_or_default()), link));
    }
    if rows.len() == most as usize {
        let opens = Some(View::Sessions(identity.to_owned(), most.saturating_mul(10)));
        rows.push((Row::plain("Older sessions…", ""), Link { mark: None, opens }));
    }
    Ok(rows)
}

fn source(source: &Source, text: String) -> (Row, Link) {
    let by = if source.kind == SourceKind::SessionMessage {
        source.author.name()
    } else {
        source.kind.name()
    };
    let at = source.at.map_or("undated".to_owned(), Time::minute);
    let row = Row::markable(format!("{}  {at}  {by}  {}", source.id, source.project), text);
    (
        row,
        Link {
            mark: Some(Mark::Item(Ref::Source(source.id))),
            opens: Some(View::Conversation(source.id)),
        },
    )
}

fn record(record: &Record) -> (Row, Link) {
    let Record { id, key, kind, project, .. } = record;
    let head = format!(
        "{id}  {}  {kind}  {}  {project}",
        key.as_deref().unwrap_or_default(),
        render::lists::state(record)
    );
    (
        Row::markable(head, &record.text),
        Link { mark: Some(Mark::Item(Ref::Record(*id))), opens: Some(View::Record(*id)) },
    )
}

fn evidence_and_chain(read: &RecordRead) -> Vec<(Row, Link)> {
    let (mut own, link) = record(&read.record);
    own.text.extend(read.why.iter().map(|why| format!("\nWhy: {why}")));
    let mut rows = vec![(own, Link { opens: None, ..link })];
    let options = read
        .options
        .iter()
        .flat_map(|option| &option.evidence)
        .map(|quoted| ("On an option", quoted));
    let lists =
        [("Evidence", &read.evidence), ("Adoption", &read.adoption), ("Reason", &read.reasons)];
    for (label, quoted) in lists
        .into_iter()
        .flat_map(|(label, list)| list.iter().map(move |it| (label, it)))
        .chain(options)
    {
        let (id, head) = (quoted.source, format!("{label}: {}", quoted.source));
        rows.push(match &quoted.quote {
            Some(quote) => {
                let link = Link {
                    mark: Some(Mark::Item(Ref::Source(id))),
                    opens: Some(View::Conversation(id)),
                };
                (Row::markable(head, quote), link)
            }
            None => (Row::plain(format!("{head}, forgotten"), ""), Link::default()),
        });
    }
    for (label, chain) in [("Replaces", &read.predecessors), ("Followed by", &read.successors)] {
        rows.extend(
            chain
                .iter()
                .map(record)
                .map(|(row, link)| (Row { head: format!("{label}: {}", row.head), ..row }, link)),
        );
    }
    rows
}
