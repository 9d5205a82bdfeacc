//! Looking for words behind encodings. The program encodes the words and searches for the result;
//! this decodes the file instead, so the two share no mistake.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::bytes::{Captures, Regex, RegexBuilder};
use serde_json::Value;

use super::{World, files_under};

static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:\\u[0-9a-fA-F]{4})+|\\["\\/nrt]"#).unwrap());
static PERCENT: LazyLock<Regex> = LazyLock::new(|| Regex::new("%[0-9a-fA-F]{2}").unwrap());
static BASE64: LazyLock<Regex> = LazyLock::new(|| Regex::new("[A-Za-z0-9+/_-]{16,}").unwrap());

/// The files under `folder` that hold `words` in any letter case and any encoding.
pub fn files_holding(folder: &Path, words: &str) -> Vec<PathBuf> {
    let mut files = files_under(folder);
    files.retain(|file| holds(&unpacked(file), words));
    files
}

/// The bytes of a file, decompressed if they are compressed.
pub fn unpacked(path: &Path) -> Vec<u8> {
    let bytes = fs::read(path).unwrap();
    match bytes[..] {
        [0x28, 0xB5, 0x2F, 0xFD, ..] => zstd::decode_all(&bytes[..]).unwrap(),
        [0x1F, 0x8B, ..] => {
            let mut plain = Vec::new();
            flate2::read::MultiGzDecoder::new(&bytes[..]).read_to_end(&mut plain).unwrap();
            plain
        }
        _ => bytes,
    }
}

pub fn holds(bytes: &[u8], words: &str) -> bool {
    let finder = RegexBuilder::new(&regex::escape(words)).case_insensitive(true).build().unwrap();
    let mut layer = bytes.to_vec();
    loop {
        let readings = [percent(&layer), base64(&layer), utf16(&layer)];
        if finder.is_match(&layer) || readings.iter().any(|reading| finder.is_match(reading)) {
            return true;
        }
        let inner = unescape(&layer);
        if inner.len() == layer.len() {
            return false;
        }
        layer = inner;
    }
}

fn unescape(bytes: &[u8]) -> Vec<u8> {
    let one = |found: &Captures| match found[0][1] {
        b'n' => vec![b'\n'],
        b'r' => vec![b'\r'],
        b't' => vec![b'\t'],
        b'u' => {
            let units: Vec<u16> = found[0].chunks(6).map(|escape| hex(&escape[2..])).collect();
            String::from_utf16_lossy(&units).into_bytes()
        }
        other => vec![other],
    };
    ESCAPE.replace_all(bytes, one).into_owned()
}

fn percent(bytes: &[u8]) -> Vec<u8> {
    PERCENT.replace_all(bytes, |found: &Captures| [hex(&found[0][1..]) as u8]).into_owned()
}

fn hex(digits: &[u8]) -> u16 {
    u16::from_str_radix(str::from_utf8(digits).unwrap(), 16).unwrap()
}

/// Every run of base64, read from each of the four places at which a group could start.
fn base64(bytes: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::new();
    for run in BASE64.find_iter(bytes) {
        let run = str::from_utf8(run.as_bytes()).unwrap().replace('-', "+").replace('_', "/");
        for start in 0..4 {
            let padded = format!("{}AAA", &run[start..]);
            STANDARD_NO_PAD.decode_vec(&padded[..padded.len() / 4 * 4], &mut decoded).unwrap();
        }
    }
    decoded
}

/// Both byte orders, from an even and from an odd offset.
fn utf16(bytes: &[u8]) -> Vec<u8> {
    let mut decoded = String::new();
    if memchr::memchr(0, bytes).is_some() {
        for unit in [u16::from_le_bytes, u16::from_be_bytes] {
            for start in 0..2 {
                let units: Vec<u16> =
                    bytes[start..].as_chunks().0.iter().map(|p| unit(*p)).collect();
                decoded += &String::from_utf16_lossy(&units);
            }
        }
    }
    decoded.into_bytes()
}

/// Every line of a file, which must parse.
#[track_caller]
pub fn lines(path: impl AsRef<Path>) -> Vec<Value> {
    let text = String::from_utf8(unpacked(path.as_ref())).unwrap();
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

/// How many files outside the store hold `words`.
pub fn holders(world: &World, words: &str) -> usize {
    let folders = ["claude", "codex", "home", "tmp"].map(|folder| world.folder(folder));
    folders.iter().map(|folder| files_holding(Path::new(folder), words).len()).sum()
}
