//! What the hook writes to standard output.

use std::io::Write;

use serde_json::Value;

use super::event::{HookFormat, Kind};
use crate::text::page::Page;

/// All that one run says, since the agents take only one document.
#[derive(Default)]
pub struct Reply {
    pub model: String,
    pub owner: String,
    /// The guard's.
    pub decision: Option<Value>,
}

impl Reply {
    /// Adds a line for the owner.
    pub fn tell(&mut self, line: &str) {
        self.owner = format!("{}\n{line}", self.owner).trim().to_owned();
    }

    pub fn send(self, format: HookFormat, kind: Kind) {
        let mut page = Page::plain();
        page.push(self.owner);
        let (owner, model) = (page.into_text(), self.model);
        let said =
            (!owner.is_empty() || !model.is_empty()).then(|| (format.reply)(kind, &owner, &model));
        let parts = said.into_iter().chain(self.decision).filter_map(|part| match part {
            Value::Object(members) => Some(members),
            _ => None,
        });
        let reply = Value::Object(parts.flatten().collect());
        if reply == serde_json::json!({}) {
            return;
        }
        let mut out = std::io::stdout();
        let _ = writeln!(out, "{reply}").and_then(|()| out.flush());
    }
}
