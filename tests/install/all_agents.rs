//! `efface agents`, and `setup` with no name.

use crate::support::transcripts::Claude;
use crate::support::{Json, World, files_under, json};

#[test]
fn agents_shows_what_is_installed_and_opens_no_store() {
    let world = World::new();
    world.run(&["agents"]).exits(0).says("No agent").says("settings.toml");
    world.write("codex/history.jsonl", "12345");
    world.write("home/data/amp/threads/T-1.json", "123");
    world.write("home/data/amp/history.jsonl", "1234");
    world.write("home/data/amp/secrets.json", "no conversation");
    world.write("home/.cursor/chats/a/b/store.db", "1");
    world.write("home/.zsh_history", "ls\n");
    let reply = world.json(&["agents"]);
    let fields = ["title", "name", "support", "set_up", "flag", "files", "bytes"];
    let rows = reply["installed"].items().iter().map(|one| fields.map(|field| &one[field]));
    let expected = json!([
        ["Codex", "codex", "full", false, "--agents", 1, 5],
        ["Cursor CLI", null, "search", null, "--agents", 1, 1],
        ["Amp", null, "sweep", null, "--agents", 2, 7],
        ["zsh", null, "sweep", null, "--shells", 1, 3],
    ]);
    assert_eq!(json!(rows.collect::<Vec<_>>()), expected);
    assert_eq!(reply["not_found"][0], "Claude Code");
    world.run(&["agents"]).exits(0).says("2 files, 7 B").says("Run efface setup");
    world.json(&["setup", "codex"]);
    assert_eq!(world.json(&["agents"])["installed"][0]["set_up"], true);
    assert!(!world.store().exists());
}

#[test]
fn setup_with_no_agent_installed_says_so_and_writes_nothing() {
    let world = World::new();
    world.run(&["setup"]).exits(1).says("No agent was found").says("claude, codex");
    world.run(&["setup", "--remove"]).exits(0).says("No agent was found");
    assert!(files_under(&world.path("")).is_empty());
}

#[test]
fn setup_takes_each_installed_agent_imports_nothing_and_can_be_undone() {
    let world = World::new();
    Claude::new(&world).user("The pump leaks.").save(&world);
    assert_eq!(world.json(&["setup"])["agents"].column("agent"), ["claude"]);
    assert!(!world.path("codex").exists());
    world.json(&["setup", "--remove"]);

    world.write("codex/history.jsonl", "");
    let before = files_under(&world.path("")).len();
    let output = world.run(&["setup"]).exits(0).says("set up for Claude Code").says("for Codex");
    assert_eq!(output.stdout.matches("efface import --agents").count(), 1, "{output}");
    assert!(!world.store().exists());
    let set_up =
        || Vec::from_iter((0..2).map(|n| world.json(&["agents"])["installed"][n]["set_up"].take()));
    assert_eq!(set_up(), [true, true]);
    assert_eq!(world.json(&["setup", "--remove"])["agents"].column("agent"), ["claude", "codex"]);
    assert_eq!(set_up(), [false, false]);
    assert_eq!(files_under(&world.path("")).len(), before);
}

#[test]
fn one_agents_broken_settings_do_not_stop_the_others() {
    let world = World::new();
    world.write("claude/settings.json", "{ broken");
    world.folder("codex");
    let reply = world.run(&["setup", "--json"]).exits(2).json();
    assert_eq!(reply["failed"].column("agent"), ["claude"]);
    assert_eq!(reply["agents"].column("agent"), ["codex"]);
    world.run(&["setup"]).exits(2).says("FAILED Claude Code").says("settings.json");
}
