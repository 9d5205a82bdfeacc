//! Actions: the sources that stand for tool calls. They have a session, and no turn of their own.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use super::Store;
use crate::model::error::Result;
use crate::model::{Author, Scope, SourceId, SourceKind};

/// A source in its place in a conversation.
#[derive(Clone, Copy)]
pub struct Step {
    pub id: SourceId,
    pub kind: SourceKind,
    pub author: Author,
}

impl Step {
    pub fn is_action(&self) -> bool {
        self.kind == SourceKind::Action
    }
}

/// The steps of the sessions that were asked for, each read once.
#[derive(Default)]
pub struct Conversations(HashMap<u32, Vec<Step>>);

impl Conversations {
    /// Those of the source's session, if it has one.
    pub fn around(&mut self, store: &Store, id: SourceId) -> Result<Option<&[Step]>> {
        let Some(session) = store.session_of(id)? else { return Ok(None) };
        Ok(Some(match self.0.entry(session) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(store.steps(session)?),
        }))
    }
}

impl Store {
    pub fn count_actions(&self, scope: Scope) -> Result<u64> {
        let sql = "SELECT count(*) FROM sources INDEXED BY actions
                   WHERE kind = 'action' AND (?1 IS NULL OR project = ?1)";
        self.count(sql, [scope])
    }

    /// The row of the source's session.
    pub fn session_of(&self, id: SourceId) -> Result<Option<u32>> {
        self.value("SELECT session FROM sources WHERE id = ?1", [id])
    }

    /// A session's messages and actions, in the order in which they happened.
    pub fn steps(&self, session: u32) -> Result<Vec<Step>> {
        let sql = "SELECT id, kind, author FROM sources WHERE session = ?1 ORDER BY at, position, turn IS NULL, id";
        self.rows(sql, [session], |row| {
            Ok(Step { id: row.get(0)?, kind: row.get(1)?, author: row.get(2)? })
        })
    }

    /// A prompt's actions are all until the next prompt, and a reply's those that follow it at once.
    /// `messages` is sorted.
    pub fn actions_of(&self, messages: &[SourceId]) -> Result<Vec<SourceId>> {
        let sessions = messages.iter().filter_map(|id| self.session_of(*id).transpose());
        let mut actions = Vec::new();
        for session in sessions.collect::<Result<BTreeSet<u32>>>()? {
            let (mut of_prompt, mut of_last) = (false, false);
            for step in self.steps(session)? {
                if step.is_action() {
                    actions.extend((of_prompt || of_last).then_some(step.id));
                    continue;
                }
                of_last = messages.binary_search(&step.id).is_ok();
                if step.author == Author::Owner {
                    of_prompt = of_last;
                }
            }
        }
        Ok(actions)
    }

    /// The actions whose text has `name`, newest first, each with its session's row and its text.
    pub fn actions_with(&self, scope: Scope, name: &str) -> Result<Vec<(SourceId, u32, String)>> {
        let sql = "SELECT id, session, text FROM sources INDEXED BY actions
                   WHERE kind = 'action' AND (?1 IS NULL OR project = ?1) AND session NOT NULL
                     AND instr(text, ?2) ORDER BY at DESC, id DESC";
        self.rows(sql, (scope, name), |row| row.try_into())
    }
}
