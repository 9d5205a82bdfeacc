//! What is particular to Gemini CLI: compression, its older chats, and its other copies.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sha2::{Digest, Sha256};

use super::gemini::{Chat, FOLDER, parts};
use super::{FIRST, LAST, OTHER, OTHER_SESSION, SESSION, Turn};
use crate::support::decode::files_holding;
use crate::support::transcripts::TIME;
use crate::support::{Json, SECRET, Value, World, json};

const OPEN: Turn = ("Off the record.", "Go on.");
const CLOSE: Turn = ("Back on the record.", "Welcome.");
const SUMMARY: &str = "They spoke of fruit.";
const CALL: &str = "run_shell_command__run_shell_command_1_0";

fn spoken(turns: &[Turn]) -> Vec<String> {
    turns.iter().flat_map(|turn| [turn.0.to_owned(), turn.1.to_owned()]).collect()
}

fn import(world: &World) -> Value {
    world.json(&["import", "--agents"])
}

#[track_caller]
fn assert_nowhere(world: &World, words: &str) {
    assert_eq!(files_holding(&world.path(""), words), [] as [PathBuf; 0]);
}

fn hook(chat: &Chat, world: &World, name: &str, more: Value) -> String {
    let mut event = json!({
        "hook_event_name": name, "session_id": SESSION, "cwd": world.project(),
        "transcript_path": chat.path(),
    });
    event.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    world.call(&["hook", "--agent", "gemini"]).stdin(event.to_string()).run().exits(0).stdout
}

/// The lines of a compression, after the one that opens the file again.
fn compression(chat: &Chat, kept: &[(&str, Value)]) -> Vec<Value> {
    let answer = parts("Got it. Thanks for the additional context!");
    let mut lines = vec![chat.message("user", parts(SUMMARY)), chat.message("gemini", answer)];
    lines.extend(kept.iter().map(|(kind, content)| chat.message(kind, content.clone())));
    lines.extend([json!({"$patch": {"removeIds": []}}), json!({"$set": {"lastUpdated": TIME}})]);
    lines
}

fn compress(chat: &Chat, kept: &[(&str, Value)]) {
    chat.reopen();
    compression(chat, kept).into_iter().for_each(|line| chat.push(line));
}

fn history(turns: &[Turn]) -> Vec<(&'static str, Value)> {
    turns.iter().flat_map(|turn| [("user", parts(turn.0)), ("gemini", parts(turn.1))]).collect()
}

/// A saved chat and an error report with this history.
fn replicas(world: &World, history: &[(&str, Value)]) -> [String; 2] {
    let role = |kind: &str| if kind == "user" { "user" } else { "model" };
    let contents = history.iter().map(|(kind, parts)| json!({"role": role(kind), "parts": parts}));
    let contents: Value = contents.collect();
    let report = json!({"error": {"message": "400"}, "context": contents});
    let tag = history.len();
    [
        (format!("{FOLDER}/checkpoint-{tag}.json"), json!({"history": contents})),
        (format!("tmp/gemini-client-error-Turn-{tag}.json"), report),
    ]
    .map(|(file, document)| world.write(&file, format!("{document:#}")))
}

/// Runs a tool that prints the secret, and gives the history that this makes.
fn run_tool(chat: &Chat, world: &World) -> Vec<(&'static str, Value)> {
    let call = json!({"id": CALL, "name": "run_shell_command", "args": {"command": "cat db.env"}});
    let result = json!([{"functionResponse": {
        "id": CALL, "name": "run_shell_command", "response": {"output": SECRET},
    }}]);
    chat.prompt("Look it up.");
    let mut reply = chat.reply("Looking.");
    reply["toolCalls"] = json!([call]);
    chat.push(reply.clone());
    reply["toolCalls"][0]["result"] = result.clone();
    chat.push(reply);
    chat.record(chat.message("user", result.clone()));
    world.write(&format!("{FOLDER}/tool-outputs/session-{SESSION}/{CALL}.txt"), SECRET);
    let reply = json!([{"text": "Looking."}, {"functionCall": call}]);
    vec![("user", parts("Look it up.")), ("gemini", reply), ("user", result)]
}

