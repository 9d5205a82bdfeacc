//! The agents' own copies of what a forget selects by session or by ref.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::files::{effects, obstacles, place};
use super::preview::{FileEffect, Place, Preview};
use super::redact::Guard;
use super::select::Selected;
use super::{Report, Request};
use crate::erase::plan::{self, Extent, Items, Selection, Sought, Survey, Turns};
use crate::erase::{Options, Places, Running};
use crate::model::error::Result;
use crate::model::plan::Plan;
use crate::model::{Origin, Ref, Scope, SourceId, SourceKind};
use crate::os::fail_point;
use crate::store::Store;
use crate::text::page::some_of;

const NO_TURNS: &str = "no agent's file has or shows what is selected, so --agents \
    changes no file. Forgetting by text finds words wherever they stand.";

/// What is to go from the agents' files.
pub(super) struct Wanted {
    selection: Selection,
    /// The selected messages that the store still has.
    messages: HashMap<Origin, SourceId>,
}

impl Wanted {
    /// Call on the snapshot that the plan was made from.
    pub fn of(store: &Store, selected: &Selected, plan: &Plan) -> Result<Self> {
        let mut messages = HashMap::new();
        if let Some(whole) = &selected.whole {
            return Ok(Self { selection: Selection::Folders(whole.owns.clone()), messages });
        }
        let mut turns = match (&selected.private, &selected.session) {
            (Some(turns), _) => turns.clone(),
            (None, Some(id)) => {
                return Ok(Self { selection: Selection::Session(id.clone()), messages });
            }
            (None, None) => Turns::default(),
        };
        let earlier = selected.earlier.iter().filter_map(|what| match what {
            Ref::Source(id) => Some(*id),
            Ref::Cut(cut) => Some(cut.source),
            Ref::Record(_) => None,
        });
        let cut = plan.cuts.iter().map(|cut| cut.source);
        for id in plan.sources.iter().copied().chain(cut).chain(earlier).collect::<BTreeSet<_>>() {
            let Some(origin) = store.origin(id)? else { continue };
            let extent = match store.source(Scope::All, id)? {
                Some(source) if source.kind != SourceKind::SessionMessage => continue,
                Some(_) if plan.sources.binary_search(&id).is_err() => {
                    messages.insert(origin, id);
                    Extent::Cut(plan.after_cuts(id, &store.source_text(id)?))
                }
                stored => {
                    messages.extend(stored.map(|_| (origin, id)));
                    Extent::Whole
                }
            };
            turns.aliases.extend(store.alias(id)?.map(|alias| (alias, origin)));
            turns.chosen.entry(origin).or_insert(extent);
        }
        Ok(Self { selection: Selection::Turns(turns), messages })
    }
}

/// The files as the owner is shown them. No other file is touched.
pub(super) struct Copies {
    places: Places,
    wanted: Wanted,
    options: Options,
    survey: Survey,
}

impl Copies {
    pub fn survey(store: &Store, request: &Request, wanted: Wanted, items: Items) -> Result<Self> {
        let places = request.grants.open_for_writing(store.home())?;
        let options = Options { drop_reasoning: request.drop_reasoning };
        let survey = plan::survey(&places, &wanted.selection, Sought::Items(items), options);
        Ok(Self { places, wanted, options, survey })
    }

    fn effects(&self, guard: &Guard, failures: Option<&[(PathBuf, String)]>) -> Vec<FileEffect> {
        let has_failed = |path: &Path| failures.into_iter().flatten().any(|(own, _)| own == path);
        let files = self.survey.scan.files.iter().filter(|f| f.cleanable && !has_failed(&f.path));
        let (removed, changed) = files.partition(|file| self.survey.removes(&file.path));
        let mut removed = effects(removed, guard, false);
        for file in &mut removed {
            (file.removed, file.group, file.risk) = (true, "removed", None);
        }
        let mut changed = effects(changed, guard, failures.is_none());
        // Only a sweep overwrites the values of settings.
        changed.iter_mut().for_each(|file| file.risk = None);
        [removed, changed].concat()
    }

    /// Whether the file is changed, or listed with an obstacle.
    pub fn speaks_of(&self, path: &Path) -> bool {
        self.survey.scan.files.binary_search_by(|file| file.path.as_path().cmp(path)).is_ok()
    }

    pub fn describe(&self, guard: &Guard, preview: &mut Preview) {
        let Survey { scan, notes, running, found, .. } = &self.survey;
        preview.files = self.effects(guard, None);
        preview.count += preview.files.len();
        preview.remaining.extend(obstacles(scan, guard));
        preview.remaining.extend(notes.iter().map(|(path, why)| place(guard, path, why)));
        let lost = self.wanted.messages.iter().filter(|(origin, _)| !found.contains(origin));
        let lost: BTreeSet<SourceId> = lost.map(|(_, id)| *id).collect();
        if !lost.is_empty() {
            let why = "no transcript of an agent has it, so its copies in their histories cannot \
                       be told: forgetting by text reaches those";
            preview.remaining.push(Place::new(some_of(lost, 20), why));
        }
        if matches!(&self.wanted.selection, Selection::Turns(turns) if turns.chosen.is_empty())
            && self.survey.scan.files.is_empty()
        {
            preview.warnings.push(NO_TURNS.to_owned());
        }
        preview.warnings.extend(running.iter().map(|session| still_runs(guard, session)));
    }

    /// Call in the erasure's transaction, so that a kill among the files leaves a mark.
    pub fn owe(&self, store: &Store) -> Result<()> {
        let has_work = self.survey.scan.files.iter().any(|file| file.cleanable);
        if has_work { store.set_clean_owed(true) } else { Ok(()) }
    }

    /// Changes the confirmed files, looks again, and reports what that look found.
    pub fn carry_out(
        &self,
        store: &Store,
        guard: &Guard,
        later: Option<Turns>,
        report: &mut Report,
    ) -> Result<()> {
        let failures = self.survey.carry_out(self.options);
        fail_point::reach("clean-done");
        let later = later.map(Selection::Turns);
        let selection = later.as_ref().unwrap_or(&self.wanted.selection);
        let after = self.survey.again(&self.places, selection, self.options);
        let mut remaining: Vec<Place> =
            failures.iter().map(|(path, why)| place(guard, path, why)).collect();
        let left = after.scan.files.iter().filter(|file| file.cleanable);
        for file in left.filter(|file| failures.iter().all(|(path, _)| *path != file.path)) {
            let why = "a copy was written here after the preview; run this again";
            remaining.push(place(guard, &file.path, why));
        }
        let is_finished = remaining.is_empty();
        // A fork, or a file that was skipped, may be known only by a transcript that is now gone.
        let foreseen: Vec<Place> = obstacles(&self.survey.scan, guard).collect();
        remaining.extend(obstacles(&after.scan, guard).filter(|place| !foreseen.contains(place)));
        report.copies_remain |= !remaining.is_empty() || !foreseen.is_empty();
        report.preview.remaining.extend(remaining);
        report.preview.files = self.effects(guard, Some(&failures));
        for session in &self.survey.running {
            report.preview.warnings.retain(|warning| *warning != still_runs(guard, session));
            report.running.push(guard.session(session));
        }
        if is_finished && store.is_clean_owed()? {
            store.write(|| store.set_clean_owed(false))?;
        }
        Ok(())
    }
}

fn still_runs(guard: &Guard, session: &Running) -> String {
    format!("{} is still running, and can write the words again.", guard.path(&session.name))
}
