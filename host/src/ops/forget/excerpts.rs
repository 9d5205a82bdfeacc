//! Forgetting by text in efface's own replies, where an excerpt can have cut the words short.

use std::path::PathBuf;

use super::Report;
use super::files::{effects, place};
use super::preview::{FileEffect, Place, Preview};
use super::redact::Guard;
use crate::erase::plan::{self, Selection, Sought, Survey};
use crate::erase::{Options, Places};
use crate::model::error::Result;
use crate::ops::places::Grants;
use crate::store::Store;
use crate::text::finder::Words;

/// It adds to a sweep, which reports the files that cannot be read.
pub(super) struct Excerpts {
    places: Places,
    options: Options,
    survey: Survey,
}

impl Excerpts {
    pub fn survey(
        store: &Store,
        grants: &Grants,
        words: &[Words],
        options: Options,
    ) -> Result<Self> {
        let places = Grants { folders: Vec::new(), ..grants.clone() }.open(store.home())?;
        let survey =
            plan::survey(&places, &Selection::Nothing, Sought::Words(words.to_vec()), options);
        Ok(Self { places, options, survey })
    }

    pub fn found_any(&self) -> bool {
        !self.survey.scan.files.is_empty()
    }

    /// Call after the sweep's own description.
    pub fn describe(&self, guard: &Guard, preview: &mut Preview) {
        preview.count += self.add_files(guard, &[], &mut preview.files);
        add_places(self.obstacles(guard), &mut preview.remaining);
    }

    pub fn carry_out(&self) -> Vec<(PathBuf, String)> {
        self.survey.carry_out(self.options)
    }

    /// Looks again, and adds to the sweep's report.
    pub fn report(&self, guard: &Guard, failures: &[(PathBuf, String)], report: &mut Report) {
        if !self.found_any() {
            return;
        }
        let after = self.survey.again(&self.places, &Selection::Nothing, self.options);
        let why = "a part of the words was written here after the preview; run this again";
        let left = after.scan.files.iter().filter(|file| file.cleanable);
        let failed = failures.iter().map(|(path, why)| place(guard, path, why));
        let left = left.map(|file| place(guard, &file.path, why));
        let remaining: Vec<Place> = failed.chain(left).chain(self.obstacles(guard)).collect();
        report.copies_remain |= !remaining.is_empty();
        add_places(remaining, &mut report.preview.remaining);
        self.add_files(guard, failures, &mut report.preview.files);
        let running = self.survey.running.iter().map(|session| guard.session(session));
        let running: Vec<_> = running.filter(|one| !report.running.contains(one)).collect();
        report.running.extend(running);
    }

    fn obstacles(&self, guard: &Guard) -> Vec<Place> {
        let files = self.survey.scan.files.iter();
        files
            .flat_map(|file| file.obstacles.iter().map(|why| place(guard, &file.path, why)))
            .collect()
    }

    /// Returns how many of the files the sweep had not listed.
    fn add_files(
        &self,
        guard: &Guard,
        failures: &[(PathBuf, String)],
        listed: &mut Vec<FileEffect>,
    ) -> usize {
        let files = self.survey.scan.files.iter().filter(|file| file.cleanable);
        let files = files.filter(|file| failures.iter().all(|(path, _)| *path != file.path));
        let before = listed.len();
        for file in effects(files.collect(), guard, false) {
            match listed[..before].iter_mut().find(|other| other.path == file.path) {
                Some(other) => {
                    other.matches += file.matches;
                    other.drops_reasoning |= file.drops_reasoning;
                }
                None => listed.push(file),
            }
        }
        listed.len() - before
    }
}

/// A file that is listed already needs no second remedy.
fn add_places(places: Vec<Place>, listed: &mut Vec<Place>) {
    for new in places {
        if listed.iter().all(|other| other.place != new.place) {
            listed.push(new);
        }
    }
}
