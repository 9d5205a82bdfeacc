//! Reading a line from the controlling terminal, where Ctrl-C is an answer and not the end.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::time::Duration;

use rustix::termios::{self, LocalModes, OptionalActions, QueueSelector, SpecialCodeIndex as Code};
use signal_hook::consts::{SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use unicode_width::UnicodeWidthStr;

use super::folders;
use crate::text::page::Page;

/// What to say if Ctrl-C ends the process.
static LAST_WORDS: OnceLock<&str> = OnceLock::new();

/// Whoever waits for a line now. With nobody waiting, Ctrl-C ends the process.
static WAITING: Mutex<Option<Sender<()>>> = Mutex::new(None);

/// What puts the terminal back as it was.
static RESTORE: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

/// The keys that erase a character, a word and the line, and the one that ends the input.
type Keys = [u8; 4];

pub struct Tty(File);

impl Tty {
    pub fn open() -> Option<Self> {
        let terminal = folders::terminal().ok()?;
        // What was typed or pasted before the question showed is no answer to it.
        let _ = termios::tcflush(&terminal, QueueSelector::IFlush);
        Some(Self(terminal))
    }

    pub fn page(&self) -> Page {
        Page::for_output(&self.0)
    }

    /// Shows the page and reads one line. Nothing comes back for Ctrl-C or the end of input.
    pub fn ask(&self, page: Page) -> Option<String> {
        self.ask_editing(page, None)
    }

    /// With `keys`, the terminal is out of line mode, and those of its keys are acted on here.
    fn ask_editing(&self, page: Page, keys: Option<Keys>) -> Option<String> {
        let (sender, receiver) = mpsc::channel();
        catch_interrupts();
        wait_with(Some(sender));
        let answer = (|| {
            (&self.0).write_all(page.into_text().as_bytes()).ok()?;
            // A read that blocked would outlive Ctrl-C, and swallow the next keys.
            rustix::io::ioctl_fionbio(&self.0, true).ok()?;
            let line = read_line(|| next_byte(&self.0, &receiver), keys);
            rustix::io::ioctl_fionbio(&self.0, false).ok().and(line)
        })();
        wait_with(None);
        if answer.is_none() {
            let _ = (&self.0).write_all(b"\n");
        }
        answer
    }

    /// As [`Self::ask`], and then the question and its answer leave the screen.
    pub fn ask_and_wipe(&self, question: &str) -> Option<String> {
        let mut page = self.page();
        // tmux moves a screen that is wiped from its top into its history, so this wipes line by line.
        page.push(question);
        let (columns, answer) = (page.room(0), self.ask(page)?);
        if std::env::var_os("TERM").is_some_and(|term| term != "dumb") {
            let rows = (question.len() + answer.width()).div_ceil(columns);
            let _ = (&self.0).write_all("\x1b[A\x1b[2K".repeat(rows).as_bytes());
        }
        Some(answer)
    }

    /// As [`Self::ask`], without echo. Also says whether more lines were pasted, and discards them
    /// so that they do not reach the shell.
    pub fn ask_hidden(&self, page: Page) -> Option<(String, bool)> {
        let shown = termios::tcgetattr(&self.0).ok()?;
        let mut hidden = shown.clone();
        // In line mode a terminal holds 1,024 bytes on macOS and 4,095 on Linux, and a key is longer.
        hidden.local_modes.remove(LocalModes::ECHO | LocalModes::ICANON);
        (hidden.special_codes[Code::VMIN], hidden.special_codes[Code::VTIME]) = (1, 0);
        let keys = [Code::VERASE, Code::VWERASE, Code::VKILL, Code::VEOF]
            .map(|key| shown.special_codes[key]);
        let terminal = self.0.try_clone().ok()?;
        restore_with(move || _ = termios::tcsetattr(terminal, OptionalActions::Flush, &shown));
        termios::tcsetattr(&self.0, OptionalActions::Now, &hidden).ok()?;
        let answer = self.ask_editing(page, Some(keys)).inspect(|_| _ = (&self.0).write_all(b"\n"));
        let more = rustix::io::ioctl_fionread(&self.0).is_ok_and(|waiting| waiting > 1);
        restore();
        Some((answer?, more))
    }
}

/// Whichever way the process ends, `work` runs first, unless [`restore`] has run it.
pub fn restore_with(work: impl FnOnce() + Send + 'static) {
    catch_interrupts();
    *RESTORE.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(work));
}

pub fn restore() {
    let work = RESTORE.lock().unwrap_or_else(PoisonError::into_inner).take();
    work.into_iter().for_each(|work| work());
}

/// For the work that follows an answer.
pub fn say_if_interrupted(words: &'static str) {
    let _ = LAST_WORDS.set(words);
}

/// Asks again and again, since macOS cannot `poll` a terminal.
fn next_byte(mut terminal: &File, interrupts: &Receiver<()>) -> Option<u8> {
    let (mut byte, mut pause) = ([0], Duration::from_micros(100));
    loop {
        match terminal.read_exact(&mut byte) {
            Ok(()) => return Some(byte[0]),
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
            Err(_) => return None,
        }
        interrupts.recv_timeout(pause).err().filter(|why| *why == RecvTimeoutError::Timeout)?;
        pause = (2 * pause).min(Duration::from_millis(20));
    }
}

/// A line that was not ended with Enter is no answer.
fn read_line(next: impl Fn() -> Option<u8>, keys: Option<Keys>) -> Option<String> {
    let mut line = Vec::<u8>::new();
    loop {
        let byte = next()?;
        let before_last =
            |is_start: fn(&u8) -> bool| line.trim_ascii_end().iter().rposition(is_start);
        match (byte, keys.and_then(|keys| keys.iter().position(|key| *key == byte))) {
            (b'\n' | b'\r', _) => return Some(String::from_utf8_lossy(&line).into_owned()),
            (byte, None) => line.push(byte),
            // A character's further bytes begin with the bits 10.
            (_, Some(0)) => while line.pop().is_some_and(|byte| byte >> 6 == 0b10) {},
            (_, Some(1)) => line.truncate(before_last(|byte| *byte == b' ').map_or(0, |at| at + 1)),
            (_, Some(2)) => line.clear(),
            (_, Some(_)) => return None,
        }
    }
}

fn wait_with(sender: Option<Sender<()>>) {
    *WAITING.lock().unwrap_or_else(PoisonError::into_inner) = sender;
}

fn catch_interrupts() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        // Without the handler, Ctrl-C ends the process, which removes nothing either.
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGQUIT]) else { return };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                match WAITING
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .take_if(|_| signal == SIGINT)
                {
                    Some(waiting) => _ = waiting.send(()),
                    None => {
                        restore();
                        if let Some(words) = LAST_WORDS.get() {
                            let _ = writeln!(std::io::stderr(), "\n{words}");
                        }
                        let _ = signal_hook::low_level::emulate_default_handler(signal);
                    }
                }
            }
        });
    });
}
