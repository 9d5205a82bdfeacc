//! What efface's own replies and calls put into the agents' files, and how forgetting reaches it.

use std::fs;

use crate::support::databases::open;
use crate::support::decode::{holders, lines};
use crate::support::mcp::{Client, Era, cursor_in};
use crate::support::records::{decision, with};
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{SECRET, Value, World, json};

const KEPT: &str = "Bins go out on Tuesday";

#[track_caller]
fn forget(world: &World, args: &[&str], exit: i32) -> Value {
    let call = world.call(&[&["forget", "--json", "--agents"], args].concat());
    call.on_terminal().confirm().exits(exit).json()
}

/// With no terminal, so it fails if there is anything to ask.
#[track_caller]
fn assert_done(world: &World, args: &[&str]) {
    assert_eq!(world.json(&[&["forget", "--agents"], args].concat())["count"], 0);
}

fn text(path: &str) -> String {
    lines(path);
    fs::read_to_string(path).unwrap()
}

fn context(world: &World, event: &str, fields: Value) -> String {
    let reply = Claude::new(world).hook(world, event, fields).json();
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}

fn brief(world: &World) -> String {
    context(world, "SessionStart", json!({"source": "startup"}))
}

/// Claude Code saves a hook's context four times.
fn briefed(claude: Claude, context: &str) -> Claude {
    let stdout = json!({"hookSpecificOutput": {"additionalContext": context}}).to_string();
    let added = json!({"type": "hook_additional_context", "content": [context]});
    let rendered =
        json!([{"content": format!("<system-reminder>\nhook: {context}\n</system-reminder>")}]);
    let blob = json!({"role": "system", "content": [{"type": "text", "text": context}]});
    claude
        .line(
            json!({"type": "attachment", "attachment": {"type": "hook_success", "stdout": stdout}}),
        )
        .line(json!({"type": "attachment", "attachment": added, "rendered": rendered}))
        .line(json!({"type": "api-request-blob", "message": blob}))
}

fn called(claude: Claude, tool: &str, input: &Value, reply: &str) -> Claude {
    let (id, content) =
        (format!("toolu_{}", claude.text().len()), json!([{"type": "text", "text": reply}]));
    claude
        .line(json!({"type": "call-started", "toolUseId": id, "name": tool, "input": input}))
        .assistant_block(json!({"type": "tool_use", "id": id, "name": tool, "input": input}))
        .user(json!([{"type": "tool_result", "tool_use_id": id, "content": content}]))
        .marked(json!({"toolUseResult": content}))
}

/// A call from a script, whose reply is JSON inside a string. The item also goes into a database.
fn scripted(world: &World, codex: Codex, tool: &str, arguments: &Value, reply: &str) -> Codex {
    let (id, result) = (
        format!("call_{}", codex.text().len()),
        json!({"content": [{"type": "text", "text": reply}]}),
    );
    let script = format!("text(await tools.mcp__efface__{tool}({arguments}))");
    let item = json!({"type": "McpToolCall", "id": format!("exec-{id}"), "server": "efface", "tool": tool,
        "arguments": arguments, "result": result});
    let db = open(format!("{}/thread_history_1.sqlite", world.folder("codex")));
    db.execute_batch(
        "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS thread_items (thread_id, item_json)",
    )
    .unwrap();
    db.execute("INSERT INTO thread_items VALUES (?1, ?2)", (&codex.thread, item.to_string()))
        .unwrap();
    let output = json!([{"type": "input_text", "text": result.to_string()}]);
    codex
        .line(
            "response_item",
            json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": script}),
        )
        .line("event_msg", json!({"type": "item_completed", "item": item}))
        .line(
            "response_item",
            json!({"type": "custom_tool_call_output", "call_id": id, "output": output}),
        )
}

/// Makes the calls, and saves a session of each agent in which they were made.
fn sessions(world: &World, server: &Client, calls: &[(&str, Value)]) -> [String; 2] {
    let (mut claude, mut codex) = (Claude::new(world), Codex::new(world, Shape::Paginated));
    for (tool, arguments) in calls {
        let reply = server.call(tool, arguments.clone()).ok();
        claude = called(claude, &format!("mcp__memory__{tool}"), arguments, &reply);
        codex = scripted(world, codex, tool, arguments, &reply);
    }
    [claude.save(world), codex.save(world)]
}

