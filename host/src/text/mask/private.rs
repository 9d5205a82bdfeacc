//! Drops what stands in `<private>` tags.

const NAME: &str = "private";

enum Tag {
    Opening,
    Closing,
    Empty,
}

/// The text without its private parts, or `None` if it has no tag.
pub fn strip(text: &str) -> Option<String> {
    strip_following(text, &mut [])
}

/// The same, and moves `positions` in the text to where they are in the result.
pub fn strip_following(text: &str, positions: &mut [usize]) -> Option<String> {
    let mut pieces = text.split_inclusive('>');
    if !pieces.any(|piece| trailing_tag(piece).is_some()) {
        return None;
    }
    // Tags are looked for in the output, since dropping one can join the halves of another.
    let mut public = String::with_capacity(text.len());
    let mut open = Vec::new();
    for piece in text.split_inclusive('>') {
        public.push_str(piece);
        let Some((start, tag)) = trailing_tag(&public) else {
            continue;
        };
        match tag {
            Tag::Opening => {
                // Kept until it is closed, so that nothing joins across it.
                open.push(start);
            }
            Tag::Closing => drop_from(&mut public, open.pop().unwrap_or(start), positions),
            Tag::Empty => drop_from(&mut public, start, positions),
        }
    }
    if let Some(&unclosed) = open.iter().find(|&&start| !is_lookalike(&public, start)) {
        drop_from(&mut public, unclosed, positions);
    }
    Some(public)
}

fn drop_from(public: &mut String, start: usize, positions: &mut [usize]) {
    for at in positions.iter_mut().filter(|at| **at > start) {
        *at = start + at.saturating_sub(public.len());
    }
    public.truncate(start);
}

/// `PKey<Private>` and `<private key>` are code and a placeholder, unless something closes them.
fn is_lookalike(text: &str, start: usize) -> bool {
    let tag = text[start..].split('>').next().unwrap_or_default();
    let is_generic = tag == "<Private" && text[..start].ends_with(char::is_alphanumeric);
    is_generic || (tag[1..].split_whitespace().count() > 1 && !tag.contains('='))
}

fn trailing_tag(text: &str) -> Option<(usize, Tag)> {
    let text = text.strip_suffix('>')?;
    let start = memchr::memrchr2(b'<', b'>', text.as_bytes())?;
    let inside = text[start..].strip_prefix('<')?.trim_start();
    let (tag, inside) = match inside.strip_prefix('/') {
        Some(inside) => (Tag::Closing, inside.trim_start()),
        None => (Tag::Opening, inside),
    };
    let (name, rest) = inside.split_at_checked(NAME.len())?;
    if !name.eq_ignore_ascii_case(NAME) {
        return None;
    }
    let has_attributes =
        rest.starts_with(char::is_whitespace) && rest.trim_start().starts_with(char::is_alphabetic);
    match rest.trim() {
        "" => Some((start, tag)),
        "/" => Some((start, Tag::Empty)),
        _ => has_attributes.then_some((start, tag)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lookalikes_hide_nothing_unless_closed() {
        for text in ["a PKey<Private> here", "paste your <private key> here"] {
            assert_eq!(strip(text).as_deref(), Some(text));
        }
        assert_eq!(strip("van<Private>code</private> ok").as_deref(), Some("van ok"));
        assert_eq!(strip("PKey<Private> <private>code").as_deref(), Some("PKey<Private> "));
    }
}
