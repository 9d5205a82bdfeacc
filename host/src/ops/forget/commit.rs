//! The host's side of one forget: it asks the owner, takes the lock and writes, as the guest calls
//! for each. The outcome is read from here, never from the guest.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, RandomState};
use std::rc::Rc;
use std::sync::LazyLock;

use super::confirm::{Addition, Dialog, Question, Refusal, Reply};
use super::describe::{Described, describe};
use super::redact::Guard;
use super::repeats::each_text;
use super::selected::Selected;
use super::{Receipt, Request, Target};
use crate::model::error::{Error, Result};
use crate::model::plan::Plan;
use crate::model::{Cut, KeptOutId, Operation, Ref, Scope};
use crate::ops::Context;
use crate::os::fail_point;
use crate::sandbox::{self, Answer, Eraser};
use crate::store::{LogEntry, Replay};

#[derive(Clone, Copy)]
pub(super) enum Progress {
    Planning,
    /// All of it was forgotten earlier, so there is nothing to ask.
    NothingLeft,
    Refused(Refusal),
    Deferred,
    Add(Addition),
    Confirmed,
    Written(Receipt),
}

pub(super) struct Session {
    context: Context,
    request: Request,
    selected: Selected,
    dialog: Rc<RefCell<dyn Dialog>>,
    asked: Option<Asked>,
    pub progress: Progress,
    pub kept_out: Vec<KeptOutId>,
}

struct Asked {
    described: Described,
    refs: Vec<Ref>,
    editions: Vec<Option<u32>>,
}

impl Session {
    pub fn new(
        context: &Context,
        request: &Request,
        selected: &Selected,
        dialog: Rc<RefCell<dyn Dialog>>,
    ) -> Self {
        let (context, request, selected) = (context.clone(), request.clone(), selected.clone());
        Self {
            context,
            request,
            selected,
            dialog,
            asked: None,
            progress: Progress::Planning,
            kept_out: Vec::new(),
        }
    }

    fn asked(&self) -> Result<&Asked> {
        self.asked.as_ref().ok_or_else(|| Error::internal("the planner ended without a plan"))
    }

    pub fn described(&self) -> Result<&Described> {
        Ok(&self.asked()?.described)
    }

    /// A refused erasure logs no reason: what was not confirmed leaves no words behind.
    pub fn log_refusal(&self) -> Result<()> {
        let Asked { described, refs, .. } = self.asked()?;
        let entry =
            LogEntry::new(self.context.via, Operation::ForgetRefused, described.project, refs);
        self.context
            .store
            .log(&LogEntry { counts: &[("asked", described.preview.count)], ..entry })
            .map(drop)
    }

    /// After another cut, the same span of a source names other words than those confirmed.
    fn editions(&self, plan: &Plan) -> Result<Vec<Option<u32>>> {
        let edition =
            |cut: &Cut| Ok(self.context.store.source(Scope::All, cut.source)?.map(|s| s.edition));
        plan.cuts.chunk_by(|a, b| a.source == b.source).map(|cuts| edition(&cuts[0])).collect()
    }
}

impl Eraser for Session {
    fn ask(&mut self, plan: &Plan) -> Result<Answer> {
        let store = self.context.store.clone();
        let mut described = describe(&self.context, &self.request, &self.selected, plan)?;
        let refs = described.preview.sources.iter().map(|source| Ref::Source(source.id));
        let records =
            described.preview.records.iter().filter(|record| record.cut || record.after.is_none());
        let refs = refs.chain(records.map(|record| Ref::Record(record.id))).collect();
        let editions = self.editions(plan)?;
        // No transaction is open while the owner thinks.
        store.rollback();
        described.look_outside(&store, &self.request)?;

        let texts = || {
            let mut texts = Vec::new();
            store.read(|| {
                each_text(&store, plan, |what, text, _| texts.push((what, text.to_owned())))
            })?;
            Ok(texts)
        };
        let preview = &described.preview;
        let files: Vec<_> = preview.files.iter().map(|file| (&file.path, file.removed)).collect();
        let digest = digest((plan, &editions, files));
        self.progress = match preview.count {
            0 => Progress::NothingLeft,
            count => {
                let can_drop_reasoning =
                    !self.request.drop_reasoning && preview.files_with_reasoning() > 0;
                let can_keep_out = !self.request.keep_out
                    && self.request.to_keep_out().is_ok_and(|words| !words.is_empty());
                let question =
                    Question { preview, digest, can_drop_reasoning, can_keep_out, texts: &texts };
                match self.dialog.borrow_mut().ask(&question)? {
                    Reply::Typed(answer) if answer.trim() == count.to_string() => {
                        Progress::Confirmed
                    }
                    Reply::Typed(answer) if answer.trim().is_empty() => {
                        Progress::Refused(Refusal::EmptyAnswer)
                    }
                    Reply::Typed(_) => Progress::Refused(Refusal::WrongAnswer),
                    Reply::Deferred => Progress::Deferred,
                    Reply::Add(addition) => Progress::Add(addition),
                    Reply::Refused(refusal) => Progress::Refused(refusal),
                }
            }
        };
        self.asked = Some(Asked { described, refs, editions });
        Ok(match self.progress {
            Progress::Confirmed => Answer::Confirmed,
            Progress::Deferred | Progress::Add(_) => Answer::Deferred,
            _ => Answer::Declined,
        })
    }

