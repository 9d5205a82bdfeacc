//! Reading what was said.

mod excerpt;
mod harvest;
mod import;
mod opencode;
mod public_transcripts;
mod speech;
mod threads;
mod transcripts;
