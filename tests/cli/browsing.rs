//! Seeing what the store holds, and what an import would add.

use crate::support::records::{decision, successor};
use crate::support::transcripts::Claude;
use crate::support::{Json, World, json};

#[test]
fn a_dry_run_gives_each_projects_sessions_dates_and_size() {
    let world = World::new();
    let early = json!({"timestamp": "2025-01-02T00:00:00Z"});
    Claude::new(&world).user("12345").marked(early).assistant("678").save(&world);
    Claude::new(&world).user("90").save(&world);
    Claude::working_in(&world.folder("other")).user("Elsewhere.").save(&world);
    let reply = world.json(&["import", "--agents", "--dry-run"]);
    let project = reply["projects"].row("identity", world.project().to_str().unwrap());
    assert!(
        project["sessions"] == 2 && project["sources"] == 3 && project["bytes"] == 10,
        "{reply}"
    );
    assert_eq!(project["first"], "2025-01-02T00:00:00Z");
    assert_eq!(world.json(&["list", "--projects"])["projects"], json!([]));

    world.run(&["import", "--agents"]).exits(0).says("2025-01-02");
    let listed = world.json(&["list", "--projects"]);
    assert_eq!(listed["projects"].row("identity", world.project().to_str().unwrap())["bytes"], 10);
    assert_eq!(
        world.json(&["list", "--sessions", "--project", "other"])["sessions"].column("project"),
        ["other"]
    );
}

#[test]
fn times_are_dates_or_spans() {
    let world = World::new();
    let ago = |days: i64| {
        (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days)).to_string()
    };
    world
        .import_lines(&[10, 100].map(|days| json!({"id": days, "text": "Said.", "at": ago(days)})));
    for (since, count) in [("1d", 0), ("2W", 1), ("90d", 1), ("6 months", 2), ("2001-01-01", 2)] {
        assert_eq!(
            world.json(&["list", "--sources", "--since", since])["sources"].column("ref").len(),
            count,
            "{since}"
        );
    }
    world.run(&["list", "--since", "3m"]).exits(2).says("90d");
}

#[test]
fn context_is_the_turns_around_a_message_in_its_own_session() {
    let world = World::new();
    let first = Claude::new(&world).user("one").assistant("two").user("three");
    world.json(&["import", &first.save(&world)]);
    world.json(&["import", &Claude::new(&world).user("another session").save(&world)]);
    world.json(&["import", &first.assistant("four").user("five").assistant("six").save(&world)]);
    world.forget(&[&world.source_with("two").reference]);
    let read = world.json(&["read", &world.source_with("three").reference, "--context", "2"]);
    assert_eq!(read["items"].column("text"), ["one", "three", "four", "five"]);
    assert_eq!(read["items"][1]["is_context"], false);
}

#[test]
fn a_record_is_drawn_in_its_chain() {
    let world = World::new();
    let [a, b, c, d] = world.say(["Monday.", "Tuesday.", "Wednesday.", "Thursday."]);
    world.record(&[
        decision("mon", &a),
        successor("tue", &b, "mon"),
        successor("wed", &c, "tue"),
        successor("thu", &d, "tue"),
    ]);
    let drawn = [
        "    r1 mon (superseded)",
        "    └─ r2 tue (superseded)  <- this one",
        "       ├─ r3 wed (active)",
        "       └─ r4 thu (candidate)",
    ];
    world.run(&["read", "tue"]).exits(0).says(&drawn.join("\n"));
}

#[test]
fn on_a_terminal_lines_fit_and_matches_stand_out_unless_colour_is_unwanted() {
    let world = World::new();
    let long = format!("{} the invoices go out {}", "before ".repeat(60), "after ".repeat(60));
    world.json(&["import", &Claude::new(&world).user(long).save(&world)]);
    let screen = |args: &[&str], colour: &str| {
        let call = world.call(args).env("TERM", "xterm").env("NO_COLOR", colour);
        call.printing_to_terminal().on_terminal().finish().exits(0).screen
    };
    assert!(screen(&["search", "invoice"], "").contains("\x1b[1;33minvoices\x1b[0m"));
    for args in [
        &["search", "invoice"][..],
        &["read", "s1"],
        &["list", "--sources"],
        &["list", "--sessions"],
        &["list", "--projects"],
    ] {
        let screen = screen(args, "1");
        assert!(!screen.is_empty() && !screen.contains('\x1b'), "{screen}");
        assert!(screen.lines().all(|line| line.chars().count() <= 80), "{screen}");
    }
}
