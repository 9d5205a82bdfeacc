//! Which bytes decoded text may have. With few of them, random data rarely passes for text.

use crate::text::finder::order::Order;

pub struct TextBytes([bool; 256]);

impl TextBytes {
    /// ASCII, and whatever `texts` hold in UTF-8 or UTF-16.
    pub fn new(texts: &[&str]) -> Self {
        let mut bytes: Vec<u8> = (b' '..=b'~').chain(*b"\0\t\n\r\x1b").collect();
        for other in texts {
            bytes.extend(other.bytes().chain(Order::Little.encode(other)));
        }
        let mut all = [false; 256];
        bytes.into_iter().for_each(|byte| all[usize::from(byte)] = true);
        Self(all)
    }

    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}
