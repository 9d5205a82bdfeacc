//! One run of the program, in a session of its own so that it never finds the tester's terminal.

use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Json;
use super::terminal::Terminal;

/// Only a hang takes this long, even in a debug build on a busy machine.
pub(super) const PATIENCE: Duration = Duration::from_secs(300);

/// Polls until `ready` yields; `None` means that it never did.
pub(super) fn wait_for<T>(mut ready: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if let Some(value) = ready() {
            return Some(value);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    None
}

/// A run that has yet to start.
#[must_use]
pub struct Call {
    command: Command,
    stdin: Vec<u8>,
    prints_to_terminal: bool,
}

impl Call {
    pub(super) fn new(command: Command) -> Self {
        Self { command, stdin: Vec::new(), prints_to_terminal: false }
    }

    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.stdin = bytes.into();
        self
    }

    pub fn cwd(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    /// Joins stdout to the terminal, as in a shell with nothing redirected.
    pub fn printing_to_terminal(self) -> Self {
        Self { prints_to_terminal: true, ..self }
    }

    /// For a test that drives the standard streams itself.
    pub(super) fn into_command(self) -> Command {
        self.command
    }

    /// Runs to the end with no controlling terminal.
    pub fn run(self) -> Output {
        self.start(None).finish(|| {})
    }

    /// Starts with a pseudo-terminal as controlling terminal. The standard streams stay apart.
    pub fn on_terminal(self) -> Terminal {
        Terminal::start(self)
    }

    #[expect(unsafe_code, reason = "std has no safe way to start a child in a new session")]
    pub(super) fn start(mut self, terminal: Option<OwnedFd>) -> Running {
        // Unlike pipes, files never fill up, so output needs no thread to drain it.
        let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
        let (stdin, mut feed) = std::io::pipe().unwrap();
        self.command.stdin(stdin);
        self.command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        if self.prints_to_terminal {
            self.command.stdout(terminal.as_ref().unwrap().try_clone().unwrap());
        }
        let detach = move || {
            rustix::process::setsid()?;
            // Tests that run in a shell's background would pass these on as ignored.
            for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT] {
                // SAFETY: the default action runs no code of ours.
                unsafe { libc::signal(signal, libc::SIG_DFL) };
            }
            if let Some(terminal) = &terminal {
                rustix::process::ioctl_tiocsctty(terminal)?;
            }
            Ok(())
        };
        // SAFETY: between fork and exec, `detach` only makes system calls and takes no lock.
        unsafe { self.command.pre_exec(detach) };
        let child = self.command.spawn().unwrap();
        // The write fails when the program exits without reading, which it is free to do.
        std::thread::spawn(move || feed.write_all(&self.stdin));
        let args = self.command.get_args().take(12).map(OsStr::to_string_lossy);
        Running { args: args.collect::<Vec<_>>().join(" "), child, stdout, stderr }
    }
}

/// A started run. Dropping it ends the process, so a failed test leaves none behind.
pub(super) struct Running {
    args: String,
    child: Child,
    stdout: File,
    stderr: File,
}

impl Running {
    pub(super) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(super) fn exited(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    pub(super) fn finish(&mut self, mut meanwhile: impl FnMut()) -> Output {
        let status = wait_for(|| {
            let status = self.exited();
            meanwhile();
            status
        });
        let output = self.stop();
        assert!(status.is_some(), "the program hung: {output}");
        output
    }

    /// Ends the process if it still runs, and gives what it printed.
    pub(super) fn stop(&mut self) -> Output {
        self.child.kill().unwrap();
        Output {
            args: self.args.clone(),
            status: self.child.wait().unwrap(),
            stdout: contents(&mut self.stdout),
            stderr: contents(&mut self.stderr),
            screen: String::new(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn contents(file: &mut File) -> String {
    let mut text = String::new();
    file.rewind().unwrap();
    file.read_to_string(&mut text).unwrap();
    text
}

pub struct Output {
    args: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    /// What the controlling terminal showed, if there was one.
    pub screen: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.status.code(), Some(code), "{self}");
        self
    }

    /// The one document on stdout.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(document) => document,
            Err(cause) => panic!("stdout is not one JSON document ({cause}): {self}"),
        }
    }

    /// The code of the reported error, which must come with a cause and a next step.
    #[track_caller]
    pub fn error_code(&self) -> String {
        let error = &self.json()["error"];
        assert!(error.is_object(), "no error: {self}");
        assert!(!error["message"].text().is_empty() && !error["hint"].text().is_empty(), "{self}");
        error["code"].text().to_owned()
    }

    /// Whether any stream or the terminal holds `words`, in any letter case.
    pub fn mentions(&self, words: &str) -> bool {
        let words = words.to_lowercase();
        [&self.stdout, &self.stderr, &self.screen].iter().any(|s| s.to_lowercase().contains(&words))
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.mentions(words), "{words:?} is missing: {self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.mentions(words), "{words:?} got out: {self}");
        self
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "`efface {}`, {}", self.args, self.status)?;
        let streams =
            [("stdout", &self.stdout), ("stderr", &self.stderr), ("terminal", &self.screen)];
        streams.iter().try_for_each(|(name, text)| writeln!(f, "--- {name}\n{text:.6000}"))
    }
}
