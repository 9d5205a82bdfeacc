//! What fires, what it leaves of the prompt, and what must not fire.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;

#[test]
fn directives_are_read_and_the_rest_is_kept() {
    use Verb::*;
    for (prompt, verb, text, rest) in [
        ("mem: staging is on port 5433", Save, "staging is on port 5433", ""),
        ("MEM:Pin tabs. Never spaces.\r\nNow go on.", Pin, "tabs. Never spaces.", "Now go on."),
        ("a\nmem:fix 5433 -> 5434\nb", Fix, "5433 -> 5434", "a\nb"),
        ("mem:recall which port?", Recall, "which port?", ""),
        ("mem:forget — forget I told you", Forget, "forget I told you", ""),
        ("mem:forget—my dog", Forget, "my dog", ""),
        ("mem:forget -- my dog", Forget, "my dog", ""),
        ("mem:forget-my dog died", Forget, "my dog died", ""),
        ("mem:forget: my dog died", Forget, "my dog died", ""),
        ("mem:forget, my dog died", Forget, "my dog died", ""),
        ("mem:pin: use tabs", Pin, "use tabs", ""),
        ("mem: 10.0.0.5", Save, "10.0.0.5", ""),
        ("mem: 4411\n", Save, "4411", ""),
        ("Sad :(\nmem:forget my dog", Forget, "my dog", "Sad :("),
        ("Note: be quick\nmem: use tabs", Save, "use tabs", "Note: be quick"),
        ("mem: --force is banned", Save, "--force is banned", ""),
        ("mem: 3 replicas at least", Save, "3 replicas at least", ""),
        ("mem: 02:00:00 is backup time", Save, "02:00:00 is backup time", ""),
        ("mem: run `make` as \"ci\"", Save, "run `make` as \"ci\"", ""),
        ("mem: a <private>b\nc</private>d", Save, "a d", ""),
        ("mem:forget “my dog died”", Forget, "my dog died", ""),
        ("mem:forget", Forget, "", ""),
        ("Hi.\n> my dog\n> died\n\nmem:forget\nBye.", Forget, "my dog\ndied", "Hi.\nBye."),
        ("\"My dog died.\"\nmem:forget this", Forget, "My dog died.", ""),
        ("\"my dog died\" mem:forget", Forget, "my dog died", ""),
        ("mem:pin\n> use tabs", Pin, "use tabs", ""),
        ("> a quote\nmem: b c", Save, "b c", "> a quote"),
        ("It's 5\" wide, isn't it?\nmem: it's wide", Save, "it's wide", "It's 5\" wide, isn't it?"),
        ("```\nx\n```\nmem: a b", Save, "a b", "```\nx\n```"),
        ("Lingo, memory: Dr. Lee uses v1.2. Go on.", Save, "Dr. Lee uses v1.2", "Go on."),
        ("Good. lingo, memory pin use tabs! Go on.", Pin, "use tabs", "Good. Go on."),
        ("Hey Lingo memory forget, my dog died", Forget, "my dog died", ""),
        ("Lingo, memory pinball is fun.", Save, "pinball is fun", ""),
        ("> my dog died\nLingo, memory forget.", Forget, "my dog died", ""),
    ] {
        let directed = parse(prompt).unwrap_or_else(|| panic!("{prompt:?} did not fire"));
        let found: Vec<_> = directed.directives.iter().map(|d| (d.verb, &*d.text)).collect();
        assert_eq!((found, &*directed.rest), (vec![(verb, text)], rest), "{prompt:?}");
    }
}

