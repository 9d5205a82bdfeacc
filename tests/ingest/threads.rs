//! Codex threads that descend from one another: subagents, forks, and turns that were taken back.

use crate::support::records::decision;
use crate::support::rollouts::{MARKS, Marks, Thread};
use crate::support::{Json, SECRET, World, json};

fn sorted_texts(world: &World) -> Vec<String> {
    let mut texts = world.texts();
    texts.sort();
    texts
}

#[test]
fn a_copied_turn_is_one_message_in_any_order() {
    for marks in MARKS {
        // Without ids, nothing in a fork of a fork tells which ancestor said what.
        let backwards = if marks == Marks::Nothing { [1, 2, 3, 0] } else { [3, 2, 1, 0] };
        for order in [[0, 1, 2, 3], backwards, [2, 3, 0, 1]] {
            let world = World::new();
            let parent = Thread::new(&world, marks).turn("a", "b").turn("a", "c");
            let fork = parent.fork().turn("d", "e");
            let (subagent, grandchild) =
                (parent.subagent().turn("task", "f"), fork.fork().turn("g", "h"));
            let parent = parent.turn("i", "j");
            let threads = [&parent, &subagent, &fork, &grandchild];
            for index in order {
                let path = threads[index].save(&world);
                world.json(&["import", &path]);
                std::fs::remove_file(path).unwrap();
            }
            assert_eq!(sorted_texts(&world).concat(), "aabcdefghij", "{marks:?} {order:?}");
            let own = world.json(&["list", "--sources", "--session", &parent.id]);
            assert_eq!(own["sources"].column("ref").len(), 6, "{marks:?} {order:?}");
        }
    }
}

#[test]
fn a_forgotten_message_stays_out_of_later_copies_and_of_its_original() {
    for marks in MARKS {
        for is_copy_first in [false, true] {
            let world = World::new();
            let parent = Thread::new(&world, marks).turn(SECRET, &format!("Noted {SECRET} there."));
            let first = if is_copy_first { parent.fork() } else { parent.clone() };
            first.import(&world);
            let [prompt, reply] = world.stored().try_into().ok().unwrap();
            assert!(world.holds(SECRET));
            world.forget(&[&prompt.reference, &reply.cut(SECRET)]);

            for thread in [parent.fork().turn("Go on.", "Done."), parent.subagent(), parent] {
                thread.import(&world);
            }
            assert_eq!(world.texts(), ["Noted [forgotten] there.", "Go on.", "Done."], "{marks:?}");
            assert!(!world.holds(SECRET));
        }
    }
}

#[test]
fn a_subagent_does_not_bring_in_the_replies_of_a_private_stretch() {
    for marks in MARKS {
        let world = World::new();
        let parent = Thread::new(&world, marks).turn("Off the record.", SECRET);
        parent.turn("Back on the record.", "Fine.").subagent().import(&world);
        assert_eq!(world.texts(), ["Fine."], "{marks:?}");
    }
}

#[test]
fn forgetting_a_session_takes_its_subagents_and_leaves_its_forks() {
    let world = World::new();
    let parent = Thread::new(&world, Marks::Paginated).turn("Look.", "Looking.");
    let child = parent.subagent().turn("task", "Found one.");
    let (grandchild, fork) =
        (child.subagent().turn("task", SECRET), parent.fork().turn("Mine.", "Yours."));
    for thread in [&grandchild, &fork, &child, &parent] {
        thread.import(&world);
    }
    assert!(world.holds(SECRET));
    world.forget(&["--session", &parent.id]);
    assert_eq!(world.texts(), ["Mine.", "Yours."]);
    assert!(!world.holds(SECRET));
}

#[test]
fn a_rolled_back_turn_is_marked_and_adopts_nothing_although_it_was_stored() {
    for marks in MARKS {
        let world = World::new();
        let start = Thread::new(&world, marks).turn("Use tabs.", "Tabs.");
        let (ordinal, thread) = (start.next_ordinal(), start.turn("Use Redis.", "Sure."));
        thread.capture(&world);
        let (kept, undone) = (world.source_with("Use tabs"), world.source_with("Use Redis"));
        world.record(&[decision("tabs", &kept), decision("before", &undone)]);
        assert_eq!(world.states()["before"], "active");

        let thread = match marks {
            Marks::Paginated => thread.reverted_to(ordinal),
            _ => thread.event(json!({"type": "thread_rolled_back", "num_turns": 1})),
        };
        thread.turn("Use SQS.", "Good.").capture(&world);
        world.record(&[decision("after", &undone), decision("sqs", &world.source_with("Use SQS"))]);
        let states =
            json!({"tabs": "active", "before": "candidate", "after": "candidate", "sqs": "active"});
        assert_eq!(world.states(), states, "{marks:?}");
        let is_marked =
            |said: &crate::support::Said| world.read(&said.reference)["rolled_back"] == true;
        let marked: Vec<_> = world.stored().into_iter().filter(is_marked).map(|s| s.text).collect();
        assert_eq!(marked, ["Use Redis.", "Sure."]);
        world.run(&["log", "--check"]).exits(0);
    }
}

#[test]
fn the_file_after_a_revert_has_messages_of_its_own_on_the_same_lines() {
    let world = World::new();
    let first = Thread::new(&world, Marks::Paginated).turn(SECRET, "One.");
    first.import(&world);
    world.forget(&[&world.source_with(SECRET).reference]);
    first.reverted_to(first.next_ordinal()).turn("Two.", "Three.").import(&world);
    assert_eq!(world.texts(), ["One.", "Two.", "Three."]);
}
