//! Text in memory: finding, masking, directives, JSON, and laying it out. Nothing here opens a file.

pub mod blobs;
pub mod decode;
pub mod directive;
pub mod filler;
pub mod finder;
pub mod json;
pub mod mask;
pub mod offsets;
pub mod page;
pub mod ranges;
pub mod settings;
pub mod terms;
pub mod wordlike;