#[test]
fn these_do_not_fire() {
    for prompt in [
        "std::mem::forget(guard);",
        "mem::forget(guard);",
        "mem::forget is safe, isn't it?",
        "use std::{\nmem::forget,\n};",
        "mem:forgetful",
        "mem:forget-me-not",
        "mem:forget(x)",
        "mem:pinned pages",
        "mem:fixture loads slowly",
        "mem:512",
        "mem:testdb is the H2 URL",
        "jdbc:h2:mem: is the prefix",
        "memo: call the bank",
        "shmem: not mounted",
        "mem : spaced out",
        "what does mem:forget do?",
        "Try this. mem:forget my dog",
        "- mem:forget names the entry",
        "# mem: a comment",
        "// mem:forget the guard",
        "+mem: added in a diff",
        "`mem:forget my dog`",
        "``mem:forget `my` dog``",
        "see `this\nmem:forget my dog` there",
        "```\nmem:forget my dog\n```",
        "```text\r\nmem:forget my dog\r\n```",
        "~~~\nmem: a b\n~~~",
        "````\n```\nmem: a b\n```\n````",
        "```\nnever closed\n\nmem: a b",
        "look: ```\nmem: a b",
        "    mem:forget my dog",
        "code\n\n\tmem:forget my dog",
        "> mem:forget my dog",
        ">> Lingo, memory forget my dog.",
        "\"mem:forget my dog\"",
        "'mem:forget my dog'",
        "She wrote \"hello\n\nmem:forget my dog\nbye\" to me",
        "“Fine.\nmem: a b”",
        "«Bon. Lingo, memory forget my dog.»",
        "He said 'Don't. Lingo, memory forget my dog.' and left",
        "\"a\" mem:forget is the syntax",
        "<private>\nmem: a b\n</private>",
        "<private>\nmem: a b",
        "<efface-memory note=\"x\">\nmem:forget my dog\n</efface-memory>",
        "<efface-advice>\nmem:forget my dog",
        "<ide_selection>\nmem: a b\n</ide_selection>",
        "# Context from my IDE setup\n\nmem: a b\n\n## My request for Codex:\nexplain",
        "Mem:   15Gi   3.1Gi   9Gi",
        "Mem: 1024K used, 2048K free",
        "mem: 512 MB",
        "mem: 512M",
        "mem:pin-code is 12",
        "mem:forget::<T>(x)",
        "struct Cpu {\nmem: Memory,\n}",
        "fn run(\nmem: &mut Memory\n) {}",
        "mem: Memory,\n}",
        "mem: &mut Memory,\nregs: [u8; 16],",
        "why?\nMem:  total used free",
        "why?\nMem: 15896 3120 9000",
        "cpu: 2 cores\nmem: 4 GB per node\ndisk: 20 GB ssd",
        "cpu: 2 cores\nmem: about 4 GB\ndisk: 20 GB ssd",
        "cpu: low\nmem: high",
        "mem:\n  limit: high",
        "limits:\n  mem: a lot of it",
        "$ ./run\nmem: allocation failed",
        "me@box:~$ ./run\nmem: allocation failed",
        "2026-03-04 05:06:07 started\nmem:forget called twice",
        "Mar  4 05:06:07 box kernel: oom\nmem: allocation failed",
        "[    0.120] booting\nmem: map is ready",
        "[WARN] low\nmem: allocation failed",
        "Here is the log:\nmem: allocation failed",
        "memory forget my dog",
        "Lingo, forget my dog",
        "Lingo memory is a product",
        "Lingo, memorylessness is a property",
        "Duolingo, memory games and chess",
        "In our lingo, memory means RAM.",
    ] {
        assert!(parse(prompt).is_none(), "{prompt:?}");
        assert!(parse(trim(prompt)).is_none(), "{prompt:?}, trimmed");
    }
}

#[test]
fn a_gist_ignores_framing_and_endings() {
    let asked = Gist::of_request("forget that I ever told you my dog died, please");
    assert!(asked.is_within(&Gist::of("One of the dogs dies young")));
    assert!(!Gist::of(&format!("x{}", "ж".repeat(40_000))).is_empty());
    assert!(!asked.is_within(&Gist::of("the dog's diet")));
    assert!(!asked.resembles(&Gist::of("my dog")));
}

proptest! {
    #[test]
    fn any_mix_of_marks_is_read(pieces in prop::collection::vec(select(&[
        "mem:", "forget", " ", "\n", "\r\n", "> ", "\"", "“", "”", "'", "`", "```", "é", ". ", "。",
        "Lingo, memory", "<a>", "</a>", "<private>", "—", "  ", "$ ", ")",
    ][..]), 0..24)) {
        let prompt = pieces.concat();
        let own = OwnText::of(&prompt);
        prop_assert_eq!(own.own.len(), own.text.len());
        prop_assert!(parse(&prompt).is_none_or(|directed| directed.rest.len() < prompt.len()));
    }
}
