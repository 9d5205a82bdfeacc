//! The sweep of granted folders: what it finds, and that it changes nothing else.

mod bounds;
mod databases;
mod harmless;
mod left_over;
mod packed;
mod sessions;

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::support::databases::database;
use crate::support::decode::files_holding;
use crate::support::planting::{AWKWARD, Plant, backdate, in_every_encoding, in_every_place};
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Json, SECRET, Value, World, files_under, json, json_lines, scan};

#[track_caller]
fn assert_lists(reply: &Value, plants: &[Plant]) {
    for plant in plants {
        let file = reply["files"].row("path", &plant.path);
        assert_eq!(file["matches"], plant.matches(), "{file}");
    }
    assert_eq!(reply["files"].items().len(), plants.len(), "{reply}");
}

/// Previews, forgets and verifies, with an independent scan before and after.
#[track_caller]
fn assert_sweeps(world: &World, words: &str, grant: &[&str], plants: &[Plant]) {
    let root = world.path("");
    assert_eq!(files_holding(&root, words).len(), plants.len());
    assert_lists(&world.preview_text(words, grant), plants);
    plants.iter().for_each(Plant::assert_untouched);
    let files = files_under(&root);

    let reply = world.forget_text(words, grant, 0);
    assert_lists(&reply, plants);
    assert_eq!(reply["remaining"], json!([]));
    plants.iter().for_each(|plant| plant.assert_cleaned(words));
    assert_eq!(files_under(&root), files, "no backup copy");
    assert!(files_holding(&root, words).is_empty());
    world.verify(words, grant, 0);
}

#[test]
fn every_place_of_both_agents_is_cleaned() {
    for words in ["plum-7Qx-harbor-5512", AWKWARD] {
        let world = World::new();
        let other = Plant::new(&world, "claude/debug/other.txt", "§", "nothing here");
        assert_sweeps(&world, words, &["--agents"], &in_every_place(&world, words));
        other.assert_untouched();
    }
}

#[test]
fn every_encoding_is_cleaned() {
    for words in ["plum-7Qx-harbor-5512", AWKWARD, "周五把备份搬到机房", "first line\nsecond\tline"]
    {
        let world = World::new();
        let plants = in_every_encoding(&world, "saved", words);
        assert_sweeps(&world, words, &["--in", &world.folder("saved")], &plants);
    }
}

#[test]
fn the_store_and_the_transcripts_go_in_one_dialog() {
    let world = World::new();
    let plants = in_every_place(&world, SECRET);
    let messages = world.json(&["import", "--agents"])["added"].take();
    let sources = world.preview_text(SECRET, &[])["sources"].items().len();
    assert!(sources > 0);

    let mut dialog = world.with_words(SECRET, &["forget", "--agents"]).on_terminal();
    assert_eq!(dialog.prompt(), sources + plants.len());
    dialog.confirm().exits(0).never_says(SECRET);
    assert!(scan(&world.path(""), &[SECRET]).is_empty());

    assert_eq!(world.json(&["import", "--agents"])["added"], 0);
    let fresh = world.json(&["import", "--agents", "--home", &world.folder("fresh")]);
    assert!(fresh["added"] == messages && fresh["damaged"] == 0, "{fresh}");
}

#[test]
fn the_preview_groups_the_files_and_says_what_can_break() {
    let world = World::new();
    let chat = Claude::new(&world).user(SECRET).save(&world);
    let files = [
        (chat, "transcript"),
        (world.write("claude/debug/one.txt", SECRET), "log"),
        (world.write("claude/settings.json", json!({"env": {"A": SECRET}}).to_string()), "setting"),
        (world.write("codex/config.toml", format!("a = \"{SECRET}\"\n")), "setting"),
        (world.write("claude/file-history/one/3d4e5f@v1", SECRET), "undo"),
    ];
    let preview = world.preview_text(SECRET, &["--agents"]);
    for (path, group) in files {
        let file = preview["files"].row("path", &path);
        assert!(file["group"].text().contains(group), "{file}");
    }
    let dialog = world.with_words(SECRET, &["forget", "--agents"]).on_terminal();
    dialog.press("no\n").finish().exits(3).says("no backup").says("stops working").says("rewind");
}

