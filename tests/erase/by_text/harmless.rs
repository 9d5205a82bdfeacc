//! The seventh promise: a changed file still parses, and what cannot be changed safely is listed.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::support::databases::database;
use crate::support::planting::Plant;
use crate::support::transcripts::Claude;
use crate::support::{Json, SECRET, Value, World};

const SAVED: [&str; 2] = ["--in", "../saved"];

#[track_caller]
fn assert_listed(reply: &Value, path: &str, why: &str) {
    assert!(reply["remaining"].row("place", path)["why"].text().contains(why), "{reply}");
    assert!(!reply["files"].column("path").contains(&path), "{reply}");
}

#[track_caller]
fn assert_become(words: &str, filler: &str, files: &[(&str, &str)]) {
    let world = World::new();
    let write = |(name, template): &(&str, &str)| {
        world.write(&format!("saved/{name}"), template.replace('§', words))
    };
    let paths: Vec<_> = files.iter().map(write).collect();
    world.forget_text(words, &SAVED, 0);
    for (path, (_, template)) in paths.iter().zip(files) {
        assert_eq!(fs::read_to_string(path).unwrap(), template.replace('§', filler));
    }
}

#[test]
fn outside_json_strings_the_filler_is_a_plain_word() {
    let files = [
        ("a.yaml", "password: §\nsummary: § and more\n§:\n  - [§, b]\n"),
        ("a.toml", "[§]\n§ = '§'\n[[servers.§]]\n"),
        ("a.xml", "<§ §=\"§\"><![CDATA[§]]></§>"),
        ("a.md", "\u{feff}---\r\ntitle: §\r\n---\r\n§: [\r\n"),
        ("a.jsonc", "// §\n{\"a\": 1, /* § */}\n"),
        (".env", "A=§\n"),
        ("a.csv", "name,key\nann,§\n"),
    ];
    assert_become("plum-7Qx-harbor", "_forgotten_____", &files);
}

#[test]
fn a_number_or_a_date_keeps_its_type() {
    let files = [("a.toml", "[a]\nb = §\nc = [\n  §,\n]\n"), ("a.yml", "b: §\nc:\n- §\n")];
    for (words, filler) in [
        ("73915528", "11111111"),
        ("-7391.5528", "-1111.1111"),
        ("1984-03-27", "1111-11-11"),
        ("0xC0FFEE42", "1111111111"),
    ] {
        assert_become(words, filler, &files);
    }
    assert_become("73915528", "________", &[("a.toml", "b = \"§\" # or §\n")]);
}

#[test]
fn a_file_that_would_not_parse_is_left_and_listed() {
    let padding = "a line of a log\n".repeat(300_000);
    for (name, template, words, format) in [
        ("a.yaml", "a: 1\n§\nb: 2\n", "pass: plum-5512", "YAML"),
        ("a.yml.gz", "§: 1\nPLUM-5512: 2\n", "plum-5512", "YAML"),
        ("3d4e5f@v1", "a: 1\n§\nb: 2\n", "pass: plum-5512", "YAML"),
        ("a.md", "---\na: 1\n§\n---\n* [text\n", "pass: plum-5512", "front matter"),
        ("a.toml.zst", "[§]\n[PLUM-5512]\n", "plum-5512", "TOML"),
        ("config.bak", "a = §\n", "\"plum-5512\"", "TOML"),
        ("a.plist", "<!DOCTYPE a>\n<a><b>§</a>", "plum-5512</b>", "XML"),
        ("a.json", "// note\n{\n// more\n\"a\": 1, §\n}\n", "\"pin\": \"plum-5512\"", "JSON"),
        ("a.log", &format!("{padding}{{\"a\":1,§}}\nend\n"), "\"pin\":\"plum-5512\"", "JSON Lines"),
    ] {
        let world = World::new();
        let plant = Plant::new(&world, &format!("saved/{name}"), template, words);
        let other = Plant::new(&world, "saved/other.txt", "saw §\n", words);
        assert_listed(&world.preview_text(words, &SAVED), &plant.path, format);
        assert_listed(&world.forget_text(words, &SAVED, 4), &plant.path, format);
        plant.assert_untouched();
        other.assert_cleaned(words);
    }
}

