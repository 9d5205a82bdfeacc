//! The phrases that open and close a private window, and the one that asks to forget.

use std::borrow::Cow;
use std::ops::Range;

use super::after;
use super::own::OwnText;
use super::sentences::trimmed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phrase {
    Open,
    Close,
    Forget,
}

const PHRASES: [(&str, Phrase); 7] = [
    ("/forgetted", Phrase::Open),
    ("forgetted mode", Phrase::Open),
    ("off the record", Phrase::Open),
    ("don't remember this", Phrase::Open),
    ("don’t remember this", Phrase::Open),
    ("back on the record", Phrase::Close),
    ("forget this", Phrase::Forget),
];

/// A prompt that has phrases.
pub struct Phrases<'a> {
    text: Cow<'a, str>,
    /// Each with the punctuation that ends it.
    found: Vec<(Phrase, Range<usize>)>,
}

/// What a prompt's phrases do, given how many windows were open before it.
pub struct Passage {
    /// How many are open after it.
    pub depth: u32,
    pub opened: u32,
    pub closed: u32,
    /// The words outside every window.
    pub public: String,
}

impl<'a> Phrases<'a> {
    pub fn of(prompt: &'a str) -> Option<Self> {
        let lower = prompt.to_ascii_lowercase();
        if !PHRASES.iter().any(|(words, _)| lower.contains(words)) {
            return None;
        }
        let prompt = OwnText::of(prompt);
        let mut found = phrases_in(&prompt);
        // A paste may be anyone's words. It can open a window, which hides more, and nothing else.
        for paste in &prompt.pastes {
            let (start, pasted) =
                (paste.inside.start, OwnText::of(&prompt.text[paste.inside.clone()]));
            let opening =
                phrases_in(&pasted).into_iter().find(|(phrase, _)| *phrase == Phrase::Open);
            let is_aligned = |_: &_| pasted.text.len() == paste.inside.len();
            found.extend(
                opening
                    .filter(is_aligned)
                    .map(|(open, at)| (open, start + at.start..start + at.end)),
            );
        }
        found.sort_by_key(|(_, at)| at.start);
        (!found.is_empty()).then_some(Self { text: prompt.text, found })
    }

    pub fn opens(&self) -> bool {
        self.has(Phrase::Open)
    }

    pub fn closes(&self) -> bool {
        self.has(Phrase::Close)
    }

    pub fn begins_by_closing(&self) -> bool {
        matches!(&self.found[..], [(Phrase::Close, at), ..] if self.text[..at.start].trim().is_empty())
    }

    pub fn asks_to_forget(&self) -> bool {
        self.has(Phrase::Forget)
    }

    /// The prompt without its private parts.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The phrases that open or close, as they were typed.
    pub fn switches(&self) -> impl Iterator<Item = &str> {
        let switches = self.found.iter().filter(|(phrase, _)| *phrase != Phrase::Forget);
        switches.map(|(_, at)| self.text[at.clone()].trim_end_matches(|c: char| !c.is_alphabetic()))
    }

    /// Where the words inside a window stand in [`Self::text`], given how many were open before.
    pub fn hidden(&self, mut depth: u32) -> Vec<Range<usize>> {
        let (mut hidden, mut from) = (Vec::new(), 0);
        for (phrase, range) in self.found.iter().filter(|(phrase, _)| *phrase != Phrase::Forget) {
            hidden.extend((depth > 0).then_some(from..range.start));
            depth = depth.saturating_add_signed(if *phrase == Phrase::Open { 1 } else { -1 });
            from = range.end;
        }
        hidden.extend((depth > 0).then_some(from..self.text.len()));
        hidden
    }

    fn has(&self, wanted: Phrase) -> bool {
        self.found.iter().any(|(phrase, _)| *phrase == wanted)
    }

    pub fn pass(&self, mut depth: u32) -> Passage {
        let (mut opened, mut closed, mut parts, mut from) = (0, 0, Vec::new(), 0);
        for (phrase, range) in &self.found {
            match phrase {
                Phrase::Open => {
                    parts.extend((depth == 0).then(|| &self.text[from..range.start]));
                    (depth, opened) = (depth.saturating_add(1), opened + 1);
                }
                Phrase::Close if depth > 0 => {
                    (depth, closed, from) = (depth - 1, closed + 1, range.end)
                }
                Phrase::Close | Phrase::Forget => {}
            }
        }
        parts.extend((depth == 0).then(|| &self.text[from..]));
        let parts = parts.into_iter().map(super::trim).filter(|part| !part.is_empty());
        Passage { depth, opened, closed, public: parts.collect::<Vec<_>>().join("\n") }
    }
}

