//! The `mem:` directives: what the hook does and reports, and what the importer leaves out.

use crate::support::mcp::Era;
use crate::support::records::decision;
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{CUT, Json, SECRET, Value, World, json};

const FORGET: &str = "mem:forget — forget I told you my dog died";

fn event(world: &World, prompt: &str, transcript: Option<&str>) -> Value {
    json!({
        "hook_event_name": "UserPromptSubmit", "prompt": prompt,
        "transcript_path": transcript, "cwd": world.project(),
    })
}

#[track_caller]
fn report(world: &World, event: impl ToString) -> String {
    let reply = world.call(&["hook"]).stdin(event.to_string()).run().exits(0).json();
    assert_eq!(reply["hookSpecificOutput"]["hookEventName"], "UserPromptSubmit");
    let report = reply["hookSpecificOutput"]["additionalContext"].text();
    assert!(report.len() < 6000, "{}", report.len());
    report.to_owned()
}

#[track_caller]
fn submit(world: &World, prompt: &str, saying: &str) -> String {
    let report = report(world, event(world, prompt, None));
    assert!(report.contains(saying), "{report}");
    report
}

#[track_caller]
fn refs(report: &str) -> Vec<&str> {
    let (_, rest) = report.split_once("exactly these refs: ").expect(report);
    rest.split_once('.').unwrap().0.split(' ').collect()
}

#[test]
fn saving_pinning_and_fixing_can_each_be_delivered_twice() {
    let world = World::new();
    submit(&world, "mem: staging is on port 5433", "saved it durably as r1");
    submit(&world, "Lingo, memory: staging is on port 5433. Thanks.", "already saved as r1");
    submit(&world, "mem:fix port 5433 -> port 5433 or 5434", "now r2");
    submit(&world, "mem:fix port 5433 -> port 5433 or 5434", "r2 already says that");
    submit(&world, "mem:pin the cache is on port 6379", "pinned");
    let texts = world.texts();
    assert_eq!(texts[1..], ["staging is on port 5433 or 5434", "the cache is on port 6379"]);

    for unclear in ["mem:fix port -> socket", "mem:fix the port has changed"] {
        let report = submit(&world, unclear, "Call revise");
        assert!(report.contains("r2, key") && report.contains("r3, key"), "{report}");
    }
    submit(&world, "mem:fix tabs -> spaces", "no memory matches");
    submit(&world, "mem:", "had no text");
    assert_eq!(world.texts(), texts);
    let start = json!({"hook_event_name": "SessionStart", "cwd": world.project()});
    world.call(&["hook"]).stdin(start.to_string()).run().says("port 6379");
}

#[test]
fn recall_says_where_and_when_and_its_report_is_not_captured() {
    let world = World::new();
    submit(&world, "mem: invoices go out on Fridays", "r1");
    let session = Claude::new(&world).user("The invoices need a VAT number.");
    let path = session.save(&world);
    let report = report(&world, event(&world, "mem:recall what about invoices?", Some(&path)));
    assert_eq!(report.matches("on Fridays").count(), 1, "{report}");
    assert!(report.contains(&format!("2026-03-04 in session {}", session.session)), "{report}");
    world.json(&["import", &session.user(report).save(&world)]);
    assert_eq!(world.texts().len(), 2);
}

