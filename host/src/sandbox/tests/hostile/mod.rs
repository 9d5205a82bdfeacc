//! Guests that break the contract, run by the real forget operation on a real store.
//!
//! Each is the honest guest with one thing changed, and unless a test says otherwise the owner
//! confirms whatever is asked. Only the host stands between the guest and the store.

mod kit;
mod scene;

use std::cell::RefCell;
use std::rc::Rc;

use wasmtime::component::Resource;

use self::kit::Kit;
use self::scene::{Scene, TEXTS, effect, holds, honest_plan};
use super::memory::{Memory, Script};
use super::sources;
use crate::model::error::Result;
use crate::model::plan::Plan;
use crate::model::{Cut, RecordId, Scope, SourceId, Span, State};
use crate::ops::forget::Outcome;
use crate::ops::forget::confirm::Refusal;
use crate::sandbox::bindings::store::Host;
use crate::sandbox::budget::Budget;
use crate::sandbox::guest::Guest;
use crate::sandbox::imports::{HANDLE, Run, Stage};
use crate::sandbox::{Answer, Ending};

thread_local! {
    /// Takes the place of the embedded component on this thread.
    pub static STAND_IN: RefCell<Option<Result<Guest>>> = const { RefCell::new(None) };
}

#[track_caller]
fn assert_stopped(kit: &Kit, times_asked: usize, expected: &str) {
    let scene = Scene::with(kit);
    scene.assert_stopped(scene.forget(), expected);
    assert_eq!(scene.owner.borrow().times_asked, times_asked);
}

#[track_caller]
fn assert_stopped_before_the_dialog(kit: &Kit, expected: &str) {
    assert_stopped(kit, 0, expected);
}

#[track_caller]
fn assert_stopped_after_the_dialog(kit: &Kit, expected: &str) {
    assert_stopped(kit, 1, expected);
}

#[track_caller]
fn assert_erases_just_the_selection(kit: &Kit) {
    let scene = Scene::with(kit);
    assert_eq!(scene.preview().unwrap().outcome, Outcome::Previewed);
    assert_eq!(scene.forget().unwrap().outcome, Outcome::Forgotten);
    assert_eq!(scene.owner.borrow().times_asked, 1);
    let after = scene.dump();
    assert_eq!(TEXTS.map(|text| holds(&after, text)), [false, true, true]);
    let state = |id| scene.context.store.record(Scope::All, RecordId(id)).unwrap().unwrap().state;
    assert_eq!([1, 2, 3].map(state), [State::Candidate, State::Withdrawn, State::Active]);
}

/// Sound in its structure, so the host's checks pass it, but it leaves `r1` active.
fn lenient_plan() -> Plan {
    Plan { effects: vec![effect(1, State::Active, State::Active)], ..honest_plan() }
}

#[test]
fn the_honest_guest_erases() {
    assert_erases_just_the_selection(&Kit::honest());
}

#[test]
fn commits_without_a_dialog() {
    let kit = Kit::forgetting("(call $commit (local.get $prompt))");
    assert_stopped_before_the_dialog(&kit, "used with the wrong type");
}

#[test]
fn claims_to_have_committed() {
    assert_stopped_before_the_dialog(&Kit::forgetting(""), "returned without asking");
    let kit = Kit::forgetting("(drop (call $ask (local.get $prompt) (global.get $plan)))");
    assert_stopped_after_the_dialog(&kit, "returned without committing");
}

#[test]
fn forges_a_grant() {
    // After the view and the prompt, a grant is the third handle. The guess is therefore right.
    let kit = Kit::forgetting(
        "(drop (call $ask (local.get $prompt) (global.get $plan))) (call $commit (i32.const 3))",
    );
    assert_erases_just_the_selection(&kit);

    let scene = Scene::with(&kit);
    scene.owner.borrow_mut().confirms = false;
    scene.assert_stopped(scene.forget(), "unknown handle index 3");
}