#[test]
fn a_compression_adds_no_message_wherever_capture_stops() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    let capture = || hook(&chat, &world, "AfterAgent", json!({}));
    [FIRST, OTHER].into_iter().for_each(|turn| chat.turn(turn));
    chat.resume();
    chat.reopen();
    capture();
    for line in compression(&chat, &history(&[OTHER, OTHER])) {
        chat.push(line);
        capture();
    }
    // A second resume has nothing to patch, so a prompt stands where a summary would.
    chat.reopen();
    chat.push(chat.message("user", parts(LAST.0)));
    capture();
    chat.push(json!({"$set": {"lastUpdated": TIME}}));
    capture();
    chat.reply(LAST.1);
    capture();
    assert_eq!(world.texts(), spoken(&[FIRST, OTHER, LAST]));
    assert_eq!(import(&world)["added"], 0);

    world.forget(&[&world.source_with(LAST.0).reference, "--agents"]);
    assert_nowhere(&world, LAST.0);
}

#[test]
fn a_kept_turn_is_forgotten_with_its_original() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    let turns = [FIRST, ("PIN 4471", "4471 it is.")];
    turns.into_iter().for_each(|turn| chat.turn(turn));
    compress(&chat, &history(&turns));
    let copies = replicas(&world, &history(&turns));
    import(&world);
    let [prompt, reply] = ["PIN", "4471 it"].map(|words| world.source_with(words).reference);
    world.forget(&[&prompt, &reply, "--agents"]);
    assert_nowhere(&world, "PIN 4471");
    assert_nowhere(&world, "4471 it is");
    assert_eq!(chat.text().matches(FIRST.1).count(), 2);
    assert!(copies.iter().all(|copy| fs::read_to_string(copy).unwrap().contains(FIRST.0)));

    // A session that still runs writes it again.
    compress(&chat, &history(&turns));
    assert_eq!(import(&world)["added"], 0);
    assert_eq!(world.texts(), spoken(&[FIRST]));
}

#[test]
fn private_turns_stay_private_when_kept_without_their_opening() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    [FIRST, OPEN, (SECRET, SECRET)].into_iter().for_each(|turn| chat.turn(turn));
    let tool = run_tool(&chat, &world);
    chat.resume();
    chat.turn(CLOSE);
    let kept = [history(&[(SECRET, SECRET)]), tool, history(&[CLOSE])].concat();
    compress(&chat, &kept);
    replicas(&world, &kept);
    chat.turn(LAST);
    import(&world);
    assert_eq!(world.texts(), [FIRST.0, FIRST.1, CLOSE.1, LAST.0, LAST.1]);

    world.forget(&["--session", SESSION, "--private-only", "--agents"]);
    for words in [SECRET, "cat db.env", "Looking."] {
        assert_nowhere(&world, words);
    }
    assert_eq!(chat.text().matches(FIRST.1).count(), 2, "resuming reads it from the patch");
    assert_eq!(import(&world)["added"], 0);
}

#[test]
fn a_history_that_is_loaded_whole_adds_no_message() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    chat.turn(FIRST);
    chat.record(chat.message("user", parts("<session_context>\nLinux\n</session_context>")));
    for (kind, content) in history(&[FIRST]) {
        chat.record(chat.message(kind, content));
    }
    chat.record(json!({"$patch": {"removeIds": []}}));
    chat.turn(LAST);
    import(&world);
    assert_eq!(world.texts(), spoken(&[FIRST, LAST]));
}

#[test]
fn only_what_was_typed_or_answered_is_speech() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    chat.record(chat.message("user", parts("<hook_context>A brief</hook_context>")));
    let attached = ["Read @a.txt", "\n--- Content from referenced files ---", SECRET];
    chat.record(chat.message("user", attached.map(|text| json!({"text": text})).into()));
    let mut command = chat.message("user", parts("A long template: pears"));
    command["displayContent"] = parts("/plan pears");
    chat.record(command);
    chat.record(chat.message("info", "Request cancelled.".into()));
    run_tool(&chat, &world);
    import(&world);
    assert_eq!(world.texts(), ["Read @a.txt", "/plan pears", "Look it up.", "Looking."]);

    world.forget(&[&world.source_with("/plan").reference, "--agents"]);
    assert_nowhere(&world, "pears");
}

