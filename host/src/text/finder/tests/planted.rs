//! Random words, planted by encoders that share no code with the finder.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use unicode_normalization::UnicodeNormalization;

use super::finder;
use crate::text::finder::{Form, Matcher};

const SEEDS: Range<u64> = 0..400;
const ALPHABETS: [&str; 5] = [
    "abcdefnrtuksxyzABK0123456789",
    "anu05c\"\"\\\\/\n\t %+&<",
    "\"\\\n/",
    "éÅñßσςжЖệ한a \"\\",
    "秘密鍵の🦦𐐀€\\\n",
];

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    fn toss(&mut self) -> bool {
        self.below(2) == 0
    }

    fn words(&mut self) -> String {
        let alphabet: Vec<char> = ALPHABETS[self.below(ALPHABETS.len())].chars().collect();
        let length = 5 + self.below(20);
        let words: String = (0..length).map(|_| alphabet[self.below(alphabet.len())]).collect();
        if words.trim().chars().count() < 4 { self.words() } else { words }
    }

    /// The same words in another letter case, composition and kind of line end.
    fn respell(&mut self, words: &str) -> String {
        let cased = words.chars().map(|c| match c.to_uppercase().collect::<Vec<_>>()[..] {
            [upper] if self.toss() => upper,
            _ => c,
        });
        let cased: String = cased.collect();
        let text: String = if self.toss() { cased.nfc().collect() } else { cased.nfd().collect() };
        if self.toss() { text.replace('\n', "\r\n") } else { text }
    }

    /// The inside of a JSON string. About one character in `rarely` is escaped without need.
    fn json(&mut self, text: &str, rarely: usize) -> String {
        let escape = |c: char| match c {
            _ if c != '\\' && self.below(rarely) == 0 => (c.encode_utf16(&mut [0; 2]).iter())
                .map(|n| if self.toss() { format!("\\u{n:04x}") } else { format!("\\u{n:04X}") })
                .collect(),
            '/' if self.toss() => r"\/".to_owned(),
            _ => {
                let quoted = serde_json::to_string(&c).unwrap();
                quoted[1..quoted.len() - 1].to_owned()
            }
        };
        text.chars().map(escape).collect()
    }

    fn percent(&mut self, text: &str) -> String {
        let escape = |c: char| match c {
            ' ' if self.toss() => "+".to_owned(),
            _ if c.is_alphanumeric() && self.toss() => c.to_string(),
            _ => (c.to_string().bytes())
                .map(|n| if self.toss() { format!("%{n:02x}") } else { format!("%{n:02X}") })
                .collect(),
        };
        text.chars().map(escape).collect()
    }
}

/// A text in three parts, so that the place of the middle one is known after any encoding.
struct Planted([String; 3]);

impl Planted {
    fn nest(self, dice: &mut Dice, depth: usize) -> Self {
        (0..depth).fold(self, |Self([before, words, after]), _| {
            let rarely = [1, 3, 20, usize::MAX][dice.below(4).max(depth.min(5) / 2)];
            Self([
                format!("{{\"~\":\"{}", dice.json(&before, usize::MAX)),
                dice.json(&words, rarely),
                format!("{}\"}}", dice.json(&after, usize::MAX)),
            ])
        })
    }

    fn range(&self) -> Range<usize> {
        self.0[0].len()..self.0[0].len() + self.0[1].len()
    }
}

fn unnest(text: String, depth: usize) -> String {
    (0..depth).fold(text, |text, _| {
        serde_json::from_str::<serde_json::Value>(&text).unwrap()["~"].as_str().unwrap().to_owned()
    })
}

fn ranges(words: &str, bytes: &[u8], form: Form) -> Vec<Range<usize>> {
    let matches = finder(&[words]).find(bytes).into_iter();
    matches.filter(|found| found.form == form).map(|found| found.range).collect()
}

#[test]
fn text_is_found_at_any_depth_and_overwriting_it_keeps_the_json() {
    for seed in SEEDS {
        let mut dice = Dice(seed);
        let words = dice.words();
        let mut written = dice.respell(&words);
        for _ in 0..dice.below(5).saturating_sub(2) {
            written = dice.percent(&written);
        }
        let [before, after] = [(); 2].map(|()| ["", "~", "€~", "~\"\n~"][dice.below(4)].to_owned());
        let depth = dice.below(9);
        let planted = Planted([before.clone(), written, after.clone()]).nest(&mut dice, depth);
        let (mut text, range) = (planted.0.concat(), planted.range());

        assert!(ranges(&words, text.as_bytes(), Form::Text).contains(&range), "seed {seed}");
        let filler = "x".repeat(range.len());
        text.replace_range(range, &filler);
        assert_eq!(unnest(text, depth), [before, filler, after].concat(), "seed {seed}");
    }
}

#[test]
fn ordinary_escaping_stays_within_the_longest_match() {
    for words in ["🦦🦦🦦🦦", r"\\\\", "a\n\n\nb"] {
        let mut text = words.replace('\n', "\r\n").replace('🦦', r"\ud83e\udda6");
        for _ in usize::from(words.contains('🦦'))..8 {
            text = Dice(0).json(&text, usize::MAX);
        }
        assert_eq!(super::found(words, &text), [&text]);
        assert!(text.len() <= finder(&[words]).longest());
    }
}

#[test]
fn utf16_is_found_in_either_order() {
    for seed in SEEDS {
        let mut dice = Dice(seed);
        let words = dice.words();
        let written = dice.respell(&words);
        let (form, unit): (_, fn(u16) -> [u8; 2]) = match dice.toss() {
            true => (Form::Utf16Le, u16::to_le_bytes),
            false => (Form::Utf16Be, u16::to_be_bytes),
        };
        let mut bytes = vec![0xff; dice.below(5)];
        let start = bytes.len();
        bytes.extend(written.encode_utf16().flat_map(unit));
        let range = start..bytes.len();
        bytes.extend(vec![0xff; dice.below(5)]);
        assert!(ranges(&words, &bytes, form).contains(&range), "seed {seed}");
    }
}

#[test]
fn base64_is_found_at_any_alignment_wrapped_and_nested() {
    for seed in SEEDS {
        let mut dice = Dice(seed);
        let words = dice.words();
        let [before, after] = [dice.below(70), dice.below(4)].map(|length| "~".repeat(length));
        let engine = if dice.toss() { STANDARD } else { URL_SAFE_NO_PAD };
        let digits = engine.encode([&before, &words, &after].map(String::as_str).concat());
        let carriers = before.len() * 8 / 6..((before.len() + words.len()) * 8).div_ceil(6);

        let (width, line_end) = ([64, 76][dice.below(2)], ["", "\n", "\r\n"][dice.below(3)]);
        let mut parts = [const { String::new() }; 3];
        for (at, digit) in digits.chars().enumerate() {
            if at % width == 0 {
                parts[usize::from(at > carriers.start) + usize::from(at >= carriers.end)] +=
                    line_end;
            }
            parts[usize::from(at >= carriers.start) + usize::from(at >= carriers.end)].push(digit);
        }
        for _ in 0..dice.below(4) {
            parts = parts.map(|part| dice.json(&part, usize::MAX));
        }
        let planted = Planted(parts);
        let found = ranges(&words, planted.0.concat().as_bytes(), Form::Base64);
        assert!(found.contains(&planted.range()), "seed {seed}");
    }
}
