//! Lines of a file in the project.

use std::fs::File;
use std::os::unix::fs::symlink;
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::support::records::decision;
use crate::support::{Json, SECRET, World, json, marker};

fn stored(world: &World, spec: &str) -> String {
    let reply = world.json(&["excerpt", spec]);
    world.read(reply["ref"].text())["text"].text().to_owned()
}

fn touch(path: &str, seconds: u64) {
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
    File::open(path).unwrap().set_modified(time).unwrap();
}

fn commit_all(world: &World) {
    let script = "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm test";
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).current_dir(world.project()).env_clear();
    shell.env("PATH", "/usr/bin:/bin").env("HOME", world.path("home"));
    assert!(shell.status().unwrap().success());
}

#[test]
fn the_lines_are_stored_and_can_show_an_implementation_but_not_adopt() {
    let world = World::new();
    world.write("orchard/src/bill.rs", "one\ntwo\nthree\nfour\n");
    world.run(&["excerpt", "src/bill.rs:2-3"]).exits(0).says("s1").never_says("three");
    let source = &world.sources()[0];
    assert!(source["id"] == "src/bill.rs:2-3" && source["kind"] == "file_excerpt", "{source}");
    assert_eq!(world.texts(), ["two\nthree"]);
    assert_eq!(stored(&world, "src/bill.rs:1"), "one");
    assert_eq!(world.json(&["excerpt", "src/bill.rs:4-99"])["id"], "src/bill.rs:4-4");

    let evidence = json!([{"source": "s1", "quote": "two", "role": "implements"}]);
    let built =
        json!({"key": "built", "kind": "implementation", "text": "Done.", "evidence": evidence});
    world.record(&[built, decision("decided", &world.source_with("two"))]);
    assert_eq!(world.states(), json!({"built": "active", "decided": "candidate"}));
}

#[test]
fn every_spelling_of_a_path_is_one_source() {
    let world = World::new();
    let whole = world.write("orchard/src/bill.rs", "one\n");
    commit_all(&world);
    symlink("src/bill.rs", world.path("orchard/link")).unwrap();
    for file in ["src/bill.rs", "./src/../src/bill.rs", "link", &whole] {
        assert_eq!(world.json(&["excerpt", &format!("{file}:1")])["ref"], "s1");
    }
    world.call(&["excerpt", "bill.rs:1"]).cwd(world.path("orchard/src")).run().exits(0).says("s1");
    let named = world.call(&["excerpt", "src/bill.rs:1", "--project", "orchard"]);
    named.cwd(world.path("home")).run().exits(0).says("s1");
}