#[test]
fn a_file_that_was_broken_before_is_swept() {
    let files = [("a.yaml", "a: [\n§\nb: 2\n"), ("b.yaml", "a: 1\na: x §\n")];
    assert_become("pass, plum-5512", "_forgotten_____", &files);
}

#[test]
fn a_change_after_the_preview_is_checked_at_the_write() {
    let world = World::new();
    let [yaml, linked] =
        ["a.yaml", "b.txt"].map(|name| world.write(&format!("saved/{name}"), SECRET));
    let mut dialog =
        world.with_words(SECRET, &["forget", "--json", "--in", "../saved"]).on_terminal();
    assert_eq!(dialog.prompt(), 2);
    let text = format!("{SECRET}: 1\n{}: 2\n", SECRET.to_uppercase());
    fs::write(&yaml, &text).unwrap();
    fs::hard_link(&linked, world.path("outside")).unwrap();

    let reply = dialog.confirm().exits(4).json();
    assert_listed(&reply, &yaml, "YAML");
    assert_listed(&reply, &linked, "hard link");
    assert_eq!(fs::read_to_string(yaml).unwrap(), text);
    assert_eq!(fs::read_to_string(linked).unwrap(), SECRET);
}

#[test]
fn a_file_is_changed_only_if_all_of_its_names_are_granted() {
    let world = World::new();
    let plant = Plant::new(&world, "saved/a.txt", "saw §\n", SECRET);
    let (db, twins) = (database(&world, "saved/a.db", SECRET), world.folder("twins"));
    fs::hard_link(&plant.path, format!("{twins}/a.txt")).unwrap();
    fs::hard_link(&db, format!("{twins}/a.db")).unwrap();
    world.say([SECRET]);
    let before = fs::read(&db).unwrap();

    let both = ["--in", "../saved", "--in", &twins];
    for grant in [&SAVED[..], &[&both[..], &["--skip", &twins]].concat()] {
        let preview = world.preview_text(SECRET, grant);
        [&plant.path, &db].iter().for_each(|path| assert_listed(&preview, path, "hard link"));
    }
    assert_listed(&world.forget_text(SECRET, &SAVED, 4), &plant.path, "hard link");
    plant.assert_untouched();
    assert!(fs::read(&db).unwrap() == before);

    assert_eq!(world.forget_text(SECRET, &both, 0)["files"].items().len(), 4);
    plant.assert_cleaned(SECRET);
}

#[test]
fn a_turn_is_not_blanked_through_a_link_that_leads_outside() {
    let world = World::new();
    let chat = Claude::new(&world).user("The shed is green.").assistant("Noted.").save(&world);
    world.json(&["import", "--agents"]);
    fs::hard_link(&chat, world.path("outside")).unwrap();
    let before = fs::read(&chat).unwrap();
    let dialog = world.call(&["forget", "s1", "--agents", "--json"]).on_terminal();
    assert_listed(&dialog.confirm().exits(4).json(), &chat, "hard link");
    assert_eq!(fs::read(&chat).unwrap(), before);
}

#[test]
fn paths_that_hold_the_words_can_be_told_apart() {
    let world = World::new();
    let names = ["Acme-api", "Acme-web", "one/Acme", "one/Acme-x", "one/AcmeAcme"];
    let folders = names.map(|name| world.folder(&format!("saved/{name}")));
    world.write("saved/a.txt", "Acme");
    let expected = folders.map(|folder| match folder.ends_with("Acme") {
        true => {
            let inode = fs::metadata(&folder).unwrap().ino();
            format!("{}[forgotten] (inode {inode})", folder.trim_end_matches("Acme"))
        }
        false => folder.replace("Acme", "[forgotten]"),
    });
    let call = world.with_words("Acme", &["forget", "--in", "../saved"]);
    let output = call.on_terminal().confirm().exits(4).never_says("Acme");
    expected
        .iter()
        .fold(output, |output, place| output.says(place.split_once("saved/").unwrap().1));
}

#[test]
fn a_fixed_reason_is_printed_whole() {
    let world = World::new();
    world.write("saved/rename.txt", "rename");
    let call = world.with_words("rename", &["forget", "--dry-run", "--json", "--in", "../saved"]);
    let preview = call.run().exits(0).json();
    assert_eq!(
        preview["remaining"].column("why"),
        ["its name holds the words: rename or delete it"]
    );
}
