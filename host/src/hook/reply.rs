//! What the hook writes to standard output.

use std::io::Write;

use super::event::{HookFormat, Kind};
use crate::text::page::Page;

/// All that one run says, since the agents take only one document.
#[derive(Default)]
pub struct Reply {
    pub model: String,
    pub owner: String,
}

impl Reply {
    pub fn send(self, format: HookFormat, kind: Kind) {
        if self.owner.is_empty() && self.model.is_empty() {
            return;
        }
        let mut page = Page::plain();
        page.push(self.owner);
        let reply = (format.reply)(kind, &page.into_text(), &self.model);
        let mut out = std::io::stdout();
        let _ = writeln!(out, "{reply}").and_then(|()| out.flush());
    }
}
