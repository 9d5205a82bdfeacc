//! `efface setup`: what it writes, and that `--remove` gives back the same bytes.

mod all_agents;
mod marketplace;
mod plugins;
mod upgrades;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use crate::support::transcripts::Claude;
use crate::support::{Json, SECRET, Value, World, files_under, json, program};

const JSON_FILES: [(&str, &str); 3] = [
    ("claude", "claude/settings.json"),
    ("claude", "claude/.claude.json"),
    ("codex", "codex/hooks.json"),
];

fn text(world: &World, file: &str) -> String {
    fs::read_to_string(world.path(file)).unwrap()
}

fn parsed(world: &World, file: &str) -> Value {
    serde_json::from_str(text(world, file).trim_start_matches('\u{feff}')).unwrap()
}

fn snapshot(world: &World) -> BTreeMap<PathBuf, String> {
    let files = files_under(&world.path("")).into_iter();
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

/// Sets up, repeats that, and removes. Gives the file as it was while set up.
#[track_caller]
fn round_trip(agent: &str, file: &str, original: &str) -> String {
    let world = World::new();
    world.write(file, original);
    let before = snapshot(&world);
    world.json(&["setup", agent]);
    let (during, edited) = (snapshot(&world), text(&world, file));
    assert!(edited.contains("--home"), "{edited}");
    world.run(&["setup", agent]).exits(0).says("Nothing changed");
    assert_eq!(snapshot(&world), during);
    world.json(&["setup", agent, "--remove"]);
    assert_eq!(snapshot(&world), before, "from {edited}");
    edited
}

#[test]
fn a_new_machine_gets_everything_and_is_left_as_it_was() {
    let world = World::new();
    let (store, program) = (world.store(), program());
    world.run(&["setup", "claude"]).exits(0).says("30 days").says("import --agents");
    world.run(&["setup", "codex"]).exits(0).says("/hooks").says("config.toml");

    let server = &parsed(&world, "claude/.claude.json")["mcpServers"]["efface"];
    assert_eq!(
        *server,
        json!({"type": "stdio", "command": program, "args": ["mcp", "--home", store]})
    );
    let config: toml_edit::DocumentMut = text(&world, "codex/config.toml").parse().unwrap();
    let server = &config["mcp_servers"]["efface"];
    assert_eq!(server["args"][2].as_str(), store.to_str());
    assert_eq!(server["env_vars"][0].as_str(), Some("CODEX_HOME"));
    assert!(server["tool_timeout_sec"].as_integer().unwrap() >= 600);
    for file in ["claude/settings.json", "codex/hooks.json"] {
        assert_eq!(parsed(&world, file)["hooks"].as_object().unwrap().len(), 6);
    }
    for skills in ["claude/skills", "home/.agents/skills"] {
        for name in ["efface-record", "efface-recall", "efface-forget"] {
            let skill = text(&world, &format!("{skills}/{name}/SKILL.md"));
            assert!(skill.starts_with(&format!("---\nname: {name}\ndescription: ")));
        }
    }

    for agent in ["claude", "codex"] {
        world.run(&["setup", agent, "--remove"]).exits(0).says("is removed");
        world.run(&["setup", agent, "--remove"]).exits(0).says("Nothing changed");
    }
    for made in ["claude", "codex", "home/.agents", "store"] {
        assert!(!world.path(made).exists(), "{made}");
    }
}

#[test]
fn json_comes_back_byte_for_byte() {
    let other = r#"{"matcher": "x", "hooks": [{"type": "command", "command": "lint hook"}]}"#;
    let busy = format!(
        "{{\n\t\"z\": 123456789012345678901234567890,\n\t\"odd\": [1.0, 1e999, -0, \"\\ud83e\\/\"],\n\t\
         \"hooks\": {{\n\t\t\"Stop\": [\n\t\t\t{other}\n\t\t],\n\t\t\"PreCompact\": [ ]\n\t}},\n\t\
         \"mcpServers\": {{\"a\": {{}}}}\n}}\n"
    );
    let windows = format!("\u{feff}{}", busy.replace('\n', "\r\n"));
    let small = ["", "\n", "{}", "{\n}\n", r#"{"a":1}"#, r#"{"hooks": { }, "mcpServers": {}}"#];
    for (agent, file) in JSON_FILES {
        for original in small {
            serde_json::from_str::<Value>(&round_trip(agent, file, original)).unwrap();
        }
        let edited = round_trip(agent, file, &busy);
        assert!(edited.contains(other) && !edited.contains("\n "), "{edited}");
        assert!(!round_trip(agent, file, &windows).replace("\r\n", "").contains('\n'));
    }
}

#[test]
fn comments_and_trailing_commas_stay_where_they_are() {
    let busy = "// mine, all\n{\n  \"a\": [1,], // one, two\n  \"hooks\": { /* none */ },\n  \
                \"mcpServers\": {\n    \"b\": {} /* , */, // last\n    // \"c\": {}\n  },\n}\n";
    let windows = format!("\u{feff}{}", busy.replace('\n', "\r\n"));
    let small = ["{\"a\":1,}", "{\"a\":1 // one\n}", "{ // none\n}", "/* none */ { }\n"];
    for (agent, file) in JSON_FILES {
        for original in small {
            round_trip(agent, file, original);
        }
        for original in [busy, &windows] {
            let edited = round_trip(agent, file, original);
            for kept in ["[1,], // one, two", "/* none */", "{} /* , */, // last", "// \"c\": {}"] {
                assert!(edited.contains(kept), "{edited}");
            }
        }
    }
}

#[test]
fn removal_keeps_the_comments_around_an_entry() {
    for (servers, left) in [
        ("{ // ours\n\"efface\": {}, \"b\": {}}", "{ // ours\n \"b\": {}}"),
        ("{\"a\": {}, // a\n\"efface\": {} // ours\n}", "{\"a\": {} // a\n // ours\n}"),
    ] {
        let world = World::new();
        world.write("claude/.claude.json", format!("{{\"mcpServers\": {servers}}}"));
        world.json(&["setup", "claude", "--remove"]);
        assert_eq!(text(&world, "claude/.claude.json"), format!("{{\"mcpServers\": {left}}}"));
    }
}

#[test]
fn a_hook_that_names_its_agent_captures_and_is_effaces() {
    let world = World::new();
    let transcript = Claude::new(&world).user("Water the ferns.").save(&world);
    let event = json!({"hook_event_name": "Stop", "transcript_path": transcript}).to_string();
    world.call(&["hook", "--agent", "nobody"]).stdin(event.clone()).run().exits(0);
    assert!(world.texts().is_empty());
    world.call(&["hook", "--agent", "Claude"]).stdin(event).run().exits(0);
    assert_eq!(world.texts(), ["Water the ferns."]);

    let hook = json!({"hooks": [{"command": "efface hook --agent claude"}]});
    world.write("claude/settings.json", json!({"hooks": {"Stop": [hook]}}).to_string());
    world.json(&["setup", "claude"]);
    let hooks = parsed(&world, "claude/settings.json")["hooks"].take();
    let command = |event: &str| hooks[event][0]["hooks"][0]["command"].text();
    assert_eq!(hooks["Stop"].items().len(), 1);
    assert_eq!(command("Stop"), format!("{} --agent claude", command("SessionStart")));
}

#[test]
fn toml_comes_back_byte_for_byte() {
    let busy = "# mine\na.x = 1_000\nb = 0xff # hex\na.y = 1e3\n\n[mcp_servers.other]\ncommand = 'x'\n\n# end\n";
    let windows = format!("\u{feff}{}", busy.replace('\n', "\r\n"));
    let inline = ["mcp_servers = {}\n", "mcp_servers = { other = { command = 'x' } }\n"];
    let small =
        ["", "\n", "# only this", "model = 'm'", "[mcp_servers]\n", "mcp_servers.o.url = 'u'\n"];
    for original in [busy, &windows].into_iter().chain(inline).chain(small) {
        let edited: toml_edit::DocumentMut =
            round_trip("codex", "codex/config.toml", original).parse().unwrap();
        assert_eq!(edited["mcp_servers"]["efface"]["args"][0].as_str(), Some("mcp"));
    }
}

#[test]
fn what_was_added_since_setup_survives_removal() {
    let world = World::new();
    world.json(&["setup", "codex"]);
    let later = "\n[mcp_servers.efface.tools.search]\nok = true\n[[mcp_servers.efface.x]]\ny = 1\n\n# trusted\n[projects.a]\nb = 1\n";
    world.write("codex/config.toml", text(&world, "codex/config.toml") + later);
    let mut hooks = parsed(&world, "codex/hooks.json");
    let mine = json!({"type": "command", "command": "efface hook && say done"});
    hooks["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(mine.clone());
    world.write("codex/hooks.json", hooks.to_string());

    world.json(&["setup", "codex", "--remove"]);
    assert_eq!(text(&world, "codex/config.toml"), "\n# trusted\n[projects.a]\nb = 1\n");
    assert_eq!(parsed(&world, "codex/hooks.json"), json!({"hooks": {"Stop": [{"hooks": [mine]}]}}));
}

#[test]
fn a_moved_program_is_registered_in_the_old_ones_place() {
    for (agent, hooks, server) in [
        ("claude", "claude/settings.json", "claude/.claude.json"),
        ("codex", "codex/hooks.json", "codex/config.toml"),
    ] {
        let world = World::new();
        let program = world.json(&["setup", agent])["program"].text().to_owned();
        let before = snapshot(&world);
        for file in [hooks, server] {
            let moved = text(&world, file).replace(&program, "/gone/renamed");
            world.write(file, moved.replace(world.store().to_str().unwrap(), "/gone/store"));
        }
        assert_ne!(snapshot(&world), before);
        world.json(&["setup", agent]);
        assert_eq!(snapshot(&world), before);
    }
}

#[test]
fn a_file_that_cannot_be_used_stops_every_change() {
    let broken = format!("{{\"token\": \"{SECRET}\",");
    for (agent, file, contents) in [
        ("claude", "claude/settings.json", broken.as_str()),
        ("claude", "claude/.claude.json", &broken),
        ("claude", "claude/settings.json", "[]"),
        ("claude", "claude/settings.json", r#"{"hooks": {"Stop": 3}}"#),
        ("codex", "codex/config.toml", &broken),
        ("codex", "codex/config.toml", "mcp_servers = 3"),
    ] {
        let world = World::new();
        let path = world.write(file, contents);
        let before = snapshot(&world);
        let output = world.run(&["setup", agent, "--json"]).exits(2).says(&path).never_says(SECRET);
        assert_eq!(output.error_code(), "bad_input");
        assert_eq!(snapshot(&world), before);
    }
}

#[test]
fn a_link_stays_a_link_and_its_file_keeps_its_mode() {
    let world = World::new();
    let target = world.write("dotfiles/claude.json", "{\"model\": \"m\"}\n");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    world.folder("claude");
    symlink("../dotfiles/claude.json", world.path("claude/settings.json")).unwrap();
    for (args, registered) in
        [(&["setup", "claude"][..], true), (&["setup", "claude", "--remove"], false)]
    {
        world.json(args);
        assert!(world.path("claude/settings.json").is_symlink());
        assert_eq!(text(&world, "dotfiles/claude.json").contains("hooks"), registered);
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(files_under(&world.path("dotfiles")).len(), 1);
    }
}

#[test]
fn without_its_variable_claude_codes_server_goes_beside_its_folder() {
    let world = World::new();
    world.call(&["setup", "claude"]).without_env("CLAUDE_CONFIG_DIR").run().exits(0);
    assert!(parsed(&world, "home/.claude.json")["mcpServers"]["efface"].is_object());
    assert!(parsed(&world, "home/.claude/settings.json")["hooks"].is_object());
}

#[test]
fn the_hook_command_captures_through_a_shell_and_removal_tells_of_its_store() {
    let world = World::new();
    let store = "it's a $tore";
    world.json(&["setup", "claude", "--home", store]);
    let transcript = Claude::new(&world).user("Water the ferns.").save(&world);
    let event = json!({"hook_event_name": "Stop", "transcript_path": transcript});
    let settings = parsed(&world, "claude/settings.json");
    let command = settings["hooks"]["Stop"][0]["hooks"][0]["command"].text();
    world.shell(command).cwd(world.path("tmp")).stdin(event.to_string()).run().exits(0);
    assert_eq!(world.json(&["status", "--home", store])["sources"], 1);

    let output = world.run(&["setup", "claude", "--remove"]).exits(0);
    output.says(store).says("kB").says("rm ").says("tombstones");
    assert!(world.project().join(store).join("efface.db").exists());
}

#[test]
fn the_owners_hook_and_skill_with_like_names_are_left_alone() {
    let world = World::new();
    let mine = json!({"hooks": [{"type": "command", "command": "/opt/efface-notify hook"}]});
    world.write("claude/settings.json", json!({"hooks": {"Stop": [mine]}}).to_string());
    let skill = world.write("claude/skills/efface-recall/SKILL.md", "My own.\n");
    let before = snapshot(&world);
    for args in [&["setup", "claude"][..], &["setup", "claude", "--remove"]] {
        world.run(args).exits(0).says("left alone: a Stop hook").says(&format!("alone: {skill}"));
        assert_eq!(parsed(&world, "claude/settings.json")["hooks"]["Stop"][0], mine);
        assert_eq!(fs::read_to_string(&skill).unwrap(), "My own.\n");
    }
    assert_eq!(snapshot(&world), before);
}

#[test]
fn effaces_flags_are_kept_wherever_they_stand_and_a_wrappers_are_not() {
    for (earlier, kept) in [
        ("--project X mcp --any-project", "--project X --any-project"),
        ("--project mcp --home old mcp", "--project mcp"),
        ("run --project Y efface --project=X mcp", "--project=X"),
    ] {
        let world = World::new();
        let server = json!({"command": "efface", "args": earlier.split(' ').collect::<Vec<_>>()});
        world.write("claude/.claude.json", json!({"mcpServers": {"efface": server}}).to_string());
        let hook = json!({"hooks": [{"command": "efface --json hook"}]});
        world.write("claude/settings.json", json!({"hooks": {"Stop": [hook]}}).to_string());
        world.json(&["setup", "claude"]);
        let args = parsed(&world, "claude/.claude.json")["mcpServers"]["efface"]["args"].take();
        assert_eq!(args.items()[3..], kept.split(' ').collect::<Vec<_>>());
        let hooks = parsed(&world, "claude/settings.json")["hooks"]["Stop"].take();
        assert_eq!(hooks.items().len(), 1);
        assert!(hooks[0]["hooks"][0]["command"].text().ends_with("store --json"), "{hooks}");
    }
}

#[test]
fn removal_from_an_inline_table_leaves_no_stray_comma() {
    for (servers, left) in [
        ("{ a = {}, efface = { command = 'x' } }", "{ a = {} }"),
        ("{efface = { command = 'x' } , a = {} }", "{ a = {} }"),
        ("{a = {},efface = {}, b = {}}", "{a = {}, b = {}}"),
    ] {
        let world = World::new();
        world.write("codex/config.toml", format!("mcp_servers = {servers}\n"));
        world.json(&["setup", "codex", "--remove"]);
        assert_eq!(text(&world, "codex/config.toml"), format!("mcp_servers = {left}\n"));
    }
}

#[test]
fn the_advised_command_deletes_the_store_and_the_hooks_notes_and_nothing_else() {
    let world = World::new();
    let event =
        json!({"hook_event_name": "Stop", "transcript_path": world.write("a.jsonl", "torn\n")});
    for input in [event.to_string(), String::new()] {
        world.call(&["hook"]).stdin(input).run().exits(0);
    }
    let other = world.write("store/other", "");
    assert!(files_under(&world.store()).len() >= 4);
    let reply = world.json(&["setup", "claude", "--remove"]);
    world.shell(reply["next"][0].text().split_once("run: ").unwrap().1).run().exits(0);
    assert_eq!(files_under(&world.store()), [PathBuf::from(other)]);
}

#[test]
fn settings_that_would_fill_the_memory_are_refused() {
    let zeros = "0,".repeat(4 << 20);
    for (agent, file, original) in [
        ("claude", "claude/settings.json", format!("{{\"hooks\":{{\"Stop\":[{zeros}0]}}}}")),
        ("codex", "codex/config.toml", format!("a = [{zeros}0]")),
    ] {
        let world = World::new();
        world.write(file, &original);
        let output = world.capped(&format!("setup {agent} --json")).run().exits(2).says(file);
        assert_eq!(output.error_code(), "too_large");
        assert!(text(&world, file) == original);
    }
}

#[test]
fn a_very_long_list_of_hooks_is_read_once() {
    let groups = r#"{"hooks":[]},"#.repeat(20_000);
    round_trip(
        "claude",
        "claude/settings.json",
        &format!(r#"{{"hooks":{{"Stop":[{groups}{{}}]}}}}"#),
    );
}
