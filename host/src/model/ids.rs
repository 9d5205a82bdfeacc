//! Ids, and the refs by which people name them.

use std::fmt;
use std::ops::Range;

use serde::{Serialize, Serializer};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&format!(concat!($prefix, "{}"), self.0))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    };
}

id!(
    /// Something that was said. Never reused.
    SourceId,
    "s"
);
id!(
    /// Something that is believed. Never reused, and rising in the order of saving.
    RecordId,
    "r"
);
id!(
    /// The fingerprint of words that are kept out.
    KeptOutId,
    "k"
);
id!(CitationId, "citation ");
id!(ProjectId, "project ");

/// Bytes `start..end` of a stored text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

impl From<Range<usize>> for Span {
    /// Stored texts are far shorter than 4 GiB, so their offsets fit.
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// A part of a source that is to be forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cut {
    pub source: SourceId,
    pub span: Span,
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}:{}-{}", self.source, self.span.start, self.span.end))
    }
}

/// `s12`, `r7` or `s12:40-71`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ref {
    Source(SourceId),
    Record(RecordId),
    Cut(Cut),
}

impl Ref {
    pub fn parse(text: &str) -> Option<Self> {
        let number = |digits: &str| {
            digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
        };
        let (prefix, rest) = text.trim().split_at_checked(1)?;
        match (prefix, rest.split_once(':')) {
            ("r" | "R", None) => Some(Self::Record(RecordId(number(rest)?))),
            ("s" | "S", None) => Some(Self::Source(SourceId(number(rest)?))),
            ("s" | "S", Some((id, span))) => {
                let (start, end) = span.split_once('-')?;
                let span = Span { start: number(start)?, end: number(end)? };
                Some(Self::Cut(Cut { source: SourceId(number(id)?), span }))
            }
            _ => None,
        }
    }

    /// The words of a list of refs, which spaces or commas may split.
    pub fn split(list: &str) -> impl Iterator<Item = &str> {
        list.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty())
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source(id) => id.fmt(f),
            Self::Record(id) => id.fmt(f),
            Self::Cut(cut) => cut.fmt(f),
        }
    }
}

impl Serialize for Ref {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The form of the agents' ids for sessions and messages.
pub fn is_uuid(text: impl AsRef<[u8]>) -> bool {
    let text = text.as_ref();
    text.split(|&byte| byte == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12])
        && text.iter().all(|&byte| byte == b'-' || byte.is_ascii_hexdigit())
}

/// Whether it can be part of the id of a session or of a tool call.
pub fn is_id_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refs_take_any_case_and_either_separator() {
        let refs = Ref::split("S12, r7 s3:40-71,").filter_map(Ref::parse);
        let printed: Vec<String> = refs.map(|found| found.to_string()).collect();
        assert_eq!(printed, ["s12", "r7", "s3:40-71"]);
    }

    #[test]
    fn near_misses_are_not_refs() {
        for word in ["", "s", "s+1", "r1:2-3", "s1:2", "s1:-2", "é1", "s99999999999", "12"] {
            assert_eq!(Ref::parse(word), None, "{word}");
        }
    }
}
