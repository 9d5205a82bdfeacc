//! Input past each limit of `docs/limits.md`, given to a program that has little memory.

use std::fs::File;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::mcp::{Client, Era, Reply, Wire, typing};
use crate::support::records::{finding, with};
use crate::support::{Call, Json, Output, Value, World, json, json_lines};

const MIB: usize = 1 << 20;
const FIRST: &[u8] = b"{\"id\":\"first\",\"text\":\"Figs like sun.\"}\n";

#[track_caller]
fn too_large(call: Call, saying: &str) {
    let output = call.run().exits(2).says(saying).never_says("xxxx");
    assert_eq!(output.error_code(), "too_large");
}

fn record(world: &World, document: &Value) -> Call {
    world.capped("record - --json").stdin(document.to_string())
}

fn import(world: &World, bytes: impl AsRef<[u8]>) -> Output {
    world.write("orchard/input", bytes);
    world.capped("import input --json").run()
}

/// A file of zeros that takes no room.
fn sparse(world: &World, relative: &str, bytes: u64) {
    File::create(world.write(relative, "")).unwrap().set_len(bytes).unwrap();
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_record_with_a_long_text_or_list_is_refused_with_its_document() {
    let world = World::new();
    let [said] = world.say(["Figs like sun."]);
    let (long, option) = ("x".repeat(MIB + 1), json!({"text": "Figs", "outcome": "chosen"}));
    for (fields, what) in [
        (json!({"text": long}), "text"),
        (json!({"why": long}), "why"),
        (json!({"supersedes": long}), "a field"),
        (json!({"evidence": [{"quote": long}]}), "quote"),
        (json!({"options": [{"text": long, "outcome": "chosen"}]}), "text"),
        (json!({"paths": [long[..=64 << 10]]}), "a path"),
        (json!({"paths": vec!["beds"; 1001]}), "paths"),
        (json!({"options": vec![option; 1001]}), "options"),
        (json!({"evidence": vec![said.evidence(); 1001]}), "evidence"),
        (json!({"adoption": vec![said.cited(); 1001]}), "adoption"),
    ] {
        let records = [finding("good", &said), with(finding("bad", &said), fields)];
        let saying = format!("records[1]: {what} is over the limit");
        too_large(record(&world, &json!({"records": records})), &saying);
    }
    assert_eq!(world.states(), json!({}));

    let full = with(finding("full", &said), json!({"paths": vec!["beds"; 1000]}));
    record(&world, &json!({"records": [full]})).run().exits(0);
    assert_eq!(world.states(), json!({"full": "active"}));
}

#[test]
fn a_document_has_bounded_lists_values_depth_and_size() {
    let world = World::new();
    too_large(record(&world, &json!({"records": vec![0; 100_001]})), "100000 items");
    too_large(record(&world, &json!({"amend": vec![0; 10_001]})), "10000 items");
    let given = |text: String| world.capped("record - --json").stdin(text);
    too_large(given(format!("{{\"records\":[{}0]}}", "0,".repeat(8 * MIB))), "JSON values");
    given("[".repeat(100_000)).run().exits(2).says("recursion limit");
    too_large(world.capped("record /dev/zero --json"), "128 MiB");
}

#[test]
fn amendments_are_bounded_by_the_records_that_they_have_judged_again() {
    let world = World::new();
    let [said, more] = world.say(["Figs like sun.", "And a wall."]);
    let link = |n: usize| {
        let before = n.checked_sub(1).map(|before| format!("k{before}"));
        with(finding(&format!("k{n}"), &said), json!({"supersedes": before}))
    };
    world.record(&[(0..1000).map(link).collect(), vec![finding("alone", &said)]].concat());
    let adding = |key: &str| with(more.cited(), json!({"op": "add_evidence", "record": key}));
    let along = |count: usize| (0..count).map(|n| adding(&format!("k{n}"))).collect::<Vec<_>>();

    let one_over = [along(500), vec![adding("alone")]].concat();
    too_large(record(&world, &json!({"amend": one_over})), "500000 records judged again");
    assert_eq!(world.read("k0")["evidence"].items().len(), 1);
    let within = [along(2), vec![adding("alone"); 499]].concat();
    record(&world, &json!({"amend": within})).run().exits(0);
    assert_eq!(world.read("k0")["evidence"].items().len(), 2);
}

#[test]
fn queries_lists_of_refs_and_words_to_forget_are_bounded() {
    let world = World::new();
    let thrice = |command: &str, part: String| {
        world.capped(&format!("--json {command} $PART $PART $PART")).env("PART", part)
    };
    too_large(thrice("search", "x".repeat(100_000)), "the query");
    too_large(thrice("read", "s1,".repeat(34_000)), "the list of refs");
    too_large(thrice("forget", "s1,".repeat(34_000)), "the list of refs");
    too_large(world.capped("verify --json --text-file /dev/zero"), "1 MiB");
    too_large(world.capped("verify --json --text-file -").stdin("x".repeat(65_537)), "64 KiB");
}

#[test]
fn a_line_past_a_limit_is_damaged_and_the_next_is_read() {
    let (world, name) = (World::new(), "x".repeat(4097));
    let line = |fields| json_lines(&[with(json!({"id": 1, "text": "Plums."}), fields)]);
    let lines = [
        line(json!({"id": name})),
        line(json!({"session": name})),
        line(json!({"association": name})),
        format!("{{\"id\":1,\"text\":\"{}\"}}\n", "x ".repeat(8 * MIB + 1)),
        format!("{{\"id\":1,\"text\":{}\n", "[".repeat(100_000)),
    ];
    let output = import(&world, [lines.concat().as_bytes(), FIRST].concat());
    assert_eq!(output.json()["damaged"], 5, "{output}");
    output.says("4,096 bytes").says("16 MiB").says("128 levels").never_says("xxxx");
    assert_eq!(world.texts(), ["Figs like sun."]);
}

#[test]
fn an_endless_line_is_not_kept_in_memory() {
    let world = World::new();
    sparse(&world, "orchard/input", 1 << 30);
    File::options()
        .write(true)
        .open(world.path("orchard/input"))
        .unwrap()
        .write_all(&FIRST.repeat(500))
        .unwrap();
    world.capped("import input --json").run().says("longer than 256 MiB");
    assert_eq!(world.texts(), ["Figs like sun."]);
}

#[test]
fn a_compressed_file_is_read_until_it_swells_past_belief() {
    for pack in [zstd, gzip] {
        for filling in ["x", "\n", "[]\n"] {
            let world = World::new();
            let bomb = pack(filling.repeat(MIB / filling.len()).as_bytes()).repeat(4096);
            let output = import(&world, [pack(FIRST), bomb].concat()).says("unpacks to far more");
            assert_ne!(output.json()["damaged"], 0);
            assert_eq!(world.texts(), ["Figs like sun."]);
        }
    }
}

#[test]
fn a_zstd_window_of_a_gigabyte_is_not_allocated() {
    let world = World::new();
    let empty_frame = vec![0x28, 0xB5, 0x2F, 0xFD, 0, 20 << 3, 1, 0, 0];
    import(&world, [zstd(FIRST), empty_frame].concat()).says("window is over 128 MiB");
    assert_eq!(world.texts(), ["Figs like sun."]);
}

#[test]
fn an_export_row_of_millions_of_values_is_not_parsed() {
    let world = World::new();
    let export = world.run(&["export"]).exits(0).stdout;
    let (header, values) = (export.lines().next().unwrap(), "0,".repeat(4 * MIB));
    let file = format!("{header}\n{{\"type\":\"source\",\"text\":[{values}0]}}\n");
    import(&world, file).exits(2).says("line 2: it is over the limit");
}

#[test]
fn an_endless_hook_event_is_dropped_and_reported() {
    let world = World::new();
    world.say(["Figs like sun."]);
    assert_eq!(world.capped("hook < /dev/zero").run().exits(0).stdout, "");
    world.run(&["doctor"]).says("too large");
}

#[test]
fn huge_or_deep_settings_are_left_alone() {
    let world = World::new();
    sparse(&world, "claude/settings.json", 1 << 30);
    too_large(world.capped("setup claude --json"), "settings.json is over the limit");
    for (agent, file, start) in
        [("claude", "claude/settings.json", "{\"a\":"), ("codex", "codex/config.toml", "a = ")]
    {
        let deep = format!("{start}{}", "[".repeat(100_000));
        let path = world.write(file, &deep);
        world.capped(&format!("setup {agent}")).run().exits(2);
        assert!(std::fs::read_to_string(path).unwrap() == deep);
    }
}

#[test]
fn the_server_refuses_a_huge_request_and_serves_the_next() {
    let world = World::new();
    let mut wire = Wire::start(world.capped("mcp"), Era::Handshake);
    let search = |query: &str| json!({"name": "search", "arguments": {"query": query}});
    let id = wire.request("tools/call", search(&"x".repeat(16 * MIB)));
    let refusal = wire.receive();
    assert!(refusal["id"] == id && refusal["error"].is_object(), "{refusal}");
    assert!(!wire.call(search("figs"))["content"].items().is_empty());
}

#[test]
fn the_server_refuses_a_crowded_or_deep_request_and_serves_the_next() {
    let world = World::new();
    let search = |query: Value| json!({"name": "search", "arguments": {"query": query}});
    let deep = (0..200).fold(json!(0), |inner, _| json!([inner]));
    let mut wire = Wire::start(world.capped("mcp"), Era::Handshake);
    for (query, saying) in [(json!(vec![0; 4 * MIB]), "JSON values"), (deep, "levels of nesting")] {
        let id = wire.request("tools/call", search(query));
        let refusal = wire.receive();
        assert!(
            refusal["id"] == id && refusal["error"]["data"]["code"] == "too_large",
            "{refusal}"
        );
        assert!(refusal["error"]["message"].text().contains(saying), "{refusal}");
        Reply::of(&wire.call(search(json!("figs")))).ok();
    }
    // The costliest shape, just under the limit.
    let nested = (0..90).fold(json!(0), |inner, _| json!({"a": inner}));
    Reply::of(&wire.call(search(json!(vec![nested; 1640])))).fails("must be a string");

    let remember = |arguments: Value| json!({"name": "remember", "arguments": arguments});
    let tags = json!({"text": "Figs.", "tags": "a,".repeat(7 * MIB)});
    Reply::of(&wire.call(remember(tags))).fails("over the limit");
}

#[test]
fn an_answer_over_a_limit_is_no_yes() {
    let world = World::new();
    world.say(["Figs like sun."]);
    let mut wire = Wire::start(world.capped("mcp"), Era::Handshake);
    wire.request("tools/call", json!({"name": "forget_apply", "arguments": {"sources": ["s1"]}}));
    let (form, answer) = (wire.receive(), with(typing("1"), json!({"more": vec![0; 200_000]})));
    wire.send(json!({"id": form["id"], "result": answer}));
    Reply::of(&wire.result()).fails("nothing was forgotten");
    assert_eq!(world.texts(), ["Figs like sun."]);
}

#[test]
fn a_memory_has_bounded_labels() {
    let world = World::new();
    let client = Client::start(world.capped("mcp --tools agentmemory"), Era::Handshake);
    for concepts in ["x".repeat(65_537), "figs,".repeat(1001)] {
        let reply = client.call("memory_save", json!({"content": "Figs.", "concepts": concepts}));
        assert!(reply.text.contains("over the limit"), "{reply:?}");
    }
    assert_eq!(world.states(), json!({}));
}

#[test]
fn a_padded_gzip_file_is_not_called_damaged() {
    let world = World::new();
    let output = import(&world, [gzip(FIRST), vec![0; 512]].concat()).says("follows its gzip");
    assert!(!output.stdout.contains("1 damaged") && world.texts() == ["Figs like sun."]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_forget_fits_in_two_gigabytes_of_addresses() {
    let world = World::new();
    world.say(["Figs like sun."]);
    assert!(world.holds("Figs like sun."));
    let line = format!("ulimit -v 2000000; '{}' forget s1", crate::support::program().display());
    world.shell(&line).on_terminal().confirm().exits(0);
    assert!(!world.holds("Figs like sun."));
}

#[test]
fn an_import_that_the_store_cannot_take_fails() {
    let world = World::new();
    world.say(["Figs like sun."]);
    let line = |id| json!({"id": id, "text": format!("line {id} ").repeat(100)});
    let file = world.write("many.jsonl", json_lines(&Vec::from_iter((0..12_000).map(line))));
    world
        .shell(&format!(r#"trap '' XFSZ; ulimit -f 2000; "$EFFACE" import '{file}'"#))
        .run()
        .exits(2);
}
