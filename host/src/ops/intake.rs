//! The one way into the store for anything that was said: mask, check the tombstones, insert.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use serde::Serialize;

use crate::error::Result;
use crate::limit::TEXT;
use crate::mask;
use crate::model::{Agent, Item, Project, ProjectId, SourceId, Time};
use crate::store::{NewSource, Store};

/// Where items come from.
pub struct Provenance {
    pub project: Project,
    /// Set for a transcript, whose messages never get a second revision.
    pub agent: Option<Agent>,
    /// The file that keeps a copy.
    pub file: Option<String>,
}

/// An item whose texts have all been through the mask. Nothing else can be stored.
pub struct Masked {
    item: Item,
    secrets: usize,
    from: Rc<Provenance>,
}

impl Masked {
    pub fn new(mut item: Item, from: Rc<Provenance>) -> Result<Self> {
        TEXT.check("the text", item.text.len())?;
        let labels = [&mut item.id, &mut item.association, &mut item.session];
        let secrets =
            labels.into_iter().flatten().chain([&mut item.text]).map(clean_in_place).sum();
        Ok(Self { item, secrets, from })
    }

    pub fn item(&self) -> &Item {
        &self.item
    }

    pub fn project(&self) -> &Project {
        &self.from.project
    }

    /// The text that tells this revision from others, if the item can have several.
    fn revision(&self) -> Option<&str> {
        self.from.agent.is_none().then_some(&self.item.text)
    }
}

/// Returns how many secrets it masked.
fn clean_in_place(text: &mut String) -> usize {
    let clean = mask::clean(text);
    let masked = clean.masked;
    if let std::borrow::Cow::Owned(changed) = clean.text {
        *text = changed;
    } else if clean.text.len() != text.len() {
        *text = clean.text.into_owned();
    }
    masked
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub added: u64,
    pub unchanged: u64,
    /// Kept out by a tombstone.
    pub forgotten: u64,
    /// Kept out because all of it was private, a directive or the reply to one.
    pub private: u64,
    /// Secrets that were masked in what was added.
    pub masked: u64,
    /// The earliest time among what was added.
    pub oldest: Option<Time>,
}

enum Fate {
    Forgotten,
    Private,
    Stored(SourceId),
    /// Met earlier in a dry run.
    Repeated,
    New,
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
}

impl<'a> Intake<'a> {
    pub fn new(store: &'a Store, counts: &'a mut Counts) -> Self {
        Self { store, counts, from: None, project: None, file: None, sessions: HashMap::new() }
    }

    /// Counts the item as [`Self::admit`] would, and writes nothing. `seen` stands in for the items
    /// that would have been stored by now. Returns whether it is new.
    pub fn rehearse(&mut self, masked: &Masked, seen: &mut HashSet<u64>) -> Result<bool> {
        let identity = BuildHasherDefault::<DefaultHasher>::new()
            .hash_one((masked.item.origin, masked.revision()));
        let fate = match self.fate(masked)? {
            Fate::New if !seen.insert(identity) => Fate::Repeated,
            fate => fate,
        };
        self.count(&fate, masked);
        Ok(matches!(fate, Fate::New))
    }

    fn fate(&self, masked: &Masked) -> Result<Fate> {
        let item = &masked.item;
        Ok(if self.store.has_tombstone(item.origin)? {
            Fate::Forgotten
        } else if item.text.trim().is_empty() {
            Fate::Private
        } else {
            self.stored(masked)?.map_or(Fate::New, Fate::Stored)
        })
    }

    /// A transcript's message is stored once. A pull request's item is stored in each project that
    /// harvests it, under one origin, so that one tombstone keeps it out of them all.
    fn stored(&self, masked: &Masked) -> Result<Option<SourceId>> {
        let origin = masked.item.origin;
        match (self.store.find_revision(origin, masked.revision())?, masked.revision()) {
            (Some(_), Some(text)) => match self.store.find_project(masked.project())? {
                Some(project) => self.store.find_revision_in(project, origin, text),
                None => Ok(None),
            },
            (found, _) => Ok(found),
        }
    }

    fn count(&mut self, fate: &Fate, masked: &Masked) {
        let counts = &mut *self.counts;
        match fate {
            Fate::Forgotten => counts.forgotten += 1,
            Fate::Private => counts.private += 1,
            Fate::Stored(_) | Fate::Repeated => counts.unchanged += 1,
            Fate::New => {
                counts.added += 1;
                counts.masked += masked.secrets as u64;
                counts.oldest = counts.oldest.into_iter().chain(masked.item.at).min();
            }
        }
    }

    /// The source that holds the item now, unless it was kept out.
    pub fn admit(&mut self, masked: &Masked) -> Result<Option<SourceId>> {
        let Masked { item, from, .. } = masked;
        if !self.from.as_ref().is_some_and(|last| Rc::ptr_eq(last, from)) {
            (self.from, self.project, self.file) = (Some(Rc::clone(from)), None, None);
            self.sessions.clear();
        }
        let fate = self.fate(masked)?;
        self.count(&fate, masked);
        let id = match fate {
            Fate::Stored(id) => id,
            Fate::New => self.add(item, from)?,
            _ => return Ok(None),
        };
        if let (None, Some(path)) = (self.file, &from.file) {
            self.file = Some(self.store.ensure_file(&mask::clean(path).text)?);
        }
        self.file.map(|file| self.store.add_copy(id, file)).transpose()?;
        Ok(Some(id))
    }

    fn add(&mut self, item: &Item, from: &Provenance) -> Result<SourceId> {
        let project = self.project.map_or_else(|| self.store.ensure_project(&from.project), Ok)?;
        self.project = Some(project);
        if let Some(name) = item.session.as_ref().filter(|name| !self.sessions.contains_key(*name))
        {
            self.sessions
                .insert(name.clone(), self.store.ensure_session(project, name, from.agent)?);
        }
        self.store.add_source(&NewSource {
            project,
            origin: item.origin,
            kind: item.kind,
            author: item.author,
            association: item.association.as_deref(),
            name: item.id.as_deref(),
            session: item.session.as_ref().and_then(|name| self.sessions.get(name).copied()),
            at: item.at,
            text: &item.text,
        })
    }
}
