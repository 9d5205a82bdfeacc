//! Reading efface's rendered replies back: which lines show which source or record.
//!
//! Transcripts outlive releases, so a shape that was ever printed stays here.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::agents;
use crate::ingest::transcript::DATA_TAG;
use crate::model::Ref;

/// Half a page of a long reply. A shorter block was not broken off.
const LEAST_PAGE_BYTES: usize = 14 << 10;
/// A heading's quotation starts within this many lines, after details such as the session.
const QUOTE_REACH: usize = 4;
/// How the agents mark where they took the middle out of a long output.
static GAP: LazyLock<Regex> = LazyLock::new(|| {
    let marks: Vec<_> =
        agents::names(|schema| schema.truncation_marks).map(regex::escape).collect();
    Regex::new(&format!(r"\d ({})", marks.join("|"))).expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// A source or a record, never a cut.
    Item(Ref),
    /// The entry in which the page before ended.
    EarlierPage,
    /// Text of a reply whose heading is lost.
    Unknown,
    /// A line of a block that no ref heads, such as a resumption note.
    Nobody,
}

pub struct Entry {
    pub owner: Owner,
    /// What may hold stored words. Refs, bars and line ends are left out, so that an entry whose
    /// parts are blanked reads back the same.
    pub parts: Vec<Range<usize>>,
    /// Its end was cut off with no sign, as at the end of a page.
    pub breaks_off: bool,
}

/// Each captures a ref as `ref`, and as `words` what the line itself says of it.
static HEADINGS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let shapes = [
        // A search or a read.
        r"^(?<ref>s\d+)(:\d+-\d+$|  \S)",
        r"^(?<ref>r\d+)  +(?<words>\S.*)",
        r"^Version \d+ \((?<ref>r\d+)\)  ",
        // A brief or a directive's report.
        r"^- (?<ref>[rs]\d+),? (?<words>.*)",
        // A write's receipt.
        r"^\w+:? (?<words>.*) \((?<ref>r\d+), version \d+",
    ];
    shapes.into_iter().filter_map(|shape| Regex::new(shape).ok()).collect()
});
/// Within an entry: the source of the quotation that follows, or another record with its key.
static MENTION: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let shapes = [r": (?<ref>s\d+):\d+-\d+", r"^[ └├─]+(?<ref>r\d+) +(?<words>\S.*)"];
    shapes.into_iter().filter_map(|shape| Regex::new(shape).ok()).collect()
});

/// A source's words on the line of its ref, in a list or an error. It is known outside the tags too.
static ROW: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let shape = r"(^ +|^|\\n)(?<ref>s\d+) +(first |last |file |nearest |) *\| (?<words>.*)";
    Regex::new(shape).into_iter().collect()
});

/// The entries of the replies in `text`. What the command line prints has no tags, so outside them
/// only a heading with quoted lines, and the lines under it, are taken for efface's. Compilers and
/// tables put lines behind bars too.
pub fn read(text: &str) -> Vec<Entry> {
    let mut reader = Reader::default();
    // An agent may escape the brackets in what a hook gives it.
    let openings = ["<", "&lt;"].map(|less| format!("{less}{DATA_TAG} note=\""));
    let closings = [format!("</{DATA_TAG}>"), format!("&lt;/{DATA_TAG}&gt;")];
    let mut lines = text.split_inclusive('\n');
    let mut end = 0;
    while let Some(whole) = lines.next() {
        let (start, line) = (end, whole.trim_end_matches(['\n', '\r']));
        end += whole.len();
        if openings.iter().any(|opening| line.contains(opening)) {
            reader.close(start);
            reader.block = Some(start);
            // Every first page has its outcome before the tag.
            if text.starts_with(&openings[0]) && start == 0 {
                reader.begin(Owner::EarlierPage);
            }
        } else if closings.iter().any(|closing| line.starts_with(closing)) {
            reader.close(start);
        } else {
            let under = lines.clone().take(QUOTE_REACH).take_while(|next| next.starts_with("  "));
            let leads_quote = under.filter_map(quoted).next().is_some();
            reader.line(line, start, leads_quote);
        }
    }
    reader.close(end);
    reader.entries
}

