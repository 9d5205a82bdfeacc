//! Decides whether a chain of runs is a copy of the words, and which of its bytes are.

use std::cmp::Reverse;
use std::ops::Range;

use super::chain::{Run, SURE_RUN, chain};
use super::cues::Pairs;
use super::outline::{FEWEST, Outline, Rarity};
use super::symbols::{Class, Symbol};
use crate::text::finder::found::{Form, Match};

/// Shorter words may be spelt by chance across a line end.
const FEWEST_WITH_NOISE: usize = 8;
const FEWEST_ESCAPED: usize = 4;
const LONG_CHAIN: usize = 256;
/// What a cut can leave of an escape or a colour code: so many of any letters, or of an escape's own.
const CUT_ESCAPE: usize = 4;
const LONGEST_CUT_ESCAPE: usize = 8;

pub fn find(text: &[Symbol], outline: &Outline, pairs: &Pairs, which: usize) -> Vec<Match> {
    let (mut candidates, mut is_taken) = (Vec::new(), vec![false; text.len()]);
    // No chain walks back over a long one, or repetitive text would take quadratic time.
    let mut floor = 0;
    for (at, three) in text.array_windows::<3>().enumerate() {
        let three @ [a, b, c] = [0, 1, 2].map(|by| three[by].value);
        if !pairs.may_follow(a, b) || !pairs.may_follow(b, c) || is_taken[at..at + 3] == [true; 3] {
            continue;
        }
        let seeds = outline.seeds(three);
        let chains =
            seeds.iter().rev().map(|&words| chain(text, outline, floor.min(at), at, words));
        let Some(runs) = chains.max_by_key(|runs| (span(runs).len(), Reverse(runs.len()))) else {
            continue;
        };
        runs.iter().for_each(|run| is_taken[run.in_text()].fill(true));
        floor = if span(&runs).len() > LONG_CHAIN { at + 1 } else { floor };
        candidates.extend(Some(runs).filter(|runs| span(runs).len() >= FEWEST_ESCAPED));
    }
    // A run belongs to one copy, and the fullest has the first claim.
    candidates.sort_by_key(|runs| (Reverse(span(runs).len()), runs.len()));
    let (mut found, mut is_claimed) = (Vec::new(), vec![false; text.len()]);
    for runs in candidates {
        let free = runs.split(|run| is_claimed[run.text + run.length / 2]);
        let Some(runs) = free.max_by_key(|runs| span(runs).len()).filter(|runs| !runs.is_empty())
        else {
            continue;
        };
        let mut candidate = Candidate { text, outline, runs: runs.to_vec() };
        for parts in candidate.copies() {
            let piece = Match::of_parts(parts.into_iter(), Form::Text, which);
            found.extend(piece.map(|piece| Match { is_piece: true, ..piece }));
            candidate.runs.iter().for_each(|run| is_claimed[run.in_text()].fill(true));
        }
    }
    found
}

/// The part of the words that the runs have.
fn span(runs: &[Run]) -> Range<usize> {
    runs.first().zip(runs.last()).map_or(0..0, |(first, last)| first.words..last.in_words().end)
}

struct Candidate<'a> {
    text: &'a [Symbol],
    outline: &'a Outline,
    runs: Vec<Run>,
}

