//! Reading what was said.

mod excerpt;
mod harvest;
mod import;
mod public_transcripts;
mod speech;
mod threads;
mod transcripts;
