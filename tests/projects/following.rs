//! A checkout keeps its project, and unrelated ones keep apart.

use std::fs;

use super::{PINNED, SHOP, project_count, remembers, shop};
use crate::support::{Json, World, json};

#[test]
fn the_memory_follows_a_first_remote_a_new_name_and_a_move() {
    let world = shop("");
    world.git("shop", &format!("remote add origin {SHOP}"));
    assert!(remembers(&world, "shop"));
    world.git("shop", "remote set-url origin git@github.com:acme/market.git");
    world.rename("shop", "market");
    assert!(remembers(&world, "market"));
    world.repository("clone", "https://github.com/Acme/Market");
    assert!(remembers(&world, "clone"));
    world.git("market", "worktree add -q ../side");
    assert!(remembers(&world, "side"));
    world.git("market", "remote remove origin");
    assert!(remembers(&world, "market"));
    assert_eq!(project_count(&world), 1);
    assert_eq!(world.json(&["search", "Mondays", "--project", "market"])["hits"].items().len(), 1);
}

#[test]
fn a_plain_folder_is_followed_through_a_move_and_git_init() {
    let world = World::new();
    world.folder("notes");
    world.json_in("notes", &["remember", PINNED, "--pin"]);
    world.rename("notes", "plans");
    assert!(remembers(&world, "plans"));
    world.folder("notes");
    assert!(!remembers(&world, "notes"));
    world.repository("plans", SHOP);
    assert!(remembers(&world, "plans"));
}

#[test]
fn an_ssh_alias_and_a_rewritten_url_are_resolved() {
    let world = shop(SHOP);
    world.write("home/.ssh/config", "Include conf.d/*\n");
    world.write(
        "home/.ssh/conf.d/work",
        "Host other\n HostName example.com\nhost job *.work\r\n  Hostname=GitHub.com\r\n",
    );
    world.git("home", "config --global url.git@github.com:.insteadOf gh:");
    for (folder, origin) in
        [("a", "git@github.work:acme/shop"), ("b", "job:acme/shop"), ("c", "gh:acme/shop")]
    {
        world.repository(folder, origin);
        assert!(remembers(&world, folder), "{origin}");
    }
    world.repository("d", "other:acme/shop");
    assert!(!remembers(&world, "d"));
}

#[test]
fn repositories_from_one_template_stay_apart() {
    let (world, template) = (World::new(), "https://github.com/acme/template");
    for folder in ["shop", "blog"] {
        world.repository(folder, template);
        world.start_in(folder);
    }
    for folder in ["shop", "blog"] {
        world.git(folder, &format!("remote set-url origin https://github.com/acme/{folder}"));
        world.start_in(folder);
    }
    world.json_in("shop", &["remember", PINNED, "--pin"]);
    world.repository("third", template);
    world.shell("cp -r ../shop ../copy").run().exits(0);
    world.git("copy", "remote set-url origin https://github.com/acme/copy");
    assert_eq!(
        ["shop", "blog", "third", "copy"].map(|f| remembers(&world, f)),
        [true, false, false, false]
    );
}

#[test]
fn a_reused_folder_is_another_project_and_the_command_that_joins_them_works() {
    for (before, after) in
        [("", ""), ("", SHOP), (SHOP, ""), (SHOP, "https://github.com/acme/blog")]
    {
        let world = shop(before);
        fs::remove_dir_all(world.path("shop")).unwrap();
        world.repository("shop", after);
        let started = world.start_in("shop");
        assert!(!started.contains(PINNED) && started.contains("efface project merge"), "{started}");
        world.call_in("shop", &["doctor"]).run().says("efface project merge");
        let status = world.json_in("shop", &["status"]);
        let command = status["doubts"][0]["command"].text().replacen("efface", "$EFFACE", 1);
        world.shell(&command).run().exits(0);
        assert!(remembers(&world, "shop"), "{command}");
        assert_eq!(world.json_in("shop", &["status"])["doubts"], json!([]));
    }
}

#[test]
fn a_copy_in_the_same_place_is_followed_and_one_elsewhere_is_in_doubt() {
    let world = shop("");
    world.shell("cp -r ../shop ../copy && rm -rf ../shop && cp -r ../copy ../shop").run().exits(0);
    assert!(remembers(&world, "shop"));
    fs::remove_dir_all(world.path("shop")).unwrap();
    assert!(world.start_in("copy").contains("had the same history"));
}

#[test]
fn neither_an_empty_git_folder_nor_dotfiles_claim_a_folder() {
    let world = World::new();
    world.folder("home/code/notes");
    world.json_in("home/code/notes", &["remember", PINNED, "--pin"]);
    world.folder("home/code/.git");
    world.repository("home", "https://github.com/acme/dotfiles");
    world.json(&["exclude", "add", &world.folder("home/client")]);
    assert!(remembers(&world, "home/code/notes") && !remembers(&world, "home/code"));
    world.json_in("home/code/notes", &["remember", "still stored"]);
    world.call_in("home/client", &["remember", "not stored"]).run().exits(2);
}

#[test]
fn a_templates_clones_stay_apart_unseen_and_through_an_export() {
    let from_template = |name: &str| {
        let world = shop("https://github.com/acme/template");
        world.git("shop", &format!("remote set-url origin https://github.com/{name}/app"));
        world
    };
    let (one, two) = (from_template("one"), from_template("two"));
    one.repository("next", "https://github.com/acme/template");
    assert!(!remembers(&one, "next"));
    one.json_in("shop", &["remember", "Only of one", "--pin"]);
    one.start_in("shop");
    two.start_in("shop");
    two.json(&["import", &two.write("one.jsonl", one.run(&["export"]).stdout)]);
    assert!(two.holds("Only of one") && !two.start_in("shop").contains("Only of one"));
}

#[test]
fn a_new_folder_does_not_inherit_from_a_repository_that_moved_away() {
    let world = shop("");
    world.rename("shop", "old");
    world.folder("shop");
    assert!(!remembers(&world, "shop") && remembers(&world, "old"));
    let advice = world.run(&["exclude", "add", &world.folder("old")]).stdout;
    assert!(advice.contains(&format!("={}", world.folder("shop"))), "{advice}");
    world.run(&["project", "rename", "old", "example.com/acme/other"]).exits(2).says("remote");
}
