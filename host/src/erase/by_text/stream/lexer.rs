//! Follows JSON byte by byte, and JSON inside its strings, in memory that no input can grow.

use super::reasoning::{Block, Fields, seals};
use crate::agents;

const MAX_NESTING: usize = 4096;
const MAX_LEVELS: usize = 16;
/// How much of a key or a value is remembered.
const HEAD: usize = 40;

pub enum Event {
    /// What began at `from` is not JSON after all. Level 0 is the stream, 1 a string in it.
    Damaged {
        level: usize,
        from: u64,
    },
    Reasoning(Block),
    /// A line ended with nothing left open.
    Settled,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    /// Outside any value.
    #[default]
    Idle,
    Value,
    Key,
    Colon,
    Comma,
    /// In a number, `true`, `false` or `null`.
    Bare,
    InKey,
    InValue,
    /// On a line that is not JSON.
    Damaged,
    /// In a stream that is not JSON.
    Plain,
}

#[derive(Clone, Copy)]
struct Escape {
    start: u64,
    /// After `\u`: the digits read so far, and their value.
    hex: Option<(u8, u32)>,
}

#[derive(Clone, Default)]
struct Frame {
    start: u64,
    is_object: bool,
    key: Vec<u8>,
    /// How its `type` begins.
    tag: Vec<u8>,
    fields: Fields,
}

/// All offsets are those of the stream, at every level.
#[derive(Clone, Default)]
pub struct Lexer {
    level: usize,
    state: State,
    frames: Vec<Frame>,
    line_start: u64,
    line_has_token: bool,
    token_start: u64,
    head: Vec<u8>,
    escape: Option<Escape>,
    /// Whether the open string has had more than white space.
    has_text: bool,
    inner: Option<Box<Lexer>>,
}

/// Where a lexer stands at one level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spot {
    Text,
    Structure,
    Bare,
    /// In the key, or the string value, that began at this offset.
    Key(u64),
    Value(u64),
}

impl Lexer {
    pub fn plain() -> Self {
        Self { state: State::Plain, ..Self::default() }
    }