/// A memory of `words` beside one that stays, in every form that efface hands a memory over in.
fn show_memory(world: &World, words: &str) -> Vec<String> {
    let calls = [
        ("remember", json!({"text": format!("\"é\" {words}"), "key": "gate", "pin": true})),
        ("remember", json!({"text": KEPT, "key": "bins", "pin": true})),
        ("revise", json!({"text": format!("gate\n\t{words}"), "key": "gate"})),
        ("search", json!({"query": "gate bins"})),
        ("read", json!({"refs": ["r1", "r2", "r3", "s1", "s3:1-9"]})),
        ("history", json!({"key": "gate"})),
    ];
    let mut paths = sessions(world, &world.mcp(Era::Handshake), &calls).to_vec();
    let recalled = context(world, "UserPromptSubmit", json!({"prompt": "mem:recall gate bins"}));
    let brief = brief(world);
    let elsewhere = Claude::working_in(&world.folder("elsewhere"));
    paths.push(briefed(briefed(elsewhere, &brief), &recalled).save(world));
    let history = json!([{"type": "message", "role": "developer", "content": [{"type": "input_text", "text": brief}]}]);
    let codex = Codex::new(world, Shape::Paginated).item("developer", &brief);
    paths.push(
        codex.line("compacted", json!({"message": "", "replacement_history": history})).save(world),
    );
    world.write(
        &format!("{}/tool-results/toolu_1.txt", paths[0].trim_end_matches(".jsonl")),
        &brief,
    );
    paths
}

#[test]
fn a_memory_goes_from_every_reply_and_call_and_its_neighbour_stays() {
    let selections: [&[&str]; 3] = [&["r3"], &["--key", "gate"], &["s1"]];
    for (selection, words) in selections.into_iter().zip([SECRET, "Qzx", SECRET]) {
        let world = World::new();
        let paths = show_memory(&world, words);
        let before: Vec<String> = paths.iter().map(|path| text(path)).collect();
        assert!(before.iter().all(|text| text.contains(words) && text.contains(KEPT)));

        let preview = world.json(&[&["forget", "--agents", "--dry-run"], selection].concat());
        assert_eq!(preview["files"].as_array().unwrap().len(), 6);
        assert_eq!(preview["count"], 2 + 2 + 6);
        let reply = forget(&world, selection, 0);
        assert_eq!((holders(&world, words), &reply["remaining"]), (0, &json!([])));
        for (before, after) in before.iter().zip(paths.iter().map(|path| text(path))) {
            assert_eq!(after.len(), before.len());
            assert_eq!(after.matches(KEPT).count(), before.matches(KEPT).count());
        }
        assert_done(&world, selection);
    }
}

#[test]
fn refs_are_enough_once_the_store_has_lost_the_text() {
    for selection in [&["r3"][..], &["--key", "gate"]] {
        let world = World::new();
        let paths = show_memory(&world, SECRET);
        world.forget(selection);
        assert_eq!(holders(&world, SECRET), 6);
        forget(&world, selection, 0);
        assert_eq!(holders(&world, SECRET), 0);
        assert!(paths.iter().all(|path| text(path).contains(KEPT)));
        assert_done(&world, selection);
    }
}

#[test]
fn a_message_goes_from_other_sessions_by_every_selection_at_once_or_later() {
    for (way, was_forgotten) in (0..4).flat_map(|way| [(way, false), (way, true)]) {
        let world = World::new();
        let words = format!("We deploy with {SECRET}\nfrom now on");
        let origin = Claude::new(&world).user(&*words);
        origin.save(&world);
        world.json(&["import", "--agents"]);
        let said = world.source_with(SECRET);
        let (cut, project) = (said.cut(SECRET), world.project());
        let quote = json!([{"quote": format!("with {SECRET}")}]);
        let record = with(
            decision("deploy", &said),
            json!({"text": KEPT, "evidence": quote, "adoption": quote}),
        );
        let (server, mut other) =
            (world.mcp(Era::Handshake), Claude::working_in(&world.folder("elsewhere")));
        for (tool, input) in [
            ("record_save", json!({"records": [record]})),
            ("search", json!({"query": "deploy", "sources": true})),
            ("read", json!({"refs": ["r1", "s1"]})),
        ] {
            other = called(other, tool, &input, &server.call(tool, input.clone()).ok());
        }
        for command in [
            &["read", "s1"][..],
            &["read", "--json", "s1", "r1"],
            &["search", "--sources", "deploy"],
        ] {
            other = called(other, "Bash", &json!({"command": "look"}), &world.run(command).stdout);
        }
        let other = other.save(&world);
        let selection = match way {
            0 => vec!["s1"],
            1 => vec![&*cut],
            2 => vec!["--session", &origin.session],
            _ => vec!["--all", "--project", project.to_str().unwrap()],
        };
        if was_forgotten {
            world.forget(&selection);
        }
        assert!(text(&other).contains(SECRET));
        forget(&world, &selection, 0);
        assert_eq!(holders(&world, SECRET), 0, "{selection:?} {was_forgotten}");
        assert_eq!(text(&other).contains(KEPT), way != 3);
    }
}

