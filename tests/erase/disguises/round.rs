//! One secret: plant it, run `verify`, `forget` and `verify`, and judge every file.

use std::fs;
use std::path::Path;

use memchr::memmem;

use super::forms::Disguise;
use super::planting::{Entry, FRAME, Planted, Role, plant, unframed};
use super::reading::{readable, unpack};
use super::report::{Failure, shown};
use super::secrets::{KINDS, Secret};
use crate::support::random::Random;
use crate::support::{Json, Output, Value, World, files_under, setting};

pub const CASES_PER_SECRET: u64 = 100;

pub struct Case {
    pub is_compressed: bool,
    /// It can still be read, and the receipt names its file.
    pub is_listed: bool,
}

pub struct Round {
    seed: u64,
    secret: Secret,
    pub cases: Vec<Case>,
    pub failures: Vec<Failure>,
}

impl Round {
    pub fn run(seed: u64) -> Self {
        let mut random = Random(seed);
        let secret = Secret::new(KINDS[seed as usize % KINDS.len()], &mut random);
        let world = World::new();
        let folder = world.folder("saved");
        let files = plant(folder.as_ref(), &secret, CASES_PER_SECRET as usize, &mut random);
        let call = |command| world.with_words(&secret.text, &[command, "--json", "--in", &folder]);
        let before = call("verify").run();
        let is_found = before.status.code() == Some(1);
        let forget = is_found.then(|| call("forget").on_terminal().confirm());
        let after = call("verify").run();

        let mut round = Self { seed, secret, cases: Vec::new(), failures: Vec::new() };
        match forget {
            None => round.fail("verify did not exit 1 before", &[], before.to_string()),
            Some(forget) if !matches!(forget.status.code(), Some(0 | 4)) => {
                round.fail("forget did not exit 0 or 4", &[], forget.to_string());
            }
            Some(forget) => round.judge(&files, [before, forget, after]),
        }
        let stray = |path: &std::path::PathBuf| files.iter().all(|file| file.path != *path);
        for path in files_under(folder.as_ref()).into_iter().filter(stray) {
            round.fail("a new file was left", &[], path.display().to_string());
        }
        round
    }

    fn judge(&mut self, files: &[Planted], [before, forget, after]: [Output; 3]) {
        let is_clean = forget.status.success();
        if is_clean && !after.status.success() {
            self.fail("verify did not exit 0 after a clean forget", &[], after.to_string());
        }
        let [before, forget, after] = [before, forget, after].map(|output| output.json());
        for file in files {
            let is_named = !is_clean && names(&forget["remaining"], "place", &file.path);
            let content = fs::read(&file.path).unwrap();
            let is_changed = content != file.content;
            let faults = [
                (is_changed && !names(&forget["files"], "path", &file.path), "changed unannounced"),
                (
                    is_changed && !names(&before["found"], "place", &file.path),
                    "changed, but verify had not found it",
                ),
                (
                    !is_named && names(&after["found"], "place", &file.path),
                    "verify finds what forget did not name",
                ),
            ];
            let example = || {
                let (before, after) = from_first_change(&file.content, &content);
                format!("in:      {:?}\nplanted: {before}\nafter:   {after}", file.container)
            };
            for (_, fault) in faults.iter().filter(|(holds, _)| *holds) {
                self.fail(fault, &[], example());
            }
            match file.container.read(&file.path) {
                Ok(values) if values.len() == file.entries.len() => {
                    for (entry, value) in file.entries.iter().zip(&values) {
                        let holds = |bytes: &Vec<u8>| memmem::find(bytes, &entry.bytes).is_some();
                        let is_stale = holds(&content) && !values.iter().any(holds);
                        self.judge_entry(file, entry, value, is_named, is_stale);
                    }
                }
                Ok(_) => self.fail("a file has another number of values", &[], example()),
                Err(cause) => {
                    self.fail("a file does not parse", &[], format!("{cause}\n{}", example()))
                }
            }
        }
    }

    /// `is_stale` says that the file's raw bytes hold the old value, as a free page would.
    fn judge_entry(
        &mut self,
        file: &Planted,
        entry: &Entry,
        value: &[u8],
        is_named: bool,
        is_stale: bool,
    ) {
        let example = || {
            let (planted, after) = (shown(&entry.bytes), shown(value));
            let after = if entry.bytes == value { "the same" } else { &after };
            format!("in:      {:?}\nplanted: {planted}\nafter:   {after}", file.container)
        };
        let stack = &entry.stack;
        if let Role::Bystander(what) = entry.role {
            if value != entry.bytes {
                self.fail(&format!("{what} was changed"), stack, example());
            }
            return;
        }
        let piece = readable(&self.secret, stack, unframed(value));
        let is_compressed = stack.iter().any(|disguise| disguise.compresses());
        self.cases
            .push(Case { is_compressed, is_listed: is_named && (piece.is_some() || is_stale) });
        match piece {
            _ if is_named => {}
            Some(piece) => {
                self.fail("still readable", stack, format!("{}\nreads:   {piece}", example()));
            }
            None if is_stale => self.fail("the old value is in the raw bytes", stack, example()),
            None => {}
        }
        let [lead, tail] = FRAME.map(str::as_bytes);
        if entry.bytes.starts_with(lead) && !(value.starts_with(lead) && value.ends_with(tail)) {
            self.fail("the words around a copy were changed", stack, example());
        }
        if let Some(&outer) = stack.last().filter(|outer| outer.compresses())
            && unpack(outer, value, &mut Vec::new()).is_err()
        {
            self.fail("it does not unpack", stack, example());
        }
    }

    fn fail(&mut self, fault: &str, stack: &[Disguise], example: String) {
        let (seed, depth) = (self.seed, setting("EFFACE_DEPTH", 3));
        let example = format!(
            "secret:  {}\n{example}\nreplay:  EFFACE_SEED={seed} EFFACE_CASES={CASES_PER_SECRET} \
             EFFACE_DEPTH={depth} cargo test --test program disguises",
            shown(self.secret.text.as_bytes())
        );
        self.failures.push(Failure { fault: fault.into(), stack: stack.into(), example });
    }
}

fn names(list: &Value, field: &str, path: &Path) -> bool {
    list.column(field).iter().any(|place| place.contains(path.to_str().unwrap()))
}

fn from_first_change(before: &[u8], after: &[u8]) -> (String, String) {
    let change = before.iter().zip(after).position(|(before, after)| before != after);
    let start = change.unwrap_or_default().saturating_sub(40);
    (shown(&before[start..]), shown(&after[start..]))
}
