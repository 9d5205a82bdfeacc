//! What must hold between an export's rows. The file alone decides it, whatever the store holds.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::bad_line;
use crate::model::error::Result;
use crate::model::plan::RULES;
use crate::model::{Origin, Ref};
use crate::ops::record::valid_key;
use crate::store::transfer::Row;

type Checked<T = ()> = Result<T, String>;

#[derive(Default)]
pub struct Rules {
    /// The rows so far by type and number, each with its project if it has one.
    seen: HashMap<(&'static str, u32), Option<u32>>,
    identities: HashSet<String>,
    record_origins: HashSet<Origin>,
    /// The memory or the record that has each key in each project.
    keys: HashMap<(u32, String), u32>,
    /// The texts of the notes that no version has claimed yet.
    notes: HashMap<u32, u64>,
    hasher: RandomState,
    /// The newest version so far of each memory.
    newest: HashMap<u32, u32>,
    /// The line of each record whose holder is still to come, by the numbers of both.
    places: BTreeMap<(u32, u32), u64>,
}

/// Whether the source can be a memory's. A source line has a name.
pub fn is_bare_note(source: &Row) -> bool {
    source.text("kind") == Some("note") && source.text("name").is_none()
}

fn require(holds: bool, fault: &str) -> Checked {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

impl Rules {
    pub fn check(&mut self, line: u64, row: &Row) -> Checked {
        let noun = row.table.noun;
        let mut links = row.links();
        if noun == "citation" {
            let source = row.number("source");
            let is_gone = row.flag("lost") && !self.seen.contains_key(&("source", source));
            links.extend((!is_gone).then_some(("source", "source", source)));
        }
        let mut project = (noun == "project").then(|| row.id());
        for (name, noun, id) in links {
            let missing = || format!("it names {noun} {id}, which is on no earlier line");
            let theirs = *self.seen.get(&(noun, id)).ok_or_else(missing)?;
            if project.zip(theirs).is_some_and(|(ours, theirs)| ours != theirs) {
                return Err(format!("its \"{name}\" is in another project"));
            }
            project = project.or(theirs);
        }
        let is_repeated = row.id() > 0 && self.seen.insert((noun, row.id()), project).is_some();
        require(!is_repeated, "an earlier line of its type has the same \"row\"")?;
        match noun {
            "project" => require(
                self.identities.insert(row.text("identity").unwrap_or_default().to_owned()),
                "an earlier project has the same \"identity\"",
            ),
            "source" => {
                let text = statement(row)?;
                self.notes
                    .extend(is_bare_note(row).then(|| (row.id(), self.hasher.hash_one(text))));
                Ok(())
            }
            "record" => self.record(line, row),
            "forgotten" => {
                let is_live = match row.text("ref").and_then(Ref::parse) {
                    Some(Ref::Source(id)) => self.seen.contains_key(&("source", id.0)),
                    Some(Ref::Record(id)) => self.seen.contains_key(&("record", id.0)),
                    cut => cut.is_none(),
                };
                require(!is_live, "\"ref\" must be one ref that the export does not hold")
            }
            _ => Ok(()),
        }
    }

    fn record(&mut self, line: u64, row: &Row) -> Checked {
        let (id, text, memory) = (row.id(), statement(row)?, row.link("memory"));
        require(self.record_origins.insert(row.origin()), "an earlier record has its \"origin\"")?;
        let is_known = (1..=RULES.into()).contains(&row.number("rules"));
        require(is_known, "its \"rules\" are unknown to this version of efface")?;
        if let Some(key) = row.text("key") {
            valid_key(key).map_err(|error| error.message)?;
            let owner = memory.unwrap_or(id);
            let first = self.keys.entry((row.number("project"), key.to_owned())).or_insert(owner);
            require(*first == owner, "an earlier record of its project has its \"key\"")?;
        }
        if let Some(predecessor) = row.link("supersedes") {
            require(predecessor < id, "\"supersedes\" must be a lower number than \"row\"")?;
            self.places.remove(&(predecessor, id));
        }
        self.places.extend(row.link("holder").map(|holder| ((id, holder), line)));
        match (memory, row.link("note")) {
            (None, None) => Ok(()),
            (Some(memory), Some(note)) => {
                let before = self.newest.insert(memory, id);
                let follows =
                    before == row.link("supersedes") && before.is_none() == (memory == id);
                require(follows, "a version must begin its \"memory\", or supersede the last")?;
                require(
                    self.notes.remove(&note) == Some(self.hasher.hash_one(text)),
                    "its \"note\" must be a note of its own, with no name and the same \"text\"",
                )
            }
            _ => Err("it must have both \"memory\" and \"note\", or neither".to_owned()),
        }
    }

    pub fn finish(&self) -> Result<()> {
        let fault = |line: &u64| Err(bad_line(*line, "its \"holder\" does not supersede it"));
        self.places.values().next().map_or(Ok(()), fault)
    }
}

fn statement(row: &Row) -> Checked<&str> {
    let text = row.text("text").unwrap_or_default();
    require(!text.trim().is_empty(), "its \"text\" is empty, or all private")?;
    Ok(text)
}
