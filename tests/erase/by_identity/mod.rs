//! `--agents` with a session or with refs: what goes from the agents' files, and what stays.

mod bounds;
mod forks;

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::support::databases::open;
use crate::support::decode::{holders, lines, unpacked};
use crate::support::transcripts::{Claude, Codex, Shape, TIME};
use crate::support::{Json, SECRET, Value, World, files_under, json, json_lines, place};

const OTHER: &str = "blue ladder";

fn times(path: &str, words: &str) -> usize {
    String::from_utf8(unpacked(Path::new(path))).unwrap().matches(words).count()
}

/// Confirms, and checks that every file of lines that stays has its length and still parses.
#[track_caller]
fn forget(world: &World, args: &[&str], exit: i32) -> Value {
    let mut files = files_under(&world.path(""));
    files.retain(|path| path.to_str().unwrap().contains(".jsonl"));
    let lengths: Vec<_> = files.iter().map(|path| unpacked(path).len()).collect();
    let call = world.call(&[&["forget", "--json", "--agents"], args].concat());
    let reply = call.on_terminal().confirm().exits(exit).json();
    for (path, length) in files.iter().zip(lengths).filter(|(path, _)| path.exists()) {
        assert_eq!(unpacked(path).len(), length);
        lines(path.to_str().unwrap());
    }
    reply
}

fn import(world: &World) -> Value {
    world.json(&["import", "--agents"])["added"].take()
}

fn history(world: &World, entries: &[(&Claude, &str, Value)]) -> String {
    let entry = |(claude, display, pastes): &(&Claude, &str, Value)| {
        json!({"display": display, "pastedContents": pastes, "timestamp": 1_772_600_767_000_u64,
            "project": world.project(), "sessionId": claude.session})
    };
    world.write("claude/history.jsonl", json_lines(&entries.iter().map(entry).collect::<Vec<_>>()))
}

/// Each thread's prompts, in Codex's history, index, desktop state, log and databases.
fn codex_state(world: &World, threads: &[(&Codex, &[&str])]) -> String {
    let path = format!("{}/state_5.sqlite", world.folder("codex"));
    let db = open(&path);
    db.execute_batch(
        "PRAGMA journal_mode = WAL;
         CREATE TABLE threads (id TEXT PRIMARY KEY, title TEXT, forked_from TEXT);
         CREATE TABLE thread_items (thread_id TEXT, item_json TEXT);
         CREATE TABLE logs (id INTEGER PRIMARY KEY, thread_id TEXT, feedback_log_body TEXT)",
    )
    .unwrap();
    let (mut history, mut index, mut state, mut log) = (vec![], vec![], json!({}), String::new());
    for (Codex { thread, .. }, prompts) in threads {
        db.execute("INSERT INTO threads VALUES (?1, ?2, NULL)", (thread, prompts[0])).unwrap();
        index.push(json!({"id": thread, "thread_name": prompts[0]}));
        state["prompt-history"][thread] = json!(prompts);
        for prompt in *prompts {
            let item =
                json!({"type": "userMessage", "content": [{"type": "text", "text": prompt}]});
            db.execute("INSERT INTO thread_items VALUES (?1, ?2)", (thread, item.to_string()))
                .unwrap();
            let body = format!("thread_id={thread} submitted {prompt:?}");
            db.execute("INSERT INTO logs VALUES (NULL, ?1, ?2)", (thread, &body)).unwrap();
            history.push(json!({"session_id": thread, "ts": 1_772_600_767, "text": prompt}));
            log += &format!("{body}\n");
        }
    }
    world.write("codex/history.jsonl", json_lines(&history));
    world.write("codex/session_index.jsonl", json_lines(&index));
    world.write("codex/.codex-global-state.json", format!("{state:#}"));
    world.write("codex/log/codex-tui.log", log);
    path
}

