//! Today's reader keeps more than that of format 1. It must not bring back what was erased then.

use std::fs;

use rusqlite::Connection;

use super::column;
use super::fixture::Fixture;
use crate::support::rollouts::{MARKS, Marks, Thread};
use crate::support::transcripts::Claude;
use crate::support::{SECRET, Value, World, json, json_lines};

/// How the rows of format 1 reach today's program.
#[derive(Clone, Copy, Debug)]
enum Way {
    Migrated,
    Restored,
    Merged,
}

const WAYS: [Way; 3] = [Way::Migrated, Way::Restored, Way::Merged];

/// Leaves of the store only what format 1 would have had.
fn through_format_1(world: &World, way: Way) {
    let db = Connection::open(world.database()).unwrap();
    let aliases = "DELETE FROM tombstones WHERE origin IN (SELECT alias FROM sources UNION SELECT alias FROM forgotten)";
    db.execute(aliases, []).unwrap();
    let export = world.run(&["export"]).exits(0).stdout;
    let old = world.path("old.db");
    let schema = include_str!("../../host/src/store/migrations/001.sql");
    let header = format!(
        "PRAGMA application_id = {}; PRAGMA user_version = 1;",
        u32::from_be_bytes(*b"effa")
    );
    Connection::open(&old).unwrap().execute_batch(&(header + schema)).unwrap();
    db.execute("ATTACH ?1 AS old", [old.to_str()]).unwrap();
    let copying = "SELECT format('INSERT INTO old.%s SELECT %s FROM main.%s', t.name, group_concat('\"' || c.name || '\"'), t.name)
        FROM pragma_table_list t, pragma_table_info(t.name, 'old') c
        WHERE t.schema = 'old' AND t.type = 'table' AND t.name NOT IN ('sqlite_schema', 'sqlite_sequence', 'marks') GROUP BY t.name";
    db.execute_batch(&column(&db, copying).join(";")).unwrap();
    db.execute_batch("DELETE FROM old.sqlite_sequence; INSERT INTO old.sqlite_sequence SELECT * FROM main.sqlite_sequence").unwrap();
    drop(db);
    fs::remove_dir_all(world.store()).unwrap();
    match way {
        Way::Migrated => return drop(world.write("store/efface.db", fs::read(old).unwrap())),
        Way::Merged => drop(world.json(&["exclude", "add", &world.folder("elsewhere")])),
        Way::Restored => {}
    }
    world.json(&["import", &world.write("old.jsonl", as_first_export(&export))]);
}

fn as_first_export(export: &str) -> String {
    let is_new = |name: &str| {
        ["erasure_time", "erased_session", "project_name", "merged_project", "sealed_name"]
            .contains(&name)
    };
    let mut lines: Vec<Value> = export.lines().map(|line| line.parse().unwrap()).collect();
    lines.retain(|line| !line["type"].as_str().is_some_and(is_new));
    for line in lines.iter_mut().map(|line| line.as_object_mut().unwrap()) {
        line.retain(|name, _| {
            ![
                "alias",
                "position",
                "rolled_back",
                "parent",
                "reader",
                "inherited_from",
                "mark",
                "remotes",
                "branch",
            ]
            .contains(&&**name)
        });
    }
    lines[0]["efface_export"] = json!(1);
    lines.last_mut().unwrap()["counts"].as_object_mut().unwrap().retain(|name, _| !is_new(name));
    json_lines(&lines)
}

/// After every erasure of a test.
fn later() -> Value {
    json!({"timestamp": "2099-01-01T00:00:00Z"})
}

#[test]
fn a_session_in_which_something_was_erased_gives_no_answers() {
    for way in WAYS {
        let world = World::new();
        let [whole, first, last, cut, blanked, untouched] = std::array::from_fn(|n| {
            Claude::new(&world).user(format!("first{n} words")).assistant(&format!("last{n} words"))
        });
        for session in [&whole, &first, &last, &cut, &blanked, &untouched] {
            world.json(&["import", &session.save(&world)]);
        }
        let said = |words| world.source_with(words);
        world.forget(&["--session", &whole.session]);
        world.forget(&[
            &said("first1").reference,
            &said("last2").reference,
            &said("last3").cut("last3"),
        ]);
        world.forget(&[&said("last4").reference, "--agents"]);
        through_format_1(&world, way);
        let mut expected = world.texts();

        let filled = fs::read_to_string(blanked.append(&world)).unwrap();
        assert!(!filled.contains("last4"));
        for session in [whole, first, last, cut, blanked] {
            session.answer(SECRET).marked(later()).append(&world);
        }
        let untouched = untouched.answer(SECRET).answer(SECRET).marked(json!({"timestamp": null}));
        untouched.answer("use beanstalkd").marked(later()).append(&world);
        assert_eq!(world.json(&["import", "--agents"])["withheld"], 7, "{way:?}");
        expected.push("use beanstalkd".to_owned());
        assert_eq!(world.texts(), expected, "{way:?}");
        assert!(world.holds("beanstalkd") && !world.holds(SECRET));
    }
}

