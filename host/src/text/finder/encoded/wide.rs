//! Text in UTF-16. Latin text shows by its zero bytes, and other scripts by runs of the words.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::text::finder::decoded::Decoded;
use crate::text::finder::found::Form;
use crate::text::finder::grams::Grams;
use crate::text::finder::order::Order;
use crate::text::finder::utf16;

pub struct Wide {
    units: BTreeSet<u16>,
    runs: Option<Grams>,
}

impl Wide {
    pub fn new(texts: &[&str]) -> Self {
        let cases = |text: &&str| [(*text).to_owned(), text.to_lowercase(), text.to_uppercase()];
        let texts = Vec::from_iter(texts.iter().flat_map(cases));
        let encoded =
            texts.iter().flat_map(|text| [Order::Little.encode(text), Order::Big.encode(text)]);
        Self {
            units: texts.iter().flat_map(|text| text.encode_utf16()).collect(),
            runs: (!texts.is_empty()).then(|| Grams::new(&Vec::from_iter(encoded))),
        }
    }

    pub fn spots(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        self.runs.iter().flat_map(|runs| runs.find(bytes)).map(|at| at..at + 1).collect()
    }

    /// The window as UTF-16, if it has text in that encoding.
    pub fn read(&self, bytes: &[u8], window: Range<usize>) -> Option<(Form, Decoded)> {
        const FEWEST_LETTERS: usize = 8;
        let pairs = |start: usize| bytes[start.min(window.end)..window.end].as_chunks::<2>().0;
        let letters = |&(start, order): &(usize, Order)| {
            let is_letter = |unit: &u16| (32..256).contains(unit) || self.units.contains(unit);
            pairs(start).iter().map(|&pair| order.unit(pair)).filter(is_letter).count()
        };
        // Latin text also reads in the other order, one byte along. The last of equals wins.
        let even = window.start.next_multiple_of(2);
        let ways = [even + 1, even].map(|start| [(start, Order::Big), (start, Order::Little)]);
        let (start, order) = ways.into_iter().flatten().max_by_key(letters)?;
        if letters(&(start, order)) < FEWEST_LETTERS {
            return None;
        }
        let (mut text, mut at) = (Decoded::default(), start);
        // A line feed of one byte stands where the UTF-16 ends.
        let unit = |pair: &[u8; 2]| {
            let unit = order.unit(*pair);
            if pair.contains(&b'\n') && pair.is_ascii() && !self.units.contains(&unit) {
                10
            } else {
                unit
            }
        };
        for character in char::decode_utf16(pairs(start).iter().map(unit)) {
            let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            let end = at + 2 * character.len_utf16();
            character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| text.push(byte, at..end));
            at = end;
        }
        Some((utf16::form(order), text))
    }
}
