//! The model, and the bytes of the store's vectors.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use super::{World, databases, files_under};

pub type Signs = [u8; 48];

/// What the download may need of the caller's environment.
const NETWORK: [&str; 6] =
    ["HF_ENDPOINT", "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "https_proxy", "NO_PROXY"];

/// A copy of the model's repository: `EFFACE_MODEL`, or else one that the program downloads.
pub static REPOSITORY: LazyLock<String> = LazyLock::new(|| {
    env::var("EFFACE_MODEL").unwrap_or_else(|_| {
        let (world, copy) =
            (World::new(), PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("model"));
        let given = NETWORK.iter().filter_map(|name| Some((name, env::var_os(name)?)));
        given
            .fold(world.call(&["model", "install"]), |call, (name, value)| call.env(name, value))
            .run()
            .exits(0);
        fs::create_dir_all(copy.join("onnx")).unwrap();
        for (name, path) in
            [("vocab.txt", "vocab.txt"), ("model_quantized.onnx", "onnx/model_quantized.onnx")]
        {
            fs::write(copy.join(path), fs::read(world.store().join("model").join(name)).unwrap())
                .unwrap();
        }
        copy.to_str().unwrap().to_owned()
    })
});

impl World {
    /// Installs the real model, and embeds what is stored.
    pub fn index(&self) {
        self.json(&["model", "install", "--from", &REPOSITORY]);
        assert_eq!(self.json(&["index"])["missing"], 0);
    }

    /// Each with its source's number.
    pub fn vectors(&self) -> Vec<(u32, Signs)> {
        let db = databases::open(self.database());
        let mut query = db.prepare("SELECT entries FROM vectors").unwrap();
        let blocks = query.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap();
        let bytes = blocks.flat_map(Result::unwrap).collect::<Vec<u8>>();
        let entry = |entry: &[u8]| {
            (u32::from_le_bytes(entry[..4].try_into().unwrap()), entry[4..].try_into().unwrap())
        };
        bytes.chunks(52).map(entry).collect()
    }

    /// Stands in for the model: the source gets signs that no other has.
    pub fn plant_vector(&self, source: u32, seed: u64) -> Signs {
        let mut random = super::random::Random(seed);
        let signs: Signs = std::array::from_fn(|_| random.within(0..256) as u8);
        let sql = "INSERT INTO vectors VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET entries = unhex(hex(entries) || hex(?2))";
        let db = rusqlite::Connection::open(self.database()).unwrap();
        db.execute_batch("PRAGMA secure_delete = ON").unwrap();
        db.execute(sql, (source / 128, [&source.to_le_bytes()[..], &signs].concat())).unwrap();
        signs
    }

    /// Either half counts, since a page can end inside them.
    pub fn holds_signs(&self, signs: &Signs) -> bool {
        let files = files_under(&self.store())
            .into_iter()
            .filter(|file| !file.ends_with("model_quantized.onnx"));
        files
            .map(|file| fs::read(file).unwrap_or_default())
            .any(|bytes| signs.chunks(24).any(|half| memchr::memmem::find(&bytes, half).is_some()))
    }
}