fn phrases_in(prompt: &OwnText<'_>) -> Vec<(Phrase, Range<usize>)> {
    let at = |sentence: Range<usize>| {
        let (phrase, rest) = opening(&prompt.own[sentence.clone()])?;
        Some((phrase, sentence.start..sentence.end - rest.len()))
    };
    // What is typed after a paste begins a sentence, even on the line of its closing tag.
    let after_paste = |sentence: &Range<usize>| {
        let before = prompt.pastes.partition_point(|paste| paste.whole.end < sentence.end);
        let start = prompt.pastes[..before].last()?.whole.end;
        (start > sentence.start).then(|| trimmed(&prompt.own, start..sentence.end))
    };
    let sentences = prompt.sentences().into_iter();
    sentences.flat_map(|s| [at(s.clone()), after_paste(&s).and_then(at)]).flatten().collect()
}

/// The phrase that is this sentence, or stands before its first colon or comma, and what follows.
fn opening(sentence: &str) -> Option<(Phrase, &str)> {
    let (phrase, rest) =
        PHRASES.iter().find_map(|(words, phrase)| Some((*phrase, after(sentence, words)?)))?;
    // A command's arguments follow a space.
    let arguments = Some(rest).filter(|rest| sentence.starts_with('/') && rest.starts_with(' '));
    let rest = rest.trim_start();
    // A question may hide words, but must not give any away.
    let is_end = |c| ".!…。！".contains(c) || c == '?' && phrase == Phrase::Open;
    let said =
        rest.strip_prefix([':', ',']).or(rest.chars().all(is_end).then_some("")).or(arguments)?;
    Some((phrase, said))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passed(prompt: &str, depth: u32) -> (u32, String) {
        let passage = Phrases::of(prompt).expect(prompt).pass(depth);
        (passage.depth, passage.public)
    }

    #[test]
    fn each_opening_phrase_counts_as_a_sentence_or_before_a_colon_or_comma() {
        let phrases = [
            "/forgetted",
            "forgetted mode",
            "OFF the record",
            "Don't remember this",
            "don’t remember this",
        ];
        for phrase in phrases {
            for ending in ["", ".", "!\r\nI quit.", ": I quit", ", I quit"] {
                let prompt = format!("Use tabs. {phrase}{ending}");
                assert_eq!(passed(&prompt, 0), (1, "Use tabs.".to_owned()), "{prompt}");
            }
        }
    }

    #[test]
    fn windows_nest_and_only_the_words_outside_them_are_public() {
        let both = "A. Off the record: b. Back on the record, c.";
        assert_eq!(passed(both, 0), (0, "A.\nc.".to_owned()));
        assert_eq!(passed(both, 1), (1, String::new()));
        assert_eq!(passed("B. Back on the record. C.", 1), (0, "C.".to_owned()));
        assert_eq!(passed("Back on the record. C.", 2), (1, String::new()));
        assert_eq!(passed("Back on the record.", 0), (0, "Back on the record.".to_owned()));
    }

    #[test]
    fn the_command_takes_arguments() {
        assert_eq!(passed("/forgetted my salary is low", 0), (1, String::new()));
    }

    #[test]
    fn forget_this_opens_nothing() {
        let phrases = Phrases::of("Forget this: my dog died").unwrap();
        assert!(phrases.asks_to_forget() && !phrases.opens());
    }

    #[test]
    fn lookalikes_code_and_quotes_do_nothing() {
        for prompt in [
            "don't forget this",
            "I don't remember this function",
            "Don't remember this function's name",
            "forget this approach",
            "put the id back on the record",
            "Back on the record?",
            "forgot my password",
            "forget about it",
            "/forgetful",
            "unforgettable",
            "`off the record`",
            "\"Off the record.\"",
            "He said \"Fine. Off the record, no.\"",
            "> off the record",
            "```\n/forgetted\n```",
        ] {
            assert!(Phrases::of(prompt).is_none(), "{prompt}");
        }
    }
}
