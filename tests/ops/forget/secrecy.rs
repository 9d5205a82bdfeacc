//! Forgetting makes no new copy, and some text is never stored at all.

use sha2::{Digest, Sha256};

use crate::support::records::{decision, finding};
use crate::support::transcripts::Claude;
use crate::support::{CUT, Json, SECRET, World, files_under, json, json_lines, marker};

const PHRASE: &str = "under the third flowerpot from the left";

fn message() -> String {
    format!("The note {PHRASE} says {SECRET} today.")
}

#[test]
fn no_form_of_forget_prints_the_text() {
    for format in [&[][..], &["--json"]] {
        for selection in ["source", "cut", "session", "with records"] {
            let world = World::new();
            let session = Claude::new(&world).user(message());
            world.json(&["import", &session.save(&world)]);
            let said = world.source_with(SECRET);
            world.record(&[decision("note", &said), finding(SECRET, &said)]);
            world.run(&["read", &said.reference]).says(SECRET).says(PHRASE);

            let cut = said.cut(&format!("{PHRASE} says {SECRET}"));
            let selection: &[&str] = match selection {
                "source" => &[&said.reference],
                "cut" => &[&cut],
                "session" => &["--session", &session.session],
                _ => &[&said.reference, "--with-records"],
            };
            let call = |more: &[&str]| world.call(&[&["forget"], format, selection, more].concat());
            for output in [
                call(&["--dry-run"]).run().exits(0),
                call(&[]).run().exits(3),
                call(&[]).on_terminal().press("no\n").finish().exits(3),
                call(&[]).on_terminal().confirm().exits(0),
            ] {
                output.never_says(SECRET).never_says("flowerpot");
            }
        }
    }
}

#[test]
fn v_shows_the_text_on_the_terminal_alone_and_asks_again() {
    let world = World::new();
    let [said] = world.say([&message()]);
    let mut dialog = world.call(&["forget", &said.reference]).on_terminal();
    dialog.prompt();
    assert!(!dialog.screen().contains(SECRET));

    let output = dialog.press("v\n").confirm().exits(0);
    assert!(output.screen.contains(SECRET), "{output}");
    assert!(!output.stdout.contains(SECRET) && !output.stderr.contains(SECRET), "{output}");
    assert!(world.texts().is_empty());
}

#[test]
fn a_key_that_repeats_the_words_prints_as_null() {
    let world = World::new();
    let [said] = world.say([&message()]);
    let keys = [SECRET, &format!("rotate-{}", SECRET.to_lowercase()), "harmless"];
    let saved = world.record(&keys.map(|key| finding(key, &said)));
    let refs = saved["records"].column("ref");

    let preview = world.json(&["forget", "--dry-run", &said.reference]);
    for reply in [preview, world.forget(&[&said.reference])] {
        let keys: Vec<_> = refs.iter().map(|r| &reply["records"].row("ref", r)["key"]).collect();
        assert_eq!(json!(keys), json!([null, null, "harmless"]));
    }
}

#[test]
fn a_path_or_session_that_repeats_the_words_is_not_printed() {
    let world = World::new();
    let transcript = Claude::new(&world).user(message()).marked(json!({"sessionId": SECRET}));
    let file = world.write(&format!("saved/{SECRET}/chat.jsonl"), transcript.text());
    world.json(&["import", &file]);

    let call = world.call(&["forget", "--json", &world.source_with(SECRET).reference]);
    let reply = call.on_terminal().confirm().exits(0).never_says(SECRET).json();
    assert!(reply["remaining"].column("place").contains(&file.replace(SECRET, CUT).as_str()));
}

#[test]
fn a_reason_that_repeats_the_words_is_refused() {
    let world = World::new();
    let [said] = world.say([&message()]);
    let reasons = [format!("leaked {SECRET}"), SECRET.to_uppercase(), format!("it was {PHRASE}")];
    for reason in reasons {
        let call = world.call(&["forget", &said.reference, "--reason", &reason]);
        call.on_terminal().finish().exits(2).never_says(SECRET).never_says(PHRASE);
    }
    assert!(world.holds(SECRET));

    world.forget(&[&said.reference, "--reason", "the note was private"]);
    assert!(!world.holds(SECRET));
}

