//! Refusing an export for one of its lines.

use crate::model::error::{Code, Error};

pub(super) fn bad_line(line: u64, why: impl std::fmt::Display) -> Error {
    let hint = "Nothing in this export was imported. Mend that line, or export again.";
    Error::input(format!("line {line}: {why}"), hint)
}

pub(super) fn large_line(line: u64, error: Error) -> Error {
    Error { code: Code::TooLarge, ..bad_line(line, error) }
}
