//! The demo tells the story on a store of its own.

use crate::support::{World, files_under};

#[track_caller]
fn assert_nothing_left_behind(world: &World) {
    assert_eq!(files_under(&world.path("")), [] as [std::path::PathBuf; 0]);
}

#[test]
fn without_a_terminal_it_answers_for_itself_and_says_so() {
    let world = World::new();
    world.run(&["demo"]).exits(0).says("terminal").says("active").says("candidate");
    assert_nothing_left_behind(&world);
}

#[test]
fn on_a_terminal_the_viewer_types_the_number() {
    let world = World::new();
    world.call(&["demo"]).printing_to_terminal().on_terminal().confirm().exits(0).says("candidate");
    assert_nothing_left_behind(&world);
}

#[test]
fn the_viewer_may_say_no() {
    let world = World::new();
    for keys in ["no\n", "\x03"] {
        world.call(&["demo"]).printing_to_terminal().on_terminal().press(keys).finish().exits(3);
        assert_nothing_left_behind(&world);
    }
}

#[test]
fn it_never_touches_the_owners_store() {
    let world = World::new();
    world.say(["One.", "Two.", "Three.", "Four."]);
    let before = std::fs::read(world.database()).unwrap();
    world.run(&["demo"]).exits(0);
    world.run(&["demo", "--home", world.store().to_str().unwrap()]);
    assert!(std::fs::read(world.database()).unwrap() == before);
}

#[test]
fn with_json_it_prints_one_document() {
    assert!(World::new().json(&["demo"]).is_object());
}
