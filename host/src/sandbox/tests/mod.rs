//! The real component, run over a view in memory.

mod conformance;
mod contract;
pub(super) mod hostile;
mod memory;
mod plans;

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::stamp::{COMMAND, COMPONENT, STAMP, stamp};
use super::*;
use crate::model::error::{Code, Error};
use crate::model::{Ground, State};
use crate::model::{RecordId, SourceId};
use memory::{Memory, Script};

fn sources(ids: impl IntoIterator<Item = u32>) -> Selection {
    Selection { sources: ids.into_iter().map(SourceId).collect(), ..Selection::default() }
}

/// Forgets `s2`.
fn run(view: Rc<RefCell<Memory>>, script: Script) -> (Result<Ending>, Script) {
    let script = Rc::new(RefCell::new(script));
    let ending = forget(view, script.clone(), &sources([2]));
    (ending, Rc::into_inner(script).unwrap().into_inner())
}

#[test]
fn the_component_was_built_from_these_sources() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert_eq!(digest(), hex::encode(Sha256::digest(fs::read(root.join(COMPONENT)).unwrap())));
    // The published crate has no guest/ to compare with.
    if root.join("guest/Cargo.toml").exists() {
        let committed = fs::read_to_string(root.join(STAMP)).unwrap();
        assert!(
            committed.lines().eq(stamp(root).unwrap().lines()),
            "guest/ or wit/ changed after the component was built. Run `{COMMAND}`."
        );
    }
}

#[test]
fn verdicts_come_in_the_order_of_the_records() {
    let memory = Memory::chain(2);
    let records: Vec<_> = memory.records.into_values().rev().collect();
    let verdicts = judge(&records, &memory.citations[&RecordId(1)]).unwrap();
    let found: Vec<_> = verdicts.iter().map(|v| (v.record.0, v.state, v.ground)).collect();
    assert_eq!(
        found,
        [(2, State::Candidate, Ground::NoEvidence), (1, State::Active, Ground::Supported)]
    );
}

#[test]
fn unknown_rules_name_their_record() {
    let record = RecordFacts { rules: 9, ..Memory::chain(1).records[&RecordId(1)] };
    let error = judge(&[record], &[]).unwrap_err();
    assert_eq!(error.code, Code::Guest);
    assert!(error.message.contains("r1 was saved under rules"), "{error}");
}

#[test]
fn a_confirmed_plan_is_written_as_it_was_shown() {
    let view = Memory::chain(2).shared();
    let previewed = preview(view.clone(), &sources([2])).unwrap();
    let changes: Vec<_> = previewed.effects.iter().map(|e| (e.record.0, e.after)).collect();
    assert_eq!(changes, [(2, State::Candidate), (1, State::Active)]);

    let (ending, script) = run(view, Script::answering(Answer::Confirmed));
    assert_eq!(ending.unwrap(), Ending::Written);
    assert_eq!(script.steps, ["ask", "lock", "write"]);
    assert_eq!(script.plans, [previewed.clone(), previewed]);
}

#[test]
fn without_consent_nothing_is_locked_or_written() {
    for (answer, expected) in
        [(Answer::Declined, Ending::Declined), (Answer::Deferred, Ending::Deferred)]
    {
        let (ending, script) = run(Memory::chain(2).shared(), Script::answering(answer));
        assert_eq!((ending.unwrap(), script.steps), (expected, vec!["ask"]));
    }
}

#[test]
fn an_empty_plan_is_still_put_to_the_owner() {
    let (ending, script) = run(Memory::default().shared(), Script::answering(Answer::Confirmed));
    assert_eq!(ending.unwrap(), Ending::Written);
    assert_eq!(script.plans, [Plan::default(), Plan::default()]);
}

#[test]
fn only_a_related_write_during_the_dialog_refuses_the_commit() {
    for (cited, expected, last) in [(2, Ending::Changed, "lock"), (9, Ending::Written, "write")] {
        let view = Memory::chain(2).shared();
        let writer = view.clone();
        let meanwhile = Box::new(move || writer.borrow_mut().add(3, None, cited));
        let (ending, script) =
            run(view, Script { meanwhile, ..Script::answering(Answer::Confirmed) });
        assert_eq!((ending.unwrap(), script.steps.last()), (expected, Some(&last)));
    }
}

#[test]
fn a_change_in_the_hosts_own_part_refuses_the_commit() {
    let script = Script { writes: Ok(false), ..Script::answering(Answer::Confirmed) };
    assert_eq!(run(Memory::chain(2).shared(), script).0.unwrap(), Ending::Changed);
}

#[test]
fn the_hosts_errors_pass_through_unchanged() {
    let full = || Error::new(Code::DiskFull, "the disk is full", "Free some space.");
    let confirming = || Script::answering(Answer::Confirmed);
    let view = || Memory::chain(2).shared();
    let fails_later = view();
    let writer = fails_later.clone();
    let meanwhile = Box::new(move || writer.borrow_mut().failure = Some(full()));

    for (view, script) in [
        (view(), Script { answer: Err(full()), ..confirming() }),
        (view(), Script { writes: Err(full()), ..confirming() }),
        (fails_later.clone(), Script { meanwhile, ..confirming() }),
        (fails_later, confirming()),
    ] {
        let error = run(view, script).0.unwrap_err();
        assert_eq!(format!("{error:?}"), format!("{:?}", full()));
    }
}

#[test]
fn a_hundred_thousand_records_fit_the_budget() {
    const LENGTH: u32 = 100_000;
    let view = Memory::chain(LENGTH).shared();
    let walked = preview(view.clone(), &sources([LENGTH])).unwrap();
    assert_eq!(walked.effects.len(), 2);
    let all = preview(view, &sources(1..=LENGTH)).unwrap();
    assert_eq!(all.effects.len(), LENGTH as usize);
    assert!(all.effects.iter().all(|effect| effect.after == State::Candidate));
}
