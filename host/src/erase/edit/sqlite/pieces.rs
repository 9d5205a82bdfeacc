//! The replies that an agent logs one streamed piece to a row, with no thread id. Words that lie
//! across pieces are in no single cell, so the pieces are joined before they are searched.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use rusqlite::{Connection, Result};

use super::query::content;
use crate::agents;
use crate::agents::files::StreamedLog;
use crate::erase::by_text::stream::OutsideIds;
use crate::model::Time;
use crate::text::finder::{Match, Matcher};

pub(super) fn formats() -> impl Iterator<Item = &'static StreamedLog> {
    agents::ALL.iter().filter_map(|agent| agent.streamed_log())
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Piece {
    pub(super) process: String,
    /// Seconds and nanoseconds since 1970.
    pub(super) logged: (i64, i64),
    pub text: String,
}

impl Piece {
    pub fn at(&self) -> Time {
        let (seconds, nanoseconds) = self.logged;
        Time(seconds.saturating_mul(1000).saturating_add(nanoseconds / 1_000_000))
    }
}

/// The pieces of one process, in order.
#[derive(Default)]
pub struct Stream {
    pub pieces: Vec<Piece>,
    places: Vec<Place>,
}

/// Where a piece is stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Row(i64),
    /// In free space or in the WAL.
    Deleted,
    /// Nowhere: it is the line end that is added after a reply.
    ReplyEnd,
}

impl Stream {
    fn push(&mut self, piece: Piece, place: Place) {
        self.pieces.push(piece);
        self.places.push(place);
    }

    /// The indexes of each reply's pieces, as far as the log marks the ends.
    pub fn replies(&self) -> impl Iterator<Item = Range<usize>> {
        let mut next = 0;
        self.places.split(|place| *place == Place::ReplyEnd).map(move |reply| {
            let start = next;
            next += reply.len() + 1;
            start..start + reply.len()
        })
    }

    /// The pieces as one text, each first passed through `spell`.
    pub fn join(&self, spell: impl Fn(&str) -> String) -> Joined {
        let mut joined = Joined { text: String::new(), bounds: vec![0] };
        for piece in &self.pieces {
            joined.text += &spell(&piece.text);
            joined.bounds.push(joined.text.len());
        }
        joined
    }
}

pub struct Joined {
    pub text: String,
    /// Where each piece starts, and where the last one ends.
    pub bounds: Vec<usize>,
}

impl Joined {
    /// The indexes of the pieces that have a part of these bytes.
    pub fn pieces(&self, bytes: Range<usize>) -> Range<usize> {
        let first = self.bounds.partition_point(|&start| start <= bytes.start) - 1;
        first..self.bounds.partition_point(|&start| start < bytes.end)
    }
}

/// Gives the indexes of the pieces that go.
pub type Choice<'a> = &'a dyn Fn(&Stream) -> Vec<usize>;

/// Each process's pieces, read in two ways. One has its rows, with a line end after each reply so
/// that replies do not run together. The other has no such breaks, and has the deleted pieces too:
/// the agent prunes its oldest rows, also in the middle of a word.
pub(super) struct Log(Vec<Stream>);

impl Log {
    /// Empty for any other database. `carved` are the pieces in its raw bytes.
    pub fn read(db: &Connection, carved: &[Piece]) -> Result<Self> {
        let mut live: BTreeMap<String, Stream> = BTreeMap::new();
        let mut all = Vec::new();
        let rows = formats().map(|format| rows(db, format)).collect::<Result<Vec<_>>>()?;
        for (piece, place) in rows.into_iter().flatten() {
            all.extend((place != Place::ReplyEnd).then(|| (piece.clone(), place)));
            live.entry(piece.process.clone()).or_default().push(piece, place);
        }
        let has_row: HashSet<&Piece> = all.iter().map(|(piece, _)| piece).collect();
        let deleted = carved.iter().filter(|piece| !has_row.contains(piece));
        let mut merged: Vec<_> = deleted.map(|piece| (piece.clone(), Place::Deleted)).collect();
        merged.extend(all);
        merged.sort_by_key(|(piece, _)| piece.logged);
        let mut whole: BTreeMap<String, Stream> = BTreeMap::new();
        for (piece, place) in merged {
            whole.entry(piece.process.clone()).or_default().push(piece, place);
        }
        Ok(Self(live.into_values().chain(whole.into_values()).collect()))
    }

