//! Finding the keywords of all shapes, by the three bytes that each ends in.
//!
//! Aho-Corasick finds the same, but building its automaton takes a tenth of a hook's time.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use super::shapes::{SHAPES, Shape};

type Ending = [u8; 2];
type Hit = (&'static Shape, &'static str, Range<usize>);

struct Table {
    /// By ending, and the longest first.
    rows: Vec<(Ending, &'static Shape, &'static str)>,
    /// For each [`class`] of the last two bytes, a bit for each class that stands before them.
    endings: Vec<u64>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table { rows: Vec::new(), endings: vec![0; 64 * 64] };
    for shape in SHAPES {
        for &keyword in shape.keywords {
            let pair = *keyword.as_bytes().last_chunk().expect("a keyword has two bytes or more");
            let third = keyword.bytes().nth_back(2);
            table.endings[slot(pair)] |= third.map_or(u64::MAX, |byte| 1 << class(byte));
            table.rows.push((lower(pair), shape, keyword));
        }
    }
    table.rows.sort_by_key(|(ending, _, keyword)| (*ending, Reverse(keyword.len())));
    table
});

/// One of 64, and the same for both cases of a letter.
fn class(byte: u8) -> usize {
    usize::from(byte & 0x1F | (byte & 0x40) >> 1)
}

fn slot(pair: Ending) -> usize {
    class(pair[0]) << 6 | class(pair[1])
}

fn lower(pair: Ending) -> Ending {
    pair.map(|byte| byte.to_ascii_lowercase())
}

/// Every occurrence in any letter case, overlapping ones too, in the order in which they end.
pub fn find(text: &[u8]) -> impl Iterator<Item = Hit> {
    let Table { rows, endings } = &*TABLE;
    let may_end = |&[a, b, c]: &[u8; 3]| endings[slot([b, c])] >> class(a) & 1 == 1;
    let ends = text.array_windows().zip(3..).filter(move |(last, _)| may_end(last));
    let first = (text.len() >= 2).then_some(2);
    first.into_iter().chain(ends.map(|(_, end)| end)).flat_map(move |end: usize| {
        let ending = lower([text[end - 2], text[end - 1]]);
        let first = rows.partition_point(|row| row.0 < ending);
        let candidates = rows[first..].iter().take_while(move |row| row.0 == ending);
        candidates.filter_map(move |&(_, shape, keyword)| {
            let at = end.checked_sub(keyword.len())?..end;
            text[at.clone()]
                .eq_ignore_ascii_case(keyword.as_bytes())
                .then_some((shape, keyword, at))
        })
    })
}

#[test]
fn it_finds_what_an_automaton_finds() {
    let keywords: Vec<&str> = SHAPES.iter().flat_map(|shape| shape.keywords).copied().collect();
    let mut builder = aho_corasick::AhoCorasick::builder();
    let automaton = builder.ascii_case_insensitive(true).build(&keywords).unwrap();
    let text = [keywords.concat(), keywords.join("é").to_uppercase()].concat();
    let expected: Vec<_> = automaton
        .find_overlapping_iter(&text)
        .map(|m| (keywords[m.pattern()], m.range()))
        .collect();
    assert!(expected.len() > 2 * keywords.len());
    let found: Vec<_> = find(text.as_bytes()).map(|(_, keyword, at)| (keyword, at)).collect();
    assert_eq!(found, expected);
}
