//! `--agents` on turns that an agent keeps in another shape: copied into a child, or given as an answer.

use std::fs;

use crate::support::decode::{holders, lines};
use crate::support::rollouts::{MARKS, Marks, Thread};
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{SECRET, World, json};

#[test]
fn a_turn_goes_from_subagents_and_forks_and_their_own_turns_stay() {
    for (marks, keeps_parent) in
        MARKS.into_iter().flat_map(|m| [(m, true), (m, m == Marks::Nothing)])
    {
        let world = World::new();
        let parent = Thread::new(&world, marks).turn(SECRET, &format!("Noted {SECRET} there."));
        let (path, children) = (parent.save(&world), [parent.fork(), parent.subagent()]);
        world.json(&["import", &path]);
        let children = children.map(|child| child.turn("Go on.", "Done.").save(&world));
        if !keeps_parent {
            fs::remove_file(path).unwrap();
        }
        assert_eq!(holders(&world, SECRET), 2 + usize::from(keeps_parent));
        let [prompt, reply] = world.stored().try_into().ok().unwrap();
        world.forget(&[&prompt.reference, &reply.cut(SECRET), "--agents"]);
        assert_eq!(holders(&world, SECRET), 0, "{marks:?} {keeps_parent}");
        for text in children.map(|path| fs::read_to_string(path).unwrap()) {
            assert!(["Noted ", "Go on.", "Done."].iter().all(|kept| text.contains(kept)));
        }
    }
}

#[test]
fn an_answer_and_a_refusal_go_from_every_line_that_names_their_call() {
    let world = World::new();
    let reason = format!("never use {SECRET}");
    let refusal = format!("The user doesn't want to go on; the user said:\n{reason}");
    let result = json!({"type": "tool_result", "tool_use_id": "toolu_no", "is_error": true, "content": refusal});
    let beside = json!({"type": "text", "text": format!("[Refused] {reason}")});
    let path = Claude::new(&world)
        .user("Set it up.")
        .answer("Qzx")
        .line(json!({"type": "declined-call", "call": {"id": "toolu_no", "message": refusal}}))
        .user(json!([result]))
        .marked(json!({"userFeedback": reason, "toolUseResult": format!("Error: {refusal}")}))
        .line(json!({"type": "api-request-blob", "message": {"role": "user", "content": [result, beside]}}))
        .save(&world);
    world.json(&["import", &path]);
    let (answer, cut) = (world.source_with("Qzx").reference, world.source_with(SECRET).cut(SECRET));
    assert_eq!((holders(&world, "Qzx"), holders(&world, SECRET)), (1, 1));
    world.forget(&[&answer, &cut, "--agents"]);
    assert_eq!((holders(&world, "Qzx"), holders(&world, SECRET)), (0, 0));
    assert_eq!(json!(lines(&path)).to_string().matches("never use [forgotten]").count(), 6);
    assert_eq!(world.json(&["import", &path])["added"], 0);
}

#[test]
fn a_turn_goes_from_compactions_also_in_a_thread_that_only_points_at_it() {
    let world = World::new();
    let message = |text| json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]});
    let compacted = json!({"message": "", "replacement_history": [message(SECRET), message("Go on.")],
        "retained_context": {"user_messages": [{"text": SECRET}, {"text": "Go on."}]}});
    let parent = Codex::new(&world, Shape::Paginated)
        .user(SECRET)
        .user("Go on.")
        .line("compacted", compacted.clone());
    let fork = Codex::new(&world, Shape::Paginated).line("compacted", compacted);
    let base = json!({"thread_id": parent.thread, "end_byte_offset": parent.text().len()});
    let paths = [parent.save(&world), fork.save(&world)];
    let header = format!(r#""history_base":{base},"history_mode""#);
    fs::write(&paths[1], fork.text().replace(r#""history_mode""#, &header)).unwrap();
    world.json(&["import", "--agents"]);
    assert_eq!(holders(&world, SECRET), 2);
    world.forget(&[&world.source_with(SECRET).reference, "--agents"]);
    assert_eq!(holders(&world, SECRET), 0);
    assert_eq!(fs::read_to_string(&paths[1]).unwrap().matches("Go on.").count(), 2);
}
