//! A throwaway machine: every folder that the program can learn of is inside one temporary folder.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::folders::FOLDERS;
use super::process::{Call, Output};
use super::{Json, json_lines, scan};

/// The program that Cargo built for the tests, unless `EFFACE_PROGRAM` names another.
pub fn program() -> PathBuf {
    let named = std::env::var_os("EFFACE_PROGRAM");
    fs::canonicalize(named.unwrap_or(env!("CARGO_BIN_EXE_efface").into())).expect("EFFACE_PROGRAM")
}

pub struct World {
    root: PathBuf,
    serial: Cell<usize>,
    _folder: TempDir,
}

/// A stored source.
pub struct Said {
    pub reference: String,
    pub text: String,
}

/// Folders and files.
impl World {
    pub fn new() -> Self {
        Self::within(tempfile::tempdir().unwrap())
    }

    pub fn within(folder: TempDir) -> Self {
        let root = folder.path().canonicalize().unwrap();
        for name in ["home", "tmp", "orchard"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        Self { root, serial: Cell::new(0), _folder: folder }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// The working folder of every run.
    pub fn project(&self) -> PathBuf {
        self.path("orchard")
    }

    pub fn store(&self) -> PathBuf {
        self.path("store")
    }

    pub fn database(&self) -> PathBuf {
        self.path("store/efface.db")
    }

    /// Makes a folder, and gives its path as an argument.
    pub fn folder(&self, relative: &str) -> String {
        fs::create_dir_all(self.path(relative)).unwrap();
        self.path(relative).to_str().unwrap().to_owned()
    }

    /// Writes a file, and gives its path as an argument.
    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path.to_str().unwrap().to_owned()
    }

    /// Makes the working folder a clone of the repository at `url`.
    pub fn clone_of(&self, url: &str) {
        self.write("orchard/.git/HEAD", "ref: refs/heads/main\n");
        self.write("orchard/.git/config", format!("[remote \"origin\"]\nurl = {url}\n"));
    }

    /// Whether the raw bytes of the store, or of anything left in the home and temporary
    /// folders, hold `word`.
    pub fn holds(&self, word: &str) -> bool {
        ["store", "home", "tmp"].iter().any(|folder| !scan(&self.path(folder), &[word]).is_empty())
    }
}

/// Running the program.
impl World {
    pub fn call(&self, args: &[&str]) -> Call {
        self.prepare(Command::new(program()), args)
    }

    /// A command line, as an agent runs a hook's. `$EFFACE` is the program.
    pub fn shell(&self, command: &str) -> Call {
        self.prepare(Command::new("sh"), &["-c", command]).env("EFFACE", program())
    }

    /// The cap is on data and not on addresses, which the sandbox reserves by the gigabyte.
    pub fn capped(&self, args: &str) -> Call {
        self.shell(&format!("ulimit -d {} && exec \"$EFFACE\" {args}", 400 << 10))
    }

    /// Runs the shell `script` in a mount namespace of its own, with the program and `args` as
    /// `"$@"`. Gives `None` where the system forbids that, except in CI, where it is a failure.
    pub fn call_with_mounts(&self, script: &str, args: &[&str]) -> Option<Call> {
        let unshare = |script| {
            let mut command = Command::new("unshare");
            command.args(["-Urm", "sh", "-ec", script, "sh"]).arg(program());
            command
        };
        let probe = unshare(r#"mount -t tmpfs tmpfs "$TMPDIR""#).env("TMPDIR", &self.root).output();
        if probe.is_ok_and(|probe| probe.status.success()) {
            return Some(self.prepare(unshare(script), args));
        }
        assert!(std::env::var_os("CI").is_none(), "CI needs `unshare -Urm` to work");
        // Written past the test runner, which hides what a passing test prints.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        writeln!(std::io::stderr(), "SKIPPED {test}: `unshare -Urm` cannot mount here").unwrap();
        None
    }

    fn prepare(&self, mut command: Command, args: &[&str]) -> Call {
        command.args(args).current_dir(self.project()).env_clear();
        command.envs(FOLDERS.map(|(name, folder)| (name, self.path(folder))));
        command.envs([("PATH", "/usr/bin:/bin"), ("TZ", "UTC")]);
        Call::new(command)
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.call(args).run()
    }

    /// The reply of a run with `--json` that must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[&["--json"], args].concat()).exits(0).json()
    }
}

/// The steps that most tests share.
impl World {
    #[track_caller]
    pub fn import_lines(&self, lines: &[Value]) -> Value {
        self.json(&["import", &self.write("lines.jsonl", json_lines(lines))])
    }

