//! `private run`. Standard output is the command's, so all that efface says goes to stderr.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use rustix::process::{Resource, Rlimit, setrlimit};

use super::args::{Global, PrivateRun};
use super::output::warn;
use crate::model::error::Result;
use crate::ops::private::run::{self, Notice, Request};
use crate::os::folders::known;
use crate::text::page::counted;

pub fn run(global: &Global, PrivateRun { cover, command }: &PrivateRun) -> Result<u8> {
    let store_home = &known::store_home(global.home.as_deref())?;
    run::run(&Request { store_home, cover, command }, tell).map(pass_on)
}

fn tell(notice: Notice) {
    match notice {
        Notice::Covering(plan) => {
            warn("Private run. Writes to these places stay in memory, and vanish at the end:");
            plan.paths().for_each(|path| warn(&format!("  {}", path.display())));
            for folder in plan.screens() {
                warn(&format!(
                    "  {}: only the agents' entries and those above; other new ones are saved at the end",
                    folder.display()
                ));
            }
        }
        Notice::Discarded([]) => {
            warn("Private run ended. No file was written to the covered places.")
        }
        Notice::Discarded(places) => {
            warn("Private run ended. Discarded:");
            for (path, files) in places {
                warn(&format!("  {}: {}", path.display(), counted(*files, "file")));
            }
        }
        Notice::Warning(warning) => warn(&format!("warning: {warning}")),
    }
}

/// Ends as the command did. A shell stops a script only if its child really died of the signal.
fn pass_on(status: ExitStatus) -> u8 {
    if let Some(signal) = status.signal() {
        // If either fails, the shells' number for that death is the next best thing.
        let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    code.and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX)
}
