//! Cleaning a part of a text in the light of all of it.

use std::ops::Range;

use super::{Clean, MASK_OPENING, PASSES, private, replace, scan};

/// What is left of `part` once the whole text is clean. A key or a private passage that begins or
/// ends outside the part could not be recognised in the part alone.
pub fn clean_part(text: &str, mut part: Range<usize>) -> Clean<'static> {
    let mut text = text.to_owned();
    let mut masked = 0;
    for _ in 0..PASSES {
        let mut ends = [part.start, part.end];
        if let Some(public) = private::strip_following(&text, &mut ends) {
            (text, part) = (public, ends[0]..ends[1]);
        }
        let found = scan::with_known(text.as_bytes());
        if found.is_empty() || part.is_empty() {
            break;
        }
        // From the back, so that the positions in front stay true.
        for secret in found.iter().rev() {
            let Range { start, end } = secret.range;
            let mask_end = start + MASK_OPENING.len() + secret.shape.len() + "]".len();
            masked += usize::from(start < part.end && part.start < end);
            let moved = |at: usize, if_inside: usize| match at {
                _ if at <= start => at,
                _ if at < end => if_inside,
                _ => at - end + mask_end,
            };
            part = moved(part.start, start)..moved(part.end, mask_end);
        }
        text = replace(&text, &found);
    }
    Clean { text: text[part].to_owned().into(), masked }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn no_part_shows_more_than_the_whole(
            pieces in prop::collection::vec(prop::sample::select(vec![
                "<private>", "</private>", "<private/>", "<pri", "vate>", "é", "\n", "a > b",
                " https://me:w8Kq2zLp@example.com ",
            ]), 0..12),
            ends in any::<[prop::sample::Index; 2]>(),
        ) {
            let text = pieces.concat();
            let starts: Vec<usize> = (0..=text.len()).filter(|at| text.is_char_boundary(*at)).collect();
            let [a, b] = ends.map(|end| *end.get(&starts));
            let whole = crate::text::mask::clean(&text).text;
            prop_assert!(whole.contains(&*clean_part(&text, a.min(b)..a.max(b)).text));
            prop_assert_eq!(clean_part(&text, 0..text.len()).text, whole);
        }
    }
}
