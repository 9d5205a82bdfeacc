//! Wording a plan for the owner. The host does this from the plan that it will write, so a guest
//! cannot show one thing and do another.

use std::path::Path;
use std::rc::Rc;

use super::bulk;
use super::files::Files;
use super::preview::{KEEP_OUT, Place, Preview};
use super::redact::Guard;
use super::repeats::{self, each_passage};
use super::rows::Describer;
use super::selected::{Selected, Whole};
use super::turns::Wanted;
use super::{Request, Target, notes, shown};
use crate::erase::{Items, Selection};
use crate::model::error::Result;
use crate::model::plan::Plan;
use crate::model::{ProjectId, RecordId, SourceId};
use crate::ops::Context;
use crate::ops::capture::notes::{Note, Trouble};
use crate::os::folders;
use crate::store::{Cell, Store};
use crate::text::page::counted;
use crate::text::terms::Echo;

pub(super) struct Described {
    pub preview: Preview,
    pub reason: Option<String>,
    /// The project of all that it touches, if that is just one.
    pub project: Option<ProjectId>,
    pub guard: Guard,
    /// The highest ids that the description could see.
    pub newest: (SourceId, RecordId),
    pub files: Option<Files>,
    pub session: Option<String>,
    pub whole: Option<Whole>,
    leaves_copies: bool,
    /// Until the agents' files have been searched for it.
    wanted: Option<(Wanted, Items)>,
    /// The files in the granted places that the sources were read from.
    granted: Vec<(String, Place)>,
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
    let mut describer = Describer::new(store, &guard);
    let cut_records = selected.cells.iter().filter_map(|cell| cell.record).collect();
    let sources = describer.sources(plan, &selected.pieces)?;
    let mut records = describer.records(plan, cut_records)?;
    if let Target::About(picked) = &request.target {
        records
            .iter_mut()
            .for_each(|it| _ = it.key.take_if(|key| picked.topic.is_repeated_in(key)));
    }
    let mut names: Vec<String> =
        selected.cells.iter().filter(|cell| cell.record.is_none()).map(Cell::place).collect();
    let is_stored_whole = selected.whole.as_ref().is_some_and(|whole| whole.id.is_some());
    names.extend(
        is_stored_whole.then(|| "the project's name, paths, checkpoints and reasons".to_owned()),
    );
    let (mut remaining, mut unsearched) = (Vec::new(), None);
    if let Guard::Echo(echo) = &guard {
        (remaining, unsearched) = repeats::find(store, context.scope()?, plan, echo)?;
        if describer.hid_a_name() {
            let why = "it repeats the words; forgetting by text reaches it";
            remaining.push(Place::new("the name of a project, a session or a file", why));
        }
    }
    let (granted, outside): (Vec<_>, Vec<_>) = describer
        .copies(&sources)?
        .into_iter()
        .partition(|(path, _)| request.grants.covers(Path::new(path)));
    remaining.extend(outside.into_iter().map(|(_, place)| place));
    remaining.extend(shown::unreached(store, request, &guard, plan, &remaining)?);
    remaining.extend(
        selected.left.iter().map(|left| Place { place: guard.path(&left.place), ..left.clone() }),
    );
    let mut not_searched: Vec<String> =
        request.grants.not_searched().iter().map(|home| guard.path(home)).collect();
    not_searched.extend(unsearched);
    not_searched.extend(context.confined.then(|| "the store's other projects".to_owned()));
    let count = sources.len()
        + records.iter().filter(|record| record.cut || record.after.is_none()).count();
    let project = describer.only_project();
    let keep_out = if request.keep_out { request.to_keep_out()?.len() } else { 0 };
    let mut warnings = selected.warnings.clone();
    warnings.extend((keep_out > 0).then(|| KEEP_OUT.to_owned()));
    let preview = Preview {
        count,
        sources,
        records,
        names,
        remaining,
        not_searched,
        warnings,
        spared: selected.spared,
        keep_out,
        ..Preview::default()
    };
    let by_identity = request.grants.agents && matches!(guard, Guard::Echo(_));
    let wanted = match by_identity {
        true => {
            Some((Wanted::of(store, selected, plan)?, shown::items(store, &guard, selected, plan)?))
        }
        false => None,
    };
    let (newest, session) = (store.newest()?, selected.session.clone());
    Ok(Described {
        preview,
        reason,
        project,
        guard,
        newest,
        files: None,
        session,
        whole: selected.whole.clone(),
        leaves_copies: selected.leaves_copies,
        wanted,
        granted,
        notes: Vec::new(),
    })
}

impl Described {
    /// Adds the files. That takes a while, so call it with no transaction open.
    pub fn look_outside(&mut self, store: &Store, request: &Request) -> Result<()> {
        let (preview, (wanted, items)) = (&mut self.preview, self.wanted.take().unzip());
        let selection = match &request.target {
            Target::Words(_) if request.grants.is_empty() => None,
            Target::Words(sought) => Some(Selection::Words(Rc::clone(&sought.finder))),
            _ => wanted.as_ref().map(|wanted| wanted.selection.clone()),
        };
        if let Some(selection) = selection {
            let files = Files::plan(store, request, selection, items.unwrap_or_default())?;
            files.describe(&self.guard, preview);
            wanted.inspect(|wanted| wanted.describe_missing(&files.erasure, preview));
            if self.whole.is_some() {
                let listed = &files.erasure.plan.scan.files;
                let missed = |path: &Path| !listed.contains_key(path) && !folders::is_missing(path);
                self.granted.retain(|(path, _)| missed(Path::new(path)));
                preview.remaining.extend(self.granted.iter().map(|(_, place)| place.clone()));
            }
            self.files = Some(files);
        }
        if let Target::Words(sought) = &request.target {
            self.notes = notes::holding(store.home(), sought);
            preview.names.extend(self.notes.iter().map(|_| notes::NAME.to_owned()));
        }
        // Names alone are asked about too, and so is a fingerprint.
        if preview.count == 0 {
            preview.count = preview.names.len().max(preview.keep_out);
        }
        if self.whole.is_some() && preview.count == 0 && preview.remaining.is_empty() {
            return Err(bulk::no_such_project());
        }
        let Target::Words(sought) = &request.target else { return Ok(()) };
        let is_short = sought.words.iter().any(|words| {
            !words.is_ordinary() && words.expose().trim().chars().count() < SHORT_CHARS
        });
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

    /// Something that was probably meant stays, such as a transcript that may be the project's.
    pub fn leaves_copies(&self) -> bool {
        self.leaves_copies || (self.whole.is_some() && !self.granted.is_empty())
    }

    /// Forgetting by text found the words nowhere.
    pub fn is_no_match(&self) -> bool {
        let in_files = self.files.iter().any(|files| !files.erasure.plan.scan.files.is_empty());
        matches!(self.guard, Guard::Words(_)) && self.preview.count == 0 && !in_files
    }
}
