//! The host's checks accept the component's plans, and refuse each of them once it is altered.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::memory::Memory;
use super::sources;
use crate::model::error::Code;
use crate::model::plan::{Plan, Selection, Version};
use crate::model::{CitationId, Cut, RecordId, SourceId, Span, State};
use crate::sandbox::{check, judge, preview};

fn cut(source: u32, start: u32, end: u32) -> Cut {
    Cut { source: SourceId(source), span: Span { start, end } }
}

#[test]
fn an_altered_plan_is_refused() {
    let mut memory = Memory::chain(3);
    memory.add(4, None, 4);
    memory.add(5, None, 5);
    let withdrawn = memory.records.get_mut(&RecordId(4)).unwrap();
    (withdrawn.withdrawn, withdrawn.state) = (true, State::Withdrawn);
    let view = memory.shared();
    let selection =
        Selection { records: vec![RecordId(2)], cuts: vec![cut(5, 0, 4)], ..sources([4]) };
    let honest = preview(view.clone(), &selection).unwrap();
    assert_eq!(honest.effects.iter().map(|e| e.record.0).collect::<Vec<_>>(), [1, 3, 4]);

    type Alteration = fn(&mut Plan);
    let cases: [(Alteration, &str); 19] = [
        (|plan| plan.sources.push(SourceId(5)), "erase s5, beyond"),
        (|plan| plan.sources.push(SourceId(4)), "twice"),
        (|plan| plan.sources.clear(), "did not plan to erase s4"),
        (|plan| plan.records.push(RecordId(5)), "erase r5, beyond"),
        (|plan| plan.records.clear(), "did not plan to erase r2"),
        (|plan| plan.cuts[0].span.end = 5, "cut s5:0-5, beyond"),
        (|plan| plan.lost.push(CitationId(5)), "drop citation 5, beyond"),
        (|plan| plan.lost.clear(), "did not plan to drop citation 4"),
        (|plan| plan.effects.push(plan.effects[2]), "twice"),
        (|plan| plan.effects.swap(0, 1), "out of order"),
        (|plan| _ = plan.effects.remove(0), "left out the effect on r1"),
        (|plan| _ = plan.effects.remove(1), "left out the effect on r3"),
        (|plan| _ = plan.effects.remove(2), "left out the effect on r4"),
        (|plan| add_effect(plan, 9), "r9, which is erased or outside"),
        (|plan| add_effect(plan, 5), "misstated the present state of r5"),
        (|plan| plan.effects[1].supersedes = Some(RecordId(5)), "r3 the wrong predecessor"),
        (|plan| plan.effects[0].holder = Some(RecordId(2)), "place of r1 to r2"),
        (|plan| plan.effects[0].after = State::Withdrawn, "withdrew r1"),
        (revive, "revived r4"),
    ];
    for (alter, expected) in cases {
        let mut plan = honest.clone();
        alter(&mut plan);
        let error = check::plan(&*view, &selection, &plan).unwrap_err();
        assert_eq!(error.code, Code::Guest);
        assert!(error.message.contains(expected), "{expected}: {error}");
    }
}

fn add_effect(plan: &mut Plan, record: u32) {
    let mut effect = plan.effects[2];
    effect.record = RecordId(record);
    plan.effects.push(effect);
}

fn revive(plan: &mut Plan) {
    plan.effects[2].after = State::Active;
    plan.effects.rotate_right(1);
}

#[test]
fn altered_verdicts_are_refused() {
    let mut records: Vec<_> = Memory::chain(2).records.into_values().collect();
    records[1].withdrawn = true;
    let honest = judge(&records, &[]).unwrap();
    let refusal = |verdicts: &[_]| check::verdicts(&records, verdicts).unwrap_err().message;

    assert!(refusal(&honest[..1]).contains("one verdict for each"));
    let mut revived = honest.clone();
    revived[1].state = State::Active;
    assert!(refusal(&revived).contains("revived r2"));
    let mut looped = honest;
    looped[0].holder = Some(RecordId(1));
    assert!(refusal(&looped).contains("place of r1 to r1"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn host_and_guest_agree_on_what_a_selection_reaches(
        extra_citations in vec((1..9_u32, 1..12_u32), 0..6),
        erased_sources in vec(1..14_u32, 0..3),
        erased_records in vec(1..10_u32, 0..4),
        cuts in vec((1..14_u32, 0..30_u32, 0..30_u32), 0..6),
        with_records: bool,
    ) {
        let mut memory = Memory::chain(6);
        memory.add(7, None, 7);
        memory.add(8, Some(7), 8);
        memory.versions = [7, 8].map(|n| Version { record: RecordId(n), note: SourceId(n) }).into();
        memory.revised = vec![SourceId(1), SourceId(4)];
        extra_citations.iter().for_each(|&(record, source)| memory.cite(record, source));
        let selection = Selection {
            records: erased_records.into_iter().map(RecordId).collect(),
            cuts: cuts.into_iter().map(|(source, start, end)| cut(source, start, end)).collect(),
            with_records,
            ..sources(erased_sources)
        };
        let plan = preview(memory.shared(), &selection);
        prop_assert!(plan.is_ok(), "{plan:?}");
    }
}
