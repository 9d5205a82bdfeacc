//! Tells the words from their look-alikes: ids, encoded data and the formats' own vocabulary.

use std::ops::Range;

use crate::agents;
use crate::model::{is_id_character, is_uuid};
use crate::text::finder::{Match, Matcher};

/// How far this module looks to either side of a hit.
pub const CONTEXT: usize = 256;

/// No data of a realistic size holds this many given characters by accident.
const BEYOND_CHANCE: usize = 12;

const UUID_LENGTH: usize = 36;

/// How a data URL of an image begins, and PNG, JPEG, GIF and WebP in base64.
const IMAGE_HEADS: &[&str] = &["data:image/", "iVBOR", "/9j/", "R0lGOD", "UklGR"];

fn lists(list: &str, word: &[u8]) -> bool {
    list.split(' ').any(|listed| listed.as_bytes() == word)
}

fn is_vocabulary(word: &[u8]) -> bool {
    agents::keys().any(|keys| lists(keys.ids, word) || lists(keys.vocabulary, word))
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/".contains(&byte)
}

fn is_name(byte: u8) -> bool {
    is_id_character(byte.into())
}

fn has_id_prefix(word: &[u8]) -> bool {
    agents::keys()
        .flat_map(|keys| keys.id_prefixes)
        .any(|prefix| word.starts_with(prefix.as_bytes()))
}

/// Whether a program made the value up: an id, a time, a version or the name of a model.
pub fn is_generated(value: &[u8]) -> bool {
    has_id_prefix(value)
        || value.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-')
        || value.iter().all(|byte| byte.is_ascii_digit() || b"-:.+TZ".contains(byte))
        || agents::keys()
            .flat_map(|keys| keys.model_prefixes)
            .any(|family| value.starts_with(family.as_bytes()))
}

/// Whether an agent keeps a time or a count under this key, or in this column.
pub fn is_tally(key: &[u8]) -> bool {
    lists("timestamp ts ordinal tokens_used", key)
        || ["_tokens", "Tokens", "_ms", "Ms", "_at", "At", "_nanos", "_bytes"]
            .iter()
            .any(|ending| key.ends_with(ending.as_bytes()))
}

/// Leaves out the hits by chance in ids, for bytes that have no syntax to judge them by.
pub struct OutsideIds<'a>(pub &'a dyn Matcher);

impl Matcher for OutsideIds<'_> {
    fn find(&self, bytes: &[u8]) -> Vec<Match> {
        outside_ids(self.0.find(bytes), bytes)
    }

    fn find_with_traces(&self, bytes: &[u8]) -> (Vec<Match>, Vec<usize>) {
        let (hits, traces) = self.0.find_with_traces(bytes);
        (outside_ids(hits, bytes), traces)
    }

    fn longest(&self) -> usize {
        self.0.longest()
    }
}

fn outside_ids(mut hits: Vec<Match>, bytes: &[u8]) -> Vec<Match> {
    hits.retain(|hit| {
        let could_be_chance = could_be_chance(hit, bytes);
        !Surroundings { bytes, range: hit.range.clone(), could_be_chance }.is_chance_in_id()
    });
    hits
}

/// Short, or as monotonous as the blank parts of an image.
pub fn could_be_chance(found: &Match, bytes: &[u8]) -> bool {
    let hit = || found.parts().flat_map(|part| &bytes[part]);
    hit().nth(BEYOND_CHANCE - 1).is_none_or(|one| hit().all(|byte| byte.eq_ignore_ascii_case(one)))
}

pub fn is_image(head: &[u8]) -> bool {
    IMAGE_HEADS.iter().any(|image| head.starts_with(image.as_bytes()))
}

/// A hit with the bytes around it.
pub struct Surroundings<'a> {
    pub bytes: &'a [u8],
    pub range: Range<usize>,
    /// Of the whole match, of which the hit may be a short part.
    pub could_be_chance: bool,
}