#[test]
fn a_no_changes_no_file() {
    let world = World::new();
    let plant = Plant::new(&world, "claude/debug/one.txt", "saw §\n", SECRET);
    let call = || world.with_words(SECRET, &["forget", "--agents"]);
    call().run().exits(3);
    call().on_terminal().press("no\n").finish().exits(3);
    plant.assert_untouched();
    assert_eq!(world.json(&["status"])["sweep_unfinished"], false);
}

#[test]
fn no_output_and_no_temporary_file_holds_the_words() {
    let world = World::new();
    let plants = in_every_encoding(&world, "claude", SECRET);
    database(&world, "codex/logs_2.sqlite", SECRET);
    world.say([SECRET]);
    fs::remove_file(world.path("lines.jsonl")).unwrap();
    let untouched = backdate(&world.path("tmp"));

    let call = |args: &[&str]| world.with_words(SECRET, &[args, &["--agents"]].concat());
    for output in [
        call(&["verify"]).run().exits(1),
        call(&["forget", "--dry-run"]).run().exits(0),
        call(&["forget"]).run().exits(3),
        call(&["forget", "--in", "missing"]).run().exits(2),
        call(&["forget"]).printing_to_terminal().on_terminal().confirm().exits(0),
    ] {
        output.never_says(SECRET).never_says(&STANDARD.encode(SECRET));
    }
    plants.iter().for_each(|plant| plant.assert_cleaned(SECRET));
    assert!(files_holding(&world.path(""), SECRET).is_empty());
    assert_eq!(fs::metadata(world.path("tmp")).unwrap().modified().unwrap(), untouched);
}

#[test]
fn only_string_values_of_json_change() {
    let world = World::new();
    let line = r#"{"pin":73915528,"text":"pin §","73915528":true}"#;
    let plant = Plant::new(&world, "claude/history.jsonl", line, "73915528");
    let reply = world.forget_text("73915528", &["--agents"], 4);
    reply["remaining"].row("place", &plant.path);

    let now: Value = serde_json::from_slice(&fs::read(&plant.path).unwrap()).unwrap();
    assert!(now["pin"] == 73915528 && now["73915528"] == true, "{now}");
    assert!(!now["text"].text().contains("73915528"), "{now}");
}

