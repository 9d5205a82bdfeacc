//! Copilot CLI, and what is particular to its files.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;

use super::{Agent, FIRST, LAST, OTHER, OTHER_SESSION, SESSION, Turn};
use crate::support::decode::{files_holding, lines};
use crate::support::transcripts::{Claude, TIME};
use crate::support::{SECRET, Value, World, json, json_lines};

pub const AGENT: Agent = Agent {
    name: "copilot",
    write_session,
    origin: "f1f1f5e73d4baea94b2e096db01454a7872cae53ee6c28cce45aaf118de6757b",
};

const FORK: &str = "f02c0000-0000-4000-8000-000000000000";
const DATABASE: &str = "home/.copilot/session-store.db";
const HISTORY: &str = "home/.copilot/command-history-state.json";
const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, cwd TEXT, summary TEXT);
    CREATE TABLE IF NOT EXISTS turns (id INTEGER PRIMARY KEY AUTOINCREMENT,
        session_id TEXT NOT NULL REFERENCES sessions(id), user_message TEXT, assistant_response TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS search_index USING fts5(content, session_id UNINDEXED);";

fn write_session(world: &World, id: &str, turns: &[Turn]) -> String {
    turns.iter().fold(Session::new(world, id), |session, &turn| session.turn(turn)).save()
}

fn in_folder(id: &str, name: &str) -> String {
    format!("home/.copilot/session-state/{id}/{name}")
}

#[derive(Clone)]
struct Session<'a> {
    world: &'a World,
    id: String,
    events: Vec<Value>,
    /// Those that are not copied from another session.
    turns: Vec<(String, String)>,
}

impl<'a> Session<'a> {
    fn new(world: &'a World, id: &str) -> Self {
        let start = json!({"sessionId": id, "version": 1, "context": {"cwd": world.project()}});
        Self { world, id: id.to_owned(), events: Vec::new(), turns: Vec::new() }
            .event("session.start", start)
    }

    fn event(mut self, kind: &str, data: Value) -> Self {
        let id = format!("{}{:04}", &self.id[..32], self.events.len() + 1);
        let parent = self.events.last().map(|event| event["id"].clone());
        self.events.push(
            json!({"type": kind, "data": data, "id": id, "timestamp": TIME, "parentId": parent}),
        );
        self
    }

    fn prompt(self, prompt: &str) -> Self {
        let input = json!({"sessionId": self.id, "prompt": prompt});
        let framed = format!("<current_datetime>{TIME}</current_datetime>\n\n{prompt}");
        self.event("hook.start", json!({"hookType": "userPromptSubmitted", "input": input}))
            .event("user.message", json!({"content": prompt, "transformedContent": framed}))
    }

    fn turn(mut self, (prompt, reply): Turn) -> Self {
        self.turns.push((prompt.to_owned(), reply.to_owned()));
        self.prompt(prompt)
            .event("assistant.message", json!({"content": reply, "toolRequests": []}))
    }

    fn tool(self, output: &str) -> Self {
        let call = json!({"toolCallId": "call_1", "name": "bash", "arguments": {"command": "ls"}});
        self.event("assistant.message", json!({"content": "", "toolRequests": [call]})).event(
            "tool.execution_complete",
            json!({"toolCallId": "call_1", "success": true, "result": {"content": output}}),
        )
    }

    fn fork(&self) -> Self {
        let mut fork = Self { id: FORK.to_owned(), turns: Vec::new(), ..self.clone() };
        fork.events[0]["data"]["sessionId"] = FORK.into();
        let message = format!("Forked from \"{}\" ({}).", self.title(), self.id);
        fork.event("session.info", json!({"infoType": "fork", "message": message}))
    }

    fn title(&self) -> String {
        let first = self.events.iter().find(|event| event["type"] == "user.message");
        first.unwrap()["data"]["content"].as_str().unwrap().chars().take(100).collect()
    }

