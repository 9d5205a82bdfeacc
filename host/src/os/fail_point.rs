//! Named points at which a test can have the process killed. A release build has none.

/// Kills this process if `EFFACE_KILL_AT` is `point`, or `point:N` and this is the Nth time here.
/// Dying is all that it can do, so it is no way around a dialog.
#[cfg(debug_assertions)]
pub fn reach(point: &str) {
    use std::sync::LazyLock;
    use std::sync::atomic::{AtomicU32, Ordering};

    use rustix::process::{Signal, getpid, kill_process};

    static CHOSEN: LazyLock<String> =
        LazyLock::new(|| std::env::var("EFFACE_KILL_AT").unwrap_or_default());
    static PASSED: AtomicU32 = AtomicU32::new(0);

    let (name, time) = CHOSEN.split_once(':').unwrap_or((&CHOSEN, "1"));
    if name == point && time.parse() == Ok(PASSED.fetch_add(1, Ordering::Relaxed) + 1) {
        let _ = kill_process(getpid(), Signal::KILL);
    }
}

#[cfg(not(debug_assertions))]
pub fn reach(_point: &str) {}
