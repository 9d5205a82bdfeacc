//! A session that follows another: whether it is off the record, and whether it gets the brief again.

use rusqlite::Connection;

use crate::support::records::with;
use crate::support::transcripts::{Claude, now};
use crate::support::{Json, SECRET, Value, World, json, json_lines};

const INHERITED: &str = "off the record, as the one before it was";
const STORED: &str = "what you say in this session is stored";

/// A session of either agent, whose hooks run in the order in which the agent runs them.
struct Session<'a> {
    world: &'a World,
    id: String,
    is_codex: bool,
    lines: Vec<Value>,
}

impl<'a> Session<'a> {
    fn claude(world: &'a World) -> Self {
        Self { world, id: Claude::new(world).session, is_codex: false, lines: Vec::new() }
    }

    fn codex(world: &'a World, header: Value) -> Self {
        let mut session = Self { is_codex: true, ..Self::claude(world) };
        let usual = json!({"id": session.id, "cwd": world.project(), "source": "vscode"});
        session.add(json!({"type": "session_meta", "payload": with(usual, header)}));
        session
    }

    fn add(&mut self, line: Value) {
        self.lines.push(with(line, now()));
    }

    fn say(&mut self, role: &str, text: &str) {
        let message = json!({"type": "message", "role": role, "content": [{"text": text}]});
        self.add(match (self.is_codex, role) {
            (true, _) => json!({"type": "response_item", "payload": message}),
            (false, "developer") => json!({
                "type": "attachment", "sessionId": self.id,
                "attachment": {"type": "hook_additional_context", "content": [text]},
            }),
            (false, _) => json!({"type": role, "sessionId": self.id, "message": message}),
        });
    }

    /// Gives what the owner is told, and what the model is.
    fn hook(&mut self, name: &str, fields: Value) -> (String, String) {
        let path = self.world.write(&format!("chats/{}.jsonl", self.id), json_lines(&self.lines));
        let event =
            json!({"hook_event_name": name, "session_id": self.id, "transcript_path": path});
        let output = self.world.call(&["hook"]).stdin(with(event, fields).to_string()).run();
        let reply = if output.mentions("{") { output.exits(0).json() } else { Value::Null };
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let context = text(&reply["hookSpecificOutput"]["additionalContext"]);
        if !context.is_empty() {
            self.say("developer", &context);
        }
        (text(&reply["systemMessage"]), context)
    }

    fn start(&mut self, source: &str) -> String {
        self.hook("SessionStart", json!({"source": source})).0
    }

    fn brief(&mut self, source: &str) -> String {
        self.hook("SessionStart", json!({"source": source})).1
    }

    fn turn(&mut self, prompt: &str) -> String {
        let (told, _) = self.hook("UserPromptSubmit", json!({"prompt": prompt}));
        self.say("user", prompt);
        self.say("assistant", "Fine.");
        self.hook("Stop", json!({}));
        told
    }

    fn off_the_record(mut self) -> Self {
        self.start("startup");
        self.turn("Off the record.");
        self
    }
}

fn prompts(world: &World) -> Vec<String> {
    world.json(&["import", world.path("chats").to_str().unwrap()]);
    world.texts().into_iter().filter(|text| text != "Fine.").collect()
}

#[test]
fn clear_carries_the_window_of_its_own_terminal_and_of_no_other() {
    let world = World::new();
    let (mut private, mut public) =
        (Session::claude(&world).off_the_record(), Session::claude(&world));
    public.turn("Use tabs.");
    for _ in 0..2 {
        private.hook("SessionEnd", json!({"reason": "clear"}));
        private = Session::claude(&world);
        assert!(private.start("clear").contains(INHERITED));
        assert_eq!(private.turn(SECRET), "");
    }
    public.hook("SessionEnd", json!({"reason": "clear"}));
    let mut public = Session::claude(&world);
    assert!(public.start("clear").contains(STORED));
    public.turn("Ship it.");
    assert_eq!(prompts(&world), ["Use tabs.", "Ship it."]);
    assert!(world.holds("Ship it.") && !world.holds(SECRET));
}

#[test]
fn codex_carries_the_window_since_its_first_prompt_is_already_sent() {
    for source in ["startup", "clear", "resume", "fork"] {
        let world = World::new();
        let first = Session::codex(&world, json!({})).off_the_record();
        let parent = (source == "fork").then_some(&first.id);
        let mut next = Session::codex(&world, json!({"forked_from_id": parent}));
        assert!(next.start(source).contains(INHERITED), "{source}");
        next.turn(SECRET);
        assert!(next.turn(&format!("{SECRET}. Back on the record.")).contains("begin a prompt"));
        assert!(next.turn("Back on the record.").contains("None is open now"));
        next.turn("Ship it.");
        assert_eq!(prompts(&world).last().unwrap(), "Ship it.");
        assert!(world.holds("Ship it.") && !world.holds(SECRET), "{source}");
    }
}