#[test]
fn a_session_takes_its_copies_and_a_project_its_folders() {
    let world = World::new();
    let (chat, other) = (Chat::new(&world, SESSION), Chat::new(&world, OTHER_SESSION));
    chat.turn(FIRST);
    replicas(&world, &[history(&[FIRST]), run_tool(&chat, &world)].concat());
    let subagent = json!({"sessionId": "5ab00000", "projectHash": "0", "kind": "subagent"});
    let task = chat.message("user", parts(SECRET));
    world.write(
        &format!("{FOLDER}/chats/{SESSION}/5ab00000.jsonl"),
        format!("{subagent}\n{task}\n"),
    );
    let long = ("Fetch the blue ladder from the shed.", OTHER.1);
    other.turn(long);
    let copies = replicas(&world, &history(&[long]));
    world.write("home/.gemini/history/orchard/.git/HEAD", "ref: refs/heads/main\n");
    let stranger = world.write("home/.gemini/tmp/meadow/logs.json", "[]");
    import(&world);
    assert!(!world.texts().concat().contains(SECRET));

    world.forget(&["--session", SESSION, "--agents"]);
    assert_nowhere(&world, SECRET);
    assert_nowhere(&world, FIRST.0);
    assert!(copies.iter().all(|copy| fs::read_to_string(copy).unwrap().contains(long.0)));

    world.forget(&["--all", "--project", world.project().to_str().unwrap(), "--agents"]);
    assert_nowhere(&world, long.0);
    assert!(!world.path(FOLDER).exists() && !world.path("home/.gemini/history/orchard").exists());
    assert!(Path::new(&stranger).exists());
}

#[test]
fn a_saved_chat_loses_each_turn_in_turn_with_what_it_attached() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    let attached = ["Read @a.txt", "\n--- Content from referenced files ---", SECRET];
    let attached: Value = attached.map(|text| json!({"text": text})).into();
    chat.record(chat.message("user", attached.clone()));
    chat.reply("It has 4471.");
    replicas(&world, &[("user", attached), ("gemini", parts("It has 4471."))]);
    import(&world);
    assert!(world.holds(SECRET));
    for (turn, words) in [("Read @a", SECRET), ("It has", "has 4471")] {
        world.forget(&[&world.source_with(turn).reference, "--agents"]);
        assert_nowhere(&world, words);
    }
}

#[test]
fn a_saved_chat_loses_the_reasoning_after_a_forgotten_turn() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    [FIRST, OTHER].into_iter().for_each(|turn| chat.turn(turn));
    let mut saved = history(&[FIRST, OTHER]);
    saved[1].1[0]["thoughtSignature"] = "sealedBefore".into();
    saved[3].1[0]["thoughtSignature"] = "sealedAfter".into();
    replicas(&world, &saved);
    import(&world);
    assert!(world.holds("sealedAfter"));
    world.forget(&[&world.source_with(OTHER.0).reference, "--agents", "--drop-reasoning"]);
    assert!(world.holds("sealedBefore") && !world.holds("sealedAfter"));
}

#[test]
fn the_prompt_log_loses_a_private_command_and_keeps_another_sessions_prompt() {
    let world = World::new();
    let (chat, other) = (Chat::new(&world, SESSION), Chat::new(&world, OTHER_SESSION));
    let common = "Run the tests and tell me what fails.";
    [OPEN, (common, "None.")].into_iter().for_each(|turn| chat.turn(turn));
    other.turn((common, "Two do."));
    let file = format!("{FOLDER}/logs.json");
    let mut log: Vec<Value> =
        serde_json::from_slice(&fs::read(world.path(&file)).unwrap()).unwrap();
    for (words, at) in [(SECRET, "2099-01-01T00:00:00Z"), ("/help", "2001-01-01T00:00:00Z")] {
        log.push(json!({"sessionId": SESSION, "type": "user", "message": words, "timestamp": at}));
    }
    let file = world.write(&file, Value::from(log).to_string());
    import(&world);
    assert!(world.holds(SECRET));

    world.forget(&["--session", SESSION, "--private-only", "--agents"]);

    assert_nowhere(&world, SECRET);
    let log = fs::read_to_string(file).unwrap();
    assert!(log.matches(common).count() == 1 && log.contains("/help"), "{log}");
}

#[test]
fn an_old_copy_that_ends_in_a_window_makes_no_later_command_private() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    [OPEN, (SECRET, "Noted.")].into_iter().for_each(|turn| chat.turn(turn));
    fs::copy(chat.path(), chat.path() + ".bak").unwrap();
    chat.turn(CLOSE);
    let entry =
        json!({"sessionId": SESSION, "message": "/help", "timestamp": "2099-01-01T00:00:00Z"});
    world.write(&format!("{FOLDER}/logs.json"), json!([entry]).to_string());
    import(&world);
    assert!(world.holds(SECRET));
    world.forget(&["--session", SESSION, "--private-only", "--agents"]);
    assert!(world.holds("/help") && !world.holds(SECRET));
}

