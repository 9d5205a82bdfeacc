//! Forgetting a ref, a session or a project reaches each reply and call that showed it.

use super::{KEPT, brief, briefed, called, context, forget, printed, sessions, text};
use crate::support::databases::open;
use crate::support::decode::holders;
use crate::support::mcp::{Client, Era, cursor_in};
use crate::support::records::{decision, with};
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{SECRET, World, json};

/// With no terminal, so it fails if there is anything to ask.
#[track_caller]
fn assert_done(world: &World, args: &[&str]) {
    assert_eq!(world.json(&[&["forget", "--agents"], args].concat())["count"], 0);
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
fn a_command_of_countless_quotes_is_read_to_its_end() {
    let world = World::new();
    world.json(&["remember", &format!("the gate takes {SECRET} today")]);
    let command = format!("efface remember {} 'takes {SECRET}'", "' ".repeat(200_000));
    let path = printed(&world, &command, "ok");
    assert!(text(&path).contains(SECRET));
    forget(&world, &["r1"], 0);
    assert!(!text(&path).contains(SECRET));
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
