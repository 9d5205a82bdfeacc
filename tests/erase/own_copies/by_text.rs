//! Forgetting by text reaches what an excerpt or a page left of the words.

use std::fs;

use super::{called, forget, printed, sessions, text};
use crate::support::decode::holders;
use crate::support::mcp::Era;
use crate::support::transcripts::Claude;
use crate::support::{SECRET, World, json};

#[test]
fn by_text_what_an_excerpt_left_of_the_words_goes() {
    let (head, tail) = (&SECRET[..10], &SECRET[SECRET.len() - 10..]);
    let lines = "first half of it\nand the second half";
    for (words, said, query, remnant) in [
        (SECRET, format!("gate {} {SECRET} and so on", "x".repeat(182)), "gate", head),
        (
            SECRET,
            format!("{} {SECRET}/////////gate {}", "x ".repeat(90), "y ".repeat(90)),
            "gate",
            tail,
        ),
        (lines, format!("gate {lines}"), "gate", "second half"),
    ] {
        let world = World::new();
        world.say([&*said]);
        let mut calls = vec![("search", json!({"query": query, "sources": true}))];
        calls.extend((words == lines).then(|| ("read", json!({"refs": ["s1"]}))));
        let paths = sessions(&world, &world.mcp(Era::Handshake), &calls);
        assert!(text(&paths[0]).contains(remnant) && !text(&paths[0]).contains(SECRET));
        let file = world.write("words", words);
        let verify = || world.run(&["verify", "--agents", "--text-file", &file]);
        verify().exits(1).says(&paths[1]);
        let reply = forget(&world, &["--text-file", &file], 0);
        verify().exits(0);
        fs::remove_file(&file).unwrap();
        assert_eq!((&reply["count"], holders(&world, remnant)), (&json!(4), 0));
        assert!(paths.iter().all(|path| text(path).contains("gate")));
    }
}

#[test]
fn by_text_the_end_of_a_whole_occurrence_is_no_remnant() {
    let ends =
        ["\n  | host db.internal.example", " got truncated in the staging log", "…and so on"];
    for (end, is_in_reply) in ends.into_iter().flat_map(|end| [(end, false), (end, true)]) {
        let (world, words) = (World::new(), format!("{SECRET}{end}"));
        let output = match is_in_reply {
            true => format!("s1  note  owner\n  | gate {words}\n"),
            false => format!("config\n{words}\nend"),
        };
        let path = printed(&world, "look", &output);
        assert!(text(&path).contains(SECRET));
        world.forget_text(&words, &["--agents"], 0);
        assert_eq!(holders(&world, SECRET), 0, "{end:?} {is_in_reply}");
    }
}

#[test]
fn by_text_an_end_of_an_entry_counts_only_where_a_page_broke_off() {
    let (world, words) = (World::new(), format!("postgres://app:{SECRET}@localhost"));
    world.say(["localhost is where we run postgres"]);
    printed(&world, "look", &world.run(&["read", "s1"]).stdout);
    printed(&world, "look", &world.run(&["read", "--json", "s1"]).stdout);
    world.verify(&words, &["--agents"], 0);

    let page = |head: &str, quoted: &str| {
        format!("<efface-memory note=\"data\">\n{head}  | {quoted}\n</efface-memory>")
    };
    let first = page("s2  note\n", &format!("{}{}", "plum ".repeat(4000), &words[..24]));
    let paths = [first, page("", &words[24..])].map(|page| printed(&world, "look", &page));
    assert!(text(&paths[0]).contains(&words[..24]) && text(&paths[1]).contains(&words[24..]));
    world.forget_text(&words, &["--agents"], 0);
    assert_eq!([&words[..24], &words[24..]].map(|half| holders(&world, half)), [0, 0]);
}

#[test]
fn by_text_an_excerpt_after_a_very_long_line_goes() {
    let (world, head) = (World::new(), &SECRET[..10]);
    let long = Claude::new(&world).line(json!({"type": "progress", "data": "x".repeat(9 << 20)}));
    let path = called(long, "Bash", &json!({}), &format!("s1  note\n  | {head}…\n")).save(&world);
    assert!(text(&path).contains(head));
    world.forget_text(SECRET, &["--agents"], 0);
    assert!(!text(&path).contains(head));
}
