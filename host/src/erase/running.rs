//! Which of the sessions that wrote some files still run, and so could write the words again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::places::{Places, Target, has};
use crate::agents;
use crate::agents::files::{Probe, Role, Running};

/// See [`agents::files::Files::running`]. An agent's folder may lie anywhere in a granted one.
pub fn running(places: &Places, files: &[&Target], earlier: &[i64]) -> BTreeMap<i64, Running> {
    let modified = |file: &Target| Some(file.metadata().ok()?.modified().ok()?.into_std());
    let files: Vec<_> = files.iter().map(|file| (file.path(), modified(file))).collect();
    let mut homes = Vec::new();
    for tree in places.trees() {
        let walked = if earlier.is_empty() { Vec::new() } else { tree.walk() };
        let registries = walked.iter().map(|entry| entry.path.as_path());
        let registries = registries.filter(|path| {
            agents::ALL.iter().any(|agent| has(agent.roles(), Role::Registry, &tree.path, path))
        });
        let inside = files.iter().filter_map(|(path, _)| path.strip_prefix(&tree.path).ok());
        let above: BTreeSet<&Path> =
            inside.chain(registries).flat_map(|path| path.ancestors().skip(1)).collect();
        homes.extend(above.into_iter().map(|home| (tree, home.to_owned())));
    }
    let probe = Probe { homes, files, earlier };
    agents::ALL.iter().flat_map(|agent| agent.running(&probe)).collect()
}
