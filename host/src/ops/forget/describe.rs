//! Wording a plan for the owner. The host does this from the plan that it will write, so a guest
//! cannot show one thing and do another.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;

use super::bulk::{self, Whole};
use super::copies::{Copies, Wanted};
use super::files::Sweep;
use super::guard::Guard;
use super::repeats::{self, each_passage};
use super::select::Selected;
use super::{Request, Target, notes};
use crate::dialog::{Place, Preview, RecordEffect, SourceEffect};
use crate::error::{Error, Result};
use crate::folders;
use crate::model::plan::Plan;
use crate::model::*;
use crate::ops::Context;
use crate::ops::capture::notes::{Note, Trouble};
use crate::page::{counted, some_of};
use crate::store::{Cell, Source, Store};
use crate::words::Echo;

pub(super) struct Described {
    pub preview: Preview,
    pub reason: Option<String>,
    /// The project of all that it touches, if that is just one.
    pub project: Option<ProjectId>,
    pub guard: Guard,
    /// The highest ids that the description could see.
    pub newest: (SourceId, RecordId),
    pub sweep: Option<Sweep>,
    pub session: Option<String>,
    pub whole: Option<Whole>,
    /// Until the agents' files have been surveyed for it.
    wanted: Option<Wanted>,
    /// The files in the granted places that the sources were read from.
    granted: Vec<(String, Place)>,
    pub copies: Option<Copies>,
    /// The hook's notes that hold the words.
    pub notes: Vec<(Trouble, Note)>,
}

/// Words shorter than this, or in this many places, may well be in innocent ones too.
const SHORT_CHARS: usize = 8;
const MANY_PLACES: usize = 50;

/// Describes the store's part. Call it on the snapshot that the plan was made from.
pub(super) fn describe(
    context: &Context,
    request: &Request,
    selected: &Selected,
    plan: &Plan,
) -> Result<Described> {
    let store = &context.store;
    let guard = match &request.target {
        Target::Words(sought) => Guard::Words(Rc::clone(sought)),
        _ => {
            let mut echo = Echo::default();
            each_passage(store, plan, |_, passage, least_chars| echo.add(passage, least_chars))?;
            echo.seal();
            Guard::Echo(echo)
        }
    };
    let is_private = crate::ops::private::is_inside(context, &store.open_windows()?)?;
    let reason = guard.reason(request.reason.as_deref())?.filter(|_| !is_private);
    let mut describer =
        Describer { store, guard: &guard, names: HashMap::new(), projects: Vec::new() };
    let cut_records = selected.cells.iter().filter_map(|cell| cell.record).collect();
    let (sources, records) = (describer.sources(plan)?, describer.records(plan, cut_records)?);
    let mut names: Vec<String> =
        selected.cells.iter().filter(|cell| cell.record.is_none()).map(Cell::place).collect();
    let is_stored_whole = selected.whole.as_ref().is_some_and(|whole| whole.id.is_some());
    names.extend(
        is_stored_whole.then(|| "the project's name, paths, checkpoints and reasons".to_owned()),
    );
    let (mut remaining, mut unsearched) = (Vec::new(), None);
    if let Guard::Echo(echo) = &guard {
        (remaining, unsearched) = repeats::find(store, context.scope()?, plan, echo)?;
        if describer.names.iter().any(|(name, shown)| name != shown) {
            let why = "it repeats the words; forgetting by text reaches it";
            remaining.push(Place::new("the name of a project, a session or a file", why));
        }
    }
    let (granted, outside): (Vec<_>, Vec<_>) = describer
        .copies(&sources)?
        .into_iter()
        .partition(|(path, _)| request.grants.covers(Path::new(path)));
    remaining.extend(outside.into_iter().map(|(_, place)| place));
    let mut not_searched: Vec<String> =
        request.grants.not_searched().iter().map(|home| guard.path(home)).collect();
    not_searched.extend(unsearched);
    not_searched.extend(context.confined.then(|| "the store's other projects".to_owned()));
    let count = sources.len()
        + records.iter().filter(|record| record.cut || record.after.is_none()).count();
    describer.projects.dedup();
    let project = if let [only] = describer.projects[..] { Some(only) } else { None };
    let warnings = selected.warnings.clone();
    let preview = Preview {
        count,
        sources,
        records,
        names,
        remaining,
        not_searched,
        warnings,
        spared: selected.spared,
        ..Preview::default()
    };
    let by_identity = request.grants.agents && matches!(guard, Guard::Echo(_));
    let wanted = by_identity.then(|| Wanted::of(store, selected, plan)).transpose()?;
    let (newest, session) = (store.newest()?, selected.session.clone());
    Ok(Described {
        preview,
        reason,
        project,
        guard,
        newest,
        sweep: None,
        session,
        whole: selected.whole.clone(),
        wanted,
        granted,
        copies: None,
        notes: Vec::new(),
    })
}