#[test]
fn forget_names_a_memory_with_its_message_and_removes_nothing_itself() {
    let quoted = "> My dog died.\n\nmem:forget";
    for prompt in [FORGET, quoted, "Lingo, memory forget that my dog died."] {
        let world = World::new();
        let session = Claude::new(&world)
            .user("My dog died on Sunday.")
            .assistant("I am sorry that your dog died. Shall we go on?")
            .user("The dog food shop needs a new logo. The old server died.");
        world.json(&["import", &session.save(&world)]);
        world.json(&["remember", "The owner's dog Biscuit died", "--key", "pet"]);
        let before = world.texts();

        let report = submit(&world, prompt, "r1 (memory, key pet, 20");
        assert_eq!(refs(&report), ["r1", "s1", "s2:0-30"]);
        assert!(report.contains("efface forget r1 s1 s2:0-30") && report.contains("still hold"));
        assert!(!report.contains("dog") && !report.contains("Biscuit"), "{report}");
        assert_eq!(world.texts(), before);
        assert!(world.holds("dog died") && world.holds("Biscuit"));

        world.mcp(Era::Handshake).call("forget_apply", json!({"sources": refs(&report)})).ok();
        let path = session.user(prompt).assistant("Forgot that your dog died.").save(&world);
        world.json(&["import", &path]);
        assert!(!world.holds("dog died") && !world.holds("Biscuit"));
        assert_eq!(world.texts(), [format!("{CUT} Shall we go on?"), before[2].clone()]);
        submit(&world, prompt, "found nothing");
    }
}

#[test]
fn forget_cuts_a_sentence_of_chat_and_the_decision_beside_it_stands() {
    let world = World::new();
    let path = Claude::new(&world).user("Sorry, my dog died. Let's use Postgres.").save(&world);
    let report = report(&world, event(&world, FORGET, Some(&path)));
    assert_eq!(refs(&report), ["s1:0-19"]);
    world.record(&[decision("database", &world.source_with("dog").quoting("Let's use Postgres."))]);
    assert_eq!(refs(&submit(&world, FORGET, "2026-03-04")), ["s1:0-19"]);
    assert!(world.holds("dog died"));
    world.forget(&refs(&report));
    assert!(!world.holds("dog died"));
    assert_eq!(world.states(), json!({"database": "active"}));
}

#[test]
fn forget_asks_about_several_entries_and_about_near_ones() {
    let world = World::new();
    submit(&world, "mem: my dog died in March\nmem: the neighbour's dog died too", "r2");
    world.json(&["retire", "r1", "--reason", "stale"]);
    for (prompt, saying) in
        [(FORGET, "2 entries with those words"), ("mem:forget dog died last March", "close")]
    {
        let report = submit(&world, prompt, saying);
        assert!(report.contains("Refs: r1.") && !report.contains("exactly"), "{report}");
    }
    submit(&world, "mem:forget my dog is allergic", "found nothing");
    world.say(["I have a cat. She went missing."]);
    submit(&world, "mem:forget my cat went missing", "close");
    submit(&world, "mem:forget everything", "found nothing");
}

#[test]
fn forget_offers_a_reply_that_repeats_the_value_and_hides_a_key_that_does() {
    let world = World::new();
    world.json(&["remember", &format!("the safe code is {SECRET}"), "--key", "safe-code"]);
    world.say_as("assistant", [&format!("I typed {SECRET} in.")]);
    assert_eq!(refs(&submit(&world, "mem:forget the safe code", "key null")), ["r1", "s2"]);
}

#[test]
fn importing_runs_no_directive_and_stores_neither_it_nor_its_echo() {
    let save = format!("mem: the door code is {SECRET}");
    let (mixed, echo) =
        (format!("{save}\nNow fix the build."), format!("Noted {SECRET}. It builds."));
    let turns = [
        (&*save, "Got it, that is saved."),
        (&mixed, &echo),
        ("Hello. Lingo, memory recall the code. Be quick.", SECRET),
        ("    mem: indented code", "Looks fine."),
    ];
    let kept = ["Now fix the build.", "It builds.", "Hello. Be quick.", turns[3].0, turns[3].1];
    for route in 0..4 {
        let world = World::new();
        let (mut claude, mut codex) = (Claude::new(&world), Codex::new(&world, Shape::Legacy));
        let mut lines = Vec::new();
        let stop = |path: String| {
            let event = json!({"hook_event_name": "Stop", "transcript_path": path, "prompt": save});
            assert!(
                world.call(&["hook"]).stdin(event.to_string()).run().exits(0).stdout.is_empty()
            );
        };
        for (author, text) in
            turns.iter().flat_map(|turn| [("owner", turn.0), ("assistant", turn.1)])
        {
            (claude, codex) = match author {
                "owner" => (claude.user(text), codex.user(text)),
                _ => (claude.assistant(text), codex.assistant(text)),
            };
            lines.push(json!({"id": lines.len(), "kind": "session_message", "author": author, "text": text}));
            match route {
                0 => stop(claude.save(&world)),
                1 => stop(codex.save(&world)),
                2 => _ = world.json(&["import", &claude.save(&world)]),
                _ => _ = world.import_lines(&lines),
            }
        }
        assert_eq!(world.texts(), kept, "route {route}");
        assert_eq!(world.states(), json!({}));
        assert!(world.holds("It builds") && !world.holds(SECRET));
    }
}

