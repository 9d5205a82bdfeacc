//! Finding words in every granted file, on all cores, and overwriting them there.

pub mod embedded;
pub mod file;
mod history;
mod lookahead;
pub mod signature;
pub mod stream;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cap_std::fs::MetadataExt;
use flate2::read::ZlibDecoder;
use rayon::prelude::*;

use self::file::count;
use self::history::Unmarked;
use self::stream::{OutsideIds, Syntax};
use super::edit::format::{self, Format, from_start};
use super::edit::{self, Emit, compressed, sqlite};
use super::findings::{Findings, Options, Scan};
use super::group::Group;
use super::installed::{is_download, link_may_hide_copies};
use super::job::{Job, Stage};
use super::obstacle::Obstacle;
use super::places::{Listing, Places, SIDE_FILES, Target};
use super::planner::Planner;
use crate::agents::files::Role;
use crate::agents::programs::Row;
use crate::os::folders::{self, Found};
use crate::text::finder::{Finder, Matcher};

pub fn plan(planner: &mut Planner, finder: &Rc<Finder>) {
    planner.plan.scan = scan(planner.places, &**finder, planner.options);
    for (path, _) in planner.plan.scan.cleanable() {
        planner.plan.jobs.insert(path.clone(), vec![Rc::new(Overwrite(Rc::clone(finder)))]);
    }
}

struct Overwrite(Rc<Finder>);

impl Job for Overwrite {
    fn stage(&self) -> Stage {
        Stage::Words
    }

    fn carry_out(&self, target: &Target, options: Options) -> io::Result<()> {
        let (file, finder) = (target.open()?, &*self.0);
        if Format::of_file(&file, &target.path())? == Format::Sqlite {
            let granted = file.metadata()?;
            // Closing it later would drop the locks that SQLite takes.
            drop(file);
            return sqlite::clean(target, &granted, finder, options);
        }
        let patcher = &patcher(target, finder, options);
        edit::check(target, patcher)?;
        edit::patch(target, patcher)
    }
}

fn patcher(
    target: &Target,
    finder: &Finder,
    options: Options,
) -> impl Fn(&mut dyn Read, Emit) -> io::Result<()> {
    move |mut input, emit| {
        if target.is_shell_history() {
            return stream::survey(
                input,
                Syntax::Plain,
                &Unmarked(finder),
                Options::default(),
                emit,
            )
            .map(drop);
        }
        let head = format::head(&mut input)?;
        let (syntax, input) = (stream::syntax(&head), head.chain(input));
        stream::survey(input, syntax, finder, options, emit).map(drop)
    }
}

/// The files among `targets` that overwriting would break.
pub fn would_break(
    targets: &[&Target],
    finder: &Finder,
    options: Options,
) -> BTreeMap<PathBuf, Obstacle> {
    let check = |target: &&Target| {
        let cause = edit::check(target, &patcher(target, finder, options)).err()?;
        Some((target.path(), Obstacle::reading(&cause)?))
    };
    targets.par_iter().filter_map(check).collect()
}

pub fn scan(places: &Places, matcher: &dyn Matcher, options: Options) -> Scan {
    let listing = places.list();
    let store = places.store_files();
    let (sides, mains): (Vec<_>, Vec<_>) =
        files(&listing).into_iter().partition(|target| main_file(target, &listing).is_some());
    let look = |target: &Target| {
        let file = target.metadata()?;
        match store.contains(&(file.dev(), file.ino())) {
            true => Ok(Look::Done(Findings::default())),
            false => look(target, matcher, options),
        }
    };
    let mut results = Vec::new();
    let mut databases = Vec::new();
    let mut sort = |looks: Vec<(Target, io::Result<Look>)>| {
        let mut paths = BTreeSet::new();
        for (target, look) in looks {
            match look {
                Ok(Look::Database(raw)) => {
                    paths.insert(target.path());
                    databases.push((target, raw));
                }
                Ok(Look::Done(findings)) => results.push((target, Ok(findings))),
                Err(cause) => results.push((target, Err(cause))),
            }
        }
        paths
    };
    // A bridge hands the files out one by one, where splitting the list would not share their sizes.
    let look_at_all = |files: Vec<Target>| {
        files.into_iter().par_bridge().map(|target| (target.clone(), look(&target))).collect()
    };
    let covered = sort(look_at_all(mains));
    let is_stray = |side: &Target| main_file(side, &listing).is_none_or(|m| !covered.contains(&m));
    let strays = sides.into_iter().filter(is_stray).collect();
    sort(look_at_all(strays));
    // Only now that every raw descriptor is closed may SQLite take locks.
    results.par_extend(databases.into_par_iter().map(|(target, raw)| {
        let findings = sqlite::search(&target, &raw, matcher, options);
        (target, Ok(findings))
    }));
    report(places, &listing, results, matcher)
}

/// Searches the plain bytes of every file. No connection to a database among them may be open.
pub fn scan_raw(folder: &Path, matcher: &dyn Matcher) -> Scan {
    let places = Places::only(folder);
    let listing = places.list();
    let results = files(&listing).into_par_iter().map(|target| {
        let findings = target.open().and_then(|file| count(file, matcher));
        (target, findings)
    });
    gather(&places, settle(results.collect()), &listing)
}

/// The largest come first.
fn files(listing: &Listing) -> Vec<Target> {
    let mut files: Vec<_> = (listing.values())
        .filter_map(|(target, found)| match found {
            Found::File { bytes } => Some((bytes, target)),
            _ => None,
        })
        .collect();
    files.sort_by_key(|(bytes, _)| std::cmp::Reverse(**bytes));
    files.into_iter().map(|(_, target)| target.clone()).collect()
}

