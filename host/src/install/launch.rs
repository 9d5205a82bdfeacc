//! The command that an agent is told to run.

use std::path::Path;

use serde_json::Value;

use super::program::NAME;
use crate::model::error::{Error, Result};

/// Tells the guard's hooks from those that capture.
pub const GUARD_FLAG: &str = "--guard";

/// A program and its store, as settings name them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Launch {
    pub program: String,
    /// Only an entry that was written by hand has none.
    pub store: Option<String>,
    /// What the owner added, before the subcommand or after it.
    pub flags: Vec<String>,
}

impl Launch {
    pub fn this_program(store: &Path, registered: Option<&str>) -> Result<Self> {
        let program = super::program::stable_path(registered)?;
        let text = |path: &Path| {
            path.to_str().map(str::to_owned).ok_or_else(|| {
                let message = format!("{} is not UTF-8, which settings must be", path.display());
                Error::input(message, "Move it to a path that is.")
            })
        };
        Ok(Self { program: text(&program)?, store: Some(text(store)?), flags: Vec::new() })
    }

    /// Also gives the arguments other than efface's own options.
    pub(super) fn parse(program: &str, args: &[String], subcommand: &str) -> (Self, Vec<String>) {
        let (mut store, mut flags, mut others) = (None, Vec::new(), Vec::new());
        let mut args = args.iter().cloned();
        while let Some(arg) = args.next() {
            match arg.split_once('=').map_or((arg.as_str(), None), |(name, v)| (name, Some(v))) {
                ("--home", value) => store = value.map(str::to_owned).or_else(|| args.next()),
                ("--project" | "--agent", None) => {
                    flags.extend([arg].into_iter().chain(args.next()))
                }
                ("--project" | "--agent" | "--json" | GUARD_FLAG, _) => flags.push(arg),
                _ => {
                    if others.iter().any(|other| other == subcommand) {
                        flags.push(arg.clone());
                    } else if arg != subcommand {
                        // A word of a wrapper such as `cargo run --`, whose flags those were.
                        flags.clear();
                    }
                    others.push(arg);
                }
            }
        }
        (Self { program: program.to_owned(), store, flags }, others)
    }

    /// What an entry among the MCP servers runs.
    pub fn of_server(entry: &Value) -> Self {
        let args = entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let args: Vec<String> = args.map(str::to_owned).collect();
        Self::parse(entry["command"].as_str().unwrap_or_default(), &args, "mcp").0
    }

    /// A command that runs efface's `subcommand` and nothing else. `aliases` are paths that are
    /// known to be efface under another name.
    pub fn of_command(command: &str, subcommand: &str, aliases: &[&str]) -> Option<Self> {
        let words = shlex::split(command)?;
        let (program, args) = words.split_first()?;
        let (launch, others) = Self::parse(program, args, subcommand);
        let is_efface = Path::new(program).ends_with(NAME) || aliases.contains(&program.as_str());
        (is_efface && others == [subcommand]).then_some(launch)
    }

    /// A command that could be taken for efface's hook, but is not.
    pub fn resembles_hook(command: &str, aliases: &[&str]) -> bool {
        command.contains(NAME) && Self::of_command(command, "hook", aliases).is_none()
    }

    pub fn only_guards(&self) -> bool {
        self.flags.iter().any(|flag| flag == GUARD_FLAG)
    }

    pub fn args(&self, subcommand: &str, flags: &[String]) -> Vec<String> {
        let store = self.store.iter().flat_map(|store| ["--home", store]);
        let flags = flags.iter().map(String::as_str);
        [subcommand].into_iter().chain(store).chain(flags).map(str::to_owned).collect()
    }

    pub fn command(&self, subcommand: &str, flags: &[String]) -> String {
        let words = [self.program.clone()].into_iter().chain(self.args(subcommand, flags));
        words.map(|word| quoted(&word)).collect::<Vec<_>>().join(" ")
    }
}

/// One word of a shell command.
pub fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and no path holds one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
