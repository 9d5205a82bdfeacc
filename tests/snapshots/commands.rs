//! Help, and the commands that report or set up.

use super::recorder::Recorder;
use super::scenes::{obstacles, two_sessions};
use crate::support::SECRET;
use crate::support::doctor::trust_hooks;

#[test]
fn help() {
    let mut recorder = Recorder::new();
    recorder.run("--help", 0);
    recorder.run("forget --help", 0);
    recorder.assert_matches("help");
}

#[test]
fn verify() {
    let mut recorder = Recorder::new();
    recorder.world.say(["Prune the pears in March."]);
    recorder.run("verify --text-file -", 0);
    recorder.run_as_words_and_json("verify --text-file - --agents", 0);
    two_sessions(&recorder.world);
    obstacles(&recorder.world);
    recorder.run_as_words_and_json("verify --text-file - --agents", 1);
    recorder.assert_matches("verify");
}

#[test]
fn leaks() {
    let mut recorder = Recorder::new();
    recorder.world.say(["Prune the pears in March."]);
    recorder.run("leaks --agents", 0);
    let token = ["gh", "p_", &"aB3dE6gH9".repeat(4)].concat();
    recorder.world.write("claude/debug/1.txt", format!("push with {token}\nagain {token}\n"));
    recorder.world.write("codex/log/1.log", format!("DB_PASSWORD={SECRET}\n"));
    recorder.run_as_words_and_json("leaks --agents", 1);
    recorder.assert_matches("leaks");
}

#[test]
fn setup() {
    let mut recorder = Recorder::new();
    for agent in ["claude", "codex"] {
        recorder.run(&format!("setup {agent}"), 0);
        recorder.run(&format!("setup {agent}"), 0);
        recorder.run(&format!("setup {agent} --remove"), 0);
        recorder.run(&format!("setup {agent} --json"), 0);
    }
    recorder.assert_matches("setup");
}

#[test]
fn doctor() {
    let mut recorder = Recorder::new();
    recorder.run("doctor", 0);
    for agent in ["claude", "codex"] {
        recorder.call(&format!("setup {agent}")).run().exits(0);
    }
    recorder.run("doctor", 0);
    trust_hooks(&recorder.world);
    recorder.run("doctor --json", 0);
    recorder.assert_matches("doctor");
}

#[test]
fn status() {
    let mut recorder = Recorder::new();
    recorder.run("status", 0);
    two_sessions(&recorder.world);
    recorder.world.forget(&["s1"]);
    recorder.run_as_words_and_json("status", 0);
    recorder.assert_matches("status");
}
