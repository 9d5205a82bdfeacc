//! A fixture's files, and putting them into a world.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::support::github::install_gh;
use crate::support::planting::backdate;
use crate::support::{Value, World, files_under};

const STORES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/stores");
const MIGRATIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/host/src/store/migrations");
/// A project with an `origin` is the same in every folder.
pub const ORIGIN: &str = "https://github.com/acme/shop";

pub const KEY_FILE: &str = "efface.key";

pub struct Fixture {
    pub format: u32,
    pub database: Vec<u8>,
    pub export: String,
    pub facts: Facts,
}

/// What held when the store was made.
#[derive(Serialize, Deserialize)]
pub struct Facts {
    /// The SHA-256 of each.
    pub migrations: BTreeMap<String, String>,
    /// The files that the sources came from, by their paths in a world.
    pub inputs: BTreeMap<String, String>,
    /// The key of its fingerprints, in hex.
    pub key: Option<String>,
    /// Words of those files that were forgotten or private.
    pub absent: Vec<String>,
    /// A word of a source and of a record.
    pub present: String,
    pub note: String,
    /// Writes that were made before, and so add nothing.
    pub repeats: Vec<Exchange>,
    pub reads: Vec<Exchange>,
}

#[derive(Serialize, Deserialize)]
pub struct Exchange {
    pub args: Vec<String>,
    pub reply: Value,
}

impl Exchange {
    pub fn new(args: &[&str], reply: Value) -> Self {
        Self { args: args.iter().map(|arg| (*arg).to_owned()).collect(), reply }
    }
}

pub fn folder(format: u32) -> PathBuf {
    Path::new(STORES).join(format.to_string())
}

pub fn current_format() -> u32 {
    let world = World::new();
    world.json(&["status"]);
    let db = Connection::open(world.database()).unwrap();
    db.pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

pub fn migrations() -> BTreeMap<String, String> {
    let entry = |file: PathBuf| {
        let name = file.file_name().unwrap().to_str().unwrap().to_owned();
        (name, hex::encode(Sha256::digest(fs::read(file).unwrap())))
    };
    files_under(Path::new(MIGRATIONS)).into_iter().map(entry).collect()
}

impl Fixture {
    /// From the first format on. One that is left out fails the test.
    pub fn all() -> Vec<Self> {
        let count = fs::read_dir(STORES).unwrap().filter(|e| e.as_ref().unwrap().path().is_dir());
        (1..=count.count().max(1) as u32).map(Self::load).collect()
    }

    fn load(format: u32) -> Self {
        let read = |name| fs::read(folder(format).join(name)).expect(name);
        let unpack = |name| zstd::decode_all(&*read(name)).unwrap();
        Self {
            format,
            database: unpack("efface.db.zst"),
            export: String::from_utf8(unpack("export.jsonl.zst")).unwrap(),
            facts: serde_json::from_slice(&read("facts.json")).unwrap(),
        }
    }

    pub fn save(&self, folder: &Path) {
        let write = |name, bytes: Vec<u8>| fs::write(folder.join(name), bytes).unwrap();
        let pack = |bytes| zstd::encode_all(bytes, 19).unwrap();
        fs::create_dir_all(folder).unwrap();
        write("efface.db.zst", pack(&self.database[..]));
        write("export.jsonl.zst", pack(self.export.as_bytes()));
        write("facts.json", (serde_json::to_string_pretty(&self.facts).unwrap() + "\n").into());
    }

    /// A world with a copy of the store, which no program has touched yet.
    pub fn opened(&self) -> World {
        let world = self.surroundings();
        world.write("store/efface.db", &self.database);
        if let Some(key) = &self.facts.key {
            world.write(&format!("store/{KEY_FILE}"), hex::decode(key).unwrap());
        }
        world
    }

    pub fn restored(&self) -> World {
        let world = self.surroundings();
        world.json(&["import", &world.write("export.jsonl", &self.export)]);
        world
    }

    fn surroundings(&self) -> World {
        let world = World::new();
        world.clone_of(ORIGIN);
        install_gh(&world);
        for (path, text) in &self.facts.inputs {
            // An excerpt's origin covers its file's time.
            backdate(world.write(path, text).as_ref());
        }
        world
    }
}
