//! The fingerprints of kept-out words.

use serde::Serialize;

use crate::model::KeptOutId;
use crate::model::error::{Code, Error, Result};
use crate::store::{KeptOut, Store};

#[derive(Serialize)]
pub struct List {
    pub kept_out: Vec<KeptOut>,
}

#[derive(Serialize)]
pub struct Dropped {
    pub dropped: KeptOutId,
    /// Whether it is gone from the store's bytes.
    pub cleared: bool,
}

pub fn list(store: &Store) -> List {
    List { kept_out: store.knowledge().kept_out.clone() }
}

/// What is no id is not repeated, since it may be the words.
pub fn drop(store: &Store, id: &str) -> Result<Dropped> {
    let hint = "`efface guard list` shows the ids, such as k1.";
    let number = id.trim().trim_start_matches(['k', 'K']).parse();
    let id = KeptOutId(number.map_err(|_| Error::usage("that is not a fingerprint's id", hint))?);
    if !store.write(|| store.drop_kept_out(id))? {
        return Err(Error::new(Code::NotFound, "there is no fingerprint with that id", hint));
    }
    Ok(Dropped { dropped: id, cleared: store.clear()? })
}
