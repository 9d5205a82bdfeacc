//! The owner's own text in a prompt: what is not code, quoted, pasted, private or put in by a program.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::paste_tags::{Paste, pastes};
use super::pasted;
use super::sentences::{lines, sentences};
use crate::text::mask;

/// Stands in for each byte of what is not the owner's own. It is neither a letter nor a space.
const FOREIGN: u8 = 0x1A;
/// An editor puts open files and the selection in front of this heading, which ends in an agent's name.
const REQUEST_HEADING: &str = "## My request for ";
const QUOTATION_MARKS: [(char, char); 7] =
    [('"', '"'), ('“', '”'), ('„', '“'), ('«', '»'), ('「', '」'), ('\'', '\''), ('‘', '’')];

pub struct OwnText<'a> {
    /// The prompt without its private parts. Every range is in this text.
    pub text: Cow<'a, str>,
    /// The same with all that is foreign blotted out, so that no phrase is found there.
    pub own: String,
    /// Runs of `>` lines and passages in quotation marks, with the marks, in order.
    pub quotes: Vec<Range<usize>>,
    pub pastes: Vec<Paste>,
}

impl<'a> OwnText<'a> {
    pub fn of(prompt: &'a str) -> Self {
        Self::read(prompt, true)
    }

    /// Foreign is only what is marked as such, and not what looks like a program's output.
    pub fn by_marks(prompt: &'a str) -> Self {
        Self::read(prompt, false)
    }

    fn read(prompt: &'a str, guesses: bool) -> Self {
        let text = mask::without_private(prompt).map_or(Cow::Borrowed(prompt), Cow::Owned);
        // Pastes go first, so that a stray fence or quotation mark in one reaches nothing outside it.
        let pastes = pastes(&text);
        let typed = blot(&text, pastes.iter().map(|paste| &paste.whole));
        let (mut foreign, mut quotes) = blocks(&typed, guesses);
        if let Some(at) = typed.find(REQUEST_HEADING).filter(|_| text.starts_with("# ")) {
            foreign.push(0..at);
        }
        let outside_blocks = blot(&typed, foreign.iter().chain(&quotes));
        let (foreign, inline_quotes) = spans(&outside_blocks);
        let own = blot(&outside_blocks, foreign.iter().chain(&inline_quotes));
        quotes.extend(inline_quotes);
        quotes.sort_unstable_by_key(|quote| quote.start);
        Self { text, own, quotes, pastes }
    }

    /// A quotation or a piece of code ends no sentence, whatever it holds.
    pub fn sentences(&self) -> Vec<Range<usize>> {
        sentences(&self.own)
    }

    /// What one of [`Self::quotes`] says, without its marks.
    pub fn quoted(&self, quote: &Range<usize>) -> String {
        let text = self.text[quote.clone()].trim();
        if text.starts_with('>') {
            let lines: Vec<_> = text.lines().map(|l| l.trim_start_matches(['>', ' '])).collect();
            return lines.join("\n").trim().to_owned();
        }
        let mut inside = text.chars();
        inside.next();
        inside.next_back();
        inside.as_str().trim().to_owned()
    }
}

fn blot<'r>(text: &str, ranges: impl Iterator<Item = &'r Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    ranges.for_each(|range| bytes[range.clone()].fill(FOREIGN));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// What is foreign but no quotation, and the quotations.
type Parts = (Vec<Range<usize>>, Vec<Range<usize>>);

/// The parts that take whole lines.
fn blocks(text: &str, guesses: bool) -> Parts {
    let (mut foreign, mut quotes) = Parts::default();
    let (mut fence, mut in_output, mut previous) = (None::<&str>, false, "");
    let is_alone = pasted::is_all_directives(text);
    let mut lines = lines(text).peekable();
    while let Some(range) = lines.next() {
        let line = &text[range.clone()];
        let next = lines.peek().map_or("", |next| &text[next.clone()]);
        let is_indented = line.starts_with("  ") || line.trim_start_matches(' ').starts_with('\t');
        if let Some(opening) = fence {
            let closes = fence_of(line).is_some_and(|f| f == line.trim() && f.starts_with(opening));
            fence = fence.filter(|_| !closes);
            foreign.push(range);
        } else if line.trim().is_empty() {
            in_output = false;
        } else if let Some(opening) = fence_of(line) {
            (fence, in_output) = (Some(opening), false);
            foreign.push(range);
        } else if line.trim_start().starts_with('>') {
            in_output = false;
            match quotes.last_mut().filter(|quote| quote.end + 1 == range.start) {
                Some(quote) => quote.end = range.end,
                None => quotes.push(range),
            }
        } else {
            in_output |= pasted::begins_output(line);
            let is_setting = pasted::is_setting(previous, line, next);
            let looks_pasted = in_output || is_setting || pasted::is_reading(line, is_alone);
            if is_indented || (guesses && looks_pasted) {
                foreign.push(range);
            }
            in_output |= pasted::announces_output(line);
        }
        previous = line;
    }
    (foreign, quotes)
}

