//! The marketplace's plugin, alone and beside `setup`.

use std::fs;

use crate::support::transcripts::Claude;
use crate::support::{World, json, program};

const SETTINGS: &str = "claude/settings.json";

fn with_plugin() -> World {
    let world = World::new();
    world.write(SETTINGS, json!({"enabledPlugins": {"efface@efface": true}}).to_string());
    world
}

/// Whether the plugin's hook stores a new turn.
fn captures(world: &World, words: &str) -> bool {
    let session = Claude::new(world).user(words);
    let event = json!({"hook_event_name": "Stop", "session_id": session.session,
        "transcript_path": session.save(world), "cwd": world.project()});
    let event = world.write("event.json", event.to_string());
    world.shell(&format!(r#""$EFFACE" hook --plugin < '{event}'"#)).run().exits(0);
    world.texts().iter().any(|text| text == words)
}

#[test]
fn it_stands_back_only_for_hooks_that_can_run() {
    let world = with_plugin();
    assert!(captures(&world, "Prune the pears."));
    world.json(&["setup", "claude"]);
    assert!(!captures(&world, "Water the figs."));
    let settings = fs::read_to_string(world.path(SETTINGS)).unwrap();
    world.write(SETTINGS, settings.replace(program().to_str().unwrap(), "/moved/efface"));
    assert!(captures(&world, "Net the cherries."));
}

#[test]
fn removing_the_setup_says_that_the_plugin_stays() {
    let world = with_plugin();
    world.json(&["setup", "claude"]);
    world.run(&["setup", "claude", "--remove"]).exits(0).says("plugin is still installed");
}