impl Surroundings<'_> {
    pub fn hit(&self) -> &[u8] {
        &self.bytes[self.range.clone()]
    }

    /// The hit, with the bytes of one kind that adjoin it.
    fn widened(&self, belongs: impl Fn(u8) -> bool) -> &[u8] {
        let before = self.bytes[..self.range.start].iter().rev().take(CONTEXT);
        let after = self.bytes[self.range.end..].iter().take(CONTEXT);
        let start = self.range.start - before.take_while(|&&byte| belongs(byte)).count();
        &self.bytes[start..self.range.end + after.take_while(|&&byte| belongs(byte)).count()]
    }

    /// Whether the hit is in a number or a date that stands unquoted where a value would.
    pub fn is_in_bare_number(&self) -> bool {
        let is_token = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-._".contains(byte);
        let before = self.bytes[..self.range.start].iter().rev().take(CONTEXT);
        let lead = before.skip_while(|byte| is_token(byte)).find(|&&byte| byte != b' ');
        let is_number = match self.widened(|byte| is_token(&byte)) {
            [b'0', b'x' | b'o' | b'b', rest @ ..] => rest.iter().all(u8::is_ascii_hexdigit),
            token => token.iter().all(|byte| b"0123456789+-._:eETZ".contains(byte)),
        };
        is_number
            && self.hit().iter().any(u8::is_ascii_hexdigit)
            && lead.is_none_or(|byte| b"=:,;-([{>\t\n".contains(byte))
    }

    /// Whether the hit is a small part of base64 data. Where the field suggests such data, less
    /// evidence is needed.
    pub fn is_in_base64(&self, key: &[u8], head: &[u8]) -> bool {
        let run = self.widened(is_base64);
        let rest = run.len() - self.range.len();
        let is_common =
            |class: fn(&u8) -> bool| run.iter().filter(|byte| class(byte)).count() * 5 >= run.len();
        let is_path = run.iter().filter(|&&byte| byte == b'/').count() * 10 > run.len();
        let looks_random =
            is_common(u8::is_ascii_uppercase) && is_common(u8::is_ascii_lowercase) && !is_path;
        let is_blank = run.iter().filter(|&&byte| byte == b'A').count() * 2 > run.len();
        self.hit().iter().all(|&byte| is_base64(byte))
            && (rest >= 8 && is_image(head)
                || rest >= 32 && lists("data base64", key) && (looks_random || is_blank)
                || rest >= 100 && looks_random)
    }

    /// The id may adjoin other text, as it does in a file's name or in a database's page.
    pub fn is_chance_in_id(&self) -> bool {
        let Self { bytes, range, .. } = self;
        let is_in_uuid = || {
            let mut starts = range.end.saturating_sub(UUID_LENGTH)..=range.start;
            starts.any(|start| bytes.get(start..start + UUID_LENGTH).is_some_and(is_uuid))
        };
        let is_in_prefixed = || {
            let before = bytes[..range.start].iter().rev().take(CONTEXT);
            let lead = before.take_while(|byte| byte.is_ascii_alphanumeric()).count();
            let head = &bytes[..range.start - lead];
            let tail = self.widened(|byte| byte.is_ascii_alphanumeric());
            agents::keys()
                .flat_map(|keys| keys.id_prefixes)
                .any(|prefix| head.ends_with(prefix.as_bytes()))
                && tail.len() >= 18
                && (tail.iter().any(u8::is_ascii_uppercase)
                    || tail.iter().all(u8::is_ascii_hexdigit))
        };
        self.could_be_chance && (is_in_uuid() || is_in_prefixed())
    }

    /// The whole string, if it is one that holds a transcript together.
    pub fn structural_value(&self, key: &[u8]) -> Option<&[u8]> {
        let value = self.widened(|byte| byte != b'"');
        let is_token = value.iter().all(|&byte| is_name(byte) || b":.+/<>[]".contains(&byte));
        let is_id = key == b"id" && (is_uuid(value) || has_id_prefix(value));
        (is_token && (is_id || agents::keys().any(|keys| lists(keys.ids, key)))).then_some(value)
    }

    /// Whether the hit is made of nothing but the format's own names and punctuation.
    pub fn is_vocabulary(&self) -> bool {
        let mut words = self.widened(is_name).split(|byte| b"{}[]\":, \t\r\n".contains(byte));
        words.all(|word| word.is_empty() || is_vocabulary(word))
    }

    /// Whether the hit is in a time or a count that an agent keeps.
    pub fn is_in_tally(&self, key: &[u8]) -> bool {
        self.hit().iter().all(u8::is_ascii_digit) && is_tally(key)
    }
}
