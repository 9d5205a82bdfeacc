//! An exclusion holds under every name.

use super::{SHOP, shop};
use crate::support::World;

fn is_excluded(world: &World, folder: &str) -> bool {
    let output = world.call_in(folder, &["remember", "a fact", "--json"]).run();
    output.json()["error"]["code"] == "excluded"
}

fn excluded(origin: &str) -> World {
    let world = World::new();
    world.repository("shop", origin);
    world.json(&["exclude", "add", &world.folder("shop")]);
    world
}

#[test]
fn every_spelling_of_an_excluded_remote_is_kept_out() {
    let world = excluded(SHOP);
    world.write("more.inc", format!("[remote \"origin\"]\n\turl = {SHOP}\n"));
    world.git("home", "config --global url.https://github.com/acme/.insteadOf acme:");
    let other = "remote add origin https://example.com/acme/mirror";
    for (n, commands) in [
        &["remote add origin https://GitHub.com/ACME/Shop"][..],
        &["remote add origin acme:shop"],
        &["config include.path ../../more.inc"],
        &["remote add origin ssh://git@ssh.github.com:443/acme/shop.git"],
        &["remote add origin https://github.com:443/acme/shop"],
        &[other, "remote set-url --add origin git@github.com:acme/shop"],
        &["remote add origin git@github.com:acme/shop", "remote set-url --add origin x:y/z"],
        &[other, "remote set-url --push origin git@github.com:acme/shop"],
        &["remote add work git@github.com:acme/shop"],
    ]
    .into_iter()
    .enumerate()
    {
        world.repository(&n.to_string(), "");
        commands.iter().for_each(|command| world.git(&n.to_string(), command));
        assert!(is_excluded(&world, &n.to_string()), "{commands:?}");
    }
    world.repository("fork", "https://github.com/me/shop");
    world.git("fork", &format!("remote add upstream {SHOP}"));
    world.repository("namesake", "https://gitlab.com/acme/shop");
    assert!(!is_excluded(&world, "fork") && !is_excluded(&world, "namesake"));

    let world = excluded("https://acme@dev.azure.com/acme/retail/_git/shop");
    world.repository("clone", "git@ssh.dev.azure.com:v3/acme/retail/shop");
    assert!(is_excluded(&world, "clone"));
}

#[test]
fn an_alias_that_nothing_explains_is_kept_out_and_said_to_be() {
    let world = excluded(SHOP);
    world.repository("clone", "git@github.work:acme/shop");
    assert!(is_excluded(&world, "clone"));
    assert!(world.start_in("clone").contains("may belong to the excluded project shop"));
    world.call_in("clone", &["status"]).run().says("may belong");
}

#[test]
fn an_exclusion_follows_its_folder_and_its_remote() {
    let world = excluded(SHOP);
    world.git("shop", "remote set-url origin https://github.com/acme/market");
    world.repository("clone", "https://github.com/acme/market");
    assert!(is_excluded(&world, "clone"));
    world.rename("shop", "market");
    world.repository("market/vendor", "");
    assert!(is_excluded(&world, "market") && is_excluded(&world, "market/vendor"));
    world.json(&["exclude", "remove", &world.folder("market")]);
    assert!(!is_excluded(&world, "market"));
}

#[test]
fn an_exclusion_holds_through_a_rename_and_a_merge() {
    let world = shop(SHOP);
    world.json(&["exclude", "add", "shop"]);
    world.json(&["project", "rename", "shop", "market"]);
    world.repository("blog", "");
    assert!(is_excluded(&world, "shop") && !is_excluded(&world, "blog"));
    assert_eq!(world.json(&["project", "merge", "market", "blog"])["excluded"], true);
    assert!(is_excluded(&world, "shop") && is_excluded(&world, "blog"));
}

#[test]
fn a_copy_is_kept_out_and_so_is_a_project_that_an_excluded_one_joins() {
    let world = excluded("");
    world.shell("cp -a ../shop ../far && rm -rf ../shop").run().exits(0);
    assert!(is_excluded(&world, "far"));

    let world = World::new();
    for folder in ["clients/a", "b"] {
        world.repository(folder, "");
        world.json_in(folder, &["remember", "a fact"]);
    }
    world.json(&["exclude", "add", &world.folder("clients")]);
    world.json(&["project", "merge", "a", "b"]);
    assert!(is_excluded(&world, "b"));
}
