//! Reading what was said: transcripts, source lines, GitHub and git.

pub mod containers;
pub mod git;
pub mod github;
pub mod transcript;
