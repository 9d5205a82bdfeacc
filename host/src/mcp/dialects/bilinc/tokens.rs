//! The tokens that tie a rollback to its preview. Each is random, expires and is spent once.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::mcp::asking;
use crate::model::error::{Code, Error, Result};
use crate::ops::memory::checkpoint::Effect;

const MOST_UNSPENT: usize = 64;

/// Oldest first. They end with the process, which is one server.
static UNSPENT: Mutex<VecDeque<Issued>> = Mutex::new(VecDeque::new());

struct Issued {
    token: String,
    expires: Instant,
    effect: Effect,
}

pub fn issue(effect: Effect) -> Result<String> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(Error::internal)?;
    let (token, expires) = (hex::encode(random), Instant::now() + asking::lifetime()?);
    let mut unspent = UNSPENT.lock().unwrap_or_else(PoisonError::into_inner);
    if unspent.len() == MOST_UNSPENT {
        unspent.pop_front();
    }
    unspent.push_back(Issued { token: token.clone(), expires, effect });
    Ok(token)
}

/// Succeeds if the token was issued for just this effect.
pub fn spend(token: &str, effect: &Effect) -> Result<()> {
    let mut unspent = UNSPENT.lock().unwrap_or_else(PoisonError::into_inner);
    let position = unspent.iter().position(|issued| issued.token == token);
    let fault = match position.and_then(|position| unspent.remove(position)) {
        None => "the confirmation token is missing, unknown or used",
        Some(issued) if Instant::now() >= issued.expires => "the confirmation token has expired",
        Some(issued) if issued.effect != *effect => "the effect is not the one that was previewed",
        Some(_) => return Ok(()),
    };
    Err(Error::new(Code::NotConfirmed, fault, "Nothing was changed. A preview gives a new token."))
}
