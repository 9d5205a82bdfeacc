//! The guard, which stops secrets before they reach the model. It erases nothing.

pub mod kept_out;
pub mod look;
pub mod state;
pub mod switch;
pub mod watch;
pub mod writes;
