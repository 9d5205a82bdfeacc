//! Help, completions and the man page, and the manners that all commands share.

use crate::support::doctor::assert_healthy;
use crate::support::records::finding;
use crate::support::transcripts::Claude;
use crate::support::{Call, Json, SECRET, World, json, scan};

/// Every command as it is typed, such as `efface private start`, with its help.
pub fn commands(world: &World) -> Vec<(String, String)> {
    let (mut found, mut waiting) = (Vec::new(), vec!["efface".to_owned()]);
    while let Some(name) = waiting.pop() {
        let args: Vec<_> = name.split(' ').skip(1).chain(["--help"]).collect();
        let help = world.run(&args).exits(0).stdout;
        let inner = help
            .lines()
            .filter(|line| line.to_lowercase().contains("commands") && line.ends_with(':'));
        let inner = inner
            .flat_map(|heading| entries(&help, heading))
            .filter_map(|row| row.split(' ').next());
        let inner: Vec<_> = inner.filter(|word| *word != "help").collect();
        waiting.extend(inner.iter().rev().map(|word| format!("{name} {word}")));
        found.push((name, help));
    }
    found
}

/// The first line of each entry under a heading.
fn entries<'a>(help: &'a str, heading: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = help.lines().skip_while(move |line| *line != heading).skip(1);
    let rows = lines.map_while(|line| line.strip_prefix("  "));
    rows.filter(|row| !row.starts_with(' '))
}

#[test]
fn every_help_has_an_example_explains_its_arguments_and_fits_80_columns() {
    let commands = commands(&World::new());
    assert!(commands.iter().any(|(name, _)| name == "efface checkpoint rollback"));
    for (name, help) in commands {
        let (_, examples) = help.split_once("\nExample").unwrap_or_default();
        assert!(examples.contains(&name), "no example: {help}");
        assert_eq!(help.lines().find(|line| line.chars().count() > 80), None, "{name}");
        for row in entries(&help, "Arguments:") {
            let explained_below = help.contains(&format!("{row}\n          "));
            assert!(row.trim().contains("  ") || explained_below, "{name}: {row}");
        }
    }
}

#[test]
fn completions_and_the_man_page_know_every_command() {
    let world = World::new();
    for shell in ["bash", "zsh", "fish", "elvish", "PowerShell"] {
        world.run(&["completions", shell]).exits(0).says("rollback").says("drop-reasoning");
    }
    world.run(&["completions", "teletype"]).exits(2).says("bash");
    world.write("orchard/efface.bash", world.run(&["completions", "bash"]).stdout);
    let complete = "bash -c '. ./efface.bash; COMP_WORDS=(efface forg) COMP_CWORD=1
        _efface efface forg efface; echo $COMPREPLY'";
    assert_eq!(world.shell(complete).run().exits(0).stdout, "forget\n");
    let complete = "bash -c '. ./efface.bash; COMP_WORDS=(efface setup cl) COMP_CWORD=2
        _efface efface cl setup; echo $COMPREPLY'";
    assert_eq!(world.shell(complete).run().exits(0).stdout, "claude\n");

    let page = world.run(&["man"]).exits(0).says(".TH efface 1").says(r"drop\-reasoning").stdout;
    for (name, _) in &commands(&world)[1..] {
        assert!(page.contains(&format!(".SH \"{name}\"")), "{name}");
    }
    assert!(!world.store().exists());
}

#[test]
fn colour_is_for_a_terminal_that_has_not_declined_it() {
    let world = World::new();
    world.say(["The pump leaks."]);
    for args in [&["search", "pump"][..], &["--help"]] {
        let call = || world.call(args).env("TERM", "xterm");
        let [usual, declined, dumb] =
            [call(), call().env("NO_COLOR", "1"), call().env("TERM", "dumb")]
                .map(|call| call.printing_to_terminal().on_terminal().finish().exits(0).screen);
        assert!(usual.contains("\x1b["), "{usual}");
        for plain in [declined, dumb, call().on_terminal().finish().exits(0).stdout] {
            assert!(!plain.is_empty() && !plain.contains('\x1b'), "{plain:?}");
        }
    }
}

