//! The one error type of every entry point: a kind, a cause and the next step.
//!
//! A message names refs, places and counts. It never quotes stored text or the owner's input,
//! since either may be the very thing to forget.

use std::fmt;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The stable name of a failure: `error.code` in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Usage,
    BadInput,
    TooLarge,
    Conflict,
    NotFound,
    MemoryNotFound,
    VersionConflict,
    IdempotencyConflict,
    NotConfirmed,
    /// A write inside a private window. Entry points report it as a success that kept nothing.
    NotKept,
    Excluded,
    Io,
    StoreBusy,
    StoreDamaged,
    StoreNewer,
    StoreReadOnly,
    DiskFull,
    GhMissing,
    GhLogin,
    GhFailed,
    RateLimited,
    /// The component failed or broke a rule of the sandbox.
    Guest,
    Internal,
}

impl Code {
    pub fn exit(self) -> u8 {
        match self {
            Self::NotFound | Self::MemoryNotFound => 1,
            Self::NotConfirmed => 3,
            _ => 2,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// What to do next.
    pub hint: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into() }
    }

    pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Code::Usage, message, hint)
    }

    pub fn input(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Code::BadInput, message, hint)
    }

    /// A fault of efface itself.
    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, cause.to_string(), "This is a fault in efface. Please report it.")
    }

    /// `action` completes "cannot ...", as in `Error::io("read", path, &cause)`.
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        use io::ErrorKind as Kind;
        let (code, hint) = match cause.kind() {
            Kind::NotFound => (Code::Io, "Check the path."),
            Kind::PermissionDenied | Kind::ReadOnlyFilesystem => {
                (Code::Io, "Check the permissions of the file and of its folder.")
            }
            Kind::StorageFull | Kind::QuotaExceeded => {
                (Code::DiskFull, "Free some disk space and run this again.")
            }
            _ => (Code::Io, "Check the file and run this again."),
        };
        Self::new(code, format!("cannot {action} {}: {cause}", path.display()), hint)
    }

    /// Says where the failure happened, in front of the message.
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// serde's complaint without the string that it quotes, which has not been through the mask.
pub fn unquoted(cause: &serde_json::Error) -> String {
    let message = cause.to_string();
    match (message.find(" \""), message.rfind('"')) {
        (Some(start), Some(end)) => format!("{}{}", &message[..start], &message[end + 1..]),
        _ => message,
    }
}
