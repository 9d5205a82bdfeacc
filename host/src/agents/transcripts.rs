//! How an agent's sessions are read.

pub trait Transcripts {}