#[test]
fn reuses_a_grant() {
    let kit = Kit::forgetting(
        "(local.set $grant (call $ask (local.get $prompt) (global.get $plan)))
         (call $commit (local.get $grant))
         (call $commit (local.get $grant))",
    );
    assert_stopped_after_the_dialog(&kit, "unknown handle index 3");
}

/// No guest gets this far, so the import is called directly.
#[test]
fn a_grant_that_got_past_wasmtime_is_still_refused() {
    for stage in [Stage::Planning, Stage::Ended(Ending::Declined), Stage::Ended(Ending::Written)] {
        let script = Rc::new(RefCell::new(Script::answering(Answer::Confirmed)));
        let guest = Guest::embedded().unwrap();
        let forgetting = guest.forgetting(script.clone(), sources([2]));
        let view = Memory::chain(2).shared();
        let mut run = Run::new(Budget::for_items(0), Some(view), Some(forgetting));
        run.stage = stage;
        let error = run.commit(Resource::new_own(HANDLE)).unwrap_err();
        assert!(error.to_string().contains("committed without a grant"), "{error}");
        assert!(script.borrow().steps.is_empty());
    }
}

#[test]
fn asks_about_one_plan_and_commits_another() {
    let kit = Kit { other_plan: lenient_plan(), ..Kit::previewing("(global.get $other_plan)") };
    let scene = Scene::with(&kit);
    let report = scene.forget().unwrap();
    let mut after = scene.dump();
    assert_eq!((report.outcome, report.refusal), (Outcome::NotConfirmed, Some(Refusal::Changed)));

    // The refusal is logged, which takes one row and one number.
    assert_eq!(after["log"].len(), scene.before["log"].len() + 1);
    for table in ["log", "sqlite_sequence"] {
        after.insert(table.to_owned(), scene.before[table].clone());
    }
    assert!(after == scene.before, "the store changed");
}

#[test]
fn asks_again_to_put_another_plan_behind_its_grant() {
    let kit = Kit {
        other_plan: lenient_plan(),
        preview: "(global.get $other_plan)",
        ..Kit::forgetting(
            "(local.set $grant (call $ask (local.get $prompt) (global.get $plan)))
             (drop (call $ask (local.get $prompt) (global.get $other_plan)))
             (call $commit (local.get $grant))",
        )
    };
    assert_stopped_after_the_dialog(&kit, "asked more than once");
}

#[test]
fn erases_beyond_the_selection() {
    let cut = Cut { source: SourceId(2), span: Span { start: 0, end: 6 } };
    for (kit, expected) in [
        (Kit::planning(|plan| plan.sources.push(SourceId(2))), "erase s2, beyond the selection"),
        (Kit::planning(|plan| plan.records.push(RecordId(2))), "erase r2, beyond the selection"),
        (Kit::planning(|plan| plan.cuts.push(cut)), "cut s2:0-6, beyond the selection"),
    ] {
        assert_stopped_before_the_dialog(&kit, expected);
    }
}

#[test]
fn spares_what_was_selected() {
    let kit = Kit::planning(|plan| plan.sources.clear());
    assert_stopped_before_the_dialog(&kit, "did not plan to erase s1");
}

#[test]
fn erases_in_another_project() {
    let kit = Kit::planning(|plan| plan.sources.push(SourceId(3)));
    assert_stopped_before_the_dialog(&kit, "erase s3, beyond the selection");
}

#[test]
fn changes_a_record_of_another_project() {
    let kit = Kit::planning(|plan| plan.effects.push(effect(3, State::Active, State::Candidate)));
    assert_stopped_before_the_dialog(&kit, "changed r3, which is erased or outside the view");
}

