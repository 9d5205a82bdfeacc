//! Previews, dialogs and receipts of `efface forget`.

use super::recorder::Recorder;
use super::scenes::{obstacles, reasoning, two_sessions};
use crate::support::World;

/// A dry run, the dialog with its `l` list, and the receipt, as words and then as JSON.
#[track_caller]
fn assert_forget(name: &str, scene: impl Fn(&World), selection: &str, exit: i32) {
    let mut recorder = Recorder::new();
    scene(&recorder.world);
    recorder.run(&format!("forget {selection} --dry-run"), 0);
    recorder.answer(&format!("forget {selection}"), &["l", "N"], exit);
    recorder.start_over();
    scene(&recorder.world);
    recorder.run(&format!("forget {selection} --dry-run --json"), 0);
    recorder.answer(&format!("forget {selection} --json"), &["N"], exit);
    recorder.assert_matches(name);
}

#[test]
fn by_ref() {
    assert_forget("forget_ref", two_sessions, "s1 --reason 'pasted by mistake'", 0);
}

#[test]
fn by_ref_with_the_agents_copies() {
    assert_forget("forget_ref_agents", two_sessions, "s3 --with-records --agents", 0);
}

#[test]
fn by_cut() {
    assert_forget("forget_cut", two_sessions, "s1:17-33", 0);
}

#[test]
fn by_text() {
    assert_forget("forget_text", two_sessions, "--text-file - --agents", 0);
}

#[test]
fn by_text_with_obstacles() {
    let scene = |world: &World| {
        two_sessions(world);
        obstacles(world);
    };
    let selection = "--text-file - --agents --skip ../claude/debug/kept.txt";
    assert_forget("forget_text_obstacles", scene, selection, 4);
}

#[test]
fn by_session() {
    assert_forget("forget_session", two_sessions, "--session c1a0de00 --agents", 0);
}

#[test]
fn by_project() {
    assert_forget("forget_project", two_sessions, "--all --project orchard --agents", 0);
}

#[test]
fn dropping_reasoning_from_the_dialog() {
    let mut recorder = Recorder::new();
    reasoning(&recorder.world);
    recorder.answer("forget --text-file - --agents", &["r", "N"], 0);
    recorder.assert_matches("forget_reasoning");
}

#[test]
fn nothing_matched_or_nobody_confirmed() {
    let mut recorder = Recorder::new();
    recorder.world.say(["Prune the pears in March."]);
    recorder.run_as_words_and_json("forget s9", 1);
    recorder.run_as_words_and_json("forget --text-file - --agents", 1);
    recorder.run_as_words_and_json("forget s1", 3);
    recorder.answer("forget s1", &["no"], 3);
    recorder.answer("forget s1 --json", &["no"], 3);
    recorder.assert_matches("forget_nothing");
}
