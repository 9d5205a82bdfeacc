//! The lines of the agents' memory files, which the owner can choose to blank.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::erase::edit::json::edited;
use crate::erase::edit::{self, bounded};
use crate::erase::inventory::Inventory;
use crate::erase::job::Rewrite;
use crate::erase::obstacle::{Note, Obstacle};
use crate::erase::places::{Places, Target};
use crate::erase::planner::Planner;
use crate::model::Time;
use crate::text::decode;
use crate::text::filler::is_filler;

/// Each with its file and its number. A file that cannot be read as text has none. With a test for
/// sessions, only the files that belong to those.
pub fn memory_lines(
    places: &Places,
    is_own: Option<&dyn Fn(&str) -> bool>,
) -> Vec<(PathBuf, usize, String)> {
    let inventory =
        is_own.map_or_else(|| Inventory::without_transcripts(places), |_| Inventory::of(places));
    let own = |is_own: &dyn Fn(&str) -> bool| {
        let own = inventory.transcripts.iter().filter(|file| is_own(&file.session));
        inventory.memories(&Vec::from_iter(own.map(|file| &file.target)), Time(0))
    };
    let mut found = Vec::new();
    for target in is_own.map_or_else(|| inventory.all_memories().collect(), own) {
        let text = text_of(target).unwrap_or_default();
        for (number, line) in (1..).zip(text.lines()) {
            let words = words_of(line);
            if words.contains(char::is_alphabetic) && !is_filler(words) {
                found.push((target.path(), number, words.to_owned()));
            }
        }
    }
    found
}

fn text_of(target: &Target) -> Option<String> {
    let bytes = bounded::whole(edit::contents(&target.open().ok()?).ok()?).ok()?;
    decode::text(&bytes).ok().filter(|text| !text.contains('\0'))
}

/// Without the mark of a list or a heading, and without the key of front matter, which must still parse.
fn words_of(line: &str) -> &str {
    let line =
        line.trim_start_matches(|c: char| c.is_whitespace() || "#-*>".contains(c)).trim_end();
    let value =
        line.split_once(": ").filter(|(key, _)| ["name", "description", "type"].contains(key));
    value.map_or(line, |(_, value)| value.trim_matches(['"', '\'']))
}

pub fn plan(planner: &mut Planner, chosen: &BTreeMap<PathBuf, Vec<String>>) {
    let inventory = planner.inventory;
    for target in inventory.all_memories().take_while(|_| !chosen.is_empty()) {
        let Some(lines) = chosen.get(&target.path()).cloned() else { continue };
        let blank = move |file: &[u8]| {
            let new = edited(file, |source, draft| {
                let text = source.plain();
                for line in
                    text.words.lines().map(|line| words_of(line.trim_start_matches('\u{feff}')))
                {
                    if lines.iter().any(|chosen| chosen == line) {
                        let start = line.as_ptr().addr() - text.words.as_ptr().addr();
                        draft.fill_part(&text, start..start + line.len());
                    }
                }
            });
            // A line that is still there after that is in an encoding that cannot be edited.
            let left = decode::text(new.as_deref().unwrap_or(file)).unwrap_or_default();
            match left.lines().any(|line| lines.iter().any(|chosen| chosen == words_of(line))) {
                true => Err(Obstacle::CutNotFound.into()),
                false => Ok(new),
            }
        };
        planner.consider(target, Rewrite(blank));
        planner.note(target, Note::Memory);
    }
}
