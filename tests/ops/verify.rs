//! `efface verify`: where the words are, with nothing changed.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::databases::{database, open};
use crate::support::planting::{AWKWARD, Plant, in_every_encoding, in_every_place};
use crate::support::transcripts::Claude;
use crate::support::{CUT, Json, SECRET, World, json, place};

#[test]
fn the_store_is_searched_before_and_after_a_forget() {
    let world = World::new();
    world.say([&format!("The shed opens with {SECRET}.")]);
    assert_ne!(world.verify(&SECRET.to_uppercase(), &[], 1)["found"], json!([]));
    assert!(world.holds(SECRET));

    world.forget_text(SECRET, &[], 0);
    let reply = world.verify(SECRET, &[], 0);
    assert!(reply["found"] == json!([]) && reply["unreadable"] == json!([]), "{reply}");
    assert!(reply["bytes_scanned"].as_u64() >= Some(fs::metadata(world.database()).unwrap().len()));
    assert!(!world.holds(SECRET));
}

#[test]
fn bytes_that_no_row_holds_are_found() {
    let world = World::new();
    world.say(["It rains."]);
    let leave = format!(
        "PRAGMA secure_delete = OFF; CREATE TABLE left AS SELECT '{SECRET}'; DROP TABLE left"
    );
    open(world.database()).execute_batch(&leave).unwrap();
    assert!(world.holds(SECRET));
    assert_ne!(world.verify(SECRET, &[], 1)["found"], json!([]));
}

#[test]
fn a_term_that_only_the_index_holds_is_found() {
    let world = World::new();
    // The index drops the start that a term shares with the one before, so no byte scan sees it.
    let neighbour = format!("{}a", &SECRET[..10]);
    world.say([&format!("{neighbour} {SECRET}")]);
    assert_eq!(world.search(SECRET), ["s1"]);
    let strand = "PRAGMA secure_delete = ON; UPDATE sources SET text = 'gone'; VACUUM;
                  PRAGMA wal_checkpoint(TRUNCATE)";
    open(world.database()).execute_batch(strand).unwrap();
    assert_ne!(world.verify(SECRET, &[], 1)["found"], json!([]));
}

#[test]
fn every_place_and_encoding_is_counted_and_none_changes() {
    let world = World::new();
    let mut plants = in_every_place(&world, AWKWARD);
    plants.extend(in_every_encoding(&world, "saved", AWKWARD));
    let logs = database(&world, "codex/logs_2.sqlite", AWKWARD);
    let bytes = || ["", "-wal"].map(|end| fs::read(format!("{logs}{end}")).unwrap());
    let before = bytes();

    let reply = world.verify(AWKWARD, &["--agents", "--in", &world.folder("saved")], 1);
    for plant in &plants {
        let found = reply["found"].row("place", &plant.path);
        assert_eq!(found["matches"], plant.matches(), "{found}");
        plant.assert_untouched();
    }
    place(&reply["found"], &logs);
    assert!(bytes() == before, "the database was written to");
}

#[test]
fn base64_of_another_letter_case_is_found() {
    use base64::Engine;

    let world = World::new();
    world.write("claude/a.txt", base64::engine::general_purpose::STANDARD.encode(SECRET));
    world.verify(SECRET, &["--agents"], 1);
    world.verify(&SECRET.to_uppercase(), &["--agents"], 1);
}

#[test]
fn a_password_that_masking_kept_out_gets_no_all_clear() {
    let world = World::new();
    let chat = Claude::new(&world).user(format!("DB_PASSWORD={SECRET}")).save(&world);
    world.json(&["import", &chat]);
    assert!(!world.holds(SECRET));

    let reply = world.verify(SECRET, &[], 0);
    assert_eq!(reply["not_searched"], json!([world.path("claude")]));
    let call = world.with_words(SECRET, &["verify"]).printing_to_terminal();
    let output = call.on_terminal().finish().says("--agents");
    let first = output.screen.lines().next().unwrap();
    assert!(first.contains("agents") && first.contains("not"), "{output}");

    assert_eq!(world.verify(SECRET, &["--agents"], 1)["found"].column("place"), [&chat]);
    world.forget_text(SECRET, &["--agents"], 0);
    world.verify(SECRET, &["--agents"], 0);
}

#[test]
fn what_a_sweep_would_leave_is_found_too() {
    let world = World::new();
    let block = json!({"type": "thinking", "thinking": SECRET, "signature": "EqQBCkYIBRgCKkB3"});
    let places = [
        Claude::new(&world).assistant_block(block).save(&world),
        world.write("claude/state.bin", format!("\0\x01\x02\0{SECRET}\0")),
        world.write("claude/keys.json", json!({SECRET: 1}).to_string()),
        world.write(&format!("claude/{SECRET}"), "").replace(SECRET, CUT),
    ];
    let reply = world.verify(SECRET, &["--agents"], 1);
    for path in places {
        place(&reply["found"], path);
    }
}

#[test]
fn a_place_that_cannot_be_read_is_no_all_clear() {
    let world = World::new();
    let closed = world.write("claude/closed.txt", SECRET);
    fs::set_permissions(&closed, Permissions::from_mode(0o000)).unwrap();
    let packed = zstd::encode_all(&b"It rains."[..], 0).unwrap();
    let damaged = world.write("codex/rollout-a.jsonl.zst", &packed[..packed.len() - 3]);

    for exit in [4, 1] {
        let args = ["verify", "--json", "--agents", "--text-file", "-"];
        let Some(call) = world.call_unprivileged(&args) else { return };
        let reply = call.stdin(SECRET).run().exits(exit).json();
        place(&reply["unreadable"], &closed);
        place(&reply["unreadable"], &damaged);
        world.write("claude/open.txt", SECRET);
    }
}

#[test]
fn nothing_outside_the_grant_is_read() {
    let world = World::new();
    let outside = Plant::new(&world, "away/out.txt", "§", SECRET);
    world.write("claude/debug/1.txt", SECRET);
    symlink(&outside.path, world.path("orchard/link")).unwrap();
    let output = world.with_words(SECRET, &["verify", "--json", "--in", "."]).run();
    assert_eq!(output.says("orchard/link").json()["found"], json!([]));
}

#[test]
fn typed_words_are_not_echoed_or_stored() {
    let world = World::new();
    world.write("claude/debug/1.txt", SECRET);
    let call = world.call(&["verify", "--text", "--agents"]).printing_to_terminal();
    call.on_terminal().type_words(SECRET).finish().exits(1).says("1.txt").never_says(SECRET);
    assert!(!world.holds(SECRET));
}

#[test]
fn bad_input_is_no_all_clear() {
    let world = World::new();
    let call =
        |words, more: &[&str]| world.with_words(words, &[&["verify", "--json"], more].concat());
    for call in
        [call("", &[]), call(SECRET, &["--in", "missing"]), world.call(&["verify", "--json"])]
    {
        assert_ne!(call.run().exits(2).never_says(SECRET).error_code(), "internal");
    }
}
