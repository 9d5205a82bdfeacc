//! The agents' settings: what they move is searched or named, and what the owner configured stays.

use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Json, SECRET, Value, World, json, place};

#[test]
fn forgetting_a_project_leaves_a_user_wide_server_whose_program_lies_in_it() {
    let world = World::new();
    Claude::new(&world).user("Prune.").save(&world);
    world.json(&["import", "--agents"]);
    let project = world.project().to_str().unwrap().to_owned();
    let server = json!({"command": format!("{project}/bin/serve"), "args": ["--root", project]});
    let servers = json!({"mcpServers": {"figs": server}});
    let settings =
        json!({"mcpServers": {"figs": server}, "projects": {&project: servers, "/mill": servers}});
    let path = world.write("claude/.claude.json", settings.to_string());

    world.forget(&["--all", "--project", &project, "--agents"]);
    let now: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(now, json!({"mcpServers": {"figs": server}, "projects": {"/mill": servers}}));
}

#[test]
fn forgetting_a_project_changes_no_byte_of_the_toml_but_its_own_entries() {
    // `P` stands for the project's key, and what goes is between « and ».
    let cases = [
        "\u{feff}# mine\r\nmodel='m'\r\n\r\n# above\r\n«[projects.P]»\r\n«trust_level = 't'»\r\n\
         \r\n# next\r\n[projects.'/mill']\r\ntrust_level = 't'\r\n«[projects.P.more]»\r\n«a = 1»",
        "\u{feff}«[projects.P]»\n«list = [»\n«1]»\n[tui]\n",
        "a.b = 1\n«projects.P.trust_level = 't'»\nprojects.'/mill'.trust_level = 't'\na.c = 2\n",
        "[projects]\r\n«P = { trust_level = 't' }»\r\n'/mill' = {}\r\n",
        "projects = { «P = { a = 1 },» '/mill' = {} } # mine\n",
        "projects = { «P.a = 1,» '/mill'.a = ','«, P.b = 2» }\n",
        "projects = {«P = {}»}",
    ];
    for case in cases {
        let world = World::new();
        Codex::new(&world, Shape::Legacy).user("Prune.").save(&world);
        world.json(&["import", "--agents"]);
        let project = world.project().to_str().unwrap().to_owned();
        let case = case.replace('P', &format!("{project:?}"));
        let path = world.write("codex/config.toml", case.replace(['«', '»'], ""));

        world.forget(&["--all", "--project", &project, "--agents"]);
        let parts = case.split(['«', '»']).zip([false, true].into_iter().cycle());
        let left =
            |(part, goes): (&str, bool)| if goes { " ".repeat(part.len()) } else { part.into() };
        assert_eq!(std::fs::read_to_string(path).unwrap(), parts.map(left).collect::<String>());
    }
}

#[test]
fn toml_that_does_not_parse_is_named_if_it_has_the_project() {
    let world = World::new();
    Codex::new(&world, Shape::Legacy).user("Prune.").save(&world);
    world.json(&["import", "--agents"]);
    let project = world.project().to_str().unwrap().to_owned();
    let preview =
        || world.json(&["forget", "--all", "--project", &project, "--agents", "--dry-run"]);

    let path = world.write("codex/config.toml", format!("[projects.{project:?}]\nmodel = "));
    assert!(place(&preview()["remaining"], &path)["why"].text().contains("not valid TOML"));
    world.write("codex/config.toml", "[projects.'/mill']\nmodel = ");
    assert_eq!(preview()["remaining"], json!([]));
}

#[test]
fn settings_that_do_not_parse_are_named_if_they_move_a_folder() {
    let cases: [(&str, &[u8], &str); 4] = [
        ("codex/config.toml", b"sqlite_home = '/srv/db'\nmodel = ", "model = "),
        ("codex/config.toml", b"sqlite_home = '/srv/db' # caf\xe9", "# café"),
        ("codex/config.toml", b"sqlite_home = ['/srv/db']", "model = ['a']"),
        ("claude/settings.json", br#"{"autoMemoryDirectory": "/srv/notes" "#, r#"{"model": "#),
    ];
    for (file, moving, harmless) in cases {
        let world = World::new();
        Codex::new(&world, Shape::Legacy).user(SECRET).save(&world);
        let path = world.write(file, moving);
        let reply = world.forget_text(SECRET, &["--agents"], 4);
        assert!(
            place(&reply["remaining"], &path)["why"].text().contains("not searched"),
            "{reply}"
        );
        world.verify(SECRET, &["--agents"], 4);
        world.write(file, harmless);
        world.verify(SECRET, &["--agents"], 0);
    }
}

#[test]
fn one_folder_can_be_two_agents_home() {
    let world = World::new();
    let rollout = Codex::new(&world, Shape::Legacy).user(SECRET);
    let path = world.write("claude/sessions/rollout-a.jsonl", rollout.text());
    let run = |args: &[&str]| world.call(args).env("CODEX_HOME", world.path("claude"));
    run(&["import", "--agents"]).run().exits(0);
    assert!(world.holds(SECRET));

    run(&["forget", "s1", "--agents"]).on_terminal().confirm().exits(0);
    assert!(!std::fs::read_to_string(path).unwrap().contains(SECRET));
}
