//! The operations. Every entry point parses a request, calls one of these and prints the result.

pub mod brief;
pub mod capture;
pub mod component;
mod context;
pub mod directive;
pub mod doctor;
pub mod excerpt;
pub mod exclude;
pub mod export;
pub mod forget;
pub mod harvest;
pub mod import;
mod intake;
mod judging;
pub mod leaks;
pub mod list;
pub mod log;
pub mod memory;
mod owners;
pub mod places;
pub mod private;
pub mod read;
pub mod record;
pub mod restore;
pub mod search;
mod settings;
pub mod setup;
pub mod setup_all;
pub mod status;
pub mod statusline;
pub mod survey;
pub mod texts;
pub mod verify;
mod write_guard;

pub use context::Context;
pub use intake::Counts;
