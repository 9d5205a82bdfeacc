//! The grammar of the `mem:` directives and of the phrases. It reads a prompt and acts on nothing.

#[cfg(test)]
mod fuzz;
mod gist;
mod markup;
mod opening;
mod own;
mod paste_tags;
mod pasted;
mod phrases;
mod sentences;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use gist::Gist;
pub use markup::outside_markup;
pub use opening::Verb;
use opening::{after, spoken, typed};
use own::OwnText;
pub use paste_tags::{PASTE_TAG, without_paste_tags};
pub use phrases::{Passage, Phrases};
use sentences::{lines, trimmed};
pub use sentences::{sentences, without};

/// It may hold words to forget, so it cannot be printed.
pub struct Directive {
    pub verb: Verb,
    /// Empty for a bare directive that has no quotation beside it.
    pub text: String,
    /// Set by the hook for one inside a private window, where nothing is saved.
    pub private: bool,
}

/// A prompt that has directives.
pub struct Directed {
    pub directives: Vec<Directive>,
    /// The prompt without them, and without the quotations that they designate.
    pub rest: String,
}

pub fn parse(prompt: &str) -> Option<Directed> {
    if !has_wake_word(prompt) {
        return None;
    }
    let prompt = OwnText::of(prompt);
    let (mut directives, mut taken) = (Vec::new(), Vec::<Range<usize>>::new());
    let mut sentences = prompt.sentences().into_iter().peekable();
    for line in lines(&prompt.own) {
        let in_line: Vec<_> =
            std::iter::from_fn(|| sentences.next_if(|s| s.start < line.end)).collect();
        let found = match Found::at(&prompt, line, typed) {
            Some(found) => vec![found],
            None => in_line.into_iter().filter_map(|s| Found::at(&prompt, s, spoken)).collect(),
        };
        for found in found {
            let (directive, range) =
                found.resolve(&prompt, taken.last().map_or(0, |last| last.end));
            directives.push(directive);
            taken.push(range);
        }
    }
    (!directives.is_empty()).then(|| Directed { directives, rest: without(&prompt.text, taken) })
}

/// Whether the owner typed the line `mem:allow`. It stands beside a pasted secret as a rule, so
/// looking like a part of the paste is no reason to pass it over.
pub fn allows(prompt: &str) -> bool {
    OwnText::by_marks(prompt).own.lines().any(|line| line.trim().eq_ignore_ascii_case("mem:allow"))
}

/// Trims a message, but leaves the indentation that keeps its first line from being a directive.
pub fn trim(text: &str) -> &str {
    let trimmed = text.trim();
    let is_code = || parse(text).is_none_or(|all| Some(all.rest) != parse(trimmed).map(|d| d.rest));
    match (typed(trimmed).is_some() || spoken(trimmed).is_some()) && is_code() {
        true => text.trim_end().trim_start_matches(['\r', '\n']),
        false => trimmed,
    }
}

/// The one scan that a prompt without a directive costs.
fn has_wake_word(prompt: &str) -> bool {
    let bytes = prompt.as_bytes();
    memchr::memchr3_iter(b':', b'g', b'G', bytes).any(|at| {
        let word = &bytes[at.saturating_sub(3)..=at];
        word.eq_ignore_ascii_case(b"mem:")
            || word.eq_ignore_ascii_case(b"ling") && matches!(bytes.get(at + 1), Some(b'o' | b'O'))
    })
}

/// Reads a directive's opening words, and gives its verb and what it says after them.
type Form = fn(&str) -> Option<(Verb, &str)>;

struct Found {
    verb: Verb,
    /// The directive's line or sentence.
    whole: Range<usize>,
    /// Empty if it is bare.
    said: Range<usize>,
}

impl Found {
    /// The directive that opens `range`. A quotation may stand in front of a bare one.
    fn at(prompt: &OwnText<'_>, range: Range<usize>, form: Form) -> Option<Self> {
        let mut whole = trimmed(&prompt.own, range);
        let leading = prompt.quotes.binary_search_by_key(&whole.start, |quote| quote.start).ok();
        if let Some(index) = leading {
            whole = trimmed(&prompt.own, prompt.quotes[index].end.min(whole.end)..whole.end);
        }
        let (verb, said) = form(&prompt.own[whole.clone()])?;
        let start = said.as_ptr().addr() - prompt.own.as_ptr().addr();
        let word = said.trim_end_matches(['.', '!', '?']);
        let is_bare = ["", "it", "that", "this"].iter().any(|w| w.eq_ignore_ascii_case(word));
        let said = start..if is_bare { start } else { start + said.len() };
        (is_bare || leading.is_none()).then_some(Self { verb, whole, said })
    }

    /// The directive, and all that it takes of the prompt. What lies before `free` is taken already.
    fn resolve(self, prompt: &OwnText<'_>, free: usize) -> (Directive, Range<usize>) {
        let Self { verb, mut whole, said } = self;
        let is_blank =
            |gap: Range<usize>| prompt.text.get(gap).is_some_and(|g| g.trim().is_empty());
        let (before, from_here) = prompt
            .quotes
            .split_at(prompt.quotes.partition_point(|quote| quote.start < whole.start));
        let quote = if said.is_empty() {
            let before = before.last().filter(|q| q.start >= free && is_blank(q.end..whole.start));
            before.or(from_here.first().filter(|q| is_blank(whole.end..q.start)))
        } else {
            from_here.first().filter(|quote| **quote == said)
        };
        if let Some(quote) = quote {
            whole = whole.start.min(quote.start)..whole.end.max(quote.end);
        }
        let text = quote.map_or_else(|| prompt.text[said].to_owned(), |quote| prompt.quoted(quote));
        (Directive { verb, text, private: false }, whole)
    }
}
