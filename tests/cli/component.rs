//! `efface component`, and the cases that it hands out against the real store.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::ops::judge::{cases, saved};
use crate::support::{Json, Value, World, databases, files_under, json};

fn repository(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn interfaces(names: &[&str]) -> Value {
    names.iter().map(|name| format!("efface:forget/{name}@1.0.0")).collect()
}

#[test]
fn it_describes_both_components_and_makes_no_store() {
    let world = World::new();
    let guest = world.json(&["component"]);
    assert_eq!(guest["imports"], interfaces(&["types", "store", "dialog"]));
    assert_eq!(guest["exports"], interfaces(&["judge", "planner"]));
    assert_eq!(guest["judge"]["imports"], json!([]));
    assert_eq!(guest["judge"]["exports"], interfaces(&["types", "judge"]));
    assert_eq!([&guest["package"], &guest["version"]], ["efface:forget", "1.0.0"]);
    assert_eq!(guest["limits"]["memory_bytes"], json!({"base": 16 << 20, "per_item": 1024}));

    (world.run(&["component"]).exits(0))
        .says(guest["sha256"].text())
        .says(guest["judge"]["sha256"].text())
        .says(&guest["limits"]["fuel"]["base"].to_string())
        .says("efface:forget/dialog@1.0.0");
    assert!(!world.database().exists());
}

#[test]
fn it_writes_the_files_that_it_describes_over_older_ones() {
    let world = World::new();
    let folder = world.path("new/vendor");
    let write = || world.json(&["component", "--write", folder.to_str().unwrap()]);
    write();
    fs::write(folder.join("efface.wasm"), vec![1; 1 << 20]).unwrap();
    let guest = write();

    for component in [&guest, &guest["judge"]] {
        let bytes = fs::read(folder.join(component["file"].text())).unwrap();
        assert_eq!(component["size"], bytes.len());
        assert_eq!(component["sha256"], hex::encode(Sha256::digest(bytes)));
    }
    let wit = fs::read_dir(repository("wit")).unwrap().map(|entry| entry.unwrap().path());
    for file in wit.filter(|path| path.is_file()) {
        let copy = folder.join("wit").join(file.file_name().unwrap());
        assert_eq!(fs::read(copy).unwrap(), fs::read(file).unwrap());
    }
    assert_eq!((files_under(&folder).len(), guest["written"].items().len()), (6, 6));
}

#[test]
fn it_writes_neither_into_a_file_nor_through_a_link() {
    let world = World::new();
    let (folder, other) = (world.folder("vendor"), world.write("other", "kept"));
    symlink(&other, world.path("vendor/efface.wasm")).unwrap();
    world.run(&["component", "--write", &other]).exits(2).says("cannot make the folder");
    world.run(&["component", "--write", &folder]).exits(2).says("cannot write");
    assert_eq!(fs::read_to_string(other).unwrap(), "kept");
}

#[test]
fn a_receipt_carries_the_digest() {
    let world = World::new();
    world.say(["The standup moves to ten."]);
    let receipt = world.forget(&[world.sources().items()[0]["ref"].text()]).to_string();
    assert!(receipt.contains(world.json(&["component"])["sha256"].text()), "{receipt}");
}

#[test]
fn the_cases_open_with_the_judge_cases_as_the_store_holds_them() {
    let world = World::new();
    world.json(&["component", "--write", &world.folder("out")]);
    let handed_out: Value =
        serde_json::from_slice(&fs::read(world.path("out/cases.json")).unwrap()).unwrap();
    for (at, scenario) in cases().items().iter().enumerate() {
        let stored = in_wit_terms(scenario);
        assert!(handed_out["cases"][at] == stored, "case {at} of cases.json should be\n{stored}");
    }
}

const SOURCES: &str = "
    SELECT json_object('id', id, 'item', min(id) OVER (PARTITION BY origin))
    FROM sources ORDER BY id";

const RECORDS: &str = "
    SELECT json_object('id', id, 'kind', replace(kind, '_', '-'), 'rules', rules,
        'quarantined', json(iif(quarantined, 'true', 'false')),
        'withdrawn', json(iif(withdrawn, 'true', 'false')),
        'replaces', json(iif(replaces, 'true', 'false')),
        'supersedes', supersedes, 'holder', holder, 'state', state)
    FROM records ORDER BY id";

const CITATIONS: &str = "
    SELECT json_object('id', c.id, 'record', record, 'source', source,
        'span', json_object('start', start, 'end', c.end), 'purpose', purpose, 'role', role,
        'retracted', json(iif(retracted, 'true', 'false')), 'whole', json('false'),
        'source-kind', replace(kind, '_', '-'),
        'standing', CASE
            WHEN author IN ('owner', 'assistant') THEN author
            WHEN author = 'person' AND association IN ('OWNER', 'MEMBER', 'COLLABORATOR')
                THEN 'maintainer'
            ELSE 'other' END)
    FROM citations c JOIN sources s ON s.id = source ORDER BY c.id";

/// The facts come from the store, and the expected states from the scenario's labels.
fn in_wit_terms(scenario: &Value) -> Value {
    let world = saved(scenario);
    let database = databases::open(world.database());
    let rows = |sql: &str| -> Vec<Value> {
        let mut query = database.prepare(sql).unwrap();
        let texts = query.query_map([], |row| row.get::<_, String>(0)).unwrap();
        texts.map(|text| serde_json::from_str(&text.unwrap()).unwrap()).collect()
    };
    let keys = rows("SELECT json_group_object(key, id) FROM records").remove(0);
    let names = rows("SELECT json_group_object(name, id) FROM sources").remove(0);
    let forgotten: Vec<_> = scenario["forget"].items().iter().map(|id| &names[id.text()]).collect();
    let by_id = |states: &Value| -> Value {
        let states = states.as_object().unwrap().iter();
        states.map(|(key, state)| (keys[key].to_string(), state.clone())).collect()
    };
    json!({
        "name": scenario["name"],
        "keys": keys,
        "sources": rows(SOURCES),
        "versions": [],
        "records": rows(RECORDS),
        "citations": rows(CITATIONS),
        "selection": {"sources": forgotten, "records": [], "cuts": [], "with-records": false},
        "before": by_id(&scenario["before"]),
        "after": by_id(&scenario["after"]),
    })
}
