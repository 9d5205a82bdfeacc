//! Turning the guard on and off.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::{key, submit};
use crate::support::doctor::{assert_healthy, fault, trust_hooks};
use crate::support::{World, files_under};

const AGENTS: [&str; 6] = ["claude", "codex", "copilot", "gemini", "opencode", "pi"];

fn settings(world: &World) -> BTreeMap<PathBuf, String> {
    let files = files_under(&world.path("")).into_iter().filter(|f| !f.starts_with(world.store()));
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

#[test]
fn off_leaves_no_tool_hook_and_the_settings_as_they_were() {
    for agent in AGENTS {
        let world = World::new();
        world.json(&["setup", agent]);
        let before = settings(&world);
        assert!(before.values().all(|text| !text.contains("\"PostToolUse\": [")));
        world.json(&["guard", "on"]);
        let on = settings(&world);
        assert_ne!(on, before, "{agent}");
        world.json(&["guard", "on"]);
        world.json(&["setup", agent]);
        assert_eq!(settings(&world), on, "{agent}");
        world.json(&["guard", "off"]);
        assert_eq!(settings(&world), before, "{agent}");

        world.json(&["setup", agent, "--guard"]);
        assert_eq!(settings(&world), on, "{agent}");
        world.run(&["setup", agent, "--remove"]).exits(0).says("efface-guard.json");
        assert_eq!(settings(&world), BTreeMap::new(), "{agent}");
    }
}

#[test]
fn an_agent_that_is_not_set_up_is_named_and_left_alone() {
    let world = World::new();
    world.write("claude/settings.json", "{}");
    world.run(&["guard", "on"]).exits(0).says("efface setup claude");
    assert_eq!(fs::read_to_string(world.path("claude/settings.json")).unwrap(), "{}");
}

#[test]
fn doctor_and_the_status_line_show_the_state_and_the_count() {
    let world = World::new();
    world.json(&["setup", "claude"]);
    let unguarded = fs::read(world.path("claude/settings.json")).unwrap();
    world.run(&["doctor"]).says("guard: off");
    world.run(&["statusline"]).never_says("guard");
    world.json(&["guard", "on"]);
    submit(&world, &key());
    assert_healthy(&world);
    world.run(&["doctor"]).says("guard: on; 1 prompt blocked");
    world.run(&["statusline"]).says("efface: capturing; guard on, acted 1 time");
    world.write("claude/settings.json", unguarded);
    assert!(fault(&world, "guard").contains("PostToolUse"));
}

#[test]
fn hooks_that_codex_does_not_trust_yet_are_a_fault() {
    let world = World::new();
    world.json(&["setup", "codex"]);
    trust_hooks(&world);
    world.run(&["guard", "on"]).exits(0).says("/hooks");
    assert!(fault(&world, "guard").contains("PreToolUse, PostToolUse"));
}
