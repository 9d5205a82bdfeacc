//! Judges one part of a match by where it stands.

use std::ops::Range;
use std::rc::Rc;

use super::chance::{CONTEXT, Surroundings, is_generated, is_image};
use super::filler::{Alphabet, Draft};
use super::lexer::{Lexer, Spot};
use super::parts::{Part, Whole, trimmed};
use crate::erase::obstacle::Obstacle;
use crate::text::directive::outside_markup;
use crate::text::finder::{Form, Matcher};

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
    pub whole: Rc<Whole>,
    pub verdict: Verdict,
    /// The level of JSON that the verdict rests on. It falls if that turns out not to be JSON.
    pub level: usize,
    /// `None` if every filler would spell the words again.
    pub filler: Option<Vec<u8>>,
    pub in_thinking: bool,
}

/// `lexer` stands at the start of the part, in `bytes`, which begin at `base` in the stream.
pub fn judge(
    Part { range, whole }: Part,
    bytes: &[u8],
    base: u64,
    lexer: &Lexer,
    matcher: &dyn Matcher,
    draft: &mut Draft,
) -> Hit {
    let found = (range.start - base) as usize..(range.end - base) as usize;
    let walk = Walk { bytes, base, lexer, from: found.start };
    let mut alphabet = Alphabet::from(whole.form);
    let found = if whole.is_piece { walk.within_string(found) } else { found };
    // Only a short match can owe itself to an escape, and only a whole one can be found again.
    let doubt = (whole.could_be_chance && !whole.is_piece).then_some(matcher);
    let (range, split) = match walk.whole_escapes(found.clone(), doubt) {
        Ok(range) => (range, None),
        Err(level) => (found, Some(level)),
    };
    let lexer = &walk.to(range.start);
    let around =
        Surroundings { bytes, range: range.clone(), could_be_chance: whole.could_be_chance };
    let (mut verdict, level) = match split {
        _ if whole.form == Form::Packed => (Verdict::Obstacle(Obstacle::InPackedData), 0),
        Some(level) => (Verdict::Chance, level),
        None => by_place(lexer, &walk.to(range.end), &around, &mut alphabet),
    };
    if whole.form == Form::Text && around.is_in_base64(lexer.key(), lexer.head()) {
        alphabet = Alphabet::Base64;
    }
    alphabet = match (alphabet, lexer.spot()) {
        (Alphabet::Text, Spot::Value(_)) => Alphabet::Quoted,
        (Alphabet::Text, _) if around.is_in_bare_number() => Alphabet::Digits,
        _ => alphabet,
    };
    let parts = match alphabet {
        Alphabet::Quoted => outside_markup(bytes, range.clone()),
        _ => vec![range.clone()],
    };
    if parts.is_empty() && verdict == Verdict::Overwrite {
        verdict = Verdict::Obstacle(Obstacle::InPrivacyPhrase);
    }
    Hit {
        range: base + range.start as u64..base + range.end as u64,
        whole,
        verdict,
        level,
        filler: draft.fill(bytes, range, &parts, alphabet),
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

    /// A piece can run on into the punctuation around its string, if the words have the same there.
    fn within_string(&self, range: Range<usize>) -> Range<usize> {
        let is_one_string = |range: &Range<usize>| {
            let spot = self.to(range.start).spot();
            matches!(spot, Spot::Value(_)) && spot == self.to(range.end).spot()
        };
        let inner = trimmed(self.bytes, range.clone(), b"\"{}[],: ");
        let is_better = inner != range && !inner.is_empty() && !is_one_string(&range);
        if is_better && is_one_string(&inner) { inner } else { range }
    }

    /// The part over whole escapes, or else the level at which it splits one. The finder does not
    /// know how deep it is, so at either end it may take too many backslashes or too few. With
    /// `doubt`, what is left must still match.
    fn whole_escapes(
        &self,
        range: Range<usize>,
        doubt: Option<&dyn Matcher>,
    ) -> Result<Range<usize>, usize> {
        let (first, last) = (self.escape_around(range.start), self.escape_around(range.end));
        let Some(level) = first.iter().chain(&last).map(|(level, _)| *level).min() else {
            return Ok(range);
        };
        let is_backslashes = |part: &[u8]| part.iter().all(|&byte| byte == b'\\');
        let start = first.map_or(range.start, |(level, escape)| {
            let (name, lead) = self.bytes[escape.clone()].split_last().unwrap_or((&0, &[]));
            let stands_for_itself = b"\"\\/".contains(name) && is_backslashes(lead);
            let keeps_backslash = self.bytes[range.start] == b'\\';
            // Pasted JSON is often badly escaped, as in `"CORP\tom"`, and its reader sees the words.
            let is_misread = level > 0 && doubt.is_none();
            if stands_for_itself || keeps_backslash || is_misread {
                escape.start
            } else {
                escape.end
            }
        });
        let end = last.map_or(range.end, |(_, escape)| {
            if is_backslashes(&self.bytes[escape.clone()]) { escape.end } else { escape.start }
        });
        let still_matches = start < end
            && doubt.is_none_or(|matcher| !matcher.find(&self.bytes[start..end]).is_empty());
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
    if is_data && around.could_be_chance || around.is_chance_in_id() {
        return Verdict::Chance;
    }
    if level > 0 || lexer.path().any(|key| TOOL_DATA.contains(&key)) {
        return Verdict::Overwrite;
    }
    match around.structural_value(lexer.key()) {
        None => Verdict::Overwrite,
        Some(_) if around.is_vocabulary() => Verdict::Chance,
        Some(value) if around.could_be_chance && value != around.hit() && is_generated(value) => {
            Verdict::Chance
        }
        Some(_) => Verdict::Obstacle(Obstacle::InId),
    }
}
