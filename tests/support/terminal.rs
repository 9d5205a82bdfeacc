//! The owner at a terminal: waits for the dialog and types.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::sync::LazyLock;
use std::thread::JoinHandle;
use std::time::Duration;

use regex::bytes::Regex;
use rustix::io::{FdFlags, fcntl_setfd, ioctl_fionbio};
use rustix::termios::{LocalModes, tcgetattr};

use super::process::{Call, Output, Running, wait_for};

static PROMPT: LazyLock<Regex> = LazyLock::new(|| Regex::new("Type ([0-9]+) to forget: ").unwrap());

pub struct Terminal {
    program: Running,
    screen: Screen,
    /// How far into the screen the prompts have been answered.
    answered: usize,
    /// Held open, because a terminal that nobody has open reads as hung up.
    device: OwnedFd,
}

struct Screen {
    master: File,
    shown: Vec<u8>,
}

impl Screen {
    fn refresh(&mut self) {
        if let Err(cause) = self.master.read_to_end(&mut self.shown) {
            assert_eq!(cause.kind(), ErrorKind::WouldBlock);
        }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.shown).replace("\r\n", "\n")
    }
}

impl Terminal {
    pub(super) fn start(call: Call) -> Self {
        let pty = nix::pty::openpty(None, None).unwrap();
        for end in [&pty.master, &pty.slave] {
            fcntl_setfd(end, FdFlags::CLOEXEC).unwrap();
        }
        ioctl_fionbio(&pty.master, true).unwrap();
        Self {
            program: call.start(Some(pty.slave.try_clone().unwrap())),
            screen: Screen { master: pty.master.into(), shown: Vec::new() },
            answered: 0,
            device: pty.slave,
        }
    }

    /// Waits until the dialog asks, and gives the number that it asks for. The dialog stays open
    /// until something is typed, so the test may do other things meanwhile.
    #[track_caller]
    pub fn prompt(&mut self) -> usize {
        let number = wait_for(|| {
            let exited = self.program.exited().is_some();
            self.screen.refresh();
            let number = PROMPT
                .captures_at(&self.screen.shown, self.answered)
                .map(|found| String::from_utf8_lossy(&found[1]).parse().unwrap());
            (exited || number.is_some()).then_some(number)
        });
        let Some(number) = number.flatten() else {
            panic!("no dialog: {}{}", self.program.stop(), self.screen.text())
        };
        number
    }

    /// Waits until the terminal shows a question that has not been answered yet.
    #[track_caller]
    pub fn wait_until_shown(&mut self, question: &str) {
        let shown = wait_for(|| {
            let exited = self.program.exited().is_some();
            self.screen.refresh();
            let unanswered = &self.screen.shown[self.answered..];
            let shown = memchr::memmem::find(unanswered, question.as_bytes()).is_some();
            (exited || shown).then_some(shown)
        });
        assert!(shown == Some(true), "no {question:?}: {}{}", self.program.stop(), self.screen());
    }

    /// Waits for a question other than the dialog's, and presses `keys`.
    #[track_caller]
    pub fn answer(mut self, question: &str, keys: &str) -> Self {
        self.wait_until_shown(question);
        self.answered = self.screen.shown.len();
        self.screen.master.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn type_words(self, words: &str) -> Self {
        self.answer("The words (hidden): ", &format!("{words}\n"))
    }

    /// Whether the terminal would show what is typed.
    pub fn echoes(&self) -> bool {
        tcgetattr(&self.device).unwrap().local_modes.contains(LocalModes::ECHO)
    }

    /// Gives the program's peak memory in bytes once it has ended. Only Linux tells.
    pub fn watch_memory(&self) -> JoinHandle<usize> {
        let status = format!("/proc/{}/status", self.program.id());
        let kilobytes = move || {
            let status = std::fs::read_to_string(&status).ok()?;
            status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<usize>().ok()
        };
        std::thread::spawn(move || {
            let mut peak = 0;
            while let Some(kilobytes) = kilobytes() {
                peak = kilobytes << 10;
                std::thread::sleep(Duration::from_millis(2));
            }
            peak
        })
    }

    /// What the terminal has shown so far.
    pub fn screen(&self) -> String {
        self.screen.text()
    }

    /// Waits for the dialog and presses `keys`. Enter is `\n`, Ctrl-C `\x03` and Ctrl-D `\x04`.
    #[track_caller]
    pub fn press(mut self, keys: &str) -> Self {
        self.prompt();
        self.answered = self.screen.shown.len();
        self.screen.master.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Types the number that the dialog asks for.
    #[track_caller]
    pub fn agree(mut self) -> Self {
        let number = self.prompt();
        self.press(&format!("{number}\n"))
    }

    /// Agrees, and waits for the end.
    #[track_caller]
    pub fn confirm(self) -> Output {
        self.agree().finish()
    }

    pub fn kill_after(self, delay: Duration) -> Output {
        std::thread::sleep(delay);
        let output = self.kill();
        println!("after {delay:?}: {}", output.status);
        output
    }

    /// Sends SIGKILL, unless the program has ended.
    pub fn kill(mut self) -> Output {
        self.program.stop()
    }

    pub fn finish(mut self) -> Output {
        self.wait()
    }

    /// Waits for the end, and keeps the terminal open.
    pub fn wait(&mut self) -> Output {
        let mut output = self.program.finish(|| self.screen.refresh());
        output.screen = self.screen.text();
        output
    }
}
