//! Files that have several names. A write through one name changes them all.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use cap_std::fs::MetadataExt;

use super::places::{Places, SIDE_FILES, Target};

/// The paths of those `targets` that have a name which is not granted, is skipped or is among `left`.
/// A database's side files are written with it, and count as it does.
pub fn linked_outside<'a>(
    places: &Places,
    targets: impl Iterator<Item = &'a Target>,
    left: impl Fn(&PathBuf) -> bool,
) -> BTreeSet<PathBuf> {
    let mut linked = Vec::new();
    for target in targets {
        let files =
            [""].into_iter().chain(SIDE_FILES).map(|end| target.with_suffix(end).metadata());
        let files = files.flatten().filter(|file| file.is_file() && file.nlink() > 1);
        linked.extend(files.map(|file| (target.path(), file)));
    }
    if linked.is_empty() {
        return BTreeSet::new();
    }
    let mut granted_names: HashMap<(u64, u64), u64> = HashMap::new();
    for (path, (target, _)) in places.list() {
        if !places.skips(&path)
            && !left(&path)
            && let Ok(file) = target.metadata()
        {
            *granted_names.entry((file.dev(), file.ino())).or_default() += 1;
        }
    }
    linked.retain(|(_, file)| granted_names.get(&(file.dev(), file.ino())) < Some(&file.nlink()));
    linked.into_iter().map(|(path, _)| path).collect()
}
