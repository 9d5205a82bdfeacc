//! The browser's state, and what each key does to it.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::list::List;
use super::marks::Mark;
use super::views::{Link, Loaded, View};
use super::worker::{Done, Job};
use crate::model::Time;
use crate::text::terms::Query;

const MOST_QUERY_BYTES: usize = 1000;

pub enum Action {
    Stay,
    Forget,
    Quit,
}

pub struct Page {
    pub view: View,
    pub title: String,
    pub list: List,
    pub links: Vec<Link>,
    /// When its last week ends, and each week's messages.
    pub chart: Option<(Time, Vec<u64>)>,
    pub is_loading: bool,
}

#[derive(Default)]
pub struct App {
    pub page: Page,
    /// Those to go back to.
    earlier: Vec<Page>,
    /// Whether keys go to the search.
    pub is_typing: bool,
    pub marks: Vec<Mark>,
    /// What forgetting them would change, once that is known.
    pub effect: Option<String>,
    /// Whether a forget, and the leaks, cover the agents' files.
    pub agents: bool,
    pub fault: Option<String>,
    /// For the worker.
    pub jobs: Vec<Job>,
}

impl Default for Page {
    fn default() -> Self {
        let (title, list, links) = Default::default();
        Self { view: View::Projects, title, list, links, chart: None, is_loading: true }
    }
}

impl App {
    pub fn new(agents: bool) -> Self {
        let mut app = Self { agents, ..Self::default() };
        app.load();
        app
    }

    fn load(&mut self) {
        self.page.is_loading = true;
        self.jobs.push(Job::Load(self.page.view.clone()));
    }

    fn open(&mut self, view: View) {
        let mut page = Page { view, ..Page::default() };
        // A conversation shows the matches of the search that led to it.
        if let View::Search(query) = &self.page.view {
            page.list.query = Some(Query::parse(query));
        }
        self.earlier.push(std::mem::replace(&mut self.page, page));
        self.load();
    }

    fn switch(&mut self, view: View) {
        (self.page, self.earlier) = (Page { view, ..Page::default() }, Vec::new());
        self.load();
    }

    /// It is loaded again, since a forget may have changed it.
    fn back(&mut self) {
        if let Some(page) = self.earlier.pop() {
            self.page = page;
            self.load();
        }
    }

    pub fn press(&mut self, key: KeyEvent) -> Action {
        self.fault = None;
        let link = self.page.links.get(self.page.list.selected).cloned().unwrap_or_default();
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match key.code {
            KeyCode::Char('c') if is_control => return Action::Quit,
            KeyCode::Char('u') if self.is_typing && is_control => self.edit(String::clear),
            KeyCode::Char(c) if self.is_typing && !is_control => self.edit(|query| query.push(c)),
            KeyCode::Backspace if self.is_typing => self.edit(|query| _ = query.pop()),
            _ if self.is_typing => self.is_typing = false,
            _ if self.page.list.press(key) => {}
            KeyCode::Char('q') => return Action::Quit,
            KeyCode::Char('f') if !self.marks.is_empty() => return Action::Forget,
            KeyCode::Char('f') => self.fault = Some("Mark something first, with space.".to_owned()),
            KeyCode::Char('/') => {
                if !matches!(self.page.view, View::Search(_)) {
                    self.open(View::Search(String::new()));
                }
                self.is_typing = true;
            }
            KeyCode::Char(' ' | 'x') => link.mark.into_iter().for_each(|mark| self.toggle(mark)),
            KeyCode::Char('u') => self.marks.clear(),
            KeyCode::Char('g') => {
                self.agents ^= true;
                if matches!(self.page.view, View::Leaks(_)) {
                    self.switch(View::Leaks(self.agents));
                }
            }
            KeyCode::Char('1') => self.switch(View::Projects),
            KeyCode::Char('2') => self.switch(View::Records),
            KeyCode::Char('3') => self.switch(View::Leaks(self.agents)),
            KeyCode::Char('4') => self.switch(View::Log),
            KeyCode::Enter | KeyCode::Right => match link.opens {
                Some(view) => self.open(view),
                None => self.page.list.unfold(),
            },
            KeyCode::Esc | KeyCode::Left | KeyCode::Backspace => self.back(),
            _ => {}
        }
        Action::Stay
    }

    /// Outside the search, pasted text is no keys.
    pub fn paste(&mut self, text: &str) {
        if self.is_typing {
            self.edit(|query| query.push_str(&text.replace(char::is_control, " ")));
        }
    }

    fn edit(&mut self, edit: impl FnOnce(&mut String)) {
        if let View::Search(query) = &mut self.page.view {
            edit(query);
            query.truncate(query.floor_char_boundary(MOST_QUERY_BYTES));
            self.page.list.selected = 0;
            self.load();
        }
    }

    fn toggle(&mut self, mark: Mark) {
        match self.marks.iter().position(|own| *own == mark) {
            Some(at) => _ = self.marks.remove(at),
            None => self.marks.push(mark),
        }
        self.effect = None;
        self.jobs.push(Job::Preview(self.marks.clone()));
    }

    pub fn take(&mut self, done: Done) {
        match done {
            Done::Loaded(view, Loaded { title, rows, selected }) if view == self.page.view => {
                let page = &mut self.page;
                if page.list.rows.is_empty() {
                    page.list.selected = selected;
                }
                (page.list.rows, page.links) = rows.into_iter().unzip();
                (page.title, page.is_loading) = (title, false);
                match view {
                    View::Search(query) => page.list.query = Some(Query::parse(&query)),
                    View::Receipt(_) => page.list.unfold(),
                    view => self.jobs.push(Job::Chart(view)),
                }
            }
            Done::Chart(view, chart) if view == self.page.view => self.page.chart = chart,
            Done::Preview(marks, effect) if marks == self.marks => self.effect = Some(effect),
            Done::Forgotten(receipt, is_all_confirmed) => {
                if is_all_confirmed {
                    self.marks.clear();
                }
                self.jobs.push(Job::Preview(self.marks.clone()));
                self.open(View::Receipt(receipt));
                // What was forgotten must not show again on the way back.
                for page in &mut self.earlier {
                    (page.list.rows, page.links) = Default::default();
                }
            }
            Done::Failed(error) => {
                (self.fault, self.page.is_loading) =
                    (Some(format!("{}. {}", error.message, error.hint)), false);
            }
            Done::Loaded(..) | Done::Chart(..) | Done::Preview(..) => {}
        }
    }
}
