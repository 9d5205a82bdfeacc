//! Hooks as a plugin file, and skills that several agents share.

use std::fs;

use super::{snapshot, text};
use crate::support::doctor::{assert_healthy, fault};
use crate::support::{Json, World, json, program};

const PLUGIN: &str = "home/.pi/agent/extensions/efface.ts";
const SKILL: &str = "home/.agents/skills/efface-recall/SKILL.md";

#[test]
fn a_plugin_names_the_program_and_store_and_leaves_no_folder_behind() {
    let world = World::new();
    let store = world.folder("odd \"store\" \\ $x");
    world.json(&["setup", "pi", "--home", &store]);
    let command = json!([program(), "hook", "--home", store, "--agent", "pi"]);
    assert!(text(&world, PLUGIN).contains(&format!(" = {command};\n")));
    assert!(fault(&world, "pi").contains(&format!("another store, {store}")));

    world.json(&["setup", "pi", "--remove"]);
    assert_eq!(fs::read_dir(world.path("home")).unwrap().count(), 0);
}

#[test]
fn doctor_is_quiet_about_an_absent_agent_and_names_what_is_wrong_with_a_plugin() {
    let world = World::new();
    assert!(!world.json(&["doctor"])["checks"].column("name").contains(&"pi"));
    world.json(&["setup", "pi"]);
    let detail = || world.json(&["doctor"])["checks"].row("name", "pi")["detail"].to_string();
    let current = text(&world, PLUGIN);
    world.write(PLUGIN, current.replace('\n', "\r\n"));
    assert!(detail().contains("are registered"));

    world.write(PLUGIN, current.replace("agent_end", "older_event"));
    assert!(detail().contains("this version's plugin"));
    fs::remove_file(world.path(PLUGIN)).unwrap();
    assert!(fault(&world, "pi").contains("without the plugin"));
    world.json(&["setup", "pi"]);
    assert_healthy(&world);

    world.write("home/.pi/agent/settings.json", r#"{"extensions": ["-extensions/efface.ts"]}"#);
    assert!(fault(&world, "pi").contains("nothing is captured"));
}

#[test]
fn a_plugin_of_the_owners_is_neither_rewritten_nor_removed() {
    let world = World::new();
    let path = world.write(PLUGIN, "export default () => {};\n");
    let before = snapshot(&world);
    assert_eq!(world.json(&["setup", "pi"])["left_alone"], json!([path]));
    world.json(&["setup", "pi", "--remove"]);
    assert_eq!(snapshot(&world), before);
}

#[test]
fn shared_skills_go_with_the_last_agent_that_loads_them() {
    for [first, last] in [["pi", "codex"], ["codex", "pi"]] {
        let world = World::new();
        world.json(&["setup", first]);
        world.json(&["setup", last]);
        world.json(&["setup", first, "--remove"]);
        assert!(world.path(SKILL).exists());
        world.json(&["setup", last, "--remove"]);
        assert!(snapshot(&world).is_empty() && !world.path("home/.agents").exists());
    }
}