/// The backticks or tildes of a code fence, which may follow a list's bullet.
fn fence_of(line: &str) -> Option<&str> {
    let line = line.trim_start().trim_start_matches(['-', '*', ' ']);
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    Some(&line[..line.len() - rest.len()]).filter(|fence| fence.len() >= 3 && !rest.contains('`'))
}

/// The parts that can begin anywhere in a line.
fn spans(text: &str) -> Parts {
    let (mut foreign, mut quotes) = Parts::default();
    let mut closer = Closer::new(text);
    let mut from = 0;
    for (at, c) in text.char_indices() {
        if at < from {
            continue;
        }
        let (list, end) = match c {
            '`' => {
                from = text.len() - text[at..].trim_start_matches('`').len();
                (&mut foreign, closer.code(at..from))
            }
            '<' => (&mut foreign, closer.element(at)),
            _ => (&mut quotes, closer.quotation(at, c)),
        };
        if let Some(end) = end {
            list.push(at..end);
            from = end;
        }
    }
    (foreign, quotes)
}

/// Finds where a span ends. It recalls what has no end, which keeps a prompt full of stray marks linear.
struct Closer<'a> {
    text: &'a str,
    /// Where each element's last closing tag stands.
    last_tags: HashMap<&'a str, usize>,
    /// For a quotation mark, the offset up to which nothing closes it.
    unclosed: HashMap<char, usize>,
}

impl<'a> Closer<'a> {
    fn new(text: &'a str) -> Self {
        let tags = text.match_indices("</").map(|(at, _)| (tag_name(&text[at + 2..]), at));
        Self { text, last_tags: tags.collect(), unclosed: HashMap::new() }
    }

    /// A fence that was opened in the middle of a line runs to the end, like any other.
    fn code(&self, ticks: Range<usize>) -> Option<usize> {
        let closing = self.text[ticks.end..].find(&self.text[ticks.clone()]);
        let end = closing.map(|at| ticks.end + at + ticks.len());
        end.or((ticks.len() >= 3).then_some(self.text.len()))
    }

    /// Agents wrap what they add to a prompt in elements. They cut long output short, so efface's
    /// own run to the end if unclosed.
    fn element(&self, at: usize) -> Option<usize> {
        let name = Some(tag_name(&self.text[at + 1..])).filter(|name| !name.is_empty())?;
        let closing = format!("</{name}");
        match self.last_tags.get(name).filter(|last| **last > at) {
            Some(_) => self.text[at..].find(&closing).map(|end| at + end + closing.len()),
            None => name.starts_with("efface-").then_some(self.text.len()),
        }
    }

    /// A single mark may be an apostrophe, so it counts only at a word's edge and in one paragraph.
    fn quotation(&mut self, at: usize, opening: char) -> Option<usize> {
        let (_, closing) = QUOTATION_MARKS.into_iter().find(|marks| marks.0 == opening)?;
        let (text, start) = (self.text, at + opening.len_utf8());
        let is_in_word = opening.is_ascii() && text[..at].ends_with(char::is_alphanumeric);
        if is_in_word || self.unclosed.get(&opening).is_some_and(|until| at < *until) {
            return None;
        }
        let is_single = matches!(closing, '\'' | '’');
        let mut until = text.len();
        for (offset, mark) in text[start..].match_indices([closing, '\n']) {
            let end = start + offset + mark.len();
            if mark != "\n" && !(is_single && text[end..].starts_with(char::is_alphanumeric)) {
                return Some(end);
            }
            if is_single && mark == "\n" && text[end..].starts_with(['\r', '\n']) {
                until = end;
                break;
            }
        }
        self.unclosed.insert(opening, until);
        None
    }
}

fn tag_name(text: &str) -> &str {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    &text[..text.len() - text.trim_start_matches(is_part).len()]
}
