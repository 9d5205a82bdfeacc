//! The reader: a file's lines as messages and damage, from its start or from a cursor.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::cursor::Cursor;
use super::line::{Format, Line, Reading};
use super::state::{Extent, State};
use super::stream::Lines;
use super::window_state::WindowState;

/// The lines of one file that hold words or are damaged. An `Err` is the last item.
pub struct Reader<'a> {
    lines: Lines<'a>,
    state: State,
    /// Set at a last line without a line feed, which the next reading must see again.
    held_cursor: Option<Cursor>,
}

impl<'a> Reader<'a> {
    /// Tells zstd, gzip and the text encoding by content. `name`, the file's stem, stands in for a
    /// missing session or thread id. `project` goes into the origins of source lines.
    pub fn new(input: impl Read + 'a, name: &str, project: &str) -> io::Result<Self> {
        Ok(Self::of(Lines::sniff(input)?, State::new(name, Some(project))))
    }

    /// Carries on in an agent's transcript after `cursor`, or from the start if the file no longer
    /// fits it. There is no project here, so source lines are not recognised.
    pub fn resume(
        mut file: impl Read + Seek + 'a,
        path: impl AsRef<Path>,
        cursor: &Cursor,
    ) -> io::Result<Self> {
        if let Some(last) = cursor.landmarks.last()
            && let Some(state) = State::replay(&mut file, path.as_ref(), cursor)?
        {
            let offset = file.seek(SeekFrom::Start(last.end + 1))?;
            return Ok(Self::of(Lines::plain(file, last.line, last.blanks, offset), state));
        }
        file.rewind()?;
        Ok(Self::of(Lines::sniff(file)?, State::at(path.as_ref())))
    }

    fn of(lines: Lines<'a>, state: State) -> Self {
        Self { lines, state, held_cursor: None }
    }

    /// Tells the dialect where the file lies.
    pub fn at(mut self, path: &Path) -> Self {
        self.state.path = path.is_absolute().then(|| path.to_owned());
        self
    }

    /// Makes it give each message's whole text too, and the messages that were blanked.
    pub fn verbatim(mut self) -> Self {
        self.state.is_verbatim = true;
        self
    }

    /// Makes it take any longer line for damaged, without holding it in memory.
    pub fn with_longest_line(mut self, bytes: u64) -> Self {
        self.lines.longest = bytes;
        self
    }

    /// The private windows of an agent's file, as far as it has been read.
    pub fn window_state(&self) -> WindowState {
        self.state.windows
    }

    /// The number of the last line, once it has been read and had no line feed. Agents append
    /// only to plain files, so in any other that line is cut off for good.
    pub fn open_line(&self) -> Option<u64> {
        let is_open = self.held_cursor.is_some() && self.lines.is_plain();
        self.state.last_line.filter(|_| is_open).map(|place| place.line)
    }

    /// The position after the whole lines read so far. Only a plain UTF-8 file can be entered in
    /// the middle, so for any other this is the start.
    pub fn cursor(&self) -> Cursor {
        if !self.lines.is_plain() {
            return Cursor::default();
        }
        self.held_cursor.clone().unwrap_or_else(|| self.state.cursor())
    }
}

impl Iterator for Reader<'_> {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(line) = self.state.ready.pop_front() {
                return Some(Ok(line));
            }
            let raw = match self.lines.next() {
                Ok(Some(raw)) => raw,
                Ok(None) if self.state.finish() => continue,
                Ok(None) => return None,
                Err(cause) => return Some(Err(cause)),
            };
            if !raw.ended {
                self.held_cursor = Some(self.state.cursor());
            }
            self.state.take(&raw, Extent::Words);
        }
    }
}

impl Reading for Reader<'_> {
    fn format(&self) -> Option<Format> {
        self.state.format()
    }

    fn cwd(&self) -> Option<&str> {
        self.state.cwd.as_ref().map(|(_, cwd)| cwd.as_str())
    }

    fn repository(&self) -> Option<&str> {
        self.state.repository.as_deref()
    }
}
