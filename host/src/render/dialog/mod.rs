//! A forget's preview as the owner is shown it, on a terminal or in a chat's form.

pub mod form;
pub mod lists;
pub mod summary;
pub mod terminal;
