//! Codex's debug log, in which its TUI keeps every reply as the pieces that were streamed.

use std::cell::Cell;
use std::fs;

use rusqlite::{Connection, params};

use crate::support::databases::open;
use crate::support::transcripts::{Codex, Shape, TIME};
use crate::support::{Json, SECRET, World, json};

const PIECE: &str = "codex_tui::markdown_stream";
const OTHER: &str = "Another window talks about pruning the pear trees in March.";

/// The database stays open, as it does in the server.
struct Log {
    path: String,
    db: Connection,
    /// In nanoseconds since 1970.
    clock: Cell<i64>,
}

impl Log {
    fn new(world: &World) -> Self {
        let path = world.write("codex/logs_2.sqlite", "");
        let db = open(&path);
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA secure_delete = OFF; PRAGMA synchronous = OFF;
             CREATE TABLE logs (id INTEGER PRIMARY KEY AUTOINCREMENT, ts INTEGER, ts_nanos INTEGER,
                level TEXT, target TEXT, feedback_log_body TEXT, module_path TEXT, file TEXT,
                line INTEGER, thread_id TEXT, process_uuid TEXT, estimated_bytes INTEGER)",
        )
        .unwrap();
        let start = TIME.parse::<jiff::Timestamp>().unwrap().as_nanosecond() as i64;
        Self { path, db, clock: Cell::new(start) }
    }

    fn row(&self, pid: u32, target: &str, thread: Option<&str>, body: &str) {
        let now = self.clock.replace(self.clock.get() + 1_700_003);
        let process = format!("pid:{pid}:244642e2-ed72-45e8-a57a-9d89a53e9a61");
        let sql = "INSERT INTO logs VALUES
            (NULL, ?1, ?2, 'TRACE', ?3, ?4, ?3, 'tui/src/stream.rs', 78, ?5, ?6, 105)";
        let second = 1_000_000_000;
        let values = params![now / second, now % second, target, body, thread, process];
        self.db.execute(sql, values).unwrap();
    }

    /// Several processes stream at once, three characters to a piece.
    fn stream(&self, replies: &[(u32, &str)]) {
        let longest = replies.iter().map(|(_, text)| text.chars().count()).max().unwrap();
        for at in (0..longest).step_by(3) {
            for (pid, text) in replies {
                let piece: String = text.chars().skip(at).take(3).collect();
                if !piece.is_empty() {
                    self.row(*pid, PIECE, None, &format!("push_delta: {piece:?}"));
                }
            }
        }
        for (pid, _) in replies {
            self.row(*pid, "codex_tui::app::agent_message_consolidation", None, "Consolidate");
        }
    }

    /// What the rows of one process spell, with their escapes.
    fn text(&self, pid: u32) -> String {
        let sql = "SELECT ifnull(group_concat(
                substr(feedback_log_body, 14, length(feedback_log_body) - 14), '' ORDER BY id), '')
            FROM logs WHERE target = ?1 AND process_uuid GLOB 'pid:' || ?2 || ':*'";
        self.db.query_row(sql, params![PIECE, pid], |row| row.get(0)).unwrap()
    }

    /// Another process reads the files: closing them here would drop the connection's locks.
    fn has_bytes(&self, text: &str) -> bool {
        let files = [self.path.clone(), format!("{}-wal", self.path)];
        let mut grep = std::process::Command::new("grep");
        grep.args(["-qsaF", "--", text]).args(files).status().unwrap().success()
    }

    /// How many pieces of a reply that began with `text` are in the bytes.
    fn pieces_of(&self, text: &str) -> usize {
        let characters: Vec<char> = text.chars().collect();
        let pieces = characters.chunks_exact(3).map(String::from_iter);
        pieces.filter(|piece| self.has_bytes(&format!("push_delta: {piece:?}"))).count()
    }
}

#[test]
fn words_across_pieces_are_found_and_removed() {
    for words in [SECRET, "q\"x\\7\tze\u{301}\u{200b}'k\n日本語-93"] {
        let world = World::new();
        let log = Log::new(&world);
        log.stream(&[(1, &format!("{words}   and so much for that.")), (2, OTHER)]);
        assert!(log.pieces_of(words) >= 5 && !log.has_bytes(words.lines().next().unwrap()));

        let found = &world.verify(words, &["--agents"], 1)["found"];
        assert_eq!(*found, json!([{"place": log.path, "matches": 1}]));
        assert_eq!(world.preview_text(words, &["--agents"])["files"].column("path"), [&log.path]);
        world.forget_text(words, &["--agents"], 0);
        assert_eq!(log.pieces_of(words), 0);
        assert_eq!((log.text(1).trim(), &*log.text(2)), ("and so much for that.", OTHER));
        world.verify(words, &["--agents"], 0);
    }
}

