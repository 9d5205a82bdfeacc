//! Looking for a known secret in the ways in which it is commonly written.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::text::finder::unescape::unescaped;

/// The longest secret that is sure to be found with escapes in it.
const REACH: usize = 512;

/// As it is, composed and decomposed, as a form sends it, and as [`find_unescaped`] would see it.
pub(super) fn spellings(secret: &str) -> Vec<String> {
    let plain = String::from_utf8_lossy(&unescaped(secret.as_bytes(), 0).bytes).into_owned();
    let forms = [secret.nfc().collect(), secret.nfd().collect(), secret.replace(' ', "+"), plain];
    let mut all = Vec::from_iter(forms.into_iter().filter(|form| 2 * form.len() > secret.len()));
    all.push(secret.to_owned());
    all.sort();
    all.dedup();
    all
}

/// What `find` finds in the text, and around its escapes once those are taken off.
pub(super) fn find_unescaped(
    text: &[u8],
    find: impl Fn(&[u8]) -> Vec<Range<usize>>,
) -> Vec<Range<usize>> {
    let boundary = |at: usize| {
        (at.min(text.len())..text.len()).find(|&at| text[at] & 0xC0 != 0x80).unwrap_or(text.len())
    };
    let may_escape = |at: &usize| match (text[*at], text.get(at + 1)) {
        (b'%', Some(next)) => next.is_ascii_hexdigit(),
        (b'&', Some(next)) => b"#algqns".contains(next),
        (sign, _) => sign == b'\\',
    };
    let (mut found, mut covered) = (find(text), 0);
    for at in memchr::memchr3_iter(b'\\', b'%', b'&', text).filter(may_escape) {
        if at >= covered {
            covered = at + 4 * REACH;
            let start = boundary(at.saturating_sub(REACH));
            let plain = unescaped(&text[start..boundary(covered + REACH)], start);
            let source = |found: Range<usize>| {
                plain.sources[found.start].start..plain.sources[found.end - 1].end
            };
            found.extend(find(&plain.bytes).into_iter().map(source));
        }
    }
    found
}
