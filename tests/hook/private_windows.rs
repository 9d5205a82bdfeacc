//! Private windows: what stays out of the store, what still works, and the resumption note.

use jiff::{SignedDuration, Timestamp};

use crate::support::mcp::{Client, Era};
use crate::support::records::decision;
use crate::support::transcripts::{Claude, Codex, Shape, now};
use crate::support::{Json, SECRET, Value, World, json};

#[track_caller]
fn hook(world: &World, session: &Claude, name: &str, fields: Value) -> Value {
    session.save(world);
    let output = session.hook(world, name, fields);
    if output.mentions("{") { output.json() } else { Value::Null }
}

fn submit(world: &World, session: &Claude, prompt: &str) -> Value {
    hook(world, session, "UserPromptSubmit", json!({"prompt": prompt}))
}

/// A whole turn as the agent runs it. Gives what the hook said to the prompt.
fn turn(world: &World, session: &mut Claude, prompt: &str, reply: &str) -> Value {
    let said = submit(world, session, prompt);
    *session = session.clone().user(prompt).marked(now()).assistant(reply).marked(now());
    hook(world, session, "Stop", json!({}));
    said
}

fn to_model(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["additionalContext"].text()
}

fn open(world: &World) -> usize {
    world.json(&["private", "status"])["windows"].as_array().unwrap().len()
}

#[test]
fn a_private_session_stays_out_of_a_later_import_and_another_does_not() {
    let world = World::new();
    let (mut a, mut b) = (Claude::new(&world), Claude::new(&world));
    let said = turn(&world, &mut a, "Off the record.", "Go on.");
    assert!(said["systemMessage"].text().contains("window opened"));
    turn(&world, &mut a, SECRET, SECRET);
    turn(&world, &mut b, "blue ladder", "Noted.");
    assert_eq!(world.json(&["import", "--agents"])["private"], 4);
    assert_eq!(world.texts(), ["blue ladder", "Noted."]);
    assert!(world.holds("blue ladder") && !world.holds(SECRET));

    let command = format!("efface forget --session {} --private-only --agents", a.session);
    world.run(&["private", "stop", "--session", &a.session]).says("still exists").says(&command);
    assert_eq!(open(&world), 0);
}

#[test]
fn words_around_a_stretch_are_kept_live_and_by_a_store_that_never_saw_it() {
    let (world, fresh) = (World::new(), World::new());
    let mut session = Claude::new(&world);
    turn(&world, &mut session, &format!("Use tabs. Off the record: {SECRET}"), SECRET);
    turn(&world, &mut session, "/forgetted", SECRET);
    let inner = turn(&world, &mut session, &format!("Back on the record. {SECRET}"), SECRET);
    assert!(inner["systemMessage"].text().contains("1 window still open"));
    let outer = turn(&world, &mut session, &format!("{SECRET}. Back on the record, ship"), SECRET);
    turn(&world, &mut session, "Go.", "Done.");
    assert!(outer["systemMessage"].text().contains("--private-only"));
    assert_eq!(open(&world), 0);

    fresh.json(&["import", &session.save(&world)]);
    for world in [world, fresh] {
        assert_eq!(world.texts(), ["Use tabs.", "ship", "Go.", "Done."]);
        assert!(world.holds("Use tabs") && !world.holds(SECRET));
    }
}

#[test]
fn every_shape_of_rollout_has_stretches() {
    for shape in [Shape::Old, Shape::Legacy, Shape::Paginated, Shape::ItemsOnly] {
        let world = World::new();
        let rollout = Codex::new(&world, shape).user("One. Don’t remember this.").assistant(SECRET);
        world.json(&["import", &rollout.user("back on the record").assistant("Two.").save(&world)]);
        assert_eq!(world.texts(), ["One.", "Two."], "{shape:?}");
    }
}

#[test]
fn a_prompt_counts_once_however_often_it_is_delivered() {
    let world = World::new();
    let mut session = Claude::new(&world);
    for (prompt, depth) in [
        ("off the record", 1),
        ("off the record", 2),
        ("back on the record", 1),
        ("back on the record", 0),
    ] {
        for is_written in [false, false, true, true] {
            let seen = if is_written {
                session.clone().user(prompt).marked(now())
            } else {
                session.clone()
            };
            submit(&world, &seen, prompt);
            assert_eq!(open(&world), depth, "{prompt}");
        }
        session = session.user(prompt).marked(now()).assistant("Yes.").marked(now());
        hook(&world, &session, "Stop", json!({}));
        assert_eq!(open(&world), depth);
    }
    assert_eq!(world.texts(), ["Yes."]);
}

