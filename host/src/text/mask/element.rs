//! The text of an XML element: `<password>...</password>`.

use std::ops::Range;

use super::bytes::{head, is_url_safe, line_end, run, run_back, tail, unescaped};

const LONGEST_NAME: usize = 64;
const LONGEST_ATTRIBUTES: usize = 256;
const LONGEST_TEXT: usize = 1024;

/// The text of the element whose opening tag's name ends at `name_end`, if it closes on its line.
pub fn text_of(text: &[u8], name_end: usize) -> Option<Range<usize>> {
    let name_len = run_back(tail(&text[..name_end], LONGEST_NAME), |b| is_url_safe(b) || b == b':');
    let (before, name) = text[..name_end].split_at(name_end - name_len);
    // A property list has the name in one element and the value in the next.
    if before.ends_with(b"<key>") {
        let near = head(&text[name_end..], LONGEST_NAME);
        let tag = memchr::memchr_iter(b'<', near).nth(1)?;
        return near[tag..]
            .starts_with(b"<string>")
            .then(|| text_of(text, name_end + tag + "<string".len()))?;
    }
    if !before.ends_with(b"<") || !matches!(text.get(name_end), Some(b'>' | b' ')) {
        return None;
    }
    let attributes = run(head(&text[name_end..], LONGEST_ATTRIBUTES), |b| !b"<>".contains(&b));
    let mut start = name_end + attributes + 1;
    let mut rest = head(text[start - 1..].strip_prefix(b">")?, LONGEST_TEXT);
    let mut closing: &[u8] = b"<";
    if let Some(data) = rest.strip_prefix(b"<![CDATA[") {
        (start, rest, closing) = (start + rest.len() - data.len(), data, b"]]><");
    }
    let len = memchr::memmem::find(rest, closing)?;
    let tag = &rest[len + closing.len()..];
    let (_, slash) = unescaped(tag).filter(|&(b, _)| b == b'/')?;
    let is_one_line = (0..len).all(|at| line_end(&rest[at..len]).is_none());
    (tag[slash..].starts_with(name) && is_one_line).then_some(start..start + len)
}
