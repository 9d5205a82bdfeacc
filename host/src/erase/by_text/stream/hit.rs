//! Judges one match by where it stands.

use std::ops::Range;

use super::chance::{CONTEXT, Surroundings, is_generated, is_image};
use super::filler::{Alphabet, Draft};
use super::lexer::{Lexer, Spot};
use crate::erase::obstacle::Obstacle;
use crate::text::directive::outside_markup;
use crate::text::finder::{Form, Match, Matcher};

/// Keys under which a transcript keeps what a tool was given or gave back.
const TOOL_DATA: &[&[u8]] =
    &[b"input", b"arguments", b"toolUseResult", b"structuredContent", b"env", b"headers"];

#[derive(PartialEq, Eq)]
pub enum Verdict {
    Overwrite,
    Chance,
    Obstacle(Obstacle),
}

pub struct Hit {
    pub range: Range<u64>,
    pub which: usize,
    pub verdict: Verdict,
    /// The level of JSON that the verdict rests on. It falls if that turns out not to be JSON.
    pub level: usize,
    /// `None` if every filler would spell the words again.
    pub filler: Option<Vec<u8>>,
    pub could_be_chance: bool,
    pub in_thinking: bool,
}

/// `lexer` stands at the start of `found`, in `bytes`, which begin at `base` in the stream.
pub fn judge(
    found: &Match,
    bytes: &[u8],
    base: u64,
    lexer: &Lexer,
    matcher: &dyn Matcher,
    draft: &mut Draft,
) -> Hit {
    let walk = Walk { bytes, base, lexer, from: found.range.start };
    let mut alphabet = Alphabet::from(found.form);
    let as_found = Surroundings { bytes, range: found.range.clone() };
    let (range, split) = match walk.whole_escapes(found.range.clone(), matcher) {
        Ok(range) => (range, None),
        // Pasted JSON is often badly escaped, as in `"CORP\tom"`, and its reader sees the words.
        Err(1..) if !as_found.could_be_chance() => (walk.with_escapes(found.range.clone()), None),
        Err(level) => (found.range.clone(), Some(level)),
    };
    let around = Surroundings { bytes, range: range.clone() };
    let (mut verdict, level) = match split {
        Some(level) => (Verdict::Chance, level),
        None => by_place(&walk.to(range.start), &walk.to(range.end), &around, &mut alphabet),
    };
    if found.form == Form::Text && around.is_in_base64(lexer.key(), lexer.head()) {
        alphabet = Alphabet::Base64;
    }
    let parts = match (alphabet, lexer.spot()) {
        (Alphabet::Text, Spot::Value(_)) => outside_markup(bytes, range.clone()),
        _ => vec![range.clone()],
    };
    if parts.is_empty() && verdict == Verdict::Overwrite {
        verdict = Verdict::Obstacle(Obstacle::InPrivacyPhrase);
    }
    Hit {
        range: base + range.start as u64..base + range.end as u64,
        which: found.which,
        verdict,
        level,
        filler: draft.fill(bytes, range, &parts, alphabet),
        could_be_chance: around.could_be_chance(),
        in_thinking: matches!(lexer.key(), b"thinking" | b"signature" | b"encrypted_content"),
    }
}

/// Looks ahead of a lexer without moving it, since the next match may overlap this one.
struct Walk<'a> {
    bytes: &'a [u8],
    base: u64,
    lexer: &'a Lexer,
    from: usize,
}

