//! Memories, their versions, checkpoints and the audit log.

use sha2::{Digest, Sha256};

use crate::support::records::decision;
use crate::support::{CUT, Json, Value, World, files_under, json, marker};

fn operations(world: &World) -> Vec<(String, Value)> {
    let log = world.json(&["log"]);
    let step = |row: &Value| (row["operation"].as_str().unwrap().to_owned(), row["reason"].clone());
    log["entries"].as_array().unwrap().iter().map(step).collect()
}

fn store_bytes(world: &World) -> Vec<u8> {
    files_under(&world.store()).iter().flat_map(|file| std::fs::read(file).unwrap()).collect()
}

fn hits(world: &World, args: &[&str]) -> usize {
    world.run(&[&["search", "--json"], args].concat()).json()["hits"].as_array().unwrap().len()
}

#[test]
fn a_purge_takes_every_version_from_history_checkpoints_and_the_bytes() {
    let world = World::new();
    let values = [0, 1, 2].map(|n| format!("the door code is {}", marker(n)));
    world.json(&["remember", &values[0], "--key", "door"]);
    world.json(&["revise", "door", &values[1], "--reason", "changed on Monday"]);
    world.json(&["revise", "door", &values[2]]);
    let checkpoint = world.json(&["checkpoint", "create", "before"])["id"].to_string();
    world.json(&["retire", "door", "--reason", "moved out"]);
    assert!((0..3).all(|n| world.holds(&marker(n))));

    let receipt = world.forget(&["--key", "door", "--reason", "not ours to keep"]);
    assert_eq!(receipt["records"].column("after"), ["forgotten"; 3]);
    let rollback = world.json(&["checkpoint", "rollback", &checkpoint, "--reason", "undo"]);
    assert!(rollback["restored"] == 0 && rollback["not_restored"] == 1, "{rollback}");

    assert!((0..3).all(|n| !world.holds(&marker(n))));
    let bytes = store_bytes(&world);
    for hash in values.map(Sha256::digest) {
        assert!(memchr::memmem::find(&bytes, &hash).is_none() && !world.holds(&hex::encode(hash)));
    }
    let expected = [
        ("save", json!(null)),
        ("revise", json!("changed on Monday")),
        ("revise", json!(null)),
        ("checkpoint", json!(null)),
        ("retire", json!("moved out")),
        ("forget", json!("not ours to keep")),
        ("rollback", json!("undo")),
    ];
    assert_eq!(
        operations(&world),
        expected.map(|(operation, reason)| (operation.to_owned(), reason))
    );
    let history = world.json(&["history", "door"]);
    assert!(history["exists"] == false && history["versions"] == json!([]), "{history}");
    assert_eq!(world.json(&["forget", "--key", "door"])["receipt"], json!(null));
    world.run(&["log", "--check"]).exits(0);
}

#[test]
fn an_earlier_reason_that_repeats_the_value_goes_with_the_purge() {
    let world = World::new();
    let code = "gate4Lm2291x";
    world.json(&["remember", &format!("the gate code is {code}"), "--key", "gate"]);
    world.json(&["retire", "gate", "--reason", &format!("{code} no longer works")]);
    world.forget(&["--key", "gate"]);
    assert!(!world.holds(code));
    assert_eq!(operations(&world)[1].1, CUT);
}

#[test]
fn any_version_or_note_selects_the_whole_memory() {
    for selected in ["r1", "s2"] {
        let world = World::new();
        world.json(&["remember", "The first value.", "--key", "k"]);
        world.json(&["revise", "k", "The second value."]);
        world.json(&["remember", "Another memory."]);
        world.forget(&[selected]);
        assert_eq!(world.texts(), ["Another memory."]);
    }
}

#[test]
fn a_cut_does_not_bring_an_old_value_back() {
    let world = World::new();
    world.json(&["remember", "old value", "--key", "k"]);
    world.json(&["revise", "k", &format!("new {} value", marker(1))]);
    world.forget(&[&world.source_with("new").cut(&marker(1))]);
    let newest = world.read("k");
    assert!(
        newest["state"] == "active" && newest["text"] == format!("new {CUT} value"),
        "{newest}"
    );
    assert_eq!(newest["evidence"][0]["quote"], newest["text"]);
    assert!(!world.holds(&marker(1)));
}

