//! Finding all that the agents keep of whole sessions, or of a project.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use super::by_turn::conversation::{Extent, Said, Turns};
use super::by_turn::{self, BlankTurns, unnamed};
use super::edit::source::{Source, children};
use super::edit::{bounded, toml};
use super::inventory::{self, Inventory, Transcript};
use super::job::{Rehearse, Remove, Rewrite, Stage};
use super::mentions::{self, Mention};
use super::obstacle::Obstacle;
use super::owners::{is_project, is_session_id, names_session};
use super::places::{Places, Target};
use super::planner::Planner;
use super::shared_files::{Entries, FolderTest};
use crate::agents::files::Role;
use crate::agents::{self, Agent, Lists};
use crate::model::limit;
use crate::os::folders::Found;
use crate::text::filler::is_filler;

pub fn plan(planner: &mut Planner, id: Option<&String>, folders: Option<&FolderTest>) {
    let inventory = planner.inventory;
    let removed = ids(inventory, id, folders);
    let (own, others): (Vec<_>, Vec<_>) =
        inventory.transcripts.iter().partition(|file| removed.contains(&file.session));
    let mut entries = Entries { removed, folders: folders.cloned(), ..Entries::default() };
    let (mut turns, mut since) = (Turns::default(), None);
    let has_replicas = inventory.files().any(|file| file.is(Role::Replica));
    for &file in &own {
        // Without its turns, their forks and their copies that name no session cannot be told.
        let said = Said::read(file, None).inspect_err(|cause| planner.fail(&file.target, cause));
        let Ok(said) = said else { continue };
        let spoken = said.turns.iter().filter(|turn| !is_filler(&turn.item.text));
        turns.chosen.extend(spoken.map(|turn| (turn.item.origin, Extent::Whole)));
        planner.words.extend(said.turns.iter().map(|turn| turn.item.text.clone()));
        since = since.into_iter().chain(said.earliest()).min();
        if has_replicas || file.is_scattered() {
            let tally = BlankTurns(file.clone(), None).rehearse(&file.target, planner.options);
            let tally = tally.unwrap_or_default();
            entries.calls.extend(tally.calls);
            entries.asides.extend(tally.asides);
        }
        entries.said.entry(file.session.clone()).or_default().push(Rc::new(said));
    }
    planner.plan.found.extend(turns.chosen.keys());
    let kept = keep_bases(planner, &own, &others);
    let has_forks = report_forks(planner, &others, &entries.removed, &turns);
    let mentioned = if has_forks { HashSet::new() } else { unshared(planner, &own, &others) };
    let claim = Claim {
        ids: &entries.removed,
        transcripts: own
            .iter()
            .filter(|file| !file.is_in_database)
            .map(|file| file.target.path())
            .collect(),
        mentioned,
        projects: folders.map(|test| project_folders(inventory, test, &own, &others)),
    };
    let claimed: Vec<_> =
        inventory.listing.values().filter(|(t, found)| claim.has(t, found)).collect();
    planner.note_running(
        claimed.iter().map(|(target, _)| target).chain(own.iter().map(|file| &file.target)),
    );
    for (target, found) in claimed {
        match found {
            Found::Folder if planner.places.skips(&target.path()) => {}
            Found::Folder => planner.plan.folders.push(target.clone()),
            _ if target.is(Role::RegistryEntry) && !planner.plan.running.is_empty() => {}
            _ if kept.contains(&target.path()) => {}
            Found::Unreadable(_) => {}
            // Other copies are found by a transcript, so it goes last.
            _ if claim.transcripts.contains(&target.path()) => {
                planner.consider(target, Remove(Stage::Turns))
            }
            _ => planner.consider(target, Remove(Stage::Files)),
        }
    }
    for target in inventory.files().filter(|file| file.is(Role::ProjectsInToml)) {
        if let Some(test) = folders.cloned() {
            let lists = Lists::of(target.agent);
            planner
                .consider(target, Rewrite(move |old: &[u8]| removing_projects(lists, old, &test)));
        }
    }
    unnamed::plan(planner, &entries, Some(&others));
    entries.plan(planner);
    planner.note_memories(&own.iter().map(|file| &file.target).collect::<Vec<_>>(), since);
}

/// Where a session began, as its transcript records that.
pub struct Beginning {
    pub session: String,
    pub cwd: String,
    pub repository: Option<String>,
}