#[test]
fn the_report_of_a_failed_first_prompt_loses_it() {
    let preamble = json!({"role": "user", "parts": parts("This is the Gemini CLI.")});
    for request in [parts(SECRET), json!({"role": "user", "parts": parts(SECRET)})] {
        let world = World::new();
        Chat::new(&world, SESSION).prompt(SECRET);
        let report = json!({"context": [preamble, request]});
        world.write("tmp/gemini-client-error-Turn-1.json", report.to_string());
        import(&world);
        assert!(world.holds(SECRET));
        world.forget(&["--session", SESSION, "--agents"]);
        assert_nowhere(&world, SECRET);
    }
}

#[test]
fn a_saved_chat_goes_with_a_session_only_if_it_is_that_sessions() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    let common = "Run the tests and tell me what fails.";
    chat.turn(("Yes.", "Fine."));
    let own = replicas(&world, &run_tool(&chat, &world));
    chat.turn((common, "None."));
    let apart = replicas(&world, &history(&[("Yes.", OTHER.1)]));
    let alike = replicas(&world, &history(&[(common, "Two do."), OTHER]));
    let contents = || [&apart[0], &alike[0]].map(|file| fs::read(file).unwrap());
    let before = contents();
    import(&world);
    assert!(world.holds(SECRET));

    let call = world.call(&["forget", "--session", SESSION, "--agents"]);
    call.on_terminal().confirm().exits(4).says("checkpoint-4").never_says("checkpoint-2");

    assert_nowhere(&world, SECRET);
    assert!(contents() == before && !Path::new(&own[0]).exists());
}

#[test]
fn a_private_command_and_subagent_go_from_every_copy() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    let ran = parts(&format!("I ran the following shell command:\ncat db.env\n{SECRET}"));
    chat.turn(OPEN);
    chat.record(chat.message("user", ran.clone()));
    let mut reply = chat.reply("Asking.");
    reply["toolCalls"] = json!([{"id": CALL, "name": "invoke_agent", "agentId": "5ab00000"}]);
    chat.push(reply);
    let subagent = json!({"sessionId": "5ab00000", "projectHash": "0", "kind": "subagent"});
    let lines = format!("{subagent}\n{}\n", chat.message("user", parts(SECRET)));
    world.write(&format!("{FOLDER}/chats/{SESSION}/5ab00000.jsonl"), lines);
    chat.turn(CLOSE);
    let kept = [vec![("user", ran)], history(&[CLOSE])].concat();
    compress(&chat, &kept);
    replicas(&world, &kept);
    import(&world);
    assert!(world.holds(SECRET));

    world.forget(&["--session", SESSION, "--private-only", "--agents"]);
    assert_nowhere(&world, SECRET);
}

/// In a folder that is named by the hash of the project's path, and has no marker.
fn old_chat(world: &World, turns: &[Turn]) -> String {
    let hash = hex::encode(Sha256::digest(world.project().to_str().unwrap()));
    let message = |(index, text): (usize, String)| {
        let (id, kind) = (format!("{}{index:04}", &SESSION[..32]), ["user", "gemini"][index % 2]);
        json!({"id": id, "timestamp": TIME, "type": kind, "content": text})
    };
    let messages: Value = spoken(turns).into_iter().enumerate().map(message).collect();
    let head = format!("\n  \"sessionId\": \"{SESSION}\",\n  \"projectHash\": \"{hash}\"");
    let document = format!("\u{feff}{{{head},\n  \"messages\": {messages:#}\n}}");
    let file = format!("home/.gemini/tmp/{hash}/chats/session-2025-09-01T10-00-5e551011.json");
    world.write(&file, document.replace('\n', "\r\n"))
}

#[test]
fn a_chat_that_is_one_document_is_imported_and_cleaned() {
    let world = World::new();
    let path = old_chat(&world, &[FIRST, OPEN, (SECRET, SECRET), CLOSE, OTHER, LAST]);
    import(&world);
    assert_eq!(world.texts(), [FIRST.0, FIRST.1, CLOSE.1, OTHER.0, OTHER.1, LAST.0, LAST.1]);

    world.forget(&[&world.source_with(OTHER.1).reference, "--agents"]);
    assert_nowhere(&world, OTHER.1);
    world.forget(&["--session", SESSION, "--private-only", "--agents"]);
    assert_nowhere(&world, SECRET);
    let left: Value = fs::read_to_string(&path).unwrap()[3..].parse().unwrap();
    assert_eq!(left["messages"][11]["content"], LAST.1);
    assert_eq!(import(&world)["added"], 0);

    world.forget(&["--all", "--project", world.project().to_str().unwrap(), "--agents"]);
    assert_nowhere(&world, LAST.0);
}

