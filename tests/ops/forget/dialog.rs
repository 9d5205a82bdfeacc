//! Only the typed number erases, and only what was shown.

use crate::support::records::{decision, finding, successor};
use crate::support::{Json, Output, SECRET, World, json};

/// A world with one message that a decision rests on, and the message's ref.
fn at_stake() -> (World, String) {
    let world = World::new();
    let [said] = world.say([&format!("The shed opens with {SECRET}.")]);
    world.record(&[decision("shed", &said)]);
    (world, said.reference)
}

#[track_caller]
fn assert_refused(world: &World, output: Output) {
    let reply = output.exits(3).never_says(SECRET).json();
    assert_eq!(reply["outcome"], "not_confirmed", "{reply}");
    assert!(reply["receipt"].is_null(), "{reply}");
    assert!(world.texts()[0].contains(SECRET));
    assert_eq!(world.states()["shed"], "active");
    assert_eq!(world.json(&["status"])["forgotten"], 0);
}

#[test]
fn anything_but_the_number_is_a_no() {
    let (world, source) = at_stake();
    for keys in ["2\n", "0\n", "11\n", "-1\n", "1 1\n", "yes\n", "\n"] {
        let dialog = world.call(&["forget", "--json", &source]).on_terminal();
        assert_refused(&world, dialog.press(keys).finish());
    }
}

#[test]
fn end_of_input_is_a_no() {
    let (world, source) = at_stake();
    let dialog = world.call(&["forget", "--json", &source]).on_terminal();
    assert_refused(&world, dialog.press("\x04").finish());
}

#[test]
fn ctrl_c_is_a_no_even_after_the_number() {
    let (world, source) = at_stake();
    for keys in ["\x03", "1\x03"] {
        let dialog = world.call(&["forget", "--json", &source]).on_terminal();
        assert_refused(&world, dialog.press(keys).finish());
    }
}

#[test]
fn without_a_terminal_nothing_is_removed() {
    let (world, source) = at_stake();
    assert_refused(&world, world.run(&["forget", "--json", &source]));
    world.run(&["forget", &source]).exits(3).says("terminal");
}

#[test]
fn a_number_on_stdin_is_not_an_answer() {
    let (world, source) = at_stake();
    let piped = || world.call(&["forget", "--json", &source]).stdin("1\n");
    assert_refused(&world, piped().run());
    assert_refused(&world, piped().on_terminal().press("no\n").finish());
}

#[test]
fn no_flag_skips_the_dialog() {
    let (world, source) = at_stake();
    for flag in ["--yes", "-y", "--force"] {
        assert_eq!(world.run(&["--json", "forget", &source, flag]).exits(2).error_code(), "usage");
    }
    assert!(world.texts()[0].contains(SECRET));
}

#[test]
fn one_unknown_ref_fails_the_whole_selection() {
    let (world, source) = at_stake();
    for unknown in ["s404", "r404", "s404:0-3"] {
        let call = world.call(&["forget", "--json", &source, unknown]);
        let output = call.on_terminal().finish().exits(1).says(&unknown[..4]);
        assert_eq!(output.json()["outcome"], "no_match", "{output}");
        assert!(world.texts()[0].contains(SECRET));
    }
}

#[test]
fn the_dialog_describes_each_source_and_puts_records_leaving_active_first() {
    let world = World::new();
    let text = "No, prune in April.";
    let [old] = world.say(["Prune in March."]);
    let at = "2026-03-04T12:00:00Z";
    world.import_lines(&[json!({"id": "a", "text": text, "session": "spring", "at": at})]);
    let new = world.source_with("April");
    world.record(&[decision("returning", &old), successor("leaving", &new, "returning")]);

    let mut dialog = world.call(&["forget", &new.reference]).on_terminal();
    assert_eq!(dialog.prompt(), 1, "records that are only judged again do not count");
    let screen = dialog.screen();
    let length = text.len().to_string();
    for fact in [&new.reference, "2026-03-04", "owner", "orchard", "spring", &length, "leaving"] {
        assert!(screen.contains(fact), "{fact} is missing from:\n{screen}");
    }
    assert!(screen.find("leaving") < screen.find("returning"), "{screen}");
    assert!(screen.ends_with("Type 1 to forget: "), "{screen}");
}

#[test]
fn a_record_that_starts_citing_the_source_makes_the_commit_refuse() {
    let (world, source) = at_stake();
    let mut dialog = world.call(&["forget", "--json", &source]).on_terminal();
    dialog.prompt();
    world.record(&[finding("latecomer", &world.source_with("shed"))]);

    assert_refused(&world, dialog.confirm());
    assert_eq!(world.forget(&[&source])["records"].items().len(), 2);
}

#[test]
fn a_new_revision_makes_the_commit_refuse() {
    let world = World::new();
    world.import_lines(&[json!({"id": "a", "text": "First wording."})]);
    let mut dialog = world.call(&["forget", &world.source_with("First").reference]).on_terminal();
    dialog.prompt();
    world.import_lines(&[json!({"id": "a", "text": "Second wording."})]);

    dialog.confirm().exits(3);
    assert_eq!(world.texts(), ["First wording.", "Second wording."]);
}

#[test]
fn a_cut_that_moves_the_bytes_makes_another_cut_refuse() {
    let world = World::new();
    let [said] = world.say([&format!("ab {SECRET} and then some more words")]);
    let mut dialog = world.call(&["forget", &said.cut(SECRET)]).on_terminal();
    dialog.prompt();
    world.forget(&[&said.cut("ab")]);

    dialog.confirm().exits(3);
    assert!(world.texts()[0].contains(SECRET));
}

#[test]
fn unrelated_writes_do_not_make_the_commit_refuse() {
    let (world, source) = at_stake();
    let mut dialog = world.call(&["forget", &source]).on_terminal();
    dialog.prompt();
    let [other, doomed] = world.say(["It rains.", "It hails."]);
    world.record(&[finding("rain", &other)]);
    world.forget(&[&doomed.reference]);
    assert!(world.holds(SECRET));

    dialog.confirm().exits(0);
    assert!(!world.holds(SECRET));
    assert_eq!(world.states(), json!({"shed": "candidate", "rain": "active"}));
}

#[test]
fn an_echo_captured_meanwhile_does_not_make_the_commit_refuse() {
    let (world, source) = at_stake();
    let mut dialog = world.call(&["forget", "--json", &source]).on_terminal();
    dialog.prompt();
    let [echo] = world.say_as("assistant", [&format!("I am removing {SECRET} now.")]);

    let reply = dialog.confirm().exits(0).json();
    assert!(reply["remaining"].column("place").contains(&echo.reference.as_str()), "{reply}");
}
