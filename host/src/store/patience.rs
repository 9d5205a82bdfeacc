//! Waiting for the write lock.

use std::time::Duration;

/// How long to wait for another process's write.
#[derive(Clone, Copy)]
pub struct Patience(pub Duration);

impl Patience {
    pub const NORMAL: Self = Self(Duration::from_secs(120));
    /// Within the shortest time that an agent gives a hook.
    pub const HOOK: Self = Self(Duration::from_millis(800));
}