#[test]
fn a_claude_session_that_was_never_imported_goes_everywhere() {
    let world = World::new();
    let (gone, kept) = (Claude::new(&world).user(SECRET), Claude::new(&world).user(OTHER));
    let (path, other, id) = (gone.save(&world), kept.save(&world), &gone.session);
    let stem = path.strip_suffix(".jsonl").unwrap();
    let uid = fs::metadata(&path).unwrap().uid();
    for file in [
        format!("{path}.superseded-1"),
        format!("{stem}.orphaned-1.jsonl"),
        format!("{stem}/subagents/agent-a1.jsonl"),
        format!("{stem}/../agent-old.jsonl"),
        format!("{stem}/tool-results/toolu_1.txt"),
        format!("claude/file-history/{id}/ab12@v1"),
        format!("claude/todos/{id}-agent-{id}.json"),
        format!("claude/debug/{id}.txt"),
        format!("tmp/claude-{uid}/-orchard/{id}/scratchpad/notes"),
        "claude/paste-cache/own.txt".to_owned(),
    ] {
        world.write(&file, gone.text());
    }
    let pasted = json!({"1": {"contentHash": "own"}});
    let history = history(&world, &[(&gone, SECRET, pasted), (&kept, OTHER, json!({}))]);
    let settings = json!({"projects": {"/p": {"lastSessionId": id, "allowedTools": []}}});
    let settings = world.write("home/.claude.json", settings.to_string());
    let (inode, entries) = (fs::metadata(&history).unwrap().ino(), lines(&history));

    let preview = world.json(&["forget", "--session", id, "--agents", "--dry-run"]);
    assert_eq!((&preview["count"], holders(&world, SECRET)), (&json!(13), 12));
    let reply = forget(&world, &["--session", id], 0);
    assert_eq!(reply["files"].row("path", &path)["removed"], true);
    assert_eq!((holders(&world, SECRET), holders(&world, id)), (0, 0));
    assert!(!Path::new(stem).exists() && !world.path("claude/history.jsonl.lock").exists());
    assert_eq!(fs::read_to_string(other).unwrap(), kept.text());
    assert_eq!((fs::metadata(&history).unwrap().ino(), &lines(&history)[1]), (inode, &entries[1]));
    assert_eq!(times(&history, "orchard"), 1);
    assert_eq!(lines(&settings), [json!({"projects": {"/p": {"allowedTools": []}}})]);
    world.run(&["forget", "--session", id, "--agents"]).exits(1);
}

#[test]
fn a_codex_session_goes_from_rollouts_indexes_state_and_databases() {
    let world = World::new();
    let [gone, kept] = [SECRET, OTHER].map(|text| Codex::new(&world, Shape::Legacy).user(text));
    gone.save(&world);
    gone.save_compressed(&world);
    let other = kept.save(&world);
    world.write(&format!("codex/shell_snapshots/{}.1.sh", gone.thread), SECRET);
    let db = codex_state(&world, &[(&gone, &[SECRET]), (&kept, &[OTHER])]);
    assert_eq!((import(&world), holders(&world, SECRET), holders(&world, OTHER)), (json!(2), 8, 6));

    forget(&world, &["--session", &gone.thread], 0);
    assert_eq!([SECRET, &gone.thread, OTHER].map(|words| holders(&world, words)), [0, 0, 6]);
    assert_eq!(world.texts(), [OTHER]);
    assert_eq!(fs::read_to_string(other).unwrap(), kept.text());
    assert_eq!(open(db).query_row("SELECT count(*) FROM threads", [], |row| row.get(0)), Ok(1));
}

#[test]
fn a_child_a_fork_and_a_running_session_are_reported() {
    let world = World::new();
    let parent = Codex::new(&world, Shape::Paginated).user(SECRET);
    let path = parent.save(&world);
    let base = json!({"thread_id": parent.thread, "end_byte_offset": parent.text().len()});
    let child = json!({"type": "session_meta", "payload": {"id": "child", "history_base": base}});
    world.write("codex/sessions/rollout-child.jsonl", json_lines(&[child]));
    let reply = forget(&world, &["--session", &parent.thread], 4);
    assert!(place(&reply["remaining"], &path)["why"].text().contains("builds on it"));
    assert_eq!((times(&path, SECRET), import(&world)), (0, json!(0)));

    let claude = Claude::new(&world).user(OTHER);
    claude.save(&world);
    let mut fork = claude.clone();
    fork.session = Claude::new(&world).session;
    let (fork, live) = (fork.save(&world), json!({"sessionId": claude.session}));
    world.write(&format!("claude/sessions/{}.json", std::process::id()), live.to_string());
    let reply = forget(&world, &["--session", &claude.session], 4);
    assert!(reply["running"][0].text().contains(&claude.session), "{reply}");
    place(&reply["remaining"], &fork);
    assert_eq!(times(&fork, OTHER), 1);
}

