//! Saving, listing and reading records.

use crate::support::records::{decision, finding, successor, with};
use crate::support::{Json, World, json, json_lines};

#[test]
fn saving_a_successor_reports_what_it_displaced() {
    let world = World::new();
    let [old, new] = world.say(["Prune in March.", "Prune in April instead."]);
    world.record(&[decision("march", &old)]);

    let reply = world.record(&[successor("april", &new, "march")]);
    let saved = reply["records"].row("key", "april");
    assert!(saved["state"] == "active" && saved["quarantined"] == false, "{reply}");
    let changed = reply["changed"].row("key", "march");
    assert!(changed["before"] == "active" && changed["after"] == "superseded", "{reply}");
    assert_eq!(reply["warnings"], json!([]));
}

#[test]
fn reading_a_record_shows_its_evidence_and_why_it_changed() {
    let world = World::new();
    let [said] = world.say(["Well then: prune in March, as usual."]);
    world.record(&[decision("march", &said.quoting("prune in March"))]);

    let record = world.read("march");
    assert_eq!(record["state"], "active");
    for list in ["evidence", "adoption"] {
        let citation = record[list].row("source", &said.reference);
        assert!(citation["quote"] == "prune in March" && citation["lost"] == false, "{record}");
    }
    world.run(&["read", "march"]).exits(0).says("prune in March").says("active");

    world.forget(&[&said.reference]);
    let record = world.read("march");
    assert_eq!(record["text"], "Something was decided.");
    assert!(record["evidence"][0]["lost"] == true && record["evidence"][0]["quote"].is_null());
    let change = record["changes"].row("after", "candidate");
    assert_eq!(change["before"], "active");
    assert!(["at", "ground", "cause"].iter().all(|field| !change[field].is_null()), "{change}");
}

#[test]
fn a_record_without_proof_is_quarantined_with_a_warning() {
    let world = World::new();
    let [said] = world.say(["The pump leaks."]);
    let bare = with(finding("bare", &said), json!({"evidence": []}));
    for record in [bare, finding("misquoted", &said.quoting("The pump is fine."))] {
        let reply = world.record(&[record]);
        let saved = &reply["records"][0];
        assert!(saved["state"] == "candidate" && saved["quarantined"] == true, "{reply}");
        assert!(!reply["warnings"].items().is_empty());
    }
}

#[test]
fn quoted_or_fenced_words_and_bots_adopt_nothing() {
    let world = World::new();
    let [quoted, fenced] = world.say(["She wrote:\n> Use copper.\nHm.", "```\nUse copper.\n```"]);
    let [bot] = world.say_as("bot", ["Use copper."]);
    for (key, said) in [("quoted", quoted), ("fenced", fenced), ("bot", bot)] {
        let reply = world.record(&[decision(key, &said.quoting("Use copper."))]);
        let saved = &reply["records"][0];
        assert!(saved["state"] == "candidate" && saved["quarantined"] == false, "{reply}");
        assert!(!reply["warnings"].items().is_empty(), "{reply}");
    }
}

#[test]
fn a_quote_without_a_source_cites_the_newest_message() {
    let world = World::new();
    let message = |id, at| {
        let text = format!("The pump leaks, says the {id} one.");
        json!({"id": id, "kind": "session_message", "at": at, "text": text})
    };
    world.import_lines(&[
        message("older", "2026-01-01T00:00:00Z"),
        message("newest", "2026-03-01T00:00:00Z"),
        message("late", "2026-02-01T00:00:00Z"),
    ]);
    let evidence = json!([{"quote": "pump leaks", "role": "states"}]);
    world.record(&[json!({"key": "k", "kind": "finding", "text": "Leak.", "evidence": evidence})]);

    assert_eq!(world.read("k")["evidence"][0]["source"], world.source_with("newest").reference);
}

#[test]
fn a_missed_quote_without_a_source_saves_nothing_and_can_be_tried_again() {
    let world = World::new();
    let [said] = world.say(["The gate sticks."]);
    let unsourced = json!({"evidence": [{"quote": "The pump leaks.", "role": "states"}]});
    let records = [finding("gate", &said), with(finding("pump", &said), unsourced)];

    let refused = world.try_record(&json!({"records": records}));
    assert!(!refused.status.success() && !refused.error_code().is_empty());
    assert_eq!(world.states(), json!({}));

    world.say(["The pump leaks."]);
    world.record(&records);
    assert_eq!(world.states(), json!({"gate": "active", "pump": "active"}));
}

#[test]
fn one_bad_record_saves_none() {
    let world = World::new();
    let [said] = world.say(["The pump leaks."]);
    world.record(&[finding("taken", &said)]);
    let faults = [
        json!({"key": "taken"}),
        json!({"key": "good"}),
        json!({"key": "r7"}),
        json!({"key": "S12"}),
        json!({"kind": "hunch"}),
        json!({"stance": "do"}),
        json!({"supersedes": "bad"}),
        json!({"supersedes": "nowhere"}),
        json!({"kind": "question", "supersedes": "taken"}),
    ];
    for fault in faults {
        let records = [finding("good", &said), with(finding("bad", &said), fault.clone())];
        let output = world.try_record(&json!({"records": records}));
        assert!(matches!(output.status.code(), Some(1 | 2)), "{fault}: {output}");
        assert_ne!(output.error_code(), "internal", "{fault}: {output}");
        assert_eq!(world.states(), json!({"taken": "active"}), "{fault}");
    }
}

#[test]
fn keys_and_citations_stay_within_a_project() {
    let world = World::new();
    let [here] = world.say(["The pump leaks."]);
    world.record(&[finding("pump", &here)]);
    let vineyard = world.folder("vineyard");
    let there = |args: &[&str], stdin: String| world.call(args).cwd(&vineyard).stdin(stdin).run();
    let lines = world.write("there.jsonl", json_lines(&[json!({"id": "a", "text": "It rains."})]));
    there(&["import", &lines], String::new()).exits(0);

    let own = finding("pump", &world.source_with("rains"));
    there(&["record", "-"], json!({"records": [own]}).to_string()).exits(0);
    there(&["record", "-"], json!({"records": [finding("foreign", &here)]}).to_string());

    let active = |project: &[&str]| {
        world.json(&[&["list", "--state", "active"], project].concat())["records"].take()
    };
    assert_eq!(active(&[]).column("key"), ["pump", "pump"]);
    assert_eq!(active(&["--project", &vineyard]).column("key"), ["pump"]);
    assert_eq!(world.read("pump")["evidence"][0]["quote"], "The pump leaks.");
}

#[test]
fn lists_are_filtered_and_may_be_empty() {
    let world = World::new();
    assert_eq!(world.json(&["list"])["records"], json!([]));
    let [old, new] = world.say(["Prune in March.", "Prune in April instead."]);
    world.record(&[decision("march", &old), successor("april", &new, "march"), finding("f", &old)]);

    assert_eq!(world.json(&["list", "--state", "superseded"])["records"].column("key"), ["march"]);
    assert_eq!(world.json(&["list", "--kind", "finding"])["records"].column("key"), ["f"]);
    assert_eq!(world.json(&["list", "--state", "withdrawn"])["records"], json!([]));
}

#[test]
fn reading_an_unknown_ref_names_it() {
    let output = World::new().run(&["read", "s404", "--json"]).exits(1).says("s404");
    assert_eq!(output.error_code(), "not_found");
}