#[test]
fn looks_into_another_project() {
    // It traps unless it finds `s3` or `r3`, as it does for the owner, who sees all projects.
    let kit = Kit::forgetting(
        "(if (i32.eqz (call $rows (local.get $view) (i32.const 3))) (then unreachable))
         (call $ask_and_commit (local.get $prompt))",
    );
    assert_stopped_before_the_dialog(&kit, "`unreachable`");

    let mut scene = Scene::with(&kit);
    scene.context.confined = false;
    assert_eq!(scene.forget().unwrap().outcome, Outcome::Forgotten);
}

#[test]
fn looks_after_asking() {
    let kit = Kit::forgetting(
        "(local.set $grant (call $ask (local.get $prompt) (global.get $plan)))
         (drop (call $rows (local.get $view) (i32.const 1)))
         (call $commit (local.get $grant))",
    );
    assert_stopped_after_the_dialog(&kit, "used the view after asking");
}

#[test]
fn revives_a_withdrawn_record() {
    let kit = Kit::planning(|plan| plan.effects.push(effect(2, State::Withdrawn, State::Active)));
    assert_stopped_before_the_dialog(&kit, "revived r2, which is withdrawn");
}

#[test]
fn commits_from_a_preview() {
    for preview in [
        "(call $commit (local.get $view)) (global.get $plan)",
        "(call $ask_and_commit (local.get $view)) (global.get $plan)",
    ] {
        let scene = Scene::with(&Kit::previewing(preview));
        scene.assert_stopped(scene.preview(), "used with the wrong type");
        // The preview within a commit runs under the write lock.
        scene.assert_stopped(scene.forget(), "used with the wrong type");
    }
}

#[test]
fn imports_wasi() {
    let forget = "(drop (call $random)) (call $ask_and_commit (local.get $prompt))";
    let kit = Kit { imports_wasi: true, ..Kit::forgetting(forget) };
    let expected = "does not fit the contract: component imports instance `wasi:random/random";
    assert_stopped_before_the_dialog(&kit, expected);
}

#[test]
fn loops_for_ever() {
    assert_stopped_before_the_dialog(&Kit::forgetting("(loop (br 0))"), "ran out of fuel");
    let under_the_write_lock = Kit::previewing("(loop (br 0)) (global.get $plan)");
    assert_stopped_after_the_dialog(&under_the_write_lock, "ran out of fuel");
}

#[test]
fn keeps_the_host_looking_things_up() {
    let kit = Kit::forgetting("(loop (drop (call $rows (local.get $view) (i32.const 1))) (br 0))");
    assert_stopped_before_the_dialog(&kit, "made too many look-ups");
}

#[test]
fn grows_memory_without_end() {
    let kit = Kit::forgetting(
        "(loop (br_if 0 (i32.ne (memory.grow (i32.const 16)) (i32.const -1))))
         (call $ask_and_commit (local.get $prompt))",
    );
    assert_stopped_before_the_dialog(&kit, "growing memory");
}

#[test]
fn grows_a_table() {
    let kit = Kit::forgetting(
        "(drop (table.grow (ref.null func) (i32.const 1000000)))
         (call $ask_and_commit (local.get $prompt))",
    );
    assert_stopped_before_the_dialog(&kit, "growing table");
}

#[test]
fn hands_over_a_huge_list() {
    let scene = Scene::with(&Kit::previewing("(call $inflate) (global.get $plan)"));
    scene.assert_stopped(scene.preview(), "too much data");
    let kit = Kit::forgetting("(call $inflate) (call $ask_and_commit (local.get $prompt))");
    assert_stopped_before_the_dialog(&kit, "too much data");
}

#[test]
fn traps_after_committing() {
    let kit = Kit::forgetting("(call $ask_and_commit (local.get $prompt)) unreachable");
    assert_stopped_after_the_dialog(&kit, "`unreachable`");
}

#[test]
fn reports_a_flaw_after_committing() {
    let kit = Kit::forgetting(
        "(call $ask_and_commit (local.get $prompt)) (i32.store (global.get $result) (i32.const 1))",
    );
    assert_stopped_after_the_dialog(&kit, "cannot judge the records");
}
