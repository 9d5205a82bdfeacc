//! The operating system: paths, the terminal, other programs, and overlay mounts.

pub mod fail_point;
pub mod folders;
pub mod overlay;
pub mod process;
pub mod terminal;
