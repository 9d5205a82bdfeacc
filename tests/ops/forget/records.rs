//! Forgetting records themselves, and what becomes of their chains.

use crate::support::records::{decision, finding, successor, with};
use crate::support::{Json, World, json, marker};

/// March, replaced by April, replaced by May.
fn chain() -> World {
    let world = World::new();
    let [a, b, c] = world.say(["Prune in March.", "No, April.", "Make it May."]);
    let april = successor("april", &b, "march");
    world.record(&[decision("march", &a), april, successor("may", &c, "april")]);
    world
}

#[test]
fn every_field_of_an_erased_record_leaves_the_bytes() {
    let world = World::new();
    let [said] = world.say(["Prune in March."]);
    let words: [String; 6] = std::array::from_fn(marker);
    let [key, text, why, option, option_why, path] = &words;
    let options = json!([{"text": option, "outcome": "rejected", "why": option_why}]);
    let fields = json!({"text": text, "why": why, "options": options, "paths": [path]});
    let saved = world.record(&[with(decision(key, &said), fields)]);
    let reference = saved["records"][0]["ref"].text();
    assert!(words.iter().all(|word| world.holds(word)));

    let reply = world.forget(&[reference]);
    assert_eq!(reply["records"].row("ref", reference)["after"], "forgotten");
    for word in &words {
        assert!(!world.holds(word), "{word}");
    }
    let item = world.read(reference);
    assert!(item["text"].is_null() && item["forgotten"].is_string(), "{item}");
    assert_eq!(world.texts(), ["Prune in March."]);
}

#[test]
fn erasing_the_newest_brings_its_predecessor_back() {
    let world = chain();
    let reply = world.forget(&[&world.record_ref("may")]);
    assert_eq!(reply["records"].row("key", "april")["after"], "active");
    assert_eq!(world.states(), json!({"march": "superseded", "april": "active"}));
}

#[test]
fn erasing_the_middle_links_its_neighbours() {
    let world = chain();
    world.forget(&[&world.record_ref("april")]);
    assert_eq!(world.states(), json!({"march": "superseded", "may": "active"}));

    world.forget(&[&world.source_with("May").reference]);
    assert_eq!(world.states(), json!({"march": "active", "may": "candidate"}));
}

#[test]
fn erasing_the_oldest_two_leaves_the_newest_active() {
    let world = chain();
    world.forget(&[&world.record_ref("march"), &world.record_ref("april")]);
    assert_eq!(world.states(), json!({"may": "active"}));
}

#[test]
fn the_holder_inherits_the_place_ahead_of_an_earlier_rival() {
    let world = World::new();
    let [a, b, c, d] = world.say(["In March.", "In April.", "In June.", "In May."]);
    world.record(&[decision("march", &a), successor("april", &b, "march")]);
    world.record(&[successor("june", &c, "march")]);
    world.record(&[successor("may", &d, "april")]);

    world.forget(&[&world.record_ref("april")]);
    let expected = json!({"march": "superseded", "june": "candidate", "may": "active"});
    assert_eq!(world.states(), expected);

    world.forget(&[&world.record_ref("may")]);
    assert_eq!(world.states(), json!({"march": "superseded", "june": "active"}));
}

#[test]
fn the_assistants_successor_stays_a_candidate_when_its_target_is_erased() {
    let world = World::new();
    let [old] = world.say(["Prune in March."]);
    let [new] = world.say_as("assistant", ["I will prune in April."]);
    let decides = json!({"evidence": [with(new.evidence(), json!({"role": "decides"}))]});
    world.record(&[decision("march", &old), with(successor("april", &new, "march"), decides)]);

    world.forget(&[&world.record_ref("march")]);
    assert_eq!(world.states(), json!({"april": "candidate"}));
}

#[test]
fn with_records_erases_only_those_left_without_evidence() {
    let world = World::new();
    let [gone, kept] = world.say(["It leaks.", "It still leaks."]);
    let word = marker(0);
    world.record(&[
        with(finding("alone", &gone), json!({"text": word})),
        with(finding("backed", &gone), json!({"evidence": [gone.evidence(), kept.evidence()]})),
    ]);
    assert!(world.holds(&word));

    let mut dialog = world.call(&["forget", &gone.reference, "--with-records"]).on_terminal();
    assert_eq!(dialog.prompt(), 2, "one source and one record");
    dialog.confirm().exits(0);
    assert_eq!(world.states(), json!({"backed": "active"}));
    assert!(!world.holds(&word));
}

#[test]
fn the_key_of_an_erased_record_is_free_but_its_ref_is_not() {
    let world = chain();
    let erased = world.record_ref("may");
    world.forget(&[&erased]);
    world.record(&[finding("may", &world.source_with("May"))]);
    assert_ne!(world.record_ref("may"), erased);
}