    fn save(&self) -> String {
        let Self { world, id, .. } = self;
        let (title, cwd) = (self.title().replace('\n', "\n\n  "), world.project());
        let workspace = format!("id: {id}\nname: '{title}'\nuser_named: false\nfork_count: 0\n");
        world.write(&in_folder(id, "workspace.yaml"), workspace);
        let db = Connection::open(world.path(DATABASE)).unwrap();
        db.execute_batch(TABLES).unwrap();
        let summary = self.turns.first().map(|turn| &turn.0);
        db.execute("INSERT INTO sessions VALUES (?, ?, ?)", (id, cwd.to_str(), summary)).unwrap();
        let earlier = fs::read_to_string(world.path(HISTORY));
        let mut history =
            earlier.map_or(json!({"commandHistory": []}), |text| text.parse().unwrap());
        for (prompt, reply) in &self.turns {
            db.execute("INSERT INTO turns VALUES (NULL, ?, ?, ?)", (id, prompt, reply)).unwrap();
            let both = format!("{prompt}\n{reply}");
            db.execute("INSERT INTO search_index VALUES (?, ?)", (both, id)).unwrap();
            history["commandHistory"].as_array_mut().unwrap().insert(0, prompt.as_str().into());
        }
        world.write(HISTORY, format!("{history:#}"));
        world.write(&in_folder(id, "events.jsonl"), json_lines(&self.events))
    }
}

fn import(world: &World) -> Value {
    world.json(&["import", "--agents"])
}

fn forget_turn(world: &World, words: &str) {
    world.forget(&[&world.source_with(words).reference, "--agents"]);
}

#[track_caller]
fn assert_nowhere(world: &World, words: &str) {
    assert_eq!(files_holding(&world.path(""), words), [] as [PathBuf; 0]);
}

fn indexed(world: &World, word: &str) -> u32 {
    let db = Connection::open(world.path(DATABASE)).unwrap();
    db.execute("INSERT INTO search_index (search_index) VALUES ('integrity-check')", []).unwrap();
    db.query_row("SELECT count(*) FROM search_index(?)", [word], |row| row.get(0)).unwrap()
}

#[test]
fn a_short_turn_leaves_the_title_the_history_and_the_index() {
    let world = World::new();
    write_session(&world, SESSION, &[("pin\nzq4471", "Got vx9902."), LAST]);
    import(&world);
    assert_eq!(indexed(&world, "zq4471"), 1);

    forget_turn(&world, "zq4471");
    forget_turn(&world, "vx9902");

    assert_nowhere(&world, "zq4471");
    assert_nowhere(&world, "vx9902");
    assert_eq!([indexed(&world, "zq4471"), indexed(&world, "figs")], [0, 1]);
    let workspace = fs::read_to_string(world.path(&in_folder(SESSION, "workspace.yaml"))).unwrap();
    let expected =
        format!("id: {SESSION}\nname: _forgotten_____\nuser_named: false\nfork_count: 0\n");
    assert_eq!(workspace, expected);
    assert!(fs::read_to_string(world.path(HISTORY)).unwrap().contains(LAST.0));
}

#[test]
fn a_forks_copies_are_one_message_and_go_together() {
    let world = World::new();
    let prompt = format!("{SECRET} opens it.{}", " Then go on.".repeat(20));
    let parent = Session::new(&world, SESSION).turn((&prompt, "Noted."));
    parent.save();
    let fork = parent.fork().turn(LAST).save();
    import(&world);
    assert_eq!(world.texts(), [&prompt, "Noted.", LAST.0, LAST.1]);
    assert_eq!(world.read(&world.source_with(LAST.0).reference)["session"], FORK);
    let before = fs::read(&fork).unwrap();

    forget_turn(&world, "opens it");

    assert_nowhere(&world, SECRET);
    assert_eq!(lines(&fork).last().unwrap()["data"]["content"], LAST.1);
    fs::write(&fork, before).unwrap();
    assert_eq!(import(&world)["added"], 0);
}

#[test]
fn forgetting_a_session_names_its_fork() {
    let world = World::new();
    let parent = Session::new(&world, SESSION).turn(FIRST);
    parent.save();
    let fork = parent.fork().turn(LAST).save();
    import(&world);
    let call = world.call(&["forget", "--json", "--session", SESSION, "--agents"]);
    let output = call.on_terminal().confirm();
    assert!(!output.status.success() && output.mentions(&fork));
    assert!(!world.path(&in_folder(SESSION, "")).exists());
}

