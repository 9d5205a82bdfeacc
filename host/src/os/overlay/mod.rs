//! The overlay of a private run: mounts under which a process tree reads folders as they are, and writes to memory.
//!
//! A folder gets an overlayfs mount. That cannot cover one file, a pattern or a missing folder, so
//! the folder around those gets a screen: a folder in memory with the other entries bound into it.

#[cfg(target_os = "linux")]
mod child;
#[cfg(target_os = "linux")]
mod mount;
mod mountinfo;
mod plan;
#[cfg(target_os = "linux")]
mod screen;

#[cfg(not(target_os = "linux"))]
pub use elsewhere::Overlay;
#[cfg(target_os = "linux")]
pub use mount::Overlay;
pub use mountinfo::{is_inside, touches};
pub use plan::Plan;

/// What became of the writes.
#[derive(Default)]
pub struct Outcome {
    /// Each place with new or changed files, and their number.
    pub discarded: Vec<(std::path::PathBuf, usize)>,
    pub warnings: Vec<String>,
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::ffi::{OsStr, OsString};
    use std::process::ExitStatus;

    use super::{Outcome, Plan};
    use crate::model::error::{Error, Result};

    pub enum Overlay {}

    impl Overlay {
        pub fn mount(_: &Plan) -> Result<Self> {
            Err(Error::usage(
                "`private run` is unavailable here: it needs Linux's mount namespaces",
                "Use `efface private start`, which keeps a session out of the store.",
            ))
        }

        pub fn run(&self, _: &OsStr, _: &[OsString]) -> Result<ExitStatus> {
            match *self {}
        }

        pub fn unmount(self, _: &Plan) -> Outcome {
            match self {}
        }
    }
}
