//! Watched files.

use std::fs;

use super::{PASSWORD, guarded, reply, submit};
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

#[test]
fn a_password_that_is_the_projects_name_does_not_split_the_project() {
    let world = World::new();
    world.clone_of("https://example.com/acme/storefront-api");
    world.json(&["remember", "first zebra", "--pin"]);
    world.write("orchard/.env", b"POSTGRES_PASSWORD=storefront-api\n# caf\xe9");
    world.json(&["guard", "watch", ".env"]);
    world.json(&["remember", "log in with storefront-api", "--pin"]);
    world.run(&["brief"]).says("first zebra").says("log in with [masked:watched]");
}

#[test]
fn with_the_guard_off_a_write_and_a_session_start_tell_of_a_broken_file() {
    let world = guarded();
    world.json(&["guard", "off"]);
    fs::remove_file(world.path("orchard/.env")).unwrap();
    world.run(&["remember", "hello"]).exits(0).says("unguarded");
    let started = reply(&world, &[], "SessionStart", json!({}));
    assert!(started["systemMessage"].text().contains(".env"));
}

#[test]
fn an_import_that_is_under_way_stops_when_a_file_is_watched() {
    let world = World::new();
    world.write("orchard/.env", format!("PASSWORD={PASSWORD}"));
    let line = json!({"id": 1, "text": format!("so {PASSWORD}")});
    // Opening the pipe waits for the import, which has opened the store by then.
    let script = format!(
        "mkfifo lines; $EFFACE import lines & exec 3>lines; $EFFACE guard watch .env; echo '{line}' >&3; exec 3>&-; wait $!"
    );
    world.shell(&script).run().exits(2).says("meanwhile");
    assert!(!world.holds(PASSWORD));
}
