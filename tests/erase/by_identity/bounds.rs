//! What a forget cannot look through is left as it is and named, by a program with little memory.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;

use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Json, SECRET, Value, World, databases, json, json_lines, place};

const MIB: usize = 1 << 20;

#[track_caller]
fn forget(world: &World, args: &str, exit: i32) -> Value {
    let call = world.capped(&format!("forget --json --agents {args}"));
    call.on_terminal().confirm().exits(exit).json()
}

#[track_caller]
fn assert_remains(reply: &Value, path: &str, why: &str) {
    assert!(place(&reply["remaining"], path)["why"].text().contains(why), "{reply}");
}

/// Adds a line of zeros that takes no room, and more memory than the program has.
fn lengthen(path: &str) {
    File::options().write(true).open(path).unwrap().set_len(300 << 20).unwrap();
}

fn starts_with(path: &str, text: &str) -> bool {
    let mut start = vec![0; text.len()];
    std::io::Read::read_exact(&mut File::open(path).unwrap(), &mut start).unwrap();
    start == text.as_bytes()
}

#[test]
fn a_line_or_a_file_that_is_too_long_to_hold_is_left_and_named() {
    let world = World::new();
    let claude = Claude::new(&world).user(SECRET);
    let (path, id) = (claude.save(&world), &claude.session);
    world.json(&["import", "--agents"]);
    let entry = json_lines(&[json!({"display": SECRET, "sessionId": id})]);
    let files = ["claude/history.jsonl", "home/.claude.json", &format!("claude/debug/{id}.txt")]
        .map(|file| world.write(file, &entry));
    files.iter().chain([&path]).for_each(|file| lengthen(file));

    let reply = forget(&world, "s1", 4);
    for file in files.iter().chain([&path]) {
        assert_remains(&reply, file, "128 MiB or more");
    }
    assert!(
        files.iter().all(|file| starts_with(file, &entry)) && starts_with(&path, &claude.text())
    );
}

#[test]
fn a_document_of_millions_of_values_is_left_and_named() {
    let world = World::new();
    let claude = Claude::new(&world).user(SECRET);
    claude.save(&world);
    let text = format!("{{\"last\":\"{}\",\"a\":[{}0]}}", claude.session, "0,".repeat(4 * MIB));
    let settings = world.write("home/.claude.json", &text);
    let reply = forget(&world, &format!("--session {}", claude.session), 4);
    assert_remains(&reply, &settings, "millions of JSON values");
    assert!(starts_with(&settings, &text));
}

#[test]
fn a_cell_of_millions_of_values_is_left_and_named() {
    let world = World::new();
    let claude = Claude::new(&world).user(SECRET);
    claude.save(&world);
    let text = format!("{{\"ids\":[\"{}\"],\"a\":[{}0]}}", claude.session, "0,".repeat(4 * MIB));
    let path = world.write("codex/state_5.sqlite", "");
    let database = databases::open(&path);
    database.execute("CREATE TABLE state AS SELECT ?1 AS value", [&text]).unwrap();
    let reply = forget(&world, &format!("--session {}", claude.session), 4);
    assert!(reply["remaining"].to_string().contains("millions of JSON values"), "{reply}");
    let kept = database.query_row("SELECT value = ?1 FROM state", [&text], |row| row.get(0));
    assert_eq!(kept, Ok(true));
}

#[test]
fn a_damaged_document_that_names_only_the_project_is_named() {
    let world = World::new();
    Claude::new(&world).user(SECRET).save(&world);
    world.json(&["import", "--agents"]);
    let whole = json!({"projects": {world.project().to_str().unwrap(): {"history": [SECRET]}}});
    let damaged = world.write("home/.claude.json.backup", whole.to_string().trim_end_matches('}'));
    assert_remains(&forget(&world, "--all --project .", 4), &damaged, "not valid JSON");
}

#[test]
fn a_list_or_an_object_of_any_width_is_cleaned() {
    let world = World::new();
    let keyed: Value = (0..70_000)
        .map(|n| (format!("k{n}"), json!(null)))
        .chain([(SECRET.into(), json!(SECRET))])
        .collect();
    let listed = [vec![""; 70_000], vec![SECRET]].concat();
    let claude = Claude::new(&world)
        .user("Off the record.")
        .user(json!([{"type": "tool_result", "tool_use_id": "toolu_1", "content": "ok"}]))
        .marked(json!({"toolUseResult": {"content": listed, "answers": keyed}}));
    let (path, id) = (claude.save(&world), &claude.session);
    forget(&world, &format!("--session {id} --private-only"), 0);
    assert!(!fs::read_to_string(path).unwrap().contains(SECRET));

    let ids = json!({"ids": ([vec![""; 70_000], vec![id]].concat())});
    let settings = world.write("home/.claude.json", ids.to_string());
    forget(&world, &format!("--session {id}"), 0);
    assert!(!fs::read_to_string(settings).unwrap().contains(id));
}

#[test]
fn a_damaged_document_and_a_link_are_named_where_they_may_hold_a_copy() {
    let world = World::new();
    let claude = Claude::new(&world).user(SECRET);
    claude.save(&world);
    let settings = json!({"lastSessionId": claude.session}).to_string();
    let damaged = world.write("home/.claude.json.corrupted.1", &settings[1..]);
    world.write("home/.claude.json.corrupted.2", "{");
    let outside = world.write("dotfiles/claude.json", &settings);
    let links = ["home/.claude.json", "claude/debug"].map(|link| world.path(link));
    symlink(&outside, &links[0]).unwrap();
    symlink(world.folder("dotfiles"), &links[1]).unwrap();
    symlink(&outside, world.path("claude/CLAUDE.md")).unwrap();

    let reply = forget(&world, &format!("--session {}", claude.session), 4);
    assert_remains(&reply, &damaged, "not valid JSON");
    assert_remains(&reply, links[1].to_str().unwrap(), "links are not followed");
    assert_eq!(
        reply["remaining"].row("place", links[0].to_str().unwrap())["why"],
        place(&reply["remaining"], &links[1])["why"]
    );
    assert_eq!(reply["remaining"].items().len(), 3, "{reply}");
    assert_eq!(fs::read_to_string(outside).unwrap(), settings);
}

#[test]
fn a_private_stretch_in_a_transcript_that_breaks_off_is_named() {
    let world = World::new();
    let codex = Codex::new(&world, Shape::Legacy).user(&format!("Off the record, {SECRET}"));
    let path = codex.save_compressed(&world);
    let long = Codex::new(&world, Shape::Legacy).user(&"Figs like sun. ".repeat(20_000));
    let packed = zstd::encode_all(long.text().as_bytes(), 1).unwrap();
    let mut file = File::options().append(true).open(&path).unwrap();
    file.write_all(&packed[..packed.len() - 1]).unwrap();
    let args = ["forget", "--json", "--agents", "--private-only", "--session", &codex.thread];
    let output = world.run(&args);
    assert!(!output.status.success(), "{output}");
    assert_remains(&output.json(), &path, "cannot be read");
}
