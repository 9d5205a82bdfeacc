//! Examples of each form, and of what must not match.

mod fuzz;
mod pieces;
mod planted;

use ::base64::Engine;
use ::base64::engine::general_purpose::STANDARD;

use super::order::Order;
use super::*;
use crate::model::error::Code;

fn finder(words: &[&str]) -> Finder {
    let words: Vec<Words> = words.iter().map(|&text| Words::new(text.into()).unwrap()).collect();
    Finder::new(&words).unwrap()
}

fn found<'a>(words: &str, text: &'a str) -> Vec<&'a str> {
    finder(&[words]).find(text.as_bytes()).into_iter().map(|found| &text[found.range]).collect()
}

#[test]
fn words_have_limits_and_keep_their_spaces() {
    let refusal = |text: String| Words::new(text).err().map(|error| error.code);
    assert_eq!(refusal(" 秘密鍵 \n".into()), Some(Code::BadInput));
    assert_eq!(refusal("x".repeat(65_537)), Some(Code::TooLarge));
    assert_eq!(refusal("x".repeat(65_536)), None);
    assert_eq!(Words::new(" otter ".into()).unwrap().expose(), " otter ");
}

#[test]
fn finds_each_way_of_writing() {
    for (words, written) in [
        ("otter", "OtTeR"),
        ("σοφός", "ΣΟΦΌΣ"),
        ("straße", "STRAẞE"),
        ("kiss", "\u{212a}iſſ"),
        ("café", "CAFE\u{301}"),
        ("cafe\u{301}", r"caf\u00C9"),
        (
            "비밀번호",
            "\u{1107}\u{1175}\u{1106}\u{1175}\u{11af}\u{1107}\u{1165}\u{11ab}\u{1112}\u{1169}",
        ),
        ("秘密の鍵", r"\u79d8密%E3%81%ae\\u9375"),
        ("🦦🦦🦦🦦", r"🦦\ud83e\uDDA6\\ud83e\\udda6%F0%9F%A6%A6"),
        ("one\ntwo", r"one\\r\\ntwo"),
        ("one\r\ntwo", "one\ntwo"),
        ("\notter\n", "\r\notter\r\n"),
        ("a b+c d", "a+b%2Bc%2520d"),
        ("a/b/c", r"a\/b\\\/c"),
        ("50%25 off", "50%2525+off"),
        (r#"a"b"c"#, r"a%5C%22b\%22c"),
        ("otter", r"\u00256f\u005cu0074%25%37%34er"),
        (r"c:\new", r"c:\\new"),
        (r"\\\\", r"\\\\\\\\"),
    ] {
        assert_eq!(found(words, &format!("zz{written}zz")), [written]);
    }
}

#[test]
fn leaves_what_only_looks_alike() {
    for (words, text) in [
        ("cafe", "café"),
        ("otter", "ott er, ott\\ner, otte"),
        ("a+b+c", "a b c"),
        ("otter", r"ott\u00e5r ott%6"),
        ("wxyz", &STANDARD.encode("wxyz")),
        ("otters", &STANDARD.encode("Otters")),
        ("otter", &STANDARD.encode("ottes")),
    ] {
        assert_eq!(found(words, text), [""; 0]);
    }
}

#[test]
fn a_range_takes_whole_escapes_and_spares_the_quotes_around() {
    assert_eq!(found(r"otter\", r#""\"otter\\\\\"""#), [r"otter\\\\"]);
    assert_eq!(found(r"otter\", r#""\"\\\"otter%5C\\\"\"""#), ["otter%5C"]);
    assert_eq!(found(r"\otter", r#""\"\\\\otter\"""#), [r"\\\\otter"]);
    assert_eq!(found(r#""otter""#, r#""\"\\\"otter\\\"\"""#), [r#"\\\"otter\\\""#]);
}

#[test]
fn a_match_may_begin_inside_an_escape() {
    assert_eq!(found("nice", r"c:\nice"), ["nice"]);
}

#[test]
fn latin_utf16_is_reported_in_one_byte_order() {
    for order in [Order::Little, Order::Big] {
        let matches = finder(&["otter"]).find(&order.encode("an OTTER swims"));
        let matches: Vec<_> = matches.into_iter().map(|found| (found.form, found.range)).collect();
        assert_eq!(matches, [(utf16::form(order), 6..16)]);
    }
}

#[test]
fn tells_hundreds_of_words_apart() {
    let words: Vec<String> = (0..300).map(|number| format!("otter-{number:03}")).collect();
    let finder = finder(&words.iter().map(String::as_str).collect::<Vec<_>>());
    let matches = finder.find(words.join(" ").as_bytes());
    assert!(matches.iter().map(|found| found.which).eq(0..300));
}

#[test]
fn no_words_match_nothing() {
    assert!(finder(&[]).find(b"otter \\u0041 %41 \0").is_empty());
}

#[test]
fn long_runs_are_searched_to_the_end() {
    let letters = "z".repeat(200_000);
    assert_eq!(found(&letters[..60_000], &letters).len(), 140_001);
    assert_eq!(found(r"\\\z", &format!("{}z", r"\".repeat(1 << 17))).len(), 1);
}
