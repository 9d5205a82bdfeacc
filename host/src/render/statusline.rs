//! The line for an agent's status line.

use super::Show;
use crate::model::error::Code;
use crate::ops::statusline::State;
use crate::text::page::Page;

impl Show for State {
    fn show(&self, page: &mut Page) {
        // Only a session that is being stored gets the word "capturing", so that a glance is enough.
        let (state, is_fault) = match self {
            Self::Capturing => ("capturing", false),
            Self::OffTheRecord => ("off the record", false),
            Self::WindowOpen => ("a session of this project is private", false),
            Self::Excluded => ("this project is excluded", false),
            Self::NoHook => ("no hook is running", true),
            Self::Behind => ("the hook is behind", true),
            Self::Fault(Code::StoreBusy) => ("the store is busy", true),
            Self::Fault(Code::StoreDamaged) => ("the store is damaged", true),
            Self::Fault(Code::StoreNewer) => ("the store is too new", true),
            Self::Fault(Code::StoreReadOnly) => ("the store is read-only", true),
            Self::Fault(Code::DiskFull) => ("the disk is full", true),
            Self::Fault(Code::Usage) => ("bad arguments", true),
            Self::Fault(_) => ("capture failed", true),
        };
        match is_fault {
            true => page.line(format!("efface: fault: {state}; run efface doctor")),
            false => page.line(format!("efface: {state}")),
        }
    }
}
