//! The model-labelled cases of judge-cases.json, each through `import`, `record` and `forget`.

use std::collections::BTreeSet;

use crate::support::{Json, Value, World};

pub fn cases() -> Value {
    serde_json::from_str(include_str!("judge-cases.json")).unwrap()
}

#[test]
fn every_case_gives_its_states_before_and_after() {
    let cases = cases();
    assert_eq!(cases.items().len(), 36);
    let fails = |case: &&Value| std::panic::catch_unwind(|| check(case)).is_err();
    let failed: Vec<_> = cases.items().iter().filter(fails).map(|c| c["name"].text()).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

/// A store that holds the case's sources and records.
pub fn saved(case: &Value) -> World {
    let world = World::new();
    world.import_lines(case["sources"].items());
    let sources = world.sources();
    for step in case["steps"].items() {
        let mut step = step.clone();
        ids_to_refs(&mut step, &sources);
        world.try_record(&step).exits(0);
    }
    world
}

fn check(case: &Value) {
    let (name, world) = (&case["name"], saved(case));
    let sources = world.sources();
    assert_eq!(world.states(), case["before"], "{name}: before");

    let listed = world.json(&["list"]);
    let quarantined = listed["records"].items().iter().filter(|r| r["quarantined"] == true);
    assert_eq!(
        quarantined.map(|record| record["key"].text()).collect::<BTreeSet<_>>(),
        case["quarantined"].items().iter().map(Json::text).collect(),
        "{name}: quarantined"
    );

    let ids = case["forget"].items().iter();
    let refs: Vec<_> = ids.map(|id| sources.row("id", id.text())["ref"].text()).collect();
    let preview = world.json(&[&["forget", "--dry-run"], &refs[..]].concat());
    let receipt = world.forget(&refs);
    assert_eq!(world.states(), case["after"], "{name}: after");
    assert_eq!(preview["records"], receipt["records"], "{name}: the preview is what happens");

    for (key, after) in case["after"].as_object().unwrap() {
        let before = &case["before"][key];
        if before != after {
            let change = receipt["records"].row("key", key);
            assert_eq!((&change["before"], &change["after"]), (before, after), "{name}: {key}");
        }
    }
}

fn ids_to_refs(value: &mut Value, sources: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| ids_to_refs(item, sources)),
        Value::Object(fields) => {
            if let Some(source) = fields.get_mut("source") {
                *source = sources.row("id", source.text())["ref"].clone();
            }
            fields.values_mut().for_each(|field| ids_to_refs(field, sources));
        }
        _ => {}
    }
}
