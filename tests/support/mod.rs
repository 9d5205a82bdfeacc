//! The harness: a throwaway machine, ways to run the program in it, and made-up input.

pub mod databases;
pub mod decode;
pub mod doctor;
mod faults;
pub mod folders;
mod git;
pub mod github;
mod json;
pub mod mcp;
pub mod opencode;
pub mod pi;
pub mod planting;
mod process;
pub mod random;
pub mod records;
pub mod rollouts;
mod scan;
pub mod terminal;
pub mod transcripts;
pub mod vectors;
mod words;
mod world;

pub use faults::{SMALL_DISK, setting};
pub use json::{Json, json_lines};
pub use process::{Call, Output};
pub use scan::{copy_folder, files_under, marker, scan};
pub use serde_json::{Value, json};
pub use words::place;
pub use world::{Said, World, program};

/// A made-up password that no masking rule knows, so that it does reach the store.
pub const SECRET: &str = "Zq7vkx4mwp9trhjd";

/// What stands in a source where words were cut from it.
pub const CUT: &str = "[forgotten]";
