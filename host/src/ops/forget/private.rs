//! Which turns of a session were said in a private window.

use crate::erase::{self, Extent, Places, Turns};
use crate::model::error::Result;
use crate::model::{Author, Item, Metadata, Origin};
use crate::store::{Source, Store};
use crate::text::mask;

/// As the agents' transcripts have them, since the store does not.
pub(super) fn turns(store: &Store, places: &Places, session: &str) -> Result<Turns> {
    let windows = store.windows()?;
    let mut turns = Turns {
        session: Some(session.to_owned()),
        windows: windows.over_all(),
        ..Turns::default()
    };
    for messages in erase::conversations(places, session) {
        let times = || messages.iter().filter_map(|message| message.item.at);
        let span = times().min().zip(times().max());
        for message in &messages {
            // A guess may keep a fork's copies out of the store, but must not blank public turns.
            let metadata = Metadata { inherited: None, ..(*message.metadata).clone() };
            let extent = match message.private {
                _ if windows.is_private(&message.item, &metadata, span) => Extent::Private,
                true => Extent::OffTheRecord,
                false => continue,
            };
            // The store may have an original under its alias. Those of a copy can be guesses.
            let count = if message.metadata.copied_from.is_empty() { usize::MAX } else { 1 };
            turns.chosen.extend(message.origins().take(count).map(|key| (key, extent.clone())));
        }
    }
    Ok(turns)
}

/// What is private around this session, and stays all the same.
pub(super) fn warnings(store: &Store, places: &Places, session: &str) -> Result<Vec<String>> {
    let earlier = store.windows()?.passed_through(session).into_iter().map(|id| {
        format!(
            "its window came through session {id}, which this does not cover; run it for that too"
        )
    });
    let is_tagged = |text: &str| mask::without_private(text).is_some_and(|public| public != text);
    let mut messages = erase::conversations(places, session).into_iter().flatten();
    let tagged = messages.any(|message| is_tagged(&message.item.text)).then(|| {
        "this does not cover <private> parts outside a window, and the session has some; forget \
         their words with --text and --agents"
            .to_owned()
    });
    Ok(earlier.chain(tagged).collect())
}

/// Those of a session's sources that were stored although a window holds them.
pub(super) fn stored(store: &Store, sources: Vec<Source>, turns: &Turns) -> Result<Vec<Source>> {
    let (windows, mut private) = (store.windows()?, Vec::new());
    for source in sources {
        let Some(origin) = store.origin(source.id)? else { continue };
        // Only a prompt can be private in part.
        let goes_whole = |extent| extent == &Extent::Private || source.author != Author::Owner;
        let mut origins = store.alias(source.id)?.into_iter().chain([origin]);
        if origins.any(|origin| turns.chosen.get(&origin).is_some_and(goes_whole))
            || windows.is_private(&by_time_alone(&source, origin), &Metadata::default(), None)
        {
            private.push(source);
        }
    }
    Ok(private)
}

/// Only a transcript can tell where in a prompt a session's own window began or ended.
fn by_time_alone(&Source { kind, author, at, .. }: &Source, origin: Origin) -> Item {
    let (id, association, session, text) = Default::default();
    Item { origin, id, kind, author, association, session, at, text }
}
