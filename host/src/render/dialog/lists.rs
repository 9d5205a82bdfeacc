//! A preview in words: its totals, and its lists in full.

use std::collections::{BTreeMap, HashMap};

use crate::model::Time;
use crate::ops::forget::preview::{
    FileEffect, Place, Preview, RecordEffect, SourceEffect, after_name,
};
use crate::text::page::{Page, counted, say, size, some_of};

const READ_OR_WRITTEN: &str = "An agent's tools may have read the words from these files, or written \
    them there. They were not searched, and while one has the words the agent can copy them again:";

/// Above this many sources a dialog lists sessions instead.
pub(super) const MOST_SOURCES: usize = 1000;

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

    /// Every list, without the totals.
    pub fn write(&self, page: &mut Page, detail: Detail) {
        self.write_sources(page, detail);
        self.write_spared(page);
        page.gap();
        self.write_names(page, detail.most());
        page.gap();
        self.write_records(page, detail);
        self.write_files(page);
        page.gap();
        self.write_pieces(page, detail.most());
        self.write_remaining(page, detail);
        write_warnings(page, &self.warnings);
    }

    pub(super) fn write_spared(&self, page: &mut Page) {
        if self.spared > 0 {
            let spared = counted(self.spared, "source");
            say!(
                page,
                "Spared, being pinned, cited by an active record or revised since: {spared}."
            );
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
        let leave = judged.iter().filter(|record| record.leaves_active()).count();
        let enter = judged.iter().filter(|record| record.becomes_active()).count();
        if let Some(last) = parts.last_mut().filter(|_| leave + enter > 0) {
            last.push_str(&format!(" ({leave} leaving active, {enter} becoming active)"));
        }
        if parts.is_empty() && !self.names.is_empty() {
            parts.push(format!("{} in the store", counted(self.names.len(), "name")));
        }
        parts.extend(parts.is_empty().then(|| "nothing in the store".to_owned()));
        parts.extend(
            (self.keep_out > 0).then(|| "and the words are kept out from now on".to_owned()),
        );
        parts.join(", ")
    }

    fn write_sources(&self, page: &mut Page, detail: Detail) {
        if self.sources.is_empty() {
            return;
        }
        page.gap();
        let rows: Vec<Vec<String>> = if detail != Detail::All && self.sources.len() > MOST_SOURCES {
            say!(page, "Sources, by project and session (--dry-run lists each):");
            self.session_rows()
        } else {
            say!(page, "Sources ({}):", self.sources.len());
            self.sources.iter().map(SourceEffect::row).collect()
        };
        page.table("  ", &rows);
    }

    pub(super) fn write_names(&self, page: &mut Page, most: usize) {
        if !self.names.is_empty() {
            say!(page, "Also taken from the store: {}.", some_of(&self.names, most));
        }
    }

    fn write_files(&self, page: &mut Page) {
        for files in self.files.chunk_by(|a, b| (a.program, a.group) == (b.program, b.group)) {
            page.gap();
            let of = files[0].program.map(|title| format!(" of {title}")).unwrap_or_default();
            say!(page, "Files{of}, {} (there is no backup):", files[0].group.replace('_', " "));
            files.iter().for_each(|file| page.line(format!("  {} ({})", file.path, file.change())));
            if let Some(risk) = files[0].risk {
                say!(page, "  {risk} To leave one alone, answer no and add --skip PATH.");
            }
        }
    }

    /// The owner did not type these, and so is told where they are.
    pub(super) fn write_pieces(&self, page: &mut Page, most: usize) {
        let sources = self.sources.iter().map(|source| (source.id.to_string(), source.pieces));
        let name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
        let files = self.files.iter().map(|file| (name(&file.path), file.pieces));
        let (places, counts): (Vec<_>, Vec<_>) = sources.chain(files).filter(|at| at.1 > 0).unzip();
        if !places.is_empty() {
            let (count, places) = (counts.iter().sum::<u64>(), some_of(places, most));
            say!(
                page,
                "Pieces (the words cut short or broken up): {}, in {places}.",
                counted(count, "match")
            );
        }
    }

    pub(super) fn session_rows(&self) -> Vec<Vec<String>> {
        let mut sessions: BTreeMap<_, Vec<&SourceEffect>> = BTreeMap::new();
        for source in &self.sources {
            sessions.entry((&source.project, &source.session)).or_default().push(source);
        }
        let row =
            |((project, session), sources): ((&String, &Option<String>), Vec<&SourceEffect>)| {
                vec![
                    counted(sources.len(), "source"),
                    project.clone(),
                    session.clone().unwrap_or_else(|| "no session".to_owned()),
                    dates(sources.iter().copied()),
                ]
            };
        sessions.into_iter().map(row).collect()
    }

    pub(super) fn write_records(&self, page: &mut Page, detail: Detail) {
        if self.records.is_empty() {
            return;
        }
        say!(page, "Records:");
        let (shown, rest) = self.records.split_at(self.records.len().min(detail.most()));
        page.table("  ", &shown.iter().map(RecordEffect::row).collect::<Vec<_>>());
        if !rest.is_empty() {
            say!(page, "  and {} more, which a preview lists", rest.len());
        }
    }

    /// What stays, and what was not searched.
    pub fn write_remaining(&self, page: &mut Page, detail: Detail) {
        if !self.remaining.is_empty() {
            page.gap();
            say!(page, "Remaining:");
            write_places(page, &self.remaining.iter().collect::<Vec<_>>(), detail.most());
        }
        if !self.read_or_written.is_empty() {
            page.gap();
            say!(page, "{READ_OR_WRITTEN}");
            say!(page, "  {}", some_of(&self.read_or_written, detail.most()));
            say!(
                page,
                "To keep a file's secrets from the model, watch it: efface guard watch FILE"
            );
        }
        page.gap();
        self.write_not_searched(page);
    }

    pub(super) fn write_not_searched(&self, page: &mut Page) {
        if !self.not_searched.is_empty() {
            say!(page, "Not searched: {}.", self.not_searched.join(", "));
        }
    }
}

