//! Black-box tests of the built program, one module a topic.

#![cfg(test)]
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "tests plant and inspect files by path"
)]

mod after_a_sweep;
mod amendments;
mod browsing;
mod bulk;
mod cleaner;
mod cleaner_bounds;
mod cleaner_copies;
mod component;
mod cuts;
mod demo;
mod dialog;
mod dialog_layout;
mod directives;
mod doctor;
mod erasing_records;
mod erasure;
mod excerpt;
mod exclude;
mod export;
mod forget;
mod forget_text;
mod harvest;
mod help;
mod hook;
mod import;
mod judge;
mod kills;
mod layers;
mod leaks;
mod limits;
mod manual;
mod mcp;
mod memories;
mod memory_writes;
mod output;
mod own_copies;
mod private_run;
mod private_windows;
mod public_transcripts;
mod races;
mod records;
mod released;
mod saved_files;
mod search;
mod secrecy;
mod session_start;
mod setup;
mod setup_upgrades;
mod simulation;
mod speech;
mod statusline;
mod store;
mod support;
mod sweep;
mod sweep_bounds;
mod sweep_codex_log;
mod sweep_codex_server;
mod sweep_databases;
mod sweep_sessions;
mod threads;
mod transcripts;
mod verify;
