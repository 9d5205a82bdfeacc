//! Where the store is, and that a store that cannot be used is left as it was.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rusqlite::Connection;

use crate::support::{Json, SMALL_DISK, World, files_under, json, json_lines, marker};

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

/// A file of source lines, each about a kilobyte.
fn notes(world: &World, count: usize) -> String {
    let line = |n| json!({"id": marker(n), "text": format!("{} ", marker(n)).repeat(64)});
    world.write("notes.jsonl", json_lines(&(0..count).map(line).collect::<Vec<_>>()))
}

#[test]
fn the_store_is_made_on_first_use_for_the_owner_alone() {
    let world = World::new();
    world.say(["It rains."]);
    assert_eq!(mode(&world.store()), 0o700);
    assert!(files_under(&world.store()).iter().all(|file| mode(file) == 0o600));

    let status = world.json(&["status"]);
    assert_eq!(Path::new(status["store"].text()), world.database());
    assert!(status["sources"] == 1 && status["cleared"] == true, "{status}");
}

#[test]
fn the_flag_comes_before_the_variable_and_that_before_the_data_folder() {
    let world = World::new();
    let file = notes(&world, 1);
    world.json(&["import", &file, "--home", world.path("else/where").to_str().unwrap()]);
    assert!(world.path("else/where/efface.db").exists() && !world.database().exists());

    world.call(&["import", &file]).without_env("EFFACE_HOME").run().exits(0);
    assert!(files_under(&world.path("home")).iter().any(|file| file.ends_with("efface.db")));
}

#[test]
fn first_uses_at_the_same_time_all_succeed() {
    let world = World::new();
    let file = notes(&world, 20);
    let calls = [(); 4].map(|()| world.call(&["import", &file]));
    for run in calls.map(|call| std::thread::spawn(|| call.run())) {
        run.join().unwrap().exits(0);
    }
    assert_eq!(world.sources().items().len(), 20);
}

#[track_caller]
fn assert_refused_and_untouched(world: &World, code: &str) {
    let before = fs::read(world.database()).unwrap();
    let file = notes(world, 1);
    for command in [&["status"][..], &["import", &file], &["search", "x"], &["forget", "s1"]] {
        let output = world.run(&[command, &["--json"]].concat()).exits(2).says("efface.db");
        assert_eq!(output.error_code(), code, "{output}");
        assert!(fs::read(world.database()).unwrap() == before, "{command:?} changed the file");
    }
}

#[test]
fn a_newer_format_is_refused() {
    let world = World::new();
    world.say(["It rains."]);
    Connection::open(world.database()).unwrap().pragma_update(None, "user_version", 9999).unwrap();
    assert_refused_and_untouched(&world, "store_newer");
}

#[test]
fn a_file_that_is_no_database_is_refused() {
    for contents in ["A shopping list.\n".repeat(500), "Eggs.\n".to_owned(), "x".to_owned()] {
        let world = World::new();
        world.write("store/efface.db", contents);
        assert_refused_and_untouched(&world, "store_damaged");
    }
}

#[test]
fn another_programs_database_is_refused() {
    for version in [0, 1] {
        let world = World::new();
        world.folder("store");
        let schema = format!("CREATE TABLE recipes (name); PRAGMA user_version = {version}");
        Connection::open(world.database()).unwrap().execute_batch(&schema).unwrap();
        assert_refused_and_untouched(&world, "store_damaged");
    }
}

#[test]
fn a_truncated_store_is_refused() {
    let world = World::new();
    world.json(&["import", &notes(&world, 50)]);
    let whole = fs::read(world.database()).unwrap();
    world.write("store/efface.db", &whole[..whole.len() / 2]);
    assert_refused_and_untouched(&world, "store_damaged");
}

#[test]
fn a_read_only_folder_is_named_as_the_cause() {
    const READ_ONLY: &str = r#"mount --bind -o ro "$EFFACE_HOME" "$EFFACE_HOME"; exec "$@""#;
    for used_before in [false, true] {
        let world = World::new();
        world.folder("store");
        if used_before {
            world.say(["It rains."]);
        }
        let before = fs::read(world.database()).ok();
        let args = ["import", "--json", &notes(&world, 1)];
        let Some(call) = world.call_with_mounts(READ_ONLY, &args) else { return };

        let output = call.run().exits(2);
        assert_eq!(output.error_code(), "store_read_only", "{output}");
        assert!(fs::read(world.database()).ok() == before);
    }
}

#[test]
fn a_full_disk_is_named_as_the_cause_and_loses_nothing() {
    for room in ["64", "0"] {
        let world = World::new();
        world.say(["It rains."]);
        let before = fs::read(world.database()).unwrap();
        let args = ["import", "--json", &notes(&world, 300)];
        let Some(call) = world.call_with_mounts(SMALL_DISK, &args) else { return };

        let output = call.env("ROOM", room).run().exits(2);
        assert_eq!(output.error_code(), "disk_full", "{output}");
        assert!(fs::read(world.database()).unwrap() == before, "with {room} KiB free");
        assert_eq!(world.texts(), ["It rains."]);
        assert_eq!(world.json(&["import", args[2]])["added"], 300);
    }
}

#[test]
fn a_forget_that_runs_out_of_disk_removes_nothing() {
    let world = World::new();
    world.json(&["import", &notes(&world, 100)]);
    let refs = world.sources().column("ref").join(",");
    let Some(call) = world.call_with_mounts(SMALL_DISK, &["forget", "--json", &refs]) else {
        return;
    };
    let output = call.env("ROOM", "48").on_terminal().confirm().exits(2);
    assert_eq!(output.error_code(), "disk_full", "{output}");
    assert_eq!(world.texts().len(), 100);
}