/// The file beside which SQLite would keep this one.
fn main_file(target: &Target, listing: &Listing) -> Option<PathBuf> {
    let name = target.relative.file_name()?.to_str()?;
    let main = SIDE_FILES.iter().find_map(|end| name.strip_suffix(end))?;
    Some(target.path().with_file_name(main)).filter(|main| listing.contains_key(main))
}

enum Look {
    Done(Findings),
    /// Its rows are yet to be read.
    Database(Box<sqlite::Raw>),
}

fn look(target: &Target, matcher: &dyn Matcher, options: Options) -> io::Result<Look> {
    let file = target.open()?;
    let head = format::head(&mut from_start(&file))?;
    Ok(Look::Done(match Format::of(&head, &target.path()) {
        _ if is_download(target, &head) => Findings::default(),
        Format::Sqlite => {
            return sqlite::Raw::of(target, &file, &head, matcher)
                .map(Box::new)
                .map(Look::Database);
        }
        Format::Bare if target.is_shell_history() => file::search_history(&file, matcher)?,
        Format::Bare => {
            let open = || Ok(from_start(&file));
            file::search(open, stream::syntax(&head), matcher, options)?.0
        }
        Format::Packed(packing) => file::search_compressed(&file, packing, matcher, options)?,
        Format::GitObject => {
            let mut findings = count(compressed::bounded(ZlibDecoder::new(&file)), matcher)?;
            findings.block(Obstacle::GitObject);
            findings
        }
        Format::GitPack => Findings { unsearched: Some(Obstacle::GitPacks), ..Findings::default() },
        Format::Archive(kind) => file::search_archive(&file, kind, matcher)?,
    }))
}

type Results = BTreeMap<PathBuf, Findings>;

fn settle(results: Vec<(Target, io::Result<Findings>)>) -> Results {
    let failed = |cause: io::Error| Findings {
        unsearched: Obstacle::reading(&cause),
        ..Findings::default()
    };
    results
        .into_iter()
        .map(|(target, found)| (target.path(), found.unwrap_or_else(failed)))
        .collect()
}

/// Adds what names, links and `--skip` have to say.
fn report(
    places: &Places,
    listing: &Listing,
    results: Vec<(Target, io::Result<Findings>)>,
    matcher: &dyn Matcher,
) -> Scan {
    let mut results = settle(results);
    for (path, (target, found)) in listing {
        let findings = results.entry(path.clone()).or_default();
        if let Some(row) = target.program {
            apply_row(row, findings);
        }
        if places.skips(path) {
            findings.block(if target.group() == Group::Login {
                Obstacle::Login
            } else {
                Obstacle::Skipped
            });
        }
        let mut search = |text: &std::ffi::OsStr, obstacle: Obstacle| {
            for hit in OutsideIds(matcher).find(text.as_encoded_bytes()) {
                findings.add([(hit.which, 1)]);
                findings.pieces += u64::from(hit.is_piece);
                findings.obstruct(obstacle.clone());
            }
        };
        search(path.file_name().unwrap_or_default(), Obstacle::InName);
        if matches!(found, Found::Link) {
            let text = target.folder.dir.read_link_contents(&target.relative).unwrap_or_default();
            search(text.as_os_str(), Obstacle::InLinkTarget);
            let end = folders::absolute(path);
            let is_granted =
                listing.contains_key(&end) || places.trees().any(|t| end.starts_with(&t.path));
            if !is_granted && link_may_hide_copies(target) {
                findings.unsearched = Some(Obstacle::LinkLeadsOut);
            }
        }
    }
    gather(places, results, listing)
}

/// A store that is not safe to change gets its program's remedy in place of the general ones.
fn apply_row(row: &Row, findings: &mut Findings) {
    if let Some(remedy) = row.remedy {
        (findings.cleanable, findings.drops_reasoning) = (false, false);
        findings.obstacles.clear();
        findings.block(Obstacle::ProgramsOwn { remedy });
    }
    // The whole store is named as not searched.
    findings.unsearched.take_if(|why| row.unseen.is_some() && !matches!(why, Obstacle::Io { .. }));
}

/// The git directory of an object or a pack, if an agent keeps it for its undo.
fn snapshots_with(target: &Target) -> Option<String> {
    let is_own = target.agent.is_some() && target.is(Role::Snapshot);
    Some(target.path().ancestors().nth(3).filter(|_| is_own)?.display().to_string())
}

fn gather(places: &Places, mut results: Results, listing: &Listing) -> Scan {
    let mut scan = Scan { unreadable: places.closed.clone(), ..Scan::default() };
    for (path, (target, found)) in listing {
        let mut findings = results.remove(path).unwrap_or_default();
        if let Found::Unreadable(cause) = found {
            findings.unsearched = Obstacle::reading(cause);
        }
        // Their folder stands for all of a repository's packs.
        let packs = findings.unsearched.take_if(|why| *why == Obstacle::GitPacks);
        let is_in_git = packs.is_some() || findings.obstacles.contains(&Obstacle::GitObject);
        let snapshots = is_in_git.then(|| snapshots_with(target)).flatten();
        if let Some(folder) = snapshots.clone()
            && findings.obstacles.remove(&Obstacle::GitObject)
        {
            findings.obstacles.insert(Obstacle::InSnapshots { folder });
        }
        let packs =
            packs.map(|why| snapshots.map_or(why, |folder| Obstacle::PackedSnapshots { folder }));
        scan.unreadable.extend(path.parent().map(Path::to_owned).zip(packs));
        scan.add(target, findings);
    }
    scan
}
