//! Whether an item is new, is stored already, or has to stay out.

use super::masked::Masked;
use crate::model::error::Result;
use crate::model::{ReaderVersion, SourceId};
use crate::store::Store;

pub(super) enum Fate {
    Forgotten,
    Private,
    /// An erasure under an older reader may have been meant for its words.
    Withheld,
    /// It may not be the owner's.
    Doubtful,
    Stored(SourceId),
    /// Stored from a line of another thread.
    StoredElsewhere(SourceId),
    /// Met earlier in a dry run.
    Repeated,
    New,
}

impl Fate {
    pub fn of(store: &Store, masked: &Masked) -> Result<Self> {
        Ok(if store.has_tombstone(masked.item.origin)? {
            Self::Forgotten
        } else if masked.item.text.trim().is_empty() {
            Self::Private
        } else if let Some(id) = stored(store, masked)? {
            Self::Stored(id)
        } else if let Some(fate) = under_other_identity(store, masked)? {
            fate
        } else if masked.metadata.is_doubtful {
            Self::Doubtful
        } else if is_withheld(store, masked)? {
            Self::Withheld
        } else {
            Self::New
        })
    }
}

/// A transcript's message is stored once. A pull request's item is stored in each project that
/// harvests it, under one origin, so that one tombstone keeps it out of them all.
fn stored(store: &Store, masked: &Masked) -> Result<Option<SourceId>> {
    let origin = masked.item.origin;
    match (store.find_revision(origin, masked.revision())?, masked.revision()) {
        (Some(_), Some(text)) => match store.find_project(masked.project())? {
            Some(project) => store.find_revision_in(project, origin, text),
            None => Ok(None),
        },
        (found, _) => Ok(found),
    }
}

/// These identities can be guesses. So a stored source must also have the same words, while a
/// tombstone, which has none to compare, always holds.
fn under_other_identity(store: &Store, masked: &Masked) -> Result<Option<Fate>> {
    let Masked { item, metadata, .. } = masked;
    if let Some(former) = metadata.former {
        if let Some(id) = store.find_revision(former, Some(&item.text))?
            && !store.has_other_alias(former, masked.alias())?
        {
            return Ok(Some(Fate::Stored(id)));
        }
        if store.has_tombstone(former)? && !store.has_other_alias(former, masked.alias())? {
            return Ok(Some(Fate::Forgotten));
        }
    }
    // A message's forms join its blocks with different white space.
    let letters = |text: &str| text.split_whitespace().collect::<String>();
    for &alias in &metadata.aliases {
        let sources = store.sources_with_alias(alias)?;
        // A copy that lacks its window's opening still has the private words before the closing.
        let is_same = |stored: &str| letters(&item.text).ends_with(&letters(stored));
        if let Some((id, _)) = sources.iter().find(|(_, text)| is_same(text)) {
            return Ok(Some(Fate::StoredElsewhere(*id)));
        }
    }
    for &alias in &metadata.aliases {
        if store.has_tombstone(alias)? {
            return Ok(Some(Fate::Forgotten));
        }
    }
    for ancestor in &metadata.copied_from {
        if let Some(id) = store.unaliased(ancestor, item.author, &item.text)? {
            return Ok(Some(Fate::StoredElsewhere(id)));
        }
    }
    Ok(None)
}

/// An older reader never stored such a message, so erasing its words left no tombstone for it.
fn is_withheld(store: &Store, masked @ Masked { item, metadata, .. }: &Masked) -> Result<bool> {
    if metadata.reader == ReaderVersion::FIRST {
        return Ok(false);
    }
    // Nor was an action stored while the setting was off, or while its call ran.
    if let Some(session) = item.session.as_ref().filter(|_| masked.is_action())
        && store.was_erased_before(ReaderVersion::ANY, session)?
        && item.at <= store.last_erasure_before(ReaderVersion::ANY)?
    {
        return Ok(true);
    }
    // A thread that goes on in a later file must still be captured, so there the date alone decides.
    let sessions = item.session.iter().filter(|_| metadata.former.is_none());
    for session in sessions.chain(&metadata.copied_from) {
        if store.was_erased_before(metadata.reader, session)? {
            return Ok(true);
        }
    }
    let said = metadata.inherited.map(|(earliest, _)| earliest).or(item.at);
    let last = store.last_erasure_before(metadata.reader)?;
    Ok(last.is_some_and(|last| said.is_none_or(|said| said <= last)))
}
