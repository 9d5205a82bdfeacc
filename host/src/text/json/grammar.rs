//! Checking JSON's grammar, and finding where each value ends, without decoding any.
//!
//! serde_json does the same, but stops at every escape. Most bytes of a transcript are code and
//! output in strings, so that would be half of an import's reading.

/// How many bytes of a string are tested at once.
const BLOCK: usize = 32;

/// Each method moves past what it names, and gives `None` if that is not well formed.
pub struct Scanner<'a> {
    json: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(json: &'a str) -> Self {
        Self { json, at: 0 }
    }

    /// The whole text as an object or an array, with `each` for every member or element.
    pub fn whole(
        mut self,
        [opening, closing]: [u8; 2],
        mut each: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.take(opening)?;
        if self.take(closing).is_none() {
            each(&mut self)?;
            while self.take(b',').is_some() {
                each(&mut self)?;
            }
            self.take(closing)?;
        }
        self.is_done().then_some(())
    }

    pub fn is_done(&mut self) -> bool {
        self.peek().is_none()
    }

    /// A member's name as it is written, and its colon.
    pub fn name(&mut self) -> Option<&'a str> {
        self.peek()?;
        let start = self.at;
        self.string()?;
        let name = &self.json[start..self.at];
        self.take(b':').map(|()| name)
    }

    /// One value as it is written, at any depth of nesting.
    pub fn value(&mut self) -> Option<&'a str> {
        self.peek()?;
        let (start, mut closings) = (self.at, Vec::new());
        loop {
            match self.peek()? {
                opening @ (b'{' | b'[') => {
                    self.at += 1;
                    let closing = if opening == b'{' { b'}' } else { b']' };
                    if self.take(closing).is_none() {
                        closings.push(closing);
                        self.enter(closing)?;
                        continue;
                    }
                }
                b'"' => self.string()?,
                b'-' | b'0'..=b'9' => self.number()?,
                _ => self.literal()?,
            }
            loop {
                let Some(&closing) = closings.last() else {
                    return Some(&self.json[start..self.at]);
                };
                if self.take(b',').is_some() {
                    self.enter(closing)?;
                    break;
                }
                self.take(closing)?;
                closings.pop();
            }
        }
    }

    /// What stands before a value in an object or an array.
    fn enter(&mut self, closing: u8) -> Option<()> {
        if closing == b'}' { self.name().map(drop) } else { Some(()) }
    }

    fn string(&mut self) -> Option<()> {
        self.take(b'"')?;
        let (bytes, mut at) = (self.json.as_bytes(), self.at);
        loop {
            // `at` never stops inside an escape. A backslash before it ends one, and escapes nothing.
            while let Some(block) = bytes[at - 1..].first_chunk()
                && block[0] != b'\\'
                && is_dull(block)
            {
                at += BLOCK - usize::from(block[BLOCK] == b'\\');
            }
            let end = at + BLOCK;
            while at < end {
                at += match bytes[at..] {
                    [b'"', ..] => {
                        self.at = at + 1;
                        return Some(());
                    }
                    [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                    [b'\\', b'u', a, b, c, d, ..]
                        if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) =>
                    {
                        6
                    }
                    [] | [b'\\' | ..0x20, ..] => return None,
                    [_, ..] => 1,
                };
            }
        }
    }

    fn number(&mut self) -> Option<()> {
        self.skip(b"-");
        if !self.skip(b"0") {
            self.digits()?;
        }
        if self.skip(b".") {
            self.digits()?;
        }
        if self.skip(b"eE") {
            self.skip(b"+-");
            self.digits()?;
        }
        Some(())
    }

    fn digits(&mut self) -> Option<()> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        (count > 0).then_some(())
    }

    fn literal(&mut self) -> Option<()> {
        let mut words = ["true", "false", "null"].into_iter();
        self.at += words.find(|word| self.rest().starts_with(word.as_bytes()))?.len();
        Some(())
    }

    fn take(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    /// The next byte after any white space.
    fn peek(&mut self) -> Option<u8> {
        while self.skip(b" \t\r\n") {}
        self.rest().first().copied()
    }

    fn skip(&mut self, any_of: &[u8]) -> bool {
        let is_there = self.rest().first().is_some_and(|byte| any_of.iter().any(|b| b == byte));
        self.at += usize::from(is_there);
        is_there
    }

    fn rest(&self) -> &'a [u8] {
        &self.json.as_bytes()[self.at..]
    }
}

/// Whether all but the first byte are ordinary characters or the commonest escapes. It has no
/// branch, so that the compiler makes vector code of it.
fn is_dull(block: &[u8; BLOCK + 1]) -> bool {
    (0..BLOCK).fold(true, |so_far, at| {
        let (is_escaped, byte) = (block[at] == b'\\', block[at + 1]);
        let is_common = (byte == b'n') | (byte == b't') | (byte == b'"');
        let is_ordinary = (byte != b'"') & (byte >= 0x20);
        so_far & (is_escaped & is_common | !is_escaped & is_ordinary)
    })
}
