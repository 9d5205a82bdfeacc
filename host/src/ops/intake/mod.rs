//! The one way into the store for anything that was said: mask, check the tombstones, insert.

mod fate;
mod masked;

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use serde::Serialize;

use self::fate::Fate;
pub use self::masked::{Masked, Provenance};
use crate::agents::Agent;
use crate::model::error::Result;
use crate::model::{ProjectId, SourceId, Time};
use crate::store::{NewSource, Store};
use crate::text::mask;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub added: u64,
    /// The tool calls that were added. No other count has them.
    #[serde(skip_serializing_if = "is_zero")]
    pub actions: u64,
    pub unchanged: u64,
    /// Kept out by a tombstone.
    pub forgotten: u64,
    /// Kept out because all of it was private, a directive or the reply to one.
    pub private: u64,
    /// Kept out because an erasure under an older reader may have been meant for its words.
    #[serde(skip_serializing_if = "is_zero")]
    pub withheld: u64,
    /// Secrets that were masked in what was added.
    pub masked: u64,
    /// The earliest time among what was added.
    pub oldest: Option<Time>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// Lives for one write transaction, since the ids that it recalls may not outlast it.
pub struct Intake<'a> {
    store: &'a Store,
    counts: &'a mut Counts,
    /// The last provenance, and the rows of its project and file once they were needed.
    from: Option<Rc<Provenance>>,
    project: Option<ProjectId>,
    file: Option<u32>,
    sessions: HashMap<String, u32>,
    /// The last session whose branch was noted, with that branch.
    branch: Option<(u32, String)>,
}

impl<'a> Intake<'a> {
    pub fn new(store: &'a Store, counts: &'a mut Counts) -> Self {
        Self {
            store,
            counts,
            from: None,
            project: None,
            file: None,
            sessions: HashMap::new(),
            branch: None,
        }
    }

    /// Counts the item as [`Self::admit`] would, and writes nothing. `seen` stands in for the items
    /// that would have been stored by now. Returns whether it is new.
    pub fn rehearse(&mut self, masked: &Masked, seen: &mut HashSet<u64>) -> Result<bool> {
        let identity = BuildHasherDefault::<DefaultHasher>::new()
            .hash_one((masked.alias().unwrap_or(masked.item.origin), masked.revision()));
        let fate = match Fate::of(self.store, masked)? {
            Fate::New if !seen.insert(identity) => Fate::Repeated,
            fate => fate,
        };
        self.count(&fate, masked);
        Ok(matches!(fate, Fate::New))
    }

    fn count(&mut self, fate: &Fate, masked: &Masked) {
        let counts = &mut *self.counts;
        match fate {
            _ if masked.is_action() => counts.actions += u64::from(matches!(fate, Fate::New)),
            Fate::Forgotten => counts.forgotten += 1,
            Fate::Private => counts.private += 1,
            Fate::Withheld => counts.withheld += 1,
            Fate::Doubtful => {}
            Fate::Stored(_) | Fate::StoredElsewhere(_) | Fate::Repeated => counts.unchanged += 1,
            Fate::New => {
                counts.added += 1;
                counts.masked += masked.secrets as u64;
                counts.oldest = counts.oldest.into_iter().chain(masked.item.at).min();
            }
        }
    }

    /// The source that holds the item now, unless it was kept out.
    pub fn admit(&mut self, masked: &Masked) -> Result<Option<SourceId>> {
        let Masked { item, from, metadata, .. } = masked;
        if !self.from.as_ref().is_some_and(|last| Rc::ptr_eq(last, from)) {
            (self.from, self.project, self.file) = (Some(Rc::clone(from)), None, None);
            self.sessions.clear();
        }
        let fate = Fate::of(self.store, masked)?;
        self.count(&fate, masked);
        let id = match fate {
            Fate::New => self.add(masked)?,
            Fate::Stored(id) => {
                self.store.identify(id, masked.alias(), metadata.position)?;
                if metadata.parent.is_some() {
                    self.session(masked)?;
                }
                id
            }
            Fate::StoredElsewhere(id) => {
                self.store.identify(id, masked.alias(), None)?;
                if metadata.copied_from.is_empty()
                    && let Some(session) = self.session(masked)?
                {
                    self.store.move_to_session(id, session, item.at, metadata.position)?;
                }
                id
            }
            Fate::Forgotten => {
                // Format 1 tombstoned only the line, and not the copies that later threads make of it.
                masked.alias().map(|alias| self.store.add_tombstone(alias)).transpose()?;
                return Ok(None);
            }
            _ => return Ok(None),
        };
        if let (None, Some(path)) = (self.file, &from.file) {
            self.file = Some(self.store.ensure_file(&mask::clean_name(path).text)?);
        }
        self.file.map(|file| self.store.add_copy(id, file)).transpose()?;
        Ok(Some(id))
    }

    /// Tombstones a message that its session's window keeps out. A fork or a subagent may copy it
    /// into a file that shows no window.
    pub fn keep_copies_out(&self, Masked { item, from, metadata, .. }: &Masked) -> Result<()> {
        // A copy's aliases can be guesses, and a stored message is for `forget` to remove.
        let is_original = from.agent.is_some() && metadata.copied_from.is_empty();
        if !is_original || self.store.find_revision(item.origin, None)?.is_some() {
            return Ok(());
        }
        // Copies share its alias if it has one. Its origin may then be the former one of another.
        self.store.add_tombstone(metadata.aliases.first().copied().unwrap_or(item.origin))
    }

    fn project(&mut self, from: &Provenance) -> Result<ProjectId> {
        let project = self.project.map_or_else(|| self.store.ensure_project(&from.project), Ok)?;
        Ok(*self.project.insert(project))
    }

    fn session(&mut self, Masked { item, from, metadata, .. }: &Masked) -> Result<Option<u32>> {
        let Some(name) = &item.session else { return Ok(None) };
        if let Some(known) = self.sessions.get(name) {
            return Ok(Some(*known));
        }
        let session =
            self.store.ensure_session(self.project(from)?, name, from.agent.map(Agent::name))?;
        metadata.parent.iter().try_for_each(|parent| self.store.set_parent(session, parent))?;
        self.sessions.insert(name.clone(), session);
        Ok(Some(session))
    }

    fn add(&mut self, masked: &Masked) -> Result<SourceId> {
        let Masked { item, from, metadata, .. } = masked;
        let (project, session) = (self.project(from)?, self.session(masked)?);
        if let Some(now) =
            session.zip(metadata.branch.clone()).filter(|now| Some(now) != self.branch.as_ref())
        {
            self.store.set_branch(now.0, &now.1)?;
            self.branch = Some(now);
        }
        self.store.add_source(&NewSource {
            project,
            origin: item.origin,
            kind: item.kind,
            author: item.author,
            association: item.association.as_deref(),
            name: item.id.as_deref(),
            session,
            at: item.at,
            text: &item.text,
            alias: masked.alias(),
            position: metadata.position,
        })
    }
}
