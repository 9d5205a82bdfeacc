//! `efface statusline`. It exits 0 whatever happens, since an agent shows nothing of one that fails.

use std::io::{self, IsTerminal};
use std::panic::catch_unwind;
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::output::Output;
use crate::model::error::Code;
use crate::ops::statusline::{self, Line, Session, State};
use crate::os::folders;
use crate::text::decode;

const MOST_BYTES: usize = 1 << 20;
/// A caller with nothing to say may leave its pipe open.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn run(home: Option<&Path>, project: Option<&str>, output: Output) -> u8 {
    match catch_unwind(|| statusline::line(home, project, &session().unwrap_or_default())) {
        Ok(line) => output.print(&line).unwrap_or(0),
        Err(_) => fault(Code::Internal, output),
    }
}

pub fn fault(code: Code, output: Output) -> u8 {
    output.print(&Line { state: State::Fault(code), guard: None }).unwrap_or(0)
}

fn session() -> Option<Session> {
    if io::stdin().is_terminal() {
        return None;
    }
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || drop(sender.send(folders::read_named(Path::new("-"), MOST_BYTES))));
    let bytes = receiver.recv_timeout(PATIENCE).ok()?.ok()?;
    serde_json::from_str(&decode::text(&bytes).ok()?).ok()
}
