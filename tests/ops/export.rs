//! Exporting a store, and importing that into an empty one or one that has content.

use std::io::Write;

use crate::support::mcp::Era;
use crate::support::records::{decision, finding, successor, with};
use crate::support::transcripts::Claude;
use crate::support::{CUT, Json, Output, SECRET, Value, World, json, json_lines, marker};

fn lines(output: &Output) -> Vec<Value> {
    output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// All but the header, which has the time. In the project's folder, the look would note that folder.
fn rows(world: &World) -> Vec<Value> {
    lines(&world.call(&["export"]).cwd(world.path("")).run().exits(0)).split_off(1)
}

fn try_import(world: &World, bytes: impl AsRef<[u8]>) -> Output {
    world.run(&["import", "--json", &world.write("backup.jsonl", bytes)])
}

fn import(world: &World, lines: &[Value]) -> Value {
    try_import(world, json_lines(lines)).exits(0).json()
}

fn first<'a>(lines: &'a mut [Value], kind: &str) -> (usize, &'a mut Value) {
    let at = lines.iter().position(|line| line["type"] == kind).unwrap();
    (at + 1, &mut lines[at])
}

/// A machine whose working folder is a clone of the same repository as every other's.
fn laptop() -> World {
    let world = World::new();
    world.clone_of("https://example.com/a/orchard");
    world
}

fn twin(world: &World) -> World {
    let twin = laptop();
    import(&twin, &world.export());
    twin
}

fn forget_text(world: &World, words: &str) {
    world.forget(&["--text-file", &world.write("words.txt", words)]);
}

fn clashes(reply: &Value) -> Vec<&str> {
    reply["exports"][0]["clashes"].column("why")
}

/// A store with rows of every type.
fn lived_in() -> World {
    let world = laptop();
    world
        .json(&["import", &Claude::new(&world).user("Water the ferns \u{202e}daily").save(&world)]);
    let [monday, tuesday, wednesday, shed] = world.say([
        "Ship on Mondays.",
        "Ship on Tuesdays.",
        "Ship on Wednesdays.",
        &format!("Café code {SECRET} opens the shed."),
    ]);
    let extras =
        json!({"paths": ["src/ship.rs"], "options": [{"text": "Never", "outcome": "rejected"}]});
    world.record(&[
        with(decision("monday", &monday), extras),
        successor("tuesday", &tuesday, "monday"),
        successor("wednesday", &wednesday, "tuesday"),
        finding("shed", &shed.quoting("opens the shed")),
    ]);
    world.forget(&[&tuesday.reference, &shed.cut(SECRET)]);
    world.json(&["remember", "Port 5433", "--key", "port", "--pin", "--idempotency-key", "once"]);
    world.json(&["checkpoint", "create", "before the move"]);
    world.json(&["revise", "port", "Port 5434"]);
    world.json(&["remember", "Use the lift", "--key", "lift"]);
    world.json(&["retire", "lift", "--reason", "it broke"]);
    world.json(&["remember", "The newest of all", "--key", "last"]);
    world.forget(&["--key", "last"]);
    world
}

#[test]
fn an_empty_store_gets_everything_under_the_same_refs() {
    let (old, new) = (lived_in(), laptop());
    let exported = old.export();
    assert_eq!(exported[0]["efface_export"], 2);
    assert!(!old.run(&["export"]).stdout.contains('\u{202e}'));
    new.json(&["status"]);

    assert_eq!(import(&new, &exported)["exports"][0]["whole"], true);
    assert_eq!(rows(&new), exported[1..]);
    assert_eq!(new.json(&["log", "--check"])["ok"], true);
    assert_eq!(new.search("ferns"), old.search("ferns"));
    assert_eq!(new.json(&["search", "5434"])["hits"][0]["key"], "port");
    let replay = ["remember", "Port 5433", "--key", "port", "--pin", "--idempotency-key", "once"];
    assert_eq!(new.json(&replay)["replayed"], true);
    assert_eq!(new.json(&["remember", "Next"]), old.json(&["remember", "Next"]));
    assert_eq!(new.json(&["log", "--check"])["ok"], true);

    let before = rows(&new);
    let again = import(&new, &exported);
    assert!(
        again["added"] == 0 && again["forgotten"] == 0 && clashes(&again).is_empty(),
        "{again}"
    );
    assert_eq!(rows(&new), before);
}

