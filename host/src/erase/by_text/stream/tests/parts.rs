//! Matches with noise, from a matcher that finds just what the test marks.

use super::*;
use crate::text::finder::{Form, Match};

/// Finds these parts in this order, and a trace at each `?`.
struct Marked(Vec<String>, Form);

impl Matcher for Marked {
    fn find(&self, bytes: &[u8]) -> Vec<Match> {
        let (mut at, mut ranges) = (0, Vec::new());
        for part in &self.0 {
            let Some(gap) = memchr::memmem::find(&bytes[at..], part.as_bytes()) else {
                return Vec::new();
            };
            ranges.push(at + gap..at + gap + part.len());
            at += gap + part.len();
        }
        let noise = ranges.windows(2).map(|pair| pair[0].end..pair[1].start).collect();
        vec![Match { noise, is_piece: true, ..Match::whole(ranges[0].start..at, self.1, 0) }]
    }

    fn find_with_traces(&self, bytes: &[u8]) -> (Vec<Match>, Vec<usize>) {
        (self.find(bytes), memchr::memchr_iter(b'?', bytes).collect())
    }

    fn longest(&self) -> usize {
        200
    }
}

/// The parts stand between `«` and `»`.
fn marked(template: &str, form: Form) -> (Vec<u8>, Marked) {
    let parts = template.split(['«', '»']).skip(1).step_by(2).map(str::to_owned).collect();
    (template.replace(['«', '»'], "").into_bytes(), Marked(parts, form))
}

#[track_caller]
fn sweep(template: &str, form: Form) -> String {
    let (mut bytes, matcher) = marked(template, form);
    let survey = in_place(&mut bytes, &matcher, Options::default());
    assert_eq!((survey.matches, survey.pieces, survey.obstacles.len()), (1, 1, 0));
    String::from_utf8(bytes).unwrap()
}

#[test]
fn each_part_is_overwritten_where_it_stands() {
    for (template, expected) in [
        ("[\n\"«plum-Walrus»\",\n\"«7»\",\n\"«731»\"]", "[\n\"[forgotten]\",\n\"_\",\n\"___\"]"),
        ("1 «plum-Walrus\n»2 «-7731»\n", "1 _forgotten_\n2 _____\n"),
        (r#"{"a":"«plum-Walrus»\«n-7731»"}"#, r#"{"a":"[forgotten]\n_____"}"#),
        (r#"{"a":"«plum-Walrus-7"»}"#, r#"{"a":"[forgotten]__"}"#),
        ("a: '«it'»'«s-plum-5512»'", "a: '_forgotten_____'"),
        (r"a='«it'»\''«s-plum-5512»'", "a='_forgotten_______'"),
        (
            r#"{"a":"«plum-Walrus»","b":"toolu_01«Qx9z»AbCdEfGhIjKlMn"}"#,
            r#"{"a":"[forgotten]","b":"toolu_01____AbCdEfGhIjKlMn"}"#,
        ),
    ] {
        assert_eq!(sweep(template, Form::Text), expected);
    }
    assert_eq!(sweep("«70» «6c»:«756d»", Form::Hex), "5f 5f:5f5f");
}

#[test]
fn a_part_that_is_filler_is_no_change() {
    let (mut bytes, matcher) = marked("«______» «_forgotten_»", Form::Text);
    assert_eq!(in_place(&mut bytes, &matcher, Options::default()), Survey::default());
}

#[test]
fn parts_and_traces_count_once_wherever_the_windows_meet() {
    for shift in 0..40 {
        let padding = ".".repeat(CHUNK - 200 - chance::CONTEXT - shift);
        let text = |middle: &str| format!("{padding}?{middle}?{}", ".".repeat(1000));
        let template = text("«plum-Walrus»\n«-7y»\n«31x»");
        assert!(sweep(&template, Form::Text) == text("_forgotten_\n___\n___"));
        let (bytes, matcher) = marked(&template, Form::Text);
        let counted = count(&*bytes, &OutsideIds(&matcher)).unwrap();
        assert_eq!((counted.matches, counted.pieces, counted.traces), (1, 1, 2));
    }
}

#[test]
fn a_quote_at_the_end_of_the_words_stays_with_its_quoting() {
    for (words, before, after) in [
        ("Zq9x7LkW3mPa81R'", "values('", "''');"),
        ("Zq9x7LkW3mPa81R'", "A='", r#"'"'"''"#),
        ("\"Zq9x7LkW3mPa81R", "1,\"\"\"", "\",2"),
    ] {
        let (output, _) = run(words, &format!("{before}Zq9x7LkW3mPa81R{after}"), false);
        assert_eq!(output, format!("{before}_forgotten_____{after}"));
    }
}
