//! Recognises signed or encrypted reasoning, which its provider refuses once any of it is edited.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::agents;
use crate::agents::schema::Seal;
use crate::text::filler::DROPPED_REASONING;

/// Those of every agent.
pub fn seals() -> &'static [Seal] {
    static SEALS: LazyLock<Vec<Seal>> =
        LazyLock::new(|| agents::schemas().flat_map(|schema| schema.seals).copied().collect());
    &SEALS
}

/// The first of the words without which there is no [`Block`].
pub fn find_seal(bytes: &[u8]) -> Option<usize> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let own = ["signature", "thinkingSignature", "redacted_thinking", "encrypted_content"];
        let keys = seals().iter().map(|seal| seal.key);
        let words = Vec::from_iter(own.into_iter().chain([r"reasoning\.encrypted"]).chain(keys));
        Regex::new(&format!("(?:{})\"", words.join("|"))).expect("they are plain words")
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
    /// The signature in a member, and that in `metadata.PROVIDER`, where the AI SDK keeps it.
    inner_signature: Option<Range<u64>>,
    providers_signature: Option<Range<u64>>,
}

impl Fields {
    pub fn string(&mut self, key: &[u8], head: &[u8], range: Range<u64>) {
        match (key, head) {
            (_, b"") => {}
            (b"type", b"thinking" | b"reasoning.text") => self.kind = Some(Kind::Thinking),
            (b"type", b"redacted_thinking" | b"reasoning.encrypted") => {
                self.kind = Some(Kind::Redacted)
            }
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
        let (seal, is_signed) = match self.kind? {
            Kind::Thinking => (self.signature?, true),
            Kind::Redacted => (self.data?, true),
            Kind::Encrypted if let Some(seal) = self.providers_signature => (seal, true),
            Kind::Encrypted => (self.encrypted?, false),
        };
        Some(Block { range, seal, is_signed, summary: self.summary, none: "null" })
    }
}

pub struct Block {
    pub range: Range<u64>,
    /// The signature or the ciphertext.
    pub seal: Range<u64>,
    is_signed: bool,
    summary: Option<Range<u64>>,
    /// What takes the place of a ciphertext.
    none: &'static str,
}

impl Block {
    /// A string under the seal's key. `head` is how it begins.
    pub fn member(seal: &Seal, head: &[u8], range: Range<u64>) -> Option<Self> {
        let is_id = seal.ids.iter().any(|start| head.starts_with(start.as_bytes()));
        let block =
            Self { seal: range.clone(), range, is_signed: false, summary: None, none: seal.none };
        (head.len() >= 2 && !is_id).then_some(block)
    }

    /// Whether dropping it takes its text along.
    pub fn is_whole(&self) -> bool {
        self.is_signed
    }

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
        let summary = self.summary.clone().map(|range| (range, "[]".into()));
        summary.into_iter().chain([(self.seal.clone(), self.none.into())]).collect()
    }
}