pub fn beginnings(places: &Places) -> Vec<Beginning> {
    let of = |file: &Transcript| {
        let (session, repository) = (file.session.clone(), file.repository.clone());
        Some(Beginning { session, cwd: file.cwd.clone()?, repository })
    };
    let inventory = Inventory::of(places);
    inventory
        .transcripts
        .iter()
        .filter(|file| !file.target.is(Role::Subagent))
        .filter_map(of)
        .collect()
}

/// The sessions whose ids start like this, among the agents' transcripts, histories and databases.
pub fn sessions_starting(places: &Places, start: &str) -> BTreeSet<String> {
    let inventory = Inventory::of(places);
    let in_histories = inventory.history().into_iter().map(|(session, _)| session);
    let ids = inventory.transcripts.iter().map(|file| file.session.clone()).chain(in_histories);
    let starts = |id: &str| id.get(..start.len()).is_some_and(|id| id.eq_ignore_ascii_case(start));
    let ids: BTreeSet<String> = ids.filter(|id| starts(id)).collect();
    if !ids.is_empty() {
        return ids;
    }
    inventory.threads().into_iter().map(|(id, _)| id).filter(|id| starts(id)).collect()
}

/// The sessions that go, with the threads of their subagents.
fn ids(inventory: &Inventory, id: Option<&String>, test: Option<&FolderTest>) -> BTreeSet<String> {
    let files = &inventory.transcripts;
    // Any other name, such as one from source lines, could be that of an innocent file.
    let is_agents =
        |id: &&String| is_session_id(id) || files.iter().any(|file| file.session == **id);
    let mut ids: BTreeSet<String> = id.filter(is_agents).cloned().into_iter().collect();
    if let Some(test) = test {
        let mut recorded: Vec<_> =
            inventory.history().into_iter().chain(inventory.threads()).collect();
        // A session is its transcript's, wherever it went later.
        let first = files.iter().filter(|file| !file.target.is(Role::Subagent));
        let first: Vec<_> = first.filter(|file| file.cwd.is_some()).collect();
        let placed: HashSet<&str> = first.iter().map(|file| &*file.session).collect();
        recorded.extend(files.iter().map(|file| (file.session.clone(), file.cwd.clone())));
        recorded.retain(|(id, _)| is_session_id(id) && !placed.contains(&**id));
        recorded.extend(first.iter().map(|file| (file.session.clone(), file.cwd.clone())));
        recorded.retain(|(_, cwd)| cwd.as_deref().is_some_and(|cwd| test(cwd)));
        ids.extend(recorded.into_iter().map(|(id, _)| id));
    }
    loop {
        let is_new = |file: &&Transcript| {
            file.parent.as_ref().is_some_and(|id| ids.contains(id)) && !ids.contains(&file.session)
        };
        let children: Vec<String> =
            files.iter().filter(is_new).map(|f| f.session.clone()).collect();
        if children.is_empty() {
            return ids;
        }
        ids.extend(children);
    }
}

/// A rollout that another thread reads by offset stays, with every turn blanked.
fn keep_bases(
    planner: &mut Planner,
    own: &[&Transcript],
    others: &[&Transcript],
) -> HashSet<PathBuf> {
    let mut kept = HashSet::new();
    for &file in own {
        let Some(child) = others.iter().find(|other| other.builds_on(&file.session)) else {
            continue;
        };
        let why = Obstacle::BaseOf { agent: child.agent.title(), session: child.session.clone() };
        planner.consider(&file.target, BlankTurns(file.clone(), None));
        planner.obstruct(&file.target, why);
        kept.insert(file.target.path());
    }
    kept
}

fn report_forks(
    planner: &mut Planner,
    others: &[&Transcript],
    removed: &BTreeSet<String>,
    turns: &Turns,
) -> bool {
    let is_fork = |file: &&Transcript| {
        file.base.is_none() && file.forked_from.as_ref().is_some_and(|id| removed.contains(id))
    };
    let (mut forks, rest): (Vec<_>, Vec<_>) = others.iter().copied().partition(is_fork);
    forks.extend(by_turn::holders(planner, rest, turns));
    for fork in &forks {
        let held =
            fork.is_in_database.then(|| Obstacle::HoldsFork { session: fork.session.clone() });
        planner.obstruct(&fork.target, held.unwrap_or(Obstacle::Fork));
    }
    !forks.is_empty()
}

