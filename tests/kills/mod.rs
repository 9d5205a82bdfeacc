//! Killing the program in mid-work, at named points and at random moments, and filling its disk.

mod forget;
mod import;
mod restore;
mod sweep;

use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use crate::support::random::Random;
use crate::support::{Call, Json, Output, Value, setting};

const KEPT: &str = "Prune in March.";

#[track_caller]
fn assert_killed(output: &Output) {
    assert_eq!(output.status.signal(), Some(libc::SIGKILL), "{output}");
}

fn at(point: &str, call: Call) -> Call {
    println!("killing at {point}");
    call.env("EFFACE_KILL_AT", point)
}

/// Seeded delays across the time that `whole_run` takes. Whichever moments they hit must be safe.
fn moments(whole_run: impl FnOnce()) -> impl Iterator<Item = Duration> {
    let start = Instant::now();
    whole_run();
    let (whole, mut random) = (start.elapsed(), Random(setting("EFFACE_SEED", 1)));
    (0..setting("EFFACE_KILLS", 6)).map(move |_| match random.one_in(2) {
        true => whole * random.within(0..1000) as u32 / 1000,
        false => whole * (1000 - random.zipf(10..1000)) as u32 / 1000,
    })
}

fn rows<'a>(export: &'a [Value], kind: &str, field: &str) -> Vec<&'a str> {
    export.iter().filter(|row| row["type"] == kind).map(|row| row[field].text()).collect()
}
