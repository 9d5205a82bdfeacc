//! What must hold for every agent. A new agent is one entry of [`AGENTS`].

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use crate::support::decode::{files_holding, lines};
use crate::support::transcripts::{Claude, Codex, Shape, TIME};
use crate::support::{CUT, Json, SECRET, Value, World, files_under, json, json_lines};

/// A prompt and its reply.
type Turn<'a> = (&'a str, &'a str);

struct Agent {
    /// As the command line spells it.
    name: &'static str,
    /// Writes a session with this id as the agent would, and gives its transcript's path.
    write_session: fn(&World, &str, &[Turn]) -> String,
    /// The released origin of the first prompt of [`SESSION`]. Tombstones depend on it.
    origin: &'static str,
}

const AGENTS: [Agent; 2] = [
    Agent {
        name: "claude",
        write_session: claude_session,
        origin: "90468f9bfe80125069701057cefae8c14cfa174c79a7f4e12f17c2382fc1ae86",
    },
    Agent {
        name: "codex",
        write_session: codex_session,
        origin: "6bfb4411e365b11e9d4f41f24a0c6e963db5a34a5fc211e15a1fd3f5b536ae2d",
    },
];

fn claude_session(world: &World, id: &str, turns: &[Turn]) -> String {
    let uuid = |line: usize| json!({"uuid": format!("{}{line:04}", &id[..32])});
    let mut session = Claude::with_id(world, id);
    for (index, (prompt, reply)) in turns.iter().enumerate() {
        session = session.user(*prompt).marked(uuid(2 * index + 1));
        session = session.assistant(reply).marked(uuid(2 * index + 2));
        let entry = json!({
            "display": prompt, "pastedContents": {}, "timestamp": said_at().as_millisecond(),
            "project": world.project(), "sessionId": id,
        });
        append(world, "claude/history.jsonl", entry);
    }
    session.save(world)
}

fn codex_session(world: &World, id: &str, turns: &[Turn]) -> String {
    let mut thread = Codex::with_id(world, Shape::Paginated, id);
    for (prompt, reply) in turns {
        thread = thread.user(prompt).assistant(reply);
        let entry = json!({"session_id": id, "ts": said_at().as_second(), "text": prompt});
        append(world, "codex/history.jsonl", entry);
    }
    thread.save(world)
}

fn said_at() -> jiff::Timestamp {
    TIME.parse().unwrap()
}

fn append(world: &World, file: &str, line: Value) {
    let earlier = fs::read_to_string(world.path(file)).unwrap_or_default();
    world.write(file, earlier + &json_lines(&[line]));
}

const SESSION: &str = "5e551011-0000-4000-8000-000000000000";
const OTHER_SESSION: &str = "07e12000-0000-4000-8000-000000000000";

const FIRST: Turn = ("Prune the pears in March.", "March it is.");
const LAST: Turn = ("Water the figs weekly.", "Weekly it is.");
const OTHER: Turn = ("Fetch the blue ladder.", "Here it is.");

/// Two imported sessions of one agent: [`SESSION`], and another that must never change.
struct Scene {
    world: World,
    transcript: String,
    other_transcript: String,
    other_bytes: Vec<u8>,
}

impl Scene {
    fn new(agent: &Agent, turns: &[Turn]) -> Self {
        // Shown if the test fails.
        println!("agent: {}", agent.name);
        let world = World::new();
        let other_transcript = (agent.write_session)(&world, OTHER_SESSION, &[OTHER]);
        world.json(&["import", "--agents"]);
        let transcript = (agent.write_session)(&world, SESSION, turns);
        world.json(&["import", "--agents"]);
        let other_bytes = fs::read(&other_transcript).unwrap();
        Self { world, transcript, other_transcript, other_bytes }
    }

    /// The secret is in the middle one of three turns.
    fn with_secret(agent: &Agent) -> Self {
        let (prompt, reply) = (format!("The code is {SECRET}."), format!("I typed {SECRET}."));
        let scene = Self::new(agent, &[FIRST, (&prompt, &reply), LAST]);
        assert!(scene.world.holds(SECRET));
        scene
    }

    fn files_holding(&self, words: &str) -> Vec<PathBuf> {
        files_holding(&self.world.path(""), words)
    }

    /// The stored texts of [`SESSION`].
    #[track_caller]
    fn texts(&self) -> Vec<String> {
        let mut texts = self.world.texts();
        let own = texts.split_off(2);
        assert_eq!(texts, [OTHER.0, OTHER.1]);
        own
    }

    /// Runs `forget`, which must remove the secret from every file and damage nothing.
    #[track_caller]
    fn assert_erases(&self, forget: impl FnOnce(&World) -> Value) {
        assert!(self.files_holding(SECRET).contains(&PathBuf::from(&self.transcript)));
        let other_copies = self.files_holding(OTHER.0);

        forget(&self.world);

        assert_eq!(self.files_holding(SECRET), [] as [PathBuf; 0]);
        assert!(!self.world.holds(SECRET));
        assert_eq!(fs::read(&self.other_transcript).unwrap(), self.other_bytes);
        assert_eq!(self.files_holding(OTHER.0), other_copies);
        for file in files_under(&self.world.path("")) {
            if file.extension().is_some_and(|extension| extension == "jsonl") {
                assert!(lines(&file).iter().all(Value::is_object), "{file:?}");
            }
        }
        assert_eq!(self.world.json(&["import", "--agents"])["added"], 0);
    }

