//! Which words of a turn were cut. The store has only a marker for them, so they are found by laying
//! its text over the transcript's.

use std::ops::Range;

use crate::erase::edit::source::span;
use crate::model::CUT_MARKER;
use crate::text::filler::is_filler;
use crate::text::mask;

/// One line of what was cut.
#[derive(Clone)]
pub struct Piece {
    words: String,
    /// Which occurrence in the turn it is, and of how many.
    nth: usize,
    of: usize,
}

impl Piece {
    /// Its places among the texts of one copy. Where the copy has the words more or less often than
    /// the turn, there is no telling which were meant, and all go.
    pub fn places(&self, texts: &[&str]) -> Vec<(usize, Range<usize>)> {
        let in_text = |(index, text): (usize, &&str)| -> Vec<_> {
            starts(text, &self.words).map(|at| (index, at..at + self.words.len())).collect()
        };
        let mut places: Vec<_> = texts.iter().enumerate().flat_map(in_text).collect();
        if places.len() == self.of {
            places = vec![places.swap_remove(self.nth)];
        }
        places
    }

    pub fn words(&self) -> &str {
        &self.words
    }
}

/// Occurrences that overlap count too.
fn starts<'a>(text: &'a str, words: &'a str) -> impl Iterator<Item = usize> + 'a {
    let next = move |from: usize| Some(from + text.get(from..)?.find(words)?);
    std::iter::successors(next(0), move |&at| next(text.ceil_char_boundary(at + 1)))
}

/// `None` if `said` is not the text that `kept` was made from.
pub fn pieces(said: &str, kept: &str) -> Option<Vec<Piece>> {
    let public = mask::without_private(said);
    let said = public.as_deref().unwrap_or(said);
    Some(at(said, gaps(said, kept)?))
}

pub fn at(said: &str, gaps: Vec<Range<usize>>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for gap in gaps {
        for words in said[gap].lines().map(str::trim).filter(|words| !is_filler(words)) {
            let start = span(said, words).start;
            let nth = starts(said, words).take_while(|&at| at < start).count();
            pieces.push(Piece { words: words.to_owned(), nth, of: starts(said, words).count() });
        }
    }
    pieces
}

/// What each cut marker stands for, at its widest where the words between markers recur.
fn gaps(said: &str, kept: &str) -> Option<Vec<Range<usize>>> {
    let markers: Vec<Range<usize>> = mask::markers(kept).collect();
    let (head, tail) = (&kept[..markers.first()?.start], &kept[markers.last()?.end..]);
    let inner = said.strip_prefix(head)?.strip_suffix(tail)?;
    let between = || markers.windows(2).map(|pair| &kept[pair[0].end..pair[1].start]);
    let (mut earliest, mut latest) = (vec![0], vec![inner.len()]);
    for words in between() {
        let from = *earliest.last()?;
        earliest.push(from + inner[from..].find(words)? + words.len());
    }
    for words in between().rev() {
        latest.push(inner[..*latest.last()?].rfind(words)?);
    }
    let gaps = earliest.into_iter().zip(latest.into_iter().rev()).zip(&markers);
    let cut = gaps.filter(|(_, marker)| &kept[(*marker).clone()] == CUT_MARKER);
    Some(cut.map(|((start, end), _)| head.len() + start..head.len() + end).collect())
}
