//! Small questions about bytes that may be plain text or the inside of a JSON string.

/// JSON within JSON within JSON puts this many backslashes before a quote.
const DEEPEST_ESCAPE: usize = 7;

pub const LONGEST_GAP: usize = 32;

pub fn head(bytes: &[u8], most: usize) -> &[u8] {
    &bytes[..bytes.len().min(most)]
}

pub fn tail(bytes: &[u8], most: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(most)..]
}

/// How many bytes at the start pass the test.
pub fn run(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&b| test(b)).count()
}

/// How many bytes at the end pass the test.
pub fn run_back(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().rev().take_while(|&&b| test(b)).count()
}

pub fn longest_run(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.split(|&b| !test(b)).map(<[u8]>::len).max().unwrap_or(0)
}

pub fn is_identifier(b: u8) -> bool {
    b.is_ascii_alphanumeric() || b == b'_'
}

pub fn is_url_safe(b: u8) -> bool {
    is_identifier(b) || b == b'-'
}

pub fn is_base64(b: u8) -> bool {
    b.is_ascii_alphanumeric() || matches!(b, b'+' | b'/' | b'=')
}

pub fn is_quote(b: u8) -> bool {
    matches!(b, b'"' | b'\'' | b'`')
}

pub fn has_digit(bytes: &[u8]) -> bool {
    bytes.iter().any(u8::is_ascii_digit)
}

/// In any letter case.
pub fn starts_with(bytes: &[u8], word: &str) -> bool {
    head(bytes, word.len()).eq_ignore_ascii_case(word.as_bytes())
}

/// In any letter case.
pub fn ends_with(bytes: &[u8], word: &str) -> bool {
    tail(bytes, word.len()).eq_ignore_ascii_case(word.as_bytes())
}

/// In any letter case.
pub fn contains(bytes: &[u8], word: &str) -> bool {
    bytes.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}

/// The first byte behind any backslashes, and the length of both together.
pub fn unescaped(bytes: &[u8]) -> Option<(u8, usize)> {
    let backslashes = run(head(bytes, DEEPEST_ESCAPE), |b| b == b'\\');
    Some((*bytes.get(backslashes)?, backslashes + 1))
}

/// The length of a line end at the start, escaped or not.
pub fn line_end(bytes: &[u8]) -> Option<usize> {
    match unescaped(bytes)? {
        (b'\n' | b'\r', len) | (b'n' | b'r', len @ 2..) => Some(len),
        _ => None,
    }
}

/// The length of the spaces and tabs at the start.
pub fn blanks(bytes: &[u8]) -> usize {
    run(head(bytes, LONGEST_GAP), |b| b == b' ' || b == b'\t')
}

/// The length of a quote at the start, escaped or not.
pub fn quote(bytes: &[u8]) -> usize {
    unescaped(bytes).filter(|&(b, _)| is_quote(b)).map_or(0, |(_, len)| len)
}

/// In any letter case.
pub fn is_among(bytes: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| bytes.eq_ignore_ascii_case(word.as_bytes()))
}

/// The words that white space parts, from the last backwards, as far as a short line reaches.
pub fn words_back(before: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = tail(before, 160);
    std::iter::from_fn(move || {
        while let [start @ .., b'\\', b'n' | b'r' | b't'] | [start @ .., ..=b' ' | b'\\'] = rest {
            rest = start;
        }
        let len = run_back(rest, |b| b > b' ' && b != b'\\' && b != b'"');
        let (start, word) = rest.split_at(rest.len() - len);
        let escaped = usize::from(len > 0 && start.ends_with(b"\\"));
        rest = start;
        (len > 0).then(|| &word[escaped..])
    })
}

/// Whether a word can begin behind these bytes. An escape or a colour code ends in a letter or a
/// digit, yet is no part of the word.
pub fn ends_at_boundary(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => true,
        [code @ .., b'm'] => {
            let digits = run_back(tail(code, 16), |b| b.is_ascii_digit() || b == b';');
            digits > 0 && code[..code.len() - digits].ends_with(b"[")
        }
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}