#[test]
fn an_unknown_shape_is_named_and_loses_nothing() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    chat.turn(FIRST);
    chat.record(chat.message("user", json!([{"utterance": SECRET}])));
    chat.turn(LAST);
    let document = json!({"turns": [SECRET]}).to_string();
    let unknown = world.write(&format!("{FOLDER}/chats/session-new.json"), &document);
    let output = world.run(&["import", "--agents"]).to_string();
    for part in ["parts of an unknown kind", "session-new.json", "format is unknown"] {
        assert!(output.contains(part), "{output}");
    }
    assert_eq!(world.texts(), spoken(&[FIRST, LAST]));
    assert_eq!(fs::read_to_string(unknown).unwrap(), document);

    world.forget_text(SECRET, &["--agents"], 0);
    assert_nowhere(&world, SECRET);
}

#[test]
fn a_directive_follows_the_brief_and_the_brief_is_forgotten_with_it() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    let prompt = format!("<hook_context>A brief</hook_context>\n\nmem:pin The gate is {SECRET}");
    assert!(hook(&chat, &world, "BeforeAgent", json!({"prompt": prompt})).contains("r1"));
    let reply: Value = hook(&chat, &world, "SessionStart", json!({})).parse().unwrap();
    let brief = reply["hookSpecificOutput"]["additionalContext"].text();
    let brief = brief.replace('<', "&lt;").replace('>', "&gt;");
    let content = parts(&format!("<hook_context>{brief}</hook_context>"));
    chat.record(chat.message("user", content.clone()));
    let copies = replicas(&world, &[("user", content)]);
    assert!(chat.text().contains(SECRET));

    world.forget(&["r1", "--agents"]);
    assert_nowhere(&world, SECRET);
    assert!(copies.iter().all(|copy| fs::read_to_string(copy).unwrap().parse::<Value>().is_ok()));
}

#[test]
fn a_checkpoint_of_the_project_is_listed_with_its_remedy() {
    let world = World::new();
    Chat::new(&world, SESSION).turn((SECRET, FIRST.1));
    let file = world.write("orchard/db.env", SECRET);
    let history = world.folder("home/.gemini/history/orchard");
    let commit = format!("cd {history} && git init -q && git hash-object -w {file}");
    world.shell(&commit).run().exits(0);
    let reply = world.forget_text(SECRET, &["--agents"], 4).to_string();
    assert!(reply.contains("history/orchard/.git") && reply.contains("delete"), "{reply}");

    fs::remove_dir_all(history).unwrap();
    world.verify(SECRET, &["--agents"], 0);
}

#[test]
fn a_resumed_session_is_read_from_its_first_file() {
    let world = World::new();
    let chat = Chat::new(&world, SESSION);
    chat.turn(FIRST);
    let stub = world.write(&format!("{FOLDER}/chats/session-2026-02-02T00-00-5e551011.jsonl"), "");
    hook(&chat, &world, "SessionStart", json!({"source": "resume", "transcript_path": stub}));
    assert_eq!(world.texts(), spoken(&[FIRST]));
}

#[test]
fn doctor_names_the_setting_that_turns_hooks_off() {
    let world = World::new();
    world.write("home/.gemini/settings.json", "// Mine\n{\"hooksConfig\": {\"enabled\": false}}");
    world.json(&["setup", "gemini"]);
    assert!(world.run(&["doctor"]).stdout.contains("hooksConfig.enabled"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_process_in_the_project_is_named_while_it_runs() {
    let world = World::new();
    let mut command = Command::new("sh");
    command.arg0("gemini").env_clear().current_dir(world.project()).stdin(Stdio::piped());
    let mut process = command.spawn().unwrap();
    let chat = Chat::new(&world, SESSION);
    chat.turn((SECRET, FIRST.1));
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    fs::File::open(chat.path()).unwrap().set_modified(later).unwrap();
    let preview =
        || world.run(&["forget", "--session", SESSION, "--agents", "--dry-run"]).to_string();
    let name = format!("(process {})", process.id());
    assert!(preview().contains(&name), "{}", preview());
    process.wait().unwrap();
    assert!(!preview().contains(&name));
}