    fn lock(&mut self) -> Result<()> {
        fail_point::reach("forget-confirmed");
        self.context.store.begin_write()
    }

    fn write(&mut self, plan: &Plan) -> Result<bool> {
        let Asked { described, refs, editions } = self.asked()?;
        if *editions != self.editions(plan)? {
            return Ok(false);
        }
        let store = &self.context.store;
        let counts = [
            ("sources", plan.sources.len()),
            ("records", plan.records.len()),
            ("cuts", plan.cuts.len()),
            ("files", described.preview.files.len()),
            ("judged", plan.effects.len()),
        ];
        let entry = LogEntry::new(self.context.via, Operation::Forget, described.project, refs);
        let erased = || described.preview.records.iter().filter(|record| record.after.is_none());
        let keyed = erased().max_by_key(|record| record.id).filter(|last| {
            described.whole.is_none() && erased().all(|record| record.key == last.key)
        });
        // Only a memory's key outlives it, for its history. Another record's key is one of its words,
        // and so is any key on a topic.
        let last = keyed.map(|record| store.record(Scope::All, record.id)).transpose()?.flatten();
        let is_memory = last.is_some_and(|record| record.memory.is_some());
        let keeps_key = is_memory && !matches!(self.request.target, Target::About(_));
        let (id, at) = store.log(&LogEntry {
            counts: &counts,
            reason: described.reason.as_deref(),
            record: keyed.map(|record| record.id),
            key: keyed.filter(|_| keeps_key).and_then(|record| record.key.as_deref()),
            ..entry
        })?;
        if let Guard::Words(sought) = &described.guard {
            store.cut_cells(&self.selected.cells, |text| sought.cut(text))?;
        }
        let repeats = |text: &str| {
            described.guard.is_in_reason(text)
                || matches!(&self.request.target, Target::About(it) if it.topic.is_repeated_in(text))
        };
        store.scrub_labels(&plan.records, repeats)?;
        let whole = described.whole.as_ref().and_then(|whole| whole.id);
        whole.map(|project| store.seal_names(project)).transpose()?;
        store.erase(plan, id)?;
        store.scrub_log(&plan.records, repeats)?;
        if let (Target::Key(_, conditions), Some(project), Some(record)) =
            (&self.request.target, described.project, keyed)
        {
            conditions.note_call(
                store,
                project,
                Replay { operation: Operation::Forget, subject: record.id.0, log: id },
            )?;
        }
        whole.map(|project| store.erase_project(project, id)).transpose()?;
        described.files.iter().try_for_each(|files| files.mark_unfinished(store))?;
        for &cut in &self.selected.spelled {
            if let Some(source) = store.source(Scope::All, cut.source)? {
                store.mark_forgotten(Ref::Cut(cut), source.project_id, None, id)?;
            }
        }
        if self.request.keep_out {
            let words = self.request.to_keep_out()?;
            self.kept_out =
                words.iter().map(|words| store.keep_out(words)).collect::<Result<_>>()?;
        }
        fail_point::reach("forget-written");
        self.progress = Progress::Written(Receipt { id, at, component: sandbox::digest() });
        Ok(true)
    }
}

/// Keyed anew in each process, so that nobody can work out two plans with one digest.
fn digest(value: impl Hash) -> u64 {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    KEY.hash_one(value)
}
