//! Text for a person or a model to read. Everything written here is made harmless first, so stored
//! text cannot move a cursor, retitle a window or reorder a line.

#[cfg(test)]
mod fuzz;

use std::fmt::{Display, Write};
use std::os::fd::AsFd;

use textwrap::Options;
use textwrap::WordSplitter::NoHyphenation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Adds a line to a [`Page`], wrapped at its width.
macro_rules! say {
    ($page:expr, $($format:tt)+) => { $page.wrapped(&format!($($format)+)) };
}
pub(crate) use say;

pub struct Page {
    text: String,
    /// In columns. Only a terminal has one.
    width: Option<usize>,
    /// In rows, where there is a width.
    height: usize,
    colour: bool,
    /// Where the latest gap ends.
    gap_end: Option<usize>,
}

impl Page {
    pub fn plain() -> Self {
        Self { text: String::new(), width: None, height: usize::MAX, colour: false, gap_end: None }
    }

    /// A page that fits `output`, if that is a terminal.
    pub fn for_output(output: impl AsFd) -> Self {
        let Ok(size) = rustix::termios::tcgetwinsize(output) else { return Self::plain() };
        let unwanted = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_none_or(|term| term == "dumb");
        let width = if size.ws_col == 0 { 80 } else { usize::from(size.ws_col).max(20) };
        let height = if size.ws_row == 0 { 24 } else { size.ws_row.into() };
        Self { width: Some(width), height, colour: !unwanted, ..Self::plain() }
    }

    pub fn is_terminal(&self) -> bool {
        self.width.is_some()
    }

    /// Whether the window shows all of it, below `used` rows of other text.
    pub fn fits(&self, used: usize) -> bool {
        let rows = |line: &str| line.width().div_ceil(self.width.unwrap_or(usize::MAX)).max(1);
        used + self.text.lines().map(rows).sum::<usize>() <= self.height
    }

    /// The columns left for a passage after `used` of them.
    pub fn room(&self, used: usize) -> usize {
        self.width.map_or(200, |width| width.saturating_sub(used).max(10))
    }

    pub fn push(&mut self, text: impl Display) {
        self.text.push_str(&harmless(&text.to_string().replace("\r\n", "\n")));
    }

    pub fn strong(&mut self, text: impl Display) {
        self.text.push_str(if self.colour { "\x1b[1;33m" } else { "" });
        self.push(text);
        self.text.push_str(if self.colour { "\x1b[0m" } else { "" });
    }

    pub fn line(&mut self, text: impl Display) {
        self.push(text);
        self.text.push('\n');
    }

