//! What the guard says inside an agent. It names the kind of a secret, and never its value.

use std::collections::BTreeSet;

use crate::model::error::Error;
use crate::ops::guard::look::Kinds;
use crate::store::{KEY_FILE, Knowledge};
use crate::text::mask::{KEPT_OUT, WATCHED, clean};
use crate::text::page::some_of;

const ERASE: &str = "To erase it, end the session and run: efface forget --text --agents";

fn named(kinds: &Kinds) -> String {
    let name = |kind: &&str| match *kind {
        KEPT_OUT => "words that you keep out".to_owned(),
        WATCHED => "a secret from a watched file".to_owned(),
        shape => format!("a credential ({shape})"),
    };
    some_of(kinds.iter().map(name), 5)
}

/// `settings` are the watched ones in it, each by its name and its file.
pub fn blocked(
    kinds: &Kinds,
    settings: &BTreeSet<(&str, &str)>,
    is_attached: bool,
    is_saved: bool,
) -> String {
    let holder = if is_attached { "a file that it attaches with @" } else { "it" };
    let mut reason = format!("efface blocked this prompt: {holder} holds {}", named(kinds));
    if let Some((name, file)) = settings.first() {
        reason += &clean(&format!(" ({name} in {file})")).text;
    }
    reason += ". To send it anyway, add a line that says only mem:allow.";
    if is_saved && !is_attached {
        reason += &format!(" The agent may have saved the prompt on disk. {ERASE}");
    }
    reason
}

/// For the model.
pub fn refused(mask: &str) -> String {
    format!(
        "efface refused this call: it may write {mask}, which only stands for a secret that you \
         were not shown, and would take the place of the real value. Edit only the lines around it, copy the \
         value with a command that does not print it, or ask the owner."
    )
}

pub fn masked(kinds: &Kinds, is_saved: bool) -> String {
    let saved = format!(" The agent still saves the original on disk. {ERASE}");
    format!(
        "efface masked {} in a tool's output.{}",
        named(kinds),
        if is_saved { &saved } else { "" }
    )
}

pub fn saved(kinds: &Kinds) -> String {
    format!("efface: the agent saved a long output that holds {} on disk. {ERASE}", named(kinds))
}

pub fn sent(kinds: &Kinds) -> String {
    format!(
        "efface could not mask {} in the output of a tool that failed: the agent allows no change \
         there. It goes to the model and is on disk, so rotate it. {ERASE}",
        named(kinds)
    )
}

pub fn unguarded(error: &Error, knew_shapes: bool) -> String {
    let against = if knew_shapes { " against watched values and kept-out words" } else { "" };
    format!("efface: this turn went unguarded{against}: {error}. Run efface doctor.")
}

/// What the guard should know, and does not.
pub fn gaps(known: &Knowledge) -> Vec<String> {
    let files = known.watched.iter().filter_map(|file| file.secrets.as_ref().err()).map(|error| {
        format!("efface: a watched file's values are unguarded: {error}. See efface guard status.")
    });
    let key = format!(
        "efface: kept-out words are unguarded: {KEY_FILE} is gone or changed. Run efface doctor."
    );
    files.chain(known.kept_out.iter().any(|words| !words.works).then_some(key)).collect()
}
