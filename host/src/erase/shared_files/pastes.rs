//! The pastes of a history's entry, which shows a placeholder where the transcript has the text.

use std::borrow::Cow;

use crate::agents;
use crate::agents::schema::Pastes;
use crate::erase::edit::bounded;
use crate::erase::edit::source::children;
use crate::text::json::Object;

pub fn formats() -> impl Iterator<Item = &'static Pastes> {
    agents::schemas().filter_map(|schema| schema.pastes.as_ref())
}

pub fn of<'a>(entry: &Object<'a>) -> Vec<(&'static Pastes, Object<'a>)> {
    let mut pastes = Vec::new();
    for format in formats() {
        let listed = entry.get(format.list).into_iter().flat_map(children);
        pastes.extend(listed.filter_map(|(_, paste)| Some((format, paste.object()?))));
    }
    pastes
}

pub fn hashes(entry: &Object) -> Vec<String> {
    let hashes = of(entry).into_iter().filter_map(|(format, paste)| paste.string(format.hash));
    hashes.map(Cow::into_owned).collect()
}

/// The prompt with each paste in its place. `cached` gives the text that has a hash.
pub fn expand(prompt: &str, entry: &Object, cached: impl Fn(&str) -> Option<String>) -> String {
    let Some(format) = formats().find(|format| prompt.contains(format.opening)) else {
        return prompt.to_owned();
    };
    let expand = |rest: &str| {
        let (label, after) = rest.split_once(format.closing)?;
        let paste = entry.object(format.list)?.object(label.split(' ').next()?)?;
        let inline = paste.string(format.text).map(Cow::into_owned);
        Some(inline.or_else(|| cached(&paste.string(format.hash)?))? + after)
    };
    let mut parts = prompt.split(format.opening);
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, rest| {
        let pasted = (text.len() < bounded::MOST_BYTES).then(|| expand(rest)).flatten();
        text + &pasted.unwrap_or_else(|| format!("{}{rest}", format.opening))
    })
}