#[test]
fn subagents_new_files_and_forks_are_inside_the_window() {
    let world = World::new();
    let mut session = Claude::new(&world);
    let mut elsewhere = session.clone();
    turn(&world, &mut session, "Use tabs. Off the record.", "Go on.");
    elsewhere =
        elsewhere.assistant(SECRET).marked(now()).user(SECRET).marked(json!({"timestamp": null}));
    let header = json!({"type": "session_meta", "payload": {"id": "child", "parent_thread_id": session.session}});
    let mut reply = now();
    reply["type"] = json!("event_msg");
    reply["payload"] = json!({"type": "agent_message", "message": SECRET});
    let files = [
        world.write("agent-1.jsonl", elsewhere.text()),
        world.write("child.jsonl", format!("{header}\n{reply}\n")),
    ];
    assert_eq!(world.json(&["import", &files[0], &files[1]])["private"], 3);

    let mut fork = session.clone();
    fork.session = Claude::new(&world).session;
    turn(&world, &mut session, "Back on the record.", "Fine.");
    hook(&world, &fork, "SessionStart", json!({"source": "fork"}));
    assert_eq!(world.json(&["private", "status"])["windows"][0]["session"], fork.session);
    turn(&world, &mut fork, SECRET, SECRET);
    assert_eq!(world.texts(), ["Use tabs.", "Fine."]);
}

#[test]
fn a_command_line_window_is_a_stretch_of_time_and_nests() {
    let world = World::new();
    assert_eq!(world.json(&["private", "stop"])["closed"], 0);
    let mut session = Claude::new(&world).user("Captured late.").marked(now());
    world.json(&["private", "start"]);
    world.json(&["private", "start"]);
    world.run(&["private", "stop"]).says("over the whole store").never_says("--private-only");
    turn(&world, &mut session, SECRET, SECRET);
    let unseen = Claude::new(&world).user(SECRET).marked(json!({"timestamp": null}));
    unseen.assistant(SECRET).marked(now()).save(&world);
    assert!(world.texts().is_empty());
    for command in ["status", "doctor", "brief"] {
        world.run(&[command]).says("private window");
    }
    world.run(&["private", "stop"]).says(&format!("--session {} --private-only", session.session));
    assert_eq!(world.json(&["private", "stop"])["closed"], 0);
    turn(&world, &mut session, "After.", "Yes.");
    assert_eq!(world.json(&["import", "--agents"])["private"], 4);
    assert_eq!(world.texts(), ["Captured late.", "After.", "Yes."]);

    let restored = World::new();
    restored.call(&["import", "-"]).stdin(world.run(&["export"]).stdout).run().exits(0);
    assert_eq!(restored.json(&["import", &session.save(&world)])["private"], 2);
}

#[test]
fn inside_a_window_writes_succeed_and_keep_nothing_and_the_rest_works() {
    let world = World::new();
    let [said] = world.say(["Invoices go out on Fridays."]);
    world.json(&["remember", "Staging is on port 5433", "--key", "port"]);
    let records = world.write("r.json", json!({"records": [decision(SECRET, &said)]}).to_string());
    let lines = world.write("l.jsonl", json!({"id": "1", "text": SECRET}).to_string());
    world.json(&["private", "start"]);
    for write in [
        &["remember", SECRET][..],
        &["revise", "port", SECRET],
        &["record", &records],
        &["import", &lines],
        &["harvest", "7"],
        &["excerpt", "notes.txt:1-2"],
        &["checkpoint", "create", SECRET],
    ] {
        assert_eq!(world.json(write)["kept"], false, "{}", write[0]);
        world.run(write).exits(0).says("Nothing was kept");
    }
    let directive = submit(&world, &Claude::new(&world), &format!("mem: {SECRET}"));
    assert!(to_model(&directive).contains("Nothing was kept"));
    let reply = world.mcp(Era::Handshake).call("remember", json!({"text": SECRET})).ok();
    assert!(reply.contains("Nothing was kept"));
    for (dialect, tool, arguments) in [
        ("agentmemory", "memory_save", json!({"content": SECRET})),
        ("bilinc", "commit_mem", json!({"key": "k", "value": SECRET})),
    ] {
        let client = Client::start(world.call(&["mcp", "--tools", dialect]), Era::Handshake);
        let reply: Value = serde_json::from_str(&client.call(tool, arguments).ok()).unwrap();
        assert_eq!((&reply["success"], &reply["kept"]), (&json!(true), &json!(false)));
    }
    world.run(&["search", "staging"]).says("5433");
    assert_eq!(world.json(&["retire", "port", "--reason", SECRET])["outcome"], "retired");
    world.forget(&["s1"]);
    assert!(world.holds("5433") && !world.holds(SECRET) && !world.holds("Fridays"));
}

