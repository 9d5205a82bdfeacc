//! `efface setup` over time: upgrades of the program, of earlier settings, and the owner's own entries.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::doctor::assert_healthy;
use crate::support::mcp::Era;
use crate::support::transcripts::Claude;
use crate::support::{Json, Value, World, json, program};

const SETTINGS: &str = "claude/settings.json";

fn settings(world: &World) -> Value {
    fs::read_to_string(world.path(SETTINGS)).unwrap().parse().unwrap()
}

/// Installs as a package manager does: `bin/efface` and `current` lead into a versioned folder.
fn install(world: &World, version: &str) {
    let folder = world.folder(&format!("cellar/{version}"));
    world.shell(&format!(r#"cp "$EFFACE" {folder}/efface"#)).run().exits(0);
    world.folder("bin");
    for (link, target) in [("bin/efface", format!("{folder}/efface")), ("current", folder)] {
        let _ = fs::remove_file(world.path(link));
        symlink(target, world.path(link)).unwrap();
    }
}

#[test]
fn a_program_behind_a_link_is_registered_by_the_link() {
    let world = World::new();
    install(&world, "1.0");
    for (command, written) in [
        ("PATH=$ROOT/bin efface", "bin/efface"),
        ("../bin/efface", "bin/efface"),
        ("$ROOT/current/efface", "current/efface"),
        ("cd ../current; ./efface", "current/efface"),
        ("PATH=$ROOT/bin $ROOT/cellar/1.0/efface", "bin/efface"),
        ("$ROOT/cellar/1.0/efface", "cellar/1.0/efface"),
    ] {
        let call = world.shell(&format!("{command} setup claude --json"));
        let reply = call.env("ROOT", world.project().parent().unwrap()).run().exits(0).json();
        assert_eq!(reply["program"], json!(world.path(written)), "{command}");
        world.json(&["setup", "claude", "--remove"]);
    }

    world.shell("../cellar/1.0/efface setup claude").run().exits(0);
    world.shell("../bin/efface doctor").run().says("an upgrade").says("setup claude again");
    world.shell("../bin/efface setup claude").run().exits(0);
    world.shell("../cellar/1.0/efface setup claude").run().says("Nothing changed");
    install(&world, "2.0");
    fs::remove_dir_all(world.path("cellar/1.0")).unwrap();
    let (settings, transcript) = (settings(&world), Claude::new(&world).user("Hi.").save(&world));
    let event = json!({"hook_event_name": "Stop", "transcript_path": transcript}).to_string();
    let hook = settings["hooks"]["Stop"][0]["hooks"][0]["command"].text();
    world.shell(hook).stdin(event).run().exits(0);
    assert_eq!(world.texts(), ["Hi."]);
    world.shell(settings["statusLine"]["command"].text()).run().says("efface: capturing");
}

#[test]
fn settings_of_the_first_release_work_and_are_upgraded() {
    let world = World::new();
    world.json(&["setup", "claude"]);
    let current = settings(&world);
    world.write(SETTINGS, json!({"hooks": current["hooks"]}).to_string());
    fs::remove_file(world.path("claude/efface-setup.json")).unwrap();
    fs::remove_dir_all(world.path("claude/skills/forgetted")).unwrap();
    assert_healthy(&world);
    world.run(&["doctor"]).says("/forgetted");
    world.run(&["doctor"]).says("the status line or permission").says("setup claude again");
    world.json(&["setup", "claude"]);
    assert_eq!(settings(&world), current);
    world.run(&["doctor"]).never_says("setup claude");
}

#[test]
fn the_owners_status_line_and_rules_stay() {
    let search = "mcp__efface__search";
    for command in
        ["~/bin/prompt", "efface statusline", "git branch --show-current; efface statusline"]
    {
        let world = World::new();
        let line = json!({"type": "command", "command": command});
        let own = json!({"statusLine": line, "permissions": {"allow": [search], "deny": []}});
        world.write(SETTINGS, own.to_string());
        for _ in 0..2 {
            world.json(&["setup", "claude"]);
            assert_eq!(settings(&world)["statusLine"], line);
            assert_eq!(settings(&world)["permissions"]["allow"].items().len(), 5);
        }
        world.run(&["doctor"]).never_says("setup claude");
        world.json(&["setup", "claude", "--remove"]);
        assert_eq!(fs::read_to_string(world.path(SETTINGS)).unwrap(), own.to_string());
    }
}

#[test]
fn only_tools_that_read_are_allowed() {
    let world = World::new();
    world.json(&["setup", "claude"]);
    let tools = world.mcp(Era::Handshake).tools();
    let rules = settings(&world)["permissions"]["allow"].take();
    assert!(rules.items().contains(&json!("mcp__efface__search")));
    for rule in rules.items() {
        let name = rule.text().strip_prefix("mcp__efface__").unwrap();
        assert_eq!(tools.row("name", name)["annotations"]["readOnlyHint"], true, "{name}");
    }
}

#[test]
fn our_status_line_follows_the_program_and_keeps_the_owners_fields() {
    let world = World::new();
    world.json(&["setup", "claude"]);
    let mut edited = settings(&world);
    edited["statusLine"] = json!({"command": "/gone/efface statusline", "padding": 2});
    world.write(SETTINGS, edited.to_string());
    world.json(&["setup", "claude"]);
    let line = settings(&world)["statusLine"].take();
    assert!(line["command"].text().starts_with(program().to_str().unwrap()), "{line}");
    assert_eq!(line["padding"], 2);
}

#[test]
fn permissions_of_another_shape_get_no_rules_and_stop_nothing() {
    for permissions in [json!(null), json!({"allow": null}), json!([]), json!({"allow": "all"})] {
        let world = World::new();
        let own = json!({"permissions": permissions}).to_string();
        world.write(SETTINGS, &own);
        world.json(&["setup", "claude"]);
        assert_eq!(settings(&world)["permissions"], permissions);
        assert!(settings(&world)["hooks"]["Stop"].is_array());
        world.run(&["doctor"]).never_says("setup claude");
        world.json(&["setup", "claude", "--remove"]);
        assert_eq!(fs::read_to_string(world.path(SETTINGS)).unwrap(), own);
    }
}

#[test]
fn notes_of_the_first_release_keep_what_was_empty() {
    let world = World::new();
    let hook = r#"{"hooks": [{"type": "command", "command": "efface hook"}]}"#;
    let file = world.write(SETTINGS, format!(r#"{{"hooks": {{"Stop": [{hook}]}}}}"#));
    world.write(
        "claude/efface-setup.json",
        json!({format!("{file}#/hooks/Stop"): "[ ]"}).to_string(),
    );
    world.json(&["setup", "claude", "--remove"]);
    assert_eq!(fs::read_to_string(file).unwrap(), r#"{"hooks": {"Stop": [ ]}}"#);
}
