//! The cheap tests that say where a piece of the words may be, so that little is read closely.
//!
//! Escaping leaves runs of letters and digits alone. Short words give the sieve a few such runs, so
//! that each piece holds one. Long words would give too many, and are found by sampling instead.

use std::ops::Range;

use super::outline::{FEWEST, Letter, Outline, Rarity};
use crate::text::finder::anchor::{Anchor, rarity};
use crate::text::finder::sieve::Clue;

const ANCHOR: usize = 3;
/// Anchors this close together let a copy lose one to noise.
const CLOSE: usize = 9;
/// Longer words are sampled, unless they have so many signs that escaping leaves no long run.
const MOST_ANCHORED: usize = 40;
const MOST_ANCHORED_WITH_SIGNS: usize = 256;
/// A run that is worth a close look by its length alone, and one that is if noise ends it.
const PROMISING: [usize; 2] = [8, 5];
/// The same for ordinary language, which shares short runs with every text.
const PROMISING_IF_ORDINARY: [usize; 2] = [24, 12];
const WIDEST_WALK: usize = 64;
/// `[38;2;230;219;116m`
const LONGEST_ESCAPE: usize = 20;

fn is_escapable(letter: &Letter) -> bool {
    !letter.value.is_ascii() || letter.is_sign && !"-_.".contains(letter.value)
}

pub fn is_sampled(letters: &[Letter]) -> bool {
    let signs = letters.iter().filter(|letter| letter.is_sign && is_escapable(letter)).count();
    letters.len() > if 8 * signs > letters.len() { MOST_ANCHORED_WITH_SIGNS } else { MOST_ANCHORED }
}

pub fn clues(outline: &Outline) -> Vec<Clue> {
    let letters = &outline.letters;
    let mut anchors: Vec<Range<usize>> = Vec::new();
    let mut cover = |window: Range<usize>, fewest: usize| {
        if !anchors.iter().any(|anchor| window.start <= anchor.start && anchor.end <= window.end) {
            anchors.extend(best_anchor(letters, window).filter(|anchor| anchor.len() >= fewest));
        }
    };
    for (width, fewest) in
        [(CLOSE, ANCHOR), (FEWEST, 1)].into_iter().filter(|_| !is_sampled(letters))
    {
        for (at, window) in letters.windows(width).enumerate() {
            if window.iter().filter(|letter| letter.rarity == Rarity::Random).count() >= 2 {
                cover(at..at + width, fewest);
            }
        }
    }
    let (third, half) = (letters.len().div_ceil(3), letters.len() / 2);
    for start in (0..letters.len()).step_by(third.max(1)).filter(|_| !is_sampled(letters)) {
        cover(start..letters.len().min(start + third), ANCHOR);
    }
    outline.credentials.iter().for_each(|credential| cover(credential.clone(), 2));
    cover(0..half, 2);
    cover(half..letters.len(), 2);
    cover(0..letters.len(), 1);
    let clues = |anchor: Range<usize>| {
        let text: String = letters[anchor].iter().map(|letter| letter.value).collect();
        let anchor = Anchor::choose(&text);
        match text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            true => anchor.literals().into_iter().map(|text| Clue::Literal(text.into())).collect(),
            false => anchor
                .text_clues()
                .into_iter()
                .chain(text.chars().flat_map(numbered))
                .collect::<Vec<_>>(),
        }
    };
    anchors.into_iter().flat_map(clues).collect()
}

/// The escapes of a character beyond ASCII that the sieve does not know by itself.
fn numbered(character: char) -> impl Iterator<Item = Clue> {
    let cases = character.to_uppercase().chain([character]).filter(|case| !case.is_ascii());
    cases.flat_map(|case| {
        let (code, last) = (u32::from(case), case.to_string().bytes().last().unwrap_or_default());
        let entities = [format!("#{code};"), format!("#x{code:x};"), format!("#x{code:X};")];
        let others = [
            format!("{{{code:x}"),
            format!(r"\x{code:x}"),
            format!(r"\x{last:x}"),
            format!(r"\{last:o}"),
        ];
        entities.into_iter().chain(others).map(|escape| Clue::Literal(escape.into()))
    })
}

/// The rarest run of letters and digits, or else a sign.
fn best_anchor(letters: &[Letter], window: Range<usize>) -> Option<Range<usize>> {
    let run = |start: usize| {
        let rest = letters[start + 1..window.end].iter().take(ANCHOR - 1);
        let joins = |letter: &&Letter| {
            !letter.is_sign && !letter.is_spaced && letter.width == 1 && !letters[start].is_sign
        };
        start..start + 1 + rest.take_while(joins).count()
    };
    window.clone().map(run).max_by_key(|run| {
        let run = &letters[run.clone()];
        let is_own = run[0].rarity != Rarity::Shared;
        let is_plain = |letter: &Letter| letter.value.is_ascii_alphanumeric();
        let merit: u32 = run.iter().map(|letter| rarity(letter.value)).sum();
        (is_own, run.len(), run.iter().all(is_plain), !run[0].is_sign, merit)
    })
}

