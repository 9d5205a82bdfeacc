//! Finding efface's replies and calls in a text, through any depth of JSON inside strings.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::calls::Call;
use super::entries::{self, Entry, Owner};
use super::{Sought, directives, edges};
use crate::erase::edit::escapes::{Unescaped, between};
use crate::erase::edit::source::{DEEPEST, Source, children, descend, span};
use crate::model::{RecordId, Ref};
use crate::text::directive;
use crate::text::filler::{filler, is_filler};
use crate::text::json::{Object, Value};

/// Levels of JSON inside strings. The agents use three.
const MOST_LEVELS: usize = 6;
/// A shorter number in a script could be anything.
const LEAST_DIGITS: usize = 4;
/// How far before a string in a script its name is looked for.
const NAME_REACH: usize = 64;
/// The first member of a dialect's reply that holds stored text.
const NOTICE: &str = "notice";
/// The members of a JSON reply that name an item, and those that show its words.
const REFS: &[&str] = &["ref", "id", "obsId", "lessonId", "source"];
const WORDS: &[&str] = &[
    "key", "title", "text", "why", "quote", "content", "context", "value", "metadata", "tags",
    "paths", "options",
];
/// The members that hold a fixed name or a ref, which a very short text could equal by chance.
const NAMES: &[&str] = &[
    "kind",
    "stance",
    "role",
    "outcome",
    "op",
    "type",
    "source",
    "record",
    "supersedes",
    "refs",
    "sources",
    "sessionId",
    "timestamp",
    "at",
    "updated_at",
    "state",
    "author",
    "project",
    "session",
    "cwd",
];

/// A `ref` and the member that follows it in what `--json` prints. Other programs have refs too.
static OWN_JSON: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""ref":"([rs]\d+","(id|key|version|kind)|s\d+:\d+-\d+","\w+)":"#)
        .expect("the pattern is valid")
});

/// Filler has no escapes, so it is valid at every level.
pub struct Edit {
    pub range: Range<usize>,
    is_number: bool,
}

impl Edit {
    pub fn bytes(&self) -> Vec<u8> {
        if self.is_number { b"0".to_vec() } else { filler(self.range.len()) }
    }
}

/// Whose JSON a value is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Foreign,
    Reply,
    /// An object of a reply that names an item which stays.
    KeptItem,
    Arguments,
}

pub struct Walk<'a> {
    pub sought: &'a Sought,
    /// A copy was met, though it may be blank already.
    pub has_met: bool,
    /// A page broke off inside an entry that goes. Pages do not name each other, so the start of
    /// every later one goes too.
    is_continued: bool,
}

impl<'a> Walk<'a> {
    pub fn new(sought: &'a Sought) -> Self {
        Self { sought, has_met: false, is_continued: false }
    }

    /// At `level` 0 the text is the agent's own line or cell, and below that what it holds.
    pub fn text(&mut self, text: &str, level: usize) -> Vec<Edit> {
        if level > MOST_LEVELS || !self.sought.may_be_in(text.as_bytes()) {
            return Vec::new();
        }
        if let Some(edits) = self.json(text, level, Within::Foreign) {
            return edits;
        }
        let mut edits = self.entries(text);
        if let Sought::Items(items) = self.sought {
            edits.extend(self.blank(text, directives::sayings(items, text)));
        }
        // JSON after a preamble, JSON that was cut short, and a log's quoted strings.
        let sought = self.sought;
        for line in text.lines().filter(|line| sought.may_be_in(line.as_bytes())) {
            let found = self.json(line, level, Within::Foreign).unwrap_or_else(|| {
                let is_reply = line.contains(&format!("{{\"{NOTICE}\":"));
                let mut found = if is_reply { self.script(line) } else { Vec::new() };
                for part in between(line, b'"').filter(|part| is_string(line, part)) {
                    found.extend(inside(line, part, |words| self.text(words, level + 1)));
                }
                found
            });
            edits.extend(moved(found, span(text, line).start));
        }
        edits
    }

