//! Sessions in a worktree that was removed before the import.

use std::fs;

use super::{SHOP, project_count, shop};
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{World, json, marker};

/// With a session in each of three removed worktrees, which say `marker(0)` to `marker(2)`.
fn with_removed_worktrees() -> (World, [String; 3]) {
    let world = shop(SHOP);
    let [recorded, entered, deleted] = ["a", "b", "c"].map(|name| {
        world.git("shop", &format!("worktree add -q ../{name}"));
        world.folder(name)
    });
    let rollout =
        Codex::new(&world, Shape::Legacy).in_repository(&recorded, "git@github.com:acme/shop.git");
    let state =
        json!({"type": "worktree-state", "worktreeSession": {"originalCwd": world.path("shop")}});
    let files = [
        rollout.user(&marker(0)).save(&world),
        Claude::working_in(&entered).line(state).user(marker(1)).save(&world),
        Claude::working_in(&deleted).user(marker(2)).save(&world),
    ];
    ["a", "b"].iter().for_each(|name| world.git("shop", &format!("worktree remove ../{name}")));
    fs::remove_dir_all(deleted).unwrap();
    (world, files)
}

#[test]
fn they_are_their_repositorys() {
    let (world, _) = with_removed_worktrees();
    assert_eq!(world.json(&["import", "--agents"])["added"], 3);
    assert_eq!(project_count(&world), 1);
}

#[test]
fn they_do_not_pass_its_exclusion() {
    let (world, _) = with_removed_worktrees();
    Claude::working_in(world.path("shop-fix").to_str().unwrap()).user(marker(3)).save(&world);
    world.json(&["exclude", "add", &world.folder("shop")]);
    let imported = world.json(&["import", "--agents"]);
    assert!(imported["added"] == 0 && imported["excluded"] == 4, "{imported}");
    assert!(imported["warnings"].to_string().contains("shop-fix may belong"));
}

#[test]
fn they_go_with_the_project_imported_or_not() {
    for imports in [false, true] {
        let (world, files) = with_removed_worktrees();
        imports.then(|| world.json(&["import", "--agents"]));
        assert!(files.iter().all(|file| fs::exists(file).unwrap()));
        world.forget(&["--all", "--project", "shop", "--agents"]);
        assert!(files.iter().all(|file| !fs::exists(file).unwrap()));
        assert!((0..3).all(|n| !world.holds(&marker(n))));
    }
}

#[test]
fn one_that_may_be_the_projects_is_named_and_left() {
    for flags in [&["import", "--agents"][..], &["status"]] {
        let world = shop(SHOP);
        let stray = Claude::working_in(world.path("shop-fix").to_str().unwrap()).user(marker(0));
        let (file, other) = (stray.save(&world), Claude::working_in("/gone/blog").user("Hello"));
        other.save(&world);
        world.json(flags);
        let call = world.call(&["forget", "--all", "--project", "shop", "--agents", "--json"]);
        call.on_terminal().confirm().exits(4).says(&stray.session).never_says(&other.session);
        assert!(fs::exists(file).unwrap());
    }
}

#[test]
fn an_excluded_one_is_known_by_a_hook_by_a_later_file_or_in_spite_of_a_leftover_folder() {
    let world = shop(SHOP);
    world.json(&["exclude", "add", &world.folder("shop")]);
    world.git("shop", "worktree add -q ../seen");
    world.start_in("seen");
    let seen = Claude::working_in(&world.folder("seen")).user(marker(0)).save(&world);
    world.git("shop", "worktree remove ../seen");
    for folder in [world.folder("leftover"), "/gone/feature".to_owned()] {
        Codex::new(&world, Shape::Legacy).in_repository(&folder, SHOP).user("Hi").save(&world);
    }
    Claude::working_in("/gone/feature").user(marker(1)).save(&world);
    assert_eq!(world.json(&["import", "--agents"])["added"], 0);
    world.forget(&["--all", "--project", "shop", "--agents"]);
    assert!(!fs::exists(seen).unwrap());
}

#[test]
fn a_session_of_another_repository_in_the_folder_is_left() {
    let world = shop(SHOP);
    let old = Codex::new(&world, Shape::Legacy)
        .in_repository(&world.folder("shop"), "https://github.com/acme/old");
    let file = old.user("Hi").save(&world);
    world
        .call(&["forget", "--all", "--project", "shop", "--agents"])
        .on_terminal()
        .confirm()
        .exits(4);
    assert!(fs::exists(file).unwrap());
}

#[test]
fn a_former_folder_is_named_when_the_agents_come_second() {
    let world = shop("");
    let session = Claude::working_in(&world.folder("shop")).user("Hi");
    session.save(&world);
    world.json(&["import", "--agents"]);
    world.rename("shop", "market");
    Claude::working_in(&world.folder("market")).user("Ho").save(&world);
    world.forget(&["--all", "--project", &world.folder("market")]);
    let again = world.call(&["forget", "--all", "--agents", "--project", &world.folder("market")]);
    again.on_terminal().confirm().exits(4).says(&session.session);
}