#[test]
fn a_session_window_mutes_tools_only_while_that_session_is_the_one_at_work() {
    let world = World::new();
    let (mut private, other) = (Claude::new(&world), Claude::new(&world));
    let said =
        turn(&world, &mut private, &format!("mem: one\nOff the record.\nmem: {SECRET}"), "Yes.");
    assert!(to_model(&said).contains("durably") && to_model(&said).contains("Nothing was kept"));
    let client = world.mcp(Era::Handshake);
    client.call("remember", json!({"text": SECRET})).ok();
    submit(&world, &other, "Hello.");
    client.call("remember", json!({"text": "two"})).ok();
    world
        .call(&["remember", SECRET])
        .env("CLAUDE_CODE_SESSION_ID", &private.session)
        .run()
        .exits(0);
    submit(&world, &private, &format!("mem: {SECRET}"));
    client.call("remember", json!({"text": SECRET})).ok();
    world.json(&["remember", "three"]);
    assert_eq!(world.texts(), ["one", "two", "three"]);
}

#[test]
fn forget_this_hands_over_the_flow_and_opens_nothing() {
    let world = World::new();
    assert!(
        to_model(&submit(&world, &Claude::new(&world), "Forget this.")).contains("forget_apply")
    );
    assert_eq!(open(&world), 0);
}

#[test]
fn the_owner_is_told_when_a_window_could_not_be_stored() {
    let world = World::new();
    world.json(&["status"]);
    let (writer, mut session) =
        (crate::support::databases::open(world.database()), Claude::new(&world));
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let said = submit(&world, &session, "Off the record.");
    assert!(said["systemMessage"].text().contains("could not store"));
    drop(writer);
    session = session.user("Off the record.").assistant(SECRET);
    hook(&world, &session, "Stop", json!({}));
    assert_eq!((open(&world), world.holds(SECRET)), (1, false));
}

#[test]
fn a_note_is_handed_over_once_and_then_gone_from_the_bytes() {
    let world = World::new();
    let session = Claude::new(&world);
    let start = |source: &str| hook(&world, &session, "SessionStart", json!({"source": source}));
    world.run(&["private", "start", "--note", &"long ".repeat(500)]).exits(2);
    assert_eq!(open(&world), 0);
    world.json(&["private", "start", "--note", "the earlier plan"]);
    assert!(world.holds("the earlier plan"));
    let text = format!("next the retry tests <private>{SECRET}</private>");
    world.mcp(Era::Handshake).call("resume_note", json!({"text": text})).ok();
    world.json(&["private", "stop"]);
    assert!(!world.holds("the earlier plan") && !world.holds(SECRET));

    world.run(&["brief"]).never_says("retry tests");
    assert!(!to_model(&start("compact")).contains("retry tests") && world.holds("retry tests"));
    assert!(to_model(&start("startup")).contains("retry tests"));
    assert!(!world.holds("retry tests") && !to_model(&start("startup")).contains("retry tests"));
}

#[test]
fn a_fork_does_not_bring_a_window_back_under_new_dates() {
    let world = World::new();
    let thread = || {
        let date = format!("{:012x}", Timestamp::now().as_millisecond());
        format!("{}-{}-7000-8000-000000000001", &date[..8], &date[8..])
    };
    let old = thread();
    world.json(&["private", "start"]);
    now();
    world.json(&["private", "stop"]);
    now();
    let young = thread();
    let fork = |id: &str, ancestors: &[&str], copied: &str| {
        let at = Timestamp::now();
        let line = |seconds, kind: &str, payload: Value| {
            let at = (at + SignedDuration::from_secs(seconds)).to_string();
            format!("{}\n", json!({"timestamp": at, "type": kind, "payload": payload}))
        };
        let header = |from| line(0, "session_meta", json!({"id": id, "forked_from_id": from}));
        let said = |seconds, text| {
            line(seconds, "event_msg", json!({"type": "user_message", "message": text}))
        };
        let text =
            ancestors.iter().map(header).collect::<String>() + &said(0, copied) + &said(60, id);
        world.json(&["import", &world.write(&format!("{id}.jsonl"), text)]);
    };
    fork("child", &[&old], SECRET);
    fork("grandchild", &[&young, &old], SECRET);
    fork("unrelated", &[&young], "blue ladder");
    assert_eq!(world.texts().len(), 4);
    assert!(world.holds("blue ladder") && world.holds("grandchild") && !world.holds(SECRET));
}
