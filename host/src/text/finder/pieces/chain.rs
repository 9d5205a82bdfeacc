//! Follows the words through a text from run to run, across the noise between.

use std::ops::Range;

use super::outline::{Letter, Outline, Rarity};
use super::symbols::{Class, Symbol};

/// The most noise between two runs, and the most on one line when it may be chance.
const WIDEST_GAP: usize = 160;
const WIDEST_IN_LINE: usize = 8;
/// A shorter run beyond other text may be chance.
pub const SURE_RUN: usize = 4;
/// A random run of this length continues the words across any gap.
const LONG_RUN: usize = 8;

/// Characters of the words that stand together in the text.
#[derive(Clone, Copy)]
pub struct Run {
    pub text: usize,
    pub words: usize,
    pub length: usize,
}

impl Run {
    pub fn in_text(&self) -> Range<usize> {
        self.text..self.text + self.length
    }

    pub fn in_words(&self) -> Range<usize> {
        self.words..self.words + self.length
    }
}

/// The runs, in order, that the words continue in on either side of a place where the two agree.
/// None begins before `floor`.
pub fn chain(
    text: &[Symbol],
    outline: &Outline,
    floor: usize,
    at: usize,
    words: usize,
) -> Vec<Run> {
    let text = &text[floor..];
    let walk = |step| {
        let runs = Walk { text, letters: &outline.letters, step }.runs(at - floor, words);
        Vec::from_iter(runs.into_iter().map(|run| Run { text: run.text + floor, ..run }))
    };
    let (mut runs, ahead) = (walk(-1), walk(1));
    runs.reverse();
    // Both walks begin with the same character.
    if let (Some(last), Some(first)) = (runs.last_mut(), ahead.first()) {
        last.length += first.length - 1;
    }
    runs.extend(ahead.into_iter().skip(1));
    runs
}

/// A walk in one direction.
struct Walk<'a> {
    text: &'a [Symbol],
    letters: &'a [Letter],
    step: isize,
}

/// What the noise so far holds.
#[derive(Default)]
struct Gap {
    length: usize,
    /// A line end, markup, or the quotation mark that ends an entry of a list.
    has_break: bool,
    has_line_end: bool,
    has_letters: bool,
}

impl Walk<'_> {
    fn ahead(&self, at: usize, by: usize) -> usize {
        at.wrapping_add_signed(self.step * by as isize)
    }

    /// For how many characters the two agree, up to `most`.
    fn agreement(&self, at: usize, words: usize, most: usize) -> usize {
        let agrees = |&by: &usize| {
            let (symbol, letter) =
                (self.text.get(self.ahead(at, by)), self.letters.get(self.ahead(words, by)));
            symbol.zip(letter).is_some_and(|(symbol, letter)| symbol.value == letter.value)
                && (by == 0 || !self.needs_space(self.ahead(words, by)))
        };
        (0..most).take_while(agrees).count()
    }

    /// The letters on either side of the step to `words`.
    fn around(&self, words: usize) -> [&Letter; 2] {
        let later = if self.step > 0 { words } else { words + 1 };
        [&self.letters[later - 1], &self.letters[later]]
    }

    fn is_in_language(&self, words: usize) -> bool {
        self.around(words).iter().all(|letter| !letter.is_sign && letter.rarity != Rarity::Random)
    }

    /// `data base` is not in `database`, but a card's number is the same without its spaces.
    fn needs_space(&self, words: usize) -> bool {
        self.around(words)[1].is_spaced && self.is_in_language(words)
    }

    fn runs(&self, mut at: usize, mut words: usize) -> Vec<Run> {
        let mut runs = Vec::new();
        loop {
            let length = self.agreement(at, words, usize::MAX);
            let first = |at: usize| if self.step > 0 { at } else { at + 1 - length };
            runs.push(Run { text: first(at), words: first(words), length });
            words = self.ahead(words, length);
            match self.resumption(self.ahead(at, length), words) {
                Some(next) => at = next,
                None => return runs,
            }
        }
    }

    /// Where the words go on after the noise that begins at `from`: at the longest run, or the nearest.
    fn resumption(&self, from: usize, words: usize) -> Option<usize> {
        self.letters.get(words)?;
        if self.text.get(from)?.class == Class::Letter {
            return None;
        }
        let (mut gap, mut best, mut longest) = (Gap::default(), None, 0);
        for at in (0..WIDEST_GAP).map(|by| self.ahead(from, by)) {
            let Some(symbol) = self.text.get(at) else { break };
            let before = self.text.get(at.wrapping_add_signed(-self.step)).map(|s| s.class);
            let begins = before != Some(Class::Letter);
            if at != from && begins {
                let length = self.agreement(at, words, LONG_RUN);
                if length > longest && self.may_resume(&gap, at, words, length) {
                    (best, longest) = (Some(at), length);
                }
            }
            // The nearest word is the only one that can follow a space in ordinary language.
            let is_next_word =
                symbol.class == Class::Letter && !gap.has_letters && best == Some(at);
            if longest == LONG_RUN || is_next_word && !gap.has_line_end {
                break;
            }
            gap.add(symbol);
        }
        best
    }

    fn may_resume(&self, gap: &Gap, at: usize, words: usize, length: usize) -> bool {
        // Where the text before it agrees as well, this run belongs to another copy.
        let behind = Self { step: -self.step, ..*self };
        if gap.has_letters && behind.agreement(at, words, 3) == 3 {
            return false;
        }
        let is_random = |by| self.letters[self.ahead(words, by)].rarity == Rarity::Random;
        if length == LONG_RUN && (0..length).all(is_random) {
            return true;
        }
        let is_last = self.letters.get(self.ahead(words, length)).is_none();
        let after = self.text.get(self.ahead(at, length));
        let stands_alone = after.is_none_or(|symbol| symbol.class != Class::Letter);
        if self.text[at].class == Class::Markup && length < SURE_RUN.min(2 + usize::from(!is_last))
        {
            false
        } else if gap.has_letters {
            gap.has_line_end && (length >= SURE_RUN || stands_alone && (is_last || length > 1))
        } else if gap.length > WIDEST_IN_LINE && !gap.has_break {
            false
        } else if self.is_in_language(words) {
            gap.has_break || self.around(words)[1].is_spaced
        } else {
            true
        }
    }
}

impl Gap {
    fn add(&mut self, symbol: &Symbol) {
        self.length += 1;
        self.has_line_end |= symbol.class == Class::LineEnd;
        self.has_letters |= symbol.class == Class::Letter;
        self.has_break |= matches!(symbol.class, Class::LineEnd | Class::Markup)
            || self.length >= 3 && matches!(symbol.value, '"' | '\'');
    }
}
