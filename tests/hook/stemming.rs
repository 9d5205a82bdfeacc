//! `mem:forget` takes the forms of a word for one, as search does.

use crate::support::{World, json};

#[test]
fn forget_finds_the_forms_that_search_finds() {
    for (said, asked) in [("policies", "policy"), ("running", "run"), ("adoption", "adopted")] {
        let world = World::new();
        world.say([&format!("We spoke of {said}.")]);
        assert_eq!(world.search(asked), ["s1"]);
        let event = json!({
            "hook_event_name": "UserPromptSubmit", "prompt": format!("mem:forget {asked}"),
            "cwd": world.project(),
        });
        world.call(&["hook"]).stdin(event.to_string()).run().says("exactly these refs: s1.");
    }
}