    fn entries(&mut self, text: &str) -> Vec<Edit> {
        let mut ranges = Vec::new();
        for entry in entries::read(text) {
            let gone = match entry.owner {
                Owner::EarlierPage if self.is_continued => entry.parts.clone(),
                _ => self.sought.in_entry(text, &entry),
            };
            let is_named = matches!((self.sought, entry.owner), (Sought::Items(_), Owner::Item(_)));
            self.is_continued |= is_named && entry.breaks_off && !gone.is_empty();
            ranges.extend(gone);
        }
        self.blank(text, ranges)
    }

    /// `None` unless the text is an object or an array.
    fn json(&mut self, text: &str, level: usize, within: Within) -> Option<Vec<Edit>> {
        let source = Source::new(text.as_bytes());
        let root = source.json().filter(|root| root.raw().starts_with(['{', '[']))?;
        let is_reply = root.object().is_some_and(|root| root.names().next() == Some(NOTICE))
            || level > 0 && OWN_JSON.is_match(text);
        let within = if is_reply && within == Within::Foreign { Within::Reply } else { within };
        let is_shortened = within == Within::Reply && text.contains("\"truncated\":true");
        let (mut edits, mut pending) = (Vec::new(), vec![(Cow::from(""), root, within, 0)]);
        while let Some((name, value, mut within, depth)) = pending.pop() {
            let object = value.object();
            let is_ours = matches!(within, Within::Reply | Within::Arguments);
            if is_ours && self.is_copy(&name, value) {
                edits.extend(self.wipe(text, value));
                continue;
            }
            if let Some(written) = inner(value) {
                if within != Within::Foreign || self.sought.may_be_in(written.as_bytes()) {
                    let read = |words: &str| self.string(words, level + 1, within, is_shortened);
                    edits.extend(inside(text, span(text, written), read));
                }
                continue;
            }
            let (mut call, mut goes) = (None, false);
            match (&object, self.sought) {
                (Some(object), _) if within == Within::Foreign => call = Call::of(object),
                (Some(object), Sought::Items(items)) if within != Within::Arguments => {
                    if let Some(what) = named(object) {
                        (within, goes) = (Within::KeptItem, items.has(what));
                    }
                }
                _ => {}
            }
            for (member, child) in children(value).into_iter().rev().filter(|_| depth < DEEPEST) {
                let is_arguments = |call: &Call| std::ptr::eq(call.arguments.raw(), child.raw());
                if goes && WORDS.contains(&&*member) {
                    edits.extend(self.wipe(text, child));
                    continue;
                }
                let is_call = call.as_ref().is_some_and(is_arguments);
                let within = if is_call { Within::Arguments } else { within };
                let name = if object.is_some() { member } else { name.clone() };
                pending.push((name, child, within, depth + 1));
            }
        }
        Some(edits)
    }

    fn string(&mut self, words: &str, level: usize, within: Within, breaks_off: bool) -> Vec<Edit> {
        match (within, self.sought) {
            (Within::Arguments, Sought::Items(_)) if level <= MOST_LEVELS => {
                self.json(words, level, within).unwrap_or_else(|| self.script(words))
            }
            (Within::Reply, Sought::Words(sought)) => {
                let parts = std::iter::once(0..words.len()).collect();
                let entry = Entry { owner: Owner::Unknown, parts, breaks_off };
                self.blank(words, edges::remnants(sought, words, &entry))
            }
            _ => self.text(words, level),
        }
    }