    /// Stores messages of the owner.
    #[track_caller]
    pub fn say<const N: usize>(&self, texts: [&str; N]) -> [Said; N] {
        self.say_as("owner", texts)
    }

    #[track_caller]
    pub fn say_as<const N: usize>(&self, author: &str, texts: [&str; N]) -> [Said; N] {
        let lines = texts.map(|text| {
            let id = format!("said-{}", self.serial.replace(self.serial.get() + 1));
            json!({"id": id, "kind": "session_message", "author": author, "text": text})
        });
        assert_eq!(self.import_lines(&lines)["added"], N);
        let sources = self.sources();
        lines.map(|line| Said {
            reference: sources.row("id", line["id"].text())["ref"].text().to_owned(),
            text: line["text"].text().to_owned(),
        })
    }

    /// Passes a document to `record --json`.
    pub fn try_record(&self, document: &Value) -> Output {
        self.call(&["record", "-", "--json"]).stdin(document.to_string()).run()
    }

    #[track_caller]
    pub fn record(&self, records: &[Value]) -> Value {
        self.try_record(&json!({"records": records})).exits(0).json()
    }

    #[track_caller]
    pub fn amend(&self, amendment: Value) -> Value {
        self.try_record(&json!({"amend": [amendment]})).exits(0).json()
    }

    /// Forgets and confirms. The bytes must be reported as cleared.
    #[track_caller]
    pub fn forget(&self, args: &[&str]) -> Value {
        let call = self.call(&[&["forget", "--json"], args].concat());
        let reply = call.on_terminal().confirm().exits(0).json();
        assert!(reply["outcome"] == "forgotten" && reply["cleared"] == true, "{reply}");
        reply
    }

    #[track_caller]
    pub fn sources(&self) -> Value {
        self.json(&["list", "--sources"])["sources"].take()
    }

    /// Every stored source, in the order of arrival.
    #[track_caller]
    pub fn stored(&self) -> Vec<Said> {
        let sources = self.sources();
        let mut refs = sources.column("ref");
        if refs.is_empty() {
            return Vec::new();
        }
        refs.sort_by_key(|reference| (reference.len(), *reference));
        let reply = self.json(&["read", &refs.join(",")]);
        let said = |reference: &&str| Said {
            reference: (*reference).to_owned(),
            text: reply["items"].row("ref", reference)["text"].text().to_owned(),
        };
        refs.iter().map(said).collect()
    }

    #[track_caller]
    pub fn texts(&self) -> Vec<String> {
        self.stored().into_iter().map(|said| said.text).collect()
    }

    /// The first source that contains `words`.
    #[track_caller]
    pub fn source_with(&self, words: &str) -> Said {
        self.stored().into_iter().find(|said| said.text.contains(words)).expect("no such source")
    }

    /// One source or record, by ref or key.
    #[track_caller]
    pub fn read(&self, reference: &str) -> Value {
        self.json(&["read", reference])["items"][0].take()
    }

    #[track_caller]
    pub fn record_ref(&self, key: &str) -> String {
        self.json(&["list"])["records"].row("key", key)["ref"].text().to_owned()
    }

    /// Every record, as an object from key to state.
    #[track_caller]
    pub fn states(&self) -> Value {
        let reply = self.json(&["list"]);
        let records = reply["records"].items().iter();
        records.map(|record| (record["key"].text(), record["state"].clone())).collect()
    }

    /// The refs that a search of the sources finds, best first.
    #[track_caller]
    pub fn search(&self, query: &str) -> Vec<String> {
        let output = self.run(&["search", "--json", "--sources", "--", query]);
        let reply = output.json();
        let refs = reply["hits"].column("ref");
        assert!(output.status.success() || refs.is_empty(), "{output}");
        refs.into_iter().map(str::to_owned).collect()
    }
}
