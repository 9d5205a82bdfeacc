//! Stores that released programs made, one for each format. Every later program must open them.

mod fixture;
mod story;
mod upgrade;

use rusqlite::Connection;

use self::fixture::{Fixture, current_format, migrations};
use crate::support::github::harvest;
use crate::support::records::finding;
use crate::support::transcripts::Claude;
use crate::support::{Json, Value, World, json};

/// The last format that a release has written. The fixture of a later one can still be made again.
const RELEASED: u32 = 2;

/// Later versions may add fields, but no items to a list.
#[track_caller]
fn assert_within(recorded: &Value, now: &Value, place: &str) {
    match (recorded, now) {
        (Value::Object(fields), Value::Object(others)) => {
            for (name, value) in fields {
                let Some(other) = others.get(name) else { panic!("{place}: {name} is missing") };
                assert_within(value, other, &format!("{place}, {name}"));
            }
        }
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            for (index, (item, other)) in items.iter().zip(others).enumerate() {
                assert_within(item, other, &format!("{place}, {index}"));
            }
        }
        _ => assert_eq!(recorded, now, "{place}"),
    }
}

#[track_caller]
fn assert_replies(world: &World, fixture: &Fixture, exchanges: &[fixture::Exchange]) {
    for exchange in exchanges {
        let args: Vec<_> = exchange.args.iter().map(String::as_str).collect();
        let reply = match args[..] {
            ["harvest", pull] => harvest(world, &[pull, "--json"]).exits(0).json(),
            _ => world.json(&args),
        };
        assert_within(&exchange.reply, &reply, &format!("format {}, {args:?}", fixture.format));
    }
}

fn column(db: &Connection, sql: &str) -> Vec<String> {
    let mut query = db.prepare(sql).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// The store as it was released, and its export restored into an empty one.
fn both_ways(check: impl Fn(&World, &Fixture)) {
    for fixture in Fixture::all() {
        for world in [fixture.opened(), fixture.restored()] {
            check(&world, &fixture);
            world.run(&["log", "--check"]).exits(0);
            world.assert_intact();
        }
    }
}

#[test]
fn a_released_store_gives_the_same_replies() {
    both_ways(|world, fixture| assert_replies(world, fixture, &fixture.facts.reads));
}

#[test]
fn a_released_store_knows_its_items_its_tombstones_and_its_idempotency_keys() {
    both_ways(|world, fixture| {
        let (facts, before) = (&fixture.facts, world.texts());
        assert_replies(world, fixture, &facts.repeats);
        assert_eq!(world.texts(), before);
        for word in &facts.absent {
            assert!(facts.inputs.values().any(|input| input.contains(word)), "{word} never came");
            assert!(!world.holds(word), "{word} is back");
        }
    });
}

#[test]
fn a_released_store_hands_over_its_resumption_note() {
    both_ways(|world, fixture| {
        Claude::new(world).hook(world, "SessionStart", json!({})).says(&fixture.facts.note);
    });
}

#[test]
fn a_released_store_takes_writes_and_forgets_down_to_the_bytes() {
    both_ways(|world, fixture| {
        let [said] = world.say(["The quince is in flower."]);
        world.record(&[finding("quince", &said)]);
        assert_eq!(world.read("quince")["state"], "active");
        assert_eq!(world.search("flower"), [said.reference]);

        let word = &fixture.facts.present;
        assert!(world.holds(word));
        let holders = world.json(&["search", "--sources", "--all", word]);
        let refs = holders["hits"].column("ref");
        assert!(
            ['r', 's'].iter().all(|kind| refs.iter().any(|r| r.starts_with(*kind))),
            "{holders}"
        );
        world.forget(&refs);
        assert!(!world.holds(word));
    });
}

#[test]
fn a_released_store_is_migrated_to_the_schema_of_a_new_one() {
    let schema = |world: &World| {
        world.json(&["status"]);
        let db = Connection::open(world.database()).unwrap();
        // FTS5 raises an index's own version at its first secure delete.
        column(
            &db,
            "SELECT sql FROM sqlite_schema WHERE sql NOT NULL
             UNION SELECT 'sources: ' || k || v FROM source_index_config WHERE k != 'version'
             UNION SELECT 'records: ' || k || v FROM record_index_config WHERE k != 'version'",
        )
    };
    let new = schema(&World::new());
    for fixture in Fixture::all() {
        assert_eq!(schema(&fixture.opened()), new, "format {}", fixture.format);
    }
}

#[test]
fn released_migrations_are_never_edited() {
    let now = migrations();
    for fixture in Fixture::all() {
        for (name, digest) in &fixture.facts.migrations {
            assert_eq!(now.get(name), Some(digest), "{name} is released. Add a migration instead");
        }
    }
}

#[test]
fn the_current_format_has_a_fixture_that_uses_every_column() {
    let format = current_format();
    let fixture = Fixture::all().into_iter().find(|fixture| fixture.format == format);
    assert_uses_every_column(&fixture.expect("see docs/testing.md for making one").opened());
}

fn assert_uses_every_column(world: &World) {
    let db = Connection::open(world.database()).unwrap();
    let probes = column(
        &db,
        "SELECT format('SELECT ''%s.%s'' WHERE NOT EXISTS (SELECT 1 FROM %s WHERE \"%s\" NOT IN (0, ''''))',
             t.name, c.name, t.name, c.name)
         FROM pragma_table_list t, pragma_table_info(t.name) c
         WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'",
    );
    let unused: Vec<_> = probes.iter().flat_map(|probe| column(&db, probe)).collect();
    assert!(!probes.is_empty() && unused.is_empty(), "story.rs puts nothing in {unused:?}");
}

#[test]
#[ignore = "writes into the checkout"]
fn make_the_fixture_of_the_current_format() {
    let format = current_format();
    let folder = fixture::folder(format);
    assert!(format > RELEASED, "format {format} is released, and its store is never remade");
    let fixture = story::live(format);
    let world = fixture.opened();
    assert_uses_every_column(&world);
    world.run(&["leaks"]).exits(0);
    fixture.save(&folder);
}
