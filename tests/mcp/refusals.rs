//! Every way in which a dialog can end without a yes. Each leaves the source where it is.

use crate::support::mcp::{ERAS, Era, Reply, Wire, typing};
use crate::support::records::{decision, with};
use crate::support::{Json, Value, World, json};

const TEXTS: [&str; 2] = ["Prune in March.", "Water at dusk."];

fn world() -> World {
    let world = World::new();
    assert_eq!(world.say(TEXTS).map(|said| said.reference), ["s1", "s2"]);
    world
}

fn apply(source: &str) -> Value {
    json!({"name": "forget_apply", "arguments": {"sources": [source]}})
}

/// The call again, with an answer to the dialog that it was `asked`.
fn retry(source: &str, asked: &Value, answer: Value) -> Value {
    let fields =
        json!({"requestState": asked["requestState"], "inputResponses": {"confirm": answer}});
    with(apply(source), fields)
}

#[track_caller]
fn assert_refused(world: &World, reply: Reply, cause: &str) {
    let text = reply.fails(cause);
    assert!(text.starts_with("Error (not_confirmed): nothing was forgotten"), "{text}");
    let command = format!("efface forget s1 --home {}", world.store().display());
    assert!(text.contains(&command) && !text.contains("type"), "{text}");
    assert_eq!(world.texts(), TEXTS);
}

#[test]
fn only_accepting_with_the_number_is_a_yes() {
    let answers = [
        (json!({"action": "decline"}), "declined"),
        (json!({"action": "decline", "content": {"confirm": "1"}}), "declined"),
        (json!({"action": "cancel", "content": {"confirm": "1"}}), "cancelled"),
        (json!({"action": "accept"}), "empty"),
        (json!({"action": "accept", "content": {}}), "empty"),
        (typing(" "), "empty"),
        (typing("2"), "not the number"),
        (typing("yes"), "not the number"),
        (json!({"action": "accept", "content": {"confirm": true}}), "not the number"),
    ];
    for era in ERAS {
        let world = world();
        let client = world.mcp(era);
        for (answer, cause) in answers.clone() {
            let reply = client.call_answering("forget_apply", json!({"sources": ["s1"]}), answer);
            assert_refused(&world, reply, cause);
        }
    }
}

#[test]
fn a_client_with_no_forms_cannot_forget() {
    let world = world();
    for era in ERAS {
        for capabilities in [json!({}), json!({"elicitation": {"url": {}}})] {
            let mut wire = Wire::with_capabilities(world.call(&["mcp"]), era, capabilities);
            assert_refused(&world, Reply::of(&wire.call(apply("s1"))), "cannot show");
        }
    }
}

#[test]
fn a_form_that_fails_is_no_yes() {
    let world = world();
    let mut wire = Wire::start(world.call(&["mcp"]), Era::Handshake);
    wire.request("tools/call", apply("s1"));
    let form = wire.receive();
    wire.send(json!({"id": form["id"], "error": {"code": -32601, "message": "no forms"}}));
    assert_refused(&world, Reply::of(&wire.result()), "cannot show");
}

#[test]
fn a_yes_after_the_call_was_cancelled_counts_for_nothing() {
    let world = world();
    let mut wire = Wire::start(world.call(&["mcp"]), Era::Handshake);
    let call = wire.request("tools/call", apply("s1"));
    let form = wire.receive();
    wire.send(json!({"method": "notifications/cancelled", "params": {"requestId": call}}));
    assert_eq!(wire.receive()["params"]["requestId"], form["id"]);
    wire.send(json!({"id": form["id"], "result": typing("1")}));
    assert!(wire.hang_up());
    assert_eq!(world.texts(), TEXTS);
}

#[test]
fn a_client_that_leaves_during_the_dialog_forgets_nothing() {
    let world = world();
    let mut wire = Wire::start(world.call(&["mcp"]), Era::Handshake);
    wire.request("tools/call", apply("s1"));
    assert_eq!(wire.receive()["method"], "elicitation/create");
    assert!(wire.hang_up());
    assert_eq!(world.texts(), TEXTS);
}

#[test]
fn a_dialog_expires() {
    let world = world();
    let server = || world.call(&["mcp"]).env("EFFACE_DIALOG_SECONDS", "0");
    let mut wire = Wire::start(server(), Era::Stateless);
    let asked = wire.call(apply("s1"));
    assert_refused(&world, Reply::of(&wire.call(retry("s1", &asked, typing("1")))), "expired");

    let mut wire = Wire::start(server(), Era::Handshake);
    wire.request("tools/call", apply("s1"));
    let unanswered = std::iter::repeat_with(|| wire.receive()).find(|m| m["method"].is_null());
    assert_refused(&world, Reply::of(&unanswered.unwrap()["result"]), "not answered in time");
}

#[test]
fn a_state_must_be_this_servers_and_this_calls() {
    let world = world();
    let mut wire = Wire::start(world.call(&["mcp"]), Era::Stateless);
    let own = wire.call(apply("s1"));
    let mut altered = own["requestState"].text().to_owned();
    let middle = altered.len() / 2;
    let other = if altered.remove(middle) == 'A' { 'B' } else { 'A' };
    altered.insert(middle, other);
    let states = [
        json!({}),
        json!({"requestState": "made-up"}),
        json!({"requestState": altered}),
        wire.call(apply("s2")),
        Wire::start(world.call(&["mcp"]), Era::Stateless).call(apply("s1")),
    ];
    for state in states {
        let mut call = retry("s1", &state, typing("1"));
        call.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        assert_refused(&world, Reply::of(&wire.call(call)), "forged");
    }
    Reply::of(&wire.call(retry("s1", &own, typing("1")))).ok();
    assert_eq!(world.texts(), TEXTS[1..]);
}

#[test]
fn a_state_opens_once() {
    let world = world();
    let mut wire = Wire::start(world.call(&["mcp"]), Era::Stateless);
    let asked = wire.call(apply("s1"));
    assert_refused(
        &world,
        Reply::of(&wire.call(retry("s1", &asked, typing("7")))),
        "not the number",
    );
    assert_refused(&world, Reply::of(&wire.call(retry("s1", &asked, typing("1")))), "already used");

    let asked = wire.call(apply("s1"));
    Reply::of(&wire.call(retry("s1", &asked, typing("1")))).ok();
    Reply::of(&wire.call(retry("s1", &asked, typing("1")))).fails("already used");
}

#[test]
fn only_a_change_to_the_effect_voids_an_open_dialog() {
    for era in ERAS {
        let world = world();
        let mut wire = Wire::start(world.call(&["mcp"]), era);
        let mut confirm_after = |meanwhile: &dyn Fn()| {
            wire.request("tools/call", apply("s1"));
            let asked = wire.receive();
            meanwhile();
            match era {
                Era::Handshake => wire.send(json!({"id": asked["id"], "result": typing("1")})),
                Era::Stateless => {
                    wire.request("tools/call", retry("s1", &asked["result"], typing("1")));
                }
            }
            Reply::of(&wire.result())
        };
        let cite = || drop(world.record(&[decision("march", &world.source_with("March"))]));
        assert_refused(&world, confirm_after(&cite), "the effect changed");
        confirm_after(&|| drop(world.say(["Mulch in May."]))).ok();
        assert_eq!(world.texts(), [TEXTS[1], "Mulch in May."]);
    }
}
