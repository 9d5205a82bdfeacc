//! Cutting some bytes from a source and keeping the rest.

use crate::support::records::finding;
use crate::support::transcripts::Claude;
use crate::support::{CUT, Json, SECRET, World, json, marker, scan};

#[test]
fn the_rest_stays_searchable_and_the_words_leave_the_bytes() {
    let world = World::new();
    let [said] = world.say([&format!("The shed opens with {SECRET} on weekdays.")]);
    assert!(world.holds(SECRET));
    assert_eq!(world.search(SECRET), [said.reference.as_str()]);

    world.forget(&[&said.cut(SECRET)]);
    assert!(!world.holds(SECRET));
    assert_eq!(world.texts(), [format!("The shed opens with {CUT} on weekdays.")]);
    for word in ["shed", "weekdays"] {
        assert_eq!(world.search(word), [said.reference.as_str()]);
    }
    for query in [SECRET, CUT, "forgotten"] {
        assert!(world.search(query).is_empty(), "{query}");
    }
}

#[test]
fn overlapping_citations_are_lost_and_the_others_keep_their_words() {
    let world = World::new();
    let [said] = world.say([&format!("Café first, then «{SECRET}» and later the crème brûlée.")]);
    let quotes = [
        ("before", "Café first", false),
        ("touching-start", "then «", false),
        ("over-start", &format!("«{}", &SECRET[..3]), true),
        ("inside", &SECRET[4..9], true),
        ("around", &said.text, true),
        ("touching-end", "» and later", false),
        ("after", "crème brûlée", false),
    ];
    world.record(&quotes.map(|(key, quote, _)| finding(key, &said.quoting(quote))));

    world.forget(&[&said.cut(SECRET)]);
    for (key, quote, lost) in quotes {
        let record = world.read(key);
        assert_eq!(record["state"], if lost { "candidate" } else { "active" }, "{key}");
        assert_eq!(record["evidence"][0]["lost"], lost, "{key}");
        assert_eq!(record["evidence"][0]["quote"], json!((!lost).then_some(quote)), "{key}");
    }
}

#[test]
fn several_cuts_shift_the_citations_between_and_after_them() {
    let world = World::new();
    let (long, later) = (marker(1), marker(2));
    let [said] = world.say([&format!("one {long} two x three {later} four")]);
    let keys = ["one", "two", "three", "four"];
    world.record(&keys.map(|word| finding(word, &said.quoting(word))));
    assert!(world.holds(&long) && world.holds(&later));

    let short = said.text.find(" x ").unwrap() + 1;
    let short = format!("{}:{short}-{}", said.reference, short + 1);
    let mut dialog = world.call(&["forget", &short, &said.cut(&long)]).on_terminal();
    assert_eq!(dialog.prompt(), 1, "two cuts of one source");
    dialog.confirm().exits(0);
    world.forget(&[&world.source_with(&later).cut(&later)]);

    assert_eq!(world.texts(), [format!("one {CUT} two {CUT} three {CUT} four")]);
    assert!(!world.holds(&long) && !world.holds(&later));
    for word in keys {
        assert_eq!(world.read(word)["evidence"][0]["quote"], word);
    }
}

#[test]
fn overlapping_cuts_become_one() {
    let world = World::new();
    let [said] = world.say(["keep alpha beta gamma keep"]);
    world.forget(&[&said.cut("alpha beta"), &said.cut("beta gamma")]);
    assert_eq!(world.texts(), [format!("keep {CUT} keep")]);
}

#[test]
fn a_cut_source_can_be_forgotten_whole() {
    let world = World::new();
    let rest = marker(0);
    let [said] = world.say([&format!("{SECRET} {rest}")]);
    world.forget(&[&said.cut(SECRET)]);
    assert!(world.holds(&rest));

    world.forget(&[&said.reference]);
    assert!(!world.holds(&rest));
}

#[test]
fn importing_again_does_not_undo_a_cut() {
    let world = World::new();
    let transcript = Claude::new(&world).user(format!("Shed: {SECRET}.")).save(&world);
    let lines = [json!({"id": "a", "text": format!("Barn: {SECRET}.")})];
    world.json(&["import", &transcript]);
    world.import_lines(&lines);
    assert!(world.holds(SECRET));
    world.forget(&[&world.source_with("Shed").cut(SECRET), &world.source_with("Barn").cut(SECRET)]);

    for reply in [world.json(&["import", &transcript]), world.import_lines(&lines)] {
        assert!(reply["added"] == 0 && reply["forgotten"] == 1, "{reply}");
    }
    assert!(!world.holds(SECRET));
    assert_eq!(world.sources().items().len(), 2);
}

#[test]
fn an_impossible_cut_is_refused() {
    let world = World::new();
    let [said] = world.say(["café au lait"]);
    for span in ["5-2", "3-3", "0-999", "4-8", "0-4", "2-", "a-b", "0-99999999999999999999"] {
        let cut = format!("{}:{span}", said.reference);
        let output = world.call(&["forget", "--json", "--dry-run", &cut]).run().exits(2);
        assert_ne!(output.error_code(), "internal", "{output}");
    }
}

#[test]
fn an_earlier_cut_is_not_made_again_after_the_text_has_moved() {
    let world = World::new();
    let [said] = world.say(["k aaaa1111bbbb and second cccc2222dddd end"]);
    let (first, second) = (said.cut("aaaa1111bbbb"), said.cut("cccc2222dddd"));
    world.forget(&[&second]);
    world.forget(&[&first]);
    assert_eq!(world.json(&["forget", &second])["earlier"], json!([second]));
    assert_eq!(world.texts(), [format!("k {CUT} and second {CUT} end")]);
}

#[test]
fn a_cut_into_a_marker_takes_the_whole_marker() {
    let world = World::new();
    let [said] = world.say(["keep aaaa1111bbbb gone stays"]);
    world.forget(&[&said.cut("aaaa1111bbbb")]);
    world.forget(&[&world.source_with("gone").cut("ten] gone")]);
    assert_eq!(world.texts(), [format!("keep {CUT} stays")]);
}

#[test]
fn what_a_cut_leaves_of_retracted_words_stays_retracted() {
    let world = World::new();
    let [said, reason] = world.say(["use postgres with pw aaaa1111bbbb", "I misread that."]);
    world.record(&[finding("db", &said)]);
    world.amend(json!({"op": "retract_evidence", "record": "db", "source": said.reference, "reason": reason.cited()}));
    world.forget(&[&said.cut("aaaa1111bbbb")]);
    let again = json!({"op": "add_evidence", "record": "db", "source": said.reference, "quote": "use postgres"});
    world.try_record(&json!({"amend": [again]})).exits(2).says("retracted");
}

/// Merging the index after plain deletes kept every word of the second round.
#[test]
fn rounds_of_cuts_in_bulk_leave_nothing_in_the_index() {
    let world = World::new();
    for round in [0..450, 450..710] {
        let words: Vec<String> = round.clone().map(marker).collect();
        let line = |n| json!({"id": n, "text": format!("{} {}", marker(n), marker(n + 5000))});
        world.import_lines(&round.clone().map(line).collect::<Vec<_>>());
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        assert_eq!(scan(&world.store(), &words).len(), words.len());
        let cuts: Vec<String> =
            round.map(|n| format!("s{}:0-{}", n + 1, marker(n).len())).collect();
        world.forget(&[&cuts.join(",")]);
        assert!(scan(&world.store(), &words).is_empty());
    }
    assert_eq!(world.search(&marker(5003)), ["s4"]);
}
