//! Where an agent keeps its files, and what each is for.

pub trait Files {}
