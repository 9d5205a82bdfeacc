//! Watched files.

use std::fs;

use super::{PASSWORD, guarded, submit};
use crate::support::{Json, World, json};

#[test]
fn only_the_path_is_stored_and_the_file_is_read_anew() {
    let world = guarded();
    let watched = &world.json(&["guard", "status"])["watched"][0];
    assert_eq!(watched["secrets"], json!(["DB_PASSWORD"]));
    assert!(world.holds("orchard/.env") && !world.holds(PASSWORD));
    world.write("orchard/.env", "\u{feff}\r\ndb_password = 'otter swims 9'\r\n");
    assert_eq!(submit(&world, PASSWORD.trim_end_matches('1')), json!(null));
    assert_eq!(submit(&world, "otter swims 9")["decision"], "block");
    world.json(&["guard", "unwatch", "./.env"]);
    assert_eq!(submit(&world, "otter swims 9"), json!(null));
    assert!(!world.holds("orchard/.env"));
    world.run(&["guard", "unwatch", ".env"]).exits(1).says("not watched");
}

#[test]
fn a_watched_value_is_masked_in_the_store_with_the_guard_off_too() {
    let world = World::new();
    world.say([&format!("first {PASSWORD}")]);
    world.write("orchard/db.yaml", format!("db:\n  pass: {PASSWORD}\n"));
    world.run(&["guard", "watch", "db.yaml"]).exits(0).says("already in 1").never_says(PASSWORD);
    world.say([&format!("then {PASSWORD} again")]);
    assert_eq!(world.texts()[1], "then [masked:watched] again");
}

#[test]
fn a_missing_or_broken_file_gets_one_warning_and_the_rest_is_guarded() {
    for content in [None, Some("{\"password\": ")] {
        let world = guarded();
        let file = world.write("orchard/a.json", "{}");
        world.json(&["guard", "watch", "a.json"]);
        content.map_or_else(|| fs::remove_file(&file), |text| fs::write(&file, text)).unwrap();
        assert!(submit(&world, "hello")["systemMessage"].text().contains("a.json"));
        assert_eq!(submit(&world, "hello"), json!(null));
        assert_eq!(submit(&world, PASSWORD)["decision"], "block");
        world.run(&["doctor"]).says("a.json");
        world.run(&["guard", "watch", "a.json"]).exits(2).says("a.json");
    }
}

#[test]
fn files_that_hold_secrets_are_suggested() {
    let world = World::new();
    for name in [".env", "api/.env.local", ".env.example", "secrets.py"] {
        world.write(&format!("orchard/{name}"), format!("PASSWORD={PASSWORD}"));
    }
    world.write("orchard/.env.test", "PORT=1");
    let paths = [".env", "api/.env.local"].map(|name| world.project().join(name));
    assert_eq!(world.json(&["guard", "on"])["suggested"], json!(paths));
    assert_eq!(world.json(&["guard", "status"])["watched"], json!([]));
}
