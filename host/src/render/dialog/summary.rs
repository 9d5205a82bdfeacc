//! A preview that fits the terminal's window, so that the verdict is still on it at the prompt.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::lists::{Detail, MOST_SOURCES, dates, write_places};
use crate::ops::forget::preview::{ADD_DROP_REASONING, FileEffect, Preview, SourceEffect};
use crate::text::page::{Page, counted, say, some_of};

/// The rows of each list, tried in turn until the page fits.
const MOST_ROWS: [usize; 9] = [40, 20, 12, 8, 6, 4, 3, 2, 1];
/// The command, the prompt for the words, and a notice.
const ROWS_ABOVE: usize = 3;

/// `new_page` gives an empty page of the terminal's size. `question` ends it.
pub(super) fn fitted(
    preview: &Preview,
    new_page: impl Fn() -> Page,
    question: impl Fn(&mut Page),
) -> Page {
    let page = |most| {
        let mut page = new_page();
        write(preview, &mut page, most);
        question(&mut page);
        page
    };
    MOST_ROWS.into_iter().map(page).find(|page| page.fits(ROWS_ABOVE)).unwrap_or_else(|| page(1))
}

fn write(preview: &Preview, page: &mut Page, most: usize) {
    say!(page, "To be forgotten for good: {}.", preview.totals());
    page.gap();
    write_sources(preview, page, most);
    preview.write_spared(page);
    preview.write_names(page, most);
    preview.write_records(page, Detail::UpTo(most));
    write_files(&preview.files, page, most);
    preview.write_pieces(page, most);
    let remaining: Vec<_> = preview.remaining.iter().filter(|p| !p.is_reasoning).collect();
    if !remaining.is_empty() {
        say!(page, "Remaining:");
        write_places(page, &remaining, most);
    }
    preview.write_not_searched(page);
    for warning in preview.warnings.iter().filter(|warning| *warning != ADD_DROP_REASONING) {
        say!(page, "Warning: {warning}");
    }
}

fn write_sources(preview: &Preview, page: &mut Page, most: usize) {
    let sources = &preview.sources;
    if sources.is_empty() {
        return;
    }
    if sources.len() > MOST_SOURCES {
        say!(page, "Sources, by project and session:");
        let rows = preview.session_rows();
        let (shown, rest) = rows.split_at(rows_for(rows.len(), most));
        page.table("  ", shown);
        if !rest.is_empty() {
            say!(page, "  and {}", counted(rest.len(), "more session"));
        }
        return;
    }
    say!(page, "Sources:");
    let (shown, rest) = sources.split_at(rows_for(sources.len(), most));
    page.table("  ", &shown.iter().map(SourceEffect::row).collect::<Vec<_>>());
    if !rest.is_empty() {
        let projects: BTreeSet<_> = rest.iter().map(|source| &source.project).collect();
        let sessions: BTreeSet<_> = rest.iter().flat_map(|source| &source.session).collect();
        let counts = [(projects.len(), "project"), (sessions.len(), "session")];
        let counts = counts.iter().filter(|count| count.0 > 0).map(|&(n, noun)| counted(n, noun));
        say!(page, "  and {} more: {}, {}", rest.len(), some_of(counts, 2), dates(rest.iter()));
    }
}

/// A line that counts one hidden row might as well be that row.
fn rows_for(rows: usize, most: usize) -> usize {
    if rows <= most + 1 { rows } else { most }
}

/// The agents' files by agent and session, and any other by its path. Those whose change can break
/// something are named whatever the room.
fn write_files(files: &[FileEffect], page: &mut Page, most: usize) {
    if files.is_empty() {
        return;
    }
    say!(page, "Files (there is no backup):");
    let (risky, files): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.risk.is_some());
    let sessions: BTreeSet<&str> =
        files.iter().filter_map(|file| file.session.as_deref()).collect();
    let mut groups: BTreeMap<String, Vec<&FileEffect>> = BTreeMap::new();
    for file in files {
        let name = match (file.agent, &file.session) {
            (Some(agent), Some(id)) => format!("{agent}, session {}", start_of(id, &sessions)),
            (Some(agent), None) => format!("{agent}, shared"),
            (None, _) => file.program.map_or_else(|| file.path.clone(), str::to_owned),
        };
        groups.entry(name).or_default().push(file);
    }
    let shown = rows_for(groups.len(), most);
    for (name, files) in groups.iter().take(shown) {
        let line = format!("{name}: {}", FileEffect::changes(files));
        let is_shared = files[0].agent.is_some() && files[0].session.is_none();
        match is_shared || files[0].program.is_some() {
            true => page.table("  ", &[vec![line, file_names(files)]]),
            false => say!(page, "  {line}"),
        }
    }
    let rest: Vec<_> = groups.values().skip(shown).flatten().copied().collect();
    if !rest.is_empty() {
        say!(page, "  and {} more: {}", groups.len() - shown, FileEffect::changes(&rest));
    }
    for files in risky.chunk_by(|a, b| a.group == b.group) {
        let (title, risk) = (files[0].group.replace('_', " "), files[0].risk.unwrap_or_default());
        let names = if files[0].session.is_some() { None } else { Some(file_names(files)) };
        let names = names.map(|names| format!(", {names}")).unwrap_or_default();
        say!(page, "  {title}: {}{names}. {risk}", FileEffect::changes(files));
    }
}

/// Enough of the id to tell it from the others: ids that begin with a time share their start.
fn start_of<'a>(id: &'a str, all: &BTreeSet<&str>) -> &'a str {
    let starts = [8, 13].into_iter().filter_map(|length| id.get(..length));
    let is_unique =
        |start: &&str| all.range(*start..).nth(1).is_none_or(|next| !next.starts_with(start));
    starts.into_iter().find(is_unique).unwrap_or(id)
}

fn file_names(files: &[&FileEffect]) -> String {
    let names = files.iter().filter_map(|file| Path::new(&file.path).file_name());
    some_of(names.map(|name| name.display()), 3)
}