pub fn write_warnings<'a>(page: &mut Page, warnings: impl IntoIterator<Item = &'a String>) {
    for warning in warnings {
        page.gap();
        say!(page, "Warning: {warning}");
    }
}

/// Each reason once, after its places. `most` bounds the reasons, and the places of each.
pub(super) fn write_places(page: &mut Page, places: &[&Place], most: usize) {
    let (mut reasons, mut by_reason) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for Place { place, why, .. } in places {
        let places = by_reason.entry(why).or_default();
        reasons.extend(places.is_empty().then_some(why));
        places.push(place);
    }
    for why in reasons.iter().take(most) {
        say!(page, "  {}: {why}", some_of(&by_reason[why], most));
    }
    let rest: usize = reasons.iter().skip(most).map(|why| by_reason[why].len()).sum();
    if rest > 0 {
        say!(page, "  and {}, for other reasons", counted(rest, "more place"));
    }
}

/// From the first of their dates to the last.
pub(super) fn dates<'a>(sources: impl Iterator<Item = &'a SourceEffect> + Clone) -> String {
    let times = || sources.clone().filter_map(|source| source.at);
    match Option::zip(times().min().map(Time::date), times().max().map(Time::date)) {
        None => "undated".to_owned(),
        Some((from, to)) if from == to => from,
        Some((from, to)) => format!("{from} to {to}"),
    }
}

impl SourceEffect {
    pub(super) fn row(&self) -> Vec<String> {
        let cut: u32 = self.cuts.iter().map(|span| span.end - span.start).sum();
        vec![
            self.id.to_string(),
            self.at.map_or("undated".to_owned(), Time::date),
            self.who(),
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
    /// `2 files removed, 3 files (7 matches, reasoning dropped)`.
    pub(super) fn changes(files: &[&Self]) -> String {
        let (removed, changed): (Vec<&Self>, Vec<&Self>) = files.iter().partition(|f| f.removed);
        let parts = [
            (!removed.is_empty()).then(|| format!("{} removed", counted(removed.len(), "file"))),
            (!changed.is_empty())
                .then(|| format!("{} ({})", counted(changed.len(), "file"), Self::edits(&changed))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn edits(files: &[&Self]) -> String {
        let matches: u64 = files.iter().map(|file| file.matches).sum();
        match (matches, files.iter().any(|file| file.drops_reasoning)) {
            (0, true) => "reasoning dropped".to_owned(),
            (_, true) => format!("{}, reasoning dropped", counted(matches, "match")),
            (_, false) => counted(matches, "match"),
        }
    }

    fn change(&self) -> String {
        if self.removed { "all of it".to_owned() } else { Self::edits(&[self]) }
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