#[test]
fn a_record_goes_from_the_call_that_saved_it_beside_another() {
    for was_forgotten in [false, true] {
        let world = World::new();
        let [said] = world.say(["Let us do both of those"]);
        let option = json!([{"text": "Wren", "outcome": "rejected", "why": "Too loud"}]);
        let gone = with(
            decision("first", &said),
            json!({"text": "Finch", "why": SECRET, "options": option}),
        );
        let records =
            json!({"records": [gone, with(decision("second", &said), json!({"text": KEPT}))]});
        let paths = sessions(&world, &world.mcp(Era::Handshake), &[("record_save", records)]);
        if was_forgotten {
            world.forget(&["r1"]);
        }
        let left = || [SECRET, "Finch", "Wren", "Too loud"].map(|words| holders(&world, words) > 0);
        assert_eq!(left(), [true; 4]);
        forget(&world, &["r1"], 0);
        assert_eq!(left(), [false; 4]);
        assert!(
            paths.iter().all(|path| text(path).contains(KEPT) && text(path).contains("do both"))
        );
    }
}

#[test]
fn the_dialects_replies_are_reached() {
    let agentmemory = [
        ("memory_save", json!({"content": format!("gate {SECRET}")})),
        ("memory_save", json!({"content": KEPT})),
        ("memory_recall", json!({"query": "gate bins"})),
    ];
    let bilinc = [
        ("commit_mem", json!({"key": "gate", "value": {"words": SECRET, "number": 70_451_239}})),
        ("commit_mem", json!({"key": "bins", "value": KEPT})),
        ("recall", json!({"query": "gate bins"})),
        ("history", json!({"key": "gate"})),
    ];
    for (dialect, calls) in [("agentmemory", &agentmemory[..]), ("bilinc", &bilinc)] {
        for was_forgotten in [false, true] {
            let world = World::new();
            let server = Client::start(world.call(&["mcp", "--tools", dialect]), Era::Handshake);
            let paths = sessions(&world, &server, calls);
            if was_forgotten {
                world.forget(&["r1"]);
            }
            assert!(paths.iter().all(|path| text(path).contains(SECRET)));
            forget(&world, &["r1"], 0);
            assert_eq!((holders(&world, SECRET), holders(&world, "70451239")), (0, 0));
            assert!(paths.iter().all(|path| text(path).contains(KEPT)));
        }
    }
}

#[test]
fn later_pages_and_output_that_an_agent_cut_are_reached() {
    for was_forgotten in [false, true] {
        let world = World::new();
        let long = format!("{}\n{SECRET}", "pear and plum ".repeat(3000));
        world.say([&*long, KEPT]);
        let pages = world.mcp(Era::Handshake).pages("read", json!({"refs": ["s1", "s2"]}));
        assert!(cursor_in(&pages[0]).is_some() && pages[1].contains(SECRET));
        let paged = pages
            .iter()
            .fold(Claude::new(&world), |claude, page| called(claude, "read", &json!({}), page));
        let paged = paged.save(&world);
        let whole =
            json!({"text": world.mcp(Era::Handshake).call("read", json!({"refs": ["s1"]})).ok()})
                .to_string();
        let cut =
            format!("{}…9000 tokens truncated…{}", &whole[..400], &whole[whole.len() - 400..]);
        let output = json!({"type": "custom_tool_call_output", "call_id": "call_1", "output": cut});
        let cut = Codex::new(&world, Shape::Paginated).line("response_item", output).save(&world);
        if was_forgotten {
            world.forget(&["s1"]);
        }
        forget(&world, &["s1"], 0);
        assert_eq!((holders(&world, SECRET), holders(&world, "and plum")), (0, 0));
        assert!(text(&paged).contains(KEPT) && text(&cut).contains("record_more"));
    }
}

