//! Making the edits, in each format that a file can have.

pub mod bounded;
pub mod compressed;
pub mod format;
pub mod json;
pub mod lock;
pub mod plain;
pub mod source;
pub mod sqlite;
