//! A throwaway machine: every folder that a measured program can learn of is temporary.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use rusqlite::{Connection, OpenFlags};
use serde_json::Value;
use tempfile::TempDir;

use crate::folders::FOLDERS;
use crate::measure::{self, Cost};
use crate::{Options, Result, expect};

const NOTHING_MATCHED: i32 = 1;

pub struct Machine {
    folder: TempDir,
    program: PathBuf,
}

impl Machine {
    pub fn new(options: &Options) -> Result<Self> {
        let machine = Self { folder: tempfile::tempdir()?, program: options.program.clone() };
        for name in ["home", "tmp", "project"] {
            fs::create_dir(machine.path(name))?;
        }
        Ok(machine)
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn efface(&self) -> Command {
        self.command(&self.program)
    }

    /// Fills the empty store from source lines.
    pub fn import(&self, lines: impl IntoIterator<Item = Value>) -> Result<Cost> {
        let path = self.path("sources.jsonl");
        let mut file = BufWriter::new(File::create(&path)?);
        let mut sources = 0;
        for line in lines {
            writeln!(file, "{line}")?;
            sources += 1;
        }
        file.flush()?;
        let (cost, _) =
            measure::run(self.efface().args(["import", "-"]).stdin(File::open(&path)?), 0)?;
        fs::remove_file(path)?;
        self.expect_indexed(sources).map(|()| cost)
    }

    pub fn install_model(&self, options: &Options) -> Result<()> {
        let copy = options.model.as_ref().ok_or("it needs --model")?;
        measure::run(self.efface().args(["model", "install", "--from"]).arg(copy), 0).map(drop)
    }

    /// The ids of the best sources.
    pub fn search(&self, question: &str, limit: u32) -> Result<(Cost, Vec<u32>)> {
        let args = ["search", "--json", "--limit", &limit.to_string(), "--", question];
        let (cost, stdout) = measure::run_to_any(self.efface().args(args), &[0, NOTHING_MATCHED])?;
        let reply: Value = serde_json::from_str(&stdout)?;
        let hits = reply["hits"].as_array().ok_or("search gave no list of hits")?;
        let id = |hit: &Value| hit["ref"].as_str()?.strip_prefix('s')?.parse().ok();
        Ok((cost, hits.iter().filter_map(id).collect()))
    }

    /// Read-only, so that closing it does none of the program's checkpoints for it.
    pub fn store(&self) -> Result<Connection> {
        let path = self.path("store/efface.db");
        Ok(Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?)
    }

    /// Counts the store's rows in a table, which a `WHERE` clause may follow.
    pub fn count(&self, rows: &str) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM {rows}");
        Ok(self.store()?.query_row(&sql, [], |row| row.get::<_, u32>(0))? as usize)
    }

    pub fn expect_indexed(&self, messages: usize) -> Result<()> {
        expect("messages stored", self.count("sources WHERE kind != 'action'")?, messages)?;
        expect("sources indexed", self.count("source_index_docsize")?, self.count("sources")?)
    }

    /// A baseline program from the caller's `PATH`.
    pub fn tool(&self, name: &str) -> Result<Command> {
        let folders = env::var_os("PATH").unwrap_or_default();
        let found = env::split_paths(&folders).map(|f| f.join(name)).find(|path| path.is_file());
        Ok(self.command(found.ok_or_else(|| format!("the baseline needs `{name}` on PATH"))?))
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("project")).env_clear().env("PATH", "/usr/bin:/bin");
        command.envs(FOLDERS.map(|(name, folder)| (name, self.path(folder))));
        command.stdin(Stdio::null());
        command
    }
}
