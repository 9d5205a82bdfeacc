//! Why a file could not be read or changed, with what the owner can do about it.

use std::io::{self, ErrorKind};

pub const CHANGED: &str =
    "another program changed it meanwhile: quit that program and run this again";

/// A failure whose message already has a reason and a remedy.
#[derive(Debug)]
struct Refusal(String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

pub fn refusal(message: impl Into<String>) -> io::Error {
    io::Error::other(Refusal(message.into()))
}

pub fn unreadable(cause: &io::Error) -> String {
    explain("cannot be read", cause)
}

pub fn unchangeable(cause: &io::Error) -> String {
    explain("cannot be changed", cause)
}

fn explain(what: &str, cause: &io::Error) -> String {
    if cause.get_ref().is_some_and(|inner| inner.is::<Refusal>()) {
        return cause.to_string();
    }
    let remedy = match cause.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "check its permissions and its folder's, and run this again"
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            "free some disk space and run this again"
        }
        _ => "repair or delete it, and run this again",
    };
    format!("it {what} ({cause}): {remedy}")
}
