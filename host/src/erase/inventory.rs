//! What the agents' folders hold, and which session each transcript belongs to.

use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use super::edit::source::Source;
use super::edit::sqlite::rows::{self, RowChange};
use super::edit::{self, bounded};
use super::installed::link_may_hide_copies;
use super::obstacle::Obstacle;
use super::owners;
use super::places::{Listing, Places, SIDE_FILES, Target, has};
use crate::agents::files::{Header, Role};
use crate::agents::transcripts::{Container, Queries};
use crate::agents::{Agent, Lists};
use crate::ingest::containers::{self, Database};
use crate::ingest::transcript::{Format, Reader, Reading};
use crate::model::{Time, is_uuid};
use crate::os::folders::{self, Found};
use crate::text::json::Object;

const HEADER_LINES: usize = 50;

pub struct Inventory {
    pub listing: Listing,
    pub transcripts: Vec<Transcript>,
    pub unreadable: BTreeSet<(PathBuf, Obstacle)>,
}

#[derive(Clone)]
pub struct Transcript {
    pub target: Target,
    pub agent: &'static dyn Agent,
    pub session: String,
    pub cwd: Option<String>,
    pub repository: Option<String>,
    /// The session whose subagent this is.
    pub parent: Option<String>,
    pub forked_from: Option<String>,
    /// The JSON that tells from which transcript the agent reads the start of this one.
    pub base: Option<String>,
    /// The target is a database, which has other sessions too.
    pub is_in_database: bool,
}

/// The units in which a file is edited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// One entry on each line, as JSON or as plain text.
    Lines,
    Document,
    Database,
}

impl Layout {
    /// `None` unless many sessions write to the file.
    pub fn of_shared(target: &Target) -> Option<Self> {
        let name = name(target);
        if target.is(Role::Foreign) || name.ends_with(".lock") {
            None
        } else if target.is(Role::Database) || database_of(target).is_some() {
            (!SIDE_FILES.iter().any(|end| name.ends_with(end))).then_some(Self::Database)
        } else if target.is(Role::SharedDocument) {
            Some(Self::Document)
        } else {
            target.is(Role::SharedLines).then_some(Self::Lines)
        }
    }
}

pub fn name(target: &Target) -> Cow<'_, str> {
    target.relative.file_name().unwrap_or_default().to_string_lossy()
}

/// The names on the way from the granted folder to the entry.
pub fn parts(target: &Target) -> impl Iterator<Item = &str> {
    target.relative.iter().filter_map(|part| part.to_str())
}

impl Inventory {
    pub fn without_transcripts(places: &Places) -> Self {
        Self { listing: places.list(), transcripts: Vec::new(), unreadable: places.closed.clone() }
    }

    pub fn of(places: &Places) -> Self {
        let mut inventory = Self::without_transcripts(places);
        let mut unreadable = Vec::new();
        for (path, (target, found)) in &inventory.listing {
            let why = match found {
                Found::Unreadable(cause) => Obstacle::reading(cause),
                Found::Link if inventory.hides_copies(target) => Some(Obstacle::LinkNotFollowed),
                _ => None,
            };
            unreadable.extend(why.map(|why| (path.clone(), why)));
        }
        let writer = |file| agent_with(file, &[Role::Transcripts, Role::Session]);
        let files: Vec<_> =
            inventory.files().filter_map(|file| Some((file, writer(file)?))).collect();
        let read = |(file, agent): (&Target, _)| (file.path(), Transcript::read(file, agent));
        let read: Vec<_> = files.into_par_iter().map(read).collect();
        for (path, transcript) in read {
            match transcript {
                Ok(transcript) => inventory.transcripts.push(transcript),
                Err(cause) => unreadable.extend(Obstacle::reading(&cause).map(|why| (path, why))),
            }
        }
        let mut held = Vec::new();
        for file in inventory.files().filter(|file| !file.is(Role::Foreign)) {
            match database_of(file).map(|(agent, queries)| Transcript::all_in(file, agent, queries))
            {
                Some(Ok(sessions)) => held.extend(sessions),
                Some(Err(cause)) => {
                    unreadable.extend(Obstacle::reading(&cause).map(|why| (file.path(), why)))
                }
                None => {}
            }
        }
        inventory.transcripts.extend(held);
        inventory.unreadable.extend(unreadable);
        inventory
    }

