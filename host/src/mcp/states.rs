//! The request states that carry an open dialog through a stateless client. Each is sealed for one
//! call, expires, and opens once.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rmcp::model::{RequestStateCodec, SealOptions};
use serde::{Deserialize, Serialize};

use crate::model::error::{Error, Result};
use crate::ops::forget::confirm::Refusal;

pub struct States {
    /// Its key dies with the process, as the key of the plans' digests does.
    codec: RequestStateCodec,
    started: Instant,
    issued: AtomicU64,
    /// When each unused state expires, by its serial number.
    unused: Mutex<HashMap<u64, Duration>>,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    serial: u64,
    digest: u64,
    /// Since the server started.
    expires: Duration,
}

impl States {
    pub fn new() -> Result<Self> {
        let mut key = [0; RequestStateCodec::MIN_KEY_LENGTH];
        getrandom::fill(&mut key).map_err(Error::internal)?;
        Ok(Self {
            codec: RequestStateCodec::try_new(key).map_err(Error::internal)?,
            started: Instant::now(),
            issued: AtomicU64::new(0),
            unused: Mutex::default(),
        })
    }

    /// `call` is authenticated, and is no part of the state.
    pub fn seal(&self, call: &str, digest: u64, lifetime: Duration) -> Result<String> {
        let now = self.started.elapsed();
        let serial = self.issued.fetch_add(1, Ordering::Relaxed);
        let sealed = Sealed { serial, digest, expires: now + lifetime };
        let mut unused = self.unused.lock().unwrap_or_else(PoisonError::into_inner);
        unused.retain(|_, expires| *expires > now);
        unused.insert(serial, sealed.expires);
        let options = SealOptions::new().associated_data(call.as_bytes());
        self.codec.seal_json_with(&sealed, &options).map_err(Error::internal)
    }

    /// The digest of the plan that the owner was shown.
    pub fn open(&self, call: &str, state: &str) -> Result<u64, Refusal> {
        let sealed: Sealed =
            self.codec.open_json_with(state, call.as_bytes()).map_err(|_| Refusal::ForgedState)?;
        if self.started.elapsed() >= sealed.expires {
            return Err(Refusal::ExpiredState);
        }
        let mut unused = self.unused.lock().unwrap_or_else(PoisonError::into_inner);
        unused.remove(&sealed.serial).map(|_| sealed.digest).ok_or(Refusal::ReusedState)
    }
}
