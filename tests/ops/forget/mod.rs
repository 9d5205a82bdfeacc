//! What a selection reaches, what the receipt says, and that it stays forgotten.

mod bulk;
mod by_text;
mod bytes;
mod cuts;
mod dialog;
mod dialog_layout;
mod records;
mod secrecy;

use crate::support::records::{decision, finding, successor, with};
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Json, SECRET, World, json};

#[test]
fn the_whole_story() {
    let world = World::new();
    let session = Claude::new(&world)
        .user("Keep the shed unlocked.")
        .user(format!("Lock the shed from now on, with {SECRET}."))
        .assistant("Locked.");
    let transcript = session.save(&world);
    world.json(&["import", &transcript]);
    let lock = world.source_with(SECRET);
    assert_eq!(world.search(SECRET), [lock.reference.as_str()]);
    world.record(&[
        decision("unlocked", &world.source_with("unlocked")),
        successor("locked", &lock.quoting("Lock the shed"), "unlocked"),
    ]);
    assert!(world.holds(SECRET));

    let reply = world.forget(&[&lock.reference, "--reason", "pasted by mistake"]);
    assert_eq!(reply["sources"].column("ref"), [lock.reference.as_str()]);
    assert_eq!(reply["records"].column("key"), ["locked", "unlocked"]);
    assert!(["id", "at", "component"].iter().all(|f| !reply["receipt"][f].is_null()), "{reply}");
    assert!(!reply["remaining"].row("place", &transcript)["why"].text().is_empty());
    assert!(reply["files"].items().is_empty() && reply["not_searched"].is_array(), "{reply}");
    assert_eq!(world.states(), json!({"unlocked": "active", "locked": "candidate"}));
    assert!(!world.holds(SECRET));
    assert_eq!(std::fs::read_to_string(&transcript).unwrap(), session.text());

    let again = world.json(&["import", &transcript]);
    assert!(again["added"] == 0 && again["unchanged"] == 2 && again["forgotten"] == 1, "{again}");
    assert!(!world.holds(SECRET));
    let status = world.json(&["status"]);
    assert!(status["sources"] == 2 && status["forgotten"] == 1, "{status}");
}

#[test]
fn a_dry_run_needs_no_terminal_and_changes_nothing() {
    let world = World::new();
    let [said] = world.say(["Prune in March."]);
    world.record(&[decision("march", &said)]);

    let reply = world.json(&["forget", &said.reference, "--dry-run"]);
    assert!(reply["outcome"] == "previewed" && reply["receipt"].is_null(), "{reply}");
    assert_eq!(reply["records"].row("key", "march")["after"], "candidate");
    assert_eq!(world.states(), json!({"march": "active"}));
    assert_eq!(world.texts(), ["Prune in March."]);
}

#[test]
fn a_forgotten_ref_reads_as_forgotten_and_is_never_reused() {
    let world = World::new();
    let [said] = world.say(["Prune in March."]);
    world.forget(&[&said.reference]);

    let item = world.read(&said.reference);
    assert!(item["text"].is_null(), "{item}");
    assert!(item["forgotten"].text().parse::<jiff::Timestamp>().is_ok(), "{item}");
    let day = &item["forgotten"].text()[..10];
    world.run(&["read", &said.reference]).exits(0).says("forgotten").says(day);
    assert_ne!(world.say(["Something new."])[0].reference, said.reference);
}

#[test]
fn forgetting_again_asks_nothing_and_counts_only_what_is_left() {
    let world = World::new();
    let [gone, next] = world.say(["One.", "Two."]);
    world.forget(&[&gone.reference]);

    let again = world.call(&["forget", "--json", &gone.reference]).on_terminal().finish().exits(0);
    assert!(again.json()["cleared"] == true && !again.screen.contains("to forget:"), "{again}");
    assert_eq!(world.call(&["forget", &gone.reference, &next.reference]).on_terminal().prompt(), 1);
}

#[test]
fn refs_come_in_any_case_split_by_spaces_or_commas() {
    let world = World::new();
    let [a, b, c, _] = world.say(["One.", "Two.", "Three.", "Four."]).map(|said| said.reference);
    let reply = world.forget(&[&format!("{},{b}", a.to_uppercase()), &format!("{c}, {a}")]);
    assert_eq!(reply["sources"].items().len(), 3);
    assert_eq!(world.texts(), ["Four."]);
}

#[test]
fn a_selection_must_be_given_once() {
    let world = World::new();
    world.say(["One."]);
    world.run(&["forget", "--json"]).exits(2);
    world.run(&["forget", "--json", "s1", "--session", "spring"]).exits(2);
}

#[test]
fn a_session_is_forgotten_whole_and_stays_out() {
    let world = World::new();
    let doomed = Codex::new(&world, Shape::Legacy).user(SECRET).assistant("Noted.");
    doomed.save(&world);
    Claude::new(&world).user("It rains.").save(&world);
    world.json(&["import", "--agents"]);
    assert!(world.holds(SECRET));

    let missing = world.run(&["forget", "--json", "--session", "no-such-session"]).exits(1);
    assert_eq!(missing.json()["outcome"], "no_match");
    assert_eq!(world.forget(&["--session", &doomed.thread])["sources"].items().len(), 2);

    doomed.save_compressed(&world);
    assert_eq!(world.json(&["import", "--agents"])["added"], 0);
    assert_eq!(world.texts(), ["It rains."]);
    assert!(!world.holds(SECRET));
}

#[test]
fn one_revision_takes_the_others_and_later_ones_stay_out() {
    let world = World::new();
    let revise = |text: &str| world.import_lines(&[json!({"id": "a", "text": text})]);
    assert_eq!(revise(SECRET)["added"], 1);
    assert_eq!(revise("Cleaned up.")["added"], 1);
    assert_eq!(revise(SECRET)["unchanged"], 1);
    assert!(world.holds(SECRET));

    let mut dialog = world.call(&["forget", &world.source_with("Cleaned").reference]).on_terminal();
    assert_eq!(dialog.prompt(), 2);
    dialog.confirm().exits(0);
    assert_eq!(revise("A third wording.")["forgotten"], 1);
    assert!(world.texts().is_empty() && !world.holds(SECRET));
}

#[test]
fn the_receipt_names_what_repeats_the_words() {
    let world = World::new();
    let [doomed, echo, phrase, unrelated] = world.say([
        &format!("Leave the spare key under the third flowerpot and dial {SECRET} twice."),
        &format!("You said `{SECRET}`, right?"),
        "So: the spare key under the third stone?",
        "The spare key under a mat is a bad idea.",
    ]);
    let text = json!({"text": format!("Dial {SECRET}.")});
    world.record(&[with(finding("dial", &unrelated), text), finding("clean", &doomed)]);
    let repeats = [echo.reference, phrase.reference, world.record_ref("dial")];

    let preview = world.json(&["forget", "--dry-run", &doomed.reference]);
    for reply in [preview, world.forget(&[&doomed.reference])] {
        let places = reply["remaining"].column("place");
        assert!(repeats.iter().all(|place| places.contains(&place.as_str())), "{reply}");
        for clean in [&unrelated.reference, &world.record_ref("clean")] {
            assert!(!places.contains(&clean.as_str()), "{reply}");
        }
    }
}