    /// Whether a link stands where copies would, and leads out of the listing.
    fn hides_copies(&self, link: &Target) -> bool {
        let is_side_folder = link.is(Role::SideFolder);
        let leads_out = || !self.listing.contains_key(&folders::absolute(&link.path()));
        let is_in_place = agent_of(link).is_some()
            || link.is(Role::History)
            || (is_side_folder || Layout::of_shared(link).is_some()) && leads_out();
        is_in_place && link_may_hide_copies(link)
    }

    pub fn files(&self) -> impl Iterator<Item = &Target> {
        let files = self.listing.values().filter(|(_, found)| matches!(found, Found::File { .. }));
        files.map(|(target, _)| target)
    }

    /// Each session of the prompt histories, with its folder where that is recorded.
    pub fn history(&self) -> BTreeSet<(String, Option<String>)> {
        let mut sessions = BTreeSet::new();
        self.each_entry(|lists, entry| {
            let project = lists.project_of(entry).map(Cow::into_owned);
            sessions.extend(lists.session_of(entry).map(|session| (session.into_owned(), project)));
        });
        sessions
    }

    /// Each session of the databases, likewise.
    pub fn threads(&self) -> BTreeSet<(String, Option<String>)> {
        let mut sessions = BTreeSet::new();
        for target in self.files().filter(|file| Layout::of_shared(file) == Some(Layout::Database))
        {
            let lists = Lists::of(target.agent);
            // One that cannot be read is reported by the job that would change it.
            let _ = rows::count(target, &[], &mut |row| {
                sessions
                    .extend(lists.session_of_row(row).map(|id| (id, lists.project_of_row(row))));
                RowChange::Set(Vec::new())
            });
        }
        sessions
    }

    pub fn each_prompt(&self, mut visit: impl FnMut(&Object)) {
        self.each_entry(|_, entry| visit(entry));
    }

    /// A history that cannot be read is reported by the job that would change it.
    fn each_entry(&self, mut visit: impl FnMut(Lists, &Object)) {
        for target in self.files().filter(|target| target.is(Role::History)) {
            let Ok(file) = target.open() else { continue };
            for line in bounded::lines(file).map_while(Result::ok) {
                Source::new(&line).object().inspect(|entry| visit(Lists::of(target.agent), entry));
            }
        }
    }

    /// The memory files that these transcripts' agents have changed since then.
    pub fn memories(&self, transcripts: &[&Target], since: Time) -> Vec<&Target> {
        let since = UNIX_EPOCH + Duration::from_millis(since.0.try_into().unwrap_or(0));
        let is_near = |memory: &Target| {
            transcripts.iter().any(|transcript| match agent_of(memory) {
                Some(_) => parts(memory).take(2).eq(parts(transcript).take(2)),
                None => memory.folder.path == transcript.folder.path,
            })
        };
        let is_theirs = |target: &&Target| is_moved_memory(target) || is_near(target);
        let has_changed = |target: &&Target| {
            target.metadata().and_then(|file| file.modified()).is_ok_and(|t| t.into_std() >= since)
        };
        self.all_memories().filter(has_changed).filter(is_theirs).collect()
    }

    pub fn all_memories(&self) -> impl Iterator<Item = &Target> {
        self.files().filter(|target| {
            !target.is(Role::Foreign)
                && !parts(target).any(|part| part == ".git")
                && (target.is(Role::Memory) || is_moved_memory(target))
        })
    }
}

fn is_moved_memory(target: &Target) -> bool {
    let mut indexes = Lists::of(target.agent).names(|schema| schema.memory_indexes);
    indexes.any(|name| target.folder.dir.exists(name))
}

/// The agent whose transcripts lie where this entry does.
fn agent_of(target: &Target) -> Option<&'static dyn Agent> {
    agent_with(target, &[Role::Transcripts])
}

/// The first agent that gives the entry all of these roles.
fn agent_with(target: &Target, roles: &[Role]) -> Option<&'static dyn Agent> {
    let (granted, relative) = (&target.folder.path, &target.relative);
    target
        .agents()
        .find(|agent| roles.iter().all(|&role| has(agent.roles(), role, granted, relative)))
}

fn database_of(target: &Target) -> Option<(&'static dyn Agent, &'static Queries)> {
    let path = target.path();
    target.agents().find_map(|agent| match agent.container(&path)? {
        Container::Database(queries) => Some((agent, queries)),
        Container::Document(_) => None,
    })
}

fn is_document(target: &Target, agent: &dyn Agent) -> bool {
    !agent.schema().message_lists.is_empty() && name(target).ends_with(".json")
}

