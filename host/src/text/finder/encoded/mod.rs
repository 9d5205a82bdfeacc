//! Text inside base64, hex and UTF-16. `spots` finds where there is some, and the rest decodes it.

mod digits;
mod spots;

use std::ops::Range;

use self::digits::Radix;
use self::spots::Spots;
use super::decoded::Decoded;
use super::found::Form;
use super::order::Order;
use super::utf16;

/// Which bytes decoded text may have.
pub struct TextBytes([bool; 256]);

impl TextBytes {
    fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

pub struct Decoder {
    text: TextBytes,
    spots: Spots,
}

impl Decoder {
    /// It takes ASCII for text, and whatever `texts` hold. Random data then rarely passes for text,
    /// and so need not be decoded.
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut text = TextBytes([false; 256]);
        let mut bytes: Vec<u8> = (b' '..=b'~').chain(*b"\0\t\n\r\x1b").collect();
        for other in texts.into_iter().filter(|other| !other.is_ascii()) {
            bytes.extend(other.bytes().chain(Order::Little.encode(other)));
        }
        bytes.into_iter().for_each(|byte| text.0[usize::from(byte)] = true);
        Self { spots: Spots::new(&text), text }
    }

    /// The runs that read as encoded text, or as nothing but escapes.
    pub fn spots(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        self.spots.find(bytes, &self.text)
    }

    /// Each way to read `window` of `bytes`. `unescaped` is that window without its escapes.
    pub fn readings(
        &self,
        bytes: &[u8],
        window: Range<usize>,
        unescaped: &Decoded,
    ) -> Vec<(Form, Decoded)> {
        let mut readings = Vec::from_iter(narrowed(bytes, window));
        for (form, radix) in [(Form::Base64, Radix::Base64), (Form::Hex, Radix::Hex)] {
            readings.extend(radix.readings(unescaped, &self.text).map(|reading| (form, reading)));
        }
        readings
    }
}

/// The window as UTF-16, if it has Latin text in that encoding.
fn narrowed(bytes: &[u8], window: Range<usize>) -> Option<(Form, Decoded)> {
    const FEWEST_LETTERS: usize = 8;
    let start = window.start.next_multiple_of(2).min(window.end);
    let pairs = bytes[start..window.end].as_chunks().0;
    let latin =
        |order: Order| pairs.iter().filter(|&&p| (32..256).contains(&order.unit(p))).count();
    let order = [Order::Big, Order::Little].into_iter().max_by_key(|&order| latin(order))?;
    if latin(order) < FEWEST_LETTERS {
        return None;
    }
    let (mut text, mut at) = (Decoded::default(), start);
    for character in char::decode_utf16(pairs.iter().map(|&pair| order.unit(pair))) {
        let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
        let end = at + 2 * character.len_utf16();
        character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| text.push(byte, at..end));
        at = end;
    }
    Some((utf16::form(order), text))
}