    /// How often each secret occurs where a search of single cells and raw bytes misses it.
    pub fn count(&self, matcher: &dyn Matcher) -> BTreeMap<usize, u64> {
        let (mut counts, mut seen) = (BTreeMap::new(), HashSet::new());
        for stream in &self.0 {
            for (which, indexes) in hits(stream, matcher) {
                let is_counted = match &stream.pieces[indexes.clone()] {
                    [one] => !matcher.find(format!("{:?}", one.text).as_bytes()).is_empty(),
                    _ => false,
                };
                if !is_counted && seen.insert((which, &stream.pieces[indexes.start])) {
                    *counts.entry(which).or_default() += 1;
                }
            }
        }
        counts
    }

    pub fn chosen(&self, choice: Choice) -> BTreeSet<Place> {
        let places = self.0.iter().flat_map(|s| choice(s).into_iter().map(|at| s.places[at]));
        places.filter(|place| *place != Place::ReplyEnd).collect()
    }

    /// The agent never reads these rows back, so they can go whole.
    pub fn delete(&self, db: &Connection, choice: Choice) -> Result<()> {
        for place in self.chosen(choice) {
            if let Place::Row(row) = place {
                db.prepare_cached("DELETE FROM logs WHERE rowid = ?1")?.execute([row])?;
            }
        }
        Ok(())
    }
}

/// The indexes of the pieces that have a part of the words.
pub(super) fn holding(stream: &Stream, matcher: &dyn Matcher) -> Vec<usize> {
    let joined = stream.join(str::to_owned);
    let hits = OutsideIds(matcher).find(joined.text.as_bytes());
    let parts = hits.iter().flat_map(Match::parts).filter(|part| !part.is_empty());
    parts.flat_map(|part| joined.pieces(part)).collect()
}

fn hits(stream: &Stream, matcher: &dyn Matcher) -> Vec<(usize, Range<usize>)> {
    let joined = stream.join(str::to_owned);
    let hits = OutsideIds(matcher).find(joined.text.as_bytes());
    hits.into_iter().map(|hit| (hit.which, joined.pieces(hit.range))).collect()
}

fn rows(db: &Connection, format: &StreamedLog) -> Result<Vec<(Piece, Place)>> {
    let columns: Vec<String> = db
        .prepare("SELECT name FROM pragma_table_info('logs', 'main')")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_>>()?;
    let has = |name: &str| columns.iter().any(|column| column == name);
    if !has("target") || !has("feedback_log_body") {
        return Ok(Vec::new());
    }
    let [process, seconds, nanoseconds] =
        ["process_uuid", "ts", "ts_nanos"].map(|name| if has(name) { name } else { "NULL" });
    let mut select = db.prepare(&format!(
        "SELECT iif(target = ?1, rowid, NULL), feedback_log_body, {process}, {seconds}, {nanoseconds}
         FROM main.logs WHERE target IN (?1, ?2) ORDER BY rowid"
    ))?;
    let rows = select.query_map([format.piece, format.reply_end], |row| {
        let text = |at| row.get_ref(at).map(|cell| String::from_utf8_lossy(content(cell)));
        let (id, body): (Option<i64>, _) = (row.get(0)?, text(1)?);
        let quoted = id.map_or(Some("\n"), |_| Some(body.split_once(format.opening)?.1));
        let logged = (row.get(3).unwrap_or(0), row.get(4).unwrap_or(0));
        let process = text(2)?.into_owned();
        let place = id.map_or(Place::ReplyEnd, Place::Row);
        Ok(quoted.map(|quoted| (Piece { process, logged, text: unquote(quoted) }, place)))
    })?;
    rows.filter_map(Result::transpose).collect()
}

/// Whether a cell is a piece, and so may have only the start or the end of a value.
pub(super) fn is_piece(cell: &[u8]) -> bool {
    formats().any(|format| cell.starts_with(format.opening.as_bytes()))
}

/// The text up to the closing quote, without the escapes of Rust's `Debug`.
pub(super) fn unquote(quoted: &str) -> String {
    let (mut text, mut rest) = (String::new(), quoted.chars());
    while let Some(character) = rest.next().filter(|character| *character != '"') {
        text.extend(match character {
            '\\' => match rest.next() {
                Some('n') => Some('\n'),
                Some('r') => Some('\r'),
                Some('t') => Some('\t'),
                Some('0') => Some('\0'),
                Some('u') => {
                    let digits: String = rest.by_ref().skip(1).take_while(|c| *c != '}').collect();
                    u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
                }
                other => other,
            },
            plain => Some(plain),
        });
    }
    text
}

#[test]
fn unquoting_undoes_debug() {
    let text = "it's \"a\\n\"\r\n\t\0 e\u{301} \u{200b}日本 \u{1b}";
    assert_eq!(unquote(&format!("{text:?} and more")[1..]), text);
}
