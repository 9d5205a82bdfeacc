//! The command under an overlay: what it inherits, and the signals that are meant for it.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

use cap_std::fs::PermissionsExt;
use rustix::process::{Pid, Signal, kill_process, set_parent_process_death_signal};
use signal_hook::consts::{
    SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH,
};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::Plan;
use crate::model::error::{Error, Result};
use crate::os::folders::{self, Folder};

const PASSED_ON: [i32; 8] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH];

/// A descriptor that was opened before the mounts reaches beneath them.
pub(super) fn check_descriptors(plan: &Plan) -> Result<()> {
    let path = Path::new("/proc/self/fd");
    let fail = |cause| Error::io("read", path, &cause);
    let table = Folder::grant(path).map_err(fail)?.dir;
    for entry in table.entries().map_err(fail)? {
        let number = entry.map_err(fail)?.file_name();
        let target = table.read_link_contents(&number).map_err(fail)?;
        // The link's own mode tells how the descriptor was opened.
        let mode = table.symlink_metadata(&number).map_err(fail)?.permissions().mode();
        let can_write = mode & 0o200 != 0 || folders::is_folder(&target);
        if can_write && plan.covers(&target) {
            return Err(Error::usage(
                format!(
                    "descriptor {} is open on {}, and would write there for real",
                    number.display(),
                    target.display()
                ),
                "Close it, or redirect inside the command, as in `-- sh -c 'COMMAND > FILE'`.",
            ));
        }
    }
    Ok(())
}

#[expect(unsafe_code, reason = "std has no safe way to tie a child's life to its parent's")]
pub(super) fn run(program: &OsStr, arguments: &[OsString]) -> io::Result<ExitStatus> {
    // A handler would undo, for the command too, what `nohup` or a shell has set to be ignored.
    let ignored = ignored_signals().unwrap_or(0);
    let caught = PASSED_ON.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(caught.chain([SIGCHLD]))?;
    let mut command = Command::new(program);
    let follow_parent = || Ok(set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: between fork and exec, the closure makes one system call and takes no lock.
    unsafe { command.args(arguments).pre_exec(follow_parent) };
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        for caught in signals.wait() {
            // The terminal's keys reach the command directly, and a second Ctrl-C quits an agent.
            // A hang-up may go to the session's leader alone.
            let is_for_us_alone = caught.si_code <= 0 || caught.si_signo == SIGHUP;
            if let Some(signal) =
                Signal::from_named_raw(caught.si_signo).filter(|_| is_for_us_alone)
            {
                // If it has just ended, the next turn finds that out.
                let _ = kill_process(Pid::from_child(&child), signal);
            }
        }
    }
}

fn ignored_signals() -> Option<u64> {
    let status =
        io::read_to_string(folders::open_named(Path::new("/proc/self/status")).ok()?).ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}
