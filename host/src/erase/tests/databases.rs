use rusqlite::Connection;

use super::*;

fn database(site: &Site, sql: &str) -> Connection {
    let db = Connection::open(site.root.join("state.sqlite")).unwrap();
    db.execute_batch(&sql.replace("@K", SECRET).replace("@U", &SECRET.to_uppercase())).unwrap();
    db
}

fn value<T: rusqlite::types::FromSql>(db: &Connection, sql: &str) -> T {
    db.query_row(sql, [], |row| row.get(0)).unwrap()
}

const WAL: &str = "PRAGMA journal_mode = WAL; CREATE TABLE t(a); INSERT INTO t VALUES ('a @K b');";

#[test]
fn every_kind_of_table_is_cleaned_and_keeps_its_rows() {
    let site = Site::new();
    let db = database(
        &site,
        r#"PRAGMA journal_mode = WAL;
        CREATE TABLE child(parent REFERENCES keyed ON UPDATE SET NULL, n);
        CREATE TABLE keyed(k TEXT PRIMARY KEY ON CONFLICT REPLACE, n) WITHOUT ROWID;
        CREATE TABLE later(parent REFERENCES keyed, n);
        INSERT INTO keyed VALUES ('@K', 1), ('@U', 2);
        INSERT INTO child SELECT * FROM keyed; INSERT INTO later SELECT * FROM keyed;
        CREATE TABLE "o""d d"(rowid, "se lect", big AS (upper("se lect")) STORED);
        INSERT INTO "o""d d" VALUES (1, CAST('x @K' AS BLOB)), (1, 'other');
        CREATE TABLE gaps(a); INSERT INTO gaps(rowid, a) VALUES (7, '{"a":"@K"}'), (90, 'kept');
        CREATE TABLE audit(a);
        CREATE TRIGGER copy AFTER UPDATE ON gaps BEGIN INSERT INTO audit VALUES (old.a); END;
        CREATE VIRTUAL TABLE f3 USING fts3(a); INSERT INTO f3 VALUES ('fern @K');
        CREATE VIRTUAL TABLE f5 USING fts5(a); INSERT INTO f5 VALUES ('fern @K');
        CREATE VIRTUAL TABLE outer5 USING fts5(a, content = gaps);
        INSERT INTO outer5(outer5) VALUES ('rebuild'); ANALYZE;"#,
    );
    assert!(site.holds("harbor"));
    site.erase(1);
    assert!(!site.holds("harbor") && !site.holds("HARBOR"));
    let joined = "SELECT count(*) FROM keyed JOIN child c USING (n) JOIN later l USING (n)
                  WHERE c.parent = k AND l.parent = k AND length(k) = 20";
    assert_eq!(value::<i64>(&db, joined), 2);
    assert_eq!(value::<String>(&db, "SELECT group_concat(rowid) FROM gaps"), "7,90");
    let types = r#"SELECT group_concat(typeof("se lect")) FROM "o""d d""#;
    assert_eq!(value::<String>(&db, types), "blob,text");
    assert_eq!(value::<i64>(&db, "SELECT count(*) FROM audit"), 0);
    assert_eq!(value::<i64>(&db, "SELECT count(*) FROM f5('fern')"), 1);
    assert_eq!(value::<i64>(&db, "SELECT count(*) FROM sqlite_schema WHERE name GLOB 'eff*'"), 0);
    assert_eq!(value::<String>(&db, "PRAGMA integrity_check"), "ok");
}

#[test]
fn a_scan_changes_and_creates_nothing() {
    let live = Site::new();
    let db = database(&live, WAL);
    for ends in [&["", "-wal", "-shm"][..], &["", "-wal"]] {
        let copy = Site::new();
        for name in ends.iter().map(|end| format!("state.sqlite{end}")) {
            copy.write(&name, fs::read(live.root.join(&name)).unwrap());
        }
        let before = copy.contents();
        assert_eq!(copy.scan().unreadable, [].into());
        assert_eq!(copy.names(&copy.scan()), ["state.sqlite"]);
        assert!(copy.contents() == before);
        copy.erase(1);
    }
    drop(db);
    let before = live.contents();
    assert_eq!(findings(&live.scan())[0].matches, 1);
    assert!(live.contents() == before);
}

