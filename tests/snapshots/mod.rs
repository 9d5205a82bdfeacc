//! The program's output, word for word. `expected/` holds it as logs of commands and replies.

mod commands;
mod forget;
mod mcp;
mod recorder;
mod scenes;
