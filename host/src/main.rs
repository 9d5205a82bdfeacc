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
mod show;

// One operation serves all entry points.
mod ops;

// Mechanisms.
mod cleaner;
mod decode;
mod dialog;
mod directive;
mod fail_point;
mod finder;
mod folders;
mod git;
mod github;
mod mask;
mod overwrite;
mod page;
mod program;
mod sandbox;
mod setup;
mod store;
mod sweep;
mod transcript;
mod tty;
mod veil;
mod words;

// The plain model.
mod error;
mod limit;
mod model;

#[cfg(test)]
mod mutate;

fn main() -> std::process::ExitCode {
    cli::run().into()
}