#[test]
fn a_turn_leaves_the_requests_that_a_compaction_logs() {
    let world = World::new();
    let messages = json!([{"role": "user", "content": "<current_datetime>x</current_datetime>\n\npin zq4471"}]);
    let session = Session::new(&world, SESSION).turn(FIRST).turn(("pin zq4471", "Noted."));
    let transcript = session
        .event("model.model_call_success", json!({"requestMessages": messages.to_string()}))
        .event("model.messages_snapshot", json!({"messages": messages}))
        .event("session.compaction_complete", json!({"summaryContent": "Pears were pruned."}))
        .save();
    import(&world);
    assert_eq!(world.texts(), [FIRST.0, FIRST.1, "pin zq4471", "Noted."]);
    forget_turn(&world, "zq4471");
    assert_nowhere(&world, "zq4471");
    assert_eq!(lines(transcript).last().unwrap()["data"]["summaryContent"], "Pears were pruned.");
}

#[test]
fn sealed_reasoning_after_the_words_is_reported_until_it_is_dropped() {
    for by_text in [true, false] {
        let world = World::new();
        let sealed =
            json!({"content": "Done.", "reasoningOpaque": "rs_1", "encryptedContent": "gAAAAB"});
        let session = Session::new(&world, SESSION).event("assistant.message", sealed.clone());
        let path = session.turn((SECRET, "Noted.")).event("assistant.message", sealed).save();
        import(&world);
        let (reference, before) = (world.source_with(SECRET).reference, fs::read(&path).unwrap());
        let seals = |line: &Value| {
            ["reasoningOpaque", "encryptedContent"].map(|key| line["data"][key].clone())
        };
        if by_text {
            world.forget_text(SECRET, &["--agents"], 4);
            assert_eq!(seals(lines(&path).last().unwrap()), ["rs_1", "gAAAAB"]);
            fs::write(&path, before).unwrap();
            world.forget_text(SECRET, &["--agents", "--drop-reasoning"], 0);
        } else {
            world.forget(&[&reference, "--agents", "--drop-reasoning"]);
        }
        let lines = lines(&path);
        assert_eq!(seals(&lines[1]), ["rs_1", "gAAAAB"]);
        assert_eq!(seals(lines.last().unwrap()), ["", ""]);
        assert_eq!(lines.last().unwrap()["data"]["content"], "Done.");
    }
}

#[test]
fn its_labels_are_not_spared_in_another_agents_private_stretch() {
    let world = World::new();
    let chat = Claude::with_id(&world, SESSION).user("Off the record.");
    chat.assistant("Go on.").marked(json!({"outcome": SECRET})).save(&world);
    import(&world);
    world.forget(&["--session", SESSION, "--private-only", "--agents"]);
    assert_nowhere(&world, SECRET);
}

#[test]
fn a_private_call_goes_from_the_rows_that_name_it() {
    let world = World::new();
    let start = json!({"toolCallId": "call_9", "toolName": "bash", "arguments": {}});
    let session = Session::new(&world, SESSION).turn(FIRST).turn(("Off the record.", "Go on."));
    session.event("tool.execution_start", start).save();
    let rows = format!(
        "CREATE TABLE forge_trajectory_events (session_id, tool_call_id, event_type, output);
         INSERT INTO forge_trajectory_events VALUES
            ('{SESSION}', 'call_9', 'command', '{SECRET}'), ('{SESSION}', 'call_1', 'command', 'kept')"
    );
    let open = || rusqlite::Connection::open(world.path("home/.copilot/session-store.db")).unwrap();
    open().execute_batch(&rows).unwrap();
    import(&world);
    assert!(world.holds(SECRET));
    world.forget(&["--session", SESSION, "--private-only", "--agents"]);
    assert_nowhere(&world, SECRET);
    let left = "SELECT min(event_type) || max(output) FROM forge_trajectory_events";
    assert_eq!(open().query_row(left, [], |row| row.get::<_, String>(0)).unwrap(), "commandkept");
}