#[test]
fn only_the_confirmed_files_are_touched() {
    let world = World::new();
    let claude = Claude::new(&world).user(SECRET);
    let (path, id) = (claude.save(&world), &claude.session);
    let skipped = world.write(&format!("claude/debug/{id}.txt"), SECRET);
    let args = ["forget", "--json", "--session", id, "--agents", "--skip", &skipped];
    world.run(&args).exits(3);
    world.run(&["forget", "--session", id, "--in", &world.folder("claude")]).exits(2);
    assert_eq!(holders(&world, SECRET), 2);

    let mut dialog = world.call(&args).on_terminal();
    assert_eq!(dialog.prompt(), 1);
    let late = world.write(&format!("claude/file-history/{id}/a@v1"), SECRET);
    let reply = dialog.confirm().exits(4).json();
    assert_eq!(reply["remaining"].column("place"), [&skipped, &late]);
    assert!(!Path::new(&path).exists() && holders(&world, SECRET) == 2);
}

#[test]
fn a_session_name_from_source_lines_claims_no_file() {
    let world = World::new();
    let path = Claude::new(&world).user(OTHER).save(&world);
    world.import_lines(&[json!({"id": "1", "text": SECRET, "session": "projects"})]);
    assert_eq!(forget(&world, &["--session", "projects"], 0)["files"], json!([]));
    assert_eq!(times(&path, OTHER), 1);
}

#[test]
fn a_claude_turn_goes_with_its_copies_also_after_it_was_forgotten() {
    let world = World::new();
    let text = format!("see \"{SECRET}\"\npassword=hunter2-x91 for the staging box");
    let claude = Claude::new(&world)
        .line(json!({"type": "queue-operation", "operation": "enqueue", "content": text}))
        .user(&*text)
        .line(json!({"type": "last-prompt", "lastPrompt": text[..40].replace('\n', " ") + "…"}))
        .line(json!({"type": "api-request-blob", "message": {"role": "user", "content": text}}))
        .user(json!([{"type": "tool_result", "content": format!("1: {text}")}]))
        .assistant(OTHER);
    let mut fork = claude.clone();
    fork.session = Claude::new(&world).session;
    let (path, _) = (claude.save(&world), fork.save(&world));
    history(
        &world,
        &[(&claude, "see [Pasted text #1 +1 lines]", json!({"1": {"contentHash": "h"}}))],
    );
    let paste = world.write("claude/paste-cache/h.txt", &text[4..]);
    let memory = world
        .write(&format!("{}/memory/MEMORY.md", Path::new(&path).parent().unwrap().display()), "x");
    import(&world);
    let source = world.source_with("staging").reference;
    world.forget(&[&source]);
    assert_eq!((times(&path, SECRET), holders(&world, SECRET)), (5, 3));

    let reply = forget(&world, &[&source], 0);
    assert_eq!(reply["remaining"].column("place"), [memory]);
    assert_eq!([SECRET, "hunter2", "text #1", OTHER].map(|w| holders(&world, w)), [0, 0, 0, 2]);
    assert!(!Path::new(&paste).exists());
    assert_eq!(import(&world), 0);
    assert_eq!(world.json(&["forget", &source, "--agents"])["files"], json!([]));
}