#[test]
fn pieces_that_codex_has_pruned_are_found_and_cleared() {
    for (last_pruned, is_checkpointed) in [(6, false), (6, true), (900, false), (900, true)] {
        let world = World::new();
        let log = Log::new(&world);
        log.stream(&[(1, SECRET), (2, &OTHER.repeat(5))]);
        let prune = "DELETE FROM logs WHERE id <= ?1 AND process_uuid GLOB 'pid:1:*'";
        log.db.execute(prune, [last_pruned]).unwrap();
        if is_checkpointed {
            log.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        }
        assert!(!log.text(1).contains(&SECRET[..6]) && log.pieces_of(SECRET) >= 5);

        assert_eq!(world.verify(SECRET, &["--agents"], 1)["found"].column("place"), [&log.path]);
        world.forget_text(SECRET, &["--agents"], 0);
        assert_eq!((log.pieces_of(SECRET), log.text(2)), (0, OTHER.repeat(5)));
    }
}

#[test]
fn leaks_lists_a_key_in_pieces_once() {
    let world = World::new();
    let key = ["gh", "p_", "Zq9x7LkW3mPa8Rt2Vb5Nc1Yd4Hf6Jg0Ks2Xe"].concat();
    let log = Log::new(&world);
    for reply in ["Done", &key, "Anything else?"] {
        log.stream(&[(1, reply)]);
    }
    let reply = world.run(&["leaks", "--json", "--agents"]).never_says(&key).json();
    assert_eq!(reply["secrets"].items().len(), 1, "{reply}");
    assert_eq!(reply["secrets"][0]["places"], json!([{"place": log.path, "matches": 1}]));
}

#[test]
fn every_selection_takes_the_pieces_of_its_replies() {
    let reply = format!("{SECRET} is the login,\n\nas you \"said\".");
    for selection in
        ["s2", "s2:0-8", "--session ID", "--session ID --private-only", "--all --project ."]
    {
        let world = World::new();
        let is_private = selection.contains("private");
        let prompt = if is_private { "Off the record: which login?" } else { "Which login?" };
        let rollout = Codex::new(&world, Shape::Legacy).user(prompt).assistant(&reply);
        rollout.save(&world);
        world.json(&["import", "--agents"]);
        let log = Log::new(&world);
        log.clock.set(log.clock.get() - 5_000_000_000);
        log.stream(&[(1, "An earlier thread.")]);
        log.clock.set(log.clock.get() + 5_000_000_000);
        log.stream(&[(1, &reply), (2, OTHER)]);
        assert!(log.pieces_of(SECRET) >= 5);

        let args = format!("--agents {}", selection.replace("ID", &rollout.thread));
        let receipt = world.forget(&args.split(' ').collect::<Vec<_>>());
        assert!(receipt["files"].column("path").contains(&&*log.path), "{selection}: {receipt}");
        assert_eq!((&*log.text(1), &*log.text(2)), ("An earlier thread.", OTHER), "{selection}");
        assert_eq!(log.pieces_of(SECRET), 0, "{selection}");
    }
}

#[test]
fn short_pruned_and_interrupted_replies_go_with_their_session() {
    let world = World::new();
    let long = "A long reply that ends in Xq7-Zk4";
    let rollout = Codex::new(&world, Shape::Legacy).user("Go.").assistant(long).assistant("Yes.");
    let rollout = rollout.line("event_msg", json!({"type": "turn_aborted"}));
    rollout.save(&world);
    let log = Log::new(&world);
    log.stream(&[(1, "In no transcript, as it was cut sh")]);
    log.clock.set(log.clock.get() + 5_000_000_000);
    log.stream(&[(2, "Xq7-Zk4"), (3, "Yes."), (4, "Oh Yes. Pears.")]);

    world.forget(&["--agents", "--session", &rollout.thread]);
    assert_eq!([1, 2, 3, 4].map(|pid| log.text(pid)), ["", "", "", "Oh Yes. Pears."]);
}

#[test]
fn a_reply_that_lies_only_in_deleted_rows_goes_with_its_ref() {
    let world = World::new();
    Codex::new(&world, Shape::Legacy).user("Which?").assistant(SECRET).save(&world);
    world.json(&["import", "--agents"]);
    let log = Log::new(&world);
    log.stream(&[(1, SECRET)]);
    log.db.execute_batch("DELETE FROM logs").unwrap();
    assert!(log.pieces_of(SECRET) >= 5);
    world.forget(&["--agents", "s2"]);
    assert_eq!(log.pieces_of(SECRET), 0);
}

