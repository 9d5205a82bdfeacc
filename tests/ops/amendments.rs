//! Amending a saved record.

use crate::support::records::{decision, finding, successor, with};
use crate::support::{Json, World, json};

#[test]
fn an_adoption_activates_a_proposal_and_its_retraction_undoes_that() {
    let world = World::new();
    let [idea] = world.say_as("assistant", ["We could prune in March."]);
    let [yes, no] = world.say(["Yes, March.", "I spoke too soon."]);
    world.record(&[with(decision("march", &idea), json!({"adoption": []}))]);
    assert_eq!(world.states(), json!({"march": "candidate"}));

    let reply = world.amend(with(yes.cited(), json!({"op": "adopt", "record": "march"})));
    assert_eq!(reply["changed"].row("key", "march")["after"], "active");

    world.amend(json!({
        "op": "retract_adoption", "record": world.record_ref("march"),
        "source": yes.reference, "reason": no.cited(),
    }));
    assert_eq!(world.states(), json!({"march": "candidate"}));
}

#[test]
fn new_evidence_revives_a_record_that_lost_its_own() {
    let world = World::new();
    let [first, doubt, second] = world.say(["It leaks.", "That was dew.", "It does leak."]);
    world.record(&[finding("leak", &first)]);
    world.amend(json!({
        "op": "retract_evidence", "record": "leak",
        "source": first.reference, "reason": doubt.cited(),
    }));
    assert_eq!(world.states(), json!({"leak": "candidate"}));

    world.amend(with(second.evidence(), json!({"op": "add_evidence", "record": "leak"})));
    assert_eq!(world.states(), json!({"leak": "active"}));
    world.forget(&[&second.reference]);
    assert_eq!(world.states(), json!({"leak": "candidate"}));
}

#[test]
fn new_evidence_does_not_lift_a_quarantine() {
    let world = World::new();
    let [said] = world.say(["It leaks."]);
    world.record(&[finding("leak", &said.quoting("It drips."))]);
    let amendment = with(said.evidence(), json!({"op": "add_evidence", "record": "leak"}));
    world.try_record(&json!({"amend": [amendment]}));
    assert_eq!(world.states(), json!({"leak": "candidate"}));
}

#[test]
fn withdrawal_is_final_and_spares_a_superseded_record() {
    let world = World::new();
    let [old, new, stop] = world.say(["Prune in March.", "No, April.", "Drop that plan."]);
    world.record(&[decision("march", &old), successor("april", &new, "march")]);
    let withdraw = |key| json!({"op": "withdraw", "record": key, "reason": stop.cited()});

    world.try_record(&json!({"amend": [withdraw("march")]})).exits(2);
    world.amend(withdraw("april"));
    let withdrawn = json!({"march": "active", "april": "withdrawn"});
    assert_eq!(world.states(), withdrawn);

    let adopt = with(new.cited(), json!({"op": "adopt", "record": "april"}));
    world.try_record(&json!({"amend": [adopt]}));
    world.forget(&[&stop.reference]);
    assert_eq!(world.states(), withdrawn);
}

#[test]
fn a_reason_must_be_in_the_owners_words() {
    let world = World::new();
    let [said] = world.say(["It leaks."]);
    let [assistant] = world.say_as("assistant", ["Drop that."]);
    world.record(&[finding("leak", &said)]);
    for reason in [assistant.cited(), said.quoting("Never said.").cited()] {
        let withdraw = json!({"op": "withdraw", "record": "leak", "reason": reason});
        let document = json!({"records": [finding("other", &said)], "amend": [withdraw]});
        let output = world.try_record(&document);
        assert!(matches!(output.status.code(), Some(1 | 2)), "{output}");
        assert_eq!(world.states(), json!({"leak": "active"}));
    }
}
