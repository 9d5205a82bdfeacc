//! Erasing from other programs' files.

mod by_identity;
mod by_text;
mod codex_log;
mod codex_server;
mod disguises;
mod other_programs;
mod own_copies;
mod pieces;
mod settings;
