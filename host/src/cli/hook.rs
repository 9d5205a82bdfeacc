//! The arguments of `efface hook`.

use std::path::Path;

use clap::Parser;

use super::args::{Global, Hook};
use crate::hook::Role;

/// This command alone, whose parser is built in a fraction of the time that the whole one takes.
#[derive(Parser)]
pub struct Line {
    #[command(flatten)]
    pub global: Global,
    #[command(flatten)]
    pub hook: Hook,
}

pub fn run(home: Option<&Path>, hook: &Hook) -> u8 {
    let role = match hook {
        Hook { guard: true, .. } => Role::Guard,
        Hook { plugin: true, .. } => Role::Plugin,
        _ => Role::Capture,
    };
    crate::hook::run(home, hook.agent, role)
}
