//! Telling what a generator made from what a person or a programmer wrote.

use super::bytes::{contains, has_digit, head, is_among, is_base64, is_url_safe, longest_run, run};
use crate::text::wordlike::is_wordlike;

/// A longer value is rare, unless it is made of stock words.
const LONGEST_ORDINARY: usize = 10;

/// The words that default and sample passwords are made of.
const STOCK_WORDS: &[&str] = &[
    "pass", "p@ss", "secret", "admin", "root", "test", "dev", "local", "example", "sample", "demo",
    "dummy", "fake", "default", "change", "user", "token", "key",
];

/// The words and numbers in a value: `getURL2` has `get`, `URL` and `2`.
fn segments(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    let goes_on = |a: &u8, b: &u8| {
        (a.is_ascii_digit() && b.is_ascii_digit())
            || (a.is_ascii_uppercase() && b.is_ascii_uppercase())
            || (a.is_ascii_lowercase() && b.is_ascii_lowercase())
    };
    let mut rest = value;
    std::iter::from_fn(move || {
        rest = &rest[run(rest, |b| !b.is_ascii_alphanumeric())..];
        let capital = usize::from(matches!(rest, [b'A'..=b'Z', b'a'..=b'z', ..]));
        let piece;
        (piece, rest) = rest.split_at(capital + rest[capital..].chunk_by(goes_on).next()?.len());
        Some(piece)
    })
}

/// How many segments there are, and their mean length in tenths. Random text has 15, and names 40.
fn segment_lengths(value: &[u8]) -> (usize, usize) {
    let (count, len) = segments(value).fold((0, 0), |(count, len), p| (count + 1, len + p.len()));
    (count, 10 * len / count.max(1))
}

/// Too scrambled to be code or a placeholder, whichever brackets and signs it happens to have.
pub fn is_scrambled(value: &[u8]) -> bool {
    let (count, mean) = segment_lengths(value);
    let has_both_cases =
        value.iter().any(u8::is_ascii_lowercase) && value.iter().any(u8::is_ascii_uppercase);
    let kinds = |signs: &[u8]| signs.iter().filter(|sign| value.contains(sign)).count();
    let rare = kinds(b"#%^~@`|;");
    let is_crossed = has_crossed_brackets(value);
    let word =
        run(value.get(1 + usize::from(value.starts_with(b"{"))..).unwrap_or_default(), |b| {
            b.is_ascii_lowercase()
        });
    let is_like_code = word >= 2 && rare == 0 && !is_crossed;
    if is_like_code && value.last().is_some_and(|b| b")]}>".contains(b)) {
        return false;
    }
    let common = if is_like_code { 0 } else { kinds(b"!?$*+=/\\<>{}[]()&',:") };
    let oddities = usize::from(has_both_cases)
        + usize::from(has_digit(value))
        + rare
        + common / 2
        + 2 * usize::from(is_crossed);
    value.len() >= 8
        && !value.array_windows().any(|&[before, b]| b == b' ' && before != b'\\')
        && (has_both_cases || rare > 0)
        && count >= 3
        && mean < 13 + 6 * oddities.min(4)
}

pub fn has_crossed_brackets(value: &[u8]) -> bool {
    let mut expected = Vec::new();
    value.iter().any(|&b| {
        expected.extend(b"([{".iter().position(|&opening| opening == b).map(|at| b")]}"[at]));
        b")]}".contains(&b) && expected.pop().is_some_and(|closing| closing != b)
    })
}

/// A generated key, which is a credential even under a name that only hints at one.
pub fn is_generated(value: &[u8]) -> bool {
    let in_key = |b| is_url_safe(b) || is_base64(b) || b".~%:!".contains(&b);
    let is_hex = longest_run(value, |b| b.is_ascii_hexdigit() || b == b'-') >= 16
        && value.iter().any(u8::is_ascii_alphabetic)
        && value.iter().filter(|b| b.is_ascii_digit()).count() >= 4;
    let (count, mean) = segment_lengths(value);
    let is_mixed = count >= 5 && mean < if has_digit(value) { 32 } else { 26 };
    let is_long = longest_run(value, |b| b.is_ascii_alphanumeric() || b"+/".contains(&b)) >= 10;
    value.len() >= 16 && value.iter().all(|&b| in_key(b)) && (is_hex || (is_mixed && is_long))
}

/// Lower-case words and short numbers, as in `color-primary-500`, `gbuffer2` or a date.
pub fn is_slug(value: &[u8]) -> bool {
    let is_figure = !value.iter().any(u8::is_ascii_alphabetic);
    is_figure
        || value.split(|b| b"-_.:/".contains(b)).all(|part| {
            let letters = run(part, |b| b.is_ascii_lowercase());
            part.len() - letters <= 4 && part[letters..].iter().all(u8::is_ascii_digit)
        })
}

/// Words of about four letters or more, as a name has them and random text seldom does.
pub fn is_name(name: &[u8]) -> bool {
    let (count, mean) = segment_lengths(name);
    is_among(name, &["id", "db", "uid", "ssl", "url", "key", "env", "len"])
        || (name.first().is_some_and(u8::is_ascii_alphabetic) && mean >= 28 && count * mean >= 40)
}

/// Whether an issuer seems to have made this value, and not as a sample.
pub fn looks_live(value: &str) -> bool {
    let value = value.as_bytes();
    let in_key = |b| is_url_safe(b) || is_base64(b) || b == b'.';
    value.split(|&b| !in_key(b)).any(is_generated)
        && !["example", "sample", "dummy", "_test_"].iter().any(|word| contains(value, word))
}

/// Whether innocent text is likely to have this value too, as with `postgres` and `admin123`.
pub fn is_ordinary(value: &str) -> bool {
    let value = value.as_bytes();
    let (numbers, words): (Vec<_>, Vec<_>) = segments(head(value, 64)).partition(|p| has_digit(p));
    let is_stock_number = |number: &&[u8]| {
        number.len() <= if words.is_empty() { 6 } else { 3 } || b"1234567890".starts_with(number)
    };
    let is_speakable = |word: &&[u8]| {
        word.len() <= 3 || str::from_utf8(word).is_ok_and(|word| is_wordlike(word, word.len() > 8))
    };
    let is_stock = STOCK_WORDS.iter().any(|stock| {
        let is_word = |word: &&[u8]| word.eq_ignore_ascii_case(stock.as_bytes());
        contains(value, stock) && (stock.len() > 3 || value.len() <= LONGEST_ORDINARY)
            || words.iter().any(is_word)
    });
    let is_plain = value.iter().all(|&b| is_url_safe(b) || b". ".contains(&b));
    let most_words = if is_stock { 4 } else { 2 - numbers.len().min(1) };
    value.len() < 6
        || (value.len() <= if is_stock { 32 } else { LONGEST_ORDINARY }
            && (is_plain || (is_stock && value.len() <= LONGEST_ORDINARY))
            && words.len() <= most_words
            && numbers.len() <= 1
            && numbers.iter().all(is_stock_number)
            && words.iter().all(is_speakable))
}