#[test]
fn an_earlier_reason_that_repeats_the_words_is_erased_or_named() {
    let world = World::new();
    let [other, said] = world.say(["It rains.", &message()]);
    let reason = format!("tidying up before {SECRET} goes");
    world.call(&["forget", &other.reference, "--reason", &reason]).on_terminal().confirm().exits(0);
    assert!(world.holds(SECRET));

    let reply = world.forget(&[&said.reference]);
    let places = reply["remaining"].column("place");
    let named = places.iter().any(|place| !place.ends_with("lines.jsonl"));
    assert!(!world.holds(SECRET) || named, "{reply}");
}

#[test]
fn a_secret_mistaken_for_a_ref_is_not_echoed() {
    for format in [&[][..], &["--json"]] {
        let output = World::new().run(&[&["forget", SECRET], format].concat());
        assert!(!output.never_says(SECRET).status.success());
    }
}

#[test]
fn no_hash_of_the_text_remains() {
    let world = World::new();
    let [said] = world.say([SECRET]);
    assert!(world.holds(SECRET));
    world.forget(&[&said.reference]);

    let digest = Sha256::digest(SECRET);
    assert!(!world.holds(SECRET) && !world.holds(&hex::encode(digest)));
    for file in files_under(&world.store()) {
        assert_eq!(memchr::memmem::find(&std::fs::read(file).unwrap(), &digest[..8]), None);
    }
}

#[test]
fn queries_are_never_stored() {
    let world = World::new();
    let stored = marker(0);
    world.say([&stored]);
    world.search(&format!("{stored} {SECRET}"));
    assert!(world.holds(&stored) && !world.holds(SECRET));
}

#[test]
fn private_text_is_never_stored() {
    let world = World::new();
    let public = marker(0);
    let transcript = Claude::new(&world)
        .user(format!("book the van <private>gate code {SECRET}</private> {public}"))
        .assistant(&format!("Booked. <private>gate code {SECRET}</private>"))
        .user(format!("and the trailer <private>never closed\n{SECRET}"))
        .user(format!("loudly <PRIVATE>{SECRET}</Private>"))
        .user(format!("nested <private>a <private>b</private> {SECRET}</private>"))
        .user(format!("<private>{SECRET}</private>"));
    let line = json!({"id": "a", "text": format!("a note <private>{SECRET}</private>")});
    let lines = world.write("notes.jsonl", json_lines(&[line]));
    world.run(&["import", &transcript.save(&world), &lines]).exits(0).never_says(SECRET);

    let texts = world.texts().concat();
    for kept in ["book the van", "Booked.", "and the trailer", "loudly", "a note"] {
        assert!(texts.contains(kept), "{kept} is missing from {texts}");
    }
    assert!(world.holds(&public) && !world.holds(SECRET));
}

#[test]
fn credentials_are_masked_in_sources_quotes_and_records() {
    let world = World::new();
    let token = ["gh", "p_", &"aB3dE6gH9".repeat(4)].concat();
    let (password, control) = (marker(0), marker(1));
    let plain = "src/main.rs at 9fceb02d0ae598e95dc970b74767f19372d61af8";
    let url = ["postgres", "://app:", &password, "@db.example/app"].concat();
    let [said] = world.say([&format!("Push with {token} then open {url} for {plain} {control}")]);

    let mut record = finding("push", &said.quoting(&format!("Push with {token} then")));
    record["text"] = json!(format!("The token is {token}"));
    record["why"] = json!(url);
    assert_eq!(world.record(&[record])["records"][0]["state"], "active");

    assert!(world.texts()[0].contains(plain));
    assert!(world.holds(&control) && !world.holds(&token) && !world.holds(&password));
}

#[test]
fn in_a_large_store_long_repeats_and_passwords_are_found_and_the_rest_is_admitted() {
    let world = World::new();
    let words: Vec<String> = (0..1000).map(marker).collect();
    let [long, excerpt, password, _] = world.say([
        &format!("{} {SECRET}", words.join(" ")),
        &words[301..316].join(" "),
        &format!("Use {SECRET}."),
        "Other.",
    ]);
    assert!(
        !world.json(&["forget", &long.reference, "--dry-run"])["not_searched"]
            .to_string()
            .contains("under 15")
    );
    world.import_lines(
        &(0..2000)
            .map(|n| json!({"id": format!("filler {n}"), "text": "Filler."}))
            .collect::<Vec<_>>(),
    );
    let preview = world.json(&["forget", &long.reference, "--dry-run"]);
    for repeat in [excerpt, password] {
        preview["remaining"].row("place", &repeat.reference);
    }
    assert!(preview["not_searched"].to_string().contains("under 15"), "{preview}");
}