    /// A blank line, unless the page is empty or already ends in one.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
            self.gap_end = Some(self.text.len());
        }
    }

    /// One paragraph, broken at spaces. Later lines keep the first one's indentation.
    pub fn wrapped(&mut self, text: &str) {
        let body = text.trim_start_matches(' ');
        let indent = &text[..text.len() - body.len()];
        let (mut line, mut used) = (indent.to_owned(), indent.len());
        for (index, word) in body.split([' ', '\n']).enumerate() {
            // A word that no line can hold, such as a long path, stays beside its label.
            let overflows =
                |width| used + 1 + word.width() > width && indent.len() + word.width() <= width;
            if index > 0 && self.width.is_some_and(overflows) {
                self.line(line.trim_end());
                (line, used) = (indent.to_owned(), indent.len());
            } else if index > 0 {
                line.push(' ');
                used += 1;
            }
            line.push_str(word);
            used += word.width();
        }
        self.line(line);
    }

    /// Stored text in full. The bar in front of each line keeps it from passing as efface's own.
    pub fn quote(&mut self, indent: &str, text: &str) {
        let options = Options::new(self.room(indent.len() + 2)).word_splitter(NoHyphenation);
        for line in text.split(['\n', '\u{2028}', '\u{2029}']) {
            let mut line = harmless(line.trim_end_matches('\r'));
            if self.width.is_some() {
                // textwrap gives a tab no width, and a line that overflows would lose its bar.
                line = textwrap::fill(&line.replace('\t', "    "), &options);
            }
            line.split('\n').for_each(|part| self.line(format!("{indent}| {part}")));
        }
    }

    /// Aligned columns, each row on one line. The widest columns give way until the table fits.
    pub fn table(&mut self, indent: &str, rows: &[Vec<String>]) {
        self.aligned(indent, rows).iter().for_each(|line| self.line(line));
    }

    /// The lines of such a table.
    pub fn aligned(&self, indent: &str, rows: &[Vec<String>]) -> Vec<String> {
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let widest = |column| {
            rows.iter().filter_map(|row| row.get(column)).map(|c: &String| c.width()).max()
        };
        let mut widths: Vec<usize> =
            (0..columns).map(|c| widest(c).unwrap_or(0).min(200)).collect();
        let room = self
            .width
            .map_or(usize::MAX, |_| self.room(indent.len() + 2 * columns.saturating_sub(1)));
        while widths.iter().sum::<usize>() > room {
            // The first column holds the refs, which are of no use cut short.
            let Some(widest) = widths.iter_mut().skip(1).filter(|width| **width > 4).max() else {
                break;
            };
            *widest -= 1;
        }
        let line = |row: &Vec<String>| {
            let mut line = indent.to_owned();
            for (cell, &width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
                let cell = shorten(cell, width);
                let _ = write!(line, "{cell}{:1$}", "", width.saturating_sub(cell.width()) + 2);
            }
            line.trim_end().to_owned()
        };
        rows.iter().map(line).collect()
    }

    /// Without a gap at its end, where there is nothing to set apart.
    pub fn into_text(mut self) -> String {
        if self.gap_end == Some(self.text.len()) {
            self.text.pop();
        }
        self.text
    }
}

fn harmless(text: &str) -> String {
    text.replace(|c| is_hazard(c) && !matches!(c, '\n' | '\t'), "\u{FFFD}")
}

/// Control characters, and those that change the direction of text.
pub fn is_hazard(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line of at most `columns` columns.
pub fn shorten(text: &str, columns: usize) -> String {
    let (mut short, mut used) = (String::new(), 0);
    let words = text.split_whitespace().enumerate();
    for c in
        words.flat_map(|(index, word)| (index > 0).then_some(' ').into_iter().chain(word.chars()))
    {
        used += c.width().unwrap_or(1);
        short.push(c);
        // The second test bounds a run of characters that take no room.
        if used > columns || short.len() > columns * 8 {
            while used >= columns
                && let Some(last) = short.pop()
            {
                used -= last.width().unwrap_or(1);
            }
            return short + "…";
        }
    }
    short
}

/// `1 source`, `2 sources`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count if noun.ends_with("ch") => format!("{count} {noun}es"),
        count if noun.ends_with("ry") || noun.ends_with("py") => {
            format!("{count} {}ies", &noun[..noun.len() - 1])
        }
        count => format!("{count} {noun}s"),
    }
}

pub fn size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}

/// The first few of a list, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn narrow(width: usize) -> Page {
        Page { width: Some(width), ..Page::plain() }
    }

    #[test]
    fn escapes_do_not_get_through() {
        let mut page = Page::plain();
        page.line("a\x1b[2Jb\u{9b}c\u{202E}d\re");
        assert_eq!(page.into_text(), "a\u{FFFD}[2Jb\u{FFFD}c\u{FFFD}d\u{FFFD}e\n");
    }

    #[test]
    fn a_table_fits_and_keeps_its_refs() {
        let mut page = narrow(24);
        page.table("", &[vec!["s100000".into(), "周五把备份搬到机房\nand more".into()]]);
        assert_eq!(page.into_text(), "s100000  周五把备份搬到…\n");
    }

    #[test]
    fn a_long_stored_line_keeps_its_bar() {
        let mut page = narrow(20);
        page.quote("", "one two three four five\nabcdefghijklmnopqrstuvwxyz");
        assert_eq!(
            page.into_text(),
            "| one two three four\n| five\n| abcdefghijklmnopqr\n| stuvwxyz\n"
        );
    }

    #[test]
    fn a_paragraph_keeps_its_indentation() {
        let mut page = narrow(20);
        page.wrapped("  one two three four five");
        assert_eq!(page.into_text(), "  one two three four\n  five\n");
    }
}
