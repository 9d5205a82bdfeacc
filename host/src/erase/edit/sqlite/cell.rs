//! One cell as a sweep would leave it, through whatever packings and encodings it has.

use std::collections::HashSet;
use std::path::Path;

use base64::Engine;
use memchr::memmem;
use rusqlite::types::ValueRef;
use sha2::Digest;

use super::layer::Layer;
use super::query::content;
use crate::agents::Lists;
use crate::erase::by_text::{embedded, stream};
use crate::erase::edit::format::Format;
use crate::erase::findings::{Findings, Options};
use crate::erase::obstacle::Obstacle;
use crate::text::decode;
use crate::text::filler::find_mark;
use crate::text::finder::{Match, Matcher};

/// Hex or base64 around each packing counts too.
const MOST_LAYERS: usize = 2 * embedded::DEEPEST;
/// Packed or encoded data holds no match of this length by chance.
const BEYOND_CHANCE: usize = 12;
/// A value up to this length may be a random id or a hash.
const LONGEST_ID: usize = 32;
/// Words in a column's name which say that it vouches for another.
const DIGEST_NAMES: &str = "hash digest checksum cksum crc crc32 md5 sha sha1 sha256 xxh xxhash blake3 etag hmac signature";

#[derive(Default)]
pub struct Swept {
    pub found: Findings,
    /// The value before and after, from the innermost layer to the cell. Empty if it stays.
    changes: Vec<(Vec<u8>, Vec<u8>)>,
    pub is_packed: bool,
    /// It has the filler of an earlier sweep, after which reasoning is to be dropped.
    is_marked: bool,
    /// It begins as zlib does, as one random value in thousands does too, and does not unpack.
    pub may_be_broken: bool,
}

impl Swept {
    pub fn of(cell: &[u8], matcher: &dyn Matcher, options: Options) -> Self {
        Self::within(cell, matcher, options, MOST_LAYERS)
    }

    pub fn cell(&self) -> Option<&[u8]> {
        self.changes.last().map(|(_, new)| &**new)
    }

    /// The innermost text, before and after.
    pub fn text(&self) -> Option<(&[u8], &[u8])> {
        self.changes.first().map(|(old, new)| (&**old, &**new))
    }

    /// The cell as it was, and as it would be around another innermost text.
    pub fn with_text(&self, text: Vec<u8>) -> Option<(Vec<u8>, Vec<u8>)> {
        let mut outer = self.changes.iter().skip(1);
        let new = outer.try_fold(text, |content, (old, _)| Layer::of(old)?.around(&content))?;
        Some((self.changes.last()?.0.clone(), new))
    }

    fn within(value: &[u8], matcher: &dyn Matcher, options: Options, layers: usize) -> Self {
        let Some(layer) = Layer::of(value) else { return Self::bare(value, matcher, options) };
        if layers == 0 {
            let mut swept = Self::bare(value, matcher, options);
            swept.found.unsearched = Some(Obstacle::PackedUnopened { kind: "too many layers" });
            return swept;
        }
        let mut swept = Self::within(&layer.content, matcher, options, layers - 1);
        swept.is_packed |= layer.is_packed();
        match swept.cell().map(|content| layer.around(content)) {
            Some(Some(new)) => swept.changes.push((value.to_vec(), new)),
            Some(None) => swept.block(Obstacle::InPackedData),
            None if swept.found.matches > 0 => {}
            None => {
                // The words may be the encoded text itself, or stand in a header.
                let is_container = swept.is_packed || matches!(*layer.content, [b'{' | b'[', ..]);
                let shortest = if is_container { BEYOND_CHANCE.min(value.len()) } else { 0 };
                // Packing can cut a value short, and so show a piece that it is not.
                let counts =
                    |hit: &Match| hit.range.len() >= shortest && !(hit.is_piece && swept.is_packed);
                if matcher.find(value).iter().any(counts) {
                    return Self::bare(value, matcher, options);
                }
            }
        }
        swept
    }

