//! Search by meaning. The tests with `real_model` in their names download it.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::Duration;
use std::{fs, thread};

use super::found;
use crate::support::mcp::Era;
use crate::support::transcripts::Claude;
use crate::support::vectors::REPOSITORY;
use crate::support::{World, json, marker};

const VET: &str = "The vet said it was time to put the old puppy to sleep.";
const WORK: [&str; 3] = [
    "The invoices are sent by a cron job every Monday.",
    "We keep sessions in Redis, with a lifetime of one hour.",
    "The build fails when the linker runs out of memory.",
];

#[test]
fn a_vector_goes_with_its_text_while_no_model_is_there() {
    for args in
        [&["s1"][..], &["s1:0-4"], &["--text-file", "../words"], &["--all", "--project", "orchard"]]
    {
        let world = World::new();
        world.say([&format!("Once {}", marker(0)), "It stays."]);
        world.write("words", marker(0));
        let [gone, also, kept] =
            [(1, 1), (1, 2), (2, 3)].map(|(id, seed)| world.plant_vector(id, seed));
        assert!(world.holds_signs(&gone) && world.holds_signs(&also));
        assert!(!world.run(&["export"]).stdout.contains("vector"));
        world.forget(args);
        assert!(!world.holds_signs(&gone) && !world.holds_signs(&also), "{args:?}");
        assert_eq!(world.holds_signs(&kept), args[0] != "--all");
    }
}

#[test]
fn wrong_files_are_refused_and_a_damaged_model_leaves_the_words() {
    let (world, hub) = (World::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let endpoint = format!("http://{}/", hub.local_addr().unwrap());
    let served = thread::spawn(move || {
        let (mut client, mut request) = (hub.accept().unwrap().0, [0; 2000]);
        let length = client.read(&mut request).unwrap();
        client.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nno").unwrap();
        String::from_utf8_lossy(&request[..length]).into_owned()
    });
    let install = || world.call(&["model", "install"]).env("HF_ENDPOINT", &endpoint).run();
    install().exits(2).says("pinned hash");
    assert!(
        served.join().unwrap().starts_with("GET /Xenova/all-MiniLM-L6-v2/resolve/main/vocab.txt")
    );
    install().says("could not get vocab.txt").says("--from");
    world.run(&["model", "install", "--from", &world.folder("empty")]).says("vocab.txt");
    world.run(&["index"]).exits(2).says("efface model install");
    assert!(!world.store().join("model").exists());

    world.say([WORK[0]]);
    let signs = world.plant_vector(1, 1);
    world.write("store/model/vocab.txt", "damaged");
    assert_eq!(found(&world, &["invoices"]), [WORK[0]]);
    world.run(&["doctor"]).says("FAULT model").says("the model is damaged");
    assert_eq!(world.json(&["model", "remove"])["fault"], json!(null));
    assert!(!world.holds_signs(&signs));
}

#[test]
#[ignore = "needs the model"]
fn real_model_finds_other_words_and_a_remark_at_the_end_but_not_everything() {
    let world = World::new();
    let long =
        format!("{} {VET}", "Please refactor the parser so that it reports lines. ".repeat(30));
    world.say(WORK);
    world.say([&long]);
    assert!(found(&world, &["my dog is dying"]).is_empty());
    world.index();
    assert_eq!(found(&world, &["my dog is dying"]), [long]);
    world.run(&["search", "my dog is dying"]).says("The vet said");
    assert_eq!(found(&world, &["when do customers get billed"])[0], WORK[0]);
    world.run(&["search", "sourdough hydration for baguettes"]).exits(1);
    world.run(&["doctor"]).says("by meaning");
    world.verify("password", &[], 0);
}

#[test]
#[ignore = "needs the model"]
fn real_model_is_used_by_an_idle_server_and_never_by_the_hook() {
    let world = World::new();
    world.json(&["model", "install", "--from", &REPOSITORY]);
    Claude::new(&world).user(VET).runs("make").hook(&world, "Stop", json!({}));
    assert_eq!(world.json(&["model", "status"])["missing"], 1);
    let _server = world.mcp(Era::Handshake);
    let is_done = || world.json(&["model", "status"])["missing"] == 0;
    assert!((0..600).any(|_| is_done() || (thread::sleep(Duration::from_millis(100)), false).1));
    let [(_, signs)] = world.vectors()[..] else { panic!("one vector") };
    assert!(world.holds_signs(&signs));
    world.forget(&["s1"]);
    assert!(!world.holds_signs(&signs));
}

#[test]
#[ignore = "needs the model"]
fn real_model_writes_no_vector_of_what_was_forgotten_while_it_ran() {
    let texts = |world: &World| {
        let filler =
            (0..30).map(|n| format!("Item {n} of the list is about shelf {n}. ").repeat(8));
        let texts = [VET.to_owned(), WORK[0].to_owned()].into_iter().chain(filler);
        world.import_lines(&Vec::from_iter(
            (0..).zip(texts).map(|(id, text)| json!({"id": id, "text": text})),
        ));
    };
    let (twin, world) = (World::new(), World::new());
    [&twin, &world].into_iter().for_each(texts);
    twin.index();
    let before = Vec::from_iter(twin.vectors().into_iter().filter(|(id, _)| *id <= 2));
    assert!(before.len() == 2 && before.iter().all(|(_, signs)| twin.holds_signs(signs)));

    world.json(&["model", "install", "--from", &REPOSITORY]);
    world.call(&["index"]).env("EFFACE_KILL_AT", "vectors-made").run();
    assert!(world.vectors().is_empty());
    let indexing = world.call(&["index"]).on_terminal();
    thread::sleep(Duration::from_millis(400));
    world.forget(&["s1", "s2:4-12"]);
    indexing.finish().exits(0);
    world.index();
    assert!(before.iter().all(|(_, signs)| !world.holds_signs(signs)));
    assert!(world.vectors().iter().any(|(id, _)| *id == 2));
    fs::remove_dir_all(world.store().join("model")).unwrap();
    assert_eq!(found(&world, &["cron"]).len(), 1);
}
