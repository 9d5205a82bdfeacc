//! Text inside base64, hex, UTF-16 and short compressed streams. `spots` finds where there is some,
//! and the rest decodes it.

mod digits;
mod dump;
mod groups;
pub mod packed;
mod spaced;
mod spots;
mod text_bytes;
mod wide;

use std::ops::Range;

use self::groups::{Group, Radix};
use self::spots::Spots;
use self::text_bytes::TextBytes;
use self::wide::Wide;
use super::decoded::{Decoded, Mirror};
use super::found::Form;
use super::unescape::{COLOUR, unescaped_by_line};

pub struct Decoder {
    text: TextBytes,
    spots: Spots,
    wide: Wide,
}

impl Decoder {
    /// It takes ASCII for text, and whatever `texts` hold.
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let texts = Vec::from_iter(texts.into_iter().filter(|text| !text.is_ascii()));
        let text = TextBytes::new(&texts);
        Self { spots: Spots::new(&text), text, wide: Wide::new(&texts) }
    }

    /// The runs that read as encoded text, or as nothing but escapes.
    pub fn spots(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        [self.spots.find(bytes, &self.text), packed::spots(bytes), self.wide.spots(bytes)].concat()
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
        self.wide
            .read(bytes, window.clone())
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