#[test]
fn a_plan_that_changed_in_a_private_window_is_pointed_out() {
    let world = World::new();
    write_session(&world, SESSION, &[FIRST, ("Off the record. Make a plan.", "Planned.")]);
    let plan = world.write(&in_folder(SESSION, "plan.md"), SECRET);
    write_session(&world, FORK, &[OTHER]);
    let other = world.write(&in_folder(FORK, "plan.md"), OTHER.0);
    import(&world);
    let reply = world.forget(&["--session", SESSION, "--private-only", "--agents"]).to_string();
    assert!(reply.contains(&plan) && !reply.contains(&other), "{reply}");
}

#[test]
fn its_default_folder_is_named_when_a_variable_moves_it() {
    let world = World::new();
    write_session(&world, SESSION, &[(SECRET, "Noted.")]);
    let moved = world.folder("home/work");
    let calls = [world.with_words(SECRET, &["verify", "--agents"]), world.call(&["agents"])];
    for call in calls {
        let reply = call.env("COPILOT_HOME", &moved).run().exits(0);
        reply.says("home/.copilot").says("COPILOT_HOME");
    }
}

#[test]
fn a_long_paste_goes_with_its_prompt() {
    let world = World::new();
    let paste = world.write(&in_folder(SESSION, "files/paste-1798.txt"), SECRET);
    let prompt =
        format!("Check <pasted_content file=\"{paste}\" size=\"39.9 KB\" lines=\"1201\" />");
    write_session(&world, SESSION, &[FIRST, (&prompt, "Checked.")]);
    import(&world);
    forget_turn(&world, "Check ");
    assert_nowhere(&world, SECRET);
}

#[test]
fn a_long_output_goes_with_the_session_the_window_or_the_project_that_names_it() {
    let selections: [&[&str]; 3] = [
        &["--session", SESSION],
        &["--session", SESSION, "--private-only"],
        &["--all", "--project", "orchard"],
    ];
    for selection in selections {
        let world = World::new();
        let own = world.write("tmp/1798-copilot-tool-output-16-a1.txt", SECRET);
        let other = world.write("tmp/1798-copilot-tool-output-16-b2.txt", OTHER.0);
        let summary = world.write(&in_folder(SESSION, "checkpoints/001-pears.md"), SECRET);
        let compaction = json!({"summaryContent": SECRET, "checkpointPath": summary});
        let session = Session::new(&world, SESSION).turn(FIRST).turn(("Off the record.", "Go on."));
        session
            .tool(&format!("Saved to: {own}"))
            .event("session.compaction_complete", compaction)
            .save();
        import(&world);

        world.forget(&[selection, &["--agents"]].concat());

        assert_nowhere(&world, SECRET);
        assert_eq!(fs::read_to_string(other).unwrap(), OTHER.0);
    }
}

#[test]
fn forgetting_a_project_leaves_another_projects_sessions() {
    let world = World::new();
    write_session(&world, SESSION, &[FIRST]);
    let mut other = Session::new(&world, OTHER_SESSION).turn(OTHER);
    other.events[0]["data"]["context"]["cwd"] = world.folder("barn").into();
    let other = other.save();
    let db = Connection::open(world.path(DATABASE)).unwrap();
    db.execute("UPDATE sessions SET cwd = ? WHERE id = ?", (world.folder("barn"), OTHER_SESSION))
        .unwrap();
    drop(db);
    import(&world);

    world.forget(&["--all", "--project", "orchard", "--agents"]);

    assert_nowhere(&world, FIRST.0);
    assert!(fs::read_to_string(other).unwrap().contains(OTHER.0));
    assert_eq!([indexed(&world, "pears"), indexed(&world, "ladder")], [0, 1]);
}