#[test]
fn the_manual_has_every_type_and_field() {
    let manual = include_str!("../../docs/export.md");
    for row in rows(&lived_in()).iter().filter(|row| row["type"] != "end") {
        let start = format!("| `{}` |", row["type"].text());
        let line = manual.lines().find(|line| line.starts_with(&start)).expect(&start);
        for field in row.as_object().unwrap().keys().filter(|field| *field != "type") {
            assert!(line.contains(&format!("`{field}`")), "{start} {field}");
        }
    }
}

#[test]
fn an_export_works_as_people_save_it() {
    let exported = lived_in().export();
    let windows = format!("\u{feff}{}\r\n", json_lines(&exported).replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(json_lines(&exported).trim_end().as_bytes()).unwrap();
    for bytes in [windows.into_bytes(), utf16, gzip.finish().unwrap()] {
        let world = World::new();
        world.call(&["import", "-"]).stdin(bytes).run().exits(0).says("was empty");
        assert_eq!(rows(&world), exported[1..]);
    }
}

#[test]
fn a_dry_run_counts_the_same_and_stores_nothing() {
    let exported = lived_in().export();
    let (empty, used) = (laptop(), laptop());
    used.json(&["remember", "Something of its own"]);
    for world in [empty, used] {
        let (before, file) = (rows(&world), world.write("backup.jsonl", json_lines(&exported)));
        let preview = world.json(&["import", "--dry-run", &file]);
        assert!(rows(&world) == before && !world.holds("Wednesdays"));
        assert_eq!(preview["exports"], import(&world, &exported)["exports"]);
        assert!(world.holds("Wednesdays"));
    }
}

#[test]
fn a_cut_off_or_edited_export_names_its_line_and_changes_nothing() {
    let exported = lived_in().export();
    let (empty, used) = (laptop(), laptop());
    used.json(&["remember", "Something of its own"]);
    let edits = [
        ("source", "kind", json!(SECRET)),
        ("source", SECRET, json!(1)),
        ("source", "type", json!(SECRET)),
        ("source", "project", json!(99)),
        ("source", "origin", json!("abcd")),
        ("source", "text", json!("<private>all</private>")),
        ("record", "supersedes", json!(1)),
        ("record", "holder", json!(4)),
        ("record", "key", json!("s12")),
        ("record", "rules", json!(200)),
        ("record", "note", json!(1)),
        ("citation", "end", json!(9999)),
        ("citation", "source", json!(99)),
        ("forgotten", "ref", json!("s1")),
        ("log", "refs", json!(SECRET)),
        ("end", "counts", json!({"source": 1})),
    ];
    for world in [empty, used] {
        let before = rows(&world);
        for (kind, field, value) in &edits {
            let mut edited = exported.clone();
            let (line, row) = first(&mut edited, kind);
            row[field] = value.clone();
            let refused = try_import(&world, json_lines(&edited)).exits(2).never_says(SECRET);
            assert_eq!(refused.says(&format!("line {line}:")).error_code(), "bad_input");
        }
        let whole = json_lines(&exported);
        try_import(&world, json_lines(&exported[..exported.len() - 1])).exits(2).says("cut off");
        try_import(&world, &whole[..whole.len() - 20]).exits(2).says("cut off");
        try_import(&world, whole.repeat(2)).exits(2).says("after the export's last line");
        try_import(&world, "{\"efface_export\":99}\n").exits(2).says("upgrade");
        assert_eq!(try_import(&world, json_lines(&exported[1..])).json()["added"], 0);
        assert_eq!(rows(&world), before);
    }
}

#[test]
fn a_row_is_held_to_the_limits_of_the_command_that_writes_it() {
    let old = lived_in();
    old.json(&["private", "note", "Next: the ferns"]);
    let (exported, world) = (old.export(), laptop());
    for (kind, field, most) in [
        ("source", "text", 16 << 20),
        ("source", "name", 4096),
        ("source", "association", 4096),
        ("session", "name", 4096),
        ("record", "text", 1 << 20),
        ("record", "why", 1 << 20),
        ("option", "text", 1 << 20),
        ("option", "why", 1 << 20),
        ("label", "text", 64 << 10),
        ("checkpoint", "label", 512),
        ("log_text", "key", 512),
        ("log_text", "reason", 512),
        ("resume_note", "text", 2000),
    ] {
        let mut edited = exported.clone();
        let (line, row) = first(&mut edited, kind);
        row[field] = json!("x".repeat(most + 1));
        let most = if most >= 1 << 20 { format!("{} MiB", most >> 20) } else { format!("{most} ") };
        let saying = format!("line {line}: its \\\"{field}\\\" is over the limit of {most}");
        let refused = try_import(&world, json_lines(&edited)).exits(2).says(&saying);
        assert_eq!(refused.never_says("xxxx").error_code(), "too_large");
    }
    for kind in ["option", "label"] {
        let mut edited = exported.clone();
        let (line, row) = first(&mut edited, kind);
        let more: Vec<Value> =
            (100..1100).map(|id| with(row.clone(), json!({"row": id}))).collect();
        edited.splice(line..line, more);
        try_import(&world, json_lines(&edited)).exits(2).says("over the limit of 1000 items");
    }
    assert_eq!(world.states(), json!({}));
}

#[test]
fn an_export_over_a_limit_does_not_stop_the_files_after_it() {
    let (mut edited, world) = (lived_in().export(), laptop());
    first(&mut edited, "label").1["text"] = json!("x".repeat(65 << 10));
    let export = world.write("backup.jsonl", json_lines(&edited));
    let lines = world.write("more.jsonl", json_lines(&[json!({"id": "1", "text": "Prune."})]));
    let output = world.run(&["import", "--json", &export, &lines]).says("over the limit");
    assert_eq!(output.json()["damaged"], 1);
    assert_eq!(world.texts(), ["Prune."]);
}

#[test]
fn what_a_mask_or_a_cut_grew_past_its_limit_is_restored() {
    let old = laptop();
    let [said] = old.say(["Water the ferns."]);
    let full = |start: &str, unit: &str, most: usize| {
        format!("{start}{}", unit.repeat(most - start.len()))
    };
    let start = "zq7v at https://me:k4w9@example.com ";
    let fields = json!({"text": full(start, ".", 1 << 20), "paths": [full(start, ".", 64 << 10)]});
    old.record(&[with(finding("ferns", &said), fields)]);
    old.json(&["checkpoint", "create", &full("zq7v ", "é", 512)]);
    old.json(&["private", "note", &full("zq7v ", ".", 2000)]);
    let memory = json!({"text": ".".repeat(2 << 20), "key": "long"});
    old.mcp(Era::Handshake).call("remember", memory).ok();
    forget_text(&old, "zq7v");
    assert!(old.read("ferns")["text"].text().len() > 1 << 20);

    assert!(rows(&twin(&old)) == rows(&old));
}

#[test]
fn edited_texts_are_masked_and_edited_states_are_judged() {
    let old = laptop();
    let [said] = old.say(["Sign in at PLACE, then water the ferns."]);
    old.record(&[finding("ferns", &said.quoting("water the ferns"))]);
    let mut edited = old.export();
    let text = said.text.replace("PLACE", &format!("https://me:{SECRET}@example.com"));
    let start = text.find("water").unwrap();
    first(&mut edited, "source").1["text"] = json!(text);
    first(&mut edited, "citation").1["start"] = json!(start);
    first(&mut edited, "citation").1["end"] = json!(start + "water the ferns".len());
    first(&mut edited, "record").1["state"] = json!("withdrawn");

    let (empty, used) = (laptop(), laptop());
    used.json(&["remember", "Something of its own"]);
    for world in [empty, used] {
        assert_eq!(import(&world, &edited)["masked"], 1);
        assert!(world.holds("water the ferns") && !world.holds(SECRET));
        let record = world.read("ferns");
        assert_eq!(record["evidence"][0]["quote"], "water the ferns");
        assert_eq!(record["state"], "active");
        assert_eq!(world.json(&["log", "--check"])["ok"], true);
    }
}

#[test]
fn an_old_export_brings_nothing_back_into_the_store_that_forgot() {
    let world = laptop();
    let transcript = Claude::new(&world).user(format!("The gate code is {SECRET}")).user("Thanks");
    let transcript = transcript.save(&world);
    world.json(&["import", &transcript]);
    let old = world.export();
    assert!(world.holds(SECRET));
    world.forget(&[&world.source_with(SECRET).reference]);

    for reply in [import(&world, &old), world.json(&["import", &transcript])] {
        assert!(
            reply["added"] == 0 && reply["unchanged"] == 1 && reply["forgotten"] == 1,
            "{reply}"
        );
    }
    assert!(!world.holds(SECRET));
    world.run(&["export"]).exits(0).never_says(SECRET);

    let fresh = laptop();
    import(&fresh, &old);
    assert!(fresh.holds(SECRET));
}

#[test]
fn names_that_were_cut_by_text_stay_cut() {
    let world = World::new();
    let project = world.folder(&format!("shop-{SECRET}"));
    let line = |id: &str| json!({"id": id, "session": format!("chat-{SECRET}"), "text": "Hello"});
    let name = format!("{SECRET}.jsonl");
    let file = world.write(&name, json_lines(&[line(SECRET)]));
    for args in [
        &["import", &file][..],
        &["remember", "Kept", "--key", "kept"],
        &["checkpoint", "create", SECRET],
        &["remember", "Keyed", "--key", SECRET],
        &["retire", "kept", "--reason", &format!("see {SECRET}")],
    ] {
        world.json(&[args, &["--project", &project]].concat());
    }
    let (old, other) = (world.export(), twin(&world));
    world.write(&name, json_lines(&[line("later")]));
    other.json(&["import", &file, "--project", &project]);
    assert!(world.holds(SECRET));
    forget_text(&world, SECRET);
    let before = rows(&world);

    import(&world, &old);
    assert_eq!(rows(&world), before);
    assert_eq!(import(&world, &other.export())["added"], 1);
    assert!(!world.holds(SECRET));
}

#[test]
fn no_version_of_a_forgotten_memory_comes_back() {
    let values = [marker(1), marker(2)];
    let world = laptop();
    world.json(&["remember", &values[0], "--key", "gate"]);
    let other = twin(&world);
    other.json(&["revise", "gate", &values[1]]);
    other.json(&["checkpoint", "create", &values[1]]);
    other.json(&["retire", "gate", "--reason", &format!("was {}", values[1])]);
    assert!(values.iter().all(|value| other.holds(value)));
    world.forget(&["--key", "gate"]);

    let reply = import(&world, &other.export());
    assert!(reply["forgotten"] == 2 && reply["exports"][0]["records"]["forgotten"] == 2, "{reply}");
    assert!(!values.iter().any(|value| world.holds(value)));
}

#[test]
fn a_merge_gives_new_refs_and_keeps_the_states() {
    let (old, world) = (lived_in(), laptop());
    world.json(&["remember", "Something of its own", "--key", "own"]);
    let reply = import(&world, &old.export());
    assert!(clashes(&reply).is_empty() && reply["forgotten"] == 0, "{reply}");
    assert_eq!(world.states(), with(old.states(), json!({"own": "active"})));
    assert_eq!(world.read("shed")["evidence"][0]["quote"], "opens the shed");
    assert_eq!(world.read("tuesday")["evidence"][0]["lost"], true);
    assert_eq!(world.source_with("Café").text, format!("Café code {CUT} opens the shed."));
    assert_eq!(world.json(&["log"])["entries"].column("operation"), ["save", "import"]);
    assert_eq!(world.json(&["log", "--check"])["ok"], true);

    let before = rows(&world);
    import(&world, &old.export());
    assert_eq!(rows(&world), before);

    world.json(&["checkpoint", "rollback", "1", "--reason", "a trial"]);
    assert_eq!(world.read("port")["text"], "Port 5433");
    assert!(world.holds("Port 5434"));
    world.forget(&["--key", "port"]);
    assert!(!world.holds("Port 5434"));
}

#[test]
fn a_record_whose_source_is_kept_out_loses_that_citation() {
    let world = laptop();
    let [said] = world.say([&format!("The gate code is {SECRET}")]);
    let other = twin(&world);
    other.record(&[finding("gate", &said)]);
    assert!(world.holds(SECRET));
    world.forget(&[&said.reference]);

    import(&world, &other.export());
    let record = world.read("gate");
    assert!(record["state"] == "candidate" && record["evidence"][0]["lost"] == true, "{record}");
    assert!(!world.holds(SECRET));
}

#[test]
fn clashes_are_reported_and_overwrite_nothing() {
    let world = laptop();
    let [erased, cut] = world.say(["Erased over there.", &format!("Cut {SECRET} over there.")]);
    for key in ["both", "theirs", "stale"] {
        world.json(&["remember", &format!("First of {key}"), "--key", key]);
    }
    let other = twin(&world);
    other.forget(&[&erased.reference, &cut.cut(SECRET)]);
    other.json(&["revise", "theirs", "Second"]);
    other.json(&["retire", "stale", "--reason", "old"]);
    for (store, text) in [(&world, "Said here"), (&other, "Said there")] {
        store.json(&["revise", "both", text]);
        store.json(&["remember", text, "--key", "taken"]);
    }
    for _ in 0..2 {
        let reply = import(&world, &other.export());
        let expected = ["forgotten_there", "forgotten_there", "differs", "diverged", "key_taken"];
        assert_eq!(clashes(&reply), expected);
    }
    assert_eq!(world.texts()[..2], [erased.text, cut.text]);
    for (key, text) in [("both", "Said here"), ("taken", "Said here"), ("theirs", "Second")] {
        assert_eq!(world.read(key)["text"], text);
    }
    assert!(!world.holds("Said there"));
}

#[test]
fn one_project_leaves_the_texts_of_the_others_behind() {
    let world = lived_in();
    world.json(&["remember", SECRET, "--key", SECRET, "--project", "shop"]);
    world.run(&["export"]).says(SECRET);
    let exported = world.run(&["export", "--project", "orchard"]).exits(0).never_says(SECRET);

    let new = laptop();
    import(&new, &lines(&exported));
    assert_eq!(new.read("port"), world.read("port"));
    assert_eq!(new.json(&["log", "--check"])["ok"], true);
    assert!(world.run(&["export", "--project", "nowhere"]).exits(1).stdout.is_empty());
    assert_eq!(world.run(&["export", "--json"]).exits(2).error_code(), "usage");
}

#[test]
fn revisions_merge_together_when_one_was_cut() {
    let (old, world) = (laptop(), laptop());
    for text in ["Draft", &format!("Final, with {SECRET}")] {
        old.import_lines(&[json!({"id": "plan", "text": text})]);
    }
    forget_text(&old, SECRET);
    world.json(&["remember", "Something of its own"]);

    let reply = import(&world, &old.export());
    assert!(reply["added"] == 2 && clashes(&reply).is_empty(), "{reply}");
    assert_eq!(world.texts()[1..], old.texts());
    assert_eq!(world.import_lines(&[json!({"id": "plan", "text": SECRET})])["forgotten"], 1);
}

#[test]
fn a_numbered_key_that_is_taken_gets_another_number() {
    let (world, other) = (laptop(), laptop());
    world.json(&["remember", "Ours"]);
    other.json(&["remember", "Theirs"]);
    other.json(&["remember", "Their second"]);
    for text in ["Theirs, revised", "Theirs, revised again"] {
        other.json(&["revise", "m1", text]);
        let reply = import(&world, &other.export());
        assert!(clashes(&reply).is_empty(), "{reply}");
        let texts = ["m1", "m2", "m3"].map(|key| world.read(key)["text"].clone());
        assert_eq!(texts, ["Ours", "Their second", text]);
    }
    assert!(clashes(&import(&other, &world.export())).is_empty());
    assert!(other.holds("Ours"));
}
