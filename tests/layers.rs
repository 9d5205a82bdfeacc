//! The shape of the host's source. Imports point one way: down the groups of modules in `main.rs`,
//! and never in a circle. Only `agents/` knows the agents.

mod modules;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use self::modules::{Imports, Modules};
use crate::support::{World, files_under};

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

#[test]
fn only_the_agents_folder_names_an_agent() {
    let entries = fs::read_dir(source().join("agents")).unwrap().map(Result::unwrap);
    let folders = entries.filter(|entry| entry.path().is_dir() && entry.file_name() != "tests");
    let names: Vec<_> = folders.map(|entry| entry.file_name().into_string().unwrap()).collect();
    // A short name is a part of many other words.
    let pattern = |name: &String| match name.len() {
        ..4 => format!("(^|[^a-z]){name}([^a-z]|$)"),
        _ => name.clone(),
    };
    let patterns: Vec<_> = names.iter().map(pattern).collect();
    let name = Regex::new(&format!("(?i){}", patterns.join("|"))).unwrap();

    let (mut inside, mut outside) = (0, Vec::new());
    for module in Modules::read(&source()).iter() {
        let numbered = module.text.lines().zip(1..).filter(|(line, _)| name.is_match(line));
        let lines: Vec<usize> = numbered.map(|(_, number)| number).collect();
        if module.file.starts_with("agents") {
            inside += lines.len();
        } else if !lines.is_empty() {
            outside.push(format!("{}: lines {lines:?}", module.file.display()));
        }
    }
    assert!(!names.is_empty() && inside > 0);
    assert!(outside.is_empty(), "these name one of {names:?}:\n{}", outside.join("\n"));
}

/// The shortest chain of imports from `start` back to it, beginning with the first of its files.
fn circle_through<'a>(imports: &Imports<'a>, start: &'a Path) -> Option<Vec<&'a Path>> {
    let (mut chains, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(mut chain) = chains.pop_front() {
        let next = &imports[chain.last().unwrap()];
        if next.contains_key(start) {
            let first = (0..chain.len()).min_by_key(|&index| chain[index]).unwrap();
            chain.rotate_left(first);
            return Some(chain);
        }
        let unseen = next.keys().filter(|file| seen.insert(**file));
        chains.extend(unseen.map(|file| [&chain[..], &[*file]].concat()));
    }
    None
}

/// A circle for each file that lies on one, with the item that each file takes from the next.
fn circles(source: &Path) -> Vec<String> {
    let modules = Modules::read(source);
    let imports = modules.imports();
    let circles: BTreeSet<_> =
        imports.keys().filter_map(|file| circle_through(&imports, file)).collect();
    let describe = |circle: &Vec<&Path>| {
        let steps = circle.iter().zip(circle.iter().cycle().skip(1));
        let steps =
            steps.map(|(from, to)| format!("{} ({}) -> ", from.display(), imports[from][to]));
        format!("{}{}", steps.collect::<String>(), circle[0].display())
    };
    circles.iter().map(describe).collect()
}

#[test]
fn no_files_import_each_other() {
    let circles = circles(&source());
    assert!(circles.is_empty(), "these import in a circle:\n{}", circles.join("\n"));
}

#[test]
fn a_circle_is_found_through_reexports_and_a_reexport_is_none() {
    let world = World::new();
    world.write("main.rs", "mod a;\nmod b;\n");
    world.write("a/mod.rs", "mod c;\npub use self::c::{C, make};\npub struct A;\n");
    world.write("a/c.rs", "use super::A;\npub struct C(A); // crate::b::B\npub fn make() {}\n");
    world.write("b.rs", "use crate::a::{self, A};\npub struct B(A, a::C);\n");
    assert!(circles(&world.path("")).is_empty());

    world.write("a/c.rs", "use crate::b::*;\npub struct C(B);\n");
    assert_eq!(circles(&world.path("")), ["a/c.rs (B) -> b.rs (a::C) -> a/c.rs"]);

    world.write("a/mod.rs", "mod c;\npub use c::make;\npub fn run() { make() }\n");
    world.write("a/c.rs", "pub fn make() { super::run() }\n");
    assert_eq!(circles(&world.path("")), ["a/c.rs (super::run) -> a/mod.rs (make) -> a/c.rs"]);
}
