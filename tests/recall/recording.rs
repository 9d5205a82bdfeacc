//! What helps a record to be saved.

use crate::support::mcp::Era;
use crate::support::{Value, World, json};

fn quoting(quote: &str) -> Value {
    let record = json!({"key": "day", "kind": "decision", "text": "Mondays", "evidence": [{"quote": quote}]});
    json!({"records": [record]})
}

#[test]
fn a_loose_quote_is_matched_and_a_wrong_one_gets_the_nearest() {
    let world = World::new();
    world.say(["Hello. Let's send the  Invoices\non Mondays. The café closes early."]);
    world
        .try_record(&quoting("send all invoices weekly"))
        .exits(2)
        .says("s1  nearest | Let's send");
    world.try_record(&quoting("water the figs")).exits(2).never_says("nearest");
    let client = world.mcp(Era::Handshake);
    let saved = client.call("record_save", quoting("SEND the invoices on mondays")).ok();
    assert!(saved.contains("To make it active, amend it with `adopt`"), "{saved}");
    assert_eq!(world.read("day")["evidence"][0]["quote"], "send the  Invoices\non Mondays");
}

#[test]
fn the_list_of_tools_is_small_and_gives_each_argument_a_type() {
    let tools = World::new().mcp(Era::Handshake).tools();
    assert!(tools.to_string().len() < 9_900, "{}", tools.to_string().len());
    for tool in tools.as_array().unwrap() {
        for (name, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            assert!(schema["type"].is_string(), "{name}");
        }
    }
}