    /// The numbers and strings of a script or a command, each string taken as the value of the name before it.
    fn script(&mut self, script: &str) -> Vec<Edit> {
        let Sought::Items(items) = self.sought else { return Vec::new() };
        let is_copy = |part: &Range<usize>| {
            let reach = script.floor_char_boundary(part.start.saturating_sub(NAME_REACH));
            let before =
                script[reach..part.start].trim_end_matches(['"', '\'', '`', ' ', ':', '[']);
            let name = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
            let (name, written) = (name.unwrap_or_default(), &script[part.clone()]);
            let is_key = script.as_bytes().get(part.end + 1) == Some(&b':');
            let spellings = [written, &Unescaped::of(written).text];
            !is_key
                && !NAMES.contains(&name)
                && spellings.iter().any(|words| items.is_copy(words, name == "quote"))
        };
        let parts = b"\"'`".iter().flat_map(|&quote| between(script, quote));
        let words = script.split(|c: char| c.is_whitespace() || ":,[]{}".contains(c));
        let numbers =
            words.filter(|word| word.len() >= LEAST_DIGITS && word.parse::<i64>().is_ok());
        let numbers = numbers.filter(|number| items.is_copy(number, false));
        let numbers = numbers.map(|number| Edit { range: span(script, number), is_number: true });
        // A string that holds a number is filled over it.
        numbers.chain(self.blank(script, parts.filter(is_copy).collect())).collect()
    }

    fn is_copy(&self, name: &str, value: Value) -> bool {
        let Sought::Items(items) = self.sought else { return false };
        let text = match value.string() {
            Some(text) => text,
            None if ["value", "metadata", "before", "after"].contains(&name) => value.raw().into(),
            None => return false,
        };
        !NAMES.contains(&name) && items.is_copy(&text, name == "quote")
    }

    fn blank(&mut self, text: &str, mut ranges: Vec<Range<usize>>) -> Vec<Edit> {
        self.has_met |= !ranges.is_empty();
        ranges.retain(|range| !is_filler(&text[range.clone()]));
        ranges.into_iter().map(|range| Edit { range, is_number: false }).collect()
    }

    /// Leaves the keys, and nothing of the strings and numbers.
    fn wipe(&mut self, text: &str, value: Value) -> Vec<Edit> {
        let (mut strings, mut numbers) = (Vec::new(), Vec::new());
        descend(value, &mut |value| match inner(value) {
            Some(written) => strings.push(span(text, written)),
            None => numbers.extend(value.scalar().map(|_| span(text, value.raw()))),
        });
        let numbers = numbers.into_iter().map(|range| Edit { range, is_number: true });
        self.blank(text, strings).into_iter().chain(numbers).collect()
    }
}

/// The source or record that an object of a reply is about.
fn named(object: &Object) -> Option<Ref> {
    let version = || Some(Ref::Record(RecordId(object.string("entry_version")?.parse().ok()?)));
    match REFS.iter().find_map(|name| Ref::parse(&object.string(name)?)).or_else(version)? {
        Ref::Cut(cut) => Some(Ref::Source(cut.source)),
        what => Some(what),
    }
}

/// Whether a stretch between quotes can hold more than the line that it is part of has shown.
fn is_string(line: &str, part: &Range<usize>) -> bool {
    let words = &line[part.clone()];
    words.contains('\\') || words.len() < line.len() && directive::parse(words).is_some()
}

/// What stands between a string's quotes.
fn inner(value: Value<'_>) -> Option<&str> {
    value.raw().strip_prefix('"')?.strip_suffix('"')
}

/// The edits that `find` makes in what a part of `text` spells, as edits of `text`.
fn inside(text: &str, part: Range<usize>, find: impl FnOnce(&str) -> Vec<Edit>) -> Vec<Edit> {
    let read = Unescaped::of(&text[part.clone()]);
    let written = |edit: Edit| Edit { range: read.written(edit.range), ..edit };
    moved(find(&read.text).into_iter().map(written), part.start).collect()
}

fn moved(edits: impl IntoIterator<Item = Edit>, by: usize) -> impl Iterator<Item = Edit> {
    edits
        .into_iter()
        .map(move |edit| Edit { range: edit.range.start + by..edit.range.end + by, ..edit })
}
