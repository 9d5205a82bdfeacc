//! Memories for every project.

use super::{PINNED, SHOP, shop};
use crate::support::mcp::{Era, typing};
use crate::support::{Json, World, json};

const TABS: &str = "Indent with tabs";

#[test]
fn a_global_memory_is_in_every_brief_and_search() {
    let world = shop(SHOP);
    world.json_in("shop", &["remember", TABS, "--global", "--key", "indent"]);
    assert!(world.start_in("shop").contains(&format!("(fact, global): {TABS}")));
    let started = world.start_in("orchard");
    assert!(started.contains(TABS) && !started.contains(PINNED));
    let client = world.mcp(Era::Handshake);
    assert!(client.call("search", json!({"query": "tabs"})).ok().contains(TABS));
    assert!(client.call("read", json!({"refs": ["indent"]})).ok().contains(TABS));
    assert!(client.call("history", json!({"key": "indent"})).ok().contains(TABS));

    world.forget(&["--all", "--project", "shop"]);
    world.json(&["revise", "indent", "Indent with spaces"]);
    world.json(&["remember", "Two wide here", "--key", "indent"]);
    world.forget(&["--key", "indent", "--global"]);
    assert!(!world.holds("spaces") && !world.holds(TABS) && world.holds("Two wide"));
}

#[test]
fn an_agent_changes_one_only_with_the_owners_yes() {
    for era in [Era::Handshake, Era::Stateless] {
        let world = World::new();
        let client = world.mcp(era);
        for (tool, arguments, after) in [
            ("remember", json!({"text": TABS, "key": "indent", "global": true}), TABS),
            (
                "revise",
                json!({"text": "Indent with spaces", "key": "indent"}),
                "Indent with spaces",
            ),
            ("forget", json!({"key": "indent", "reason": "stale"}), ""),
        ] {
            let before = world.json(&["brief"]);
            for answer in [json!({"action": "decline"}), typing("no"), typing("")] {
                client.call_answering(tool, arguments.clone(), answer).fails("--global");
                assert_eq!(world.json(&["brief"]), before);
            }
            client.call_answering(tool, arguments, typing(" Yes")).ok();
            assert!(
                client.dialogs().last().unwrap().contains("for every project:\nindent: Indent")
            );
            assert_eq!(world.json(&["brief"])["records"][0]["text"].as_str().unwrap_or(""), after);
        }
        assert!(client.dialogs().last().unwrap().contains("(reason: stale)"));
        let purge = json!({"key": "indent", "purge": true});
        client.call_answering("forget", purge, typing("4")).ok();
        assert!(!world.holds("with tabs") && !world.holds("with spaces"));
    }
}

#[test]
fn no_other_way_lets_an_agent_change_one() {
    let world = World::new();
    let id = world.json(&["remember", TABS, "--global"])["ref"].text().to_owned();
    let (client, before) = (world.mcp(Era::Handshake), world.json(&["brief"]));
    client.call("record_save", json!({"amend": [{"record": id, "withdraw": true}]})).fails("");
    client
        .call(
            "record_save",
            json!({"records": [{"key": "a", "kind": "finding", "text": "b", "supersedes": id}]}),
        )
        .fails("");
    let event = json!({"hook_event_name": "UserPromptSubmit", "prompt": "mem:fix tabs -> spaces"});
    world.call(&["hook"]).stdin(event.to_string()).run().exits(0);
    assert_eq!(world.json(&["brief"]), before);
}

#[test]
fn none_is_saved_from_an_excluded_project() {
    let world = World::new();
    world.json(&["exclude", "add", "."]);
    world.run(&["remember", TABS, "--global"]).exits(2).says("excluded");
}
