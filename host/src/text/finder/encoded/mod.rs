//! Text inside base64, hex, UTF-16 and short compressed streams. `spots` finds where there is some,
//! and the rest decodes it.

mod digits;
mod dump;
mod groups;
pub mod packed;
mod spaced;
mod spots;
mod text_bytes;

use std::ops::Range;

use self::groups::{Group, Radix};
use self::spots::Spots;
use self::text_bytes::TextBytes;
use super::decoded::{Decoded, Mirror};
use super::found::Form;
use super::order::Order;
use super::unescape::{COLOUR, unescaped_by_line};
use super::utf16;

pub struct Decoder {
    text: TextBytes,
    spots: Spots,
}

impl Decoder {
    /// It takes ASCII for text, and whatever `texts` hold.
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let text = TextBytes::new(texts);
        Self { spots: Spots::new(&text), text }
    }

    /// The runs that read as encoded text, or as nothing but escapes.
    pub fn spots(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        [self.spots.find(bytes, &self.text), packed::spots(bytes)].concat()
    }

    /// Visits each way to read `window` of `bytes`. `unescaped` is that window without its escapes.
    pub fn read(
        &self,
        bytes: &[u8],
        window: Range<usize>,
        unescaped: &Decoded,
        visit: &mut dyn FnMut(Form, Decoded),
    ) {
        let source = &without_colours(unescaped);
        let spaced = spaced::read(source).map(|text| (Form::Text, text));
        narrowed(bytes, window.clone())
            .into_iter()
            .chain(spaced)
            .for_each(|(form, text)| visit(form, text));
        let mut read = |radix, form, source: &Decoded, groups: &[Group], mirrors: &[Mirror]| {
            if let Some(text) = digits::read(radix, source, groups, &self.text) {
                visit(form, text.mirrored(mirrors));
            }
            packed::read(radix, source, groups, &mut |content| visit(Form::Packed, content));
        };
        for (radix, form) in [(Radix::Base64, Form::Base64), (Radix::Hex, Form::Hex)] {
            for groups in radix.groupings(&source.bytes) {
                read(radix, form, source, &groups, &[]);
            }
        }
        if dump::may_be_in(&source.bytes) {
            let lines = without_colours(&unescaped_by_line(&bytes[window.clone()], window.start));
            let (orders, mirrors) = dump::rows(&lines);
            let distinct = if orders[0] == orders[1] { 1 } else { 2 };
            for digits in orders[..distinct].chunks(1) {
                read(Radix::Hex, Form::Hex, &lines, digits, &mirrors);
            }
        }
    }
}

fn without_colours(text: &Decoded) -> Decoded {
    let mut plain = Decoded::default();
    let all = text.bytes.iter().zip(&text.sources);
    all.filter(|(byte, _)| **byte != COLOUR)
        .for_each(|(&byte, source)| plain.push(byte, source.clone()));
    plain
}

/// The window as UTF-16, if it has Latin text in that encoding.
fn narrowed(bytes: &[u8], window: Range<usize>) -> Option<(Form, Decoded)> {
    const FEWEST_LETTERS: usize = 8;
    let pairs = |start: usize| bytes[start.min(window.end)..window.end].as_chunks::<2>().0;
    let latin = |&(start, order): &(usize, Order)| {
        pairs(start).iter().filter(|&&pair| (32..256).contains(&order.unit(pair))).count()
    };
    // Latin text also reads in the other order, one byte along. The last of equals wins.
    let even = window.start.next_multiple_of(2);
    let ways = [even + 1, even].map(|start| [(start, Order::Big), (start, Order::Little)]);
    let (start, order) = ways.into_iter().flatten().max_by_key(latin)?;
    if latin(&(start, order)) < FEWEST_LETTERS {
        return None;
    }
    let (mut text, mut at) = (Decoded::default(), start);
    // A line feed of one byte stands where the UTF-16 ends.
    let unit = |pair: &[u8; 2]| {
        if pair.contains(&b'\n') && pair.is_ascii() { 10 } else { order.unit(*pair) }
    };
    for character in char::decode_utf16(pairs(start).iter().map(unit)) {
        let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
        let end = at + 2 * character.len_utf16();
        character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| text.push(byte, at..end));
        at = end;
    }
    Some((utf16::form(order), text))
}
