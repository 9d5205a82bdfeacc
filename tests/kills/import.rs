//! An import of source lines.

use super::{assert_killed, at, moments};
use crate::support::{Call, World, json, json_lines};

/// Writes `count` source lines, and gives the command that imports them.
fn import(world: &World, count: usize) -> Call {
    let line = |n: usize| json!({"id": n.to_string(), "text": format!("fern{n}")});
    let lines: Vec<_> = (0..count).map(line).collect();
    world.call(&["import", &world.write("lines.jsonl", json_lines(&lines))])
}

/// A second import must end with each line stored once, and searchable.
#[track_caller]
fn assert_import_resumes(world: &World, count: usize) {
    import(world, count).run().exits(0);
    assert_eq!(world.json(&["status"])["sources"], count);
    for n in [0, count - 1] {
        assert_eq!(world.search(&format!("fern{n}")), [format!("s{}", n + 1)]);
    }
    world.assert_intact();
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_killed_import_keeps_whole_batches_and_can_be_run_again() {
    // A little more than one batch.
    const LINES: usize = 8200;
    let world = World::new();
    for (point, stored) in [
        ("import-batch", 0..1),
        ("import-batch:2", 1..LINES),
        ("import-stored", LINES..LINES + 1),
        ("index-source:100", LINES..LINES + 1),
    ] {
        assert_killed(&at(point, import(&world, LINES)).run());
        let sources = world.json(&["status"])["sources"].as_u64().unwrap() as usize;
        assert!(stored.contains(&sources), "{sources}");
    }
    assert_import_resumes(&world, LINES);
}

#[test]
fn a_first_import_killed_at_any_moment_can_be_run_again() {
    const LINES: usize = 200;
    let first = World::new();
    for delay in moments(|| drop(import(&first, LINES).run().exits(0))) {
        let world = World::new();
        import(&world, LINES).on_terminal().kill_after(delay);
        assert_import_resumes(&world, LINES);
    }
}