#[test]
fn what_is_retired_is_in_no_search_or_brief_until_it_is_unretired() {
    let world = World::new();
    world.json(&["remember", "Staging is on port 5433", "--key", "db", "--pin"]);
    world.json(&["revise", "db", "Staging is on port 6000"]);
    assert_eq!(hits(&world, &["5433", "--sources"]), 0);
    assert_eq!(hits(&world, &["5433", "--all"]), 1);

    world.run(&["retire", "db"]).exits(2);
    world.run(&["retire", "db", "--reason", " "]).exits(2);
    world
        .run(&["retire", "db", "--reason", "gone"])
        .exits(0)
        .says("still stored")
        .says("forget")
        .never_says("6000");
    assert_eq!(hits(&world, &["staging", "--all", "--sources"]), 0);
    world.run(&["brief"]).never_says("6000");
    world.run(&["history", "db"]).exits(0).says("gone").never_says("6000").never_says("5433");
    world.run(&["revise", "db", "Staging is back"]).exits(1).says("retired");

    world.json(&["unretire", "db"]);
    world.run(&["brief"]).says("6000");
}

#[test]
fn pinned_memories_lead_the_brief_and_any_record_can_be_retired() {
    let world = World::new();
    world.json(&["remember", "Call me Sam", "--pin"]);
    world.json(&["remember", "Not pinned"]);
    let [said] = world.say(["Ship on Fridays."]);
    world.record(&[decision("ship", &said)]);
    assert_eq!(world.json(&["brief"])["records"].column("key"), ["m1", "ship"]);
    world.json(&["retire", "ship", "--reason", "stale"]);
    assert_eq!(world.json(&["brief"])["records"].column("key"), ["m1"]);
}

#[test]
fn revise_never_creates_and_remember_never_overwrites() {
    let world = World::new();
    assert_eq!(
        world.run(&["revise", "k", "value", "--json"]).exits(1).error_code(),
        "memory_not_found"
    );
    let first = world.json(&["remember", "value", "--key", "k"]);
    assert_eq!(world.json(&["remember", "value"])["ref"], first["ref"]);
    assert_eq!(
        world.run(&["remember", "other", "--key", "k", "--json"]).exits(2).error_code(),
        "conflict"
    );
    assert_eq!(world.texts(), ["value"]);
}

#[test]
fn of_two_processes_that_expect_one_version_exactly_one_wins() {
    let world = World::new();
    let mut version = world.json(&["remember", "start", "--key", "k"])["version"].to_string();
    for round in 0..5 {
        let revise = |side| {
            world.call(&[
                "revise",
                "k",
                &format!("{round} {side}"),
                "--expected-version",
                &version,
                "--json",
            ])
        };
        let mut replies = std::thread::scope(|scope| {
            ["a", "b"]
                .map(revise)
                .map(|call| scope.spawn(|| call.run()))
                .map(|run| run.join().unwrap())
        });
        replies.sort_by_key(|reply| reply.status.code());
        let [won, lost] = replies;
        assert_eq!(lost.exits(2).error_code(), "version_conflict");
        version = won.exits(0).json()["version"].to_string();
    }
    assert_eq!(world.texts().len(), 6);
}

#[test]
fn a_repeated_call_writes_once_and_never_restores_a_purged_value() {
    let world = World::new();
    let value = marker(7);
    let call = ["remember", &value, "--key", "k", "--idempotency-key", "call-1", "--json"];
    let first = world.run(&call).exits(0).json();
    world.json(&["revise", "k", "later"]);
    let again = world.run(&call).exits(0).json();
    assert!(again["version"] == first["version"] && again["replayed"] == true, "{again}");
    assert_eq!(world.texts().len(), 2);
    for other in [["remember", "other", "--key", "k"], ["retire", "k", "--reason", "x"]] {
        let reply = world.run(&[&other[..], &call[4..]].concat());
        assert_eq!(reply.exits(2).error_code(), "idempotency_conflict");
    }

    assert!(world.holds(&value));
    world.forget(&["--key", "k"]);
    assert_eq!(world.run(&call).exits(0).never_says(&value).json()["outcome"], "forgotten");
    assert!(!world.holds(&value));
}