fn reader<'a>(target: &Target, input: impl Read + 'a) -> io::Result<Reader<'a>> {
    let stem = target.relative.file_stem().unwrap_or_default().to_string_lossy();
    let path = target.path();
    Ok(Reader::new(containers::as_lines(&path, input)?, &stem, "")?.at(&path).verbatim())
}

impl Transcript {
    fn read(target: &Target, agent: &'static dyn Agent) -> io::Result<Self> {
        let (file, name) = (target.open()?, name(target));
        let stem = name.split('.').next().unwrap_or_default();
        let named = owners::tail(stem).filter(|id| is_uuid(id));
        let (session, is_named) = (named.unwrap_or(stem).to_owned(), named == Some(stem));
        let mut header = Header { session, is_named, ..Header::default() };
        let mut reader = reader(target, edit::contents(&file)?)?;
        while reader.cwd().is_none() && reader.next().is_some() {}
        let agent = if let Some(Format::Agent(shown)) = reader.format() { shown } else { agent };
        agent.read_place(&target.folder, &target.relative, &mut header);
        let mut is_settled = |bytes: &[u8]| {
            Source::new(bytes).object().is_some_and(|line| agent.read_header(&line, &mut header))
        };
        if is_document(target, agent) {
            is_settled(&bounded::whole(edit::contents(&file)?)?);
        } else {
            let input = containers::as_lines(&target.path(), edit::contents(&file)?)?;
            let lines = bounded::lines(input).take(HEADER_LINES);
            lines.map_while(Result::ok).any(|line| is_settled(&line));
        }
        let Header { session, cwd, parent, forked_from, base, .. } = header;
        let cwd = reader.cwd().map(str::to_owned).or(cwd);
        Ok(Self {
            target: target.clone(),
            agent,
            session,
            cwd,
            repository: reader.repository().map(str::to_owned),
            parent,
            forked_from,
            base,
            is_in_database: false,
        })
    }

    fn all_in(
        target: &Target,
        agent: &'static dyn Agent,
        queries: &'static Queries,
    ) -> io::Result<Vec<Self>> {
        let db = Database::open(&target.path(), queries)?;
        let read = |session: String| {
            let first = db.header(&session)?;
            let (source, mut header) =
                (Source::new(&first), Header { session, ..Header::default() });
            let line = source.object().inspect(|line| _ = agent.read_header(line, &mut header));
            let cwd = line.and_then(|line| Some(agent.working_folder(&line)?.to_str()?.to_owned()));
            let Header { session, parent, forked_from, base, .. } = header;
            let target = target.clone();
            Ok(Self {
                target,
                agent,
                session,
                cwd,
                repository: None,
                parent,
                forked_from,
                base,
                is_in_database: true,
            })
        };
        db.sessions()?.into_iter().map(read).collect()
    }

    /// Whether its messages lie in rows or files of their own, so that its lines cannot be edited.
    pub fn is_scattered(&self) -> bool {
        self.agent.schema().scattered.is_some()
    }

    /// Its lines, if it is scattered.
    fn rendered(&self) -> Option<io::Result<Box<dyn containers::Seekable>>> {
        let path = self.target.path();
        let path = if self.is_in_database { path.join(&self.session) } else { path };
        self.is_scattered().then(|| containers::open(&path))
    }

    /// Whether it is one JSON document, and not one on each line.
    pub fn is_document(&self) -> bool {
        is_document(&self.target, self.agent)
    }

    /// It gives the origins that an import of this file gives.
    pub fn reader<'a>(&self, input: impl Read + 'a) -> io::Result<Reader<'a>> {
        match self.rendered() {
            Some(lines) => Ok(Reader::new(lines?, &self.session, "")?.verbatim()),
            None => reader(&self.target, input),
        }
    }

    /// Visits each line, with the offset at which it starts.
    pub fn each_line(&self, mut visit: impl FnMut(u64, &Source)) -> io::Result<()> {
        let (file, mut start) = (self.target.open()?, 0);
        let input: Box<dyn Read> = match self.rendered() {
            Some(lines) => lines?,
            None => Box::new(edit::contents(&file)?),
        };
        for line in bounded::lines(input) {
            let line = line?;
            visit(start, &Source::new(&line));
            start += line.len() as u64;
        }
        Ok(())
    }

    /// Whether it is the session's own, or that of one of its subagents.
    pub fn belongs_to(&self, session: &str) -> bool {
        self.session == session || self.parent.as_deref() == Some(session)
    }

    pub fn builds_on(&self, session: &str) -> bool {
        let is_fork = self.forked_from.as_deref() == Some(session);
        self.base.as_ref().is_some_and(|base| is_fork || base.contains(session))
    }
}
