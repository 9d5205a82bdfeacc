//! The command line: its help, its output and its limits.

mod browsing;
mod component;
mod demo;
pub mod help;
mod limits;
mod manual;
mod output;
mod picture;
mod saved_files;
mod statusline;
