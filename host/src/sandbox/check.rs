//! Checks the structure of what the guest returns. Which state a record earns is the guest's call.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

use super::reach::Reach;
use super::{View, fault};
use crate::model::error::Result;
use crate::model::plan::{Effect, Plan, RecordFacts, Selection, Verdict};
use crate::model::{RecordId, State};

type Facts = HashMap<RecordId, RecordFacts>;

pub fn verdicts(records: &[RecordFacts], verdicts: &[Verdict]) -> Result<()> {
    if !records.iter().map(|record| record.id).eq(verdicts.iter().map(|verdict| verdict.record)) {
        return Err(fault("did not give one verdict for each record"));
    }
    let predecessors: HashMap<_, _> = records.iter().map(|r| (r.id, r.supersedes)).collect();
    records.iter().zip(verdicts).try_for_each(|(record, verdict)| {
        withdrawal(record, verdict.state)?;
        place(record.id, verdict.holder, |holder| *predecessors.get(&holder)?)
    })
}

pub fn plan(view: &dyn View, selection: &Selection, plan: &Plan) -> Result<()> {
    let reach = Reach::of(view, selection)?;
    same("erase", &plan.sources, &reach.sources)?;
    same("erase", &plan.records, &reach.records)?;
    same("cut", &plan.cuts, &reach.cuts)?;
    same("drop", &plan.lost, reach.lost.keys())?;

    let effects: HashMap<_, _> = plan.effects.iter().map(|e| (e.record, e)).collect();
    if effects.len() != plan.effects.len() || !plan.effects.is_sorted_by_key(rank) {
        return Err(fault("listed effects twice or out of order"));
    }

    let erased = facts(view, &plan.records)?;
    let above_erased = erased.values().filter_map(|record| record.supersedes);
    let mut named: Vec<_> = above_erased.chain(view.successors(&plan.records)?).collect();
    named.extend(plan.effects.iter().flat_map(|e| [Some(e.record), e.holder]).flatten());
    named.sort_unstable();
    named.dedup();
    named.retain(|id| !erased.contains_key(id));
    let survivors = facts(view, &named)?;

    let is_erased = |link: Option<RecordId>| link.is_some_and(|id| erased.contains_key(&id));
    let unlinked = survivors.values().filter(|r| is_erased(r.supersedes) || is_erased(r.holder));
    let touched = unlinked.map(|record| &record.id).chain(reach.lost.values());
    if let Some(id) = touched.filter(|id| !effects.contains_key(id)).min() {
        return Err(fault(format_args!("left out the effect on {id}")));
    }

    let bypasses = bypasses(&erased);
    let predecessor = |id: RecordId| {
        let stored = survivors.get(&id)?.supersedes?;
        bypasses.get(&stored).copied().unwrap_or(Some(stored))
    };
    plan.effects.iter().try_for_each(|effect| {
        let id = effect.record;
        let Some(record) = survivors.get(&id) else {
            return Err(fault(format_args!("changed {id}, which is erased or outside the view")));
        };
        if effect.before != record.state {
            return Err(fault(format_args!("misstated the present state of {id}")));
        }
        if effect.supersedes != predecessor(id) {
            return Err(fault(format_args!("gave {id} the wrong predecessor")));
        }
        withdrawal(record, effect.after)?;
        place(id, effect.holder, predecessor)
    })
}

/// `allowed` is sorted. `verb` says what a plan does to the things it lists.
fn same<'a, T: Ord + Display + 'a>(
    verb: &str,
    planned: &'a [T],
    allowed: impl IntoIterator<Item = &'a T, IntoIter: Clone>,
) -> Result<()> {
    let allowed = allowed.into_iter();
    if allowed.clone().eq(planned) {
        return Ok(());
    }
    let (planned, allowed) = (BTreeSet::from_iter(planned), BTreeSet::from_iter(allowed));
    Err(match (planned.difference(&allowed).next(), allowed.difference(&planned).next()) {
        (Some(extra), _) => fault(format_args!("planned to {verb} {extra}, beyond the selection")),
        (_, Some(missed)) => fault(format_args!("did not plan to {verb} {missed}")),
        _ => fault(format_args!("listed what to {verb} twice or out of order")),
    })
}

fn rank(effect: &Effect) -> (u8, RecordId) {
    let group = match (effect.before, effect.after) {
        (before, after) if before == after => 3,
        (State::Active, _) => 0,
        (_, State::Active) => 1,
        _ => 2,
    };
    (group, effect.record)
}

fn facts(view: &dyn View, ids: &[RecordId]) -> Result<Facts> {
    Ok(view.records(ids)?.into_iter().map(|record| (record.id, record)).collect())
}

/// For each erased record, its nearest predecessor that survives.
fn bypasses(erased: &Facts) -> HashMap<RecordId, Option<RecordId>> {
    let mut bypasses = HashMap::new();
    for &start in erased.keys() {
        let mut path = Vec::new();
        let mut next = Some(start);
        while let Some(record) = next.and_then(|id| erased.get(&id)) {
            if let Some(&known) = bypasses.get(&record.id) {
                next = known;
                break;
            }
            // Marked on the way up, so that a cycle in a damaged store ends the walk.
            bypasses.insert(record.id, None);
            path.push(record.id);
            next = record.supersedes;
        }
        bypasses.extend(path.into_iter().map(|id| (id, next)));
    }
    bypasses
}

/// Withdrawing is the owner's act, and final.
fn withdrawal(record: &RecordFacts, state: State) -> Result<()> {
    match (record.withdrawn, state == State::Withdrawn) {
        (true, false) => Err(fault(format_args!("revived {}, which is withdrawn", record.id))),
        (false, true) => Err(fault(format_args!("withdrew {}", record.id))),
        _ => Ok(()),
    }
}

fn place(
    id: RecordId,
    holder: Option<RecordId>,
    predecessor: impl Fn(RecordId) -> Option<RecordId>,
) -> Result<()> {
    match holder.filter(|&holder| predecessor(holder) != Some(id)) {
        Some(other) => Err(fault(format_args!("gave the place of {id} to {other}, no successor"))),
        None => Ok(()),
    }
}
