//! The error for a guest that breaks the contract.

use std::fmt::Display;

use crate::model::error::{Code, Error};

/// `deed` completes "the component ...".
pub(super) fn fault(deed: impl Display) -> Error {
    Error::new(
        Code::Guest,
        format!("the component {deed}"),
        "Nothing was changed. This is a fault in efface. Please report it.",
    )
}
