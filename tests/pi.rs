//! What is particular to pi: its clones, its older formats and its other files.

use std::fs;
use std::path::Path;

use crate::support::decode::{files_holding, lines};
use crate::support::pi::Pi;
use crate::support::records::decision;
use crate::support::{Json, SECRET, Value, World, json, json_lines};

const FIRST: &str = "1111aaaa-0000-4000-8000-000000000000";
const SECOND: &str = "2222bbbb-0000-4000-8000-000000000000";
const OUTPUT: &str = "tmp/pi-bash-0123456789abcdef.log";

fn import(world: &World) -> Value {
    world.json(&["import", "--agents"])["added"].clone()
}

fn forget(world: &World, args: &[&str], exit: i32) -> Value {
    let call = world.call(&[&["forget", "--json", "--agents"], args].concat());
    call.on_terminal().confirm().exits(exit).json()
}

fn with_secret(world: &World) -> Pi {
    Pi::new(world, FIRST).turn(&format!("The code is {SECRET}."), "Noted.")
}

/// A command whose whole output, with the secret, is in the temporary folder.
fn long_output(world: &World, session: Pi) -> Pi {
    let path = world.write(OUTPUT, format!("{SECRET}\nand more\n"));
    let arguments = json!({"command": format!("grep -r {SECRET}")});
    let call = json!({"type": "toolCall", "id": "call_1", "name": "bash", "arguments": arguments});
    session.assistant(call).message(json!({
        "role": "toolResult", "toolCallId": "call_1", "toolName": "bash",
        "content": [{"type": "text", "text": format!("and more\n\n[Full output: {path}]")}],
        "details": {"fullOutputPath": path, "truncation": {"content": SECRET}},
    }))
}

#[test]
fn only_what_the_owner_typed_and_the_assistant_said_is_kept() {
    let world = World::new();
    let session = Pi::new(&world, FIRST)
        .message(json!({"role": "system", "content": "Be brief."}))
        .user("<skill name=\"prune\" location=\"/s/SKILL.md\">\nCut.\n</skill>\n\nthe pears")
        .entry(json!({"type": "custom_message", "customType": "other", "content": "Injected."}))
        .assistant(json!({"type": "thinking", "thinking": "Hm."}))
        .message(json!({"role": "bashExecution", "command": "ls", "output": "figs"}))
        .entry(json!({"type": "compaction", "summary": "Pears.", "firstKeptEntryId": "11110002"}))
        .message(json!({"role": "user", "content": "As a string."}))
        .turn("<file name=\"/a.txt\">\nlong\n</file>\nRead it.", "Done.");
    long_output(&world, session).save(&world);
    import(&world);
    assert_eq!(world.texts(), ["/skill:prune the pears", "As a string.", "Read it.", "Done."]);
}

#[test]
fn a_clones_copies_are_the_same_messages_and_go_with_them() {
    let world = World::new();
    let original = with_secret(&world);
    original.save(&world);
    let clone = original.cloned(&world, SECOND).turn("Go on.", "Going.").save(&world);
    assert_eq!(import(&world), 4);
    assert_eq!(world.read(&world.source_with("Go on").reference)["session"], SECOND);

    forget(&world, &[&world.source_with(SECRET).reference], 0);
    assert!(!world.holds(SECRET) && fs::read_to_string(clone).unwrap().contains("Going."));

    // A running pi still has the words, and clones them.
    original.cloned(&world, "3333cccc-0000-4000-8000-000000000000").save(&world);
    assert_eq!(import(&world), 0);
    assert_eq!(world.texts(), ["Noted.", "Go on.", "Going."]);
}

#[test]
fn forgetting_a_session_names_its_clone() {
    let world = World::new();
    let original = with_secret(&world);
    let (path, clone) = (original.save(&world), original.cloned(&world, SECOND).save(&world));
    import(&world);
    let reply = forget(&world, &["--session", FIRST], 4);
    assert_eq!(reply["remaining"].column("place"), [&clone]);
    assert!(!Path::new(&path).exists());
}

#[test]
fn the_first_format_imports_and_stays_the_same_messages_once_pi_gives_them_ids() {
    let world = World::new();
    let migrated = with_secret(&world).turn("Second thoughts.", "Heard.");
    let mut first = migrated.clone();
    for (index, line) in first.lines.iter_mut().enumerate() {
        let later = if index == 0 { &["version"][..] } else { &["id", "parentId"] };
        line.as_object_mut().unwrap().retain(|name, _| !later.contains(&name.as_str()));
    }
    first.save(&world);
    assert_eq!(import(&world), 4);
    world.forget(&[&world.source_with("Second thoughts").reference]);
    world.forget(&[&world.source_with("Heard").cut("ear")]);

    migrated.save(&world);
    assert_eq!(import(&world), 0);
    forget(&world, &[&world.source_with(SECRET).reference], 0);
    assert!(!world.holds(SECRET));
}

#[test]
fn a_session_without_its_header_goes_by_its_name() {
    let world = World::new();
    let mut session = with_secret(&world);
    session.lines.remove(0);
    world.json(&["import", &session.save(&world)]);
    assert_eq!(world.read(&world.source_with("Noted").reference)["session"], FIRST);
}

#[test]
fn an_unknown_shape_is_named_and_can_be_imported_later() {
    let world = World::new();
    let path = Pi::new(&world, FIRST).entry(json!({"type": "turn", "said": SECRET})).save(&world);
    world.run(&["import", "--agents"]).says(&path).never_says(SECRET);
    assert!(world.texts().is_empty());
    with_secret(&world).save(&world);
    assert_eq!(import(&world), 2);
}

