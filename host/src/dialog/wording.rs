//! A preview in words, for the dialog and for the receipt.

use std::collections::BTreeMap;

use super::preview::{FileEffect, Place, Preview, RecordEffect, SourceEffect, after_name};
use crate::model::{State, Time};
use crate::page::{Page, counted, say, size, some_of};

/// Above this many sources a dialog lists sessions instead.
const MOST_SOURCES: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    All,
    /// At most this many records and remaining places, and long lists of sources in groups.
    UpTo(usize),
}

impl Detail {
    fn most(self) -> usize {
        match self {
            Self::All => usize::MAX,
            Self::UpTo(most) => most,
        }
    }
}

impl Preview {
    pub fn prompt(&self) -> String {
        format!("Type {} to forget: ", self.count)
    }

    pub fn write(&self, page: &mut Page, detail: Detail) {
        self.write_sources(page, detail);
        self.write_files(page);
        page.gap();
        say!(page, "In all: {}.", self.totals());
        if self.spared > 0 {
            say!(
                page,
                "Spared, being pinned, cited by an active record or revised since: {}.",
                counted(self.spared, "source")
            );
        }
        self.write_records(page, detail);
        self.write_remaining(page, detail);
        self.write_warnings(page);
    }

    pub fn write_warnings(&self, page: &mut Page) {
        for warning in &self.warnings {
            page.gap();
            say!(page, "Warning: {warning}");
        }
    }

    /// `1 source erased, 2 records judged again (1 leaves active)`.
    pub fn totals(&self) -> String {
        let cut = self.sources.iter().filter(|source| !source.cuts.is_empty()).count();
        let judged: Vec<_> = self.records.iter().filter(|record| record.after.is_some()).collect();
        let removed = self.files.iter().filter(|file| file.removed).count();
        let parts = [
            (self.sources.len() - cut, "source", "erased"),
            (cut, "source", "cut"),
            (self.records.len() - judged.len(), "record", "erased"),
            (self.records.iter().filter(|record| record.cut).count(), "record", "cut"),
            (removed, "file", "removed"),
            (self.files.len() - removed, "file", "changed"),
            (
                judged.iter().filter(|r| !r.cut || r.after != Some(r.before)).count(),
                "record",
                "judged again",
            ),
        ];
        let parts = parts.iter().filter(|part| part.0 > 0);
        let mut parts: Vec<_> =
            parts.map(|(n, noun, verb)| format!("{} {verb}", counted(*n, noun))).collect();
        let is_active = |record: &RecordEffect| record.after == Some(State::Active);
        let leave = judged.iter().filter(|r| r.before == State::Active && !is_active(r)).count();
        let enter = judged.iter().filter(|r| r.before != State::Active && is_active(r)).count();
        if let Some(last) = parts.last_mut().filter(|_| leave + enter > 0) {
            last.push_str(&format!(" ({leave} leaving active, {enter} becoming active)"));
        }
        if parts.is_empty() && !self.names.is_empty() {
            return format!("{} in the store", counted(self.names.len(), "name"));
        }
        if parts.is_empty() { "nothing in the store".to_owned() } else { parts.join(", ") }
    }

    pub fn write_sources(&self, page: &mut Page, detail: Detail) {
        if self.sources.is_empty() {
            return;
        }
        page.gap();
        let rows: Vec<Vec<String>> = if detail != Detail::All && self.sources.len() > MOST_SOURCES {
            say!(page, "Sources, by project and session (--dry-run lists each):");
            self.session_rows()
        } else {
            say!(page, "Sources:");
            self.sources.iter().map(SourceEffect::row).collect()
        };
        page.table("  ", &rows);
    }

    pub fn write_files(&self, page: &mut Page) {
        if !self.names.is_empty() {
            page.gap();
            say!(page, "Also taken from the store: {}.", some_of(&self.names, 20));
        }
        for files in self.files.chunk_by(|a, b| a.group == b.group) {
            page.gap();
            say!(page, "Files, {} (there is no backup):", files[0].group.replace('_', " "));
            files.iter().for_each(|file| page.line(format!("  {} ({})", file.path, file.change())));
            files[0].risk.iter().for_each(|risk| say!(page, "  {risk}"));
        }
    }

    fn session_rows(&self) -> Vec<Vec<String>> {
        let mut sessions: BTreeMap<_, Vec<&SourceEffect>> = BTreeMap::new();
        for source in &self.sources {
            sessions.entry((&source.project, &source.session)).or_default().push(source);
        }
        let row =
            |((project, session), sources): ((&String, &Option<String>), Vec<&SourceEffect>)| {
                let dates = || sources.iter().filter_map(|source| source.at);
                let span = Option::zip(dates().min(), dates().max());
                vec![
                    counted(sources.len(), "source"),
                    project.clone(),
                    session.clone().unwrap_or_else(|| "no session".to_owned()),
                    span.map_or("undated".to_owned(), |(from, to)| {
                        format!("{} to {}", from.date(), to.date())
                    }),
                ]
            };
        sessions.into_iter().map(row).collect()
    }

    pub fn write_records(&self, page: &mut Page, detail: Detail) {
        if self.records.is_empty() {
            return;
        }
        page.gap();
        say!(page, "Records:");
        let rows: Vec<_> = self.records.iter().take(detail.most()).map(RecordEffect::row).collect();
        page.table("  ", &rows);
        write_more(page, self.records.len(), detail);
    }

    pub fn write_remaining(&self, page: &mut Page, detail: Detail) {
        if !self.remaining.is_empty() {
            page.gap();
            say!(page, "Remaining:");
            for Place { place, why } in self.remaining.iter().take(detail.most()) {
                say!(page, "  {place}: {why}");
            }
            write_more(page, self.remaining.len(), detail);
        }
        if !self.not_searched.is_empty() {
            page.gap();
            say!(page, "Not searched: {}.", self.not_searched.join(", "));
        }
    }
}

fn write_more(page: &mut Page, total: usize, detail: Detail) {
    if total > detail.most() {
        say!(page, "  and {} more, which a preview lists", total - detail.most());
    }
}

impl SourceEffect {
    fn row(&self) -> Vec<String> {
        let cut: u32 = self.cuts.iter().map(|span| span.end - span.start).sum();
        vec![
            self.id.to_string(),
            self.at.map_or("undated".to_owned(), Time::date),
            self.author.to_string(),
            self.project.clone(),
            self.file
                .clone()
                .or_else(|| self.session.clone())
                .unwrap_or_else(|| self.kind.to_string()),
            match cut {
                0 => size(self.bytes.into()),
                _ => format!("cut {cut} of {} B", self.bytes),
            },
        ]
    }
}

impl FileEffect {
    fn change(&self) -> String {
        match (self.matches, self.drops_reasoning) {
            _ if self.removed => "all of it".to_owned(),
            (0, true) => "reasoning dropped".to_owned(),
            (matches, true) => format!("{}, reasoning dropped", counted(matches, "match")),
            (matches, false) => counted(matches, "match"),
        }
    }
}

impl RecordEffect {
    fn row(&self) -> Vec<String> {
        let change = match self.after == Some(self.before) {
            true => format!("stays {}", self.before),
            false => format!("{} -> {}", self.before, after_name(self.after)),
        };
        let change = if self.cut { format!("cut, {change}") } else { change };
        let key = self.key.clone().unwrap_or_else(|| "null".to_owned());
        vec![self.id.to_string(), key, self.kind.to_string(), change]
    }
}
