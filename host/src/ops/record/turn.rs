//! Capturing the turn that is still running, so that a record can quote what was just said.

use std::time::Duration;

use super::{Document, Saved, save};
use crate::agents;
use crate::model::error::{Code, Result};
use crate::ops::{Context, capture};

/// An agent writes its transcript a little after the chat shows the words.
const TRANSCRIPT_LAG: Duration = Duration::from_millis(300);

pub fn save_with_running_turn(context: &Context, document: &Document) -> Result<Saved> {
    catch_up(context);
    match save(context, document) {
        // A quote may be of words that are yet to be written. A failed save stores nothing.
        Err(error) if error.code == Code::BadInput => {
            std::thread::sleep(TRANSCRIPT_LAG);
            catch_up(context);
            save(context, document)
        }
        result => result,
    }
}

/// A failure loses nothing, since the hook reads the same lines, and the records may not need them.
fn catch_up(context: &Context) {
    let _ = capture::recent(context);
    for path in agents::ALL.iter().filter_map(|agent| agent.running_transcript()) {
        let _ = capture::transcript(context, &path);
    }
}
