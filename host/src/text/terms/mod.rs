//! Text as words: what the index holds, what a query asks for, and what counts as a repeat.

mod echo;
#[cfg(test)]
mod fuzz;
mod phrase;
mod query;
mod split;
mod stem;

pub use echo::{Echo, Probes, Reach};
pub use phrase::Phrase;
pub use query::{Query, is_stop_word};
pub use split::{index_terms, phrase, tokenizer_version};
pub use stem::stems;