    fn bare(value: &[u8], matcher: &dyn Matcher, options: Options) -> Self {
        let inside = embedded::search(value, matcher);
        let mut swept =
            Self { found: inside.found, is_packed: inside.has_opened, ..Self::default() };
        if value.len() > LONGEST_ID && !swept.is_packed && str::from_utf8(value).is_err() {
            swept.may_be_broken = value[0] == 0x78 && decode::is_zlib_header(value);
            let kind = match Format::of(value, Path::new("")) {
                Format::Archive(kind) => Some(kind),
                Format::Sqlite => Some("SQLite"),
                _ => None,
            };
            let why = kind.map(|kind| Obstacle::PackedUnopened { kind });
            swept.found.unsearched = why.or(swept.found.unsearched);
        }
        swept.is_marked = options.drop_reasoning && find_mark(value).is_some();
        let may_be_sealed = options.follows_words && stream::find_seal(value).is_some();
        let (hits, traces) = matcher.find_with_traces(value);
        swept.found.traces += traces.len() as u64;
        if !hits.is_empty() || swept.is_marked || may_be_sealed {
            let mut new = value.to_vec();
            let survey = stream::in_place(&mut new, matcher, options);
            swept.found.add_survey(survey);
            swept.changes.extend((new != value).then(|| (value.to_vec(), new)));
        }
        swept
    }

    fn block(&mut self, obstacle: Obstacle) {
        self.found.block(obstacle);
        self.found.drops_reasoning = false;
        self.changes.clear();
    }

    /// Whether another column of the row has a hash or a length that the change would make false.
    fn would_falsify(&self, column: &str, other: ValueRef) -> bool {
        let name = column.to_lowercase();
        let mut words = name.split(|c: char| !c.is_alphanumeric());
        let is_digest = |word: &str| DIGEST_NAMES.split(' ').any(|known| word.ends_with(known));
        // Not every algorithm can be tried. Beside plain text, such a column is often a commit's.
        if self.is_packed && other != ValueRef::Null && words.any(is_digest) {
            return true;
        }
        let is_id = name == "id" || name.ends_with("_id");
        self.changes.iter().any(|(old, new)| match other {
            ValueRef::Integer(number) => {
                let is_length = !is_id && old.len() != new.len() && number == old.len() as i64;
                is_length || number.unsigned_abs() > 0xffff && number as u32 == crc32(old)
            }
            _ => has_digest(content(other), old),
        })
    }
}

/// The sessions in which a table's rows have had the words so far. Reasoning in their later rows
/// follows the words, as it does further down a transcript.
#[derive(Default)]
pub struct Sessions(HashSet<Vec<u8>>);

impl Sessions {
    /// Sweeps the next row, and gives the options that it was swept with.
    pub fn sweep(
        &mut self,
        row: &[(&str, ValueRef)],
        matcher: &dyn Matcher,
        options: Options,
    ) -> (Vec<Swept>, Options) {
        let is_session = |name| Lists::of(None).lists(|schema| schema.session_columns, name);
        let session = || row.iter().find(|(name, _)| is_session(name)).map(|(_, id)| content(*id));
        let follows_words = !self.0.is_empty() && session().is_some_and(|id| self.0.contains(id));
        let options = Options { follows_words, ..options };
        let swept = sweep_row(row, matcher, options);
        if swept.iter().any(|cell| cell.found.matches > 0 || cell.is_marked) {
            self.0.extend(session().map(Vec::from));
        }
        (swept, options)
    }
}

/// Each cell of a row, with its column's name.
pub fn sweep_row(row: &[(&str, ValueRef)], matcher: &dyn Matcher, options: Options) -> Vec<Swept> {
    let sweep = |(at, (_, cell)): (usize, &(&str, ValueRef))| {
        let mut swept = match content(*cell) {
            [] => return Swept::default(),
            value => Swept::of(value, matcher, options),
        };
        let mut others = row[..at].iter().chain(&row[at + 1..]);
        if swept.cell().is_some() && others.any(|(name, other)| swept.would_falsify(name, *other)) {
            swept.block(Obstacle::HashedCell);
        }
        swept
    };
    row.iter().enumerate().map(sweep).collect()
}

fn crc32(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

/// Whether a short value, such as a key, holds the start of a hash of `bytes`.
fn has_digest(value: &[u8], bytes: &[u8]) -> bool {
    if !(8..=256).contains(&value.len()) {
        return false;
    }
    let digests = [
        md5::Md5::digest(bytes).to_vec(),
        sha1::Sha1::digest(bytes).to_vec(),
        sha2::Sha256::digest(bytes).to_vec(),
        sha2::Sha512::digest(bytes).to_vec(),
    ];
    let lower = value.to_ascii_lowercase();
    let has = |value: &[u8], part: &[u8]| memmem::find(value, part).is_some();
    lower == format!("{:08x}", crc32(bytes)).as_bytes()
        || digests.iter().map(|digest| &digest[..6]).any(|start| {
            let base64 = base64::engine::general_purpose::STANDARD.encode(start);
            has(value, start)
                || has(value, base64.as_bytes())
                || has(&lower, hex::encode(start).as_bytes())
        })
}