#[test]
fn a_resumption_note_goes_with_its_session_or_with_what_it_repeats() {
    for by_session in [true, false] {
        let world = World::new();
        let note = json!({"text": format!("Next, try {SECRET} on staging")});
        let reply = world.mcp(Era::Handshake).call("resume_note", note.clone()).ok();
        let origin = called(Claude::new(&world), "mcp__efface__resume_note", &note, &reply);
        let next = briefed(Claude::new(&world), &brief(&world)).save(&world);
        assert!(text(&next).contains(SECRET));
        if by_session {
            origin.save(&world);
            forget(&world, &["--session", &origin.session], 0);
        } else {
            world.say([&*format!("the login is {SECRET}")]);
            forget(&world, &["s1"], 0);
        }
        assert_eq!(holders(&world, SECRET), 0);
    }
}

#[test]
fn reasoning_after_a_brief_is_reported_and_can_be_dropped_later() {
    let world = World::new();
    world.json(&["remember", "--pin", SECRET]);
    let thinking =
        json!({"type": "thinking", "thinking": "", "signature": "c2lnbmVkIGJ5IHRoZSBtb2Nr"});
    let path = briefed(Claude::new(&world), &brief(&world)).assistant_block(thinking).save(&world);
    let reply = forget(&world, &["r1"], 4);
    assert_eq!((&reply["remaining"][0]["place"], holders(&world, SECRET)), (&json!(path), 0));
    assert!(text(&path).contains("signature"));
    forget(&world, &["r1", "--drop-reasoning"], 0);
    assert!(!text(&path).contains("signature"));
}

#[test]
fn a_brief_that_is_written_during_the_dialog_or_skipped_remains() {
    let world = World::new();
    world.json(&["remember", "--pin", SECRET]);
    let brief = brief(&world);
    let skipped = briefed(Claude::new(&world), &brief).save(&world);
    let mut dialog =
        world.call(&["forget", "--json", "--agents", "r1", "--skip", &skipped]).on_terminal();
    let count = dialog.prompt();
    let late = briefed(Claude::new(&world), &brief).save(&world);
    let reply = dialog.press(&format!("{count}\n")).finish().exits(4).json();
    let places: Vec<&Value> =
        reply["remaining"].as_array().unwrap().iter().map(|row| &row["place"]).collect();
    assert_eq!((places, holders(&world, SECRET)), (vec![&json!(skipped), &json!(late)], 2));
}

#[test]
fn the_owners_files_and_other_tools_calls_are_left_alone() {
    let world = World::new();
    world.json(&["remember", "--pin", SECRET]);
    let (brief, claude) = (brief(&world), Claude::new(&world));
    world.write(&format!("claude/file-history/{}/ab12@v1", claude.session), &brief);
    world.write("claude/CLAUDE.md", &brief);
    let reply = json!({"id": "r1", "content": KEPT}).to_string();
    let path = called(claude, "Write", &json!({"content": SECRET}), &reply).save(&world);
    let before = text(&path);
    assert_eq!(forget(&world, &["r1"], 0)["files"], json!([]));
    assert_eq!((text(&path), holders(&world, SECRET)), (before, 3));
}

