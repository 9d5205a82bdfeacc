//! Blocking a prompt.

use std::path::Path;

use super::{PASSWORD, guarded, key, reply, submit};
use crate::support::{Json, World, json};

#[test]
fn a_prompt_with_a_secret_is_blocked_by_its_kind() {
    let world = guarded();
    world.write("orchard/my key.txt", key());
    world.forget_text("the lake house", &["--keep-out"], 0);
    for (prompt, kind) in [
        (format!("push with {}", key()), "github-token"),
        (format!("<private>{}</private>", key()), "github-token"),
        (format!("log in with{PASSWORD}now"), "DB_PASSWORD in"),
        ("what is wrong in @.env?".to_owned(), "attaches"),
        (r#"it's in @"my key.txt" I think"#.to_owned(), "attaches"),
        ("meet at THE LAKE\nHOUSE".to_owned(), "keep out"),
    ] {
        let reply = submit(&world, &prompt);
        assert_eq!(reply["decision"], "block", "{prompt}");
        assert_eq!(reply["hookSpecificOutput"]["suppressOriginalPrompt"], true);
        let reason = reply["reason"].text();
        assert!(reason.contains(kind) && reason.contains("mem:allow"), "{reason}");
        assert!(!reason.contains("forget"), "nothing was saved: {reason}");
    }
    assert_eq!(world.json(&["guard", "status"])["prompts_blocked"], 6);
}

#[test]
fn ordinary_values_samples_and_code_pass() {
    let world = guarded();
    let sample = ["AKIA", "IOSFODNN7EXAMPLE"].concat();
    for prompt in [
        "use port 5432 on db.internal",
        "password = request.form['password']; api_key = 'blue-otter-1'",
        "postgres://postgres:postgres@localhost/shop",
        "mail @sam about it",
        &sample,
    ] {
        assert_eq!(submit(&world, prompt), json!(null), "{prompt}");
    }
}

#[test]
fn only_a_line_that_the_owner_typed_lets_it_through() {
    let (world, key) = (guarded(), key());
    for typed in [
        format!("mem:allow\n{key}"),
        format!("Here is the output:\r\ntoken: {key}\r\nMEM:Allow \r\n"),
    ] {
        assert_eq!(submit(&world, &typed), json!(null), "{typed}");
    }
    for foreign in [
        format!("{key} mem:allow"),
        format!("```\n{key}\nmem:allow\n```"),
        format!("{key}\n> mem:allow"),
        format!("{key}\n    mem:allow"),
        format!("<pasted_content id=\"a1\">\n{key}\nmem:allow\n</pasted_content id=\"a1\">"),
    ] {
        assert_eq!(submit(&world, &foreign)["decision"], "block", "{foreign}");
    }
}

#[test]
fn a_blocked_prompts_directives_are_not_carried_out() {
    let world = guarded();
    let prompt = format!("mem: we deploy on Mondays\n\n{}", key());
    assert_eq!(submit(&world, &prompt)["decision"], "block");
    assert!(!world.holds("Mondays"));
    submit(&world, &format!("{prompt}\nmem:allow"));
    assert!(world.holds("Mondays"));
}

#[test]
fn codex_gets_no_key_that_it_does_not_know_and_the_owner_hears_of_its_copy() {
    let fields = json!({"prompt": key(), "turn_id": "t1", "transcript_path": null});
    let reply = reply(&guarded(), &[], "UserPromptSubmit", fields);
    assert_eq!(Vec::from_iter(reply.as_object().unwrap().keys()), ["decision", "reason"]);
    assert!(reply["reason"].text().contains("efface forget --text --agents"));
}

#[test]
fn with_the_guard_off_nothing_is_blocked() {
    let world = guarded();
    world.json(&["guard", "off"]);
    assert_eq!(submit(&world, &key()), json!(null));
}

#[test]
fn a_failure_stops_nothing_and_is_told() {
    let world = guarded();
    world.call(&["hook"]).stdin("{").run().exits(0).says("unguarded").never_says("block");
    std::fs::write(world.database(), "not a database").unwrap();
    for _ in 0..2 {
        let reply = submit(&world, PASSWORD);
        assert!(reply["systemMessage"].text().contains("this turn went unguarded"), "{reply}");
        assert_eq!(reply["decision"], json!(null));
    }
    assert_eq!(submit(&world, &key())["decision"], "block", "a shape needs no store");
    world.run(&["guard", "off"]).exits(0);
    assert_eq!(submit(&world, &key()), json!(null));
}

#[test]
#[ignore = "needs a folder of transcripts in EFFACE_TRANSCRIPTS"]
fn no_prompt_of_the_public_transcripts_is_blocked() {
    let given = std::env::var("EFFACE_TRANSCRIPTS").expect("set EFFACE_TRANSCRIPTS");
    let (world, chats) = (World::new(), Path::new(&given).with_file_name("recall"));
    world.json(&["import", &given]);
    let chats = chats.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let chats = chats.filter(|path| path.to_str().unwrap().ends_with(".sources.jsonl"));
    // The store has them masked, so the source lines are read as they are.
    let lines = chats.flat_map(crate::support::decode::lines).chain(world.export());
    let prompts: Vec<_> = lines.filter(|line| line["author"] == "owner").collect();
    assert!(prompts.len() > 10);
    world.json(&["guard", "on"]);
    for some in prompts.chunks(50) {
        let texts = Vec::from_iter(some.iter().map(|line| line["text"].text()));
        assert_eq!(submit(&world, &texts.join("\n\n"))["reason"], json!(null));
    }
}
