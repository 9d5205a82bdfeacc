//! `forget --text` and `--text-file` in the store.

use sha2::{Digest, Sha256};

use crate::support::records::{decision, finding, with};
use crate::support::transcripts::Claude;
use crate::support::{CUT, Json, SECRET, World, json, json_lines, marker};

#[test]
fn the_words_are_cut_in_any_case_and_inside_longer_words() {
    let world = World::new();
    let (upper, lower) = (SECRET.to_uppercase(), SECRET.to_lowercase());
    let said = world.say([
        &format!("The shed opens with {SECRET}."),
        &format!("{upper} or {lower}?"),
        &format!("pre{SECRET}post"),
        "It rains.",
    ]);
    assert!(world.holds(SECRET));
    let preview = world.preview_text(SECRET, &[]);
    assert_eq!(preview["sources"].items().len(), 3);
    assert!(preview["outcome"] == "previewed" && world.holds(SECRET));

    let mut dialog = world.with_words(SECRET, &["forget", "--json"]).on_terminal();
    assert_eq!(dialog.prompt(), 3);
    let reply = dialog.confirm().exits(0).never_says(SECRET).json();
    assert!(reply["cleared"] == true && reply["receipt"].is_object(), "{reply}");
    assert!(!world.holds(SECRET));
    let expected = ["The shed opens with §.", "§ or §?", "pre§post", "It rains."];
    assert_eq!(world.texts(), expected.map(|text| text.replace('§', CUT)));
    assert_eq!(world.search("shed"), [said[0].reference.as_str()]);
}

#[test]
fn letter_case_is_ignored_beyond_ascii() {
    let world = World::new();
    world.say(["İİ say ПАРОЛЬ-Ärger twice", "пароль-äRGER"]);
    assert!(world.holds("ПАРОЛЬ"));
    world.forget_text("Пароль-ärger", &[], 0);
    assert_eq!(world.texts(), [format!("İİ say {CUT} twice"), CUT.to_owned()]);
    assert!(!world.holds("ПАРОЛЬ") && !world.holds("пароль"));
}

