//! Embedding what has no vector yet, on one core, while no call is coming in.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::workplace::Workplace;
use crate::meaning::files::{self, WEIGHTS};
use crate::meaning::{Encoder, Use};
use crate::model::error::Result;
use crate::model::{Scope, SourceId};
use crate::ops::model::Batch;

const QUIET: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_secs(3);
/// Few, so that a call never shares the machine for long.
const BATCH: usize = 8;

/// The thread ends with the process. What it had not written is made again.
pub fn start(workplace: Arc<Workplace>) {
    let work = move || {
        let mut done = None;
        loop {
            thread::sleep(if done.is_some() { PAUSE } else { QUIET });
            // `doctor` reports a damaged model or store, and a busy one is tried again.
            done = catch_up(&workplace, done).ok().flatten().or(done).or(Some(Default::default()));
        }
    };
    // Without the thread, `efface index` still does it.
    let _ = thread::Builder::new().spawn(work);
}

/// The newest source and the count of erasures, with which nothing was missing.
type Done = Option<(Option<SourceId>, i64)>;

fn catch_up(workplace: &Workplace, done: Done) -> Result<Done> {
    let Some(folder) = files::checked(workplace.home())? else { return Ok(None) };
    // Every session has a server, and one of them is enough.
    let lock = folder.read(WEIGHTS.name.as_ref()).ok().filter(|file| file.try_lock().is_ok());
    let Some(_lock) = lock else { return Ok(None) };
    let store = workplace.open()?;
    let now = Some((Some(store.newest()?.0), store.erasures()?));
    let missing = if now == done { Vec::new() } else { store.unembedded(Scope::All)? };
    drop(store);
    let encoder = (!missing.is_empty()).then(|| Encoder::load(workplace.home(), Use::Bulk));
    let Some(encoder) = encoder.transpose()?.flatten() else { return Ok(now) };
    for ids in missing.chunks(BATCH) {
        while workplace.idle_for() < QUIET {
            thread::sleep(QUIET / 4);
        }
        let batch = Batch::read(&workplace.open()?, ids)?;
        let batch = batch.embed(&encoder, 1)?;
        if files::is_absent(workplace.home()) {
            return Ok(None);
        }
        batch.write(&workplace.open()?)?;
    }
    Ok(now)
}
