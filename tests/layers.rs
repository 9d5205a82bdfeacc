//! Imports point one way: down the groups of modules in `main.rs`, and never in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::files_under;

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("host/src")
}

/// Each module's group, counted from the top.
fn layers() -> BTreeMap<String, usize> {
    let main = fs::read_to_string(source().join("main.rs")).unwrap();
    let mut layers = BTreeMap::new();
    for (layer, group) in main.split("\n\n").enumerate() {
        let names = group.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
        layers.extend(names.map(|name| (name.to_owned(), layer)));
    }
    layers
}

/// Each module with another that its code names, apart from its tests.
fn imports() -> BTreeSet<(String, String)> {
    let (path, layers) = (Regex::new(r"\bcrate::(\{[^}]*\}|\w+)").unwrap(), layers());
    let mut imports = BTreeSet::new();
    for file in files_under(&source()) {
        let parts = file.strip_prefix(source()).unwrap().with_extension("");
        let parts: Vec<&str> = parts.iter().map(|part| part.to_str().unwrap()).collect();
        if parts.iter().any(|part| ["tests", "fuzz"].contains(part)) {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        for found in path.captures_iter(text.split("\nmod tests {").next().unwrap()) {
            let names = found[1].split(|c: char| !c.is_alphanumeric() && c != '_');
            let others = names.filter(|name| layers.contains_key(*name) && *name != parts[0]);
            imports.extend(others.map(|other| (parts[0].to_owned(), other.to_owned())));
        }
    }
    assert!(imports.contains(&("ops".into(), "store".into())));
    imports
}

#[test]
fn no_module_imports_from_a_layer_above_it() {
    let layers = layers();
    assert!(layers["cli"] < layers["ops"] && layers["store"] < layers["model"]);
    let upwards: Vec<_> =
        imports().into_iter().filter(|(from, to)| layers[from] > layers[to]).collect();
    assert_eq!(upwards, []);
}

#[test]
fn no_modules_import_each_other() {
    let mut left = imports();
    loop {
        let (importers, before): (BTreeSet<_>, _) =
            (left.iter().map(|(from, _)| from.clone()).collect(), left.len());
        left.retain(|(_, to)| importers.contains(to));
        if left.len() == before {
            break assert!(left.is_empty(), "these lead into a circle: {left:?}");
        }
    }
}

#[test]
fn the_top_has_at_most_sixteen_modules() {
    let entries = fs::read_dir(source()).unwrap().map(|entry| entry.unwrap().path());
    let modules: BTreeSet<_> = entries
        .filter(|path| path.is_dir() || path.extension().is_some_and(|extension| extension == "rs"))
        .map(|path| path.file_stem().unwrap().to_owned())
        .filter(|name| name != "main")
        .collect();
    assert!((1..=16).contains(&modules.len()), "{modules:?}");
}
