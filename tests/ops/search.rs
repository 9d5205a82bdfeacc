//! Finding sources and records.

use crate::support::records::{decision, successor, with};
use crate::support::{Json, World, json};

/// Each query finds `text`, and not the message beside it.
#[track_caller]
fn assert_found(text: &str, queries: &[&str]) {
    let world = World::new();
    let [said, _] = world.say([text, "Something else entirely. 今天下雨"]);
    for query in queries {
        assert_eq!(world.search(query), [said.reference.as_str()], "{query}");
    }
}

#[test]
fn words_are_stemmed() {
    assert_found("We rotated the batteries while running.", &["rotating", "battery", "runs"]);
}

#[test]
fn case_and_accents_are_folded() {
    let queries = ["CAFE", "cafe\u{301}", "zurich", "résumé", "москва"];
    assert_found("A café in Zürich, my resume, МОСКВА", &queries);
}

#[test]
fn cjk_is_found_by_short_words() {
    assert_found(
        "周五把备份搬到nas机房",
        &["备份", "机房", "nas", "备份搬到", "周五把备份搬到nas机房"],
    );
    assert_found("金曜日にバックアップを移す", &["バックアップ", "金曜"]);
    assert_found("금요일에 백업을 옮긴다", &["백업"]);
}

#[test]
fn identifiers_are_found_whole_and_by_their_parts() {
    assert_found("Call parseHttpHeader first.", &["parseHttpHeader", "parsehttpheader", "header"]);
    assert_found("Raise MAX_RETRY_COUNT.", &["max_retry_count", "retry", "retry count"]);
    assert_found("See src/store/schema.rs now.", &["src/store/schema.rs", "schema.rs", "store"]);
}

#[test]
fn any_text_is_a_valid_query() {
    let world = World::new();
    let [said] = world.say(["The pump is not near the gate."]);
    let syntax = ["\"", "'", "*", "(", ")", "^", "-", ":", "{a b}:", "\\", "%", "\u{1b}[2J", "🍮"];
    for noise in syntax {
        assert!(world.search(noise).is_empty(), "{noise}");
        assert_eq!(world.search(&format!("{noise} pump{noise}")).len(), 1, "{noise}");
    }
    for query in ["NOT pump", "NEAR(pump gate)", "pump NOT gate"] {
        assert_eq!(world.search(query), [said.reference.as_str()], "{query}");
    }
    let long = (0..3_000).map(|number| format!("w{number} ")).collect::<String>();
    for query in ["AND", "OR OR", "'; DROP TABLE sources; --", "text:x", " ", &long] {
        assert!(world.search(query).is_empty(), "{query:.40}");
    }
    assert_eq!(world.texts(), [said.text]);
}

#[test]
fn the_closest_match_comes_first() {
    let world = World::new();
    let passing = format!("{} The pump came up once.", "We talked of many things.".repeat(20));
    let [_, best, ..] =
        world.say([&passing, "Pump, pump, pump.", &passing, "Rain.", "Hail.", "Snow.", "Fog."]);
    assert_eq!(world.search("pump").len(), 3);
    let reply = world.json(&["search", "pump", "--limit", "1"]);
    assert_eq!(reply["hits"].column("ref"), [best.reference]);
}

#[test]
fn an_active_record_that_matches_best_comes_first() {
    let world = World::new();
    let [old, new] = world.say(["Prune in March.", "Prune in April, with shears."]);
    world.record(&[
        with(decision("march", &old), json!({"text": "Pruning is in March."})),
        with(successor("april", &new, "march"), json!({"text": "Pruning is in April."})),
    ]);

    let reply = world.json(&["search", "prune"]);
    assert_eq!(reply["hits"][0]["key"], "april");
    assert!(reply["hits"][0]["state"] == "active" && reply["hits"][0]["kind"] == "decision");
    let all = world.json(&["search", "prune", "--all"]);
    assert_eq!(all["hits"].row("key", "march")["state"], "superseded");

    let fallback = world.json(&["search", "shears"]);
    let hit = fallback["hits"].row("ref", &new.reference);
    assert!(hit["author"] == "owner" && hit["id"].is_string() && hit.get("at").is_some(), "{hit}");
    assert!(hit["text"].text().contains("shears"));
}

#[test]
fn no_hit_exits_as_nothing_matched() {
    let reply = World::new().run(&["search", "pump", "--json"]).exits(1).json();
    assert_eq!(reply["hits"], json!([]));
}

#[test]
fn no_text_gives_refs_alone() {
    let world = World::new();
    let [said] = world.say(["The pump leaks."]);
    for format in [&[][..], &["--json"]] {
        let output = world.run(&[&["search", "pump", "--no-text"], format].concat());
        output.exits(0).says(&said.reference).never_says("leaks").never_says("pump");
    }
}

#[test]
fn a_record_with_one_common_word_follows_a_message_with_two() {
    let world = World::new();
    let [message] = world.say(["the deploy failed because the disk was full"]);
    world.run(&["remember", "Never use floats"]).exits(0);
    let reply = world.json(&["search", "why did the deploy fail? we never fixed it"]);
    assert_eq!(reply["hits"][0]["ref"], message.reference);
}
