//! OpenCode's database and older files: forks, streaming, damage, and erasing rows.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::support::decode::files_holding;
use crate::support::opencode::{DATABASE, Session, running, text};
use crate::support::{Output, SECRET, Value, World, databases, files_under, json};

const ID: &str = "ses_0rchard000000001";
const FORK: &str = "ses_0rchard000000002";
const DATA: &str = "home/data/opencode";

fn import(world: &World) -> Value {
    world.json(&["import", "--agents"])
}

fn forget(world: &World, selection: &[&str]) -> Output {
    world.call(&[&["forget", "--agents"], selection].concat()).on_terminal().confirm()
}

fn holders(world: &World, words: &str) -> Vec<PathBuf> {
    files_holding(&world.path("home"), words)
}

fn hook(world: &World, name: &str) {
    let event = json!({"hook_event_name": name, "session_id": ID, "cwd": world.project()});
    world.call(&["hook", "--agent", "opencode"]).stdin(event.to_string()).run().exits(0);
}

fn column(world: &World, sql: &str) -> String {
    databases::open(world.path(DATABASE)).query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn only_what_the_owner_and_the_assistant_said_is_read() {
    let world = World::new();
    let added = json!({"type": "text", "text": "Called the Read tool", "synthetic": true});
    let thought = json!({"type": "reasoning", "text": "Pears first."});
    Session::new(&world, ID, 0)
        .message("user", &[text("Prune \"them\"\nnow."), added])
        .message("assistant", &[thought, text("Pruned.")])
        .message("user", &[json!({"type": "compaction"})])
        .message("assistant", &[text("A summary.")])
        .write(|db| {
            db.execute_batch("UPDATE message SET data = json_set(data, '$.summary', json('true')) WHERE id LIKE '%004'")
        });
    Session::new(&world, FORK, 1)
        .turn("Look for the saw.", "It is in the shed.")
        .write(|db| db.execute("UPDATE session SET parent_id = ?1 WHERE id = ?2", [ID, FORK]));

    let done = import(&world);
    assert!(done["files"] == 1 && done["damaged"] == 0 && done["warnings"] == json!([]), "{done}");
    assert_eq!(world.texts(), ["Prune \"them\"\nnow.", "Pruned.", "It is in the shed."]);

    forget(&world, &["--session", ID]).exits(0);
    assert!(!world.holds("in the shed") && !world.holds("the saw"));
}

#[test]
fn reading_changes_no_file_with_or_without_a_wal() {
    let world = World::new();
    Session::new(&world, ID, 0).turn("Prune the pears.", "Done.");
    let files = || -> BTreeMap<_, _> {
        let all = files_under(&world.path(DATA)).into_iter();
        all.map(|file| (file.clone(), fs::read(file).unwrap())).collect()
    };
    for count in [1, 3] {
        let before = files();
        assert_eq!(before.len(), count);
        import(&world);
        hook(&world, "Stop");
        assert!(files() == before && world.texts().len() == 2);
        drop(running(&world));
    }
}

#[test]
fn a_reply_is_captured_only_once_it_is_complete() {
    let world = World::new();
    Session::new(&world, FORK, 1).turn("Another session.", "Not this one.");
    let mut session = Session::new(&world, ID, 0);
    session.turn("Prune the pears.", "I will prune").write(|db| {
        db.execute(
            "UPDATE message SET data = json_remove(data, '$.time.completed') WHERE session_id = ?1",
            [ID],
        )
    });
    session.message("user", &[text("The figs too.")]);
    hook(&world, "UserPromptSubmit");
    assert_eq!(world.texts(), ["Prune the pears.", "The figs too."]);

    session.write(|db| {
        db.execute_batch(
            "UPDATE part SET data = replace(data, 'will prune', 'will prune them.');
             UPDATE message SET data = json_set(data, '$.time.completed', time_created) WHERE data ->> 'role' = 'assistant'",
        )
    });
    hook(&world, "Stop");
    assert_eq!(world.texts(), ["Prune the pears.", "The figs too.", "I will prune them."]);
    assert_eq!(import(&world)["added"], 2);
}

#[test]
fn a_forks_copy_is_one_message_and_stays_forgotten() {
    let (world, prompt) = (World::new(), format!("Code {SECRET}."));
    Session::new(&world, ID, 0).turn(&prompt, "Noted.");
    Session::new(&world, FORK, 0).turn(&prompt, "Noted.").turn("Go on.", "Going.");
    import(&world);
    assert_eq!(world.texts(), [&prompt, "Noted.", "Go on.", "Going."]);

    forget(&world, &[&world.source_with(SECRET).reference]).exits(0);
    assert!(!world.holds(SECRET));

    Session::new(&world, "ses_0rchard000000003", 0).turn(&prompt, "Noted.");
    assert_eq!(import(&world)["added"], 0);
}

#[test]
fn forgetting_a_session_names_its_fork() {
    let world = World::new();
    for id in [ID, FORK] {
        Session::new(&world, id, 0).turn("Prune the pears.", "Done.");
    }
    import(&world);
    let output = forget(&world, &["--session", ID]).says(FORK);
    assert!(!output.status.success());
    assert_eq!(column(&world, "SELECT group_concat(DISTINCT session_id) FROM part"), FORK);
}

#[test]
fn a_private_window_loses_its_tools_lists_pastes_and_long_outputs() {
    let world = World::new();
    let long = world.write(&format!("{DATA}/tool-output/tool_0123456789ab"), SECRET);
    let state = json!({
        "status": "completed", "input": {"todos": SECRET}, "output": SECRET, "title": SECRET,
        "metadata": {"outputPath": long}, "attachments": [{"type": "file", "url": SECRET}],
    });
    let call = json!({"type": "tool", "tool": "todowrite", "callID": "call_1", "state": state});
    let paste = format!("a long paste that has {SECRET}");
    let entry = json!({"input": format!("{SECRET} [Pasted ~1 lines] "), "parts": [text(&paste)]});
    world.write("home/state/opencode/prompt-history.jsonl", format!("{entry}\n"));
    Session::new(&world, ID, 0)
        .turn("Off the record.", "Go on.")
        .message("user", &[text(&format!("{SECRET} {paste}"))])
        .message("assistant", &[call])
        .turn("Back on the record.", "Welcome.")
        .write(|db| {
            db.execute("INSERT INTO todo VALUES (?1, ?2)", [ID, SECRET])?;
            db.execute("UPDATE session SET title = ?1", [SECRET])
        });
    import(&world);

    forget(&world, &["--session", ID, "--private-only"]).exits(0);

    assert_eq!(holders(&world, SECRET), [] as [PathBuf; 0]);
    let call: Value =
        column(&world, "SELECT data FROM part WHERE data ->> 'type' = 'tool'").parse().unwrap();
    assert!(call["tool"] == "todowrite" && call["callID"] == "call_1", "{call}");
    assert!(
        call["state"]["status"] == "completed" && call["state"]["attachments"] == json!([]),
        "{call}"
    );
    assert_eq!(import(&world)["added"], 0);
    assert_eq!(holders(&world, "Welcome."), [world.path(DATABASE)]);
}

#[test]
fn an_undone_turn_is_forgotten_from_the_log() {
    let world = World::new();
    Session::new(&world, ID, 0)
        .turn("PIN 4471", "Noted.")
        .undo()
        .turn("Off the record.", "Go on.")
        .turn(SECRET, SECRET)
        .undo()
        .turn("Back on the record.", "Welcome.");
    import(&world);
    assert!(world.holds(SECRET));
    assert_eq!(world.texts(), ["PIN 4471", "Noted.", "Welcome."]);

    forget(&world, &[&world.source_with("PIN").reference]).exits(0);
    forget(&world, &["--session", ID, "--private-only"]).exits(0);
    assert!(!world.holds("PIN 4471") && !world.holds(SECRET));
    assert_eq!(import(&world)["added"], 0);
}

#[test]
fn a_forgotten_command_goes_from_the_log_and_a_prompt_from_a_damaged_history() {
    for selection in [&["--session", ID][..], &["--session", ID, "--private-only"]] {
        let world = World::new();
        let command = format!("cd db && mysql -p\"{SECRET}\" shop");
        let call =
            json!({"type": "tool", "tool": "bash", "state": {"input": {"command": command}}});
        let prompts = ["first", "second"].map(|nth| format!("The {nth} code is {SECRET}."));
        Session::new(&world, ID, 0)
            .turn("Off the record.", "Go on.")
            .turn(&prompts[0], "Noted.")
            .message("user", &[text(&prompts[1])])
            .message("assistant", &[call]);
        let line = |part: &str| format!("permission=bash pattern={} action=allow\n", json!(part));
        let log =
            world.write(&format!("{DATA}/log/opencode.log"), line(&command[9..]) + &line("ls -a"));
        let [first, second] = prompts.map(|prompt| json!({"input": prompt}).to_string());
        let history =
            format!("\u{feff}{first}\n{}\n{{\"input\":\"a\"}}\n", &second[..second.len() - 2]);
        world.write("home/state/opencode/prompt-history.jsonl", history);
        import(&world);
        assert!(world.holds(SECRET));

        forget(&world, selection).exits(0);

        assert_eq!(holders(&world, SECRET), [] as [PathBuf; 0]);
        assert!(
            fs::read_to_string(log).unwrap().ends_with(&format!("action=allow\n{}", line("ls -a")))
        );
    }
}

#[test]
fn a_database_without_a_log_is_read() {
    let world = World::new();
    let mut session = Session::new(&world, ID, 0);
    session.turn("Prune the pears.", "Done.").write(|db| db.execute_batch("DROP TABLE event"));
    import(&world);
    assert_eq!(world.texts(), ["Prune the pears.", "Done."]);
}

#[test]
fn a_prompt_that_a_compaction_sends_again_is_one_message() {
    let (world, mut texts) = (World::new(), vec![]);
    let mut session = Session::new(&world, ID, 0);
    for (prompt, overflow) in [("PIN 4471", true), ("Go on.", false)] {
        session.message("user", &[text(prompt)]);
        session.message("user", &[json!({"type": "compaction", "overflow": overflow})]);
        hook(&world, "Stop");
        session.turn(prompt, "Noted.");
        hook(&world, "Stop");
        texts.extend(vec![prompt; if overflow { 1 } else { 2 }].into_iter().chain(["Noted."]));
    }
    assert_eq!(world.texts(), texts);
    assert!(world.holds("PIN 4471"));

    forget(&world, &[&world.source_with("PIN").reference]).exits(0);
    assert!(!world.holds("PIN 4471"));
    assert_eq!(import(&world)["added"], 0);
}

#[test]
fn the_prompt_that_opens_a_window_loses_the_changes_of_its_turn() {
    let world = World::new();
    let summary = json!({"diffs": [{"file": "db.env", "patch": SECRET}]}).to_string();
    let update = "UPDATE message SET data = json_set(data, '$.summary', json(?1)) WHERE rowid = 1";
    Session::new(&world, ID, 0)
        .turn("Off the record. Write it down.", "Written.")
        .write(|db| db.execute(update, [summary]));
    import(&world);
    assert!(world.holds(SECRET));
    forget(&world, &["--session", ID, "--private-only"]).exits(0);
    assert!(!world.holds(SECRET));
}

#[test]
fn a_turn_that_repeats_the_forgotten_one_is_pointed_out() {
    let world = World::new();
    let prompt = format!("The gate's password is {SECRET}.");
    Session::new(&world, ID, 0).turn(&prompt, &format!("I have noted {SECRET}."));
    import(&world);
    forget(&world, &[&world.source_with("gate's").reference]).says("other turns or tool calls");
}

#[test]
fn setup_is_removed_from_the_file_that_has_it() {
    let world = World::new();
    let commented = world.write("home/config/opencode/opencode.jsonc", "{}");
    world.json(&["setup", "opencode"]);
    world.write("home/config/opencode/opencode.json", "{}");
    world.json(&["setup", "opencode", "--remove"]);
    assert!(!fs::read_to_string(commented).unwrap().contains("efface"));
}

#[test]
fn forgetting_a_project_leaves_the_rows_of_another() {
    let world = World::new();
    Session::new(&world, ID, 0).turn(SECRET, "Noted.");
    let other = world.folder("vineyard");
    Session::new(&world, FORK, 1)
        .turn("Tie the vines.", "Tied.")
        .write(|db| db.execute("UPDATE session SET directory = ?1 WHERE id = ?2", [&other, FORK]));
    import(&world);

    forget(&world, &["--all", "--project", "orchard"]).exits(0);

    assert!(!world.holds(SECRET));
    assert_eq!(column(&world, "SELECT group_concat(DISTINCT aggregate_id) FROM event"), FORK);
}

/// Two messages, as versions before the database kept them, with the times of a [`Session`] at 0.
fn write_old_session(world: &World, prompt: &str) {
    let write = |path: String, value: Value| {
        world.write(&format!("{DATA}/storage/{path}.json"), format!("{value:#}"));
    };
    write(
        format!("session/p1/{ID}"),
        json!({"id": ID, "directory": world.project(), "title": prompt}),
    );
    let start =
        crate::support::transcripts::TIME.parse::<jiff::Timestamp>().unwrap().as_millisecond();
    for (id, role, words, time) in [
        ("msg_1", "user", prompt, json!({"created": start + 1})),
        ("msg_2", "assistant", "Noted.", json!({"created": start + 2, "completed": start + 2})),
    ] {
        write(
            format!("message/{ID}/{id}"),
            json!({"id": id, "sessionID": ID, "role": role, "time": time}),
        );
        let part =
            json!({"id": "prt_1", "sessionID": ID, "messageID": id, "type": "text", "text": words});
        write(format!("part/{id}/prt_1"), part);
    }
}

#[test]
fn the_older_files_import_once_beside_the_database_and_are_erased() {
    let world = World::new();
    write_old_session(&world, SECRET);
    import(&world);
    assert_eq!(world.texts(), [SECRET, "Noted."]);
    Session::new(&world, ID, 0).turn(SECRET, "Noted.");
    assert_eq!(import(&world)["added"], 0);

    forget(&world, &[&world.source_with(SECRET).reference]).exits(0);
    assert!(!world.holds(SECRET) && holders(&world, "Noted.").len() == 2);

    forget(&world, &["--session", ID]).exits(0);
    assert!(!world.holds("Noted."));
}

#[test]
fn an_unknown_shape_is_named_and_the_rest_is_read() {
    let world = World::new();
    Session::new(&world, ID, 0)
        .message("user", &[json!({"type": "telepathy"})])
        .turn("Prune the pears.", "Done.")
        .write(|db| db.execute_batch("UPDATE message SET data = '{' WHERE id LIKE '%003'"));
    Session::new(&world, FORK, 1).write(|db| {
        db.execute_batch(&format!("CREATE TABLE session_message AS SELECT '{FORK}' AS session_id"))
    });
    let newer = databases::open(world.path(&format!("{DATA}/opencode-dev.db")));
    newer.execute_batch("CREATE TABLE chats (id)").unwrap();

    let output = world.run(&["import", "--agents", "--json"]);
    assert_eq!(output.json()["damaged"], 2);
    output
        .says("opencode-dev.db")
        .says("format is unknown")
        .says(&format!("{FORK} gave no message"));
    assert_eq!(world.texts(), ["Prune the pears."]);
}

#[test]
fn a_snapshot_that_has_the_words_is_named_with_the_folder_to_delete() {
    let world = World::new();
    let mut object = ZlibEncoder::new(Vec::new(), Compression::fast());
    write!(object, "blob 16\0{SECRET}").unwrap();
    let folder = format!("{DATA}/snapshot/p1/w1");
    world.write(&format!("{folder}/objects/ab/{}", "c".repeat(38)), object.finish().unwrap());

    let output =
        world.call(&["forget", "--agents", "--dry-run", "--text-file", "-"]).stdin(SECRET).run();
    output.says(&format!("delete {}", world.path(&folder).display()));
}

#[test]
fn a_running_opencode_is_named() {
    let world = World::new();
    Session::new(&world, ID, 0).turn(SECRET, "Noted.");
    import(&world);
    let _open = running(&world);
    forget(&world, &["--session", ID]).says(&format!("OpenCode (process {})", std::process::id()));
}

#[test]
fn signed_reasoning_is_never_edited_and_can_be_dropped() {
    let world = World::new();
    let metadata = json!({"anthropic": {"signature": "c2lnbmVkIGJ5IG5vYm9keQ"}});
    let thought =
        json!({"type": "reasoning", "text": format!("It is {SECRET}."), "metadata": metadata});
    Session::new(&world, ID, 0).message("assistant", &[thought, text("Done.")]);
    let file = world.write("words", SECRET);

    let preview = world.run(&["forget", "--agents", "--dry-run", "--text-file", &file]);
    preview.says("--drop-reasoning");
    forget(&world, &["--text-file", &file, "--drop-reasoning"]).exits(0);

    assert!(!world.holds(SECRET));
    assert_eq!(column(&world, "SELECT group_concat(data ->> 'type') FROM part"), "text,text");
    import(&world);
    assert_eq!(world.texts(), ["Done."]);
}

#[test]
fn sealed_reasoning_in_the_sessions_later_rows_is_reported_until_it_is_dropped() {
    let seals = [
        ("openai", "reasoningEncryptedContent"),
        ("google", "thoughtSignature"),
        ("anthropic", "signature"),
    ];
    for ((provider, key), by_text) in seals.into_iter().flat_map(|s| [(s, true), (s, false)]) {
        let world = World::new();
        let thought = |seal: &str| {
            [
                json!({"type": "reasoning", "text": "Pears come first, since they were planted first.", "metadata": {provider: {key: seal}}}),
            ]
        };
        Session::new(&world, ID, 0)
            .message("assistant", &thought("sealedBefore"))
            .turn(&format!("It is {SECRET}."), "Noted.")
            .message("assistant", &thought("sealedAfter"));
        Session::new(&world, FORK, 1).message("assistant", &thought("sealedElsewhere"));
        import(&world);
        let (file, source) = (world.write("words", SECRET), world.source_with(SECRET).reference);
        if by_text {
            forget(&world, &["--text-file", &file]).exits(4).says("--drop-reasoning");
            assert!(!world.holds(SECRET) && world.holds("sealedAfter"));
            forget(&world, &["--text-file", &file, "--drop-reasoning"]).exits(0);
        } else {
            world.run(&["forget", &source, "--agents", "--dry-run"]).says("--drop-reasoning");
            forget(&world, &[&source, "--drop-reasoning"]).exits(0);
        }
        assert!(!world.holds(SECRET) && !world.holds("sealedAfter"), "{key} {by_text}");
        assert!(world.holds("sealedBefore") && world.holds("sealedElsewhere"), "{key} {by_text}");
        assert_eq!(column(&world, "SELECT min(json_valid(data)) || '' FROM part"), "1");
    }
}
