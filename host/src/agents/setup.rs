//! How efface is set up in an agent, and how its hooks speak.

pub trait Setup {}
