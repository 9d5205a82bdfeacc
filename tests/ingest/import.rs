//! What `import` reads, and how it counts.

use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Json, SECRET, World, json, json_lines};

#[test]
fn source_lines_keep_their_fields_and_have_defaults() {
    let world = World::new();
    let full = json!({
        "id": "full", "text": "Looks good.", "kind": "review", "author": "person",
        "association": "MEMBER", "session": "spring", "at": "2026-03-04T05:06:07Z",
    });
    let reply = world.import_lines(&[json!({"id": "bare", "text": "It rains."}), full.clone()]);
    assert!(reply["added"] == 2 && reply["damaged"] == 0, "{reply}");

    let sources = world.sources();
    let bare = sources.row("id", "bare");
    assert!(bare["kind"] == "note" && bare["author"] == "owner", "{bare}");
    assert!(bare["project"].text().ends_with("orchard"), "{bare}");
    for field in ["kind", "author", "session", "at"] {
        assert_eq!(sources.row("id", "full")[field], full[field]);
    }
    let of_session = world.json(&["list", "--sources", "--session", "spring"]);
    assert_eq!(of_session["sources"].column("id"), ["full"]);
}

#[test]
fn a_damaged_line_is_counted_and_named_but_not_quoted() {
    let world = World::new();
    let good = |id| json_lines(&[json!({"id": id, "text": id})]);
    let damaged = [
        format!("{{\"id\": \"x\", \"text\": \"{SECRET}\n"),
        format!("{{\"id\": \"y\", \"text\": \"t\", \"kind\": \"{SECRET}\"}}\n"),
        format!("\"{SECRET}\"\n"),
        "{\"id\": \"no text\"}\n".to_owned(),
    ];
    let file = world.write("notes.jsonl", [good("first"), damaged.concat(), good("last")].concat());

    let output = world.run(&["import", &file, "--json"]).exits(0).never_says(SECRET);
    assert_eq!(output.json()["damaged"], 4);
    for line in 2..=5 {
        assert!(output.stderr.contains(&format!("notes.jsonl:{line}")), "{output}");
    }
    assert_eq!(world.texts(), ["first", "last"]);
}

#[test]
fn a_damaged_first_line_does_not_hide_a_transcript() {
    let world = World::new();
    let transcript = Claude::new(&world).user("It rains.").text();
    let file = world.write("chat.jsonl", format!("e\":\"user\"}}\n{transcript}"));
    let reply = world.json(&["import", &file]);
    assert!(reply["added"] == 1 && reply["damaged"] == 1, "{reply}");
}

#[test]
fn the_agents_folders_are_read_only_when_asked() {
    let world = World::new();
    Claude::new(&world).user("From Claude Code.").save(&world);
    Codex::new(&world, Shape::Legacy).user("From Codex.").save(&world);
    Codex::new(&world, Shape::Paginated).user("From a packed rollout.").save_compressed(&world);
    world.write("claude/settings.json", "{}");

    world.run(&["import"]).exits(2);
    assert_eq!(world.json(&["import", &world.folder("claude")])["added"], 1);
    let reply = world.json(&["import", "--agents"]);
    assert!(reply["added"] == 2 && reply["unchanged"] == 1 && reply["damaged"] == 0, "{reply}");
}

#[test]
fn a_dry_run_counts_and_stores_nothing() {
    let world = World::new();
    let file = Claude::new(&world).user(SECRET).assistant("Noted.").save(&world);
    assert_eq!(world.json(&["import", &file, "--dry-run"])["added"], 2);
    assert!(world.texts().is_empty() && !world.holds(SECRET));
    world.json(&["import", &file]);
    assert!(world.holds(SECRET));
}

#[test]
fn since_leaves_older_messages_out() {
    let world = World::new();
    let old = json!({"timestamp": "2025-01-01T00:00:00Z"});
    let file = Claude::new(&world).user("Old.").marked(old).user("New.").save(&world);
    world.json(&["import", &file, "--since", "2026-01-01"]);
    assert_eq!(world.texts(), ["New."]);

    world.json(&["import", &file]);
    let recent = world.json(&["list", "--sources", "--since", "2026-01-01"]);
    assert_eq!(recent["sources"].column("ref"), [world.source_with("New.").reference]);
}

#[test]
fn a_missing_path_is_named_and_nothing_is_stored() {
    let world = World::new();
    let file = Claude::new(&world).user("It rains.").save(&world);
    world.run(&["import", &file, "nowhere.jsonl", "--json"]).exits(2).says("nowhere.jsonl");
    assert!(world.texts().is_empty());
}

#[test]
fn a_broken_compressed_file_does_not_stop_the_rest() {
    let world = World::new();
    let file = Codex::new(&world, Shape::Legacy).user("Lost.").save_compressed(&world);
    let packed = std::fs::read(&file).unwrap();
    std::fs::write(&file, &packed[..packed.len() / 2]).unwrap();
    Codex::new(&world, Shape::Legacy).user("Kept.").save(&world);

    world.run(&["import", "--agents"]).says(".jsonl.zst");
    assert_eq!(world.texts(), ["Kept."]);
}

#[test]
fn clones_of_one_repository_are_one_project() {
    let world = World::new();
    let urls = [
        ("first", format!("https://me:{SECRET}@git.example/farm/orchard.git")),
        ("second", "git@git.example:farm/orchard".to_owned()),
    ];
    for (clone, url) in urls {
        world.write(&format!("{clone}/.git/HEAD"), "ref: refs/heads/main\n");
        world.write(&format!("{clone}/.git/config"), format!("[remote \"origin\"]\nurl = {url}\n"));
        let cwd = json!({"cwd": world.folder(&format!("{clone}/src"))});
        world.json(&["import", &Claude::new(&world).user(clone).marked(cwd).save(&world)]);
    }
    world.say(["In another folder that is named orchard."]);
    let listed = world.json(&["list", "--sources", "--project", &world.folder("first")]);
    assert_eq!(listed["sources"].column("kind"), ["session_message"; 2]);
    assert!(world.holds("farm/orchard") && !world.holds(SECRET));
}

#[test]
fn files_of_many_batches_keep_their_own_projects_past_a_refused_one() {
    let world = World::new();
    let session = |project: &str, turns: usize| {
        let start = Claude::working_in(&world.folder(project));
        (0..turns).fold(start, |so_far, turn| so_far.user(format!("{project} {turn}"))).text()
    };
    world.write("in/a.jsonl", session("apples", 9000));
    world.write("in/b.jsonl", format!("{{\"efface_export\": 0}}\n{}", "{}\n".repeat(20_000)));
    world.write("in/c.jsonl", session("cherries", 3));

    let reply = world.json(&["import", &world.folder("in")]);
    assert!(reply["added"] == 9003 && reply["damaged"] == 1 && reply["files"] == 3, "{reply}");
    let projects = &world.json(&["list", "--projects"])["projects"];
    assert_eq!(projects.row("project", "apples")["sources"], 9000);
    assert_eq!(projects.row("project", "cherries")["sources"], 3);
    assert_eq!(world.search("8999").len(), 1);
}