#[test]
fn files_work_as_people_save_them() {
    let world = World::new();
    let text = "\u{feff}één\r\ntwo\r\nthree";
    world.write("orchard/utf8", text);
    world
        .write("orchard/utf16", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for spec in ["utf8:1-3", "utf16:1-3"] {
        assert_eq!(stored(&world, spec), "één\ntwo\nthree");
    }
}

#[test]
fn nothing_outside_the_project_is_read() {
    let world = World::new();
    let outside = world.write("other/notes", SECRET);
    symlink(&outside, world.path("orchard/link")).unwrap();
    symlink("../other", world.path("orchard/folder")).unwrap();
    world.write("orchard/nested/notes", SECRET);
    world.folder("orchard/nested/.git");
    for file in
        ["../other/notes", "../other/missing", "link", "folder/notes", "nested/notes", &outside]
    {
        world.run(&["excerpt", &format!("{file}:1")]).exits(2).says("outside the project");
    }
    assert_eq!(world.sources(), json!([]));
}

#[test]
fn a_path_through_a_missing_folder_is_refused() {
    let world = World::new();
    world.write("orchard/n/src/b", SECRET);
    world.folder("orchard/n/.git");
    world.write("orchard/a", "one");
    symlink("n/src", world.path("orchard/l")).unwrap();
    for spec in ["l/b:1", "ghost/../l/b:1", "ghost/../l/missing:1"] {
        world.run(&["excerpt", spec]).exits(2).says("outside the project");
    }
    world.run(&["excerpt", "ghost/../a:1"]).exits(2).says("cannot read");
    assert_eq!(world.sources(), json!([]));
}

#[test]
fn bad_input_names_its_cause() {
    let world = World::new();
    world.write("orchard/a", "one\n\n");
    world.write("orchard/binary", b"\x7fELF\xff\0\0x");
    world.write("orchard/big", "line\n".repeat(4 << 20));
    world.folder("orchard/folder");
    assert!(Command::new("mkfifo").arg(world.path("orchard/pipe")).status().unwrap().success());
    let malformed =
        ["a", "a:", ":1", "a:0", "a:2-1", "a:1-x"].map(|spec| (spec, "range of its lines"));
    for (spec, cause) in malformed.into_iter().chain([
        ("a:3", "only 2 lines"),
        ("a:2", "blank"),
        ("binary:1", "binary"),
        ("big:1", "limit"),
        ("missing:1", "cannot read"),
        ("folder:1", "regular file"),
        ("pipe:1", "regular file"),
    ]) {
        world.run(&["excerpt", spec]).exits(2).says(cause);
    }
    assert_eq!(world.sources(), json!([]));
}

#[test]
fn a_key_or_private_part_that_reaches_past_the_lines_is_not_stored() {
    let world = World::new();
    let (label, line) = (["PRIVATE", "KEY"].join(" "), marker(1).repeat(4));
    let key = format!("-----BEGIN {label}-----\n{line}\n{line}\n-----END {label}-----");
    world.write("orchard/key", format!("before\n{key}\nafterwards\n"));
    assert!(stored(&world, "key:1-3").starts_with("before\n[masked:"));
    assert!(stored(&world, "key:3").starts_with("[masked:"));
    assert!(stored(&world, "key:4-6").ends_with("]\nafterwards"));

    world.write("orchard/notes", format!("open <private>\n{SECRET}\n{SECRET}</private> again\n"));
    assert_eq!(stored(&world, "notes:1-2"), "open ");
    assert_eq!(stored(&world, "notes:2-3"), " again");
    let reply = world.json(&["excerpt", "notes:2"]);
    assert!(reply["ref"].is_null() && reply["private"] == 1, "{reply}");
    assert!(world.holds("afterwards") && !world.holds(&marker(1)) && !world.holds(SECRET));
}

#[test]
fn a_forgotten_excerpt_stays_out_until_the_file_changes() {
    let world = World::new();
    let file = world.write("orchard/notes", SECRET);
    stored(&world, "notes:1");
    assert!(world.holds(SECRET));
    let output = world.call(&["forget", "s1", "--json"]).on_terminal().confirm().exits(0);
    assert!(output.screen.contains("notes:1-1"), "{output}");
    assert!(output.json()["remaining"].column("place").contains(&file.as_str()));

    assert_eq!(world.json(&["excerpt", "notes:1-5"])["forgotten"], 1);
    commit_all(&world);
    world.run(&["excerpt", "notes:1"]).exits(0).says("was forgotten");
    assert!(!world.holds(SECRET));

    touch(&world.write("orchard/notes", "rewritten"), 1);
    assert_eq!(stored(&world, "notes:1"), "rewritten");
}

#[test]
fn a_committed_file_is_unchanged_by_a_new_time_or_by_other_commits() {
    let world = World::new();
    let file = world.write("orchard/notes", SECRET);
    commit_all(&world);
    stored(&world, "notes:1");
    assert!(world.holds(SECRET));
    world.forget(&["s1"]);

    touch(&file, 1);
    world.write("orchard/other", "text");
    commit_all(&world);
    assert_eq!(world.json(&["excerpt", "notes:1"])["forgotten"], 1);
    assert!(!world.holds(SECRET));
}
