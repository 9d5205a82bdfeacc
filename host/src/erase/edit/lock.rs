//! The locks under which the agents write their shared files.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;

use crate::agents::files::Role;
use crate::erase::obstacle::Obstacle;
use crate::erase::places::Target;

const PATIENCE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(20);
/// Whoever holds a lock folder touches it more often than this.
const STALE: Duration = Duration::from_secs(30);

/// Released when dropped.
pub struct Lock {
    _flocked: File,
    folder: Option<Target>,
}

impl Lock {
    /// An agent locks the file itself, or makes a folder beside it.
    pub fn take(target: &Target) -> io::Result<Self> {
        let file = target.open()?;
        wait(|| Ok(flock(&file, FlockOperation::NonBlockingLockExclusive) != Err(Errno::AGAIN)))?;
        let mut lock = Self { _flocked: file, folder: None };
        if target.is(Role::LockedByFolder) {
            let folder = target.with_suffix(".lock");
            wait(|| match folder.folder.dir.create_dir(&folder.relative) {
                Ok(()) => Ok(lock.folder.replace(folder.clone()).is_none()),
                // A dead agent's lock guards nothing, and is the agent's to clear.
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(is_stale(&folder)),
                Err(cause) => Err(cause),
            })?;
        }
        Ok(lock)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some(Target { folder, relative, .. }) = &self.folder {
            let _ = folder.dir.remove_dir(relative);
        }
    }
}

fn is_stale(folder: &Target) -> bool {
    let touched = folder.metadata().and_then(|folder| folder.modified());
    touched.is_ok_and(|time| time.into_std().elapsed().is_ok_and(|age| age > STALE))
}

fn wait(mut attempt: impl FnMut() -> io::Result<bool>) -> io::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    while !attempt()? {
        if Instant::now() > deadline {
            return Err(Obstacle::Locked.into());
        }
        sleep(PAUSE);
    }
    Ok(())
}