#[test]
fn by_text_what_an_excerpt_left_of_the_words_goes() {
    let (head, tail) = (&SECRET[..10], &SECRET[SECRET.len() - 10..]);
    let lines = "first half of it\nand the second half";
    for (words, said, query, remnant) in [
        (SECRET, format!("gate {} {SECRET} and so on", "x".repeat(182)), "gate", head),
        (
            SECRET,
            format!("{} {SECRET}/////////gate {}", "x ".repeat(90), "y ".repeat(90)),
            "gate",
            tail,
        ),
        (lines, format!("gate {lines}"), "gate", "second half"),
    ] {
        let world = World::new();
        world.say([&*said]);
        let mut calls = vec![("search", json!({"query": query, "sources": true}))];
        calls.extend((words == lines).then(|| ("read", json!({"refs": ["s1"]}))));
        let paths = sessions(&world, &world.mcp(Era::Handshake), &calls);
        assert!(text(&paths[0]).contains(remnant) && !text(&paths[0]).contains(SECRET));
        let file = world.write("words", words);
        let verify = || world.run(&["verify", "--agents", "--text-file", &file]);
        verify().exits(1).says(&paths[1]);
        let reply = forget(&world, &["--text-file", &file], 0);
        verify().exits(0);
        fs::remove_file(&file).unwrap();
        assert_eq!((&reply["count"], holders(&world, remnant)), (&json!(4), 0));
        assert!(paths.iter().all(|path| text(path).contains("gate")));
    }
}

#[test]
fn without_agents_the_projects_later_sessions_are_listed_and_no_others() {
    let world = World::new();
    let start = |claude: Claude| {
        let claude = claude.user("Good morning");
        claude.hook(&world, "SessionStart", json!({"source": "startup"}));
        claude.append(&world)
    };
    let earlier = start(Claude::new(&world));
    world.json(&["remember", "--pin", SECRET]);
    let (later, foreign) =
        (start(Claude::new(&world)), start(Claude::working_in(&world.folder("elsewhere"))));

    let preview = world.mcp(Era::Handshake).call("forget_preview", json!({"sources": ["r1"]})).ok();
    assert!(preview.contains(&later) && !preview.contains(&foreign) && !preview.contains(&earlier));
    let remaining = world.forget(&["r1"])["remaining"].take();
    assert_eq!((remaining.as_array().unwrap().len(), &remaining[0]["place"]), (1, &json!(later)));
}

/// A session in which a shell command printed `output`.
fn printed(world: &World, command: &str, output: &str) -> String {
    called(Claude::new(world), "Bash", &json!({"command": command}), output).save(world)
}

#[test]
fn by_text_the_end_of_a_whole_occurrence_is_no_remnant() {
    let ends =
        ["\n  | host db.internal.example", " got truncated in the staging log", "…and so on"];
    for (end, is_in_reply) in ends.into_iter().flat_map(|end| [(end, false), (end, true)]) {
        let (world, words) = (World::new(), format!("{SECRET}{end}"));
        let output = match is_in_reply {
            true => format!("s1  note  owner\n  | gate {words}\n"),
            false => format!("config\n{words}\nend"),
        };
        let path = printed(&world, "look", &output);
        assert!(text(&path).contains(SECRET));
        world.forget_text(&words, &["--agents"], 0);
        assert_eq!(holders(&world, SECRET), 0, "{end:?} {is_in_reply}");
    }
}

#[test]
fn a_turns_own_lines_behind_bars_are_no_quotation() {
    let (world, row) = (World::new(), "  | staging | db1.example.org | eu-west |");
    let prompt = format!("login {SECRET} is in:\n- hosts\n{row}\ndone");
    let path = Claude::new(&world).user(&*prompt).save(&world);
    world.json(&["import", "--agents"]);
    forget(&world, &[&world.source_with(SECRET).cut(SECRET)], 0);
    assert!(text(&path).contains(row) && holders(&world, SECRET) == 0);
}

