//! Recognises signed or encrypted reasoning, which its provider refuses once any of it is edited.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::text::filler::DROPPED_REASONING;

/// The first of the words without which [`Fields`] make no block.
pub fn find_seal(bytes: &[u8]) -> Option<usize> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"signature"|thinkingSignature"|redacted_thinking"|encrypted_content"|encryptedContent"|reasoningOpaque""#)
            .expect("it is valid")
    });
    WORDS.find(bytes).map(|word| word.start())
}

#[derive(Clone, Copy)]
enum Kind {
    Thinking,
    Redacted,
    Encrypted,
}

/// What an object has shown so far, since its keys come in any order.
#[derive(Clone, Default)]
pub struct Fields {
    kind: Option<Kind>,
    signature: Option<Range<u64>>,
    data: Option<Range<u64>>,
    encrypted: Option<Range<u64>>,
    summary: Option<Range<u64>>,
    /// The seals that stand beside a reply's text, in an object that has no type.
    beside: Vec<Range<u64>>,
    has_type: bool,
    /// The signature in a member, and that in `metadata.PROVIDER`, where the AI SDK keeps it.
    inner_signature: Option<Range<u64>>,
    providers_signature: Option<Range<u64>>,
}

impl Fields {
    pub fn string(&mut self, key: &[u8], head: &[u8], range: Range<u64>) {
        self.has_type |= key == b"type";
        match (key, head) {
            (_, b"") => {}
            (b"reasoningOpaque" | b"encryptedContent", _) if self.beside.len() < 2 => {
                self.beside.push(range);
            }
            (b"type", b"thinking") => self.kind = Some(Kind::Thinking),
            (b"type", b"redacted_thinking") => self.kind = Some(Kind::Redacted),
            (b"type", b"reasoning" | b"compaction" | b"compaction_summary") => {
                self.kind = Some(Kind::Encrypted);
            }
            // For reasoning that has no seal, it only names the field in which that came.
            (b"thinkingSignature", _) if head.starts_with(b"reasoning") => {}
            (b"signature" | b"thinkingSignature", _) => self.signature = Some(range),
            (b"data", _) => self.data = Some(range),
            // Anything shorter holds nothing, and leaves no room for `null`.
            (b"encrypted_content", [_, _, ..]) => self.encrypted = Some(range),
            _ => {}
        }
    }

    pub fn array(&mut self, key: &[u8], range: Range<u64>) {
        if key == b"summary" {
            self.summary = Some(range);
        }
    }

    pub fn object(&mut self, key: &[u8], inner: &Self) {
        self.inner_signature = inner.signature.clone().or(self.inner_signature.take());
        if key == b"metadata" {
            self.providers_signature.clone_from(&inner.inner_signature);
        }
    }

    pub fn block(self, range: Range<u64>) -> Option<Block> {
        let longest = self.beside.iter().max_by_key(|seal| seal.end - seal.start).cloned();
        if let Some(seal) = longest.filter(|_| !self.has_type) {
            return Some(Block {
                range,
                seal,
                is_signed: false,
                summary: None,
                beside: self.beside,
            });
        }
        let (seal, is_signed) = match self.kind? {
            Kind::Thinking => (self.signature?, true),
            Kind::Redacted => (self.data?, true),
            Kind::Encrypted if let Some(seal) = self.providers_signature => (seal, true),
            Kind::Encrypted => (self.encrypted?, false),
        };
        Some(Block { range, seal, is_signed, summary: self.summary, beside: Vec::new() })
    }
}

pub struct Block {
    pub range: Range<u64>,
    /// The signature or the ciphertext.
    pub seal: Range<u64>,
    is_signed: bool,
    summary: Option<Range<u64>>,
    beside: Vec<Range<u64>>,
}

impl Block {
    /// The part that cannot be edited.
    pub fn locked(&self) -> &Range<u64> {
        if self.is_signed { &self.range } else { &self.seal }
    }

    /// What to write where to drop the block. Spaces fill the rest of each range.
    pub fn replacements(&self) -> Vec<(Range<u64>, String)> {
        if self.is_signed {
            let text = format!(r#"{{"type":"text","text":"{DROPPED_REASONING}"}}"#);
            return vec![(self.range.clone(), text)];
        }
        if !self.beside.is_empty() {
            return self.beside.iter().map(|seal| (seal.clone(), "\"\"".into())).collect();
        }
        let summary = self.summary.clone().map(|range| (range, "[]".into()));
        summary.into_iter().chain([(self.seal.clone(), "null".into())]).collect()
    }
}