#[test]
fn a_codex_turn_goes_in_every_shape_and_stays_out() {
    for shape in [Shape::Legacy, Shape::Paginated, Shape::ItemsOnly, Shape::Old] {
        let world = World::new();
        let text = format!("the gate code is {SECRET}");
        let old = json!({"type": "message", "role": "user", "content": [{"text": text}]});
        let mut codex = Codex::new(&world, shape).user(&text).assistant(OTHER);
        if shape != Shape::Old {
            codex = codex.line("compacted", json!({"message": "", "replacement_history": [old]}));
        }
        let (path, packed) = (codex.save(&world), codex.save_compressed(&world));
        codex_state(&world, &[(&codex, &[&text])]);
        assert_eq!((import(&world), holders(&world, SECRET)), (json!(2), 7));

        let mut writer = File::options().append(true).open(&path).unwrap();
        forget(&world, &[&world.source_with(SECRET).reference], 0);
        writeln!(writer, "{}", json!({"record_type": "state"})).unwrap();
        assert_eq!(lines(&path).len(), lines(&packed).len() + 1);
        assert_eq!((holders(&world, SECRET), holders(&world, OTHER)), (0, 2));
        assert_eq!(import(&world), 0, "{shape:?}");
    }
}

#[test]
fn a_codex_fork_loses_its_copy() {
    let world = World::new();
    let parent = Codex::new(&world, Shape::Legacy).user(SECRET);
    parent.save(&world);
    import(&world);
    let header =
        json!({"type": "session_meta", "payload": {"id": "b", "forked_from_id": parent.thread}});
    let fork =
        world.write("codex/sessions/rollout-b.jsonl", json_lines(&[header]) + &parent.text());
    assert_eq!(times(&fork, SECRET), 2);
    forget(&world, &["s1"], 0);
    assert_eq!((holders(&world, SECRET), import(&world)), (0, json!(0)));
}

#[test]
fn a_short_turn_takes_no_other_with_it() {
    let world = World::new();
    let item = json!({"type": "message", "role": "user", "content": [{"text": "yes"}]});
    let codex = (0..3)
        .fold(Codex::new(&world, Shape::Legacy), |codex, _| codex.user("yes").assistant("yes"))
        .line("response_item", json!({"type": "function_call_output", "output": "yes"}))
        .line("compacted", json!({"replacement_history": [item, item, item]}));
    let path = codex.save(&world);
    let db = codex_state(&world, &[(&codex, &["yes"; 3])]);
    import(&world);
    let before = times(&path, "yes");

    forget(&world, &["s3"], 0);
    assert_eq!((times(&path, "yes"), import(&world)), (before - 3, json!(0)));
    let second = "/payload/replacement_history/1/content/0/text";
    assert_eq!(lines(&path).last().unwrap().pointer(second).unwrap(), "___");
    let history = Value::from(lines(world.path("codex/history.jsonl").to_str().unwrap()));
    assert_eq!(history.column("text"), ["yes", "___", "yes"]);
    let sql = "SELECT group_concat(rowid) FROM thread_items WHERE item_json LIKE '%yes%'";
    assert_eq!(open(db).query_row(sql, [], |row| row.get(0)), Ok("1,3".to_owned()));
}

