//! The one list of rows that can be marked. All stored text reaches the screen through [`clean`].

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use crate::text::page::{is_hazard, shorten};
use crate::text::terms::Query;

const PAGE: usize = 8;
/// A row's text starts about this many bytes before its first match.
const LEAD: usize = 30;

#[derive(Clone, Default)]
pub struct Row {
    pub head: String,
    pub text: String,
    pub can_be_marked: bool,
    pub is_marked: bool,
}

impl Row {
    pub fn plain(head: impl Into<String>, text: impl Into<String>) -> Self {
        Self { head: head.into(), text: text.into(), ..Self::default() }
    }

    pub fn markable(head: impl Into<String>, text: impl Into<String>) -> Self {
        Self { can_be_marked: true, ..Self::plain(head, text) }
    }
}

#[derive(Default)]
pub struct List {
    pub rows: Vec<Row>,
    /// Its words stand out.
    pub query: Option<Query>,
    pub selected: usize,
    first: usize,
    /// While the selected row fills the list: the first of its lines that shows.
    unfolded: Option<usize>,
}

/// With nothing that a terminal would act on.
pub fn clean(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace('\t', "    ")
        .replace(|c| is_hazard(c) && c != '\n', "\u{FFFD}")
}

impl List {
    pub fn of(rows: Vec<Row>) -> Self {
        Self { rows, ..Self::default() }
    }

    pub fn select(&mut self, row: usize) {
        self.selected = row.min(self.rows.len().saturating_sub(1));
    }

    pub fn unfold(&mut self) {
        self.unfolded = Some(0);
    }

    /// Returns whether the key was one of its own.
    pub fn press(&mut self, key: KeyEvent) -> bool {
        let step = match key.code {
            KeyCode::Down | KeyCode::Char('j') => 1,
            KeyCode::Up | KeyCode::Char('k') => -1,
            KeyCode::PageDown => PAGE.cast_signed(),
            KeyCode::PageUp => -PAGE.cast_signed(),
            KeyCode::End => isize::MAX,
            KeyCode::Home => isize::MIN,
            KeyCode::Char('v') if self.unfolded.is_none() => {
                self.unfold();
                return true;
            }
            KeyCode::Char('v') | KeyCode::Esc | KeyCode::Left => {
                return self.unfolded.take().is_some();
            }
            _ => return false,
        };
        match &mut self.unfolded {
            Some(line) => *line = line.saturating_add_signed(step),
            None => self.select(self.selected.saturating_add_signed(step)),
        }
        true
    }

    pub fn draw(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        self.select(self.selected);
        if let Some(first) = self.unfolded.filter(|_| !self.rows.is_empty()) {
            let lines = self.lines(self.selected, width, None);
            let first = *self.unfolded.insert(first.min(lines.len().saturating_sub(height)));
            return frame.render_widget(
                Paragraph::new(Vec::from_iter(lines.into_iter().skip(first).take(height))),
                area,
            );
        }
        let most = Some((height / 8).clamp(1, 6));
        let rows = |rows: std::ops::Range<usize>| rows.flat_map(|at| self.lines(at, width, most));
        let mut first = self.first.clamp(self.selected.saturating_sub(height), self.selected);
        while first < self.selected && rows(first..self.selected + 1).count() > height {
            first += 1;
        }
        let lines = Vec::from_iter(rows(first..self.rows.len()).take(height));
        self.first = first;
        frame.render_widget(Paragraph::new(lines), area);
    }

    /// With `most`, only so many lines of its text, from the first match on.
    fn lines(&self, at: usize, width: usize, most: Option<usize>) -> Vec<Line<'static>> {
        let Row { head, text, can_be_marked, is_marked } = &self.rows[at];
        let cursor = if at == self.selected { '>' } else { ' ' };
        let mark = match (can_be_marked, is_marked) {
            (false, _) => "   ",
            (true, false) => "[ ]",
            (true, true) => "[x]",
        };
        let (room, head) = (width.saturating_sub(5).max(8), clean(head).replace('\n', " "));
        let head = Line::from(format!("{cursor}{mark} {head}"));
        let mut lines = vec![if at == self.selected { head.reversed() } else { head.bold() }];
        let text = match most {
            None => clean(text),
            Some(most) => {
                let near = &text[..text.floor_char_boundary(64 << 10)];
                let found = self
                    .query
                    .as_ref()
                    .and_then(|query| Some(query.matches_in(near).first()?.start));
                let start = found
                    .filter(|at| at + LEAD > room * most)
                    .map_or(0, |at| text.floor_char_boundary(at.saturating_sub(LEAD)));
                let lead = if start > 0 { "…" } else { "" };
                format!("{lead}{}", clean(&shorten(&text[start..], room * most + room)))
            }
        };
        let mut wrapped =
            Vec::from_iter(textwrap::wrap(&text, room).into_iter().filter(|_| !text.is_empty()));
        if let Some(most) = most.filter(|most| wrapped.len() > *most) {
            wrapped[most - 1] = shorten(&wrapped[most - 1..].join(" "), room).into();
            wrapped.truncate(most);
        }
        lines.extend(wrapped.iter().map(|line| self.with_matches(line)));
        lines
    }

    fn with_matches(&self, text: &str) -> Line<'static> {
        let (mut spans, mut from) = (vec![Span::raw("   | ")], 0);
        for found in self.query.iter().flat_map(|query| query.matches_in(text)) {
            spans.push(Span::raw(text[from..found.start].to_owned()));
            spans.push(Span::raw(text[found.clone()].to_owned()).bold().underlined());
            from = found.end;
        }
        spans.push(Span::raw(text[from..].to_owned()));
        Line::from(spans)
    }
}
