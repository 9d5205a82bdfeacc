//! Black-box tests of the built program, one module a topic.

#![cfg(test)]
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "tests plant and inspect files by path"
)]

mod cli;
mod conformance;
mod erase;
mod guard;
mod hook;
mod ingest;
mod install;
mod kills;
mod layers;
mod mcp;
mod ops;
mod os;
mod pi;
mod projects;
mod races;
mod recall;
mod released;
mod simulation;
mod snapshots;
mod store;
mod support;