#[test]
fn a_cut_takes_only_its_words() {
    let world = World::new();
    let codex = Codex::new(&world, Shape::Paginated).user("é \"4711\" opens it, not 4711 or 12");
    let path = codex.save(&world);
    import(&world);
    forget(&world, &["s1:4-8"], 0);
    assert_eq!(times(&path, r#"é \"____\" opens it, not 4711 or 12"#), 2);

    let cut = world.source_with("opens").cut("12");
    world.forget(&[&cut]);
    forget(&world, &[&cut], 0);
    assert_eq!((times(&path, "not 4711 or __"), import(&world)), (2, json!(0)));
}

#[test]
fn reasoning_is_reported_until_it_is_dropped() {
    let world = World::new();
    let thinking = json!({"type": "thinking", "thinking": SECRET, "signature": "c2lnbmVk"});
    let path = Claude::new(&world).user(SECRET).assistant_block(thinking).save(&world);
    import(&world);
    let reply = forget(&world, &["s1"], 4);
    assert!(place(&reply["remaining"], &path)["why"].text().contains("--drop-reasoning"));
    assert_eq!(times(&path, SECRET), 1);
    forget(&world, &["s1", "--drop-reasoning"], 0);
    assert_eq!((times(&path, SECRET), import(&world)), (0, json!(0)));
}

#[test]
fn a_locked_history_keeps_the_transcript_for_the_next_run() {
    let world = World::new();
    let claude = Claude::new(&world).user(SECRET);
    claude.save(&world);
    history(&world, &[(&claude, SECRET, json!({}))]);
    import(&world);
    let lock = world.folder("claude/history.jsonl.lock");
    forget(&world, &["s1"], 4);
    assert_eq!(holders(&world, SECRET), 2);
    fs::remove_dir(lock).unwrap();
    forget(&world, &["s1"], 0);
    assert_eq!(holders(&world, SECRET), 0);
}

#[test]
fn a_private_stretch_goes_with_its_tool_calls_and_keeps_its_edges() {
    let world = World::new();
    let call =
        json!({"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"name": SECRET}});
    let image = json!({"type": "image", "source": {"type": "base64", "data": "aGlkZGVu"}});
    let result =
        json!([{"type": "tool_result", "tool_use_id": "toolu_1", "content": SECRET}, image]);
    let opening = format!("Use tabs. Off the record: {SECRET}");
    let claude = Claude::new(&world)
        .user(&*opening)
        .assistant_block(call)
        .user(result)
        .marked(json!({"toolUseResult": {"stdout": SECRET, "agentId": "a1"}}))
        .assistant(SECRET)
        .user(format!("{SECRET}. Back on the record. Fix the build."))
        .assistant(SECRET)
        .user("Go.")
        .assistant(OTHER);
    let path = claude.save(&world);
    let stem = path.strip_suffix(".jsonl").unwrap();
    world.write(&format!("{stem}/tool-results/toolu_1.txt"), SECRET);
    let task = json!({"type": "user", "isSidechain": true, "sessionId": claude.session,
        "timestamp": TIME, "message": {"role": "user", "content": SECRET}});
    world.write(&format!("{stem}/subagents/agent-a1.jsonl"), json_lines(&[task]));
    history(&world, &[(&claude, &opening, json!({}))]);
    assert_eq!((import(&world), holders(&world, SECRET)), (json!(4), 4));

    let reply = forget(&world, &["--session", &claude.session, "--private-only"], 0);
    assert_eq!(reply["sources"], json!([]));
    assert_eq!((holders(&world, SECRET), times(&path, "aGlkZGVu")), (0, 0));
    assert_eq!((times(&path, "toolu_1"), import(&world)), (2, json!(0)));
    fs::remove_dir_all(world.store()).unwrap();
    import(&world);
    assert_eq!(world.texts(), ["Use tabs.", "Fix the build.", "Go.", OTHER]);
}

#[test]
fn a_window_that_is_still_open_stays_open() {
    let world = World::new();
    let arguments = json!({"command": SECRET}).to_string();
    let codex = Codex::new(&world, Shape::Legacy)
        .user(OTHER)
        .user(&format!("off the record, {SECRET}"))
        .line(
            "response_item",
            json!({"type": "function_call", "call_id": "c", "arguments": arguments}),
        )
        .assistant(SECRET);
    let (path, length) = (codex.save(&world), codex.text().len());
    assert_eq!(times(&path, SECRET), 5);
    forget(&world, &["--session", &codex.thread, "--private-only"], 0);
    assert_eq!(times(&path, SECRET), 0);
    assert_eq!(lines(&path)[5]["payload"]["arguments"].text().trim(), "{}");

    let mut file = File::options().append(true).open(&path).unwrap();
    file.write_all(&codex.user("one more thing").text().as_bytes()[length..]).unwrap();
    import(&world);
    assert_eq!(world.texts(), [OTHER]);
}

fn tool_call(words: &str) -> Value {
    json!({"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": words}})
}

#[test]
fn only_a_private_turns_own_attachment_is_blanked() {
    let world = World::new();
    let [own, shared, foreign] =
        [1, 2, 3].map(|n| format!("attachments/0199aaaa-0000-7000-8000-00000000000{n}/report.txt"));
    let files = [&own, &shared, &foreign].map(|path| world.write(&format!("codex/{path}"), SECRET));
    let claude = Claude::new(&world)
        .user("Off the record.")
        .assistant_block(tool_call(&format!("cat /app/attachments/report.pdf {foreign}")));
    claude.save(&world);
    forget(&world, &["--session", &claude.session, "--private-only"], 0);
    assert_eq!(holders(&world, SECRET), 3);

    let codex = Codex::new(&world, Shape::Legacy)
        .user(&shared)
        .user("Off the record.")
        .user(&format!("Compare {own} with {shared}"));
    codex.save(&world);
    forget(&world, &["--session", &codex.thread, "--private-only"], 0);
    assert_eq!(files.map(|file| times(&file, SECRET)), [0, 1, 1]);
}

#[test]
fn a_plan_goes_with_the_last_session_that_uses_it() {
    let world = World::new();
    let plan = world.write("claude/plans/calm-otter.md", SECRET);
    let sessions =
        [(); 2].map(|()| Claude::new(&world).user(OTHER).marked(json!({"slug": "calm-otter"})));
    sessions.iter().for_each(|session| drop(session.save(&world)));
    let reply = forget(&world, &["--session", &sessions[0].session], 4);
    assert!(reply.to_string().contains("calm-otter.md") && times(&plan, SECRET) == 1);
    forget(&world, &["--session", &sessions[1].session], 0);
    assert!(!Path::new(&plan).exists());
}

#[test]
fn the_answer_to_an_aside_is_private_down_to_its_keys() {
    let world = World::new();
    let answers =
        json!({format!("Tell \"{SECRET}\"?"): "yes", format!("Hide \"{SECRET}\"?"): "no"});
    let claude = Claude::new(&world)
        .user(format!("Use tabs. Off the record, {SECRET}. Back on the record."))
        .assistant_block(tool_call(SECRET))
        .user(json!([{"type": "tool_result", "tool_use_id": "toolu_1", "content": "ok"}]))
        .marked(json!({"toolUseResult": {"answers": answers}}))
        .assistant(&format!("You said {SECRET}"))
        .user("Go.")
        .assistant(OTHER);
    let path = claude.save(&world);
    import(&world);
    assert_eq!(world.texts(), ["Use tabs.", "Go.", OTHER]);
    assert_eq!(times(&path, SECRET), 5);
    forget(&world, &["--session", &claude.session, "--private-only"], 0);
    assert_eq!((times(&path, SECRET), times(&path, OTHER)), (0, 1));
    assert_eq!(lines(&path)[2]["toolUseResult"]["answers"].as_object().unwrap().len(), 2);
}

#[test]
fn tool_lines_go_by_their_own_dates() {
    let world = World::new();
    world.json(&["private", "start"]);
    let inside = json!({"timestamp": jiff::Timestamp::now().to_string()});
    world.json(&["private", "stop"]);
    let after = json!({"timestamp": "2999-01-01T00:00:00Z"});
    for speaks_inside in [false, true] {
        let mut claude = Claude::new(&world).user("Go.").assistant_block(tool_call(OTHER));
        claude = claude.assistant_block(tool_call(SECRET)).marked(inside.clone());
        if speaks_inside {
            claude = claude.assistant(SECRET).marked(inside.clone());
        }
        let path =
            claude.clone().assistant_block(tool_call(OTHER)).marked(after.clone()).save(&world);
        assert!(times(&path, SECRET) > 0);
        forget(&world, &["--session", &claude.session, "--private-only"], 0);
        assert_eq!((times(&path, SECRET), times(&path, OTHER)), (0, 2));
    }
}

#[test]
fn a_blanked_codex_prompt_still_opens_its_window() {
    let world = World::new();
    let marks = json!({"content_item_kinds": ["user.text"]});
    let typed = |rollout: Codex, text: &str| {
        let content = json!([{"type": "input_text", "text": text}]);
        let item = json!({"type": "message", "role": "user", "content": content,
            "internal_chat_message_metadata_passthrough": marks});
        rollout.line("response_item", item)
    };
    let rollout = typed(Codex::new(&world, Shape::Paginated), "Off the record: what is it");
    let rollout = typed(rollout.assistant(SECRET), "Back on the record.");
    let path = rollout.save(&world);
    world.forget(&["--agents", "--session", &rollout.thread, "--private-only"]);
    let left = std::fs::read_to_string(path).unwrap();
    assert!(!left.contains(SECRET) && left.matches("user.text").count() == 2);
}
