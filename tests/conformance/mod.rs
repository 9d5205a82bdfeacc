//! What must hold for every agent. A new agent is one file here, and one entry of [`AGENTS`].

mod claude;
mod codex;
mod copilot;
mod gemini;
mod gemini_chats;
mod opencode;
mod pi;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use crate::support::decode::{files_holding, lines};
use crate::support::transcripts::TIME;
use crate::support::{CUT, Json, SECRET, Value, World, databases, files_under, json_lines};

/// A prompt and its reply.
type Turn<'a> = (&'a str, &'a str);

pub struct Agent {
    /// As the command line spells it.
    name: &'static str,
    /// Writes a session with this id as the agent would, and gives the path of the file that has it,
    /// which may be a database.
    write_session: fn(&World, &str, &[Turn]) -> String,
    /// The released origin of the first prompt of [`SESSION`]. Tombstones depend on it.
    origin: &'static str,
}

const AGENTS: &[Agent] =
    &[claude::AGENT, codex::AGENT, copilot::AGENT, gemini::AGENT, opencode::AGENT, pi::AGENT];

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

/// A transcript's text, or the rows of a database that name the session.
fn content(path: &str, session: &str) -> String {
    let bytes = fs::read(path).unwrap();
    if !bytes.starts_with(b"SQLite format 3") {
        return String::from_utf8(bytes).unwrap();
    }
    let db = databases::open(path);
    let column = |sql: &str| -> Vec<String> {
        db.prepare(sql)
            .unwrap()
            .query_map([], |row| row.get(0))
            .unwrap()
            .map(Result::unwrap)
            .collect()
    };
    assert_eq!(column("PRAGMA integrity_check"), ["ok"]);
    let rows = column("SELECT name FROM sqlite_schema WHERE type = 'table'").into_iter().flat_map(
        |table| {
            let cells = column(&format!(
                "SELECT 'quote(' || name || ')' FROM pragma_table_info('{table}')"
            ));
            column(&format!("SELECT concat_ws(' ', {}) FROM {table}", cells.join(", ")))
        },
    );
    rows.filter(|row| row.contains(session)).collect::<Vec<_>>().join("\n")
}

/// Two imported sessions of one agent: [`SESSION`], and another that must never change.
struct Scene {
    world: World,
    transcript: String,
    other_transcript: String,
    other_content: String,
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
        let other_content = content(&other_transcript, OTHER_SESSION);
        Self { world, transcript, other_transcript, other_content }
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
        assert_eq!(content(&self.other_transcript, OTHER_SESSION), self.other_content);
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
        let text = content(&self.transcript, SESSION);
        assert!(turns.iter().all(|turn| text.contains(turn.0) && text.contains(turn.1)), "{text}");
    }
}

#[test]
fn every_agent_of_the_program_is_described() {
    let refusal = World::new().run(&["setup", "nobody"]).exits(2).stderr;
    let (_, names) = refusal.split_once("expected one of: ").unwrap();
    let agents: BTreeSet<_> = names.lines().next().unwrap().split(", ").collect();
    assert_eq!(agents, AGENTS.iter().map(|agent| agent.name).collect());
}

#[test]
fn a_session_is_imported_once_with_its_authors() {
    for agent in AGENTS {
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
    for agent in AGENTS {
        let export = Scene::new(agent, &[FIRST]).world.run(&["export"]).exits(0).stdout;
        let row: Value = export.lines().find(|row| row.contains(FIRST.0)).unwrap().parse().unwrap();
        assert_eq!(row["origin"], agent.origin, "{row}");
    }
}

#[test]
fn a_private_window_stays_out_of_the_store_and_can_be_blanked() {
    for agent in AGENTS {
        let (open, close) = (("Off the record.", "Go on."), ("Back on the record.", "Welcome."));
        let scene = Scene::new(agent, &[FIRST, open, (SECRET, SECRET), close, LAST]);
        assert_eq!(scene.texts(), [FIRST.0, FIRST.1, close.1, LAST.0, LAST.1]);
        let is_stored = |words| !files_holding(&scene.world.store(), words).is_empty();
        assert!(is_stored(LAST.0) && !is_stored(SECRET));

        let selection = ["--session", SESSION, "--private-only", "--agents"];
        scene.assert_erases(|world| world.forget(&selection));
        scene.assert_transcript_keeps(&[FIRST, LAST]);
    }
}

#[test]
fn forgetting_by_text_leaves_the_words_around_it() {
    for agent in AGENTS {
        let scene = Scene::with_secret(agent);
        scene.assert_erases(|world| world.forget_text(SECRET, &["--agents"], 0));
        let (prompt, reply) = (format!("The code is {CUT}."), format!("I typed {CUT}."));
        assert_eq!(scene.texts(), [FIRST.0, FIRST.1, &prompt, &reply, LAST.0, LAST.1]);
        scene.assert_transcript_keeps(&[FIRST, ("The code is ", "I typed "), LAST]);
    }
}

#[test]
fn forgetting_a_session_takes_all_its_turns() {
    for agent in AGENTS {
        let scene = Scene::with_secret(agent);
        assert!(!scene.files_holding(FIRST.0).is_empty());
        scene.assert_erases(|world| world.forget(&["--session", SESSION, "--agents"]));
        assert!(scene.texts().is_empty() && scene.files_holding(FIRST.0).is_empty());
    }
}

#[test]
fn forgetting_a_turn_leaves_the_others() {
    for agent in AGENTS {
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
    files.map(|file| (file.clone(), fs::read(file).unwrap().escape_ascii().to_string())).collect()
}

#[test]
fn setup_can_be_repeated_and_its_removal_restores_every_file() {
    for agent in AGENTS {
        let world = World::new();
        (agent.write_session)(&world, SESSION, &[FIRST]);
        let before = contents(&world);

        let reply = world.json(&["setup", agent.name]);
        let during = contents(&world);
        // A file that has both the hooks and the server is listed once.
        let hooks = &during[&PathBuf::from(reply["files"].row("part", "hooks")["path"].text())];
        let server = (!hooks.contains("mcpServers")).then_some("server");
        for part in server.into_iter().chain(["hooks", "skill"]) {
            let path = PathBuf::from(reply["files"].row("part", part)["path"].text());
            assert!(during[&path].contains("efface"), "{path:?}");
        }
        world.json(&["setup", agent.name]);
        assert_eq!(contents(&world), during, "{}", agent.name);

        world.json(&["setup", agent.name, "--remove"]);
        assert_eq!(contents(&world), before, "{}", agent.name);
    }
}
