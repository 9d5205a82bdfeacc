//! A real store with two projects, in one of which the owner is about to forget `s1`.
//!
//! `r1` rests on `s1`. `r2` rests on `s2` and is withdrawn. `r3` and `s3` are the other project's.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rusqlite::Connection;
use rusqlite::types::Value;
use serde_json::json;
use tempfile::TempDir;

use super::STAND_IN;
use super::kit::Kit;
use crate::model::error::{Code, Result};
use crate::model::plan::{Effect, Plan};
use crate::model::*;
use crate::ops::forget::confirm::{Dialog, Question, Refusal, Reply};
use crate::ops::forget::{self, Report, Request, Target};
use crate::ops::{Context, record};
use crate::store::{NewSource, Patience, Store};

pub const TEXTS: [&str; 3] =
    ["The vault opens with marzipan.", "Builds run nightly.", "Invoices go out on Mondays."];

pub fn honest_plan() -> Plan {
    Plan {
        sources: vec![SourceId(1)],
        lost: vec![CitationId(1)],
        effects: vec![effect(1, State::Active, State::Candidate)],
        ..Plan::default()
    }
}

pub fn effect(record: u32, before: State, after: State) -> Effect {
    let ground = if after == State::Active { Ground::Supported } else { Ground::NoEvidence };
    Effect { record: RecordId(record), before, after, ground, supersedes: None, holder: None }
}

pub struct Owner {
    pub confirms: bool,
    pub times_asked: usize,
}

impl Dialog for Owner {
    fn ask(&mut self, question: &Question<'_>) -> Result<Reply> {
        self.times_asked += 1;
        Ok(match self.confirms {
            true => Reply::Typed(question.preview.count.to_string()),
            false => Reply::Refused(Refusal::Declined),
        })
    }
}

/// The rows of each table.
pub type Dump = BTreeMap<String, Vec<Vec<Value>>>;

pub struct Scene {
    pub context: Context,
    pub owner: Rc<RefCell<Owner>>,
    pub before: Dump,
    _home: TempDir,
}

impl Scene {
    /// Fills the store with the real component, and then puts `kit` in its place.
    pub fn with(kit: &Kit) -> Self {
        STAND_IN.set(None);
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path(), Patience::NORMAL).unwrap();
        let agent =
            |project| Context::for_agent(store.clone(), Via::Mcp, Project::named(project)).unwrap();
        let context = agent("ours");
        for (context, text) in [&context, &context, &agent("theirs")].into_iter().zip(TEXTS) {
            say_and_record(context, text);
        }
        let reason = json!({ "source": "s2", "quote": TEXTS[1] });
        save(
            &context,
            json!({ "amend": [{ "op": "withdraw", "record": "r2", "reason": reason }] }),
        );
        store.catch_up().unwrap();

        let before = dump(&store);
        assert!(TEXTS.iter().all(|text| holds(&before, text)));
        STAND_IN.set(Some(kit.link()));
        let owner = Rc::new(RefCell::new(Owner { confirms: true, times_asked: 0 }));
        Self { context, owner, before, _home: home }
    }

    pub fn forget(&self) -> Result<Report> {
        forget::forget(&self.context, &request(), self.owner.clone())
    }

    pub fn preview(&self) -> Result<Report> {
        forget::preview(&self.context, &request())
    }

    pub fn dump(&self) -> Dump {
        dump(&self.context.store)
    }

    /// Asserts that not a row has changed, and that the error has `expected` in it.
    #[track_caller]
    pub fn assert_stopped<T>(&self, result: Result<T>, expected: &str) {
        assert!(self.dump() == self.before, "the store changed");
        let error = result.err().expect("the guest was not stopped");
        assert_eq!(error.code, Code::Guest, "{error}");
        assert!(error.message.contains(expected), "another error: {error}");
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        STAND_IN.set(None);
    }
}

pub fn holds(dump: &Dump, text: &str) -> bool {
    let mut values = dump.values().flatten().flatten();
    values.any(|value| matches!(value, Value::Text(stored) if stored.contains(text)))
}

fn request() -> Request {
    Request::of(Target::Refs(vec!["s1".to_owned()]))
}

fn say_and_record(context: &Context, text: &str) {
    let store = &context.store;
    let source = store.write(|| {
        store.add_source(&NewSource {
            alias: None,
            position: None,
            project: store.ensure_project(&context.project)?,
            origin: Origin::of(&["claude", text]),
            kind: SourceKind::SessionMessage,
            author: Author::Owner,
            association: None,
            name: None,
            session: None,
            at: None,
            text,
        })
    });
    let source = source.unwrap().to_string();
    let fact = json!({
        "key": format!("fact-of-{source}"),
        "kind": "fact",
        "text": "Something is so.",
        "evidence": [{ "source": source, "quote": text, "role": "states" }],
    });
    save(context, json!({ "records": [fact] }));
}

fn save(context: &Context, document: serde_json::Value) {
    record::save(context, &record::Document::from_value(document).unwrap()).unwrap();
}

fn dump(store: &Store) -> Dump {
    // Another connection would not see the writes of a transaction that was left open.
    store.write(|| Ok(())).expect("a transaction was left open");
    let db = Connection::open(store.path()).unwrap();
    let rows = |sql: &str| -> Vec<Vec<Value>> {
        let mut statement = db.prepare(sql).unwrap();
        let width = statement.column_count();
        let rows = statement.query_map([], |row| (0..width).map(|at| row.get(at)).collect());
        rows.unwrap().map(|row| row.unwrap()).collect()
    };
    // A virtual table has no page of its own. Its content is in tables that do.
    let tables = rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0");
    let table = |row: &Vec<Value>| {
        let Value::Text(name) = &row[0] else { panic!("a table has no name") };
        (name.clone(), rows(&format!("SELECT * FROM {name}")))
    };
    tables.iter().map(table).collect()
}
