//! Loads a component, and calls each export in a fresh instance under a budget.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use wasmtime::component::{Component, HasSelf, Linker, Resource};
use wasmtime::{Engine, Store, Trap};

use super::bindings::types::{self, Flaw};
use super::bindings::{self, Cross, GuestPre};
use super::budget::Budget;
use super::config::config;
use super::imports::{Forgetting, HANDLE, Run, Stage};
use super::{Ending, Eraser, View, check, fault};
use crate::model::error::{Code, Error, Result};
use crate::model::plan::{CitationFacts, Plan, RecordFacts, Selection, Verdict};
use crate::model::{CitationId, RecordId};

/// A component that is linked to `store` and `dialog`, and to nothing else.
#[derive(Clone)]
pub struct Guest(GuestPre<Run>);

impl Guest {
    pub fn embedded() -> Result<Self> {
        #[cfg(test)]
        if let Some(guest) = super::tests::hostile::STAND_IN.with_borrow(Clone::clone) {
            return guest;
        }
        static GUEST: LazyLock<Result<Guest>> = LazyLock::new(|| {
            Guest::link(&load().map_err(|cause| {
                Error::new(
                    Code::Guest,
                    format!("cannot load the component: {cause:#}"),
                    "Check that this process may map executable memory.",
                )
            })?)
        });
        GUEST.clone()
    }

    /// Only tests have another component to pass: the program is built without a Wasm compiler.
    pub fn link(component: &Component) -> Result<Self> {
        let mut linker = Linker::new(component.engine());
        bindings::Guest::add_to_linker::<_, HasSelf<_>>(&mut linker, |run| run)
            .and_then(|()| GuestPre::new(linker.instantiate_pre(component)?))
            .map(Self)
            .map_err(|cause| fault(format_args!("does not fit the contract: {cause}")))
    }

    pub fn judge(
        &self,
        records: &[RecordFacts],
        citations: &[CitationFacts],
    ) -> Result<Vec<Verdict>> {
        let budget = Budget::for_items((records.len() + citations.len()) as u64);
        let facts: (Vec<types::RecordFacts>, Vec<types::CitationFacts>) =
            (records.cross(), citations.cross());
        let (verdicts, _) = self.call(Run::new(budget, None, None), |exports, store| {
            exports.efface_forget_judge().call_judge(store, &facts.0, &facts.1)
        })?;
        let verdicts: Vec<Verdict> = verdicts.cross();
        check::verdicts(records, &verdicts)?;
        Ok(verdicts)
    }

    pub fn preview(&self, view: Rc<dyn View>, selection: &Selection) -> Result<Plan> {
        let run = Run::new(budget(&*view, selection)?, Some(Rc::clone(&view)), None);
        let (plan, _) = self.call(run, |exports, store| {
            let view = Resource::new_borrow(HANDLE);
            exports.efface_forget_planner().call_preview(store, view, &selection.cross())
        })?;
        let plan = plan.cross();
        check::plan(&*view, selection, &plan)?;
        Ok(plan)
    }

    pub fn forget(
        &self,
        view: Rc<dyn View>,
        eraser: Rc<RefCell<dyn Eraser>>,
        selection: &Selection,
    ) -> Result<Ending> {
        let forgetting = self.forgetting(eraser, selection.clone());
        let run = Run::new(budget(&*view, selection)?, Some(view), Some(forgetting));
        let (_claimed, stage) = self.call(run, |exports, store| {
            let (view, prompt) = (Resource::new_borrow(HANDLE), Resource::new_borrow(HANDLE));
            exports.efface_forget_planner().call_forget(store, view, prompt, &selection.cross())
        })?;
        match stage {
            Stage::Ended(ending) => Ok(ending),
            Stage::Planning => Err(fault("returned without asking")),
            Stage::Granted(_) => Err(fault("returned without committing a confirmed plan")),
        }
    }

    pub fn forgetting(&self, eraser: Rc<RefCell<dyn Eraser>>, selection: Selection) -> Forgetting {
        let guest = self.clone();
        Forgetting {
            replan: Box::new(move |view, selection| guest.preview(view, selection)),
            eraser,
            selection,
        }
    }

    fn call<T>(
        &self,
        run: Run,
        export: impl FnOnce(bindings::Guest, &mut Store<Run>) -> wasmtime::Result<Result<T, Flaw>>,
    ) -> Result<(T, Stage)> {
        let budget = run.budget;
        let mut store = Store::new(self.0.engine(), run);
        store.limiter(|run| &mut run.limits);
        store.set_hostcall_fuel(budget.transfer_bytes);
        store.set_fuel(budget.fuel).map_err(Error::internal)?;
        let exports = self.0.instantiate(&mut store).map_err(stopped)?;
        let value = export(exports, &mut store).map_err(stopped)?.map_err(refused)?;
        Ok((value, store.into_data().stage))
    }
}

#[expect(unsafe_code)]
fn load() -> wasmtime::Result<Component> {
    let engine = Engine::new(&config())?;
    let compiled = include_bytes!(concat!(env!("OUT_DIR"), "/efface.cwasm"));
    // SAFETY: these bytes are what `precompile_component` gave the build script, and they are part
    // of this executable, so they are as trusted as the code around them.
    unsafe { Component::deserialize(&engine, compiled) }
}

fn budget(view: &dyn View, selection: &Selection) -> Result<Budget> {
    let selected = selection.sources.len() + selection.records.len() + selection.cuts.len();
    Ok(Budget::for_items(view.size()?.saturating_add(selected as u64)))
}

/// The host's own error if an import raised one, and otherwise the guest's trap.
fn stopped(cause: wasmtime::Error) -> Error {
    match (cause.downcast_ref::<Error>(), cause.downcast_ref::<Trap>()) {
        (Some(error), _) => error.clone(),
        (_, Some(Trap::OutOfFuel)) => fault("ran out of fuel"),
        _ => fault(format_args!("was stopped: {}", cause.root_cause())),
    }
}

fn refused(flaw: Flaw) -> Error {
    let damaged = "Nothing was changed. The links between the store's records are damaged.";
    let (cause, hint) = match flaw {
        Flaw::UnknownRules(id) => (
            format!("{} was saved under rules that this version lacks", RecordId(id)),
            "Nothing was changed. Update efface.",
        ),
        Flaw::Duplicate(id) => (format!("{} was given twice", RecordId(id)), damaged),
        Flaw::DanglingLink(id) => {
            (format!("{} has a link that leads nowhere", RecordId(id)), damaged)
        }
        Flaw::Cycle(id) => (format!("{} is its own predecessor", RecordId(id)), damaged),
        Flaw::StrayCitation(id) => (format!("{} has no record", CitationId(id)), damaged),
    };
    Error::new(Code::Guest, format!("cannot judge the records: {cause}"), hint)
}
