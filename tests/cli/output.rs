//! What holds for the output of every command.

use std::collections::BTreeSet;

use crate::support::records::{finding, with};
use crate::support::transcripts::Claude;
use crate::support::{Output, World, json};

/// Clears the screen, sets the title, rings, overwrites the line and reverses the text.
const ESCAPES: &str = "\u{1b}[2J\u{1b}]0;title\u{7}\u{9b}31m\r\u{8}\u{202e}";

#[track_caller]
fn assert_inert(output: Output) {
    for stream in [&output.stdout, &output.stderr, &output.screen] {
        let live = stream.find(['\u{1b}', '\u{7}', '\u{9b}', '\r', '\u{8}', '\u{202e}']);
        assert_eq!(live, None, "{stream:?}");
    }
}

#[test]
fn stored_text_cannot_drive_the_terminal() {
    let world = World::new();
    let text = format!("pump {ESCAPES} leaks");
    let place = json!({"sessionId": ESCAPES, "cwd": world.folder(ESCAPES)});
    let transcript = Claude::new(&world).user(text.as_str()).marked(place).text() + "damaged\n";
    let file = world.write(&format!("{ESCAPES}.jsonl"), transcript);
    assert_inert(world.run(&["import", &file]).exits(0));
    let [said] = world.say([&text]);
    world.record(&[with(finding("pump", &said), json!({"text": text, "why": text}))]);
    assert_eq!(world.texts(), [text.as_str(); 2], "JSON gives the text as it is");

    let refs = format!("{},{}", world.source_with("pump").reference, said.reference);
    let commands: [&[&str]; 7] = [
        &["read", &refs, "pump"],
        &["search", "pump"],
        &["search", "pump", "--sources"],
        &["list"],
        &["list", "--sources"],
        &["status"],
        &["forget", "--dry-run", &refs],
    ];
    for command in commands {
        assert_inert(world.run(command).exits(0));
    }
    assert_inert(world.run(&["import", &format!("missing{ESCAPES}")]).exits(2));
    let dialog = world.call(&["forget", &refs]).on_terminal();
    assert_inert(dialog.press("v\n").confirm().exits(0).says("leaks"));
}

#[test]
fn the_names_of_sessions_and_projects_cannot_drive_the_terminal() {
    let world = World::new();
    let name = format!("spring{ESCAPES}");
    let place = json!({"sessionId": name, "cwd": world.folder(&name)});
    world.json(&["import", &Claude::new(&world).user("It rains.").marked(place).save(&world)]);
    for what in ["--sessions", "--projects"] {
        assert_inert(world.run(&["list", what]).exits(0).says("spring"));
    }
}

#[test]
fn json_goes_before_or_after_the_command() {
    let world = World::new();
    assert_eq!(world.run(&["status", "--json"]).exits(0).json(), world.json(&["status"]));
}

#[test]
fn bad_usage_is_a_json_document_too() {
    let world = World::new();
    for args in [&["--json", "frobnicate"][..], &["search", "--json"], &["list", "--json", "--x"]] {
        assert_eq!(world.run(args).exits(2).error_code(), "usage");
    }
}

#[test]
fn a_failure_without_json_goes_to_stderr() {
    let output = World::new().run(&["read", "s404"]).exits(1);
    assert!(output.stdout.is_empty() && output.stderr.contains("s404"), "{output}");
}

#[test]
fn bad_usage_fails_though_an_argument_is_called_hook() {
    let world = World::new();
    for line in ["forget --key hook --x", "--project hook list --x", "retire hook", "read hook -x"]
    {
        world.run(&line.split(' ').collect::<Vec<_>>()).exits(2);
    }
    crate::support::doctor::assert_healthy(&world);
    world.run(&["--project", "search", "hook", "--x"]).exits(0);
}

#[test]
fn a_command_with_a_format_of_its_own_refuses_json() {
    let world = World::new();
    for args in [&["export"][..], &["mcp"], &["private", "run", "--", "true"]] {
        world.run(&[&["--json"], args].concat()).exits(2).says("takes no --json");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs /dev/full")]
fn a_write_whose_report_is_lost_says_that_it_was_done() {
    let world = World::new();
    let call = world.shell(r#""$EFFACE" remember Rain --key sky > /dev/full"#);
    call.run().exits(2).says("was carried out");
    assert_eq!(world.read("sky")["text"], "Rain");
}

#[test]
fn a_write_that_a_window_kept_out_has_its_usual_fields_and_kept() {
    let world = World::new();
    let [said] = world.say(["The pump leaks."]);
    Claude::new(&world).user("It rains.").save(&world);
    world.write("orchard/r.json", json!({"records": [finding("pump", &said)]}).to_string());
    for line in [
        "import --agents",
        "record r.json",
        "excerpt r.json:1",
        "remember Rain --key sky",
        "checkpoint create",
        "revise sky Sun",
        "checkpoint rollback 1 --reason undo",
    ] {
        let fields = || {
            let reply = world.json(&line.split(' ').collect::<Vec<_>>());
            reply.as_object().unwrap().keys().cloned().collect::<BTreeSet<_>>()
        };
        let mut usual = fields();
        assert!(usual.insert("kept".to_owned()), "{line} has another use for that name");
        world.json(&["private", "start"]);
        assert_eq!(fields(), usual, "{line}");
        world.json(&["private", "stop"]);
    }
}