    #[track_caller]
    fn assert_transcript_keeps(&self, turns: &[Turn]) {
        let text = fs::read_to_string(&self.transcript).unwrap();
        assert!(turns.iter().all(|turn| text.contains(turn.0) && text.contains(turn.1)), "{text}");
    }
}

#[test]
fn every_agent_of_the_program_is_described() {
    let world = World::new();
    let report = world.json(&["doctor"]);
    // `doctor` has a check for each agent, among others whose names `setup` refuses.
    let is_agent = |name: &&str| world.run(&["setup", name]).status.success();
    let agents: BTreeSet<_> =
        report["checks"].column("name").into_iter().filter(is_agent).collect();
    assert_eq!(agents, AGENTS.iter().map(|agent| agent.name).collect());
}

#[test]
fn a_session_is_imported_once_with_its_authors() {
    for agent in &AGENTS {
        let scene = Scene::new(agent, &[FIRST, LAST]);
        assert_eq!(scene.world.json(&["import", &scene.transcript])["added"], 0);
        assert_eq!(scene.texts(), [FIRST.0, FIRST.1, LAST.0, LAST.1]);
        for (text, author) in [(LAST.0, "owner"), (LAST.1, "assistant")] {
            let source = scene.world.read(&scene.world.source_with(text).reference);
            assert!(source["author"] == author && source["session"] == SESSION, "{source}");
        }
    }
}

#[test]
fn a_message_keeps_its_released_origin() {
    for agent in &AGENTS {
        let export = Scene::new(agent, &[FIRST]).world.run(&["export"]).exits(0).stdout;
        let row: Value = export.lines().find(|row| row.contains(FIRST.0)).unwrap().parse().unwrap();
        assert_eq!(row["origin"], agent.origin, "{row}");
    }
}

#[test]
fn a_private_window_stays_out_of_the_store_and_can_be_blanked() {
    for agent in &AGENTS {
        let (open, close) = (("Off the record.", "Go on."), ("Back on the record.", "Welcome."));
        let scene = Scene::new(agent, &[FIRST, open, (SECRET, SECRET), close, LAST]);
        assert_eq!(scene.texts(), [FIRST.0, FIRST.1, close.1, LAST.0, LAST.1]);
        assert!(scene.world.holds(LAST.0) && !scene.world.holds(SECRET));

        let selection = ["--session", SESSION, "--private-only", "--agents"];
        scene.assert_erases(|world| world.forget(&selection));
        scene.assert_transcript_keeps(&[FIRST, LAST]);
    }
}

#[test]
fn forgetting_by_text_leaves_the_words_around_it() {
    for agent in &AGENTS {
        let scene = Scene::with_secret(agent);
        scene.assert_erases(|world| world.forget_text(SECRET, &["--agents"], 0));
        let (prompt, reply) = (format!("The code is {CUT}."), format!("I typed {CUT}."));
        assert_eq!(scene.texts(), [FIRST.0, FIRST.1, &prompt, &reply, LAST.0, LAST.1]);
        scene.assert_transcript_keeps(&[FIRST, ("The code is ", "I typed "), LAST]);
    }
}

#[test]
fn forgetting_a_session_takes_all_its_turns() {
    for agent in &AGENTS {
        let scene = Scene::with_secret(agent);
        assert!(!scene.files_holding(FIRST.0).is_empty());
        scene.assert_erases(|world| world.forget(&["--session", SESSION, "--agents"]));
        assert!(scene.texts().is_empty() && scene.files_holding(FIRST.0).is_empty());
    }
}

#[test]
fn forgetting_a_turn_leaves_the_others() {
    for agent in &AGENTS {
        let scene = Scene::with_secret(agent);
        let [prompt, reply] = ["The code", "I typed"].map(|words| scene.world.source_with(words));
        scene.assert_erases(|world| {
            world.forget(&[&prompt.reference, &reply.reference, "--agents"])
        });
        assert_eq!(scene.texts(), [FIRST.0, FIRST.1, LAST.0, LAST.1]);
        assert!(scene.files_holding("The code is").is_empty());
        scene.assert_transcript_keeps(&[FIRST, LAST]);
    }
}

fn contents(world: &World) -> BTreeMap<PathBuf, String> {
    let files = files_under(&world.path("")).into_iter();
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

#[test]
fn setup_can_be_repeated_and_its_removal_restores_every_file() {
    for agent in &AGENTS {
        let world = World::new();
        (agent.write_session)(&world, SESSION, &[FIRST]);
        let before = contents(&world);

        let reply = world.json(&["setup", agent.name]);
        let during = contents(&world);
        for part in ["server", "hooks", "skill"] {
            let path = PathBuf::from(reply["files"].row("part", part)["path"].text());
            assert!(during[&path].contains("efface"), "{path:?}");
        }
        world.json(&["setup", agent.name]);
        assert_eq!(contents(&world), during, "{}", agent.name);

        world.json(&["setup", agent.name, "--remove"]);
        assert_eq!(contents(&world), before, "{}", agent.name);
    }
}
