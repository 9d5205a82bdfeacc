//! The sweep inside packed cells and streams, and what it leaves of binary data and indexes.

use std::fs;
use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use flate2::{Compression, read, write};
use rusqlite::{Connection, params};
use sha2::{Digest, Sha256};

use crate::support::databases::open;
use crate::support::{Json, SECRET, World, place};

const ALL: &[&str] = &["--agents"];

fn chat(words: &str) -> Vec<u8> {
    let padding = "we spoke of the ferns and the ferns. ".repeat(8);
    format!(r#"{{"messages":[{{"text":"{padding}log in with {words} then"}}]}}"#).into()
}

/// Bytes that do not pack.
pub fn noise(seed: usize, length: usize) -> Vec<u8> {
    (0..).flat_map(|block| Sha256::digest(format!("{seed} {block}"))).take(length).collect()
}

fn pack(layers: &str, mut bytes: Vec<u8>) -> Vec<u8> {
    for layer in layers.split(' ') {
        let (mut packed, level) = (Vec::new(), Compression::default());
        match layer {
            "gzip" => write::GzEncoder::new(&mut packed, level).write_all(&bytes).unwrap(),
            "zlib" => write::ZlibEncoder::new(&mut packed, level).write_all(&bytes).unwrap(),
            "deflate" => write::DeflateEncoder::new(&mut packed, level).write_all(&bytes).unwrap(),
            "zstd" => packed = zstd::encode_all(&*bytes, 3).unwrap(),
            "hex" => packed = hex::encode(&bytes).into(),
            "HEX" => packed = hex::encode_upper(&bytes).into(),
            "base64" => packed = STANDARD.encode(&bytes).into(),
            "url" => packed = URL_SAFE_NO_PAD.encode(&bytes).into(),
            "tag" => packed = [b"z1:", &*bytes].concat(),
            _ => unreachable!(),
        }
        bytes = packed;
    }
    bytes
}

fn unpack(layers: &str, mut bytes: Vec<u8>) -> Vec<u8> {
    for layer in layers.rsplit(' ') {
        let mut plain = Vec::new();
        match layer {
            "gzip" => _ = read::GzDecoder::new(&*bytes).read_to_end(&mut plain).unwrap(),
            "zlib" => _ = read::ZlibDecoder::new(&*bytes).read_to_end(&mut plain).unwrap(),
            "deflate" => _ = read::DeflateDecoder::new(&*bytes).read_to_end(&mut plain).unwrap(),
            "zstd" => plain = zstd::decode_all(&*bytes).unwrap(),
            "hex" | "HEX" => plain = hex::decode(&bytes).unwrap(),
            "base64" => plain = STANDARD.decode(&bytes).unwrap(),
            "url" => plain = URL_SAFE_NO_PAD.decode(&bytes).unwrap(),
            _ => plain = bytes.strip_prefix(b"z1:").unwrap().to_vec(),
        }
        bytes = plain;
    }
    bytes
}

fn cleaned_chat() -> Vec<u8> {
    chat(&format!("{:_<1$}", "[forgotten]", SECRET.len()))
}

fn database(world: &World, name: &str, cells: &[Vec<u8>]) -> (String, Connection) {
    let path = world.write(&format!("codex/{name}.db"), "");
    let db = open(&path);
    db.execute_batch("PRAGMA secure_delete = OFF; CREATE TABLE t (data); BEGIN").unwrap();
    cells.iter().for_each(|cell| _ = db.execute("INSERT INTO t VALUES (?1)", [cell]).unwrap());
    db.execute_batch("COMMIT").unwrap();
    (path, db)
}

fn column(db: &Connection, sql: &str) -> Vec<Vec<u8>> {
    db.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn holds(path: &str, part: &[u8]) -> bool {
    let files = ["", "-wal"].map(|end| fs::read(format!("{path}{end}")).unwrap_or_default());
    files.iter().any(|bytes| memchr::memmem::find(bytes, part).is_some())
}

#[test]
fn cells_are_cleaned_through_their_layers_and_the_old_bytes_go() {
    let stacks = [
        "gzip",
        "zlib",
        "zstd",
        "deflate",
        "hex",
        "url",
        "gzip HEX",
        "zstd base64",
        "zlib base64 gzip",
        "gzip zstd",
        "zstd tag",
    ];
    let world = World::new();
    let old = stacks.map(|stack| pack(stack, chat(SECRET)));
    let others = stacks.map(|stack| pack(stack, chat("nothing")));
    let (path, db) = database(&world, "chats", &others);
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; BEGIN").unwrap();
    old.iter().for_each(|cell| _ = db.execute("INSERT INTO t VALUES (?1)", [cell]).unwrap());
    db.execute_batch("COMMIT").unwrap();
    world.verify(SECRET, ALL, 1);
    assert_eq!(
        world.forget_text(SECRET, ALL, 0)["files"].row("path", &path)["matches"],
        stacks.len()
    );
    let cells = column(&db, "SELECT data FROM t");
    assert_eq!(cells[..others.len()], others);
    for (stack, cell) in stacks.iter().zip(&cells[others.len()..]) {
        assert_eq!(unpack(stack, cell.clone()), cleaned_chat(), "{stack}");
    }
    assert!(!old.iter().any(|cell| holds(&path, cell)));
    world.verify(SECRET, ALL, 0);
}

#[test]
fn packed_files_are_cleaned_inside_each_other() {
    let world = World::new();
    let stacks = ["zlib", "gzip gzip", "zlib zstd gzip"];
    let paths =
        stacks.map(|stack| world.write(&format!("codex/{stack}"), pack(stack, chat(SECRET))));
    let text = world.write("codex/sum", [b"x^2 is caf\xe9 ", SECRET.as_bytes()].concat());
    world.forget_text(SECRET, ALL, 0);
    for (stack, path) in stacks.iter().zip(paths) {
        assert_eq!(unpack(stack, fs::read(path).unwrap()), cleaned_chat(), "{stack}");
    }
    assert!(!holds(&text, SECRET.as_bytes()));
}

#[test]
fn streams_that_cannot_be_written_back_are_listed_and_stay() {
    let world = World::new();
    let mut paths = Vec::new();
    for layer in ["gzip", "zlib", "zstd"] {
        let packed = pack(layer, chat(SECRET));
        let spelt = |how| String::from_utf8(pack(how, packed.clone())).unwrap();
        let mut wrapped = spelt("base64");
        wrapped.insert_str(60, "\\n");
        let length = (packed.len() as u32).to_le_bytes();
        let file =
            |name: &str, bytes: Vec<u8>| world.write(&format!("codex/{layer}-{name}"), bytes);
        paths.extend([
            file("deep", [noise(1, 132_050), packed.clone(), noise(2, 99)].concat()),
            file("trailed", [&*packed, b"more"].concat()),
            file("base64", format!("{{\"text\":\"saved:\\n{wrapped}\"}}\n").into()),
            file("hex", format!("body={}\n", spelt("hex")).into()),
            database(&world, &format!("{layer}-length"), &[[&length, &*packed].concat()]).0,
            database(&world, &format!("{layer}-trailer"), &[[&*packed, b"sum!"].concat()]).0,
        ]);
    }
    let packed = pack("gzip", chat(SECRET));
    let key = format!("'blob:{}'", hex::encode(Sha256::digest(chat(SECRET))));
    for (name, value) in
        [("key", key), ("size", packed.len().to_string()), ("checksum", "7".into())]
    {
        let (path, db) = database(&world, name, std::slice::from_ref(&packed));
        db.execute_batch(&format!("ALTER TABLE t ADD {name}; UPDATE t SET {name} = {value}"))
            .unwrap();
        paths.push(path);
    }
    let bytes = || paths.iter().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>();
    let before = bytes();
    world.write("codex/notes.txt", SECRET);
    let reply = world.forget_text(SECRET, ALL, 4);
    let listed =
        reply["remaining"].items().iter().filter(|row| row["why"].text().contains("the words"));
    let listed: Vec<_> = listed.map(|row| row["place"].text().to_owned()).collect();
    assert_eq!(paths.iter().find(|path| !listed.contains(path)), None, "{reply}");
    assert!(bytes() == before);
}

/// Longer than any stream that the finder opens by itself.
fn long_text(ending: &str) -> Vec<u8> {
    [&*pack("hex", noise(7, 12_000)), b" ", ending.as_bytes()].concat()
}

#[test]
fn long_spelt_streams_are_searched_behind_a_colour_code_and_to_their_last_member() {
    let world = World::new();
    let spelt = STANDARD.encode(pack("zlib", long_text(SECRET)));
    let mut paths = vec![
        world.write("codex/colour.log", format!("\x1b[1;32m{spelt}\x1b[0m\n")),
        world.write("codex/colour.jsonl", format!("{{\"a\":\"\\u001b[m{spelt}\"}}\n")),
    ];
    for (layer, phase) in ["gzip", "zstd"].into_iter().flat_map(|l| [(l, 0), (l, 1), (l, 2)]) {
        let mut firsts = (0..).map(|n| pack(layer, long_text(&hex::encode(noise(n, n)))));
        let first = firsts.find(|member| member.len() % 3 == phase).unwrap();
        let members = [first, pack(layer, long_text(SECRET))].concat();
        paths.push(world.write(&format!("codex/{layer}-{phase}"), STANDARD.encode(members)));
    }
    let reply = world.verify(SECRET, ALL, 1);
    for path in paths {
        assert_eq!(place(&reply["found"], &path)["matches"], 1, "{path}");
    }
}

#[test]
fn a_long_stream_in_base64_twice_is_searched() {
    let world = World::new();
    let release = |ending| {
        let spelt = pack("gzip base64 base64", long_text(ending));
        [b"data:\n  release: ", &*spelt, b"\nkind: Secret\n"].concat()
    };
    world.write("codex/other.yaml", release("nothing"));
    world.verify(SECRET, ALL, 0);
    let path = world.write("codex/release.yaml", release(SECRET));
    assert_eq!(place(&world.verify(SECRET, ALL, 1)["found"], path)["matches"], 1);
}

#[test]
fn copies_in_plain_text_and_in_short_and_long_streams_each_count_once() {
    let world = World::new();
    let [short, long] =
        [chat(SECRET), long_text(SECRET)].map(|text| STANDARD.encode(pack("gzip", text)));
    let line = format!(r#"{{"a":"{SECRET}","b":"{short}","c":"{long}"}}"#);
    let path = world.write("codex/all.jsonl", line);
    assert_eq!(place(&world.verify(SECRET, ALL, 1)["found"], path)["matches"], 3);
}

#[test]
fn an_archive_in_base64_is_named() {
    let heads: [&[u8]; 2] = [b"PK\x03\x04\x14\0\0\0\x08\0", b"\xfd7zXZ\0"];
    for head in heads {
        let world = World::new();
        let spelt = STANDARD.encode([head, &*noise(8, 300)].concat());
        world.write(
            "codex/a.jsonl",
            format!(r#"{{"text":"{}","data":"{spelt}"}}"#, "a ".repeat(50)),
        );
        world.verify(SECRET, ALL, 4);
    }
}

#[test]
fn what_looks_packed_and_does_not_open_is_named() {
    let world = World::new();
    let cut = |layer| pack(layer, chat(SECRET))[..50].to_vec();
    let cells = [
        cut("gzip"),
        cut("zlib"),
        cut("zstd"),
        pack("hex", cut("gzip")),
        [b"\x78\x9c\xff", &*noise(3, 90)].concat(),
        [b"\xfd7zXZ\0", &*noise(4, 90)].concat(),
        [b"\x01\0BZh91AY&SY", &*noise(5, 90)].concat(),
        pack("base64", [b"PK\x03\x04", &*noise(6, 90)].concat()),
    ];
    let paths =
        cells.into_iter().enumerate().map(|(n, cell)| database(&world, &n.to_string(), &[cell]).0);
    let paths: Vec<_> = paths.collect();
    world.write("codex/notes.txt", SECRET);
    let reply = world.forget_text(SECRET, ALL, 4);
    for path in paths {
        assert!(place(&reply["remaining"], path)["why"].text().contains("packed data"));
    }
    world.verify(SECRET, ALL, 4);
}

#[test]
fn deleted_packed_cells_are_cleared_or_named() {
    let world = World::new();
    let long = |seed| pack("zstd", pack("base64", noise(seed, 30_000)));
    let packed = pack("gzip", chat(SECRET));
    let (path, db) = database(&world, "chats", &[packed.clone(), long(1), long(2)]);
    db.execute_batch("DELETE FROM t WHERE rowid = 1").unwrap();
    assert!(holds(&path, &packed));
    world.verify(SECRET, ALL, 1);
    world.forget_text(SECRET, ALL, 0);
    assert!(!holds(&path, &packed));

    db.execute_batch("DELETE FROM t WHERE rowid = 2").unwrap();
    world.verify(SECRET, ALL, 4);
    db.execute_batch("VACUUM; PRAGMA journal_mode = WAL").unwrap();
    db.execute("INSERT INTO t VALUES (?1)", [long(3)]).unwrap();
    world.verify(SECRET, ALL, 0);
}

#[test]
fn random_data_images_and_programs_raise_nothing() {
    let world = World::new();
    let lengths = [16, 32, 64, 1536];
    let mut cells: Vec<_> = (0..2000).map(|n| noise(n, lengths[n % 4])).collect();
    cells.extend((0..2000).map(|n| pack(["hex", "base64"][n % 2], noise(n, 32))));
    cells.push([b"\x78\x9c", &*noise(1, 1534)].concat());
    let pixels = pack("zlib", noise(1, 9000));
    cells.push([b"\x89PNG\r\n\x1a\n\0\0\x10\0IDAT", &pixels[..4096], b"sum!IEND"].concat());
    database(&world, "vectors", &cells);
    world.write("codex/random.bin", noise(0, 2 << 20));
    world.write(
        "codex/program",
        b"\x7fELF\0\0\x28\xb5\x2f\xfd\0\x1f\x8b\x08\0\0\0\0\0\0\x03\xff\xff",
    );
    let image = STANDARD.encode(noise(1, 1 << 20));
    world.write("codex/notes.txt", format!("x^2: H4sI starts gzip, as 1f8b08 does. {image}"));
    world.verify(SECRET, ALL, 0);
}

#[test]
fn framed_text_is_left_and_damaged_text_is_swept() {
    let world = World::new();
    let (text, padding) = (format!("log in with {SECRET} then"), "ferns\n".repeat(20_000));
    let around = |before: &[u8], after: &[u8]| [before, text.as_bytes(), after].concat();
    let zip = [padding.as_bytes(), b"PK\x03\x04\x14\0\0\0\0\0\x21\x9a\x05\0\0\0"].concat();
    let framed = [
        around(&[b"#!/bin/sh\n", &*zip].concat(), b"PK\x05\x06\0\0\0\0\x01\0"),
        around(b"\x4b\x7a\x31\x65\x2c\x61\x01", padding.as_bytes()),
        around(b"\0\0\0\x2c", b""),
        around(b"\x0a\x2c", b"\x12\x05ferns and more ferns"),
        around(b"\x80\x04\x95", b"\x94."),
        around(padding.as_bytes(), b"\n\x93\x41\x02\xe0"),
    ];
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let crab: Vec<u8> = "🦀".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let plain = [
        around(b"\x01\x1b[32m\x02$ \x1b[0m\x07", b"\x03\r\n"),
        around(b"\xe9t\xe9: ", b" \xa3 5 au caf\xe9"),
        around(&[&b"{\"a\":\"torn"[..], &[0; 300], b"{\"a\":\""].concat(), b"\"}\n\0\0"),
        [&*wide, b"\x41"].concat(),
        [&*wide, &b".\0".repeat((8190 - wide.len()) / 2), &*crab].concat(),
    ];
    let write = |(n, bytes): (usize, &Vec<u8>)| world.write(&format!("codex/file-{n}"), bytes);
    let paths: Vec<_> = framed.iter().chain(&plain).enumerate().map(write).collect();
    let (_, db) = database(&world, "framed", &framed);
    let reply = world.forget_text(SECRET, ALL, 4);
    for (n, (path, old)) in paths.iter().zip(framed.iter().chain(&plain)).enumerate() {
        let is_listed = reply["remaining"].items().iter().any(|row| row["place"] == **path);
        let is_framed = n < framed.len();
        assert_eq!((is_listed, fs::read(path).unwrap() == *old), (is_framed, is_framed), "{n}");
    }
    assert!(column(&db, "SELECT data FROM t") == framed);
}

#[test]
fn only_indexes_and_statistics_that_hold_the_words_change() {
    let world = World::new();
    let (path, db) = database(&world, "search", &[]);
    let sql = "CREATE TABLE docs (title, private); CREATE INDEX by_title ON docs (title);
        CREATE VIRTUAL TABLE stale USING fts5 (title, content = docs);
        CREATE VIRTUAL TABLE own USING fts5 (a); CREATE VIRTUAL TABLE old USING fts4 (a);
        CREATE VIRTUAL TABLE bare USING fts5 (a, content = '');
        CREATE VIRTUAL TABLE once USING fts5 (a);
        INSERT INTO stale (rowid, title) VALUES (9, 'orphan'); INSERT INTO bare VALUES ('fig');
        INSERT INTO own VALUES ('fern'); INSERT INTO own VALUES ('fig');
        INSERT INTO old VALUES ('fern'); INSERT INTO old VALUES ('fig');
        INSERT INTO once VALUES ('fern');";
    db.execute_batch(sql).unwrap();
    let words = "quartzite-7Qx-marmalade";
    db.execute("INSERT INTO docs VALUES (?1, ?2)", params!["unindexed", words]).unwrap();
    db.execute("INSERT INTO once VALUES (?1)", [words]).unwrap();
    db.execute_batch("DELETE FROM once WHERE rowid = 2; ANALYZE").unwrap();
    let untouched = "SELECT block FROM stale_data UNION ALL SELECT block FROM own_data
        UNION ALL SELECT block FROM bare_data UNION ALL SELECT root FROM old_segdir
        UNION ALL SELECT sample FROM sqlite_stat4 WHERE idx = 'by_title'";
    let before = column(&db, untouched);
    world.forget_text(words, ALL, 0);
    assert_eq!(column(&db, untouched), before);
    assert!(!holds(&path, b"marmalade"));
}

#[test]
fn a_value_that_a_page_cuts_short_is_no_piece_and_a_deleted_piece_is_one() {
    let world = World::new();
    let (words, rotated) = ("Zq7xK2mP9vLw4Rt8-5512", "Zq7xK2mP9vLw4Rt8-9934");
    let cells = [format!("{rotated} ").repeat(9000).into_bytes(), pack("zstd", chat(rotated))];
    let (path, db) = database(&world, "chats", &cells);
    let before = fs::read(&path).unwrap();
    world.write("codex/notes.txt", words);
    world.forget_text(words, ALL, 0);
    assert!(fs::read(&path).unwrap() == before);

    let title = format!("the title is {} ...", &words[..20]);
    db.execute("INSERT INTO t VALUES (?1)", [&title]).unwrap();
    db.execute_batch("DELETE FROM t WHERE rowid = 3").unwrap();
    assert!(holds(&path, &words.as_bytes()[..20]));
    world.forget_text(words, ALL, 0);
    assert!(!holds(&path, &words.as_bytes()[..20]));
    assert!(column(&db, "SELECT data FROM t") == cells);
}
