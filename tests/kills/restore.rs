//! An import of an export, into an empty store and into one that has content.

use super::{KEPT, assert_killed, at, moments, rows};
use crate::support::records::{decision, successor};
use crate::support::{Call, Json, SECRET, Value, World, json, json_lines, marker};

const LINES: usize = 200;

/// Sources, a chain of records, a memory and a tombstone.
fn backup() -> String {
    let world = World::new();
    let [monday, friday, shed] = world.say(["Ship on Mondays.", "Ship on Fridays.", SECRET]);
    let line = |n: usize| json!({"id": n.to_string(), "text": marker(n)});
    world.import_lines(&(0..LINES).map(line).collect::<Vec<_>>());
    world.record(&[decision("monday", &monday), successor("friday", &friday, "monday")]);
    world.json(&["remember", "Port 5433", "--key", "port"]);
    world.forget(&[&shed.reference]);
    json_lines(&world.export())
}

struct Target {
    world: World,
    file: String,
    before: Vec<Value>,
}

impl Target {
    fn new(backup: &str, has_content: bool) -> Self {
        let world = World::new();
        if has_content {
            world.say([KEPT]);
        }
        Self { file: world.write("backup.jsonl", backup), before: world.export(), world }
    }

    fn restore(&self) -> Call {
        self.world.call(&["import", &self.file])
    }

    /// Whether the restore happened. It must have happened whole, or not at all.
    #[track_caller]
    fn happened(&self) -> bool {
        let after = self.world.export();
        let happened = after[1..] != self.before[1..];
        if happened {
            let own = rows(&self.before, "source", "text").len();
            assert_eq!(rows(&after, "source", "text").len(), own + LINES + 3);
            assert_eq!(rows(&after, "record", "state"), ["superseded", "active", "active"]);
            assert_eq!(rows(&after, "tombstone", "origin").len(), 1);
            assert_eq!(self.world.json(&["search", "5433"])["hits"].column("key"), ["port"]);
        }
        for n in [0, LINES - 1] {
            assert_eq!(self.world.search(&marker(n)).len(), usize::from(happened));
        }
        self.world.run(&["log", "--check"]).exits(0);
        self.world.assert_intact();
        happened
    }

    #[track_caller]
    fn assert_finished_by_another_run(&self) {
        self.restore().run().exits(0);
        assert!(self.happened());
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_restore_killed_before_its_commit_did_not_happen() {
    let backup = backup();
    for has_content in [false, true] {
        let target = Target::new(&backup, has_content);
        for point in ["restore-row", "restore-row:150", "restore-written"] {
            assert_killed(&at(point, target.restore()).run());
            assert!(!target.happened());
        }
        target.assert_finished_by_another_run();
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_restore_killed_after_its_commit_is_indexed_by_the_next_search() {
    let backup = backup();
    for has_content in [false, true] {
        for point in ["import-stored", "index-source:100"] {
            let target = Target::new(&backup, has_content);
            assert_killed(&at(point, target.restore()).run());
            assert!(target.happened());
        }
    }
}

#[test]
fn a_restore_killed_at_any_moment_happened_whole_or_not_at_all() {
    let backup = backup();
    for has_content in [false, true] {
        let first = Target::new(&backup, has_content);
        for delay in moments(|| drop(first.restore().run().exits(0))) {
            let target = Target::new(&backup, has_content);
            target.restore().on_terminal().kill_after(delay);
            target.happened();
            target.assert_finished_by_another_run();
        }
    }
}