impl Candidate<'_> {
    /// The bytes of each copy.
    fn copies(&mut self) -> Vec<Vec<Range<usize>>> {
        self.drop_chance_runs();
        let (span, all) = (span(&self.runs), 0..self.outline.letters.len());
        let tolerance = self.outline.tolerance(span.clone());
        let is_too_noisy = |copy: &Self, run: usize| {
            !copy.is_joined(run) && !tolerance.admits(copy.gap(copy.runs[run - 1], copy.runs[run]))
        };
        if let Some(copies) = self.apart(is_too_noisy) {
            return copies;
        }
        let (first, last) = (self.runs[0].text, self.runs[self.runs.len() - 1].in_text().end - 1);
        if span == all {
            return Vec::from_iter(self.is_whole(first, last).then(|| self.bytes(all)));
        }
        let conflicts = [
            span.start > 0 && self.goes_on(first, -1, span.start),
            span.end < all.end && self.goes_on(last, 1, span.end - 1),
        ];
        if conflicts == [false; 2] {
            let was_cut = [(first, -1, span.start), (last, 1, span.end)].into_iter().all(
                |(at, step, words)| {
                    words == 0
                        || words == all.end
                        || self.outline.is_in_word(words)
                        || self.has_ellipsis(at, step)
                },
            );
            let is_copy = self.outline.gives_away(span.clone())
                || was_cut && self.outline.is_most(span.clone());
            return Vec::from_iter(is_copy.then(|| self.bytes(self.without_open_signs(span))));
        }
        // The other token may only be a neighbour.
        self.apart(Self::is_far).unwrap_or_else(|| self.whole_fields(span, conflicts == [true; 2]))
    }

    /// The copies in each part, if the chain breaks before any run.
    fn apart(&self, breaks: impl Fn(&Self, usize) -> bool) -> Option<Vec<Vec<Range<usize>>>> {
        let starts: Vec<usize> =
            (0..self.runs.len()).filter(|&at| at == 0 || breaks(self, at)).collect();
        let ends = starts[1..].iter().copied().chain([self.runs.len()]);
        let parts = starts.iter().zip(ends).map(|(&start, end)| self.runs[start..end].to_vec());
        (starts.len() > 1)
            .then(|| parts.flat_map(|runs| Candidate { runs, ..*self }.copies()).collect())
    }

    /// The password in a URL is a copy whatever follows it. So are the lines of a key, unless they are
    /// so few that they may be its public part, in a certificate or in another key.
    fn whole_fields(
        &self,
        span: Range<usize>,
        differs_at_both_ends: bool,
    ) -> Vec<Vec<Range<usize>>> {
        let Outline { letters, fields, credentials, .. } = self.outline;
        let is_much = 3 * span.len() >= letters.len() * if differs_at_both_ends { 2 } else { 1 };
        let fields = credentials.iter().chain(fields.iter().filter(|_| is_much));
        let inside = fields.filter(|field| span.start <= field.start && field.end <= span.end);
        inside
            .filter(|&field| self.outline.gives_away(field.clone()))
            .map(|field| self.bytes(field.clone()))
            .collect()
    }

    fn has_ellipsis(&self, at: usize, step: isize) -> bool {
        let beyond = (1..5).filter_map(|by| self.text.get(at.checked_add_signed(by * step)?));
        let beyond = String::from_iter(beyond.map(|symbol| symbol.value));
        beyond.contains('…') || beyond.contains("...")
    }

    /// What lies beyond the noise at either end may be other text that agrees by chance.
    fn drop_chance_runs(&mut self) {
        while let Some(cut) = (1..self.runs.len()).rfind(|&at| !self.is_joined(at))
            && self.is_chance(cut, cut..self.runs.len(), 0..cut)
        {
            self.runs.truncate(cut);
        }
        while let Some(cut) = (1..self.runs.len()).find(|&at| !self.is_joined(at))
            && self.is_chance(cut, 0..cut, cut..self.runs.len())
        {
            self.runs.drain(..cut);
        }
    }

    /// Whether the `outer` runs, which the noise before run `cut` parts from the `others`, are chance.
    fn is_chance(&self, cut: usize, outer: Range<usize>, others: Range<usize>) -> bool {
        let (letters, runs) = (&self.outline.letters, &self.runs[outer.clone()]);
        let (beyond, completes) = match outer.start {
            0 => (runs[0].text.wrapping_sub(1), span(runs).start == 0),
            _ => (runs[runs.len() - 1].in_text().end, span(runs).end == letters.len()),
        };
        let is_needed = !self.outline.gives_away(span(&self.runs[others]));
        let random = letters[span(runs)].iter().filter(|letter| letter.rarity == Rarity::Random);
        match self.gap(self.runs[cut - 1], self.runs[cut]) {
            gap if gap.iter().all(|symbol| symbol.class == Class::Markup) => false,
            _ if self.is_far(cut) && random.count() < SURE_RUN && !is_needed => true,
            _ => {
                span(runs).len() < SURE_RUN && (self.is_letter(beyond) || !completes && !is_needed)
            }
        }
    }

    /// Whether more than a line end and a line's number stands before this run.
    fn is_far(&self, run: usize) -> bool {
        let gap = self.gap(self.runs[run - 1], self.runs[run]);
        gap.iter().any(|symbol| symbol.class == Class::Letter && !symbol.value.is_numeric())
            || gap.iter().filter(|symbol| symbol.value == '\n').count() > 1
    }

    /// Whether only the words' own escapes or space stand before this run.
    fn is_joined(&self, run: usize) -> bool {
        let (earlier, later) = (self.runs[run - 1], self.runs[run]);
        self.is_escaping(earlier, later) || self.is_space(earlier, later)
    }

    fn is_letter(&self, at: usize) -> bool {
        self.text.get(at).is_some_and(|symbol| symbol.class == Class::Letter)
    }

    fn gap(&self, earlier: Run, later: Run) -> &[Symbol] {
        &self.text[earlier.in_text().end..later.text]
    }

    /// Whether the gap only escapes a sign of the words, as in `it''s`, `it'"'"'s` and `50%%`.
    fn is_escaping(&self, earlier: Run, later: Run) -> bool {
        let letters = &self.outline.letters[later.words - 1..=later.words];
        let is_quote = |sign: char| matches!(sign, '\'' | '"');
        let escapes = |value: char| {
            letters.iter().filter(|letter| letter.is_sign).any(|letter| {
                value == letter.value
                    || "^`".contains(value)
                    || is_quote(value) && is_quote(letter.value)
            })
        };
        self.gap(earlier, later).iter().all(|symbol| escapes(symbol.value))
    }

    /// Whether the gap is the space that the words have there.
    fn is_space(&self, earlier: Run, later: Run) -> bool {
        self.outline.letters[later.words].is_spaced
            && matches!(self.gap(earlier, later), [Symbol { value: ' ' | '+', .. }])
    }

    fn is_whole(&self, first: usize, last: usize) -> bool {
        let letters = &self.outline.letters;
        let stands_alone = !self.is_letter(first.wrapping_sub(1)) && !self.is_letter(last + 1);
        let has_noise = !(1..self.runs.len()).all(|run| self.is_joined(run));
        let fewest = if has_noise { FEWEST_WITH_NOISE } else { FEWEST_ESCAPED };
        let is_rare = letters.len() >= FEWEST && self.outline.is_most(0..letters.len());
        // Their own escapes leave them as telling inside a longer word as they are bare: `-pSecret\!`.
        let needs_escapes = self.runs.len() > 1
            || letters.iter().any(|letter| letter.is_sign || !letter.value.is_ascii());
        letters.len() >= fewest && (stands_alone || is_rare || needs_escapes && !has_noise)
    }

    /// Whether the text goes on from `at` as another token, where the words go on from `words`.
    fn goes_on(&self, at: usize, step: isize, words: usize) -> bool {
        let letters = &self.outline.letters;
        let beyond = (1..).map_while(|by| self.text.get(at.checked_add_signed(by * step)?));
        let mut beyond = beyond.filter(|symbol| symbol.class != Class::Markup);
        let agrees = |by: isize| {
            let (symbol, letter) =
                (at.wrapping_add_signed(by * step), words.wrapping_add_signed(by * step));
            self.text.get(symbol).zip(letters.get(letter)).is_some_and(|(a, b)| a.value == b.value)
        };
        // One character was changed.
        if self.is_letter(at.wrapping_add_signed(step)) && (2..5).all(agrees) {
            return true;
        }
        let missing = if step > 0 { letters.len() - 1 - words } else { words };
        if self.is_cut(at, step, missing) {
            return false;
        }
        let (Some(next), after) = (beyond.next(), beyond.next()) else { return false };
        let has = |signs: &str| {
            letters.iter().any(|l| signs.contains(l.value) && l.rarity != Rarity::Shared)
        };
        let joins = after.is_some_and(|after| after.class == Class::Letter);
        match next.value {
            // A sign at the edge may be the text's own, and agree with the words by chance.
            _ if next.class == Class::Letter => !"\"'`,;:=<>()[]{}|".contains(letters[words].value),
            '-' | '_' | '.' => joins,
            '+' | '/' => joins && has("+/"),
            // Where a password has signs like these, its successor may differ from it in one.
            '!' | '#' | '$' | '%' | '&' | '?' | '@' | '^' | '~' | '=' => {
                step > 0 && has("!#$%&*@^~")
            }
            _ => false,
        }
    }

    /// Whether the token ends well before the words would, so that its rest is what a cut left of an
    /// escape.
    fn is_cut(&self, at: usize, step: isize, missing: usize) -> bool {
        let beyond = (1..=LONGEST_CUT_ESCAPE as isize + 1)
            .map(|by| self.text.get(at.checked_add_signed(by * step)?));
        let beyond = beyond.map(|symbol| symbol.map_or(' ', |symbol| symbol.value));
        let is_end = |value: char| !value.is_alphanumeric() && !"%&#{}".contains(value);
        let Some((rest, end)) = beyond.clone().enumerate().find(|it| is_end(it.1)) else {
            return false;
        };
        let mut syntax = beyond.take(rest).filter(|it| !it.is_ascii_hexdigit()).peekable();
        let is_escape = syntax.peek().is_some() && syntax.all(|it| "u{}".contains(it));
        (rest <= CUT_ESCAPE || is_escape)
            && missing > 2 * rest.max(CUT_ESCAPE)
            && (end.is_whitespace() || "\"'….".contains(end))
    }

    /// Where a piece breaks off, a sign may be the syntax around it.
    fn without_open_signs(&self, mut span: Range<usize>) -> Range<usize> {
        let letters = &self.outline.letters;
        let is_syntax = |at: usize| "\"'`,;:=<>()[]{}|.".contains(letters[at].value);
        while span.start > 0 && !span.is_empty() && is_syntax(span.start) {
            span.start += 1;
        }
        while span.end < letters.len() && !span.is_empty() && is_syntax(span.end - 1) {
            span.end -= 1;
        }
        span
    }

    /// Where a part of the words stands, with the gaps that are only its escapes and spaces.
    fn bytes(&self, part: Range<usize>) -> Vec<Range<usize>> {
        let mut bytes: Vec<Range<usize>> = Vec::new();
        let first = self.runs.partition_point(|run| run.in_words().end <= part.start);
        let runs = self.runs.iter().enumerate().skip(first);
        for (number, &run) in runs.take_while(|(_, run)| run.words < part.end) {
            let source = |words: usize| &self.text[run.text + words - run.words].source;
            let start = source(run.words.max(part.start)).start;
            let end = source(run.in_words().end.min(part.end) - 1).end;
            match bytes.last_mut().filter(|_| self.is_joined(number)) {
                Some(last) => last.end = end,
                None => bytes.push(start..end),
            }
        }
        bytes
    }
}