    /// This lexer, then the one for the JSON in its open string, and so on.
    pub fn levels(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |lexer| lexer.inner.as_deref())
    }

    pub fn spot(&self) -> Spot {
        match self.state {
            State::Damaged | State::Plain => Spot::Text,
            State::InKey => Spot::Key(self.token_start),
            State::InValue => Spot::Value(self.token_start),
            State::Bare => Spot::Bare,
            _ => Spot::Structure,
        }
    }

    /// The outermost level that is in the middle of an escape, and where the whole of it began.
    pub fn open_escape(&self) -> Option<(usize, u64)> {
        let open = self.levels().filter_map(|lexer| Some((lexer.level, lexer.escape?.start)));
        open.reduce(|(level, start), (_, inner)| (level, start.min(inner)))
    }

    /// The keys that lead here, outermost first. An array's is empty.
    pub fn path(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.frames.iter().map(|frame| frame.key.as_slice())
    }

    pub fn key(&self) -> &[u8] {
        self.path().next_back().unwrap_or_default()
    }

    /// How the open string began.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    pub fn is_between_values(&self) -> bool {
        self.state == State::Idle
    }

    /// Where the line began, if the stream stops in the middle of a value.
    pub fn unfinished_line(&self) -> Option<u64> {
        (!matches!(self.state, State::Idle | State::Damaged | State::Plain))
            .then_some(self.line_start)
    }

    pub fn read(&mut self, bytes: &[u8], offset: u64, tell: &mut dyn FnMut(Event)) {
        let mut at = 0;
        loop {
            at += self.skippable(&bytes[at..]);
            let Some(&byte) = bytes.get(at) else { return };
            self.step(byte, offset + at as u64, tell);
            at += 1;
        }
    }

    fn skippable(&self, bytes: &[u8]) -> usize {
        let is_opaque = self.has_text && self.inner.is_none() && self.head.len() == HEAD;
        let stop = match self.state {
            State::Plain => None,
            State::Damaged => memchr::memchr(b'\n', bytes),
            State::InValue if is_opaque && self.escape.is_none() => {
                memchr::memchr3(b'"', b'\\', b'\n', bytes)
            }
            _ => Some(0),
        };
        stop.unwrap_or(bytes.len())
    }

    fn step(&mut self, byte: u8, at: u64, tell: &mut dyn FnMut(Event)) {
        let fits = match self.state {
            State::Damaged | State::Plain => true,
            State::InKey | State::InValue => self.in_string(byte, at, tell),
            State::Bare => self.in_bare(byte, at, tell),
            _ => self.between_tokens(byte, at, tell),
        };
        if !fits {
            // The line before was cut off, and this one may be whole.
            let starts_anew = !self.line_has_token && self.state != State::Idle;
            self.frames.clear();
            (self.inner, self.escape) = (None, None);
            if starts_anew {
                self.state = State::Idle;
                return self.step(byte, at, tell);
            }
            self.state = State::Damaged;
            tell(Event::Damaged { level: self.level, from: self.line_start });
        }
        if byte == b'\n' {
            (self.line_start, self.line_has_token) = (at + 1, false);
            if matches!(self.state, State::Idle | State::Damaged) {
                self.state = State::Idle;
                if self.level == 0 {
                    tell(Event::Settled);
                }
            }
        }
    }

    fn between_tokens(&mut self, byte: u8, at: u64, tell: &mut dyn FnMut(Event)) -> bool {
        let in_object = self.frames.last().is_some_and(|frame| frame.is_object);
        match (self.state, byte) {
            (_, b' ' | b'\t' | b'\r' | b'\n') => return true,
            // Padding after a crash, and a byte order mark.
            (State::Idle, 0 | 0xef | 0xbb | 0xbf) => return true,
            (State::Idle | State::Value, b'{' | b'[') if self.frames.len() < MAX_NESTING => {
                let is_object = byte == b'{';
                self.frames.push(Frame { start: at, is_object, ..Frame::default() });
                self.state = if is_object { State::Key } else { State::Value };
            }
            (State::Idle | State::Value, b'"') => self.begin(State::InValue, at),
            (State::Key, b'"') => self.begin(State::InKey, at),
            (State::Value, b'-' | b'0'..=b'9' | b't' | b'f' | b'n') => {
                self.begin(State::Bare, at);
                self.head.push(byte);
            }
            (State::Colon, b':') => self.state = State::Value,
            (State::Comma, b',') => self.state = if in_object { State::Key } else { State::Value },
            (State::Key | State::Comma, b'}') if in_object => self.close(at + 1, tell),
            (State::Value | State::Comma, b']') if !in_object => self.close(at + 1, tell),
            _ => return false,
        }
        self.line_has_token = true;
        true
    }

    fn begin(&mut self, state: State, at: u64) {
        (self.state, self.token_start, self.has_text) = (state, at, false);
        self.head.clear();
    }

    fn end_value(&mut self) {
        self.state = if self.frames.is_empty() { State::Idle } else { State::Comma };
    }

    fn close(&mut self, end: u64, tell: &mut dyn FnMut(Event)) {
        if let Some(frame) = self.frames.pop()
            && self.level == 0
        {
            if let Some(parent) = self.frames.last_mut().filter(|_| frame.is_object) {
                parent.fields.object(&parent.key, &frame.fields);
            }
            if let Some(block) = frame.fields.block(frame.start..end) {
                self.reasoning(block, tell);
            } else if !frame.is_object
                && let Some(parent) = self.frames.last_mut()
            {
                parent.fields.array(&parent.key, frame.start..end);
            }
        }
        self.end_value();
    }

    fn reasoning(&self, block: Block, tell: &mut dyn FnMut(Event)) {
        // A tool's input may have any shape, and nobody checks a signature there.
        let is_input = |key| agents::names(|schema| schema.inputs).any(|it| it.as_bytes() == key);
        if self.level == 0 && !self.path().any(is_input) {
            tell(Event::Reasoning(block));
        }
    }

    fn in_bare(&mut self, byte: u8, at: u64, tell: &mut dyn FnMut(Event)) -> bool {
        let is_number = !self.head.first().is_some_and(u8::is_ascii_alphabetic);
        let literals = [&b"true"[..], b"false", b"null"];
        if !byte.is_ascii_alphanumeric() && !b"+-.".contains(&byte) {
            let is_whole = if is_number {
                str::from_utf8(&self.head).is_ok_and(|number| number.parse::<f64>().is_ok())
            } else {
                literals.contains(&self.head.as_slice())
            };
            self.end_value();
            return is_whole && self.between_tokens(byte, at, tell);
        }
        self.remember(byte);
        if is_number {
            byte.is_ascii_digit() || b"+-.eE".contains(&byte)
        } else {
            literals.iter().any(|literal| literal.starts_with(&self.head))
        }
    }

    fn in_string(&mut self, byte: u8, at: u64, tell: &mut dyn FnMut(Event)) -> bool {
        match (self.escape.take(), byte) {
            (_, b'\n') => return false,
            (None, b'"') => self.end_string(at + 1, tell),
            (None, b'\\') => self.escape = Some(Escape { start: at, hex: None }),
            (None, _) => self.content(byte, at, tell),
            (Some(Escape { start, hex: None }), b'u') => {
                self.escape = Some(Escape { start, hex: Some((0, 0)) });
            }
            (Some(Escape { start, hex: None }), _) => {
                let Some(index) = b"\"\\/bfnrt".iter().position(|&name| name == byte) else {
                    return false;
                };
                self.content(b"\"\\/\x08\x0c\n\r\t"[index], start, tell);
            }
            (Some(Escape { start, hex: Some((digits, value)) }), _) => {
                let Some(digit) = char::from(byte).to_digit(16) else { return false };
                let value = value << 4 | digit;
                if digits < 3 {
                    self.escape = Some(Escape { start, hex: Some((digits + 1, value)) });
                } else {
                    // To the syntax, all characters beyond ASCII are alike.
                    self.content(value.min(0x80) as u8, start, tell);
                }
            }
        }
        true
    }

    fn content(&mut self, byte: u8, at: u64, tell: &mut dyn FnMut(Event)) {
        self.remember(byte);
        if !self.has_text && !byte.is_ascii_whitespace() {
            self.has_text = true;
            if self.state == State::InValue && b"{[\"".contains(&byte) && self.level < MAX_LEVELS {
                let inner = Self { level: self.level + 1, line_start: at, ..Self::default() };
                self.inner = Some(Box::new(inner));
            }
        }
        if let Some(inner) = &mut self.inner {
            inner.step(byte, at, tell);
        }
    }

    fn remember(&mut self, byte: u8) {
        if self.head.len() < HEAD {
            self.head.push(byte);
        }
    }

    fn end_string(&mut self, end: u64, tell: &mut dyn FnMut(Event)) {
        if self.inner.take().is_some_and(|inner| inner.unfinished_line().is_some()) {
            tell(Event::Damaged { level: self.level + 1, from: self.token_start });
        }
        match self.frames.last_mut() {
            Some(frame) if self.state == State::InKey => {
                frame.key.clone_from(&self.head);
                self.state = State::Colon;
                return;
            }
            Some(frame) => {
                frame.fields.string(&frame.key, &self.head, self.token_start..end);
                if frame.key == b"type" {
                    frame.tag.clone_from(&self.head);
                }
            }
            None => {}
        }
        let is_within = |tag: &str| self.frames.iter().any(|it| it.tag.starts_with(tag.as_bytes()));
        if let Some(seal) = seals().iter().find(|seal| seal.key.as_bytes() == self.key())
            && seal.within.is_none_or(is_within)
            && let Some(block) = Block::member(seal, &self.head, self.token_start..end)
        {
            self.reasoning(block, tell);
        }
        self.end_value();
    }
}
