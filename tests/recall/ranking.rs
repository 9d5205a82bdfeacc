//! What comes first, and what is found at all, by words alone.

use super::found;
use crate::support::mcp::Era;
use crate::support::records::{decision, successor, with};
use crate::support::transcripts::Claude;
use crate::support::{Json, World, json};

fn saying(texts: impl IntoIterator<Item = String>) -> World {
    let world = World::new();
    let line =
        |(id, text)| json!({"id": id, "text": text, "kind": "session_message", "session": "one"});
    world.import_lines(&Vec::from_iter((0..).zip(texts).map(line)));
    world
}

#[test]
fn a_whole_identifier_beats_its_parts() {
    for (whole, parts) in [
        ("10.0.3.17", "17.3.0.10 and 10.0.3.17.5"),
        ("2.4.1", "4.2.1, 1.2.4.1 and 2.4.10"),
        ("src/auth/index.ts", "src/index.ts and auth/src/index.ts"),
        ("OPS-412", "ops has 412 ops"),
    ] {
        let decoys = (0..12).map(|n| format!("Note {n}: {parts}, again {parts}."));
        let wanted = format!("{} It is at {whole}.", "Some other words stand here. ".repeat(20));
        let world = saying([wanted.clone()].into_iter().chain(decoys));
        assert_eq!(found(&world, &[whole])[0], wanted);
        assert_eq!(found(&world, &["what about", whole])[0], wanted);
    }
}

#[test]
fn a_word_that_matches_nothing_finds_its_near_forms() {
    let hash = "9fceb02d0ae598e95dc970b74767f19372d61af8";
    for (query, text) in [
        ("9fceb02", hash),
        (hash, "Revert 9fceb02."),
        ("auth", "The authentication is broken."),
        ("Datenbanken", "Die Datenbank ist voll."),
        ("сервером", "Перезапуск сервера"),
        ("migración", "Faltan dos migraciones."),
    ] {
        assert_eq!(found(&saying([text.to_owned()]), &[query]), [text], "{query}");
    }
    let world = saying(["The code is hunter22 in the catalogue.".to_owned()]);
    for query in ["hunter23", "cat", "hunt for wild mushrooms"] {
        assert!(found(&world, &[query]).is_empty(), "{query}");
    }
}

#[test]
fn a_short_prompt_beats_a_long_reply_and_a_memory_hides_neither() {
    let prompt = "The deploy failed because the disk was full, and we never fixed it.";
    let reply = format!("A deploy can fail. {}", "Here is much general advice. ".repeat(200));
    let world = saying([prompt.to_owned(), reply.clone()]);
    world.json(&["remember", "Never use floats"]);
    let hits = found(&world, &["why did the deploy fail? we never fixed it"]);
    assert!(hits[0] == prompt && hits.len() == 3, "{hits:?}");
    assert_eq!(found(&world, &["floats"]), ["Never use floats"]);
}

#[test]
fn a_hit_says_why_and_what_overturned_it() {
    let world = World::new();
    let [old, new] = world.say(["Use pg-boss for the queue.", "Switch the queue to SQS."]);
    let next = with(
        successor("sqs", &new, "queue"),
        json!({"text": "Jobs go by SQS", "why": "It scales"}),
    );
    world.record(&[decision("queue", &old), next]);
    let hit = &world.json(&["search", "pg-boss"])["hits"][0];
    assert_eq!(hit["overturned"]["by"]["text"], "Jobs go by SQS");
    world.run(&["search", "pg-boss"]).says("r2 overturned r1").says("Jobs go by SQS");
    world.run(&["search", "pg-boss", "--no-text", "--json"]).says("r2").never_says("SQS");
    world.run(&["search", "jobs"]).says("Why: It scales").never_says("overturned");
    let recall = json!({"prompt": "mem:recall pg-boss"});
    Claude::new(&world).hook(&world, "UserPromptSubmit", recall).says("Jobs go by SQS");
}

#[test]
fn the_working_project_and_a_named_date_come_first() {
    let world = World::new();
    let line = |text: &str, at: &str| json!({"id": at, "text": text, "at": at});
    world.import_lines(&[
        line("The pump was mended", "2026-03-05"),
        line("The pump, the pump", "2026-06-01"),
    ]);
    let other = world.write("other.jsonl", line("pump pump pump", "2026-07-01").to_string());
    world.json(&["import", &other, "--project", "other"]);
    assert_eq!(found(&world, &["pump"])[2], "pump pump pump");
    assert_eq!(found(&world, &["pump on 4 March"])[0], "The pump was mended");
    assert_eq!(found(&world, &["pump in June"])[0], "The pump, the pump");
}

#[test]
fn filters_narrow_it_at_the_command_line_and_over_mcp() {
    let world = World::new();
    let session = Claude::new(&world).user("A pump?").assistant("The pump.");
    world.json(&["import", &session.save(&world)]);
    world.import_lines(&[json!({"id": 1, "text": "Old pump", "at": "2020-01-02T10:00:00Z"})]);
    let client = world.mcp(Era::Handshake);
    for (name, value, count) in [
        ("since", "2021-01-01", 2),
        ("until", "2020-01-02", 1),
        ("author", "assistant", 1),
        ("agent", "claude", 2),
        ("session", &session.session, 2),
    ] {
        assert_eq!(found(&world, &["pump", &format!("--{name}"), value]).len(), count, "{name}");
        let reply = client.call("search", json!({"query": "pump", name: value})).ok();
        assert!(reply.starts_with(&format!("{count} hit")), "{reply}");
    }
    client.call("search", json!({"query": "pump", "since": "soon"})).fails("`since`");
}

#[test]
fn an_old_message_is_found_by_common_words_together() {
    let fill = (0..4500).map(|n| format!("{} number {n}", ["deploy", "staging"][n % 2]));
    let world = saying(["The deploy to staging.".to_owned()].into_iter().chain(fill));
    assert!(found(&world, &["deploy staging"]).contains(&"The deploy to staging.".to_owned()));
    assert_eq!(world.json(&["list", "--sources"])["sources"].items().len(), 4501);
}