#[test]
fn the_released_store_takes_no_answer_from_the_session_that_it_forgot_in() {
    let fixture = Fixture::all().remove(0);
    let (path, text) =
        fixture.facts.inputs.iter().find(|(_, text)| text.contains("door code")).unwrap();
    let first: Value = text.lines().next().unwrap().parse().unwrap();
    for world in [fixture.opened(), fixture.restored()] {
        let mut session = Claude::new(&world);
        session.session = first["sessionId"].as_str().unwrap().to_owned();
        let fields = json!({"uuid": "00000000-0000-4000-8000-000000000000", "timestamp": later()["timestamp"]});
        world.write(path, text.clone() + &session.answer(SECRET).marked(fields).text());
        let reply = world.json(&["import", "--agents"]);
        assert!(reply["added"] == 0 && reply["withheld"] == 1, "{reply}");
    }
}

#[test]
fn an_erasure_of_today_in_a_session_unread_since_format_1_keeps_its_answers_out() {
    for (target, way) in WAYS.into_iter().enumerate() {
        let world = World::new();
        let session = Claude::new(&world).user(SECRET);
        world.json(&["import", &session.save(&world)]);
        through_format_1(&world, way);
        session.clone().answer(SECRET).append(&world);
        assert!(world.holds(SECRET));
        let (source, project) = (world.source_with(SECRET).reference, world.project());
        let all = ["--all", "--project", project.to_str().unwrap()];
        world.forget([&["--session", &session.session][..], &[&source], &all][target]);
        assert_eq!(world.json(&["import", "--agents"])["withheld"], 1, "{way:?}");
        assert!(!world.holds(SECRET));
    }
}

#[test]
fn an_erasure_of_today_keeps_no_other_answer_out() {
    let world = World::new();
    let session = Claude::new(&world).user(SECRET);
    session.hook(&world, "Stop", json!({}));
    world.forget(&[&world.source_with(SECRET).reference]);
    session.answer("use beanstalkd").hook(&world, "Stop", json!({}));
    assert_eq!(world.texts(), ["use beanstalkd"]);
}

#[test]
fn a_copy_neither_doubles_nor_revives_a_message_of_format_1() {
    for (marks, way) in MARKS.into_iter().zip(WAYS) {
        for is_forgotten_first in [true, false] {
            let world = World::new();
            let parent = Thread::new(&world, marks).turn(SECRET, "Noted.");
            parent.import(&world);
            fs::remove_file(parent.save(&world)).unwrap();
            let forget = || world.forget(&[&world.source_with(SECRET).reference]);
            is_forgotten_first.then(forget);
            through_format_1(&world, way);
            (!is_forgotten_first).then(forget);

            parent.fork().turn("Go on.", "Done.").fork().import(&world);
            parent.subagent().import(&world);
            parent.fork().import(&world);
            let mut texts = world.texts();
            texts.retain(|text| !["Go on.", "Done."].contains(&&**text));
            assert_eq!(texts, ["Noted."], "{marks:?}");
        }
    }
}

#[test]
fn a_session_of_format_1_takes_its_subagents_with_it() {
    let world = World::new();
    let parent = Thread::new(&world, Marks::Paginated).turn("Look.", "Looking.");
    parent.import(&world);
    parent.subagent().turn("task", SECRET).import(&world);
    through_format_1(&world, Way::Migrated);
    assert!(world.holds(SECRET));
    world.forget(&["--session", &parent.id]);
    assert!(!world.holds(SECRET));
}

#[test]
fn a_kill_in_mid_migration_leaves_the_store_as_it_was() {
    let fixture = Fixture::all().swap_remove(0);
    let world = fixture.opened();
    assert!(
        !world.call(&["status"]).env("EFFACE_KILL_AT", "store-migrated").run().status.success()
    );
    let db = Connection::open(world.database()).unwrap();
    assert_eq!(column(&db, "SELECT '' || user_version FROM pragma_user_version"), ["1"]);
    drop(db);
    assert!(fs::read(world.database()).unwrap() == fixture.database);
    world.json(&["status"]);
}

#[test]
fn a_project_of_format_1_is_followed_and_its_old_spelling_still_keeps_things_out() {
    for way in WAYS {
        let world = World::new();
        let line = json!({"id": 1, "text": SECRET});
        // Without the settings below, today's program spells these as format 1 did.
        world.repository("orchard", "git@job:acme/shop");
        world.repository("client", "gh:acme/client");
        world.json(&["remember", "Prune in March", "--pin"]);
        world.import_lines(std::slice::from_ref(&line));
        world.forget(&[&world.source_with(SECRET).reference]);
        world.json(&["exclude", "add", &world.folder("client")]);
        through_format_1(&world, way);
        world.write("home/.ssh/config", "Host job\nHostName github.com\n");
        world.git("home", "config --global url.https://github.com/.insteadOf gh:");

        world.run(&["brief"]).says("Prune in March");
        world.git("orchard", "remote set-url origin https://github.com/acme/store");
        world.run(&["brief"]).says("Prune in March");
        assert_eq!(world.import_lines(&[line])["forgotten"], 1, "{way:?}");
        world.repository("clone", "https://github.com/acme/client");
        world.call_in("clone", &["remember", "a fact"]).run().exits(2).says("excluded");
    }
}