/// Which ASCII characters follow which in the words.
pub struct Pairs {
    followers: [u128; 128],
    edges: [u8; 2],
    promising: [usize; 2],
}

#[derive(PartialEq)]
enum Stop {
    /// The run is part of another word.
    Conflict,
    /// At an escape, a line end or markup, behind which the words may go on.
    Hidden,
    Apart,
}

impl Pairs {
    pub fn new(letters: &[Letter]) -> Self {
        let ascii = |letter: &Letter| u8::try_from(letter.value).ok().filter(u8::is_ascii);
        let mut followers = [0; 128];
        // A trace may have other signs, or none.
        let unsigned: Vec<Letter> =
            letters.iter().copied().filter(|letter| !letter.is_sign).collect();
        let pairs = letters.array_windows().chain(unsigned.array_windows());
        for (first, second) in pairs.filter_map(|[a, b]| ascii(a).zip(ascii(b))) {
            followers[usize::from(first)] |= 1 << second;
        }
        let edges = [letters.first(), letters.last()].map(|edge| edge.and_then(ascii).unwrap_or(0));
        let is_random = letters.iter().any(|letter| letter.rarity == Rarity::Random);
        let [long, ended] = if is_random { PROMISING } else { PROMISING_IF_ORDINARY };
        let ended =
            if letters.iter().any(is_escapable) { 1 } else { ended.min(2 * letters.len() / 7) };
        let long = long.min((2 * letters.len() / 3).max(PROMISING[0])).min(letters.len());
        Self { followers, edges, promising: [long, ended] }
    }

    /// Whether the words may have these characters side by side.
    pub fn may_follow(&self, first: char, second: char) -> bool {
        !(first.is_ascii() && second.is_ascii())
            || self.followers[first as usize] >> second as u32 & 1 == 1
    }

    /// Whether the anchor at `at` stands in a long run of the words, or in one that may be longer
    /// than it looks.
    pub fn is_promising(&self, bytes: &[u8], at: usize) -> bool {
        let first = bytes[at].to_ascii_lowercase();
        if !first.is_ascii_alphanumeric() {
            return true;
        }
        let follows = |a: u8, b: u8| (a | b) < 128 && self.followers[usize::from(a)] >> b & 1 == 1;
        let unescaped = |range: Range<usize>| {
            range.map(|at| if bytes[..=at].ends_with(br"\n") { b'\n' } else { bytes[at] })
        };
        let (ahead, right) =
            self.walk(first, unescaped(at + 1..bytes.len()), self.edges[1], follows);
        let (back, mut left) =
            self.walk(first, unescaped(0..at).rev(), self.edges[0], |a, b| follows(b, a));
        // An escape and a colour code end in letters.
        let before = &bytes[at.saturating_sub(back + LONGEST_ESCAPE)..at];
        if left == Stop::Conflict && before.iter().any(|byte| b"\\%[".contains(byte)) {
            left = Stop::Hidden;
        }
        let stops = [left, right];
        let is_hidden = stops.contains(&Stop::Hidden) && !stops.contains(&Stop::Conflict);
        1 + ahead + back >= self.promising[usize::from(is_hidden)]
    }

    fn walk(
        &self,
        mut last: u8,
        bytes: impl Iterator<Item = u8>,
        edge: u8,
        follows: impl Fn(u8, u8) -> bool,
    ) -> (usize, Stop) {
        let (mut count, mut stop) = (0, Stop::Conflict);
        for byte in bytes.take(WIDEST_WALK).map(|byte| byte.to_ascii_lowercase()) {
            if follows(last, byte) {
                (last, count, stop) = (byte, count + 1, Stop::Conflict);
            } else if byte.is_ascii_alphabetic() || byte.is_ascii_digit() && stop == Stop::Conflict
            {
                return (
                    count,
                    if stop == Stop::Conflict && last == edge { Stop::Apart } else { stop },
                );
            } else if stop == Stop::Conflict {
                stop = Stop::Apart;
            }
            if !(b' '..=b'~').contains(&byte) || b"\\%&;<>".contains(&byte) {
                stop = Stop::Hidden;
            }
        }
        (count, Stop::Hidden)
    }
}