#[test]
fn only_the_owners_and_the_assistants_own_words_are_imported() {
    let world = World::new();
    let mut session = Session::new(&world, SESSION)
        .turn(FIRST)
        .tool("A listing.")
        .event("user.message", json!({"content": "A skill.", "source": "skill-pdf"}))
        .event("user.message", json!({"content": "Go on.", "isAutopilotContinuation": true}))
        .event("assistant.message", json!({"content": "A helper.", "parentToolCallId": "call_1"}))
        .event("assistant.message", json!({"content": "Another helper."}));
    session.events.last_mut().unwrap()["agentId"] = "explore-1".into();
    session.save();
    import(&world);
    assert_eq!(world.texts(), [FIRST.0, FIRST.1]);
}

#[test]
fn a_transcript_without_a_folder_is_imported_and_forgotten() {
    let world = World::new();
    let mut events = Session::new(&world, SESSION).turn(FIRST).events;
    events[0]["data"].as_object_mut().unwrap().remove("context");
    let path =
        world.write(&format!("home/.copilot/session-state/{SESSION}.jsonl"), json_lines(&events));
    world.json(&["import", &path]);
    assert_eq!(world.texts(), [FIRST.0, FIRST.1]);
    world.forget(&["--session", SESSION, "--agents"]);
    assert_nowhere(&world, FIRST.0);
}

#[test]
fn an_unknown_shape_is_named_and_loses_nothing() {
    let world = World::new();
    let session = Session::new(&world, SESSION);
    let renamed = session.clone().event("user.utterance", json!({"words": SECRET}));
    let path = world.write("renamed.jsonl", json_lines(&renamed.events));
    assert!(world.run(&["import", &path]).mentions("renamed.jsonl"));

    let path = session.turn(FIRST).event("user.message", json!({"body": SECRET})).turn(LAST).save();
    assert!(world.run(&["import", &path]).mentions("neither text nor a list"));
    assert_eq!(world.texts(), [FIRST.0, FIRST.1, LAST.0, LAST.1]);
    world.forget_text(SECRET, &["--agents"], 0);
    assert!(!fs::read_to_string(path).unwrap().contains(SECRET));
}

#[test]
fn a_running_session_is_named_until_it_ends() {
    let world = World::new();
    write_session(&world, SESSION, &[(SECRET, "Noted.")]);
    write_session(&world, OTHER_SESSION, &[OTHER]);
    import(&world);
    let lock = format!("inuse.{}.lock", std::process::id());
    world.write(&in_folder(SESSION, &format!("inuse.{}.lock", i32::MAX)), "");
    let lock = world.write(&in_folder(SESSION, &lock), "");
    let parents = format!("inuse.{}.lock", std::os::unix::process::parent_id());
    world.write(&in_folder(OTHER_SESSION, &parents), "");

    let name = format!("Copilot CLI session {SESSION} (process {})", std::process::id());
    assert_eq!(world.forget_text(SECRET, &["--agents"], 0)["running"], json!([name]));
    world.write(&in_folder(SESSION, "plan.md"), SECRET);
    fs::remove_file(lock).unwrap();
    assert_eq!(world.forget_text(SECRET, &["--agents"], 0)["running"], json!([]));
}

#[test]
fn the_hook_finds_the_transcript_and_speaks_through_the_model() {
    let world = World::new();
    let hook = |name: &str, prompt: &str| {
        let event = json!({
            "hook_event_name": name, "session_id": SESSION, "cwd": world.project(), "prompt": prompt,
        });
        world.call(&["hook", "--agent", "copilot"]).stdin(event.to_string()).run().exits(0)
    };
    let mut session = Session::new(&world, SESSION).turn(FIRST);
    session.save();
    hook("SessionEnd", "");
    session = session.turn(LAST);
    world.write(&in_folder(SESSION, "events.jsonl"), json_lines(&session.events));
    hook("Stop", "");
    assert_eq!(world.texts(), [FIRST.0, FIRST.1, LAST.0, LAST.1]);
    assert_eq!(world.read(&world.source_with(LAST.0).reference)["session"], SESSION);

    let reply = hook("UserPromptSubmit", "Off the record.").json();
    assert!(reply["additionalContext"].as_str().unwrap().contains("Tell the owner"), "{reply}");
}
