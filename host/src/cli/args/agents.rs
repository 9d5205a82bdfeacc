//! The agents' names, for arguments and help.

use crate::agents::{ALL, Agent};

pub fn names() -> Vec<&'static str> {
    ALL.iter().map(|agent| agent.name()).collect()
}

/// All of them, as their makers spell them.
pub fn titles() -> String {
    listed(&Vec::from_iter(ALL.iter().map(|agent| agent.title())), "and")
}

pub fn choice() -> String {
    listed(&names(), "or")
}

pub fn parse(name: &str) -> Result<&'static dyn Agent, String> {
    let found = ALL.iter().copied().find(|agent| agent.name().eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| format!("expected one of: {}", names().join(", ")))
}

fn listed(items: &[&str], conjunction: &str) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => {
            format!("{} {conjunction} {last}", others.join(", "))
        }
        _ => items.concat(),
    }
}
