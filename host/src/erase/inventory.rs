//! What the agents' folders hold, and which session each transcript belongs to.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::edit::bounded;
use super::edit::source::Source;
use super::owners::{self, project_of, session_of, session_of_row};
use super::plan::unreadable;
use super::rows::{self, Verdict};
use super::{Listing, Places, Target};
use crate::erase;
use crate::ingest::transcript::{Format, Reader, Reading};
use crate::model::{Agent, Time, is_uuid};
use crate::os::folders::{self, Found};
use crate::text::json::Object;

const HEADER_LINES: usize = 50;
const LINK: &str = "it is a link, and links are not followed: clean its target by hand";

/// The folders of an agent's home that hold more of its sessions than their transcripts.
const SIDE_FOLDERS: &[&str] = &[
    "attachments",
    "backups",
    "debug",
    "file-history",
    "log",
    "paste-cache",
    "plans",
    "shell_snapshots",
    "todos",
];

pub struct Inventory {
    pub listing: Listing,
    pub transcripts: Vec<Transcript>,
    pub unreadable: Vec<(PathBuf, String)>,
}

#[derive(Clone)]
pub struct Transcript {
    pub target: Target,
    pub agent: Agent,
    pub session: String,
    pub cwd: Option<String>,
    /// The Codex thread whose subagent this is.
    pub parent: Option<String>,
    pub forked_from: Option<String>,
    /// The JSON that tells from which rollout Codex reads the start of this thread.
    pub base: Option<String>,
}

/// A file that many sessions write to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shared {
    /// One entry on each line, as JSON or as plain text.
    Lines,
    Document,
    Database,
}

