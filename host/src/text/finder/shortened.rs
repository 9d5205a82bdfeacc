//! The first words of a phrase, where a text was shortened between two of them.

use memchr::memmem;

use super::found::{Form, Match};
use super::words::Words;

const ELLIPSIS: &str = " …";
/// Less than this, or a single word, is as likely another sentence.
const FEWEST_BYTES: usize = 10;
/// No shortened line is longer.
const MOST_BYTES: usize = 400;

pub fn beginnings(all: &[Words], bytes: &[u8]) -> Vec<Match> {
    let mut found = Vec::new();
    for (which, words) in all.iter().enumerate() {
        if words.is_ordinary() || !words.expose().contains(char::is_whitespace) {
            continue;
        }
        let mut line = None;
        for end in memmem::find_iter(bytes, ELLIPSIS) {
            let line: &String = line.get_or_insert_with(|| {
                Vec::from_iter(words.expose().split_whitespace().take(MOST_BYTES)).join(" ")
            });
            let lengths = line.match_indices(' ').skip(1).map(|(at, _)| at);
            let longest = (lengths.take_while(|at| *at <= MOST_BYTES))
                .filter(|at| *at >= FEWEST_BYTES && ends_with_words(&bytes[..end], &line[..*at]))
                .last();
            let whole = longest.map(|length| Match::whole(end - length..end, Form::Text, which));
            found.extend(whole.map(|whole| Match { is_piece: true, ..whole }));
        }
    }
    found
}

fn ends_with_words(bytes: &[u8], words: &str) -> bool {
    let before = bytes.strip_suffix(words.as_bytes());
    before.is_some_and(|before| !before.last().is_some_and(u8::is_ascii_alphabetic))
}