#[test]
fn a_value_split_across_pages_is_found_also_once_deleted() {
    let site = Site::new();
    let db = database(&site, "PRAGMA page_size = 512; CREATE TABLE t(a)");
    let is_split = |before: &usize| {
        let text = format!("{} {SECRET} {}", ".".repeat(*before), ".".repeat(4000 - before));
        db.execute_batch(&format!("DELETE FROM t; VACUUM; INSERT INTO t VALUES ('{text}')"))
            .unwrap();
        !site.holds(SECRET)
    };
    assert!((2000..2600).step_by(15).any(|before| is_split(&before)));
    assert_eq!(findings(&site.scan())[0].matches, 1);
    db.execute_batch("DELETE FROM t").unwrap();
    site.erase(1);
}

#[test]
fn a_term_that_only_an_index_still_holds_is_found() {
    let site = Site::seeking("zebrafinchmarmalade");
    let _db = database(
        &site,
        "PRAGMA secure_delete = ON; CREATE TABLE t(a);
         CREATE VIRTUAL TABLE f USING fts5(a, content = t);
         INSERT INTO f(rowid, a) VALUES (1, 'zebra zebrafinchmarmalade');",
    );
    assert!(site.holds("marmalade") && !site.holds("zebrafinchmarmalade"));
    site.erase(1);
    assert!(!site.holds("marmalade"));
}

#[test]
fn a_writer_or_a_reader_in_the_way_is_a_failure_until_it_leaves() {
    for hold in ["BEGIN IMMEDIATE", "BEGIN; SELECT count(*) FROM t"] {
        let site = Site::new();
        let db = database(&site, WAL);
        db.execute_batch(hold).unwrap();
        assert!(site.sweep()[0].1 == Obstacle::DatabaseLocked);
        db.execute_batch("COMMIT").unwrap();
        site.erase(1);
    }
}

#[test]
fn what_sql_cannot_clean_is_an_obstacle() {
    for (sql, obstacle) in [
        ("CREATE TABLE t(a DEFAULT '@K')", "schema"),
        (
            &format!(
                "{WAL} CREATE VIRTUAL TABLE f USING fts5(a, content = ''); INSERT INTO f SELECT a FROM t"
            ),
            "full-text",
        ),
    ] {
        let site = Site::new();
        database(&site, sql);
        assert!(
            findings(&site.scan())[0].obstacles.first().unwrap().to_string().contains(obstacle)
        );
    }
    let site = Site::new();
    site.write("state.sqlite", format!("SQLite format 3\0 {SECRET}"));
    let found = site.scan();
    assert!(
        !findings(&found)[0].cleanable
            && found.unreadable.first().unwrap().1 == Obstacle::DatabaseDamaged
    );
}

#[test]
fn ids_that_match_by_chance_stay_and_are_no_residue() {
    let (site, id) = (Site::seeking("4821"), "0199aaaa-4821-7aaa-aaaa-aaaaaaaaaaaa");
    let db = database(
        &site,
        &format!(
            "CREATE TABLE threads(id TEXT PRIMARY KEY, path, title);
             INSERT INTO threads VALUES ('{id}', '/s/rollout-{id}.jsonl', 'pin 4821');"
        ),
    );
    site.write(&format!("rollout-{id}.jsonl"), "");
    site.erase(1);
    let row: String = value(&db, "SELECT concat_ws(' ', id, path, title) FROM threads");
    assert_eq!(row, format!("{id} /s/rollout-{id}.jsonl pin ____"));
}

#[test]
fn a_number_is_an_obstacle_unless_it_is_a_time_or_a_count() {
    let site = Site::seeking("48291736");
    let db = database(
        &site,
        "CREATE TABLE t(pin NUMERIC, created_at, input_tokens);
         INSERT INTO t VALUES (1, 1748291736, 48291736);",
    );
    assert!(site.scan().files.is_empty());
    db.execute_batch("UPDATE t SET pin = '48291736'").unwrap();
    let found = site.scan();
    let file = findings(&found)[0];
    assert!(
        file.matches == 1
            && !file.cleanable
            && file.obstacles.first().unwrap().to_string().contains("number")
    );
}

#[test]
fn an_index_without_text_is_asked_for_the_phrase() {
    for module in
        ["fts5(a, content = '')", "fts5(a, content = '', detail = none)", "fts4(a, content='')"]
    {
        for words in [SECRET, "harbor"] {
            let site = Site::seeking(words);
            let sql = format!(
                "CREATE VIRTUAL TABLE f USING {module}; INSERT INTO f(rowid, a) VALUES (1, 'a @K')"
            );
            database(&site, &sql);
            let found = site.scan();
            let file = findings(&found)[0];
            assert!(file.matches > 0 && !file.cleanable && file.obstacles.len() == 1, "{module}");
        }
    }
}
