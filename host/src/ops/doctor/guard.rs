//! The check of the guard, the watched files and the kept-out words.

use super::check::{Finding, Target, fault, fine, note};
use crate::model::error::Result;
use crate::ops::guard::switch;
use crate::store::KEY_FILE;
use crate::text::page::{counted, some_of};

pub(super) fn guard(target: &Target<'_>) -> Result<Finding> {
    target.with_store(|store| {
        let status = switch::status(store.home(), store.knowledge());
        let broken = Vec::from_iter(status.kept_out.iter().filter(|k| !k.works).map(|k| k.id));
        if !broken.is_empty() {
            return fault(
                format!("{KEY_FILE} is gone or changed, so nothing is kept out by {}", some_of(broken, 5)),
                "Put it back beside the store. Or drop those with efface guard drop, and forget \
                 their words again with --keep-out.",
            );
        }
        let mut unguarded = status.agents.iter().filter_map(|a| Some((a.title, a.error.as_ref()?)));
        if let Some((title, error)) = unguarded.next() {
            return fault(format!("on, but not in {title}: {error}"), &error.hint);
        }
        let mut parts = vec![if status.on { format!("on; {}", status.tally) } else { "off".into() }];
        let known = [(status.watched.len(), "watched file"), (status.kept_out.len(), "fingerprint")];
        parts.extend(known.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| counted(n, noun)));
        match status.watched.iter().find_map(|file| file.error.as_ref()) {
            Some(error) => note(
                format!("{}; {error}", parts.join("; ")),
                "Its values are unguarded. Mend the file, or run efface guard unwatch with its path.",
            ),
            None => fine(parts.join("; ")),
        }
    })
}
