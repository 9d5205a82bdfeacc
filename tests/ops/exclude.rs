//! Keeping a project out of the store.

use crate::support::transcripts::Claude;
use crate::support::{Json, World, json, marker};

const ORIGIN: &str = "[remote \"origin\"]\nurl = git@example.com:client/shop.git\n";

fn hook(world: &World, cwd: &str, name: &str, transcript: &str, prompt: &str) {
    let event = json!({"hook_event_name": name, "transcript_path": transcript, "cwd": cwd, "prompt": prompt, "session_id": "x"});
    world.call(&["hook"]).stdin(event.to_string()).run().exits(0);
}

#[test]
fn nothing_is_stored_from_a_project_its_clones_or_its_worktrees() {
    let world = World::new();
    world.write("shop/.git/config", ORIGIN);
    world.write("clone/.git/config", ORIGIN.replace("git@example.com:", "https://example.com/"));
    world.write("shop/.git/worktrees/side/commondir", "../..");
    world.write("side/.git", "gitdir: ../shop/.git/worktrees/side");
    world.write("shop/vendor/lib/.git/config", "");
    world.run(&["exclude", "add", &world.folder("shop")]).exits(0).says("holds nothing");
    world.run(&["status"]).says("example.com/client/shop");

    for (n, folder) in ["shop/src", "clone", "side", "shop/vendor/lib"].into_iter().enumerate() {
        let (cwd, word) = (world.folder(folder), marker(n));
        let transcript = Claude::working_in(&cwd).user(word.as_str()).save(&world);
        hook(&world, &cwd, "Stop", &transcript, "");
        hook(&world, &cwd, "UserPromptSubmit", &transcript, &format!("mem: keep {word}"));
        let file = world.write(&format!("{folder}/notes.txt"), &word);
        for write in [
            &["remember", &word][..],
            &["excerpt", &format!("{file}:1-1")],
            &["harvest", "1"],
            &["checkpoint", "create", &word],
        ] {
            assert_eq!(
                world.call(&[write, &["--json"]].concat()).cwd(&cwd).run().exits(2).error_code(),
                "excluded"
            );
        }
    }
    let moved = json!({"cwd": world.folder("shop")});
    Claude::new(&world).user(marker(8)).user(marker(9)).marked(moved).save(&world);
    let imported = world.json(&["import", "--agents"]);
    assert!(imported["added"] == 1 && imported["excluded"] == 5, "{imported}");
    assert!(world.holds(&marker(8)) && [0, 1, 2, 3, 9].iter().all(|n| !world.holds(&marker(*n))));
    assert_eq!(world.json(&["list", "--projects"])["projects"].column("project").len(), 1);

    world.json(&["exclude", "remove", &world.folder("clone")]);
    assert_eq!(world.json(&["import", "--agents"])["added"], 5);
    world.run(&["exclude", "remove", &world.folder("clone")]).exits(1);
}

#[test]
fn it_says_what_is_already_stored_and_how_to_forget_that() {
    let world = World::new();
    world.say(["One.", "Two."]);
    world
        .run(&["exclude", "add", "."])
        .exits(0)
        .says("2 sources")
        .says("efface forget --all --project");
    world.json(&["exclude", "add", "."]);
    assert_eq!(world.json(&["exclude", "list"])["excluded"].column("identity").len(), 1);
    assert_eq!(world.texts().len(), 2);
    world.run(&["exclude", "add", "no-such-thing"]).exits(2);
}

#[test]
fn an_export_adds_nothing_to_an_excluded_project() {
    let (old, new) = (World::new(), World::new());
    old.say([&marker(1)]);
    new.json(&["exclude", "add", old.project().to_str().unwrap()]);
    new.run(&["import", &new.write("backup.jsonl", old.run(&["export"]).stdout)])
        .exits(2)
        .says("excluded");
    assert!(old.holds(&marker(1)) && !new.holds(&marker(1)));
}

#[test]
fn a_new_machine_holds_what_the_old_one_did_after_importing_the_agents_again() {
    let world = World::new();
    let client = world.folder("client");
    Claude::working_in(&client).user(marker(0)).save(&world);
    let session =
        Claude::new(&world).user(format!("Keep this, cut {}.", marker(1))).user(marker(2));
    session
        .user("Off the record.")
        .user(marker(3))
        .user("Back on the record.")
        .user("Public.")
        .save(&world);
    world.json(&["exclude", "add", &client]);
    world.json(&["private", "start"]);
    let now = json!({"timestamp": jiff::Timestamp::now().to_string()});
    Claude::new(&world).user(marker(4)).marked(now).save(&world);
    world.json(&["private", "stop"]);
    world.json(&["import", "--agents"]);
    assert!(world.holds(&marker(1)) && world.holds(&marker(2)));
    world.forget(&[
        &world.source_with("Keep").cut(&marker(1)),
        &world.source_with(&marker(2)).reference,
    ]);

    let (backup, home) =
        (world.write("backup.jsonl", world.run(&["export"]).stdout), world.path("new"));
    let there = |args: &[&str]| {
        world.run(&[args, &["--home", home.to_str().unwrap()]].concat()).exits(0).stdout
    };
    there(&["import", &backup]);
    assert!(there(&["import", "--agents"]).contains(" 0 added"));
    let rows = |export: String| export.lines().skip(1).map(str::to_owned).collect::<Vec<_>>();
    assert_eq!(rows(there(&["export"])), rows(world.run(&["export"]).stdout));
    assert!((0..5).all(|n| !there(&["export"]).contains(&marker(n))));
}

#[test]
fn neither_a_name_nor_a_deleted_clone_gets_past_an_exclusion() {
    let world = World::new();
    for folder in ["shop", "clone"] {
        world.write(&format!("{folder}/.git/config"), ORIGIN);
    }
    let clone = world.folder("clone");
    world.json(&["exclude", "add", &world.folder("shop")]);
    world.run(&["remember", "Named.", "--project", "shop"]).exits(2).says("excluded");
    world.run(&["harvest", "https://example.com/client/shop/pull/1"]).exits(2).says("excluded");

    world.json(&["exclude", "remove", "shop"]);
    Claude::working_in(&clone).user("Before.").save(&world);
    world.json(&["import", "--agents"]);
    world.json(&["exclude", "add", &world.folder("shop")]);
    Claude::working_in(&format!("{clone}/src")).user("After.").save(&world);
    std::fs::remove_dir_all(clone).unwrap();
    assert_eq!(world.json(&["import", "--agents"])["added"], 0);
}
