//! What a purge leaves beside a memory, and writes that are repeated or meet an existing one.

use crate::support::mcp::{Client, Era};
use crate::support::{CUT, Json, World, json};

const WORDS: &str = "correct horse battery";

#[test]
fn a_purge_scrubs_the_labels_and_reasons_about_a_memory() {
    for value in [WORDS.to_owned(), json!({"pw": [WORDS], "user": "kim"}).to_string()] {
        let (world, said) = (World::new(), format!("was {WORDS}"));
        let create = ["checkpoint", "create", &said, "--idempotency-key", "c1"];
        let rollback =
            ["checkpoint", "rollback", "1", "--reason", &said, "--idempotency-key", "c2"];
        world.json(&["remember", &value, "--key", "k"]);
        world.json(&create);
        world.json(&["checkpoint", "create", "harmless"]);
        world.json(&["retire", "k", "--reason", &said]);
        world.json(&rollback);
        assert!(world.holds(&said));

        assert_eq!(world.forget(&["--key", "k"])["remaining"], json!([]));
        world.json(&create);
        world.json(&rollback);
        assert!(!world.holds(WORDS));
        let list = world.json(&["checkpoint", "list"]);
        assert_eq!(list["checkpoints"].column("label"), [CUT, "harmless"]);
    }
}

#[test]
fn a_purge_names_the_label_of_a_checkpoint_that_never_held_the_memory() {
    let world = World::new();
    world.json(&["checkpoint", "create", &format!("before {WORDS}")]);
    world.json(&["remember", WORDS, "--key", "k"]);
    let remaining = world.forget(&["--key", "k"])["remaining"].to_string();
    assert!(remaining.contains("checkpoint 1") && !remaining.contains(WORDS), "{remaining}");
}

#[test]
fn a_repeated_purge_must_name_what_the_first_one_did() {
    // The second key repeats the value, so the log drops it.
    for key in ["first", "gate4Lm2291x"] {
        let world = World::new();
        world.json(&["remember", "gate4Lm2291x", "--key", key]);
        world.json(&["remember", "Another value", "--key", "other"]);
        let client = Client::start(world.call(&["mcp", "--tools", "bilinc"]), Era::Handshake);
        let purge = |name: &str, once: &str| {
            let call =
                json!({"key": name, "reason": "asked", "purge": true, "idempotency_key": once});
            client.json("forget", call)
        };
        assert!(purge(key, "gate4Lm2291x")["message"].text().contains("holds the value"));
        for name in [key, key, "r1"] {
            assert_eq!(purge(name, "once")["purged"], true);
        }
        for name in ["other", "r2"] {
            assert_eq!(purge(name, "once")["error"], "idempotency_conflict");
        }
        assert_eq!(world.texts(), ["Another value"]);
    }
}

#[test]
fn no_write_takes_an_idempotency_key_that_holds_the_value() {
    let world = World::new();
    world.json(&["remember", WORDS, "--key", "k"]);
    for (call, key) in [
        (&["remember", "42"][..], "42"),
        (&["remember", "4411"], "save-4411"),
        (&["revise", "k", "Plum tree"], "set plum tree"),
        (&["revise", "k", "Plum tree"], WORDS),
        (&["retire", "k", "--reason", "old"], WORDS),
    ] {
        let call = [call, &["--idempotency-key", key]].concat();
        world.run(&call).exits(2).says("holds the value").never_says(key);
    }
    assert_eq!(world.json(&["log"])["entries"].column("operation"), ["save"]);
    world.json(&["remember", "1", "--idempotency-key", "call-1"]);
}

#[test]
fn an_expected_version_does_not_revive_a_retired_memory() {
    let world = World::new();
    world.json(&["remember", "old", "--key", "k"]);
    world.json(&["retire", "k", "--reason", "stale"]);
    let reply = world.run(&["remember", "new", "--key", "k", "--expected-version", "1", "--json"]);
    assert_eq!(reply.exits(2).error_code(), "version_conflict");
    assert_eq!(world.read("k")["retired"], true);
}

#[test]
fn a_lesson_is_saved_once_and_its_revision_can_be_repeated() {
    let world = World::new();
    world.json(&["remember", "Test first"]);
    for outcome in ["saved", "unchanged"] {
        assert_eq!(world.json(&["remember", "Test first", "--lesson"])["outcome"], outcome);
    }
    let call =
        ["remember", "Lint", "--key", "m2", "--expected-version", "2", "--idempotency-key", "a"];
    for replayed in [false, true] {
        assert_eq!(world.json(&call)["replayed"], replayed);
    }
}

#[test]
fn pinning_a_saved_memory_is_said_and_logged() {
    let world = World::new();
    world.json(&["remember", "Use tabs"]);
    for outcome in ["pinned", "unchanged"] {
        assert_eq!(world.json(&["remember", "Use tabs", "--pin"])["outcome"], outcome);
    }
    assert_eq!(world.json(&["log"])["entries"].column("operation"), ["save", "pin"]);
}
