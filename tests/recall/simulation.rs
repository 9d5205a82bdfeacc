//! Random turns with actions, vectors and forgets, against a model of what may be in the bytes.

use super::actions;
use crate::support::random::Random;
use crate::support::transcripts::Claude;
use crate::support::vectors::Signs;
use crate::support::{Json, World, json, marker, scan, setting};

/// A prompt, its action, and its vectors.
struct Turn {
    session: usize,
    words: [String; 2],
    kept: [bool; 2],
    vectors: Vec<(Signs, bool)>,
}

impl Turn {
    fn lose(&mut self, prompt: bool, action: bool) {
        self.kept = [self.kept[0] && !prompt, self.kept[1] && !action];
        self.vectors.iter_mut().for_each(|(_, kept)| *kept &= !prompt);
    }
}

#[test]
fn actions_and_vectors_go_with_what_they_came_from() {
    let (seed, world) = (setting("EFFACE_SEED", 1), World::new());
    let (mut random, mut turns) = (Random(seed), Vec::<Turn>::new());
    let mut sessions = Vec::from_iter((0..3).map(|_| Claude::new(&world)));
    let reference = |word: &str| world.json(&["search", word])["hits"][0]["ref"].text().to_owned();
    for step in 0..setting("EFFACE_STEPS", 150).min(2000) / 3 {
        let (kind, count) = (random.within(0..12), turns.len());
        println!("seed {seed}: step {step} is of kind {kind}");
        match (kind, turns.get_mut(random.within(0..count.max(1)))) {
            (0..3, Some(turn)) if turn.kept[0] => {
                let source = reference(&turn.words[0])[1..].parse().unwrap();
                turn.vectors.push((world.plant_vector(source, seed << 32 | step), true));
            }
            (3, Some(turn)) if turn.kept[0] => {
                world.forget(&[&reference(&turn.words[0])]);
                turn.lose(true, true);
            }
            (4, Some(turn)) if turn.kept[1] => {
                world.forget(&[&reference(&turn.words[1]), "--agents"]);
                turn.lose(false, true);
            }
            (5, Some(turn)) if turn.kept[0] => {
                world.forget_text(&turn.words[0], &[], 0);
                turn.lose(true, false);
            }
            (6, Some(&mut Turn { session, kept: [true, _], .. })) => {
                world.forget(&["--session", &sessions[session].session]);
                turns
                    .iter_mut()
                    .filter(|it| it.session == session)
                    .for_each(|it| it.lose(true, true));
            }
            (7, _) => drop(world.json(&["import", "--agents"])),
            _ => {
                let (session, words) = (random.within(0..3), [0, 1].map(|n| marker(2 * count + n)));
                let now = crate::support::transcripts::now;
                let call = json!({"type": "tool_use", "id": words[1].len().to_string(), "name": "Bash", "input": {"command": words[1]}});
                let result = json!([{"type": "tool_result", "tool_use_id": call["id"]}]);
                let grown =
                    sessions[session].clone().user(format!("Say {}", words[0])).marked(now());
                sessions[session] =
                    grown.assistant_block(call).marked(now()).user(result).marked(now());
                sessions[session].hook(&world, "Stop", json!({}));
                turns.push(Turn { session, words, kept: [true; 2], vectors: Vec::new() });
            }
        }
        let words = Vec::from_iter(turns.iter().flat_map(|turn| &turn.words).map(String::as_str));
        let held = scan(&world.store(), &words);
        for Turn { words, kept, vectors, .. } in &turns {
            assert_eq!(words.each_ref().map(|word| held.contains(&**word)), *kept, "{words:?}");
            assert!(vectors.iter().all(|(signs, kept)| world.holds_signs(signs) == *kept));
        }
    }
    assert_eq!(actions(&world).len(), turns.iter().filter(|turn| turn.kept[1]).count());
}
