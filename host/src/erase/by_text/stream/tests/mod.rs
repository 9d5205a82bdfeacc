use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

mod parts;

use super::window::CHUNK;
use super::*;
use crate::text::finder::{Finder, Words};

const KEY: &str = "plum-Walrus-7731";

fn finder(words: &str) -> Finder {
    Finder::new(&[Words::new(words.to_owned()).unwrap()]).unwrap()
}

fn run_bytes(words: &str, input: &[u8], drop_reasoning: bool) -> (Vec<u8>, Survey) {
    let mut bytes = input.to_vec();
    let survey = in_place(&mut bytes, &finder(words), Options::new(drop_reasoning));
    (bytes, survey)
}

/// First proves that the finder has a hit to judge.
fn run(words: &str, input: &str, drop_reasoning: bool) -> (String, Survey) {
    assert!(count(input.as_bytes(), &finder(words)).unwrap().matches > 0, "{input}");
    let (bytes, survey) = run_bytes(words, input.as_bytes(), drop_reasoning);
    (String::from_utf8(bytes).unwrap(), survey)
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn overwrites_values_and_lines_that_are_not_json() {
    for input in [
        "say K now",
        r#"{"content":"lantern K \ud83e"}"#,
        r#"{"input":{"id":"K","type":"K","data":"K","signature":"K"}}"#,
        r#"{"id":"K","data":"K","signature":"K"}"#,
        r#"{"type":"thinking","thinking":"unsigned K"}"#,
        r#"{"arguments":"{\"K\":\"K\"}"}"#,
        "{\"a\":1}\nK\n{\"K\":oops}\n[K]\n{\"a\":\"K\n{\"a\":1,\n{\"a\":\"K and",
        "\u{feff}{\r\n  \"a\": [\"K\"]\r\n}\r\n\0\0\0\0",
    ] {
        let (output, survey) = run(KEY, &input.replace('K', KEY), false);
        let output = output.replace("_forgotten_", "[forgotten]");
        assert_eq!(output, input.replace('K', "[forgotten]_____"));
        assert_eq!(survey.matches, input.matches('K').count() as u64);
        assert!(survey.obstacles.is_empty(), "{input}");
    }
}

#[test]
fn leaves_chance_hits_alone() {
    for (words, input) in [
        ("nice", r#"{"a":"thin\nice"}"#),
        ("nice", r#"{"arguments":"{\"a\":\"thin\\nice\"}"}"#),
        ("nice", "{\"a\":1,\n{\"a\":\"thin\\nice\"}"),
        ("assistant", r#"{"type":"assistant","message":{"role":"assistant"}}"#),
        ("content", r#"{"content":"x"}"#),
        ("4821", r#"{"uuid":"aaaaaaaa-4821-4aaa-aaaa-aaaaaaaaaaaa","ts":1748210000}"#),
        ("Qx9z", r#"{"id":"toolu_01Qx9zA","data":"iVBORw0KGgoAAAQx9zAAAA"}"#),
        ("Qx9z", r#"{"type":"thinking","thinking":"hm","signature":"EqQx9zAB"}"#),
    ] {
        assert_eq!(run(words, input, true), (input.into(), Survey::default()));
    }
}

#[test]
fn a_backslash_in_text_that_is_not_json_hides_nothing() {
    assert_eq!(run("nice", r#"{"a":"C:\\nice"}"#, false).0, r#"{"a":"C:\\____"}"#);
    let quoted = r#"{"a":"\"C:\\nice\" is it"}"#;
    assert_eq!(run("nice", quoted, false).0, quoted.replace("nice", "____"));
}

#[test]
fn long_words_that_split_an_escape_of_pasted_json_go_with_that_escape() {
    for (words, pasted) in [
        ("tiger-orchard-77", r#"{"login":"CORP\tiger-orchard-77"}"#),
        ("tiger-orchard-77", r#"{"a":"{\"login\":\"CORP\\tiger-orchard-77\"}"}"#),
        ("beef-orchard-77", r#"{"login":"CORP\u0beef-orchard-77"}"#),
    ] {
        let (output, survey) = run(words, &json!({"content": pasted}).to_string(), false);
        assert_eq!((survey.matches, survey.obstacles.len()), (1, 0));
        assert!(output.contains("CORP[forgotten]") && !output.contains("orchard"), "{output}");
        assert!(parse(parse(&output)["content"].as_str().unwrap()).is_object());
    }
}

#[test]
fn only_generated_values_hold_words_by_chance() {
    let path = r#"{"data":"/home/someone/projects/backend/config/Hunter22"}"#;
    assert_eq!(run("Hunter22", path, false).0, path.replace("Hunter22", "________"));
    let (_, survey) = run("Hunter22", r#"{"role":"admin:Hunter22"}"#, false);
    assert_eq!((survey.matches, survey.obstacles.len()), (1, 1));
    for (words, input) in [
        ("2026", r#"{"timestamp":"2026-01-02T03:04:05.678Z"}"#),
        ("4821", r#"{"agentId":"a4821bc"}"#),
        ("4821", "opened rollout-aaaaaaaa-4821-4aaa-aaaa-aaaaaaaaaaaa.jsonl"),
        ("Qx9z", r#"{"data":"EqQBCkYIBRgCKkB3fJm0Qx9zT5uVb8nLw2RkYc7HdPa1"}"#),
    ] {
        assert_eq!(run(words, input, false), (input.into(), Survey::default()));
    }
}

#[test]
fn reports_what_it_cannot_overwrite() {
    for (words, input) in [
        (KEY, format!(r#"{{"{KEY}":1}}"#)),
        (KEY, format!(r#"{{"sessionId":"{KEY}"}}"#)),
        (KEY, format!("\0\x01\x02{KEY}\0")),
        ("48213377", r#"{"pin":48213377}"#.into()),
        (r#"ab","cd"#, r#"["ab","cd"]"#.into()),
    ] {
        let (output, survey) = run(words, &input, true);
        assert_eq!((output, survey.matches, survey.obstacles.len()), (input, 1, 1));
    }
}

#[test]
fn a_number_in_inner_json_stays_a_number() {
    let (output, _) = run("48213377", r#"{"arguments":"{\"pin\":48213377}"}"#, false);
    assert_eq!(output, r#"{"arguments":"{\"pin\":11111111}"}"#);
}

#[test]
fn the_filler_never_spells_the_words() {
    for (words, input) in
        [("____", "a ____ b"), ("forgotten]__", "forgotten]__"), ("ab__", "abab__")]
    {
        let (output, survey) = run(words, input, false);
        assert!(!output.contains(words) && survey.obstacles.is_empty(), "{output}");
    }
}

#[test]
fn keeps_the_encoding() {
    for encode in [u16::to_le_bytes, u16::to_be_bytes] {
        let wide = |text: &str| text.encode_utf16().flat_map(encode).collect::<Vec<_>>();
        let (output, _) = run_bytes(KEY, &wide(&format!(r#"{{"a":"{KEY}"}}"#)), false);
        assert_eq!(output, wide(r#"{"a":"_forgotten______"}"#));
    }
    let input = json!({"data": STANDARD.encode(format!("the password of the user is {KEY}, ok"))});
    let (output, _) = run(KEY, &input.to_string(), false);
    let decoded = STANDARD.decode(parse(&output)["data"].as_str().unwrap()).unwrap();
    assert!(decoded.starts_with(b"the password") && finder(KEY).find(&decoded).is_empty());
}

#[test]
fn signed_reasoning_is_kept_or_dropped_whole() {
    let dropped = json!({"type": "text", "text": crate::text::filler::DROPPED_REASONING});
    for block in [
        json!({"type": "thinking", "thinking": KEY, "signature": "c2ln"}),
        json!({"thinking": KEY, "signature": "c2ln", "type": "thinking"}),
        json!({"data": KEY, "type": "redacted_thinking"}),
    ] {
        let input = json!({"uuid": "u", "content": [block]}).to_string();
        let (output, survey) = run(KEY, &input, false);
        assert_eq!((&output, survey.matches), (&input, 1));
        assert_eq!(survey.obstacles, [Obstacle::InReasoning].into());
        let (output, survey) = run(KEY, &input, true);
        assert_eq!(parse(&output), json!({"uuid": "u", "content": [dropped]}));
        assert_eq!((survey.matches, survey.obstacles.len()), (1, 0));
    }
}

#[test]
fn reasoning_after_the_words_can_be_dropped_by_a_later_run() {
    let block = r#"{"summary":[{"text":"hm"}],"encrypted_content":"gAAAA","type":"reasoning"}"#;
    let (first, survey) = run(KEY, &format!("{block}\n{{\"a\":\"{KEY}\"}}\n{block}\n"), false);
    assert_eq!((survey.matches, survey.obstacles), (1, [Obstacle::ReasoningFollows].into()));
    let second = String::from_utf8(run_bytes(KEY, first.as_bytes(), true).0).unwrap();
    let lines: Vec<_> = second.lines().collect();
    assert_eq!(lines[0], block);
    assert_eq!(
        parse(lines[2]),
        json!({"summary": [], "encrypted_content": null, "type": "reasoning"})
    );
}

#[test]
fn a_failed_patch_ends_the_survey() {
    let mut tries = 0;
    let input = format!("{KEY} {KEY}");
    let result =
        survey(input.as_bytes(), Syntax::Plain, &finder(KEY), Options::default(), &mut |_| {
            tries += 1;
            Err(io::ErrorKind::StorageFull.into())
        });
    assert_eq!((result.unwrap_err().kind(), tries), (io::ErrorKind::StorageFull, 1));
}

#[test]
fn each_match_counts_once_wherever_the_windows_meet() {
    let input = format!("{KEY} ").repeat(3 * CHUNK / KEY.len());
    let counted = count(input.as_bytes(), &finder(KEY)).unwrap();
    assert_eq!(counted.bytes, input.len() as u64);
    assert_eq!(counted.matches, (3 * CHUNK / KEY.len()) as u64);
}

/// Lines that fill several windows, each with escapes and sealed reasoning to mislead the lexer.
fn many_lines() -> String {
    let block = json!({"type": "thinking", "thinking": "a \"{\n".repeat(50), "signature": "c2ln"});
    let line = format!("{}\n", json!({"content": [block]}));
    line.repeat(3 * CHUNK / line.len())
}

#[test]
fn the_lines_before_the_first_match_change_no_verdict() {
    let (lines, long) = (many_lines(), ".".repeat(2 * CHUNK));
    let signed = r#"{"type":"thinking","thinking":"hm","signature":"c2ln"}"#;
    for (ending, obstacle) in [
        (format!("{{\"a\":\"{KEY}\"}}\n"), None),
        (format!("{{\"{KEY}\":1}}\n"), Some(Obstacle::InKey)),
        (format!("{{\"a\":\"{long}\",\"{KEY}\":1}}\n"), Some(Obstacle::InKey)),
        (
            format!(
                "{{\"signature\":\"c2ln\",\"thinking\":\"{long}{KEY}\",\"type\":\"thinking\"}}"
            ),
            Some(Obstacle::InReasoning),
        ),
        (format!("{{\"a\":\"{KEY}\"}}\n{signed}\n"), Some(Obstacle::ReasoningFollows)),
    ] {
        let (alone, expected) = run(KEY, &ending, false);
        assert_eq!((expected.matches, expected.obstacles.first()), (1, obstacle.as_ref()));
        let (output, survey) = run(KEY, &format!("{lines}{ending}"), false);
        assert_eq!(survey, expected);
        assert!(output == format!("{lines}{alone}"));
    }
}

#[test]
fn no_line_is_skipped_after_the_words_or_inside_a_document() {
    let (lines, plain) = (many_lines(), "{\"a\":1}\n".repeat(CHUNK / 4));
    let signed = lines.lines().next().unwrap();
    let input = format!("{{\"a\":\"{KEY}\"}}\n{plain}{signed}\n{plain}");
    assert_eq!(run(KEY, &input, false).1.obstacles, [Obstacle::ReasoningFollows].into());

    let items = "{\"a\":1},\n".repeat(CHUNK / 4);
    let input = format!("{plain}{{\"items\":[\n{items}1],\n\"{KEY}\":1}}\n");
    assert_eq!(run(KEY, &input, false).1.obstacles, [Obstacle::InKey].into());
}

#[test]
fn every_kind_of_reasoning_is_dropped_among_skipped_lines() {
    let plain = "{\"a\":1}\n".repeat(CHUNK / 12);
    for block in [
        r#"{"signature":"c2ln","thinking":"hm, hm, hm","type":"thinking"}"#,
        r#"{"type":"redacted_thinking","data":"c2ln"}"#,
        "{\"type\":\"reasoning\",\n\"summary\":[{}\n],\n\"encrypted_content\":\"gAAAA\"}",
    ] {
        let words = format!("{{\"a\":\"{KEY}\"}}\n");
        let (alone, _) = run(KEY, &format!("{words}{block}\n"), true);
        let (cleaned, dropped) = alone.split_at(words.len());
        assert_ne!(dropped.trim_end(), block);
        let input = format!("{block}\n{plain}{words}{}", format!("{plain}{block}\n").repeat(3));
        let rest = format!("{plain}{dropped}").repeat(3);
        assert!(run(KEY, &input, true).0 == format!("{block}\n{plain}{cleaned}{rest}"));
    }
}

fn nest(text: &str, depth: usize) -> String {
    (0..depth).fold(text.to_owned(), |inner, _| json!({"arguments": inner}).to_string())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn planted_words_go_and_nothing_else_changes(
        words in r#"["\\/]?[k-mé]{2}["\\\n\t/k-mé猫🦀]{0,8}[k-m]{2}["\\]?"#,
        before in "[ \n]",
        after in "[ \n]",
        depth in 1..=4usize,
        edge in 0..3usize,
        shift in 0..200usize,
    ) {
        let finder = finder(&words);
        let margin = finder.longest() + chance::CONTEXT;
        let read = CHUNK.max(16 * margin);
        let padding = ".".repeat([200, read - margin, read][edge] - shift);
        let line = |words: &str| nest(&format!("<{before}{words}{after}>"), depth);
        let input = format!("[\"{padding}\",{}]\n", line(&words));
        let mut output = input.clone().into_bytes();
        prop_assert!(count(&*output, &finder).unwrap().matches > 0);

        let survey = in_place(&mut output, &finder, Options::default());
        prop_assert_eq!((survey.matches, survey.obstacles.len()), (1, 0));
        let filler = String::from_utf8(crate::text::filler::filler(line(&words).len() - line("").len())).unwrap();
        let rest = String::from_utf8(output.split_off(padding.len() + 4)).unwrap();
        prop_assert_eq!(rest, format!("{}]\n", line(&filler)));
        prop_assert!(input.as_bytes().starts_with(&output));
    }
}

#[test]
fn a_member_that_is_encrypted_reasoning_is_emptied_only_after_the_words() {
    let call = r#"{"type":"toolCall","name":"ls","thoughtSignature":"c2VhbGVk"}"#;
    let input = format!("{call}\n{{\"text\":\"{KEY}\"}}\n{call}\n");
    let (kept, survey) = run(KEY, &input, false);
    assert!(kept.ends_with(&format!("{call}\n")));
    assert_eq!(Vec::from_iter(survey.obstacles), [Obstacle::ReasoningFollows]);

    let (dropped, survey) = run(KEY, &input, true);
    let seals: Vec<_> =
        dropped.lines().map(|line| parse(line)["thoughtSignature"].clone()).collect();
    assert_eq!(seals, [json!("c2VhbGVk"), Value::Null, json!("")]);
    assert!(survey.obstacles.is_empty());
}

#[test]
fn a_seal_is_known_by_its_key_and_its_place() {
    for (is_sealed, line) in [
        (true, r#"{"type":"assistant.message","data":{"encryptedContent":"c2VhbGVk"}}"#),
        (false, r#"{"type":"note","data":{"encryptedContent":"c2VhbGVk"}}"#),
        (true, r#"{"type":"reasoning","metadata":{"anthropic":{"redactedData":"c2VhbGVk"}}}"#),
        (false, r#"{"redactedData":"c2VhbGVk"}"#),
        (false, r#"{"type":"toolCall","arguments":{"thoughtSignature":"c2VhbGVk"}}"#),
        (true, r#"{"type":"text","textSignature":"c2VhbGVk"}"#),
        (false, r#"{"type":"text","textSignature":"msg_c2VhbGVk"}"#),
        (false, r#"{"type":"text","textSignature":"{\"id\":\"c2VhbGVk\"}"}"#),
        (true, r#"{"reasoning_details":[{"type":"reasoning.encrypted","data":"c2VhbGVk"}]}"#),
        (true, r#"{"reasoning_details":[{"type":"reasoning.text","signature":"c2VhbGVk"}]}"#),
    ] {
        let input = format!("{{\"text\":\"{KEY}\"}}\n{{}}\n{line}\n{{}}\n");
        assert_eq!(!run(KEY, &input, false).1.obstacles.is_empty(), is_sealed, "{line}");
        assert_eq!(!run(KEY, &input, true).0.contains("c2VhbGVk"), is_sealed, "{line}");
    }
}
