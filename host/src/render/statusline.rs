//! The line for an agent's status line.

use super::Show;
use crate::model::error::Code;
use crate::ops::statusline::{Line, State};
use crate::text::page::{Page, counted};

impl Show for Line {
    fn show(&self, page: &mut Page) {
        // Only a session that is being stored gets the word "capturing", so that a glance is enough.
        let (state, is_fault) = match self.state {
            State::Capturing => ("capturing", false),
            State::OffTheRecord => ("off the record", false),
            State::WindowOpen => ("a session of this project is private", false),
            State::Excluded => ("this project is excluded", false),
            State::NoHook => ("no hook is running", true),
            State::Behind => ("the hook is behind", true),
            State::Fault(Code::StoreBusy) => ("the store is busy", true),
            State::Fault(Code::StoreDamaged) => ("the store is damaged", true),
            State::Fault(Code::StoreNewer) => ("the store is too new", true),
            State::Fault(Code::StoreReadOnly) => ("the store is read-only", true),
            State::Fault(Code::DiskFull) => ("the disk is full", true),
            State::Fault(Code::Usage) => ("bad arguments", true),
            State::Fault(_) => ("capture failed", true),
        };
        let guard = self.guard.map_or(String::new(), |tally| match tally.acts() {
            0 => "; guard on".to_owned(),
            acts => format!("; guard on, acted {}", counted(acts, "time")),
        });
        match is_fault {
            true => page.line(format!("efface: fault: {state}; run efface doctor{guard}")),
            false => page.line(format!("efface: {state}{guard}")),
        }
    }
}
