//! The copies of chosen turns in forks and subagents, which have origins of their own there.

use std::collections::{HashMap, HashSet};

use super::conversation::{self, Turns, squeeze};
use crate::erase::inventory::Transcript;
use crate::ingest::transcript::Message;
use crate::model::Origin;
use crate::text::filler::is_filler;

/// Chooses every message that shares an alias with a chosen one. A transcript that cannot be read
/// is reported by the search for the turns.
pub fn choose_copies(all: &[Transcript], turns: &mut Turns) {
    let ancestors = |file: &Transcript| [file.parent.clone(), file.forked_from.clone()];
    let related: HashSet<String> = all.iter().flat_map(ancestors).flatten().collect();
    let family = || {
        let has_ancestor = |file: &Transcript| file.parent.is_some() || file.forked_from.is_some();
        let related = &related;
        let files =
            all.iter().filter(move |file| related.contains(&file.session) || has_ancestor(file));
        files.filter_map(|file| Some((file, conversation::messages(file).ok()?)))
    };
    // By alias: the chosen origin, and its words if a transcript has them.
    let mut originals: HashMap<Origin, (Origin, Option<String>)> =
        turns.aliases.iter().map(|&(alias, origin)| (alias, (origin, None))).collect();
    for message in family().flat_map(|(_, messages)| messages) {
        let origin = message.item.origin;
        for &alias in message.metadata.aliases.iter().filter(|_| turns.chosen.contains_key(&origin))
        {
            originals.insert(alias, (origin, Some(words(&message))));
        }
    }
    if originals.is_empty() {
        return;
    }
    // The parent of a chosen copy is read too where that copy's own file is gone.
    let is_gone = originals.values().any(|(_, words)| words.is_none());
    let rollouts = all.iter().filter(|file| file.agent.has_subagent_sessions());
    let strangers = rollouts.filter(|file| is_gone && !related.contains(&file.session));
    let strangers = strangers.filter_map(|file| Some((file, conversation::messages(file).ok()?)));
    for (file, messages) in family().chain(strangers) {
        for message in &messages {
            let original = message.metadata.aliases.iter().find_map(|alias| {
                let (origin, said) = originals.get(alias)?;
                let is_same = said.as_ref() == Some(&words(message));
                (is_same || !is_by_order(*alias, file, message, messages.len())).then_some(origin)
            });
            if let Some(extent) = original.and_then(|origin| turns.chosen.get(origin)).cloned() {
                turns.chosen.entry(message.item.origin).or_insert(extent);
            }
        }
    }
}

/// Whether `file` reads its start from `base`, directly or through other threads. A revert does so
/// too, in a second file of the same thread.
pub fn inherits(all: &[Transcript], file: &Transcript, base: &Transcript) -> bool {
    let next = |file: &&Transcript| {
        all.iter().find(|other| other.session != file.session && file.builds_on(&other.session))
    };
    let mut line = std::iter::successors(Some(file), next).take(all.len());
    file.base.is_some()
        && file.target.path() != base.target.path()
        && line.any(|link| link.session == base.session)
}

/// Empty once they are blanked.
fn words(message: &Message) -> String {
    squeeze(message.verbatim.as_deref().filter(|text| !is_filler(text)).unwrap_or_default())
}

/// In a rollout without ids, an alias is a position in a thread, which proves nothing by itself.
fn is_by_order(alias: Origin, file: &Transcript, message: &Message, messages: usize) -> bool {
    message.metadata.copied_from.iter().chain([&file.session]).any(|thread| {
        (1..)
            .take(messages)
            .any(|nth| file.agent.alias_by_order(thread, message.item.author, nth) == Some(alias))
    })
}
