//! Drawing disguised copies and bystanders, and writing them into files.

use std::fs;
use std::path::{Path, PathBuf};

use strum::VariantArray;

use super::containers::{CONTAINERS, Container};
use super::forms::Disguise;
use super::reading::readable;
use super::secrets::Secret;
use crate::support::random::Random;
use crate::support::setting;

/// Words around a disguised copy, which must stay.
pub const FRAME: [&str; 2] = ["the tool printed", "before it ended"];

const ORDINARY: &str = "The build took 41 seconds.\nIt's \"green\" on main & on 9fceb02d0ae598e9.";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Copy,
    Bystander(&'static str),
}

pub struct Entry {
    pub role: Role,
    /// The innermost disguise comes first.
    pub stack: Vec<Disguise>,
    pub bytes: Vec<u8>,
}

pub struct Planted {
    pub path: PathBuf,
    pub container: Container,
    pub entries: Vec<Entry>,
    pub content: Vec<u8>,
}

/// Writes `copies` copies, a few to a file, so that naming one file excuses few of them.
pub fn plant(
    folder: &Path,
    secret: &Secret,
    mut copies: usize,
    random: &mut Random,
) -> Vec<Planted> {
    let mut files = Vec::new();
    while copies > 0 {
        let container = random.pick(&CONTAINERS);
        let count = if container == Container::Bare { 1 } else { random.within(1..5).min(copies) };
        let mut entries: Vec<_> = (0..count).map(|_| copy(secret, container, random)).collect();
        if container != Container::Bare {
            for bystander in bystanders(secret, container, random) {
                entries.insert(random.within(0..entries.len() + 1), bystander);
            }
        }
        let path = folder.join(format!("file-{:03}{}", files.len(), container.extension()));
        let values: Vec<_> = entries.iter().map(|entry| entry.bytes.clone()).collect();
        container.write(&path, &values);
        // YAML's emitter does not write every string so that it reads back the same.
        if container.extension() == ".yaml" && container.read(&path).ok() != Some(values) {
            fs::remove_file(path).unwrap();
            continue;
        }
        files.push(Planted { content: fs::read(&path).unwrap(), path, container, entries });
        copies -= count;
    }
    files
}

/// A cut can leave too little to read, and such a draw is no case.
fn copy(secret: &Secret, container: Container, random: &mut Random) -> Entry {
    loop {
        let before = random.pick(&["", "", "key=", "use ", "value: ", "the login is\n"]);
        let after = random.pick(&["", "", "\n", " for now"]);
        let text = [before, &secret.text, after].concat();
        let mut entry = disguised(Role::Copy, &text, container, random);
        if entry.stack.last().is_none_or(|outer| outer.gives_text()) && random.one_in(2) {
            let gap = random.pick(&[" ", "\n"]).as_bytes();
            entry.bytes = [FRAME[0].as_bytes(), &entry.bytes, FRAME[1].as_bytes()].join(gap);
        }
        if readable(secret, &entry.stack, unframed(&entry.bytes)).is_some() {
            return entry;
        }
    }
}

pub fn unframed(bytes: &[u8]) -> &[u8] {
    let inside = || {
        let inside = bytes.strip_prefix(FRAME[0].as_bytes())?.strip_suffix(FRAME[1].as_bytes())?;
        inside.get(1..inside.len().checked_sub(1)?)
    };
    inside().unwrap_or(bytes)
}

/// The look-alike has no disguise: once it is cut or wrapped, a part of it is a piece of the secret.
fn bystanders(secret: &Secret, container: Container, random: &mut Random) -> [Entry; 3] {
    let bytes = secret.look_alike.clone().into_bytes();
    [
        Entry { role: Role::Bystander("the look-alike"), stack: Vec::new(), bytes },
        disguised(Role::Bystander("the shared part"), &secret.shared, container, random),
        disguised(Role::Bystander("ordinary text"), ORDINARY, container, random),
    ]
}

fn disguised(role: Role, text: &str, container: Container, random: &mut Random) -> Entry {
    let depth = random.within(0..setting("EFFACE_DEPTH", 3) as usize + 1);
    let mut entry = Entry { role, stack: Vec::new(), bytes: text.into() };
    while entry.stack.len() < depth {
        let is_last = entry.stack.len() + 1 == depth;
        // Few containers take bytes, so those that do get the binary forms more often.
        let next = match is_last && container.takes_bytes() && random.one_in(3) {
            true => random.pick(&[Disguise::Utf16, Disguise::Gzip, Disguise::Zlib, Disguise::Zstd]),
            false => random.pick(Disguise::VARIANTS),
        };
        let fits = next.takes_bytes() || entry.stack.last().is_none_or(|inner| inner.gives_text());
        let is_storable = next.gives_text() || container.takes_bytes() || !is_last;
        if fits && is_storable {
            entry.bytes = next.apply(&entry.bytes, random);
            entry.stack.push(next);
        }
    }
    entry
}