#[test]
fn a_project_leaves_no_mention_of_its_folder() {
    let world = World::new();
    Codex::new(&world, Shape::Legacy).user("Hello.").save(&world);
    let (project, log) = (world.folder("orchard"), Log::new(&world));
    let neighbour = format!("turn{{cwd={}}}: request", world.folder("orchard-2"));
    // The thread that makes a title has no rollout.
    let title = Some("01a2b750-8ab1-78d2-8c0a-ceea35f6d5dc");
    log.row(1, "codex_core", title, &format!("turn{{model=m cwd={project}}}: request"));
    log.row(1, "codex_core", None, &format!("loading Some({project:?})"));
    log.row(1, "codex_core", None, &neighbour);
    let mentions = || ["}", "\""].map(|end| log.has_bytes(&format!("{project}{end}")));
    assert_eq!(mentions(), [true; 2]);

    world.forget(&["--agents", "--all", "--project", "."]);
    assert_eq!(mentions(), [false; 2]);
    assert!(log.has_bytes(&neighbour));
}

#[test]
fn a_private_message_to_a_subagent_goes_from_the_log() {
    let world = World::new();
    let arguments = json!({"message": SECRET}).to_string();
    let call = json!({"type": "function_call", "name": "spawn_agent", "call_id": "call_7", "arguments": arguments});
    let rollout = Codex::new(&world, Shape::Legacy).user("Off the record: delegate it.");
    let rollout = rollout.line("response_item", call);
    rollout.save(&world);
    let log = Log::new(&world);
    for (id, message) in [("call_7", SECRET), ("call_70", OTHER)] {
        let body = format!("tool{{call_id={id:?}}}: agent communication content={message:?}");
        log.row(1, "codex_otel.agent_communication", Some(&rollout.thread), &body);
    }
    assert!(log.has_bytes(SECRET));
    world.forget(&["--agents", "--session", &rollout.thread, "--private-only"]);
    assert!(!log.has_bytes(SECRET) && log.has_bytes(OTHER));
}

#[test]
fn what_a_sweep_left_of_a_reply_goes_with_its_session() {
    let world = World::new();
    let reply = format!("The login is {SECRET}, I think.");
    let rollout = Codex::new(&world, Shape::Legacy).user("Which?").assistant(&reply);
    rollout.save(&world);
    let log = Log::new(&world);
    for text in [OTHER, &reply] {
        log.stream(&[(1, text)]);
    }
    world.forget_text(SECRET, &["--agents"], 0);
    assert!(log.text(1).contains("The login"));
    world.forget(&["--agents", "--session", &rollout.thread]);
    assert_eq!(log.text(1), OTHER);
}

#[test]
fn an_interrupted_reply_goes_only_with_its_own_prompt() {
    for (selected, left) in [("s1", "Cut sh"), ("s2", "")] {
        let world = World::new();
        let rollout = Codex::new(&world, Shape::Legacy).user("Hello.").user("Which login?");
        rollout.line("event_msg", json!({"type": "turn_aborted"})).save(&world);
        world.json(&["import", "--agents"]);
        let log = Log::new(&world);
        log.stream(&[(1, "Cut sh")]);
        world.forget(&["--agents", selected]);
        assert_eq!(log.text(1), left);
    }
}

#[test]
fn a_locked_log_keeps_the_rollout_for_the_next_run() {
    let world = World::new();
    let rollout = Codex::new(&world, Shape::Legacy).user("Which?").assistant(SECRET);
    let path = rollout.save(&world);
    let log = Log::new(&world);
    log.stream(&[(1, SECRET)]);
    log.db.execute_batch("BEGIN IMMEDIATE").unwrap();
    let args = ["forget", "--agents", "--session", &rollout.thread];
    world.call(&args).on_terminal().confirm().exits(4);
    assert!(fs::exists(&path).unwrap() && log.text(1) == SECRET);

    log.db.execute_batch("COMMIT").unwrap();
    world.forget(&args[1..]);
    assert_eq!((fs::exists(&path).unwrap(), log.pieces_of(SECRET)), (false, 0));
}

#[test]
fn pieces_that_are_logged_after_the_reply_was_blanked_go_with_the_next_run() {
    for again in ["--session ID --private-only", "--session ID", "--all --project ."] {
        let (world, reply) = (World::new(), format!("It is {SECRET}, I think."));
        let rollout = Codex::new(&world, Shape::Legacy).user("Off the record: which login?");
        let rollout = rollout.assistant(&reply);
        rollout.save(&world);
        world.forget(&["--agents", "--session", &rollout.thread, "--private-only"]);
        let log = Log::new(&world);
        log.stream(&[(1, &reply), (2, OTHER)]);
        log.clock.set(log.clock.get() + 5_000_000_000);
        log.stream(&[(1, "Later.")]);
        assert!(log.pieces_of(SECRET) >= 5);

        let args = format!("--agents {}", again.replace("ID", &rollout.thread));
        world.forget(&args.split(' ').collect::<Vec<_>>());
        assert_eq!((&*log.text(1), &*log.text(2)), ("Later.", OTHER), "{again}");
    }
}