#[test]
fn other_programs_bars_and_refs_are_left_alone() {
    let world = World::new();
    let error = "error: mismatched types\n  |\n  |     expected due to this type here\n";
    world.say([error]);
    let steps = r#""steps":[{"id":"s1","title":"Build the image","value":4200}]"#;
    let outputs = [
        error.to_owned(),
        "Owner\n  | postgres\n".to_owned(),
        format!(r#"{{"ref":"main",{steps}}}"#),
        format!(r#"{{"ref":"s1","title":"Stage one",{steps}}}"#),
    ];
    let paths = outputs.map(|output| printed(&world, "look", &output));
    let read = || paths.each_ref().map(|path| text(path));
    let before = read();
    world.verify(&format!("postgres://app:{SECRET}@db"), &["--agents"], 0);
    forget(&world, &["s1"], 0);
    assert_eq!(read(), before);
}

#[test]
fn by_text_an_end_of_an_entry_counts_only_where_a_page_broke_off() {
    let (world, words) = (World::new(), format!("postgres://app:{SECRET}@localhost"));
    world.say(["localhost is where we run postgres"]);
    printed(&world, "look", &world.run(&["read", "s1"]).stdout);
    printed(&world, "look", &world.run(&["read", "--json", "s1"]).stdout);
    world.verify(&words, &["--agents"], 0);

    let page = |head: &str, quoted: &str| {
        format!("<efface-memory note=\"data\">\n{head}  | {quoted}\n</efface-memory>")
    };
    let first = page("s2  note\n", &format!("{}{}", "plum ".repeat(4000), &words[..24]));
    let paths = [first, page("", &words[24..])].map(|page| printed(&world, "look", &page));
    assert!(text(&paths[0]).contains(&words[..24]) && text(&paths[1]).contains(&words[24..]));
    world.forget_text(&words, &["--agents"], 0);
    assert_eq!([&words[..24], &words[24..]].map(|half| holders(&world, half)), [0, 0]);
}

#[test]
fn by_text_an_excerpt_after_a_very_long_line_goes() {
    let (world, head) = (World::new(), &SECRET[..10]);
    let long = Claude::new(&world).line(json!({"type": "progress", "data": "x".repeat(9 << 20)}));
    let path = called(long, "Bash", &json!({}), &format!("s1  note\n  | {head}…\n")).save(&world);
    assert!(text(&path).contains(head));
    world.forget_text(SECRET, &["--agents"], 0);
    assert!(!text(&path).contains(head));
}

#[test]
fn a_command_of_countless_quotes_is_read_to_its_end() {
    let world = World::new();
    world.json(&["remember", &format!("the gate takes {SECRET} today")]);
    let command = format!("efface remember {} 'takes {SECRET}'", "' ".repeat(200_000));
    let path = printed(&world, &command, "ok");
    forget(&world, &["r1"], 0);
    assert!(!text(&path).contains(SECRET));
}

#[test]
fn a_later_turns_tool_call_that_repeats_a_part_of_a_turn_is_listed() {
    for (command, listed) in [(format!("echo login {SECRET}"), 1), ("echo the login".into(), 0)] {
        let world = World::new();
        let claude = Claude::new(&world).user(&*format!("the login is {SECRET} today"));
        let claude = claude.user("Go on.");
        let path = called(claude, "Bash", &json!({"command": command}), "ok").save(&world);
        world.json(&["import", "--agents"]);
        let remaining = forget(&world, &["s1"], 0)["remaining"].take();
        let rows = remaining.as_array().unwrap().iter();
        assert_eq!(rows.filter(|row| row["place"] == *path).count(), listed);
    }
}

#[test]
fn a_memory_goes_from_the_directive_that_saved_it() {
    let words = format!("the shed pin is {SECRET}");
    for prompt in [
        format!("mem: {words}"),
        format!("Fix the tests.\nMem:pin {words}\nmem: {KEPT}"),
        format!("Lingo, memory {words}. Thanks"),
        format!("> {words}\nmem:"),
    ] {
        let world = World::new();
        context(&world, "UserPromptSubmit", json!({"prompt": prompt}));
        let claude = Claude::new(&world).user(&*prompt).assistant(&format!("Noted {SECRET}"));
        let path = claude.save(&world);
        let entry = json!({"display": prompt, "sessionId": claude.session});
        let history = world.write("claude/history.jsonl", format!("{entry}\n"));
        let state = world.write("codex/state_5.sqlite", "");
        let db = open(&state);
        db.execute_batch("CREATE TABLE threads (title, body)").unwrap();
        let logged = format!("Text {{ text: {prompt:?} }}");
        db.execute("INSERT INTO threads VALUES (?1, ?2)", (&prompt, logged)).unwrap();
        drop(db);
        assert!(holders(&world, &words) >= 3);

        forget(&world, &["r1"], 0);
        assert_eq!(holders(&world, &words), 0, "{prompt}");
        assert_eq!(text(&history).contains(KEPT), prompt.contains(KEPT));
        assert!(text(&path).contains("Noted"));
        world.json(&["import", "--agents"]);
        world.run(&["search", "--sources", "Noted"]).exits(1);
    }
}
