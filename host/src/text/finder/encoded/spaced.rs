//! Text that is shown one character at a time, as `od -c` and a printed list of characters show it.

use crate::text::finder::decoded::Decoded;

/// How far apart the characters stand: `a.b`, `a   b` or `"a","b"`, and `'a', 'b'`.
const STRIDES: [usize; 3] = [2, 4, 5];
/// A shorter row counts only as the last of several.
const FEWEST: usize = 8;
const WIDEST_MARGIN: usize = 24;

/// Each row on a line of its own.
pub fn read(source: &Decoded) -> Option<Decoded> {
    let (bytes, mut text) = (&source.bytes, Decoded::default());
    // Where the last row ended, and what stood between its characters.
    let (mut at, mut last): (usize, Option<(usize, &[u8])>) = (0, None);
    while at < bytes.len() {
        let row = |stride: usize| {
            let between = bytes.get(at + 1..at + stride)?;
            let is_regular = |&&next: &&usize| bytes[next + 1 - stride..next] == *between;
            let further: Vec<usize> = (at + stride..bytes.len())
                .step_by(stride)
                .take_while(|next| is_regular(&next))
                .collect();
            let goes_on =
                last.is_some_and(|(end, same)| same == between && at <= end + WIDEST_MARGIN);
            let is_row = further.len() + 1 >= if goes_on { 2 } else { FEWEST };
            is_row.then_some((between, further))
        };
        let begins = bytes[at].is_ascii_graphic()
            && !bytes[..at].last().is_some_and(u8::is_ascii_alphanumeric);
        let is_between = |stride: &usize| {
            bytes.get(at + 1..at + stride).is_some_and(|between| {
                between.iter().all(|byte| b" .,-'\"\n".contains(byte))
                    && !between.contains(&bytes[at])
            })
        };
        match STRIDES.into_iter().filter(|_| begins).filter(is_between).find_map(row) {
            Some((between, further)) => {
                for &place in [at].iter().chain(&further) {
                    text.push(bytes[place], source.sources[place].clone());
                    at = place + 1;
                }
                text.push(b'\n', 0..0);
                last = Some((at, between));
            }
            None => at += 1,
        }
    }
    last.map(|_| text)
}
