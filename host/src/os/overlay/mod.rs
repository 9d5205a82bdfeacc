//! The veil: mounts under which a process tree reads folders as they are, and writes to memory.
//!
//! A folder gets an overlay. An overlay cannot cover one file, a pattern or a missing folder, so
//! the folder around those gets a screen: a folder in memory with the other entries bound into it.

#[cfg(target_os = "linux")]
mod child;
#[cfg(target_os = "linux")]
mod draw;
mod mounts;
mod plan;
#[cfg(target_os = "linux")]
mod screen;

#[cfg(target_os = "linux")]
pub use draw::Veil;
#[cfg(not(target_os = "linux"))]
pub use elsewhere::Veil;
pub use mounts::{is_inside, touches};
pub use plan::Plan;

/// What became of the writes.
#[derive(Default)]
pub struct Lifted {
    /// Each place with new or changed files, and their number.
    pub discarded: Vec<(std::path::PathBuf, usize)>,
    pub warnings: Vec<String>,
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::ffi::{OsStr, OsString};
    use std::process::ExitStatus;

    use crate::model::error::{Error, Result};
    use crate::{Lifted, Plan};

    pub enum Veil {}

    impl Veil {
        pub fn draw(_: &Plan) -> Result<Self> {
            Err(Error::usage(
                "`private run` is unavailable here: it needs Linux's mount namespaces",
                "Use `efface private start`, which keeps a session out of the store.",
            ))
        }

        pub fn run(&self, _: &OsStr, _: &[OsString]) -> Result<ExitStatus> {
            match *self {}
        }

        pub fn lift(self, _: &Plan) -> Lifted {
            match self {}
        }
    }
}
