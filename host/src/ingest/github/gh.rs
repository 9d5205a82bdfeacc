//! Running `gh api`, which holds the login, and putting its failures into words.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Output};
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::model::error::{Code, Error, Result, unquoted};
use crate::os::process;
use crate::text::mask;
use crate::text::page::shorten;

/// These would colour or reshape the reply, or point a bare number at another repository.
const UNWANTED: [&str; 5] = ["CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG", "GH_REPO"];
const EXIT_NO_LOGIN: i32 = 4;
/// For one request, with all its pages.
const PATIENCE: Duration = Duration::from_secs(120);
/// For all the replies of one harvest together.
const MOST_MIB: usize = 128;
/// An entry takes a hundred times the bytes that can spell it.
const MOST_ENTRIES: usize = 100_000;

pub struct Gh<'a> {
    folder: Option<&'a Path>,
    host: Option<&'a str>,
    bytes_left: Cell<usize>,
    /// The last request was.
    was_denied: Cell<bool>,
}

impl<'a> Gh<'a> {
    pub fn new(folder: Option<&'a Path>, host: Option<&'a str>) -> Self {
        Self { folder, host, bytes_left: Cell::new(MOST_MIB << 20), was_denied: Cell::new(false) }
    }

    pub fn one<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        serde_json::from_slice(&self.get(&[path])?).map_err(|cause| unreadable(&unquoted(&cause)))
    }

    /// Every page of a list.
    pub fn all<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let reply = self.get(&[&format!("{path}?per_page=100"), "--paginate"])?;
        if entries::<IgnoredAny>(&reply)?.len() > MOST_ENTRIES {
            return Err(too_large(format!("a list from GitHub has over {MOST_ENTRIES} entries")));
        }
        entries(&reply)
    }

    /// The inner error completes a sentence on what GitHub does not have, or will not show.
    pub fn unless_refused<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<Result<T, String>> {
        match read() {
            Err(Error { code: Code::NotFound, .. }) => Ok(Err("was not found".to_owned())),
            Err(error) if self.was_denied.take() => Ok(Err(format!("is left out, since {error}"))),
            read => read.map(Ok),
        }
    }

    fn get(&self, args: &[&str]) -> Result<Vec<u8>> {
        let mut command = Command::new("gh");
        command.arg("api").args(args);
        command.envs([("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1")]);
        for name in UNWANTED {
            command.env_remove(name);
        }
        if let Some(host) = self.host {
            command.args(["--hostname", host]);
        }
        if let Some(folder) = self.folder {
            command.current_dir(folder);
        }
        let output = process::output(&mut command, PATIENCE, self.bytes_left.get());
        let output = output.map_err(|cause| unfinished(&cause))?;
        self.bytes_left.update(|left| left - output.stdout.len());
        if output.status.success() {
            return Ok(output.stdout);
        }
        let (error, was_denied) = failure(&output);
        self.was_denied.set(was_denied);
        Err(error)
    }
}

/// Some versions of `gh` join the pages, and others print one array each.
fn entries<T: DeserializeOwned>(reply: &[u8]) -> Result<Vec<T>> {
    if reply.trim_ascii().is_empty() {
        return Err(unreadable("it is empty"));
    }
    let mut entries = Vec::new();
    for page in serde_json::Deserializer::from_slice(reply).into_iter::<Vec<T>>() {
        entries.append(&mut page.map_err(|cause| unreadable(&unquoted(&cause)))?);
    }
    Ok(entries)
}

fn unfinished(cause: &io::Error) -> Error {
    match cause.kind() {
        ErrorKind::NotFound => Error::new(
            Code::GhMissing,
            "the gh program is not installed, or not on PATH",
            "Install the GitHub CLI from https://cli.github.com, then run `gh auth login`.",
        ),
        ErrorKind::TimedOut => failed(&format!("no reply in {} seconds", PATIENCE.as_secs())),
        ErrorKind::FileTooLarge => too_large(format!("GitHub's replies are over {MOST_MIB} MiB")),
        _ => Error::io("run", Path::new("gh"), cause),
    }
}

fn too_large(message: String) -> Error {
    let hint = "Nothing was stored. Import the parts that you need as source lines.";
    Error::new(Code::TooLarge, message, hint)
}

/// With whether GitHub denied access to that one thing.
fn failure(output: &Output) -> (Error, bool) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let lower = stderr.to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    let said = mask::clean(stderr.trim()).text;
    let said = said.lines().next().map_or(output.status.to_string(), |line| shorten(line, 200));
    let error = if says(&["rate limit", "http 429"]) {
        let hint = "Try again later. `gh api rate_limit` shows when the limit ends.";
        Error::new(Code::RateLimited, "GitHub's rate limit was reached", hint)
    } else if says(&["placeholder"]) {
        Error::usage(
            "gh finds no GitHub repository in the project's folder",
            "Give owner/repo#12 or the URL, or run `gh repo set-default` there.",
        )
    } else if output.status.code() == Some(EXIT_NO_LOGIN) || says(&["http 401"]) {
        let hint = "Run `gh auth login` in a terminal, then try again.";
        Error::new(Code::GhLogin, "gh is not logged in to GitHub", hint)
    } else if says(&["http 404", "http 410"]) {
        let hint = "Check the number, and that the account in `gh auth status` can see it.";
        Error::new(Code::NotFound, "GitHub has no such pull request", hint)
    } else if says(&["http 403", "http 451"]) {
        let hint = "Give the account in `gh auth status` access to it, or its token the scope.";
        return (Error::new(Code::GhFailed, format!("GitHub denied access: {said}"), hint), true);
    } else {
        failed(&said)
    };
    (error, false)
}

fn failed(cause: &str) -> Error {
    let hint = "Check the connection and `gh auth status`, then try again.";
    Error::new(Code::GhFailed, format!("gh failed: {cause}"), hint)
}

pub fn unreadable(why: &str) -> Error {
    let message = format!("cannot read GitHub's reply: {why}");
    Error::new(Code::GhFailed, message, "Try again. If that does not help, update gh.")
}

#[test]
fn a_request_that_hangs_fails_like_any_other() {
    let error = unfinished(&ErrorKind::TimedOut.into());
    assert!(error.code == Code::GhFailed && error.message.contains("120 seconds"));
}
