//! The sweep in other programs' SQLite files.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::support::databases::{assert_sound, database, open};
use crate::support::decode::files_holding;
use crate::support::planting::AWKWARD;
use crate::support::{Json, SECRET, World, copy_folder, place, scan};

#[test]
fn rows_indexes_free_pages_and_the_wal_are_cleaned() {
    for words in [SECRET, AWKWARD] {
        let world = World::new();
        let paths =
            ["codex/logs_2.sqlite", "codex/thread_history_1.sqlite", "codex/sqlite/codex-dev.db"]
                .map(|relative| database(&world, relative, words));
        assert_eq!(files_holding(&world.path("codex"), words).len(), 6, "each file and its WAL");
        let inodes = || paths.clone().map(|path| fs::metadata(path).unwrap().ino());
        let bytes = || ["", "-wal"].map(|end| fs::read(format!("{}{end}", paths[0])).ok());
        let (inodes_before, bytes_before) = (inodes(), bytes());

        let preview = world.preview_text(words, &["--agents"]);
        assert_eq!(preview["files"].items().len(), paths.len(), "{preview}");
        assert!(bytes() == bytes_before, "the preview wrote to the database");

        world.forget_text(words, &["--agents"], 0);
        assert!(files_holding(&world.path("codex"), words).is_empty());
        assert!(scan(&world.path("codex"), &[SECRET, "harbor"]).is_empty());
        assert_eq!(inodes(), inodes_before);
        paths.iter().for_each(|path| assert_sound(&open(path)));
    }
}

#[test]
fn words_that_no_row_holds_any_more_are_cleaned() {
    let world = World::new();
    let path = database(&world, "codex/logs_2.sqlite", SECRET);
    open(&path).execute_batch("PRAGMA secure_delete = OFF; DELETE FROM items").unwrap();
    assert!(!scan(&world.path("codex"), &[SECRET]).is_empty());
    world.forget_text(SECRET, &["--agents"], 0);
    assert!(scan(&world.path("codex"), &[SECRET]).is_empty());
}

#[test]
fn words_split_over_two_pages_and_in_tables_of_any_form_are_cleaned() {
    let world = World::new();
    let path = world.write("codex/state_5.sqlite", "");
    let connection = open(&path);
    let schema = r#"CREATE TABLE "a ""b""" ("order" TEXT PRIMARY KEY, data BLOB) WITHOUT ROWID;
                    CREATE TABLE long (body TEXT); CREATE VIRTUAL TABLE notes USING fts5 (body);"#;
    connection.execute_batch(schema).unwrap();
    connection.execute(r#"INSERT INTO "a ""b""" VALUES (?1, CAST(?1 AS BLOB))"#, [SECRET]).unwrap();
    connection.execute("INSERT INTO notes VALUES ('fern ' || ?1)", [SECRET]).unwrap();
    connection.execute("INSERT INTO long VALUES (?1)", [format!("{SECRET} ").repeat(999)]).unwrap();
    assert!(!scan(&world.path("codex"), &[SECRET]).is_empty());

    world.forget_text(SECRET, &["--agents"], 0);
    assert!(scan(&world.path("codex"), &[SECRET]).is_empty());
    let kept = r#"SELECT length(body), instr(body, 'Zq7'), (SELECT typeof(data) FROM "a ""b"""),
                  (SELECT count(*) FROM notes ('fern')) FROM long"#;
    let kept: (u32, u32, String, u32) =
        connection.query_row(kept, [], |row| row.try_into()).unwrap();
    assert_eq!(kept, (999 * (SECRET.len() as u32 + 1), 0, "blob".to_owned(), 1));
}

#[test]
fn an_agent_that_has_the_database_open_can_go_on() {
    let world = World::new();
    let agent = open(database(&world, "codex/logs_2.sqlite", SECRET));
    assert_sound(&agent);
    let holds = || {
        let copy = tempfile::tempdir().unwrap();
        copy_folder(&world.path("codex"), copy.path());
        !scan(copy.path(), &[SECRET]).is_empty()
    };
    assert!(holds());
    world.forget_text(SECRET, &["--agents"], 0);
    assert_sound(&agent);
    assert!(!holds());
}

#[test]
fn a_locked_database_remains_until_it_is_free() {
    for lock in ["BEGIN IMMEDIATE", "BEGIN; SELECT 1 FROM items WHERE 0"] {
        let world = World::new();
        let path = database(&world, "codex/logs_2.sqlite", SECRET);
        let agent = open(&path);
        agent.execute_batch(lock).unwrap();
        let reply = world.forget_text(SECRET, &["--agents"], 4);
        assert!(!place(&reply["remaining"], &path)["why"].text().is_empty());
        drop(agent);
        assert!(!scan(&world.path("codex"), &[SECRET]).is_empty());

        world.forget_text(SECRET, &["--agents"], 0);
        assert!(scan(&world.path("codex"), &[SECRET]).is_empty());
        assert_sound(&open(&path));
    }
}

#[test]
fn a_damaged_database_remains() {
    let world = World::new();
    world.write("codex/notes.txt", SECRET);
    let bytes = format!("SQLite format 3\0{}", format!("\x01{SECRET}").repeat(500));
    let path = world.write("codex/db-backups/logs_2.sqlite", &bytes);
    place(&world.forget_text(SECRET, &["--agents"], 4)["remaining"], &path);
    assert_eq!(fs::read_to_string(path).unwrap(), bytes);
}

#[test]
fn databases_that_a_variable_moved_are_swept() {
    let world = World::new();
    database(&world, "moved/state_5.sqlite", SECRET);
    assert!(!scan(&world.path("moved"), &[SECRET]).is_empty());
    let call = world.with_words(SECRET, &["forget", "--agents"]);
    call.env("CODEX_SQLITE_HOME", world.path("moved")).on_terminal().confirm().exits(0);
    assert!(scan(&world.path("moved"), &[SECRET]).is_empty());
}

#[test]
fn an_index_without_text_remains_once_and_is_not_called_changed() {
    let world = World::new();
    world.write("codex/notes.txt", SECRET);
    let path = world.write("codex/search.sqlite", "");
    let connection = open(&path);
    connection.execute_batch("CREATE VIRTUAL TABLE f USING fts5 (a, content = '')").unwrap();
    connection.execute("INSERT INTO f (rowid, a) VALUES (1, ?1)", [SECRET]).unwrap();
    let reply = world.forget_text(SECRET, &["--agents"], 4);
    assert_eq!(reply["remaining"].column("place"), [&path]);
    assert_eq!(reply["files"].items().len(), 1, "{reply}");
    world.verify(SECRET, &["--agents"], 1);
}
