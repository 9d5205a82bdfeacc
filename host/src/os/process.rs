//! Running another program for its output, within bounds of time and memory.

use std::io::{self, ErrorKind, Read};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

/// Only the start of a complaint is ever shown.
const MOST_STDERR: u64 = 64 << 10;

pub fn is_alive(pid: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let pid = Some(pid).filter(|pid| *pid > 0).and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

/// Ends a program that outlasts `patience` or prints over `most_bytes`, and then fails with
/// [`ErrorKind::TimedOut`] or [`ErrorKind::FileTooLarge`].
pub fn output(command: &mut Command, patience: Duration, most_bytes: usize) -> io::Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    collect(&mut child, Instant::now() + patience, most_bytes).inspect_err(|_| {
        let _ = child.kill();
        let _ = child.wait();
    })
}

fn collect(child: &mut Child, deadline: Instant, most_bytes: usize) -> io::Result<Output> {
    let (stdout, mut stderr) =
        child.stdout.take().zip(child.stderr.take()).ok_or(ErrorKind::BrokenPipe)?;
    let stdout = meanwhile(move || start_of(stdout, most_bytes as u64 + 1));
    let stderr = meanwhile(move || {
        let start = start_of(&mut stderr, MOST_STDERR)?;
        io::copy(&mut stderr, &mut io::sink()).map(|_| start)
    });
    let left = || deadline.saturating_duration_since(Instant::now());
    let stdout = stdout.recv_timeout(left()).or(Err(ErrorKind::TimedOut))??;
    if stdout.len() > most_bytes {
        return Err(ErrorKind::FileTooLarge.into());
    }
    let stderr = stderr.recv_timeout(left()).or(Err(ErrorKind::TimedOut))??;
    loop {
        match child.try_wait()? {
            Some(status) => return Ok(Output { status, stdout, stderr }),
            None if left().is_zero() => return Err(ErrorKind::TimedOut.into()),
            None => thread::sleep(Duration::from_millis(1)),
        }
    }
}

/// The thread is never joined, since a child of the program can keep a pipe open.
fn meanwhile<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || drop(sender.send(work())));
    receiver
}

fn start_of(input: impl Read, bytes: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    input.take(bytes).read_to_end(&mut start).map(|_| start)
}

#[cfg(test)]
mod tests {
    use super::*;

    const AMPLE: Duration = Duration::from_secs(300);

    fn shell(script: &str, patience: Duration) -> Result<Output, ErrorKind> {
        output(Command::new("sh").args(["-c", script]), patience, 4).map_err(|cause| cause.kind())
    }

    #[test]
    fn a_program_that_hangs_is_ended_with_its_streams_open_or_closed() {
        for script in ["exec sleep 600", "exec sleep 600 >&- 2>&-"] {
            assert_eq!(shell(script, Duration::from_millis(100)), Err(ErrorKind::TimedOut));
        }
    }

    #[test]
    fn too_much_output_fails_and_a_long_complaint_is_cut() {
        assert_eq!(shell("printf plums", AMPLE), Err(ErrorKind::FileTooLarge));
        let output = shell("head -c 1000000 /dev/zero >&2; printf figs; exit 3", AMPLE).unwrap();
        assert_eq!((output.status.code(), &*output.stdout), (Some(3), &b"figs"[..]));
        assert_eq!(output.stderr.len() as u64, MOST_STDERR);
    }
}
