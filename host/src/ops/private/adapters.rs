//! Adapters: what a private window does about other programs' stores.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use toml_edit::{Document, Item};

use crate::agents;
use crate::model::error::{Error, Result};
use crate::os::folders;
use crate::os::folders::known::{self, Copies};
use crate::text::decode;
use crate::text::page::counted;

const PATIENCE: Duration = Duration::from_secs(10);
const MOST_SETTINGS_BYTES: usize = 1 << 20;

/// Works out the places of a built-in adapter.
type Shipped = Box<dyn Fn() -> Result<Vec<Copies>>>;

#[derive(Default)]
struct Adapter {
    name: String,
    disabled: bool,
    shipped: Option<Shipped>,
    cover: Vec<PathBuf>,
    start: Vec<String>,
    stop: Vec<String>,
    timeout: Option<Duration>,
}

/// The rows that are enabled.
pub struct Table(Vec<Adapter>);

/// Runs every start command. Returns warnings.
pub fn start() -> Vec<String> {
    Table::load()
        .map_or_else(|error| vec![format!("no adapter was started: {error}")], |t| t.start())
}

/// Runs every stop command. Returns warnings.
pub fn stop() -> Vec<String> {
    Table::load()
        .map_or_else(|error| vec![format!("no adapter was stopped: {error}")], |t| t.stop())
}

impl Table {
    pub fn load() -> Result<Self> {
        let mut table = Self(Vec::new());
        for agent in agents::ALL {
            table.0.push(Adapter::shipped(agent.name(), Box::new(move || agent.known_places())));
        }
        table.0.push(Adapter::shipped("mem0", Box::new(known::mem0_copies)));
        let path = known::adapters_file()?;
        if !folders::is_missing(&path) {
            let bytes = folders::read_named(&path, MOST_SETTINGS_BYTES)?;
            table
                .extend(&decode::text(&bytes).map_err(|error| error.at(path.display()))?, &path)?;
        }
        table.0.retain(|adapter| !adapter.disabled);
        Ok(table)
    }

    pub fn places(&self) -> Result<Vec<Copies>> {
        let mut places = Vec::new();
        for adapter in &self.0 {
            places.extend(
                adapter.shipped.as_ref().map(|copies| copies()).transpose()?.unwrap_or_default(),
            );
            places.extend(adapter.cover.iter().cloned().map(Copies::At));
        }
        Ok(places)
    }

    /// The folders through which a command would find a server that runs outside.
    pub fn server_folders(&self) -> Result<Vec<PathBuf>> {
        let mut folders = Vec::new();
        for agent in agents::ALL {
            if self.0.iter().any(|adapter| adapter.name == agent.name()) {
                folders.extend(agent.background_server_folders()?);
            }
        }
        Ok(folders)
    }

    pub fn start(&self) -> Vec<String> {
        self.0.iter().filter_map(|adapter| adapter.complaint("start", &adapter.start)).collect()
    }

    pub fn stop(&self) -> Vec<String> {
        self.0.iter().rev().filter_map(|adapter| adapter.complaint("stop", &adapter.stop)).collect()
    }

    fn extend(&mut self, text: &str, path: &Path) -> Result<()> {
        let fault = |span: Option<std::ops::Range<usize>>, message: &str| {
            let before = text.bytes().take(span.map_or(0, |span| span.start));
            let line = before.filter(|&byte| byte == b'\n').count() + 1;
            let hint =
                "Give each adapter a [name], and under it cover, start, stop, timeout or enabled.";
            Error::input(message, hint).at(format_args!("{}, line {line}", path.display()))
        };
        let document =
            Document::parse(text).map_err(|e| fault(e.span(), "this is not valid TOML"))?;
        for (name, row) in document.iter() {
            let at = document.key(name).and_then(|key| key.span());
            let row =
                row.as_table_like().ok_or_else(|| fault(at, "this is outside any adapter"))?;
            let known = self.0.iter().position(|adapter| adapter.name.eq_ignore_ascii_case(name));
            let index = known.unwrap_or_else(|| {
                self.0.push(Adapter { name: name.to_owned(), ..Adapter::default() });
                self.0.len() - 1
            });
            for (key, value) in row.iter() {
                let at = row.key(key).and_then(|key| key.span());
                self.0[index].set(key, value).map_err(|message| fault(at, message))?;
            }
        }
        Ok(())
    }
}

impl Adapter {
    fn shipped(name: &str, places: Shipped) -> Self {
        Self { name: name.to_owned(), shipped: Some(places), ..Self::default() }
    }

    fn set(&mut self, key: &str, value: &Item) -> Result<(), &'static str> {
        let command = || {
            let words = value.as_str().map_or_else(|| strings(value), shlex::split);
            words
                .filter(|words| !words.is_empty())
                .ok_or("a command is a string or a list of words")
        };
        match key.to_ascii_lowercase().as_str() {
            "enabled" => self.disabled = !value.as_bool().ok_or("enabled is true or false")?,
            "start" => self.start = command()?,
            "stop" => self.stop = command()?,
            "timeout" => {
                let seconds = value.as_integer().filter(|seconds| (1..=3600).contains(seconds));
                let seconds = seconds.ok_or("timeout is a number of seconds from 1 to 3600")?;
                self.timeout = Some(Duration::from_secs(seconds.unsigned_abs()));
            }
            "cover" => {
                for path in strings(value).ok_or("cover is a list of paths")? {
                    self.cover.push(rooted(Path::new(&path)).ok_or("a path starts with / or ~/")?);
                }
            }
            _ => return Err("an adapter has no such key"),
        }
        Ok(())
    }

    fn complaint(&self, step: &str, words: &[String]) -> Option<String> {
        let (program, arguments) = words.split_first()?;
        let cause = execute(program, arguments, self.timeout.unwrap_or(PATIENCE)).err()?;
        Some(format!("the {step} command of the adapter {} failed: {cause}", self.name))
    }
}

fn strings(value: &Item) -> Option<Vec<String>> {
    match value.as_str() {
        Some(one) => Some(vec![one.to_owned()]),
        None => value.as_array()?.iter().map(|item| item.as_str().map(str::to_owned)).collect(),
    }
}

fn rooted(path: &Path) -> Option<PathBuf> {
    match path.strip_prefix("~") {
        Ok(rest) => Some(known::user_home().ok()?.join(rest)),
        Err(_) => path.is_absolute().then(|| path.to_owned()),
    }
}

/// The command gets none of our streams, which may be an agent's protocol.
fn execute(program: &str, arguments: &[String], patience: Duration) -> io::Result<()> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, began) = (command.process_group(0).spawn()?, Instant::now());
    while began.elapsed() < patience {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(io::Error::other(status.to_string())),
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    }
    kill_process_group(Pid::from_child(&child), Signal::KILL)?;
    child.wait()?;
    Err(io::Error::other(format!("it was ended after {}", counted(patience.as_secs(), "second"))))
}