impl Walk<'_> {
    fn to(&self, at: usize) -> Lexer {
        let mut lexer = self.lexer.clone();
        let ahead = &self.bytes[self.from..at.max(self.from)];
        lexer.read(ahead, self.base + self.from as u64, &mut |_| {});
        lexer
    }

    /// The escape that `at` is in the middle of, and its level.
    fn escape_around(&self, at: usize) -> Option<(usize, Range<usize>)> {
        let mut lexer = self.to(at);
        let (level, start) = lexer.open_escape()?;
        let mut end = at;
        while lexer.open_escape().is_some() && end < self.bytes.len().min(at + CONTEXT) {
            lexer.read(&self.bytes[end..=end], self.base + end as u64, &mut |_| {});
            end += 1;
        }
        Some((level, start.saturating_sub(self.base) as usize..end))
    }

    /// The match and all of each escape that it splits.
    fn with_escapes(&self, range: Range<usize>) -> Range<usize> {
        let start = self.escape_around(range.start).map_or(range.start, |(_, escape)| escape.start);
        start..self.escape_around(range.end).map_or(range.end, |(_, escape)| escape.end)
    }

    /// The match over whole escapes, or else the level at which it splits one. The finder does not
    /// know how deep it is, so at either end it may take too many backslashes or too few.
    fn whole_escapes(
        &self,
        range: Range<usize>,
        matcher: &dyn Matcher,
    ) -> Result<Range<usize>, usize> {
        let (first, last) = (self.escape_around(range.start), self.escape_around(range.end));
        let Some(level) = first.iter().chain(&last).map(|(level, _)| *level).min() else {
            return Ok(range);
        };
        let is_backslashes = |part: &[u8]| part.iter().all(|&byte| byte == b'\\');
        let start = first.map_or(range.start, |(_, escape)| {
            let (name, lead) = self.bytes[escape.clone()].split_last().unwrap_or((&0, &[]));
            let stands_for_itself = b"\"\\/".contains(name) && is_backslashes(lead);
            let keeps_backslash = self.bytes[range.start] == b'\\';
            if stands_for_itself || keeps_backslash { escape.start } else { escape.end }
        });
        let end = last.map_or(range.end, |(_, escape)| {
            if is_backslashes(&self.bytes[escape.clone()]) { escape.end } else { escape.start }
        });
        let still_matches = start < end && !matcher.find(&self.bytes[start..end]).is_empty();
        if still_matches { Ok(start..end) } else { Err(level) }
    }
}

/// The verdict of the outermost level that has anything against overwriting.
fn by_place(
    start: &Lexer,
    end: &Lexer,
    around: &Surroundings,
    alphabet: &mut Alphabet,
) -> (Verdict, usize) {
    let mut is_parsed = true;
    for (level, (start, end)) in start.levels().zip(end.levels()).enumerate() {
        let is_number = end.spot() == Spot::Bare && around.hit().iter().all(u8::is_ascii_digit);
        let verdict = match start.spot() {
            Spot::Text if around.is_chance_in_id() => Verdict::Chance,
            Spot::Text => break,
            Spot::Value(_) if start.spot() == end.spot() => {
                in_value(start, level, around, *alphabet)
            }
            Spot::Key(_) if start.spot() == end.spot() && level > 0 => break,
            _ if level > 0 && is_number => {
                *alphabet = Alphabet::Digits;
                break;
            }
            // JSON that someone pasted or printed is only text, and may itself be the secret.
            _ if !is_parsed => break,
            _ if around.is_vocabulary() || around.is_in_tally(start.key()) => Verdict::Chance,
            Spot::Key(_) if start.spot() == end.spot() => Verdict::Obstacle(Obstacle::InKey),
            _ => Verdict::Obstacle(Obstacle::InStructure),
        };
        if verdict != Verdict::Overwrite {
            return (verdict, level);
        }
        is_parsed = start.key() == b"arguments";
    }
    (Verdict::Overwrite, 0)
}

fn in_value(lexer: &Lexer, level: usize, around: &Surroundings, alphabet: Alphabet) -> Verdict {
    let is_data = around.is_in_base64(lexer.key(), lexer.head())
        && (alphabet == Alphabet::Text || is_image(lexer.head()));
    if is_data && around.could_be_chance() || around.is_chance_in_id() {
        return Verdict::Chance;
    }
    if level > 0 || lexer.path().any(|key| TOOL_DATA.contains(&key)) {
        return Verdict::Overwrite;
    }
    match around.structural_value(lexer.key()) {
        None => Verdict::Overwrite,
        Some(_) if around.is_vocabulary() => Verdict::Chance,
        Some(value) if around.could_be_chance() && value != around.hit() && is_generated(value) => {
            Verdict::Chance
        }
        Some(_) => Verdict::Obstacle(Obstacle::InId),
    }
}