#[test]
fn the_words_are_no_pattern() {
    let world = World::new();
    let words = r#"a.c%_"* OR (x"#;
    world.say([&format!("one {words} two"), r#"one abcde"" OR (x two"#]);
    world.forget_text(words, &[], 0);
    assert_eq!(world.texts(), [&format!("one {CUT} two"), r#"one abcde"" OR (x two"#]);
}

#[test]
fn overlapping_occurrences_leave_no_part_behind() {
    let world = World::new();
    world.say(["keep k7k7k7k7k7 keep"]);
    world.forget_text("k7k7k7", &[], 0);
    assert_eq!(world.texts(), [format!("keep {CUT} keep")]);
}

#[test]
fn a_passage_is_found_in_its_masked_form() {
    let world = World::new();
    let rest = marker(0);
    let passage = format!("DB_PASSWORD={SECRET} opens {rest}");
    world.say([&format!("Note that {passage} today."), "DB_PASSWORD=other5ecret opens nothing"]);
    assert!(world.holds(&rest) && !world.holds(SECRET));

    world.forget_text(&passage, &[], 0);
    let other = "DB_PASSWORD=[masked:password] opens nothing";
    assert_eq!(world.texts(), [&format!("Note that {CUT} today."), other]);
    assert!(!world.holds(&rest));
}

#[test]
fn a_key_does_not_match_the_masks_of_other_keys() {
    let world = World::new();
    let token = |body: &str| ["gh", "p_", &body.repeat(4)].concat();
    world.say([&format!("Push with {}", token("aB3dE6gH9"))]);
    world.with_words(&token("zY8xW5vU2"), &["forget"]).on_terminal().finish().exits(1);
    assert_eq!(world.texts(), ["Push with [masked:github-token]"]);
}

#[test]
fn the_words_leave_every_field_of_a_record() {
    let text = format!("near {SECRET} only");
    for fields in [
        json!({"text": text}),
        json!({"why": text}),
        json!({"options": [{"text": text, "outcome": "rejected", "why": "too slow"}]}),
        json!({"options": [{"text": "wait", "outcome": "rejected", "why": text}]}),
        json!({"paths": [format!("notes/{SECRET}.md")]}),
    ] {
        let world = World::new();
        let [said] = world.say(["Prune in March."]);
        world.record(&[with(decision("prune", &said), fields.clone()), finding("other", &said)]);
        let reference = world.record_ref("prune");
        assert!(world.holds(SECRET), "{fields}");

        let reply = world.forget_text(SECRET, &[], 0);
        assert_eq!(reply["records"].column("ref"), [reference], "{fields}");
        assert!(!world.holds(SECRET), "{fields}");
        assert_eq!(world.read("other")["state"], "active");
        assert_eq!(world.texts(), ["Prune in March."]);
    }
}

#[test]
fn a_key_that_holds_the_words_prints_as_null_and_goes() {
    let world = World::new();
    let [said] = world.say(["Prune in March."]);
    let key = format!("rotate-{}", SECRET.to_lowercase());
    let saved = world.record(&[finding(&key, &said)]);
    assert!(world.holds(SECRET));

    for reply in [world.preview_text(SECRET, &[]), world.forget_text(SECRET, &[], 0)] {
        let record = reply["records"].row("ref", saved["records"][0]["ref"].text());
        assert_eq!(record.get("key"), Some(&json!(null)), "{reply}");
    }
    assert!(!world.holds(SECRET));
}

#[test]
fn the_words_leave_the_ids_of_sessions_and_sources() {
    for field in ["session", "id"] {
        let world = World::new();
        let line = json!({"id": "a", "text": "It rains."});
        world.import_lines(&[with(line, json!({field: format!("chat-{SECRET}")}))]);
        assert!(world.holds(SECRET), "{field}");

        world.forget_text(SECRET, &[], 0);
        assert!(!world.holds(SECRET), "{field}");
        world.run(&["list", "--sessions"]).exits(0).never_says(SECRET);
    }
}

#[test]
fn the_words_leave_the_names_of_projects_and_imported_files() {
    let world = World::new();
    let folder = world.folder(&format!("work-{SECRET}"));
    let line = json!({"id": "a", "text": "It rains."});
    let file = world.write(&format!("notes-{SECRET}.jsonl"), json_lines(&[line]));
    world.call(&["import", &file]).cwd(&folder).run().exits(0);
    assert!(world.holds(SECRET));

    world.forget_text(SECRET, &[], 0);
    assert!(!world.holds(SECRET));
}

#[test]
fn the_words_leave_an_earlier_reason() {
    let world = World::new();
    let [said] = world.say(["It rains."]);
    world.forget(&[&said.reference, "--reason", &format!("tidying up before {SECRET} goes")]);
    assert!(world.holds(SECRET));

    world.forget_text(SECRET, &[], 0);
    assert!(!world.holds(SECRET));
}

#[test]
fn a_reason_that_holds_the_words_is_refused() {
    let world = World::new();
    world.say(["We met at the blue ladder."]);
    let call =
        world.with_words("blue ladder", &["forget", "--reason", "theBLUE LADDERwas private"]);
    call.on_terminal().finish().exits(2).never_says("blue ladder");
    assert_eq!(world.texts(), ["We met at the blue ladder."]);
}

#[test]
fn every_project_is_searched() {
    let world = World::new();
    let folders = ["barn", "mill", "pond"].map(|name| world.folder(name));
    for folder in &folders {
        let line = json!({"id": "a", "text": format!("Open with {SECRET}")});
        let file = world.write("lines.jsonl", json_lines(&[line]));
        world.call(&["import", &file]).cwd(folder).run().exits(0);
    }
    assert!(world.holds(SECRET));

    assert_eq!(world.forget_text(SECRET, &[], 0)["sources"].column("ref"), ["s1", "s2", "s3"]);
    assert!(!world.holds(SECRET));
}

#[test]
fn words_are_found_inside_a_chinese_sentence() {
    let world = World::new();
    let [said] = world.say(["周五把备份搬到nas机房"]);
    assert!(world.holds("备份"));
    assert_eq!(world.search("备份"), [said.reference.as_str()]);

    world.forget_text("备份搬到", &[], 0);
    assert_eq!(world.texts(), [format!("周五把{CUT}nas机房")]);
    assert!(!world.holds("备份") && !world.holds("搬到"));
    assert!(world.search("备份").is_empty());
    assert_eq!(world.search("机房"), [said.reference.as_str()]);

    world.forget_text("NAS机房", &[], 0);
    assert!(!world.holds("机房"));
}

#[test]
fn fewer_than_four_characters_are_refused() {
    let world = World::new();
    world.say(["a Qx9z and äöü"]);
    for words in ["", "\n", "Qx9", "Qx9\r\n", "äöü", "     "] {
        let output = world.with_words(words, &["forget", "--json"]).on_terminal().finish().exits(2);
        assert_ne!(output.never_says("Qx9").error_code(), "internal");
    }
    world.forget_text("Qx9z", &[], 0);
    assert_eq!(world.texts(), [format!("a {CUT} and äöü")]);
}

#[test]
fn common_words_get_a_warning_with_the_counts() {
    let world = World::new();
    let line = |n| json!({"id": n, "text": format!("Water that fern, number {n}.")});
    world.import_lines(&(0..137).map(line).collect::<Vec<_>>());
    world.say([SECRET]);
    assert_eq!(world.preview_text(SECRET, &[])["warnings"], json!([]));
    assert!(world.preview_text("fern", &[])["warnings"].to_string().contains("137"));

    let output = world.with_words("fern", &["forget"]).on_terminal().press("no\n").finish();
    assert!(output.exits(3).screen.contains("Warning"));
}

#[test]
fn no_match_exits_1_and_says_that_the_agents_were_not_searched() {
    let world = World::new();
    world.folder("claude");
    world.say(["It rains."]);
    let reply = world.with_words(SECRET, &["forget", "--json"]).run().exits(1).json();
    assert_eq!(reply["outcome"], "no_match");
    assert_eq!(reply["not_searched"], json!([world.path("claude")]));
    world.with_words(SECRET, &["forget"]).run().exits(1).says("--agents").never_says(SECRET);
    assert!(!world.holds(SECRET));
}

#[test]
fn nothing_goes_without_the_owner() {
    let world = World::new();
    world.say([SECRET]);
    let file = world.write("words", SECRET);
    world.call(&["forget", "--text-file", &file]).stdin("1\n").run().exits(3);
    world.with_words(SECRET, &["forget"]).on_terminal().press("2\n").finish().exits(3);
    assert!(!world.call(&["forget", "--text"]).stdin(SECRET).run().status.success());
    assert_eq!(world.texts(), [SECRET]);
}

#[test]
fn a_space_that_was_pasted_with_the_words_hides_no_copy() {
    let world = World::new();
    world.say([&format!("use {SECRET} now"), &format!("Using `{SECRET}`.")]);
    let pasted = format!(" {SECRET} ");
    world.call(&["forget", "--text"]).on_terminal().type_words(&pasted).confirm().exits(0);
    assert_eq!(world.texts(), [format!("use {CUT} now"), format!("Using `{CUT}`.")]);
}

#[test]
fn typed_words_are_not_echoed_and_the_answer_is() {
    let world = World::new();
    world.say([&format!("The shed opens with {SECRET}.")]);
    assert!(world.holds(SECRET));
    let call = world.call(&["forget", "--text"]).printing_to_terminal();
    let output = call.on_terminal().type_words(SECRET).confirm().exits(0).never_says(SECRET);
    assert!(output.screen.contains("Type 1 to forget: 1\n"), "{output}");
    assert!(!world.holds(SECRET));
}

#[test]
fn a_signal_at_the_hidden_prompt_gives_the_echo_back() {
    let world = World::new();
    world.say([SECRET]);
    for key in ["\x03", "\x1c"] {
        let mut terminal = world.call(&["forget", "--text"]).on_terminal();
        terminal.wait_until_shown("The words (hidden): ");
        assert!(!terminal.echoes());
        let mut terminal = terminal.answer("The words (hidden): ", key);
        assert!(!terminal.wait().status.success());
        assert!(terminal.echoes());
    }
    assert_eq!(world.texts(), [SECRET]);
}

#[test]
fn words_given_as_an_argument_are_refused_and_not_repeated() {
    let world = World::new();
    world.say([SECRET]);
    let joined = format!("--text={SECRET}");
    for command in ["forget", "verify"] {
        for args in [&["--text", SECRET][..], &[&joined], &["--text-file", SECRET]] {
            let call = world.call(&[&[command], args].concat());
            call.run().exits(2).never_says(SECRET);
        }
    }
    assert_eq!(world.texts(), [SECRET]);
}

#[test]
fn a_file_of_words_works_however_it_was_saved() {
    for saved in ["§", "§\n", "§\r\n", "\u{feff}§\r\n", "\n\t§ \n\n", "§\u{a0}\u{200b}"] {
        let world = World::new();
        world.say([&format!("one {SECRET}\ntwo")]);
        world.forget(&["--text-file", &world.write("words", saved.replace('§', SECRET))]);
        assert_eq!(world.texts(), [format!("one {CUT}\ntwo")], "{saved:?}");
    }
}

#[test]
fn the_words_stay_out_when_their_messages_are_imported_again() {
    let world = World::new();
    let chat =
        Claude::new(&world).user(format!("Shed: {SECRET}.")).assistant("Noted.").save(&world);
    world.json(&["import", &chat]);
    assert!(world.holds(SECRET));
    let reply = world.forget_text(SECRET, &[], 0);
    reply["remaining"].row("place", &chat);

    let again = world.json(&["import", &chat]);
    assert!(again["added"] == 0 && again["forgotten"] == 1, "{again}");
    assert!(!world.holds(SECRET) && !world.holds(&hex::encode(Sha256::digest(SECRET))));
}

#[test]
fn citations_of_the_words_are_lost_and_the_others_move() {
    let world = World::new();
    let [said] = world.say([&format!("Café {SECRET} middle {SECRET} crème brûlée")]);
    let over = format!("middle {}", &SECRET[..2]);
    let quotes = [("first", "Café"), ("between", "middle"), ("last", "crème brûlée")];
    world.record(&quotes.map(|(key, quote)| finding(key, &said.quoting(quote))));
    world.record(&[finding("over", &said.quoting(&over))]);

    let reply = world.forget_text(SECRET, &[], 0);
    assert_eq!(reply["records"].row("key", "over")["after"], "candidate");
    assert_eq!(world.read("over")["evidence"][0]["lost"], true);
    for (key, quote) in quotes {
        let record = world.read(key);
        assert!(record["state"] == "active" && record["evidence"][0]["quote"] == quote, "{record}");
    }
}

#[test]
fn a_copy_stored_during_the_dialog_is_not_passed_over() {
    let world = World::new();
    world.say([SECRET]);
    let mut dialog = world.with_words(SECRET, &["forget", "--json"]).on_terminal();
    dialog.prompt();
    let [late] = world.say([&format!("Again: {SECRET}")]);
    let output = dialog.confirm();
    let is_named = output.json()["remaining"].to_string().contains(&late.reference);
    let exit = output.status.code();
    assert!(exit == Some(3) || (exit == Some(4) && is_named), "{output}");

    let mut dialog = world.with_words(SECRET, &["forget"]).on_terminal();
    dialog.prompt();
    world.say(["It rains."]);
    dialog.confirm().exits(0);
    assert!(!world.holds(SECRET));
}

#[test]
fn a_forget_by_ref_tells_how_to_reach_other_copies() {
    let world = World::new();
    let [said] = world.say([SECRET]);
    let output = world.call(&["forget", &said.reference]).on_terminal().confirm().exits(0);
    assert!(output.stdout.contains("--text") && output.stdout.contains("--agents"), "{output}");
}

#[test]
fn the_hooks_notes_go_if_a_path_in_them_holds_the_words() {
    let world = World::new();
    world.json(&["status"]);
    let leave_note = |name: &str, folder: &str| {
        let transcript = world.write(&format!("{name}.jsonl"), "");
        let event = json!({"hook_event_name": "Stop", "transcript_path": transcript, "cwd": world.folder(folder)});
        let (database, aside) = (world.database(), world.path("aside.db"));
        std::fs::rename(&database, &aside).unwrap();
        world.write("store/efface.db", "Not a database.".repeat(100));
        world.call(&["hook"]).stdin(event.to_string()).run().exits(0);
        std::fs::rename(aside, database).unwrap();
    };
    leave_note(&format!("chat-{SECRET}"), "orchard");
    leave_note("chat", &format!("shop-{SECRET}"));
    leave_note(&marker(1), "orchard");

    assert_eq!(world.preview_text(SECRET, &[])["count"], 2);
    world.with_words(SECRET, &["forget"]).on_terminal().press("no\n").finish().exits(3);
    assert_eq!(world.verify(SECRET, &[], 1)["found"].items().len(), 2);
    let receipt = world.forget_text(SECRET, &[], 0);
    assert!(receipt["names"][0].text().contains("the hook's note"), "{receipt}");
    assert!(!world.holds(SECRET) && world.holds(&marker(1)));

    world.say([SECRET]);
    let mut dialog = world.with_words(SECRET, &["forget", "--json"]).on_terminal();
    dialog.prompt();
    let note = json!({"transcript": format!("/{SECRET}"), "folder": null, "code": "io", "at": 0});
    world.write("store/efface-hook/late.unread", note.to_string());
    let receipt = dialog.confirm().exits(4).never_says(SECRET).json();
    crate::support::place(&receipt["remaining"], "the hook's note");
}

#[test]
fn no_match_does_not_hide_an_unfinished_clearing() {
    let world = World::new();
    world.say([SECRET]);
    let reader = rusqlite::Connection::open(world.database()).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM sources").unwrap();
    world.forget_text(SECRET, &[], 4);
    let again = || world.with_words(SECRET, &["forget"]).run().exits(1);
    again().says("clearing is unfinished");
    drop(reader);
    again().never_says("unfinished");
    assert!(!world.holds(SECRET));
}

#[test]
fn a_paste_longer_than_a_terminals_line_arrives_whole() {
    let (world, words) = (World::new(), SECRET.repeat(260));
    world.say([&words]);
    world.call(&["forget", "--text"]).on_terminal().type_words(&words).confirm().exits(0);
    assert_eq!(world.json(&["read", "s1"])["items"][0]["text"], "[forgotten]");
}
