//! Forgetting a whole project, or all that is old.

use std::fs;

use crate::support::records::{decision, successor};
use crate::support::transcripts::Claude;
use crate::support::{Json, Value, World, json, marker, scan};

const CLIENT: &str = "zephyrbank";

/// A client's project with a little of everything, beside one message of another project.
fn with_client(world: &World) -> String {
    let folder = world.folder(CLIENT);
    let transcript = Claude::working_in(&folder).user(marker(1)).save(world);
    Claude::new(world).user("Another project's.").save(world);
    let event = json!({"hook_event_name": "Stop", "transcript_path": transcript, "cwd": folder});
    world.call(&["hook"]).stdin(event.to_string()).run().exits(0);
    world.json(&["import", "--agents"]);
    for write in [
        &["remember", &marker(2), "--key", &marker(3), "--idempotency-key", "once"][..],
        &["revise", &marker(3), "Later.", "--reason", &marker(4)],
        &["checkpoint", "create", &marker(5)],
        &["private", "note", &marker(6)],
    ] {
        world.call(write).cwd(&folder).run().exits(0);
    }
    assert!(world.holds(CLIENT) && (1..=6).all(|n| world.holds(&marker(n))));
    folder
}

#[test]
fn a_project_goes_with_its_name_and_paths_even_when_its_folder_is_gone() {
    for by_path in [true, false] {
        let world = World::new();
        let folder = with_client(&world);
        fs::remove_dir_all(&folder).unwrap();
        let receipt = world.forget(&["--all", "--project", if by_path { &folder } else { CLIENT }]);
        assert!(receipt["advice"].to_string().contains("efface exclude add"), "{receipt}");
        assert!(!world.holds(CLIENT) && (1..=6).all(|n| !world.holds(&marker(n))));
        assert_eq!(world.texts(), ["Another project's."]);
        assert_eq!(world.json(&["import", "--agents"])["added"], 0);
        assert!(!world.holds(CLIENT));
        world.run(&["log", "--check"]).exits(0);
        let other = World::new();
        other.json(&["import", &other.write("backup.jsonl", world.run(&["export"]).stdout)]);
        assert_eq!(other.texts(), world.texts());
    }
}

#[test]
fn with_agents_its_sessions_go_whether_or_not_they_were_imported() {
    for is_stored in [true, false] {
        let world = World::new();
        let folder = if is_stored { with_client(&world) } else { world.folder(CLIENT) };
        Claude::working_in(&folder).user(marker(7)).save(&world);
        let kept = Claude::new(&world).user("Stays.");
        let (path, words) = (kept.save(&world), [CLIENT, &marker(7)]);
        assert_eq!(scan(&world.path("claude"), &words).len(), 2);
        world.forget(&["--all", "--project", CLIENT, "--agents"]);
        assert!(scan(&world.path("claude"), &words).is_empty() && !world.holds(CLIENT));
        assert_eq!(fs::read_to_string(path).unwrap(), kept.text());
    }
}

#[test]
fn all_needs_a_project_that_exists_and_the_owners_number() {
    let world = World::new();
    with_client(&world);
    world.run(&["forget", "--all"]).exits(2).says("--project");
    world.run(&["forget", "--all", "--project", "nobody"]).exits(1);
    world.run(&["forget", "--all", "--project", "nobody", "--agents"]).exits(1);
    world.run(&["forget", "--all", "--project", CLIENT]).exits(3);
    assert!(world.holds(CLIENT) && world.holds(&marker(1)));
}

fn old(id: usize, text: &str) -> Value {
    json!({"id": id, "text": text, "at": "2020-01-01", "session": format!("session-{}", id % 3)})
}