#[test]
fn a_rollback_restores_by_new_versions_and_leaves_later_memories() {
    let world = World::new();
    for key in ["revised", "retired", "same"] {
        world.json(&["remember", &format!("{key} at first"), "--key", key]);
    }
    world.json(&["checkpoint", "create"]);
    world.json(&["revise", "revised", "changed"]);
    world.json(&["retire", "retired", "--reason", "stale"]);
    world.json(&["remember", "new", "--key", "added"]);
    let diff = world.json(&["checkpoint", "diff", "1"]);
    assert_eq!(
        ["revised", "retired", "added"].map(|list| diff[list].column("key")),
        [["revised"], ["retired"], ["added"]]
    );

    let rollback = ["checkpoint", "rollback", "1", "--reason", "mistake"];
    assert_eq!(world.json(&[&rollback[..], &["--dry-run"]].concat())["restored"], 2);
    assert_eq!(world.read("revised")["text"], "changed");
    assert_eq!(world.json(&rollback)["newer"], 1);
    let history = world.json(&["history", "revised"]);
    assert_eq!(
        history["versions"].column("text"),
        ["revised at first", "changed", "revised at first"]
    );
    assert!(world.read("retired")["retired"] == false && world.read("added")["retired"] == false);
    assert_eq!(world.json(&rollback)["restored"], 0);
    world.run(&["checkpoint", "diff", "9"]).exits(1);
}

#[test]
fn the_check_names_the_first_row_that_was_changed_or_removed() {
    for (damage, row, removed) in [
        ("UPDATE log SET at = at + 1 WHERE id > 1", 2, false),
        ("UPDATE log SET refs = 'r9' WHERE id = 3", 3, false),
        ("DELETE FROM log WHERE id = 2", 2, true),
        ("DELETE FROM log WHERE id = 1", 1, true),
    ] {
        let world = World::new();
        for text in ["one", "two", "three"] {
            world.json(&["remember", text]);
        }
        assert_eq!(world.json(&["log", "--check"])["rows"], 3);
        rusqlite::Connection::open(world.database()).unwrap().execute_batch(damage).unwrap();
        let checked = world.run(&["log", "--check", "--json"]).exits(1).json();
        assert_eq!(checked["broken"], json!({"row": row, "removed": removed}), "{damage}");
    }
}

#[test]
fn a_refused_erasure_is_logged_without_its_reason() {
    let world = World::new();
    world.json(&["remember", "A value.", "--key", "k"]);
    world.run(&["forget", "--key", "k", "--reason", &marker(3)]).exits(3);
    assert_eq!(operations(&world)[1], ("forget_refused".to_owned(), json!(null)));
    assert!(!world.holds(&marker(3)));
}

#[test]
fn a_memory_and_its_checkpoints_stay_within_their_project() {
    let world = World::new();
    world.json(&["remember", "Port 5433", "--key", "port", "--project", "shop"]);
    let refused = world.run(&["revise", "r1", "Port 5434", "--json"]).exits(2);
    assert_eq!(refused.says("--project shop").error_code(), "conflict");
    assert_eq!(world.json(&["revise", "r1", "Port 5434", "--project", "shop"])["key"], "port");

    world.json(&["checkpoint", "create", "--project", "shop"]);
    world.json(&["checkpoint", "create"]);
    world.run(&["checkpoint", "diff", "1", "2"]).exits(2).says("two projects");
}

#[test]
fn retiring_by_ref_from_another_folder_makes_no_project_of_it() {
    let world = World::new();
    let saved = world.json(&["remember", "The gate sticks."]);
    let retire = world.call(&["retire", saved["ref"].text(), "--reason", "mended"]);
    retire.cwd(world.folder("elsewhere")).run().exits(0);
    assert_eq!(world.json(&["list"])["records"][0]["retired"], true);
    assert!(!world.holds("elsewhere"));
}