#[test]
fn a_fork_goes_by_its_parent_and_not_by_the_latest_prompt() {
    let world = World::new();
    let (private, mut public) =
        (Session::codex(&world, json!({})).off_the_record(), Session::codex(&world, json!({})));
    let fork = |parent: &Session| Session::codex(&world, json!({"forked_from_id": parent.id}));
    assert!(public.turn("Use tabs.").contains(STORED));
    assert!(fork(&private).start("fork").contains(INHERITED));
    let mut second = fork(&public);
    assert!((second.start("fork") + &second.turn("Ship it.")).contains(STORED));
    assert_eq!(prompts(&world), ["Use tabs.", "Ship it."]);
}

#[test]
fn a_session_that_inherits_nothing_says_so() {
    let world = World::new();
    Session::claude(&world).off_the_record();
    for source in ["startup", "resume"] {
        assert!(Session::claude(&world).start(source).contains(STORED));
    }
    let mut codex = Session::codex(&world, json!({}));
    assert!((codex.start("startup") + &codex.turn("One.")).contains(STORED));
    assert_eq!(codex.turn("Two."), "");
    assert!(Session::codex(&world, json!({})).start("startup").contains(STORED));

    codex.turn("Off the record.");
    let mut script = Session::codex(&world, json!({"source": "exec"}));
    script.start("startup");
    script.turn("Three.");
    assert_eq!(prompts(&world), ["One.", "Two.", "Three."]);
}

#[test]
fn phrases_in_an_inherited_window_are_reported_as_capture_takes_them() {
    let world = World::new();
    Session::claude(&world).off_the_record();
    let mut next = Session::claude(&world);
    next.start("clear");
    let told = next.turn(&format!("Off the record: {SECRET}. Back on the record."));
    assert!(told.contains("None is open now"), "{told}");
    next.turn("Ship it.");
    assert_eq!(prompts(&world), ["Ship it."]);
}

#[test]
fn a_fork_whose_transcript_comes_later_inherits_too() {
    let world = World::new();
    let mut public = Session::claude(&world).off_the_record();
    public.turn("Back on the record.");
    Session::claude(&world).off_the_record();
    let mut fork = Session::claude(&world);
    assert!(fork.start("fork").contains(INHERITED));
    fork.lines =
        public.lines.iter().map(|l| with(l.clone(), json!({"sessionId": fork.id}))).collect();
    assert!(fork.turn(&format!("{SECRET}. Back on the record.")).contains("begin a prompt"));
    assert!(fork.turn("Back on the record.").contains("window closed"));
    fork.turn("Ship it.");
    assert!(world.holds("Ship it.") && !world.holds(SECRET));
}

#[test]
fn a_window_that_cannot_be_carried_over_is_reported() {
    let world = World::new();
    Session::claude(&world).off_the_record();
    let writer = Connection::open(world.database()).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(Session::claude(&world).start("clear").contains("could not carry"));
    drop(writer);
    world.write("store/efface.db", "not a database");
    assert!(Session::claude(&world).start("clear").contains("could not carry"));
}

#[test]
fn a_resumed_session_gets_the_brief_only_if_it_lacks_the_current_one() {
    for is_codex in [false, true] {
        let world = World::new();
        let mut session =
            if is_codex { Session::codex(&world, json!({})) } else { Session::claude(&world) };
        world.json(&["remember", "Use \"tabs\"", "--pin"]);
        session.say("assistant", &world.run(&["brief"]).stdout);
        assert!(session.brief("resume").contains("tabs"), "only quoted");
        assert_eq!(session.brief("resume"), "");

        let later = world.json(&["remember", "Ship on Mondays", "--pin"]);
        assert!(session.brief("resume").contains("Mondays"), "out of date");
        world.json(&["retire", later["ref"].text(), "--reason", "moved"]);
        assert!(session.brief("resume").contains("tabs"), "not the latest");

        let blank = |line: &Value| line.to_string().replace("tabs", "____").parse().unwrap();
        session.lines = session.lines.iter().map(blank).collect();
        assert!(session.brief("resume").contains("tabs"), "blanked");

        session.add(match is_codex {
            true => json!({"type": "compacted", "payload": {}}),
            false => json!({"type": "system", "subtype": "compact_boundary"}),
        });
        assert!(session.brief("resume").contains("tabs"), "compacted");

        world.json(&["private", "note", "Next: the retry tests"]);
        let context = session.brief("resume");
        assert!(context.contains("retry tests") && !context.contains("tabs"), "{context}");
    }
}

#[test]
fn a_codex_fork_has_the_brief_that_its_parent_had_by_then() {
    let world = World::new();
    let mut parent = Session::codex(&world, json!({}));
    let before = json_lines(&parent.lines).len();
    parent.start("startup");
    parent.turn("Use tabs.");
    for (offset, is_given) in [(before, true), (json_lines(&parent.lines).len(), false)] {
        let base =
            json!({"forked_from_id": parent.id, "history_base": {"end_byte_offset": offset}});
        assert_eq!(Session::codex(&world, base).brief("fork").contains("memory"), is_given);
    }
}
