//! `forget --keep-out`, and its fingerprints.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::PASSWORD;
use crate::support::databases::open;
use crate::support::doctor::fault;
use crate::support::mcp::Era;
use crate::support::{World, files_under, json};

fn kept_out() -> World {
    let world = World::new();
    world.say([&format!("log in with {PASSWORD}")]);
    assert_eq!(world.forget_text(PASSWORD, &["--keep-out"], 0)["kept_out"], json!(["k1"]));
    world
}

fn has_bytes(world: &World, bytes: &[u8]) -> bool {
    let holds = |file| memchr::memmem::find(&fs::read(file).unwrap(), bytes).is_some();
    files_under(&world.store()).into_iter().any(holds)
}

#[test]
fn no_way_into_the_store_takes_the_words() {
    let (world, shouted) = (World::new(), PASSWORD.to_uppercase());
    world.say([&format!("log in with {PASSWORD}")]);
    let backup = world.run(&["export"]).stdout;
    let world = kept_out();
    world.call(&["import", "-"]).stdin(backup).run().exits(0);
    world.import_lines(&[json!({"id": shouted, "session": shouted, "author": "owner", "text": format!("so {shouted} it is")})]);
    world.json(&["remember", "--key", "door", &format!("code {PASSWORD}")]);
    world.write("orchard/a.txt", format!("line {PASSWORD}\n"));
    world.json(&["excerpt", "a.txt:1-1"]);
    let memory = json!({"key": "gate", "text": shouted, "tags": [PASSWORD]});
    world.mcp(Era::Stateless).call("remember", memory).ok();
    assert!(world.texts().contains(&"so [masked:kept-out] it is".to_owned()));
    assert!(!world.holds(PASSWORD) && !world.holds(&shouted));
    world.verify(PASSWORD, &[], 0);
}

#[test]
fn it_is_never_the_default_and_the_dialog_has_a_key_and_a_warning() {
    let world = World::new();
    world.say([&format!("one {PASSWORD}")]);
    world.forget_text(PASSWORD, &[], 0);
    assert_eq!(world.json(&["guard", "list"])["kept_out"], json!([]));
    world.say([&format!("two {PASSWORD}")]);
    let mut dialog = world.with_words(PASSWORD, &["forget"]).on_terminal().press("k\n");
    dialog.wait_until_shown("guesses");
    dialog.confirm().exits(0).says("guard drop k1");
    world.with_words(PASSWORD, &["forget", "--keep-out"]).run().exits(1);
}

#[test]
fn a_refusal_a_preview_and_short_words_keep_nothing() {
    let world = World::new();
    world.say(["short one and more"]);
    world.with_words("short  one", &["forget", "--keep-out"]).run().exits(2).says("10 characters");
    world.run(&["forget", "s1", "--keep-out"]).exits(2);
    assert_eq!(world.preview_text(PASSWORD, &["--keep-out"])["keep_out"], 1);
    world
        .with_words(PASSWORD, &["forget", "--keep-out"])
        .on_terminal()
        .press("\n")
        .finish()
        .exits(3);
    assert_eq!(world.json(&["guard", "list"])["kept_out"], json!([]));
    assert!(world.holds("short one") && !world.store().join("efface.key").exists());
}

#[test]
fn the_key_is_private_and_no_export_has_it_or_a_fingerprint() {
    let (world, other) = (kept_out(), kept_out());
    let fingerprint = |world: &World| -> Vec<u8> {
        open(world.database())
            .query_row("SELECT fingerprint FROM kept_out", [], |r| r.get(0))
            .unwrap()
    };
    let (file, own) = (world.store().join("efface.key"), fingerprint(&world));
    assert_ne!(own[..8], fingerprint(&other)[..8]);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    let export = world.run(&["export"]).exits(0).says("stay behind");
    export.never_says(&hex::encode(fs::read(file).unwrap())).never_says(&hex::encode(&own[..8]));

    assert!(has_bytes(&world, &own[..8]));
    assert_eq!(world.json(&["guard", "drop", "K1"])["cleared"], true);
    assert!(own.chunks(8).all(|part| !has_bytes(&world, part)));
    world.run(&["guard", "drop", "k1"]).exits(1);
    world.run(&["guard", "drop", PASSWORD]).exits(2).never_says(PASSWORD);
    world.say([&format!("again {PASSWORD}")]);
    assert!(world.holds(PASSWORD));
    assert_eq!(world.forget_text(PASSWORD, &["--keep-out"], 0)["kept_out"], json!(["k2"]));
}

#[test]
fn a_lost_key_is_a_fault() {
    let world = kept_out();
    fs::remove_file(world.store().join("efface.key")).unwrap();
    assert!(fault(&world, "guard").contains("k1"));
    world.forget_text(PASSWORD, &["--keep-out"], 0);
    let listed = world.json(&["guard", "list"]);
    assert_eq!([0, 1].map(|at| &listed["kept_out"][at]["works"]), [false, true]);
}