/// A use of each command that prints a result, in an order in which all succeed.
const USES: &[&str] = &[
    "demo",
    "import ../lines.jsonl",
    "excerpt notes.txt:1-1",
    "record ../records.json",
    "remember Rain --key sky",
    "checkpoint create",
    "revise sky Sun",
    "checkpoint list",
    "checkpoint diff 1",
    "checkpoint rollback 1 --reason undo",
    "retire sky --reason stale",
    "unretire sky",
    "history sky",
    "search pump",
    "recent",
    "model status",
    "model remove",
    "list",
    "read s1",
    "status",
    "forget s1 --dry-run",
    "verify --text-file notes.txt --in ../tmp",
    "leaks --agents",
    "agents",
    "exclude add ../tmp",
    "exclude list",
    "exclude remove ../tmp",
    "guard on",
    "guard watch notes.txt",
    "guard status",
    "guard unwatch notes.txt",
    "guard list",
    "guard off",
    "project show",
    "project rename grove",
    "remember Mulch --project garden",
    "project merge garden grove",
    "log",
    "private note Later",
    "private start",
    "private status",
    "private stop",
    "component",
    "brief",
    "statusline",
    "setup claude",
    "doctor",
    "completions bash",
    "man",
];

fn furnished() -> World {
    let world = World::new();
    let [said] = world.say(["The pump leaks."]);
    world.write("records.json", json!({"records": [finding("pump", &said)]}).to_string());
    world.write("orchard/notes.txt", "Prune in March.\nWater in June.\n");
    world
}

#[test]
fn every_command_with_a_result_takes_json() {
    let world = furnished();
    for line in USES {
        assert!(world.json(&line.split(' ').collect::<Vec<_>>()).is_object(), "{line}");
    }
    assert!(world.json(&["man"])["text"].text().contains(".TH"));
    let without_gh = world.call(&["harvest", "acme/shop#1", "--json"]).env("PATH", world.store());
    assert_eq!(without_gh.run().exits(2).error_code(), "gh_missing");

    let commands = commands(&world);
    let leaves = commands.iter().filter(|(_, help)| !help.contains("ommands:\n"));
    let names = leaves.map(|(name, _)| name.trim_start_matches("efface "));
    let others: Vec<_> =
        names.filter(|name| !USES.iter().any(|line| line.starts_with(name))).collect();
    assert_eq!(
        others,
        [
            "ui",
            "model install",
            "index",
            "guard drop",
            "private run",
            "export",
            "harvest",
            "mcp",
            "hook"
        ]
    );
}

/// The only reader of `streams` is closed before the program starts, so its first write fails.
pub fn into_closed_pipe(world: &World, line: &str, streams: &str) -> Call {
    let pipe = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; rm pipe";
    let call = world.shell(&format!(r#"{pipe}; PATH=$TOOLS exec "$EFFACE" {line} {streams}"#));
    call.env("TOOLS", world.path("bin"))
}

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    let world = furnished();
    for line in USES.iter().chain(&["export", "status --json", "--help", "--version"]) {
        assert_eq!(into_closed_pipe(&world, line, ">&4").run().exits(0).stderr, "", "{line}");
    }
}

#[test]
fn a_closed_pipe_ends_the_server_and_the_hook_quietly() {
    let world = World::new();
    let client = json!({"name": "wire", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let transcript = Claude::new(&world).user("The pump leaks.").save(&world);
    for (command, input) in [
        ("mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})),
        (
            "mcp",
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}}),
        ),
        ("hook", json!({"hook_event_name": "SessionStart", "transcript_path": transcript})),
    ] {
        let call = into_closed_pipe(&world, command, ">&4").stdin(format!("{input}\n"));
        assert_eq!(call.run().exits(0).stderr, "", "{input}");
    }
    assert_eq!(world.texts(), ["The pump leaks."]);
    assert_healthy(&world);
}

#[test]
fn a_forget_into_a_closed_pipe_still_clears_and_sweeps() {
    for (flag, streams) in [("", ">&4"), ("--json", ">&4"), ("--project orchard", ">&4 2>&4")] {
        let world = World::new();
        world.json(&["import", &Claude::new(&world).user(SECRET).save(&world)]);
        let in_agents = || !scan(&world.path("claude"), &[SECRET]).is_empty();
        assert!(world.holds(SECRET) && in_agents());

        let line = format!("forget --text-file - --agents {flag}");
        let output = into_closed_pipe(&world, &line, streams).stdin(SECRET).on_terminal().confirm();
        assert_eq!(output.exits(0).stderr, "");
        assert!(!world.holds(SECRET) && !in_agents());
        assert_healthy(&world);
    }
}