#[derive(Default)]
struct Reader {
    entries: Vec<Entry>,
    /// Where the block that is open began.
    block: Option<usize>,
    /// The entry that indented lines belong to.
    current: Option<usize>,
    /// The entry of the source that a record is quoting.
    cited: Option<usize>,
}

impl Reader {
    fn add(&mut self, owner: Owner, words: Option<Range<usize>>) -> usize {
        self.entries.push(Entry { owner, parts: Vec::from_iter(words), breaks_off: false });
        self.entries.len() - 1
    }

    fn begin(&mut self, owner: Owner) -> usize {
        self.cited = None;
        let entry = self.add(owner, None);
        *self.current.insert(entry)
    }

    fn close(&mut self, at: usize) {
        if self.block.take().is_some_and(|start| at - start >= LEAST_PAGE_BYTES) {
            for entry in self.current.into_iter().chain(self.cited) {
                self.entries[entry].breaks_off = true;
            }
        }
        (self.current, self.cited) = (None, None);
    }

    fn line(&mut self, line: &str, start: usize, leads_quote: bool) {
        let from = |offset: usize| start + offset..start + line.len();
        let indent = line.len() - line.trim_start().len();
        let owner = self.current.map(|entry| self.entries[entry].owner);
        let in_block = self.block.is_some();
        if let Some(words) = quoted(line).filter(|_| in_block || owner.is_some()) {
            let entry = self.current.unwrap_or_else(|| self.begin(Owner::Unknown));
            for entry in self.cited.into_iter().chain([entry]) {
                self.entries[entry].parts.push(from(words));
            }
        } else if let Some((what, words)) =
            line.contains(" | ").then(|| capture(&ROW, line, start)).flatten()
        {
            self.add(Owner::Item(what), words);
        } else if let Some((what, words)) =
            (in_block || leads_quote).then(|| capture(&HEADINGS, line, start)).flatten()
        {
            let entry = self.begin(Owner::Item(what));
            self.entries[entry].parts.extend(words);
        } else if owner == Some(Owner::EarlierPage) || indent > 0 && owner.is_some() {
            let mention = capture(&MENTION, line, start);
            let words = match &mention {
                Some((_, words)) => words.clone(),
                None if matches!(owner, Some(Owner::Item(Ref::Source(_)))) => None,
                None => Some(from(indent)),
            };
            self.current.iter().for_each(|&entry| self.entries[entry].parts.extend(words.clone()));
            self.cited = mention.map(|(what, words)| self.add(Owner::Item(what), words));
        } else {
            (self.current, self.cited) = (None, None);
            match in_block.then(|| capture(&MENTION, line, start)) {
                Some(Some((what, words @ Some(_)))) => _ = self.add(Owner::Item(what), words),
                Some(_) => _ = self.add(Owner::Nobody, Some(from(indent))),
                None => {}
            }
        }
        // What follows a gap may be another entry's. It stays this one's too, to be safe.
        if let Some(gap) = GAP.find(line).filter(|_| owner.is_some()) {
            let rest = from(gap.end());
            self.current.get_or_insert(self.entries.len() - 1);
            self.cited = Some(self.add(Owner::Unknown, Some(rest)));
        }
    }
}

/// Where the words of a line behind a bar begin.
fn quoted(line: &str) -> Option<usize> {
    let words = line.strip_prefix("  ")?.trim_start_matches(' ').strip_prefix("| ")?;
    Some(line.len() - words.len())
}

fn capture(shapes: &[Regex], line: &str, start: usize) -> Option<(Ref, Option<Range<usize>>)> {
    let found = shapes.iter().find_map(|shape| shape.captures(line))?;
    let words = found.name("words").map(|words| start + words.start()..start + words.end());
    Some((Ref::parse(found.name("ref")?.as_str())?, words))
}
