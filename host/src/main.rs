//! efface: local memory for coding agents that can really forget.
//!
//! Imports point one way, down this list: `docs/architecture.md` has the reasons.

#![cfg_attr(
    test,
    allow(
        clippy::disallowed_methods,
        clippy::disallowed_types,
        reason = "tests plant and inspect files by path"
    )
)]

// Entry points parse and print.
mod cli;
mod hook;
mod mcp;
mod render;
mod ui;

// One operation serves all entry points.
mod ops;

// Mechanisms.
mod erase;

mod ingest;
mod install;
mod meaning;
mod sandbox;
mod store;

// All that is particular to one agent.
mod agents;

// The operating system, text, and plain values.
mod os;

mod text;

mod model;

fn main() -> std::process::ExitCode {
    cli::run().into()
}