impl Described {
    /// Adds the files. That takes a while, so call it with no transaction open.
    pub fn look_outside(&mut self, store: &Store, request: &Request) -> Result<()> {
        if let Some(wanted) = self.wanted.take() {
            let copies = self.copies.insert(Copies::survey(store, request, wanted)?);
            copies.describe(&self.guard, &mut self.preview);
        }
        let preview = &mut self.preview;
        if let (Some(_), Some(copies)) = (&self.whole, &self.copies) {
            let missed = |path: &Path| !copies.speaks_of(path) && !folders::is_missing(path);
            self.granted.retain(|(path, _)| missed(Path::new(path)));
            preview.remaining.extend(self.granted.iter().map(|(_, place)| place.clone()));
        }
        if let (Target::Words(sought), false) = (&request.target, request.grants.is_empty()) {
            self.sweep
                .insert(Sweep::survey(store, request, sought)?)
                .describe(&self.guard, preview);
        }
        if let Target::Words(sought) = &request.target {
            self.notes = notes::holding(store.home(), sought);
            preview.names.extend(self.notes.iter().map(|_| notes::NAME.to_owned()));
        }
        // Names alone are asked about too.
        if preview.count == 0 {
            preview.count = preview.names.len();
        }
        if self.whole.is_some() && preview.count == 0 && preview.remaining.is_empty() {
            return Err(bulk::no_such_project());
        }
        let Target::Words(sought) = &request.target else { return Ok(()) };
        let is_short =
            sought.words.iter().any(|words| words.expose().trim().chars().count() < SHORT_CHARS);
        if preview.count >= MANY_PLACES || (is_short && preview.count > 0) {
            let cuts: usize = preview.sources.iter().map(|source| source.cuts.len()).sum();
            let in_files: u64 = preview.files.iter().map(|file| file.matches).sum();
            preview.warnings.push(format!(
                "the text is {}, and also matches inside longer words: {} in {}, and {} in {}. Make sure \
                 that all of those are meant.",
                if is_short { "short" } else { "common" },
                counted(cuts, "match"),
                counted(preview.sources.len(), "source"),
                in_files,
                counted(preview.files.len(), "file"),
            ));
        }
        Ok(())
    }

    /// A project's transcript was granted, but could not be told to be its own.
    pub fn leaves_transcripts(&self) -> bool {
        self.whole.is_some() && !self.granted.is_empty()
    }

    /// Forgetting by text found the words nowhere.
    pub fn is_no_match(&self) -> bool {
        let in_files = self.sweep.as_ref().is_some_and(Sweep::found_any);
        matches!(self.guard, Guard::Words(_)) && self.preview.count == 0 && !in_files
    }
}

struct Describer<'a> {
    store: &'a Store,
    guard: &'a Guard,
    /// Each name or path that was met, as it may be shown.
    names: HashMap<String, String>,
    projects: Vec<ProjectId>,
}

impl Describer<'_> {
    fn shown(&mut self, name: String) -> String {
        self.names.entry(name).or_insert_with_key(|name| self.guard.path(name)).clone()
    }

    fn sources(&mut self, plan: &Plan) -> Result<Vec<SourceEffect>> {
        let mut cuts: BTreeMap<SourceId, Vec<Span>> =
            plan.sources.iter().map(|id| (*id, Vec::new())).collect();
        plan.cuts.iter().for_each(|cut| cuts.entry(cut.source).or_default().push(cut.span));
        let mut effects = Vec::with_capacity(cuts.len());
        for (id, cuts) in cuts {
            let source = self.store.source(Scope::All, id)?.ok_or_else(|| vanished(id))?;
            let Source { kind, author, at, bytes, .. } = source;
            self.projects.push(source.project_id);
            let project = self.shown(source.project);
            let session = source.session.map(|name| self.shown(name));
            let file = source
                .name
                .filter(|_| kind == SourceKind::FileExcerpt)
                .map(|name| self.shown(name));
            effects.push(SourceEffect {
                id,
                kind,
                author,
                project,
                session,
                file,
                at,
                bytes,
                cuts,
            });
        }
        Ok(effects)
    }

    fn records(&mut self, plan: &Plan, cut: BTreeSet<RecordId>) -> Result<Vec<RecordEffect>> {
        let erased = plan.records.iter().map(|id| (*id, None));
        let judged = plan.effects.iter().map(|effect| (effect.record, Some(effect.after)));
        let mut effects = Vec::new();
        let mut planned: Vec<(RecordId, Option<State>)> = erased.chain(judged).collect();
        let mut only_cut = cut.clone();
        planned.iter().for_each(|(id, _)| _ = only_cut.remove(id));
        for id in only_cut {
            planned
                .extend(self.store.record(Scope::All, id)?.map(|record| (id, Some(record.state))));
        }
        for (id, after) in planned {
            let cut = after.is_some() && cut.contains(&id);
            let record = self.store.record(Scope::All, id)?.ok_or_else(|| vanished(id))?;
            self.projects.push(record.project_id);
            let key = self.guard.key(record.key);
            effects.push(RecordEffect {
                id,
                key,
                kind: record.kind,
                before: record.state,
                after,
                cut,
            });
        }
        let leaves_active =
            |r: &RecordEffect| r.before == State::Active && r.after != Some(State::Active);
        effects.sort_by_key(|record| !leaves_active(record));
        Ok(effects)
    }

    /// The files that the sources were read from.
    fn copies(&mut self, sources: &[SourceEffect]) -> Result<Vec<(String, Place)>> {
        let mut files: BTreeMap<String, Vec<SourceId>> = BTreeMap::new();
        for source in sources {
            for path in self.store.copies(source.id)? {
                files.entry(path).or_default().push(source.id);
            }
        }
        let place = |(path, ids): (String, Vec<SourceId>)| {
            let why = format!("{} came from here, and it was not changed", some_of(ids, 5));
            let place = Place::new(self.guard.path(&path), why);
            (path, place)
        };
        Ok(files.into_iter().map(place).collect())
    }
}

fn vanished(what: impl std::fmt::Display) -> Error {
    Error::internal(format!("{what} is in the plan but not in the store"))
}
