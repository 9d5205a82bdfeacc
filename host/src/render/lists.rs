//! Lists, and the store's status.

use super::{Show, date, key, quoted_row};
use crate::model::SourceId;
use crate::ops::list::{Holdings, Records, Sources};
use crate::ops::status::{Status, Unfinished};
use crate::store::{Forgets, Holding, Record, Source};
use crate::text::page::{Page, counted, say, shorten, size};

impl Show for Records {
    fn show(&self, page: &mut Page) {
        let row = |record: &Record| {
            let (key, text) = (key(&record.key).to_owned(), shorten(&record.text, 200));
            let words = [key, text].into_iter().filter(|_| !self.no_text);
            [record.id.to_string(), state(record), record.kind.to_string()]
                .into_iter()
                .chain(words)
                .collect()
        };
        page.table("", &self.records.iter().map(row).collect::<Vec<_>>());
        if self.records.is_empty() {
            say!(page, "No records. --sources lists what was said.");
        }
    }
}

pub fn state(record: &Record) -> String {
    let flags = [
        (record.quarantined, ", quarantined"),
        (record.retired, ", retired"),
        (record.pinned, ", pinned"),
    ];
    flags.iter().filter(|flag| flag.0).fold(record.state.to_string(), |text, flag| text + flag.1)
}

impl Show for Sources {
    fn show(&self, page: &mut Page) {
        let row = |source: &Source| {
            vec![
                source.id.to_string(),
                date(source.at),
                source.author.to_string(),
                source.project.clone(),
                source.session.clone().unwrap_or_else(|| source.kind.to_string()),
                size(source.bytes.into()),
            ]
        };
        let starts = self.sources.iter().zip(&self.starts).map(|(it, start)| (it.id, &**start));
        table_with_quotes(page, self.sources.iter().map(row).collect(), starts.map(Some));
        if self.sources.is_empty() {
            say!(page, "No sources.");
        }
    }
}

impl Show for Holdings {
    fn show(&self, page: &mut Page) {
        match self {
            Self::Projects(projects) if projects.is_empty() => say!(page, "No projects."),
            Self::Projects(projects) => self::projects(page, projects),
            Self::Sessions(sessions) if sessions.is_empty() => say!(page, "No sessions."),
            Self::Sessions(sessions) => {
                // The start of a UUID stands for it, and leaves room for the dates.
                let is_narrow = page.room(0) < 100;
                let row = |held: &Holding| {
                    let mut session = held.session.clone().unwrap_or_default();
                    if is_narrow && held.agent.is_some() && session.len() == 36 {
                        session.truncate(session.floor_char_boundary(18));
                    }
                    vec![
                        session,
                        held.project.clone(),
                        held.sources.to_string(),
                        date(held.first),
                        date(held.last),
                    ]
                };
                let heads = ["SESSION", "PROJECT", "SOURCES", "FIRST", "LAST"].map(String::from);
                let rows = [heads.to_vec()].into_iter().chain(sessions.iter().map(row)).collect();
                let openings = sessions
                    .iter()
                    .map(|held| held.opening.as_ref().map(|(id, text)| (*id, &**text)));
                table_with_quotes(page, rows, [None].into_iter().chain(openings));
            }
        }
    }
}

/// Under each row stands the start of its text, if it has one.
fn table_with_quotes<'a>(
    page: &mut Page,
    rows: Vec<Vec<String>>,
    mut quotes: impl Iterator<Item = Option<(SourceId, &'a str)>>,
) {
    for line in page.aligned("", &rows) {
        page.line(&line);
        match quotes.next().flatten() {
            Some((id, text)) if line.starts_with(&format!("{id} ")) => quoted_row(page, " ", text),
            Some((id, text)) => quoted_row(page, &format!("  {id} "), text),
            None => {}
        }
    }
}

/// A short name that two projects share is no use with `--project`, so those show in full.
pub(super) fn projects(page: &mut Page, projects: &[Holding]) {
    let has_records = projects.iter().any(|held| held.records.is_some());
    let row = |held: &Holding| {
        let is_shared = projects.iter().filter(|other| other.project == held.project).count() > 1;
        let name = if is_shared { &held.identity } else { &held.project };
        let counts = [held.sessions, Some(held.sources), held.records]
            .map(|n| n.map_or(String::new(), |n| n.to_string()));
        [
            vec![name.clone()],
            counts.to_vec(),
            vec![size(held.bytes), date(held.first), date(held.last)],
        ]
        .concat()
    };
    let heads = [
        "PROJECT",
        "SESSIONS",
        "SOURCES",
        if has_records { "RECORDS" } else { "" },
        "SIZE",
        "FIRST",
        "LAST",
    ];
    headed(page, &heads, projects.iter().map(row));
}

fn headed(page: &mut Page, heads: &[&str], rows: impl Iterator<Item = Vec<String>>) {
    let heads = heads.iter().map(ToString::to_string).collect();
    page.table("", &std::iter::once(heads).chain(rows).collect::<Vec<_>>());
}

impl Show for Status {
    fn next(&self, is_terminal: bool) -> Option<&'static str> {
        is_terminal.then_some("`efface ui` browses it all, and `efface doctor` checks it.")
    }

    fn show(&self, page: &mut Page) {
        page.line(format!("Store:      {}", self.store));
        page.line(format!("Writing to: {}", self.project));
        page.line(format!(
            "Sources:    {}, in {}",
            self.sources,
            counted(self.projects, "project")
        ));
        if self.actions > 0 {
            page.line(format!("Actions:    {}", self.actions));
        }
        page.line(format!("Records:    {}, {} active", self.records, self.active));
        let Forgets { erased, cuts, files, .. } = self.forgets;
        let (cuts, files) = (counted(cuts, "cut"), counted(files, "file"));
        let kinds = format!(" ({erased} erased whole, {cuts}, {files} changed)");
        let is_plain = self.forgotten == erased && self.forgets.files == 0;
        page.line(format!("Forgotten:  {}{}", self.forgotten, if is_plain { "" } else { &kinds }));
        for exclusion in &self.excluded {
            page.line(format!("Excluded:   {}", super::exclude::name(exclusion)));
        }
        self.privacy.lines().iter().for_each(|line| page.line(line));
        if let Some(doubt) = &self.doubtful_exclusion {
            page.gap();
            page.line(doubt);
        }
        super::project::show_doubts(page, &self.doubts);
        for Unfinished { detail, next } in &self.unfinished {
            page.gap();
            say!(page, "Warning: {detail}. {next}");
        }
        if !self.cleared {
            page.gap();
            say!(
                page,
                "Clearing is unfinished: forgotten bytes are still in the store's files. Close the program \
                 that is reading the store, and run this again."
            );
        }
    }
}
