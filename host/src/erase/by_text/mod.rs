//! Searching every granted file, on all cores, without changing any.

pub mod stream;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use cap_std::fs::MetadataExt;
use flate2::read::ZlibDecoder;

use self::stream::OutsideIds;
use super::edit::format::{self, Format, from_start};
use super::edit::sqlite::{self, SIDE_FILES};
use super::edit::{compressed, plain};
use super::installed::{is_download, link_may_hide_copies};
use super::places::{Listing, Target};
use super::{FileScan, Findings, Group, Options, Places, Scan, in_parallel, unreadable};
use crate::os::folders::{self, Found};
use crate::text::finder::Matcher;

pub const SKIPPED: &str = "it was skipped: run this again without --skip for it";
const LOGIN: &str = "it is an agent's own login file, and was left alone: log out of that agent \
                     and in again to replace the credential";
const NAME: &str = "its name holds the words: rename or delete it";
const LINK_TEXT: &str = "it is a link to a path that holds the words: delete it";
const LINK_OUT: &str =
    "it is a link that leads out of the granted folders: pass its target with --in";
const GIT_OBJECT: &str = "it is an object in a git history: rewrite that history and prune it \
                          (git filter-repo), or delete the .git folder";
const GIT_PACKS: &str = "git's packs are not searched: look with `git log --all -p`, and rewrite \
                         that history or delete the .git folder";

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
    let covered = sort(in_parallel(mains, |target| (target.clone(), look(&target))));
    let is_stray = |side: &Target| main_file(side, &listing).is_none_or(|m| !covered.contains(&m));
    let strays = sides.into_iter().filter(is_stray).collect();
    sort(in_parallel(strays, |target| (target.clone(), look(&target))));
    // Only now that every raw descriptor is closed may SQLite take locks.
    results.extend(in_parallel(databases, |(target, raw)| {
        let findings = sqlite::search(&target, &raw, matcher, options);
        (target, Ok(findings))
    }));
    report(places, &listing, results, matcher)
}

/// Searches the plain bytes of every file. No connection to a database among them may be open.
pub fn scan_raw(folder: &Path, matcher: &dyn Matcher) -> Scan {
    let places = Places::only(folder);
    let listing = places.list();
    let results = in_parallel(files(&listing), |target| {
        let findings = target.open().and_then(|file| count(file, matcher));
        (target, findings)
    });
    gather(&places, settle(results), &listing)
}

/// The largest come last, and so are started first.
fn files(listing: &Listing) -> Vec<Target> {
    let mut files: Vec<_> = (listing.values())
        .filter_map(|(target, found)| match found {
            Found::File { bytes } => Some((bytes, target)),
            _ => None,
        })
        .collect();
    files.sort_by_key(|(bytes, _)| **bytes);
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
        _ if is_download(&target.path(), &head) => Findings::default(),
        Format::Sqlite => {
            return sqlite::Raw::of(target, &file, &head, matcher)
                .map(Box::new)
                .map(Look::Database);
        }
        Format::Bare => {
            let open = || Ok(from_start(&file));
            plain::search(open, stream::syntax(&head), matcher, options)?.0
        }
        Format::Packed(packing) => compressed::search(&file, packing, matcher, options)?,
        Format::GitObject => {
            let mut findings = count(compressed::bounded(ZlibDecoder::new(&file)), matcher)?;
            findings.block(GIT_OBJECT);
            findings
        }
        Format::GitPack => Findings { unsearched: Some(GIT_PACKS.into()), ..Findings::default() },
        Format::Archive(kind) => archive(&file, kind, matcher)?,
    }))
}

/// An archive can hold a file or a name unpacked, so its bytes are still worth a search.
fn archive(file: &File, kind: &str, matcher: &dyn Matcher) -> io::Result<Findings> {
    let mut findings = count(file, matcher)?;
    findings.block(&format!("it is an archive ({kind}): delete it, or pack it again without them"));
    findings.unsearched =
        Some(format!("it is an archive ({kind}): unpack it and pass that folder with --in"));
    Ok(findings)
}

pub(super) fn count(input: impl Read, matcher: &dyn Matcher) -> io::Result<Findings> {
    let counted = stream::count(input, matcher)?;
    let mut findings = Findings { bytes: counted.bytes, ..Findings::default() };
    findings.add(counted.by_secret);
    Ok(findings)
}

type Results = BTreeMap<PathBuf, Findings>;

fn settle(results: Vec<(Target, io::Result<Findings>)>) -> Results {
    let failed = |cause: io::Error| Findings {
        unsearched: (cause.kind() != ErrorKind::NotFound).then(|| unreadable(&cause)),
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
        if places.skips(path) {
            findings.block(if target.group() == Group::Login { LOGIN } else { SKIPPED });
        }
        let mut search = |text: &std::ffi::OsStr, obstacle| {
            for hit in OutsideIds(matcher).find(text.as_encoded_bytes()) {
                findings.add([(hit.which, 1)]);
                findings.obstruct(obstacle);
            }
        };
        search(path.file_name().unwrap_or_default(), NAME);
        if matches!(found, Found::Link) {
            let text = target.folder.dir.read_link_contents(&target.relative).unwrap_or_default();
            search(text.as_os_str(), LINK_TEXT);
            let end = folders::absolute(path);
            let is_granted =
                listing.contains_key(&end) || places.trees().any(|t| end.starts_with(&t.path));
            if !is_granted && link_may_hide_copies(path) {
                findings.unsearched = Some(LINK_OUT.into());
            }
        }
    }
    gather(places, results, listing)
}

fn gather(places: &Places, mut results: Results, listing: &Listing) -> Scan {
    let mut scan = Scan { unreadable: places.closed().to_vec(), ..Scan::default() };
    for (path, (target, found)) in listing {
        let findings = results.remove(path).unwrap_or_default();
        scan.bytes += findings.bytes;
        scan.unreadable.extend(match (found, findings.unsearched) {
            (Found::Unreadable(cause), _) => Some((path.clone(), unreadable(cause))),
            (_, Some(why)) if why == GIT_PACKS => path.parent().map(|all| (all.to_owned(), why)),
            (_, why) => why.map(|why| (path.clone(), why)),
        });
        if findings.matches > 0 || findings.cleanable || !findings.obstacles.is_empty() {
            scan.files.push(FileScan {
                matches: findings.matches,
                by_secret: findings.by_secret,
                loose: findings.loose,
                cleanable: findings.cleanable,
                drops_reasoning: findings.drops_reasoning,
                obstacles: findings.obstacles,
                ..FileScan::of(target)
            });
        }
    }
    scan.unreadable.sort();
    scan.unreadable.dedup();
    scan
}