#[test]
fn old_sources_go_but_not_those_that_active_records_cite() {
    let world = World::new();
    world.import_lines(&[
        old(1, "Monday."),
        old(2, "Tuesday."),
        old(3, "Chatter."),
        old(4, "Draft."),
    ]);
    world.import_lines(&[
        json!({"id": 4, "text": "Edited lately."}),
        json!({"id": 5, "text": "New."}),
    ]);
    world.record(&[
        decision("mon", &world.source_with("Monday")),
        successor("tue", &world.source_with("Tuesday"), "mon"),
    ]);
    let receipt = world.forget(&["--older-than", "90d"]);
    assert_eq!(receipt["sources"].column("ref"), ["s1", "s3"]);
    assert_eq!(receipt["spared"], 2);
    assert_eq!(world.states(), json!({"mon": "superseded", "tue": "active"}));
    world.run(&["forget", "--older-than", "90d"]).exits(1).says("2 spared");
}

#[test]
fn of_memories_only_those_that_are_retired_and_not_pinned_go() {
    let world = World::new();
    for (key, pin) in [("current", None), ("pinned", Some("--pin")), ("stale", None)] {
        world.json(
            &[&["remember", &format!("First {key}."), "--key", key][..], pin.as_slice()].concat(),
        );
        world.json(&["revise", key, &format!("Second {key}.")]);
    }
    for key in ["pinned", "stale"] {
        world.json(&["retire", key, "--reason", "old"]);
    }
    let receipt = world.forget(&["--older-than", "2999-01-01"]);
    assert_eq!(receipt["records"].column("key"), ["stale", "stale"]);
    assert_eq!(world.texts().len(), 4);
}

#[test]
fn thousands_of_sources_are_grouped_in_the_dialog_and_listed_in_a_dry_run() {
    let world = World::new();
    world.import_lines(&(0..2100).map(|n| old(n, "Said.")).collect::<Vec<_>>());
    let listed = world.run(&["forget", "--older-than", "1y", "--dry-run"]).exits(0).stdout;
    assert_eq!(listed.lines().filter(|line| line.contains("2020-01-01")).count(), 2100);
    let mut terminal = world.call(&["forget", "--older-than", "1y"]).on_terminal();
    assert_eq!(terminal.prompt(), 2100);
    let screen = terminal.screen();
    assert!(screen.matches("700 sources").count() == 3 && screen.lines().count() < 30, "{screen}");
    terminal.confirm().exits(0);
    assert!(world.texts().is_empty());
}

fn repository(world: &World, folder: &str, name: &str) -> String {
    let _ = fs::remove_dir_all(world.path(folder));
    world.write(
        &format!("{folder}/.git/config"),
        format!("[remote \"origin\"]\nurl = git@example.com:acme/{name}.git\n"),
    );
    let transcript =
        Claude::working_in(&world.folder(folder)).user(format!("Of {name}.")).save(world);
    world.json(&["import", "--agents"]);
    transcript
}

#[test]
fn a_deleted_repository_is_not_taken_for_the_one_around_it() {
    for (named, goes) in
        [("outer/client", "client"), ("acme/client", "client"), ("acme/outer", "outer")]
    {
        let world = World::new();
        let transcripts = [("outer", "outer"), ("outer/client", "client")]
            .map(|(folder, name)| (repository(&world, folder, name), name));
        fs::remove_dir_all(world.path("outer/client")).unwrap();
        world
            .call(&["forget", "--all", "--project", "no/such"])
            .cwd(world.path("outer"))
            .run()
            .exits(1);
        let call =
            world.call(&["forget", "--all", "--agents", "--project", named]).cwd(world.path(""));
        call.on_terminal().confirm().exits(0);
        for (transcript, name) in transcripts {
            assert_eq!(fs::exists(transcript).unwrap(), name != goes, "{named}");
            assert_eq!(world.texts().contains(&format!("Of {name}.")), name != goes, "{named}");
        }
    }
}

#[test]
fn transcripts_of_a_folder_that_held_two_projects_are_left_and_named() {
    let world = World::new();
    let transcripts = ["client", "mine"].map(|name| repository(&world, "app", name));
    let call = world.call(&["forget", "--all", "--agents", "--project", "client", "--json"]);
    let receipt = call.on_terminal().confirm().exits(4).json();
    let session = transcripts[0].rsplit('/').next().unwrap().trim_end_matches(".jsonl");
    assert!(receipt["remaining"].to_string().contains(session), "{receipt}");
    assert!(transcripts.iter().all(|transcript| fs::exists(transcript).unwrap()));
}
