//! Files as editors and other systems really save them work like clean ones.

use crate::support::records::decision;
use crate::support::transcripts::Claude;
use crate::support::{Json, SECRET, World, json, json_lines};

const TEXT: &str = "Crème brûlée on Fridays 🍮 周五";

fn spellings(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = clean.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    vec![
        ("a byte order mark", format!("\u{feff}{clean}").into()),
        ("CRLF", crlf.into()),
        ("UTF-16, little-endian", utf16(u16::to_le_bytes)),
        ("UTF-16, big-endian", utf16(u16::to_be_bytes)),
        ("blank lines", format!("\n \r\n{}", clean.replace('\n', "\n\t\n\n")).into()),
        ("no final line end", clean.trim_end().into()),
    ]
}

#[test]
fn source_lines_and_transcripts_in_any_spelling() {
    let lines = json_lines(&[json!({"id": "a", "text": TEXT}), json!({"id": "b", "text": "Yes."})]);
    let home = World::new();
    for clean in [lines, Claude::new(&home).user(TEXT).assistant("Yes.").text()] {
        for (spelling, bytes) in spellings(&clean) {
            let world = World::new();
            let reply = world.json(&["import", &world.write("saved.jsonl", bytes)]);
            assert_eq!(reply["damaged"], 0, "{spelling}");
            assert_eq!(world.texts(), [TEXT, "Yes."], "{spelling}");

            let again = world.json(&["import", &world.write("saved.jsonl", &clean)]);
            assert_eq!(again["unchanged"], 2, "{spelling}");
        }
    }
}

#[test]
fn a_record_file_in_any_spelling() {
    let world = World::new();
    let [said] = world.say([TEXT]);
    for (number, (spelling, _)) in spellings("").into_iter().enumerate() {
        let clean =
            format!("{:#}\n", json!({"records": [decision(&format!("k-{number}"), &said)]}));
        let file = world.write("records.json", spellings(&clean).swap_remove(number).1);
        assert_eq!(world.json(&["record", &file])["records"][0]["state"], "active", "{spelling}");
    }
}

#[test]
fn names_and_values_in_other_letter_case() {
    let world = World::new();
    let line = json!({
        "ID": "a", "Text": TEXT, "Kind": "PR_Comment", "Author": "Person", "association": "member",
    });
    world.write("notes/SAVED.JSONL", json_lines(&[line]));
    assert_eq!(world.json(&["import", &world.folder("notes")])["added"], 1);
    let source = &world.sources()[0];
    assert!(source["kind"] == "pr_comment" && source["author"] == "person", "{source}");

    let reference = source["ref"].text().to_uppercase();
    let record = json!({
        "Key": "dessert", "Kind": "Decision", "Stance": "DO", "Text": "Dessert.",
        "Evidence": [{"Source": reference, "Quote": TEXT, "Role": "States"}],
        "Adoption": [{"Source": reference, "Quote": TEXT}],
    });
    world.try_record(&json!({"Records": [record]})).exits(0);
    assert_eq!(world.json(&["list", "--state", "ACTIVE"])["records"].column("key"), ["dessert"]);
}

#[test]
fn one_moment_in_other_spellings() {
    let world = World::new();
    let moments = [
        json!("2026-03-04T05:06:07Z"),
        json!("2026-03-04t05:06:07z"),
        json!("2026-03-04 05:06:07"),
        json!("2026-03-04T07:06:07.000+02:00"),
        json!("Wed, 04 Mar 2026 05:06:07 GMT"),
        json!(1_772_600_767),
        json!(1_772_600_767_000_u64),
    ];
    world.import_lines(&moments.map(|at| json!({"id": at.to_string(), "text": TEXT, "at": at})));
    assert_eq!(world.sources().column("at"), ["2026-03-04T05:06:07Z"; 7]);
}

#[test]
fn an_ambiguous_date_is_named_as_the_cause() {
    let world = World::new();
    let line = json!({"id": "a", "text": TEXT, "at": "03/04/2026"});
    let file = world.write("saved.jsonl", json_lines(&[line]));
    let output = world.run(&["import", "--json", &file]).exits(0).says("saved.jsonl:1");
    assert_eq!(output.json()["damaged"], 1);
    assert!(["date", "time", "`at`"].iter().any(|word| output.stderr.contains(word)), "{output}");
}

#[test]
fn a_record_file_that_is_not_valid_is_located_but_not_quoted() {
    let world = World::new();
    let broken = format!("{{\"records\": [\n{{\"key\": \"a\",\n\"text\": \"{SECRET}\",}}]}}");
    let output = world.run(&["record", "--json", &world.write("records.json", broken)]);
    assert_eq!(output.exits(2).says("line 3").never_says(SECRET).error_code(), "bad_input");

    for document in [json!({"records": SECRET}), json!({"records": [{"kind": SECRET}]}), json!(7)] {
        assert_eq!(
            world.try_record(&document).exits(2).never_says(SECRET).error_code(),
            "bad_input"
        );
    }
}

fn wide(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn words_in_any_spelling_are_found() {
    let world = World::new();
    world.say([TEXT]);
    let unmarked = [u16::to_le_bytes, u16::to_be_bytes].map(|unit| wide(TEXT, unit));
    let marked = spellings(&format!("{TEXT}\n")).into_iter().map(|(_, bytes)| bytes);
    for bytes in marked.chain(unmarked) {
        world.run(&["verify", "--text-file", &world.write("words.txt", bytes)]).exits(1);
    }
}

#[test]
fn mangled_words_are_refused_and_not_reported_absent() {
    let world = World::new();
    world.say(["plum-7731, пароль, 一二三人"]);
    let half_a_pair = [wide("\u{feff}plum-7731", u16::to_le_bytes), vec![0x3e, 0xd8]].concat();
    for (bytes, cause) in [
        (b"plum-\x1b[D7731".to_vec(), "control characters"),
        (half_a_pair, "middle of a character"),
        (wide("пароль", u16::to_le_bytes), "control characters"),
        (wide("一二三人", u16::to_le_bytes), "not UTF-8"),
        (b"plum-7731 caf\xe9".to_vec(), "not UTF-8"),
    ] {
        let file = world.write("words.txt", bytes);
        for command in ["verify", "forget"] {
            let output = world.run(&[command, "--text-file", &file]);
            output.exits(2).says(cause).says("as UTF-8").never_says("plum");
        }
    }
}

#[test]
fn a_binary_file_that_begins_like_utf16_is_not_overwritten() {
    let world = World::new();
    let bytes = [b"A\0B\0\x01\0\x02\0", SECRET.as_bytes()].concat();
    let file = world.write("notes/table.bin", &bytes);
    let args = ["forget", "--text-file", "-", "--in", &world.folder("notes")];
    world.call(&args).stdin(SECRET).on_terminal().finish().exits(4);
    assert_eq!(std::fs::read(file).unwrap(), bytes);
}