#[test]
fn the_letter_of_an_escape_is_not_taken_for_the_words() {
    let world = World::new();
    let plant =
        Plant::new(&world, "saved/a.jsonl", r#"{"a":"x\night-owl7","b":"§"}"#, "night-owl7");
    world.with_words("night-owl7", &["forget", "--in", "../saved"]).on_terminal().confirm();
    let now: Value = serde_json::from_slice(&fs::read(&plant.path).unwrap()).unwrap();
    assert!(now["a"].text().starts_with("x\n") && now["b"] != "night-owl7", "{now}");
}

#[test]
fn a_message_of_nothing_but_the_words_is_still_a_message_but_is_not_imported() {
    let world = World::new();
    let chat = Claude::new(&world).user(SECRET).assistant(SECRET).save(&world);
    world.forget_text(SECRET, &["--agents"], 0);
    assert_eq!(fs::read_to_string(&chat).unwrap().matches(r#""[forgotten]_____""#).count(), 2);
    let imported = world.json(&["import", &chat]);
    assert!(imported["added"] == 0 && imported["damaged"] == 0, "{imported}");
}

#[test]
fn a_writer_that_holds_the_file_open_loses_nothing() {
    let world = World::new();
    let path = Codex::new(&world, Shape::ItemsOnly).user(SECRET).assistant("Noted.").save(&world);
    let mut writer = File::options().append(true).open(&path).unwrap();
    let mut append = |n| writer.write_all(json_lines(&[json!({"n": n})]).as_bytes()).unwrap();
    assert_eq!(files_holding(&world.path("codex"), SECRET).len(), 1);

    let mut dialog = world.with_words(SECRET, &["forget", "--agents"]).on_terminal();
    dialog.prompt();
    append(4);
    dialog.confirm().exits(0);
    append(5);

    assert_eq!(writer.metadata().unwrap().ino(), fs::metadata(&path).unwrap().ino());
    let text = fs::read_to_string(&path).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[3..], [json!({"n": 4}), json!({"n": 5})]);
    assert!(!text.contains(SECRET));
}

#[test]
fn damaged_lines_are_cleaned_like_any_other() {
    let world = World::new();
    let good = Claude::new(&world).user("one").assistant("two").user("three").text();
    let half_an_emoji = r#"{"type":"user","message":{"role":"user","content":"lantern § \ud83e"}}"#;
    let cut_off = format!(r#"{good}{{"type":"user","message":{{"content":"key § and"#);
    let not_utf8: [&[u8]; 2] = [b"{\"a\":\"\xff\xfe ", b" \xc3\"}\n"];
    let plants = [
        Plant::new(&world, "claude/projects/p/a.jsonl", &format!("{half_an_emoji}\n"), SECRET),
        Plant::new(&world, "claude/projects/p/b.jsonl", &cut_off, SECRET),
        Plant::new(&world, "claude/projects/p/c.jsonl", "{\"a\":\"cut\n{\"b\":\"§\"}\n", SECRET),
        Plant::new(&world, "claude/projects/p/d.jsonl", "{\"a\":1}\r\nwarning: §\r\n", SECRET),
        Plant::between(&world, "claude/projects/p/e.jsonl", &not_utf8, SECRET.as_bytes()),
    ];
    assert_sweeps(&world, SECRET, &["--agents"], &plants);
}

#[test]
fn a_line_of_60_mib_is_cleaned_in_less_memory_than_its_length() {
    const MIB: usize = 1 << 20;
    let world = World::new();
    let mut line = br#"{"type":"compacted","payload":{"message":""#.to_vec();
    let mut offsets = Vec::new();
    let mut plant = |line: &mut Vec<u8>| {
        offsets.push(line.len());
        line.extend(SECRET.bytes());
    };
    // Whichever power of two the buffer's size is, one of these lies across its end.
    for power in 12..=22 {
        line.resize((1 << power) - SECRET.len() / 2, b' ');
        plant(&mut line);
    }
    line.extend(
        br#"","replacement_history":[{"type":"input_image","image_url":"data:image/png;base64,"#,
    );
    // A PNG's pixels look random, but a stretch that looks like encoded text must cost no memory either.
    line.extend(b"iVBORw0KGgoAAAAN".repeat(8 * MIB / 16));
    line.extend(STANDARD.encode(packed::noise(0, 3 * MIB / 4)).repeat(48).as_bytes());
    line.extend(br#""},{"type":"input_text","text":"and "#);
    plant(&mut line);
    line.extend(b"\"}]}}\n");
    let forget = || {
        let dialog = world.with_words(SECRET, &["forget", "--json", "--agents"]).on_terminal();
        (dialog.watch_memory(), dialog.confirm().exits(0).json())
    };
    // Most of a debug build's resident memory is its own code, so a tiny file sets the base.
    world.write("codex/sessions/rollout-small.jsonl", json!(SECRET).to_string());
    let (base, _) = forget();
    let path = world.write("codex/sessions/rollout-big.jsonl", &line);

    let (peak, reply) = forget();
    assert_eq!(reply["files"].row("path", &path)["matches"], offsets.len());
    if cfg!(target_os = "linux") {
        let (base, peak) = (base.join().unwrap(), peak.join().unwrap());
        assert!(0 < peak && peak < base + 20 * MIB, "{peak} bytes, from {base}");
    }

    assert!(scan(Path::new(&path).parent().unwrap(), &[SECRET]).is_empty());
    let mut now = fs::read(&path).unwrap();
    for offset in offsets {
        now[offset..][..SECRET.len()].copy_from_slice(SECRET.as_bytes());
    }
    assert!(now == line, "the line changed outside the words");
}
