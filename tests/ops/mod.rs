//! Each operation, through the built program.

mod amendments;
mod doctor;
mod exclude;
mod export;
mod forget;
pub mod judge;
mod leaks;
mod memories;
mod memory_writes;
mod records;
mod search;
mod verify;
