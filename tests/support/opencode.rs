//! Sessions in OpenCode's database, with the columns that efface reads and a log of events.

use rusqlite::Connection;

use super::transcripts::TIME;
use super::{Value, World, databases, json};

pub const DATABASE: &str = "home/data/opencode/opencode.db";

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL; PRAGMA secure_delete = OFF;
    CREATE TABLE IF NOT EXISTS session (id text PRIMARY KEY, parent_id text, directory text, title text, time_created integer);
    CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
    CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY, message_id text, session_id text, data text);
    CREATE TABLE IF NOT EXISTS event (id text PRIMARY KEY, aggregate_id text, type text, data text);
    CREATE TABLE IF NOT EXISTS todo (session_id text, content text);";

pub struct Session<'a> {
    world: &'a World,
    id: String,
    start: i64,
    count: i64,
}

impl<'a> Session<'a> {
    /// A fork is a session with the same `second`, and so with the same times.
    pub fn new(world: &'a World, id: &str, second: i64) -> Self {
        world.folder("home/data/opencode");
        let start = TIME.parse::<jiff::Timestamp>().unwrap().as_millisecond() + second * 1000;
        let session = Self { world, id: id.to_owned(), start, count: 0 };
        session.write(|db| {
            db.execute_batch(SCHEMA)?;
            let insert = "INSERT INTO session VALUES (?1, NULL, ?2, 'Orchard work', ?3)";
            db.execute(insert, (id, world.project().to_str(), start))
        });
        session
    }

    /// Leaves what was written in the database's own file, as a process does that ends well.
    pub fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) {
        work(&Connection::open(self.world.path(DATABASE)).unwrap()).unwrap();
    }

    pub fn turn(&mut self, prompt: &str, reply: &str) -> &mut Self {
        self.message("user", &[text(prompt)]).message("assistant", &[text(reply)])
    }

    /// The last turn leaves the session, and stays in the log.
    pub fn undo(&mut self) -> &mut Self {
        let first = format!("msg_{}{:03}", self.id, self.count - 1);
        self.write(|db| {
            db.execute("DELETE FROM part WHERE message_id >= ?1", [&first])?;
            db.execute("DELETE FROM message WHERE id >= ?1", [&first])
        });
        self
    }

    pub fn message(&mut self, role: &str, parts: &[Value]) -> &mut Self {
        self.count += 1;
        let (session, at) = (&self.id, self.start + self.count);
        let id = format!("msg_{session}{:03}", self.count);
        let mut info = json!({"role": role, "time": {"created": at}, "agent": "build"});
        if role == "assistant" {
            info["time"]["completed"] = at.into();
        }
        self.write(|db| {
            let insert = "INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)";
            db.execute(insert, (&id, session, at, info.to_string()))?;
            let mut logged = info.clone();
            logged["id"] = json!(id);
            let insert = "INSERT INTO event VALUES ('evt_' || ?1, ?2, 'message.updated.1', ?3)";
            db.execute(insert, (&id, session, json!({"info": logged}).to_string()))?;
            for (index, part) in parts.iter().enumerate() {
                let (own, mut logged) = (format!("prt_{id}{index}"), part.clone());
                let insert = "INSERT INTO part VALUES (?1, ?2, ?3, ?4)";
                db.execute(insert, (&own, &id, session, part.to_string()))?;
                (logged["id"], logged["messageID"]) = (json!(own), json!(id));
                let event = json!({"sessionID": session, "part": logged}).to_string();
                let insert =
                    "INSERT INTO event VALUES ('evt_' || ?1, ?2, 'message.part.updated.1', ?3)";
                db.execute(insert, (&own, session, event))?;
            }
            Ok(())
        });
        self
    }
}

pub fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

/// A connection as a running OpenCode has it, with its last changes only in the WAL.
pub fn running(world: &World) -> Connection {
    let db = databases::open(world.path(DATABASE));
    db.execute_batch("UPDATE session SET title = 'Open'").unwrap();
    db
}
