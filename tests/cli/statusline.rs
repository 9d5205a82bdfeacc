//! `efface statusline`: one true line, whatever the state of the session, the store and the hook.

use std::fs;

use rusqlite::Connection;

use crate::support::doctor::trust_hooks;
use crate::support::transcripts::{Claude, now};
use crate::support::{SECRET, World, json};

const CAPTURING: &str = "efface: capturing\n";
const OFF: &str = "efface: off the record\n";

#[track_caller]
fn line_for(world: &World, input: &str) -> String {
    let output = world.call(&["statusline"]).stdin(input).run().exits(0);
    assert!(output.stderr.is_empty() && output.stdout.lines().count() == 1, "{output}");
    output.stdout
}

#[track_caller]
fn line(world: &World, session: &Claude) -> String {
    let (id, path) = (&session.session, session.append(world));
    let input = json!({"session_id": id, "transcript_path": path, "cwd": world.project()});
    line_for(world, &format!("\u{feff}{input}\r\n"))
}

fn set_up() -> World {
    let world = World::new();
    world.json(&["setup", "claude"]);
    world
}

#[test]
fn it_follows_the_phrases_of_its_own_session() {
    let world = set_up();
    let (mut session, other) = (Claude::new(&world), Claude::new(&world));
    assert_eq!(line(&world, &session), CAPTURING);
    session.hook(&world, "UserPromptSubmit", json!({"prompt": "Off the record."}));
    assert_eq!([line(&world, &session), line(&world, &other)], [OFF, CAPTURING]);
    assert_eq!(line_for(&world, ""), "efface: a session of this project is private\n");

    session = session.user("Off the record.").marked(now());
    world.json(&["private", "stop", "--session", &session.session]);
    assert_eq!(line(&world, &session), OFF);
    assert_eq!(line(&world, &session.user("Back on the record.").marked(now())), CAPTURING);
}

#[test]
fn a_window_that_the_transcript_has_closed_is_not_off_the_record() {
    let world = set_up();
    let session = Claude::new(&world);
    session.hook(&world, "UserPromptSubmit", json!({"prompt": "Off the record."}));
    let session = session.user("Off the record.").marked(now());
    assert_eq!(line(&world, &session.user("Back on the record.").marked(now())), CAPTURING);
}

#[test]
fn a_store_wide_window_an_exclusion_and_a_private_run_are_not_capturing() {
    let world = set_up();
    let session = Claude::new(&world);
    world.json(&["private", "start"]);
    assert_eq!([line(&world, &session), line_for(&world, "")], [OFF, OFF]);
    world.json(&["private", "stop"]);
    if let Some(run) = world.call_with_mounts(r#""$1" private run -- "$1" statusline"#, &[]) {
        assert_eq!(run.run().exits(0).stdout, OFF);
    }
    assert_eq!(world.json(&["statusline"]), json!({"state": "capturing"}));
    world.json(&["exclude", "add", "."]);
    let input = json!({"cwd": world.project()}).to_string();
    let elsewhere = world.call(&["statusline"]).cwd(world.path("tmp")).stdin(input).run();
    assert_eq!(elsewhere.exits(0).stdout, "efface: this project is excluded\n");
}

#[test]
fn a_hook_that_is_missing_or_untrusted_is_a_fault() {
    let world = World::new();
    assert!(line_for(&world, "").contains("fault: no hook"));
    world.json(&["setup", "codex"]);
    assert!(line_for(&world, "").contains("fault: no hook"));
    trust_hooks(&world);
    assert_eq!(line_for(&world, ""), CAPTURING);
}

#[test]
fn a_hook_that_fails_or_falls_silent_is_a_fault_until_it_captures() {
    let world = set_up();
    let session = Claude::new(&world).user("One.").assistant("Two.");
    assert_eq!(line(&world, &session), CAPTURING);
    let session = session.user("Three.").assistant("Four.");
    assert!(line(&world, &session).contains("fault: the hook is behind"));

    let writer = Connection::open(world.database()).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    session.hook(&world, "Stop", json!({}));
    drop(writer);
    assert!(line(&world, &session).contains("fault: the store is busy"));
    session.hook(&world, "Stop", json!({}));
    assert_eq!(line(&world, &session), CAPTURING);

    world.call(&["hook"]).stdin("not an event").run().exits(0);
    assert!(line(&world, &session).contains("fault: capture failed"));
}

#[test]
fn a_broken_store_and_bad_arguments_are_faults_that_exit_0() {
    let world = set_up();
    world.run(&["statusline", "--colour"]).exits(0).says("fault: bad arguments");
    world.write("store/efface.db", SECRET.repeat(100));
    assert_eq!(line_for(&world, ""), "efface: fault: the store is damaged; run efface doctor\n");

    fs::remove_file(world.database()).unwrap();
    assert_eq!(line_for(&world, ""), CAPTURING);
    let script = r#"mount --bind -o ro "$EFFACE_HOME" "$EFFACE_HOME"; "$@""#;
    if let Some(call) = world.call_with_mounts(script, &["statusline"]) {
        call.run().exits(0).says("fault");
    }
}

#[test]
fn it_needs_no_input_and_waits_for_none() {
    let world = set_up();
    for input in ["", "{", "[]", r#"{"session_id": 4}"#] {
        assert_eq!(line_for(&world, input), CAPTURING);
    }
    for script in [r#""$EFFACE" statusline </dev/tty"#, r#"mkfifo f; "$EFFACE" statusline <>f"#] {
        assert_eq!(world.shell(script).on_terminal().finish().exits(0).stdout, CAPTURING);
    }
}