#[test]
fn without_a_store_the_report_says_that_nothing_was_saved() {
    let world = World::new();
    world.write("store/efface.db", "not a database ".repeat(100));
    for prompt in ["mem: use tabs", FORGET] {
        submit(&world, prompt, "nothing durable was saved or removed");
    }
}

#[test]
fn a_failed_capture_or_a_lone_surrogate_loses_no_directive() {
    let world = World::new();
    let prompt = "mem: use tabs HALF\nmem:forget tabs";
    let event = event(&world, prompt, Some(&world.folder("no-transcript"))).to_string();
    let report = report(&world, event.replace("HALF", r"\ud83d"));
    assert!(report.contains("could not be captured"), "{report}");
    assert_eq!(refs(&report), ["r1"]);
    assert_eq!(world.texts(), ["use tabs \u{fffd}"]);
}

#[test]
fn many_directives_all_act_and_their_reports_fit() {
    let world = World::new();
    let prompt: Vec<_> = (0..60).map(|n| format!("mem: shelf {n} holds jam")).collect();
    submit(&world, &prompt.join("\n"), "no room to report");
    assert_eq!(world.texts().len(), 60);
    submit(&world, "mem:forget jam", "60 entries");
}

#[test]
fn messages_that_only_share_the_words_are_separate_entries() {
    let others = [
        "Our dog food shop died last year",
        "The watchdog process died; the dog service in staging died",
    ];
    for is_remembered in [false, true] {
        let world = World::new();
        world.say(["My dog died.", others[0], others[1], "my dog died!"]);
        if is_remembered {
            world.json(&["remember", "My dog died"]);
        }
        let report = submit(&world, FORGET, "3 entries");
        assert!(report.contains("s1 s4.") && report.contains("Refs: s2."), "{report}");
    }
}

#[test]
fn every_form_of_forget_names_the_reply() {
    let world = World::new();
    let session = Claude::new(&world)
        .user("My dog Biscuit died on Sunday.")
        .assistant("I am sorry your dog died.")
        .user("Back to work.")
        .assistant("Sunday is when the Biscuit release ships.");
    world.json(&["import", &session.save(&world)]);
    for prompt in [
        FORGET,
        "> My dog Biscuit died on Sunday.\nmem:forget",
        "Lingo, memory forget my dog died on Sunday.",
        "mem:forget-my dog died",
    ] {
        assert_eq!(refs(&submit(&world, prompt, "one entry")), ["s1", "s2"]);
    }
}

#[test]
fn a_fix_reaches_a_later_memory_and_leaves_several_arrows_to_the_agent() {
    let world = World::new();
    submit(&world, "mem: staging is on 5433", "r1");
    submit(&world, "mem:fix 5433 -> 5434", "now r2");
    submit(&world, "mem: the replica is on 5433", "r3");
    submit(&world, "mem:fix 5433 -> 5434", "now r4");
    submit(&world, "mem:fix 5433 -> 5434", "already says that");
    for unclear in ["mem:fix staging -> test -> live", "mem:fix staging -> test, 5434=>1"] {
        submit(&world, unclear, "Call revise");
    }
    assert_eq!(world.texts()[3..], ["the replica is on 5434"]);
}

#[test]
fn two_short_saves_in_a_row_are_not_settings() {
    let world = World::new();
    submit(&world, "mem: tabs\nmem: vim\nmem: 4411", "r3");
    assert_eq!(world.texts(), ["tabs", "vim", "4411"]);
}
