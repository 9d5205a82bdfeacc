//! Reading one level of backslash escapes, and finding the way back to the written bytes. It is
//! lenient, since agents cut long output anywhere, and since a script's strings are not JSON's.

use std::ops::Range;

pub struct Unescaped {
    pub text: String,
    /// Where each escape ends, in the text and as it is written.
    escapes: Vec<(usize, usize)>,
}

impl Unescaped {
    pub fn of(written: &str) -> Self {
        let (mut text, mut escapes, mut at) = (String::new(), Vec::new(), 0);
        while let Some((meant, length)) = character(&written[at..]) {
            text.push(meant);
            at += length;
            escapes.extend((length != meant.len_utf8()).then_some((text.len(), at)));
        }
        Self { text, escapes }
    }

    /// It covers whole escapes, if `range` covers whole characters.
    pub fn written(&self, range: Range<usize>) -> Range<usize> {
        let written = |at: usize| {
            let before = &self.escapes[..self.escapes.partition_point(|&(end, _)| end <= at)];
            before.last().map_or(at, |(end, written_end)| written_end + at - end)
        };
        written(range.start)..written(range.end)
    }
}

/// The first character, and how many bytes spell it.
pub fn character(written: &str) -> Option<(char, usize)> {
    let mut characters = written.chars();
    let unit =
        |at: usize| u16::from_str_radix(written.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    Some(match (characters.next()?, characters.next()) {
        ('\\', Some('n')) => ('\n', 2),
        ('\\', Some('r')) => ('\r', 2),
        ('\\', Some('t')) => ('\t', 2),
        ('\\', Some(other)) => {
            match char::decode_utf16([0, 6].into_iter().map_while(unit)).next() {
                Some(Ok(meant)) => (meant, 6 * meant.len_utf16()),
                Some(Err(_)) => (char::REPLACEMENT_CHARACTER, 6),
                None => (other, 1 + other.len_utf8()),
            }
        }
        (plain, _) => (plain, plain.len_utf8()),
    })
}

/// The stretches between the unescaped `quote`s. Which of them are strings is not asked, so that a
/// stray quote spoils nothing.
pub fn between(text: &str, quote: u8) -> impl Iterator<Item = Range<usize>> {
    let is_bare = move |&at: &usize| {
        text.as_bytes()[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
    };
    let mut start = 0;
    let ends = memchr::memchr_iter(quote, text.as_bytes()).filter(is_bare).chain([text.len()]);
    ends.map(move |end| std::mem::replace(&mut start, end + 1)..end)
}

/// As JSON spells the words between its quotes.
pub fn escaped(words: &str) -> String {
    let quoted = serde_json::Value::from(words).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// The start of a text in both spellings, by which a database is known to hold it still.
pub fn traces(text: &str) -> [String; 2] {
    let start = &text[..text.floor_char_boundary(64)];
    [start.to_owned(), escaped(start)]
}

#[test]
fn a_range_leads_back_to_whole_escapes() {
    let written = r#"a\"\u00e9\ud83d\ude00\ud83dé\nz\"#;
    let read = Unescaped::of(written);
    assert_eq!(read.text, "a\"é😀\u{FFFD}é\nz\\");
    assert_eq!(&written[read.written(1..8)], r#"\"\u00e9\ud83d\ude00"#);
    assert_eq!(read.written(0..read.text.len()), 0..written.len());
}