#[test]
fn a_long_output_goes_by_text_session_project_and_private_stretch() {
    let project = ["--project", "orchard", "--all"];
    for args in [&[][..], &["--session", FIRST], &project, &["--session", FIRST, "--private-only"]]
    {
        let world = World::new();
        let session = Pi::new(&world, FIRST).turn("Hello.", "Hi.").user("Off the record. Look.");
        let path = long_output(&world, session).turn("Back on the record.", "Yes.").save(&world);
        let owners = world.write("tmp/pi-bash-notes.log", SECRET);
        import(&world);
        match args {
            [] => world.forget_text(SECRET, &["--agents"], 0),
            _ => forget(&world, args, 0),
        };
        assert_eq!(files_holding(&world.path(""), SECRET), [Path::new(&owners)], "{args:?}");
        if args.contains(&"--private-only") {
            let call = &lines(&path)[4]["message"]["content"][0];
            assert!(call["id"] == "call_1" && call["name"] == "bash", "{call}");
            assert_eq!(lines(&path)[5]["message"]["toolCallId"], "call_1");
        }
    }
}

#[test]
fn a_turn_goes_from_the_sessions_name_and_the_debug_log() {
    for args in [&["s1"][..], &["--session", FIRST]] {
        let world = World::new();
        let name = json!({"type": "session_info", "name": format!("The code is {SECRET}.")});
        let session = with_secret(&world).entry(name);
        session.save(&world);
        let dump = json_lines(&[session.lines[1]["message"].clone()]);
        let screen = format!("[7] (w=80) \"The code is\"\n[8] (w=80) \"{SECRET}.\"");
        world.write("home/.pi/agent/pi-debug.log", format!("{screen}\n\n{dump}"));
        import(&world);
        forget(&world, args, 0);
        assert!(!world.holds(SECRET), "{args:?}: {:?}", files_holding(&world.path(""), SECRET));
    }
}

#[test]
fn only_signed_reasoning_waits_to_be_dropped() {
    for (signature, exit) in [("reasoning_content", 0), ("c2lnbmVkIGJ5IHRoZSBwcm92aWRlcg==", 4)] {
        let world = World::new();
        let block = json!({"type": "thinking", "thinking": SECRET, "thinkingSignature": signature});
        Pi::new(&world, FIRST).user(SECRET).assistant(block).save(&world);
        world.forget_text(SECRET, &["--agents"], exit);
        if exit != 0 {
            world.forget_text(SECRET, &["--agents", "--drop-reasoning"], 0);
        }
        assert!(!world.holds(SECRET));
        assert_eq!(world.holds(signature), exit == 0);
    }
}

#[test]
fn sessions_that_the_settings_moved_are_found_and_their_neighbours_left() {
    let world = World::new();
    world.write("home/.pi/agent/settings.json", "\u{feff}{\"sessionDir\": \"~/chats\"}\r\n");
    let session = with_secret(&world);
    world.write(&format!("home/chats/{}", session.name()), json_lines(&session.lines));
    let notes = world.write("home/chats/notes.txt", SECRET);
    assert_eq!(import(&world), 2);
    forget(&world, &["--session", FIRST], 0);
    assert_eq!(files_holding(&world.path(""), SECRET), [Path::new(&notes)]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_that_works_in_the_sessions_folder_counts_as_running() {
    use std::process::{Command, Stdio};

    for (folder, counts) in [("orchard", true), ("tmp", false)] {
        let world = World::new();
        with_secret(&world).save(&world);
        std::os::unix::fs::symlink("/bin/cat", world.path("pi")).unwrap();
        let mut pi = Command::new(world.path("pi"));
        let mut pi = pi.current_dir(world.path(folder)).stdin(Stdio::piped()).spawn().unwrap();
        let reply = world.forget_text(SECRET, &["--agents"], 0)["running"].to_string();
        assert_eq!(reply.contains(&format!("(process {})", pi.id())), counts, "{reply}");
        pi.wait().unwrap();
    }
}

#[test]
fn the_brief_is_given_again_only_once_the_model_has_lost_it() {
    let world = World::new();
    let session = Pi::new(&world, FIRST).turn("Prune in March.", "Yes.");
    session.hook(&world, "Stop", json!({}));
    world.record(&[decision("pruning", &world.source_with("March"))]);
    let start = |session: &Pi| session.hook(&world, "SessionStart", json!({"source": "resume"}));
    let brief = start(&session).json()["hookSpecificOutput"]["additionalContext"].clone();

    let content = json!([{"type": "text", "text": brief}]);
    let briefed = session
        .entry(json!({"type": "custom_message", "customType": "efface", "content": content}));
    assert_eq!(start(&briefed).stdout, "");
    start(&briefed.entry(json!({"type": "compaction", "firstKeptEntryId": "x"}))).says("pruning");
}

#[test]
fn a_new_session_inherits_the_private_window() {
    let world = World::new();
    Pi::new(&world, FIRST).hook(&world, "UserPromptSubmit", json!({"prompt": "Off the record."}));
    let next = Pi::new(&world, SECOND);
    next.hook(&world, "SessionStart", json!({"source": "clear"})).says("off the record");
    let mut next = next.turn(SECRET, SECRET);
    next.lines.iter_mut().for_each(|line| line["timestamp"] = crate::support::transcripts::now());
    next.hook(&world, "Stop", json!({}));
    assert!(world.texts().is_empty());
}

#[test]
fn a_tilde_in_its_variable_is_the_home_folder() {
    let world = World::new();
    world.write("home/moved/sessions/a.jsonl", SECRET);
    let call = world.with_words(SECRET, &["verify", "--agents"]);
    call.env("PI_CODING_AGENT_DIR", "~/moved").run().exits(1);
}
