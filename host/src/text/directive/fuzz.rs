//! Damaged directives and phrases.

use proptest::prelude::*;

use super::{Phrases, parse, sentences, trim};
use crate::model::mutate;

const PROMPTS: &[&str] = &[
    "mem: Prune in March.\nmem:pin — Mist daily",
    "> Figs like sun.\nmem:forget\n\"Plums\"",
    "Hey Lingo, memory recall the beds. Then water them!",
    "```\nmem:fix code\n```\nmem:fix, e.g. April",
    "Figs. Off the record: plums. Back on the record. Pears.",
    "/forgetted\nDon’t remember this, please。Forget this!",
];

proptest! {
    #![proptest_config(mutate::config())]

    #[test]
    fn a_directive_leaves_the_prompt(prompt in mutate::text(PROMPTS)) {
        prop_assert_eq!(trim(&prompt).trim(), prompt.trim());
        if let Some(directed) = parse(&prompt) {
            prop_assert!(!directed.directives.is_empty() && directed.rest.len() < prompt.len());
        }
    }

    #[test]
    fn windows_add_up(prompt in mutate::text(PROMPTS), depth in 0..3u32) {
        let Some(phrases) = Phrases::of(&prompt) else { return Ok(()) };
        let passage = phrases.pass(depth);
        prop_assert_eq!(passage.depth + passage.closed, depth + passage.opened);
        prop_assert!(depth == 0 || passage.closed > 0 || passage.public.is_empty());
        prop_assert!(phrases.hidden(depth).into_iter().all(|at| phrases.text().get(at).is_some()));
    }

    #[test]
    fn sentences_hold_each_word_once(prompt in mutate::text(PROMPTS)) {
        let joined: String = sentences(&prompt).into_iter().map(|at| &prompt[at]).collect();
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
        prop_assert_eq!(letters(&joined), letters(&prompt));
    }
}