/// The sessions' plans and attachments, but for those that another session uses too.
fn unshared(
    planner: &mut Planner,
    own: &[&Transcript],
    others: &[&Transcript],
) -> HashSet<Mention> {
    let (inventory, mut made) = (planner.inventory, mentions::made(planner, own));
    let files = mentions::files(inventory, &made);
    if files.is_empty() {
        return made;
    }
    let used = mentions::used(planner, others);
    for (file, mention) in files.into_iter().filter(|(_, (_, name))| used.contains(name)) {
        planner.obstruct(file, Obstacle::SharedAttachment);
        made.remove(&mention);
    }
    made
}

/// An agent's name, and the name of its folder for a project.
type ProjectFolder = (&'static str, String);

/// The names that the agents give the projects' folders. Two paths can get one name, and such a
/// folder stays while it has another project's session.
fn project_folders(
    inventory: &Inventory,
    test: &FolderTest,
    own: &[&Transcript],
    others: &[&Transcript],
) -> HashSet<ProjectFolder> {
    let folder = |file: &&Transcript| {
        Some((file.agent.name(), project_folder(&file.target, file.agent)?.to_owned()))
    };
    let mut paths: Vec<String> =
        inventory.history().into_iter().filter_map(|(_, cwd)| cwd).collect();
    for file in inventory.files().filter(|file| file.is(Role::ProjectsInJson)) {
        // One that cannot be read is reported by the job that would change it.
        let Ok(bytes) = file.open().and_then(bounded::whole) else { continue };
        let source = Source::new(&bytes);
        let Some(settings) = source.object() else { continue };
        let tables = Lists::of(file.agent)
            .names(|schema| schema.project_tables)
            .filter_map(|name| settings.get(name));
        paths.extend(tables.flat_map(children).map(|(path, _)| path.into_owned()));
    }
    let named = paths.iter().filter(|path| test(path));
    let named = named.flat_map(|path| {
        agents::ALL.iter().filter_map(|agent| Some((agent.name(), agent.project_folder(path)?)))
    });
    let shared: HashSet<_> = others.iter().filter(|f| f.cwd.is_some()).filter_map(folder).collect();
    own.iter().filter_map(folder).chain(named).filter(|name| !shared.contains(name)).collect()
}

/// The project's folder that an entry lies in, where an agent keeps those side by side.
fn project_folder<'a>(target: &'a Target, agent: &dyn Agent) -> Option<&'a str> {
    let mut parts = inventory::parts(target);
    parts.next().filter(|top| agent.schema().project_parents.contains(top)).and(parts.next())
}

/// Which entries of the agents' folders are the sessions' own.
struct Claim<'a> {
    ids: &'a BTreeSet<String>,
    transcripts: HashSet<PathBuf>,
    mentioned: HashSet<Mention>,
    projects: Option<HashSet<ProjectFolder>>,
}

impl Claim<'_> {
    fn has(&self, target: &Target, found: &Found) -> bool {
        let names_one = |part: &str| names_session(part, |id| self.ids.contains(id)).is_some();
        let parts: Vec<&str> = inventory::parts(target).collect();
        let is_in_project = |agent: &'static dyn Agent| {
            let name = project_folder(target, agent)
                .or(parts.first().copied().filter(|top| is_project(top)));
            name.zip(self.projects.as_ref())
                .is_some_and(|(name, all)| all.contains(&(agent.name(), name.to_owned())))
        };
        let points_at_one = || match found {
            Found::Link => (target.folder.dir.read_link_contents(&target.relative))
                .is_ok_and(|to| to.file_name().and_then(|n| n.to_str()).is_some_and(names_one)),
            _ if target.is(Role::RegistryEntry) => {
                target.open().and_then(bounded::whole).is_ok_and(|bytes| {
                    let source = Source::new(&bytes);
                    let session = source
                        .object()
                        .and_then(|record| Lists::of(target.agent).session_of(&record));
                    session.is_some_and(|id| self.ids.contains(&*id))
                })
            }
            _ => false,
        };
        !target.is(Role::Foreign)
            && (parts.iter().any(|part| names_one(part))
                || self.transcripts.contains(&target.path())
                || mentions::of(target).is_some_and(|mention| self.mentioned.contains(&mention))
                || target.agents().any(is_in_project)
                || points_at_one())
    }
}

fn removing_projects(
    lists: Lists,
    old: &[u8],
    test: &FolderTest,
) -> std::io::Result<Option<Vec<u8>>> {
    limit::TOML.check("it", old.len()).map_err(|error| bounded::too_large(&error.message))?;
    let is_removed = |key: &str| key.starts_with('/') && test(key);
    toml::prune(old, lists.names(|schema| schema.project_tables), &is_removed)
}
