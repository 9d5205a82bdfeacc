//! Ticking what a forget should take. The typed dialog follows, so nothing here erases.

use std::time::Duration;

use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};

use super::list::{List, Row, clean};
use super::screen::{self, Screen};
use crate::model::Ref;
use crate::model::error::{Code, Error, Result};
use crate::os::terminal::Tty;
use crate::text::page::{say, shorten};

const PROMPT: &str = "Which to forget: ";

pub struct Checklist {
    pub title: String,
    pub note: String,
    pub list: List,
    /// Whether it offers [`Choice::More`] and [`Choice::Whole`].
    pub can_widen: bool,
    /// Numbers of rows, which may be typed in place of ticking.
    typed: String,
    screen: Option<Screen>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Choice {
    Done,
    /// More like the ticked ones.
    More,
    /// All of this row's exchange.
    Whole(usize),
}

fn refused(cause: &str) -> Error {
    let hint = "Run this again, and tick rows or type numbers from the list.";
    Error::new(Code::NotConfirmed, format!("nothing was forgotten: {cause}"), hint)
}

impl Checklist {
    pub fn new(title: String, rows: Vec<Row>) -> Self {
        let (note, typed) = Default::default();
        Self { title, note, list: List::of(rows), can_widen: false, typed, screen: None }
    }

    pub fn ticked(&self) -> impl Iterator<Item = usize> {
        (0..self.list.rows.len()).filter(|at| self.list.rows[*at].is_marked)
    }

    /// Anything but a choice, such as quitting, is a refusal. The screen stays until the last one.
    pub fn ask(&mut self, tty: &Tty) -> Result<Choice> {
        if !screen::is_capable() {
            return self.ask_by_line(tty);
        }
        let mut screen = self.screen.take().map_or_else(Screen::open, Ok)?;
        loop {
            screen.draw(|frame| self.draw(frame))?;
            if let Some(Event::Key(key)) = screen.next_event(Duration::from_secs(60))?
                && let Some(choice) = self.press(key)?
            {
                if choice == Choice::More {
                    self.note = "Searching…".to_owned();
                    screen.draw(|frame| self.draw(frame))?;
                }
                self.screen = (choice != Choice::Done).then_some(screen);
                return Ok(choice);
            }
        }
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Result<Option<Choice>> {
        let (at, has_ticks) = (self.list.selected, self.ticked().next().is_some());
        match key.code {
            KeyCode::Char('c' | 'd') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                return Err(refused("the list was cancelled"));
            }
            KeyCode::Enter => return self.finish().map(Some),
            // A terminal that was sent a line feed reports it so.
            KeyCode::Char('j') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                return self.finish().map(Some);
            }
            _ if self.list.press(key) => {}
            KeyCode::Char('q') | KeyCode::Esc => return Err(refused("the list was cancelled")),
            KeyCode::Char(c @ ('0'..='9' | ',')) => self.typed.push(c),
            KeyCode::Char(' ') if !self.typed.is_empty() => self.typed.push(' '),
            KeyCode::Backspace => _ = self.typed.pop(),
            KeyCode::Char(' ' | 'x') => self.list.rows[at].is_marked ^= true,
            KeyCode::Char(c @ ('a' | 'n')) => {
                self.list.rows.iter_mut().for_each(|row| row.is_marked = c == 'a')
            }
            KeyCode::Char('w') if self.can_widen => return Ok(Some(Choice::Whole(at))),
            KeyCode::Char('m') if self.can_widen && (has_ticks || !self.typed.is_empty()) => {
                return self.finish().map(|_| Some(Choice::More));
            }
            KeyCode::Char('m') if self.can_widen => self.note = "Tick a row first.".to_owned(),
            _ => {}
        }
        Ok(None)
    }

    /// Ticks the rows whose numbers were typed.
    fn finish(&mut self) -> Result<Choice> {
        for word in Ref::split(&std::mem::take(&mut self.typed)) {
            let row =
                word.parse::<usize>().ok().and_then(|n| self.list.rows.get_mut(n.checked_sub(1)?));
            row.ok_or_else(|| refused("that is no number of the list"))?.is_marked = true;
        }
        self.ticked()
            .next()
            .map(|_| Choice::Done)
            .ok_or_else(|| refused("nothing of the list was picked"))
    }

    pub(super) fn draw(&mut self, frame: &mut Frame<'_>) {
        let heights = [
            Constraint::Length(1),
            Constraint::Length(3),
            Constraint::Fill(1),
            Constraint::Length(1),
            Constraint::Length(1),
        ];
        let [title, note, rows, prompt, keys] = Layout::vertical(heights).areas(frame.area());
        frame.render_widget(
            Line::from(clean(&shorten(&self.title, title.width.into()))).bold(),
            title,
        );
        frame.render_widget(Paragraph::new(clean(&self.note)).wrap(Wrap { trim: true }), note);
        let heads = Vec::from_iter((1..).zip(&mut self.list.rows).map(|(number, row)| {
            let numbered = format!("{number}. {}", row.head);
            std::mem::replace(&mut row.head, numbered)
        }));
        self.list.draw(frame, rows);
        self.list.rows.iter_mut().zip(heads).for_each(|(row, head)| row.head = head);
        let counts = format!(
            "{} of {} ticked. {PROMPT}{}",
            self.ticked().count(),
            self.list.rows.len(),
            self.typed
        );
        frame.render_widget(Line::from(counts).bold(), prompt);
        let help = match self.can_widen {
            true => {
                "space tick  v view  w whole exchange  m more like these  enter preview  q quit"
            }
            false => "space tick  a all  n none  v view  enter preview  q quit",
        };
        frame.render_widget(Line::from(help).reversed(), keys);
    }

    /// For a terminal that cannot move its cursor.
    fn ask_by_line(&mut self, tty: &Tty) -> Result<Choice> {
        let mut page = tty.page();
        say!(page, "{}", self.title);
        for (number, row) in (1..).zip(&self.list.rows) {
            page.gap();
            say!(page, "{number}. {}{}", row.head, if row.is_marked { " (ticked)" } else { "" });
            row.text
                .lines()
                .take(6)
                .for_each(|line| page.line(format!("   {}", shorten(line, 300))));
        }
        page.gap();
        self.note.lines().for_each(|line| say!(page, "{line}"));
        let more = if self.can_widen { " Add m for more like them." } else { "" };
        say!(page, "Pick by number, as in 1,3, or type all.{more} A preview follows.");
        page.push(PROMPT);
        let answer =
            tty.ask(page).ok_or_else(|| refused("the list was cancelled"))?.trim().to_lowercase();
        let numbers = answer.strip_suffix('m').filter(|_| self.can_widen);
        match numbers.unwrap_or(&answer) {
            "all" => self.list.rows.iter_mut().for_each(|row| row.is_marked = true),
            typed => typed.clone_into(&mut self.typed),
        }
        self.finish().map(|done| if numbers.is_some() { Choice::More } else { done })
    }
}