impl Shared {
    pub fn of(target: &Target) -> Option<Self> {
        let name = name(target);
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if is_foreign(target) || name.ends_with(".lock") {
            None
        } else if has(&[".sqlite", ".db"]) {
            let is_side_file = erase::SIDE_FILES.iter().any(|end| name.ends_with(end));
            (!is_side_file).then_some(Self::Database)
        } else if starts(&[".claude.json", ".codex-global-state.json", "sessions-index.json"]) {
            Some(Self::Document)
        } else {
            let is_log = has(&[".log"]) || is_under(target, &["claude-cli-nodejs"]);
            (is_log || starts(&["history.jsonl", "session_index.jsonl"])).then_some(Self::Lines)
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

pub fn is_under(target: &Target, folders: &[&str]) -> bool {
    let granted = target.folder.path.file_name().and_then(|name| name.to_str());
    granted.into_iter().chain(parts(target)).any(|part| folders.contains(&part))
}

/// Checkouts and installed code lie in the agents' folders too, but are not their records.
pub fn is_foreign(target: &Target) -> bool {
    parts(target).next().is_some_and(|top| ["worktrees", "plugins", "skills"].contains(&top))
}

impl Inventory {
    /// The files alone. No transcript is opened.
    pub fn listed(places: &Places) -> Self {
        let mut inventory = Self {
            listing: places.list(),
            transcripts: Vec::new(),
            unreadable: places.closed().to_vec(),
        };
        for (target, found) in inventory.listing.values() {
            match found {
                Found::Unreadable(cause) => inventory.unreadable.extend(unreadable(target, cause)),
                Found::Link if inventory.hides_copies(target) => {
                    inventory.unreadable.push((target.path(), LINK.to_owned()));
                }
                _ => {}
            }
        }
        inventory
    }

    pub fn of(places: &Places) -> Self {
        let mut inventory = Self::listed(places);
        let named = |target: &&Target| name(target).contains(".jsonl");
        let files = inventory.files().filter(named).filter_map(|t| Some((t.clone(), agent_of(t)?)));
        let read = |(target, agent): (Target, Agent)| {
            Transcript::read(&target, agent).map_err(|cause| unreadable(&target, &cause))
        };
        for transcript in erase::in_parallel(files.collect(), read) {
            match transcript {
                Ok(transcript) => inventory.transcripts.push(transcript),
                Err(failure) => inventory.unreadable.extend(failure),
            }
        }
        inventory.transcripts.sort_by_cached_key(|file| file.target.path());
        inventory
    }

    /// Whether a link stands where copies would, and leads out of the listing.
    fn hides_copies(&self, link: &Target) -> bool {
        let is_side_folder = SIDE_FOLDERS.iter().any(|name| link.relative == Path::new(name));
        let leads_out = || !self.listing.contains_key(&folders::absolute(&link.path()));
        let is_in_place = agent_of(link).is_some()
            || is_history(link)
            || (is_side_folder || Shared::of(link).is_some()) && leads_out();
        is_in_place && erase::link_may_hide_copies(&link.path())
    }

    pub fn files(&self) -> impl Iterator<Item = &Target> {
        let files = self.listing.values().filter(|(_, found)| matches!(found, Found::File { .. }));
        files.map(|(target, _)| target)
    }

    /// Each session of the prompt histories, with its folder where that is recorded.
    pub fn history(&self) -> BTreeSet<(String, Option<String>)> {
        let mut sessions = BTreeSet::new();
        self.each_prompt(|entry| {
            let project = project_of(entry).map(Cow::into_owned);
            sessions.extend(session_of(entry).map(|session| (session.into_owned(), project)));
        });
        sessions
    }

    /// Each session of the databases, likewise.
    pub fn threads(&self) -> BTreeSet<(String, Option<String>)> {
        let mut sessions = BTreeSet::new();
        for target in self.files().filter(|file| Shared::of(file) == Some(Shared::Database)) {
            // One that cannot be read is reported by the job that would change it.
            let _ = rows::count(target, &[], &mut |row| {
                sessions.extend(session_of_row(row).map(|session| (session, row.text("cwd"))));
                Verdict::Set(Vec::new())
            });
        }
        sessions
    }

    /// A history that cannot be read is reported by the job that would change it.
    pub fn each_prompt(&self, mut visit: impl FnMut(&Object)) {
        for target in self.files().filter(|target| is_history(target)) {
            let Ok(file) = target.open() else { continue };
            for line in bounded::lines(file).map_while(Result::ok) {
                Source::new(&line).object().inspect(|entry| visit(entry));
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
        let is_memory = |target: &&Target| {
            let is_named = is_under(target, &["memory", "memories", "agent-memory"])
                || ["CLAUDE.md", "AGENTS.md"].contains(&&*name(target));
            let was_moved = target.folder.dir.exists("MEMORY.md");
            !is_foreign(target)
                && !is_under(target, &[".git"])
                && (is_named && is_near(target) || was_moved)
        };
        let has_changed = |target: &&Target| {
            target.metadata().and_then(|file| file.modified()).is_ok_and(|t| t.into_std() >= since)
        };
        self.files().filter(has_changed).filter(is_memory).collect()
    }
}

pub fn is_history(target: &Target) -> bool {
    target.relative == Path::new("history.jsonl")
}

/// The agent whose transcripts lie where this entry does.
fn agent_of(target: &Target) -> Option<Agent> {
    match parts(target).next()? {
        "projects" => Some(Agent::Claude),
        "sessions" | "archived_sessions" => Some(Agent::Codex),
        _ => None,
    }
}

impl Transcript {
    fn read(target: &Target, agent: Agent) -> io::Result<Self> {
        let (file, name) = (target.open()?, name(target));
        let stem = name.split('.').next().unwrap_or_default();
        let named = owners::tail(stem).filter(|id| is_uuid(id));
        let mut transcript = Self {
            target: target.clone(),
            agent,
            session: named.unwrap_or(stem).to_owned(),
            cwd: None,
            parent: None,
            forked_from: None,
            base: None,
        };
        let lines = bounded::lines(erase::contents(&file)?);
        for line in lines.take(HEADER_LINES).map_while(Result::ok) {
            let source = Source::new(&line);
            let Some(line) = source.object() else { continue };
            if agent == Agent::Codex {
                transcript.read_header(&line);
                break;
            }
            // A resumed session's first lines can carry the id that it had before.
            if named != Some(stem)
                && let Some(session) = line.string("sessionId")
            {
                transcript.session = session.into_owned();
                break;
            }
        }
        let mut reader = transcript.reader(erase::contents(&file)?)?;
        while reader.cwd().is_none() && reader.next().is_some() {}
        transcript.cwd = reader.cwd().map(str::to_owned);
        if let Some(Format::Agent(shown)) = reader.format() {
            transcript.agent = shown.name().parse().unwrap_or(transcript.agent);
        }
        Ok(transcript)
    }

    fn read_header(&mut self, line: &Object) {
        let payload = line.object("payload").filter(|_| line.is("type", &["session_meta"]));
        let Some(header) = payload.as_ref().or((!line.has("type")).then_some(line)) else { return };
        let field = |object: &Object, name| object.string(name).map(Cow::into_owned);
        if let Some(id) = field(header, "id") {
            self.session = id;
        }
        let spawn = || header.object("source")?.object("subagent")?.object("thread_spawn");
        self.parent =
            field(header, "parent_thread_id").or_else(|| field(&spawn()?, "parent_thread_id"));
        self.forked_from = field(header, "forked_from_id");
        self.base = header.get("history_base").map(|base| base.raw().to_owned());
    }

    /// It gives the origins that an import of this file gives.
    pub fn reader<'a>(&self, input: impl Read + 'a) -> io::Result<Reader<'a>> {
        let stem = self.target.relative.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Reader::new(input, &stem, "")?.verbatim())
    }

    pub fn builds_on(&self, session: &str) -> bool {
        let is_fork = self.forked_from.as_deref() == Some(session);
        self.base.as_ref().is_some_and(|base| is_fork || base.contains(session))
    }
}
