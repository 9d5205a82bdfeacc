//! `efface doctor`: each fault is found, and comes with a next step.

use std::fs;
use std::os::unix::fs::{FileExt, PermissionsExt};

use rusqlite::Connection;

use crate::support::doctor::{assert_healthy, fault, trust_hooks};
use crate::support::transcripts::Claude;
use crate::support::{Json, SECRET, World};

#[test]
fn an_agent_that_is_not_set_up_is_only_a_note() {
    let world = World::new();
    world.json(&["setup", "claude"]);
    assert_healthy(&world);
    world.run(&["doctor"]).exits(0).says("efface setup codex").never_says("efface setup claude");
}

#[test]
fn a_store_that_does_not_open_leaves_the_other_checks_running() {
    let world = World::new();
    world.json(&["setup", "codex"]);
    trust_hooks(&world);
    world.write("store/efface.db", SECRET.repeat(100));
    assert!(fault(&world, "store").contains("not a database"));
    world.run(&["doctor"]).exits(0).says("are registered").never_says(SECRET);
}

#[test]
fn a_damaged_page_is_found() {
    let world = World::new();
    world.say(["Water the ferns."]);
    let sql = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'sources'";
    let page: u32 =
        Connection::open(world.database()).unwrap().query_row(sql, [], |r| r.get(0)).unwrap();
    assert_healthy(&world);
    let file = fs::File::options().write(true).open(world.database()).unwrap();
    file.write_all_at(&[0xff; 64], page.into()).unwrap();
    assert!(fault(&world, "store").contains("damaged"));
}

#[test]
fn loose_permissions_come_with_the_command_that_mends_them() {
    let world = World::new();
    assert_healthy(&world);
    fs::set_permissions(world.store(), fs::Permissions::from_mode(0o755)).unwrap();
    fs::set_permissions(world.database(), fs::Permissions::from_mode(0o644)).unwrap();
    let fault = fault(&world, "permissions");
    let (_, commands) = fault.split_once("Run: ").unwrap();
    world.shell(commands).run();
    assert_healthy(&world);
}

#[test]
fn unfinished_clearing_is_a_fault_until_the_reader_leaves() {
    let world = World::new();
    let [said] = world.say([SECRET]);
    let reader = Connection::open(world.database()).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM sources").unwrap();
    world.call(&["forget", &said.reference]).on_terminal().confirm().exits(4);
    assert!(fault(&world, "clearing").contains("Close"));
    drop(reader);
    assert_healthy(&world);
}

#[test]
fn a_registration_that_cannot_work_is_a_fault() {
    let world = World::new();
    let program = world.json(&["setup", "codex", "--home", "elsewhere"])["program"].take();
    assert!(fault(&world, "codex").contains("another store"));

    world.json(&["setup", "codex"]);
    let config = fs::read_to_string(world.path("codex/config.toml")).unwrap();
    world.write("codex/config.toml", config.replace(program.text(), "/gone/efface"));
    assert!(fault(&world, "codex").contains("/gone/efface no longer exists"));

    world.write("codex/config.toml", format!("{config}enabled = false\n"));
    assert!(fault(&world, "codex").contains("enabled = false"));

    world.write("codex/config.toml", "");
    assert!(fault(&world, "codex").contains("without the server"));

    world.json(&["setup", "codex"]);
    trust_hooks(&world);
    assert_healthy(&world);
    world.write("claude/settings.json", "{");
    assert!(fault(&world, "claude").contains("not valid JSON"));
    world.write("claude/settings.json", r#"{"disableAllHooks": true}"#);
    world.json(&["setup", "claude"]);
    assert!(fault(&world, "claude").contains("disableAllHooks"));
}

#[test]
fn settings_that_efface_edits_but_the_agent_cannot_read_are_a_fault() {
    for (agent, file, text) in [
        ("claude", "claude/settings.json", "{} // mine"),
        ("claude", "claude/.claude.json", r#"{"a": 1,}"#),
        ("codex", "codex/hooks.json", "{} // mine"),
    ] {
        let world = World::new();
        let path = world.write(file, text);
        assert!(world.json(&["setup", agent])["next"][0].text().contains(&path));
        assert!(fault(&world, agent).contains(&path));
    }
    let world = World::new();
    world.write("claude/settings.json", "{} // mine");
    world.json(&["setup", "claude"]);
    assert_eq!(world.json(&["statusline"])["state"], "no_hook");
}

#[test]
fn a_hook_that_codex_skips_is_a_fault() {
    let world = World::new();
    let other = r#"{"hooks": [{"type": "command", "command": "lint", "timeout": 5}]}"#;
    world.write("codex/hooks.json", format!(r#"{{"hooks": {{"Stop": [{other}]}}}}"#));
    world.json(&["setup", "codex"]);
    assert!(fault(&world, "codex").contains("not trusted: SessionStart, UserPromptSubmit, Stop"));
    trust_hooks(&world);
    assert_healthy(&world);

    let read = |file| fs::read_to_string(world.path(file)).unwrap();
    let (config, hooks) = (read("codex/config.toml"), read("codex/hooks.json"));
    world.write("codex/config.toml", config.replace(":stop:1:0']", ":stop:1:0']\nenabled = false"));
    assert!(fault(&world, "codex").contains("turned off: Stop "));
    world.write("codex/config.toml", config.replace(":stop:1:0", ":stop:2:0"));
    assert!(fault(&world, "codex").contains("not trusted: Stop "));
    world.write("codex/config.toml", config);
    world.write("codex/hooks.json", hooks.replace("hook --home", "hook --json --home"));
    assert!(fault(&world, "codex").contains("changed since they were trusted"));
}

#[test]
fn codex_with_its_hooks_turned_off_is_a_fault() {
    for (features, is_off) in [
        ("[features]\nhooks = false\n", true),
        ("features.codex_hooks = false\n", true),
        ("features = { hooks = true, codex_hooks = false }\n", false),
    ] {
        let world = World::new();
        world.write("codex/config.toml", features);
        world.json(&["setup", "codex"]);
        trust_hooks(&world);
        match is_off {
            true => assert!(fault(&world, "codex").contains("hooks is off")),
            false => assert_healthy(&world),
        }
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_clean_that_was_cut_off_names_what_to_run_again() {
    let world = World::new();
    world.json(&["import", &Claude::new(&world).user(SECRET).save(&world)]);
    let clean = || world.call(&["forget", "s1", "--agents"]);
    clean().env("EFFACE_KILL_AT", "forget-committed").on_terminal().confirm();

    for advice in [fault(&world, "sweep"), world.run(&["status"]).stdout] {
        assert!(advice.contains("forget --agents again, with the same refs"), "{advice}");
        assert!(!advice.contains("credential"), "{advice}");
    }
    clean().on_terminal().confirm().exits(0);
    assert_healthy(&world);
}
