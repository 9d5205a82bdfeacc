//! Where the last sessions stopped: in `recent`, in lists and in the brief.

use std::fs;

use super::found;
use crate::support::mcp::Era;
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Json, World, json};

const FIRST: &str = "Make the uploads retry.";
const LAST: &str = "The retry is in; its tests are next.";

fn two_sessions() -> World {
    let world = World::new();
    let later = json!({"timestamp": "2026-04-01T00:00:00Z", "gitBranch": "retries"});
    let file = world.path("orchard/src/upload.rs");
    let session = Claude::new(&world).user(FIRST).edits(file.to_str().unwrap());
    session.assistant(LAST).marked(later).save(&world);
    Codex::new(&world, Shape::Legacy).user("Rename the crates.").assistant("Renamed.").save(&world);
    world.json(&["import", "--agents"]);
    world
}

#[test]
fn recent_gives_each_sessions_ends_and_files() {
    let world = two_sessions();
    let sessions = &world.json(&["recent"])["sessions"];
    assert_eq!(sessions.column("agent"), ["claude", "codex"]);
    let newest = &sessions[0];
    assert!(newest["branch"] == "retries" && newest["first_prompt"]["text"] == FIRST, "{newest}");
    assert!(
        newest["files"].column("text") == ["src/upload.rs"] && newest["last_words"]["text"] == LAST
    );
    let reply = world.mcp(Era::Handshake).call("recent", json!({"limit": 1})).ok();
    assert!(reply.contains(LAST) && !reply.contains("Renamed"), "{reply}");
    assert_eq!(found(&world, &["what did we do last time"])[0], LAST);
    world.run(&["list", "--sources"]).says(FIRST);
    world.run(&["list", "--sessions"]).says(FIRST);
    world.run(&["list", "--sources", "--no-text"]).never_says(FIRST);
}

#[test]
fn an_agent_is_quoted_its_own_sessions_unless_a_setting_says_otherwise() {
    let world = two_sessions();
    let start =
        |source: &str| Claude::new(&world).hook(&world, "SessionStart", json!({"source": source}));
    start("startup").says(LAST).says("src/upload.rs").never_says("Renamed");
    start("resume").never_says(LAST);
    world.run(&["brief"]).says(LAST).says("Renamed");
    for (whose, shown) in [("all", true), ("none", false)] {
        world.write("home/config/efface/settings.toml", format!("brief_sessions = \"{whose}\""));
        assert_eq!([LAST, "Renamed"].map(|words| start("startup").mentions(words)), [shown; 2]);
    }
}

#[test]
fn a_forget_finds_what_a_brief_or_a_list_quoted() {
    let world = two_sessions();
    let mut later = Claude::new(&world).user("Where were we?");
    for args in [&["brief"][..], &["recent"], &["list", "--sources"], &["list", "--sessions"]] {
        let command = json!({"command": format!("efface {}", args.join(" "))});
        later = later.tool("Bash", command, &world.run(args).stdout, false);
    }
    let file = later.save(&world);
    world.forget(&[&world.source_with(FIRST).reference, "--agents"]);
    let text = fs::read_to_string(file).unwrap();
    assert!(
        !text.contains("uploads retry") && !text.contains("upload.rs") && text.contains(LAST),
        "{text}"
    );
}

#[test]
fn a_branch_goes_with_its_session_or_its_words() {
    let world = two_sessions();
    world.forget_text("retries", &[], 0);
    assert!(!world.holds("retries"));
    let world = two_sessions();
    world.forget(&["--session", world.json(&["recent"])["sessions"][0]["session"].text()]);
    assert!(!world.holds("retries") && !world.holds("upload.rs"));
}
