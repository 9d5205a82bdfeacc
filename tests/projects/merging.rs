//! `project merge`, `rename` and `show`.

use super::{PINNED, SHOP, project_count, remembers, shop};
use crate::support::records::decision;
use crate::support::{Value, World, json, json_lines, marker};

fn import(world: &World, folder: &str, ids: &[usize]) -> Value {
    let line = |id: &usize| json!({"id": id, "text": marker(*id), "session": "standup"});
    let file = world.write("lines.jsonl", json_lines(&Vec::from_iter(ids.iter().map(line))));
    world.json_in(folder, &["import", &file])
}

#[test]
fn a_merge_keeps_refs_citations_histories_and_the_log() {
    let world = shop(SHOP);
    let [said] = world.say(["We use Postgres."]);
    world.record(&[decision("database", &said)]);
    world.json_in("shop", &["revise", "invoices", &format!("{PINNED}!"), "--reason", "louder"]);
    [("shop", 1), ("orchard", 2)]
        .iter()
        .for_each(|(folder, id)| drop(import(&world, folder, &[*id])));
    let (record, history) =
        (world.read("database"), world.json_in("shop", &["history", "invoices"]));
    assert_eq!(
        world.json(&["project", "merge", "shop", "orchard"])["from"],
        "github.com/acme/shop"
    );
    assert_eq!((world.read("database"), world.json(&["history", "invoices"])), (record, history));
    assert!(remembers(&world, "shop") && remembers(&world, "orchard"));
    assert_eq!(project_count(&world), 1);
    assert_eq!(world.json(&["list", "--sessions"])["sessions"][0]["sources"], 2);
    world.run(&["log"]).says("merge");
    world.json(&["log", "--check"]);
    assert_eq!(import(&world, "shop", &[1, 2])["unchanged"], 2);

    assert!(world.holds("acme/shop") && world.holds("louder"));
    world.forget(&["--all", "--project", "shop"]);
    assert!(!world.holds("acme/shop") && !world.holds("louder") && !world.holds("orchard"));
}

#[test]
fn a_clash_of_keys_and_bad_names_change_nothing() {
    let world = shop(SHOP);
    world.json(&["remember", "Quarterly", "--key", "invoices"]);
    let before = world.export()[1..].to_vec();
    world.run(&["project", "merge", "shop", "orchard"]).exits(2).says("key invoices");
    world.run(&["project", "merge", "shop", "acme/shop"]).exits(2).says("one project");
    world.run(&["project", "merge", "shop", "typo"]).exits(1);
    world.run(&["project", "merge", "typo", "shop"]).exits(1);
    for name in [" ", "a\u{1b}[31m", "(global)", "github.com/acme/shop"] {
        world.run(&["project", "rename", name]).exits(2);
    }
    assert_eq!(world.export()[1..], before);
}

#[test]
fn tombstones_hold_under_every_name_even_once_those_are_erased() {
    let world = shop("");
    world.write("shop/a.txt", marker(9));
    world.json_in("shop", &["excerpt", "a.txt:1"]);
    import(&world, "shop", &[1, 2]);
    world.forget(&[&world.source_with(&marker(1)).reference]);
    world.json_in("shop", &["project", "rename", "market"]);
    world.git("shop", &format!("remote add origin {SHOP}"));
    world.rename("shop", "moved");
    let again = import(&world, "moved", &[1, 2, 3]);
    assert_eq!([&again["forgotten"], &again["unchanged"], &again["added"]], [1, 1, 1]);
    world.repository("blog", "https://github.com/acme/blog");
    world.json(&["project", "merge", "market", &world.folder("blog")]);
    world.forget(&["--all", "--project", "blog"]);
    assert!(["market", "acme", "moved"].iter().all(|name| !world.holds(name)));

    let backup = world.run(&["export"]).stdout;
    std::fs::remove_dir_all(world.store()).unwrap();
    world.call(&["import", "-"]).stdin(backup).run().exits(0);
    world.repository("clone", SHOP);
    for folder in ["blog", "moved", "clone"] {
        assert_eq!(import(&world, folder, &[1, 2, 3])["forgotten"], 3, "{folder}");
    }
    assert_eq!(world.json_in("moved", &["excerpt", "a.txt:1"])["ref"], json!(null));
    assert_eq!(import(&world, "orchard", &[1])["added"], 1);
}

#[test]
fn another_machine_knows_a_renamed_project() {
    let (here, there) = (shop(SHOP), World::new());
    there.call(&["import", "-"]).stdin(here.run(&["export"]).stdout).run().exits(0);
    here.json(&["project", "rename", "shop", "market"]);
    here.json_in("shop", &["remember", "Refunds take three days"]);
    there.call(&["import", "-"]).stdin(here.run(&["export"]).stdout).run().exits(0);
    let shown = there.json(&["project", "show", "shop"]);
    assert_eq!((project_count(&there), &shown["records"]), (1, &json!(2)));
    here.run(&["project", "show", "shop"])
        .says("Project:  market")
        .says("Formerly: github.com/acme/shop");
}
