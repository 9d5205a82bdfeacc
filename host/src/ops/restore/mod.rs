//! Importing an export, all or nothing: whole into an empty store, and merged into any other.

mod errors;
mod first_format;
mod forgotten;
mod lines;
mod merge;
mod restored;
mod rules;
mod sizes;
mod spans;
mod whole;

use std::io;
use std::path::Path;

use self::errors::{bad_line, large_line};
pub use self::forgotten::ForgottenThere;
use self::lines::Rows;
pub use self::restored::{Clash, Restored, Tally, Why};
use super::Context;
use crate::ingest::transcript::Line;
use crate::install::quoted;
use crate::model::error::{Error, Result};

/// `lines` are all of the file's, from its header on.
pub fn restore(
    context: &Context,
    path: &Path,
    lines: &mut dyn Iterator<Item = io::Result<Line>>,
    dry_run: bool,
) -> Result<Restored> {
    let store = &context.store;
    let restored = Rows::open(path, lines).and_then(|mut rows| {
        store.write_or_rehearse(!dry_run, || {
            store.check_mask_is_current()?;
            let restored = match store.is_empty()? {
                true => whole::restore(context, &mut rows),
                false => merge_outside_exclusions(context, &mut rows),
            }?;
            rows.first_erasures.iter().try_for_each(|erasures| erasures.write(store))?;
            Ok(restored)
        })
    });
    let file = path.display().to_string();
    let restored = restored.map_err(|error| error.at(&file))?;
    let has_forgotten =
        restored.clashes.iter().any(|clash| matches!(clash.why, Why::ForgottenThere));
    let name = if path.is_absolute() { quoted(&file) } else { "EXPORT".to_owned() };
    let next = has_forgotten.then(|| format!("efface forget --forgotten-in {name} --agents"));
    Ok(Restored { file, next, ..restored })
}

/// Records cite and replace each other, so an export is not taken in part.
fn merge_outside_exclusions(context: &Context, rows: &mut Rows<'_>) -> Result<Restored> {
    let exclusions = context.store.exclusions()?;
    let held = || {
        let projects = super::exclude::held_of(&context.store, &exclusions)?;
        Ok::<u64, Error>(projects.iter().map(|held| held.sources + held.records.unwrap_or(0)).sum())
    };
    let (before, restored) = (held()?, merge::merge(context, rows)?);
    if held()? > before {
        let hint = "Nothing in this export was imported. Export the other projects with --project, or lift the exclusion.";
        return Err(Error::input("it would add to a project that is excluded here", hint));
    }
    Ok(restored)
}
