//! The `store` and `dialog` imports: all that the guest can do, and when it may.

use std::cell::RefCell;
use std::rc::Rc;

use wasmtime::component::Resource;
use wasmtime::{StoreLimits, StoreLimitsBuilder};

use super::bindings::store::{self, CommitError, Grant};
use super::bindings::{Cross, dialog, types};
use super::budget::Budget;
use super::{Answer, Ending, Eraser, View, check, fault};
use crate::model::error::Result;
use crate::model::plan::{Plan, Selection};
use crate::model::{RecordId, SourceId};

/// A run has at most one view, one prompt and one grant, so a handle needs no table behind it.
/// Wasmtime sees to it that the guest holds only the handles that it was given.
pub const HANDLE: u32 = 0;

/// The host's state during one call of an export.
pub struct Run {
    pub budget: Budget,
    pub limits: StoreLimits,
    pub stage: Stage,
    view: Option<Rc<dyn View>>,
    forgetting: Option<Forgetting>,
}

/// Plans in a fresh instance of the same guest.
type Replan = dyn Fn(Rc<dyn View>, &Selection) -> Result<Plan>;

/// What stands behind the prompt and the grant.
pub struct Forgetting {
    pub replan: Box<Replan>,
    pub eraser: Rc<RefCell<dyn Eraser>>,
    pub selection: Selection,
}

pub enum Stage {
    Planning,
    Granted(Plan),
    Ended(Ending),
}

impl Run {
    pub fn new(budget: Budget, view: Option<Rc<dyn View>>, forgetting: Option<Forgetting>) -> Self {
        let limits = StoreLimitsBuilder::new()
            .memory_size(budget.memory_bytes)
            .memories(1)
            .table_elements(1000)
            .tables(4)
            .instances(8)
            .trap_on_grow_failure(true)
            .build();
        Self { budget, limits, stage: Stage::Planning, view, forgetting }
    }

    fn look_up<Row: Cross<Wire>, Wire>(
        &mut self,
        ids: usize,
        query: impl FnOnce(&dyn View) -> Result<Vec<Row>>,
    ) -> wasmtime::Result<Vec<Wire>> {
        self.spend(1 + ids)?;
        let (Stage::Planning, Some(view)) = (&self.stage, &self.view) else {
            return Err(fault("used the view after asking").into());
        };
        let rows = if ids == 0 { Vec::new() } else { query(&**view)? };
        self.spend(rows.len())?;
        Ok(rows.cross())
    }

    /// A look-up costs the guest almost no fuel, however much work it is for the host.
    fn spend(&mut self, lookups: usize) -> Result<()> {
        let left = self.budget.lookups.checked_sub(lookups as u64);
        self.budget.lookups = left.ok_or_else(|| fault("made too many look-ups"))?;
        Ok(())
    }
}

fn sources(ids: &[u32]) -> Vec<SourceId> {
    ids.cross()
}

fn records(ids: &[u32]) -> Vec<RecordId> {
    ids.cross()
}

type Handle = Resource<store::View>;

impl store::HostView for Run {
    fn revisions(&mut self, _: Handle, ids: Vec<u32>) -> wasmtime::Result<Vec<u32>> {
        self.look_up(ids.len(), |view| view.revisions(&sources(&ids)))
    }

    fn versions(
        &mut self,
        _: Handle,
        notes: Vec<u32>,
        ids: Vec<u32>,
    ) -> wasmtime::Result<Vec<types::Version>> {
        self.look_up(notes.len() + ids.len(), |view| {
            view.versions(&sources(&notes), &records(&ids))
        })
    }

    fn citing(&mut self, _: Handle, ids: Vec<u32>) -> wasmtime::Result<Vec<u32>> {
        self.look_up(ids.len(), |view| view.citing(&sources(&ids)))
    }

    fn records(&mut self, _: Handle, ids: Vec<u32>) -> wasmtime::Result<Vec<types::RecordFacts>> {
        self.look_up(ids.len(), |view| view.records(&records(&ids)))
    }

    fn successors(&mut self, _: Handle, ids: Vec<u32>) -> wasmtime::Result<Vec<u32>> {
        self.look_up(ids.len(), |view| view.successors(&records(&ids)))
    }

    fn citations(
        &mut self,
        _: Handle,
        ids: Vec<u32>,
    ) -> wasmtime::Result<Vec<types::CitationFacts>> {
        self.look_up(ids.len(), |view| view.citations(&records(&ids)))
    }

    fn drop(&mut self, _: Handle) -> wasmtime::Result<()> {
        Ok(())
    }
}

impl dialog::HostPrompt for Run {
    fn ask(
        &mut self,
        _: Resource<dialog::Prompt>,
        plan: types::Plan,
    ) -> wasmtime::Result<dialog::Answer> {
        let (Stage::Planning, Some(view), Some(forgetting)) =
            (&self.stage, &self.view, &self.forgetting)
        else {
            return Err(fault("asked more than once").into());
        };
        let plan = plan.cross();
        check::plan(&**view, &forgetting.selection, &plan)?;
        let answer = forgetting.eraser.borrow_mut().ask(&plan)?;
        let (stage, answer) = match answer {
            Answer::Confirmed => {
                (Stage::Granted(plan), dialog::Answer::Granted(Resource::new_own(HANDLE)))
            }
            Answer::Declined => (Stage::Ended(Ending::Declined), dialog::Answer::Declined),
            Answer::Deferred => (Stage::Ended(Ending::Deferred), dialog::Answer::Deferred),
        };
        self.stage = stage;
        Ok(answer)
    }

    fn drop(&mut self, _: Resource<dialog::Prompt>) -> wasmtime::Result<()> {
        Ok(())
    }
}

impl store::Host for Run {
    fn commit(&mut self, _: Resource<Grant>) -> wasmtime::Result<Result<(), CommitError>> {
        let (Stage::Granted(confirmed), Some(view), Some(Forgetting { replan, eraser, selection })) =
            (&self.stage, &self.view, &self.forgetting)
        else {
            return Err(fault("committed without a grant").into());
        };
        eraser.borrow_mut().lock()?;
        let present = replan(Rc::clone(view), selection)?;
        let written = present == *confirmed && eraser.borrow_mut().write(confirmed)?;
        self.stage = Stage::Ended(if written { Ending::Written } else { Ending::Changed });
        Ok(if written { Ok(()) } else { Err(CommitError::Changed) })
    }
}

impl store::HostGrant for Run {
    fn drop(&mut self, _: Resource<Grant>) -> wasmtime::Result<()> {
        Ok(())
    }
}

impl dialog::Host for Run {}

impl types::Host for Run {}
