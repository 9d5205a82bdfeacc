//! The terminal's other screen, which is wiped and given back however the program ends.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;
use std::sync::Once;
use std::time::Duration;

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::cursor::{MoveTo, Show};
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::execute;
use ratatui::crossterm::terminal::{
    self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen,
};
use ratatui::{Frame, Terminal};

use crate::model::error::{Error, Result};
use crate::os::{folders, terminal as tty};

pub struct Screen(Terminal<CrosstermBackend<BufWriter<File>>>);

pub fn is_capable() -> bool {
    std::env::var_os("TERM").is_some_and(|term| !term.is_empty() && term != "dumb")
}

fn failed(cause: io::Error) -> Error {
    Error::io("use", Path::new("the terminal"), &cause)
}

impl Screen {
    pub fn open() -> Result<Self> {
        static HOOKED: Once = Once::new();
        HOOKED.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                tty::restore();
                report(panic);
            }));
        });
        let mut output = folders::terminal().map_err(failed)?;
        tty::restore_with(give_back);
        execute!(output, EnterAlternateScreen).map_err(failed)?;
        let mut screen =
            Self(Terminal::new(CrosstermBackend::new(BufWriter::new(output))).map_err(failed)?);
        screen.take_over()?;
        Ok(screen)
    }

    fn take_over(&mut self) -> Result<()> {
        terminal::enable_raw_mode().map_err(failed)?;
        execute!(self.0.backend_mut(), EnableBracketedPaste, Clear(ClearType::All))
            .map_err(failed)?;
        // With both buffers empty, the next frame is drawn whole.
        self.0.swap_buffers();
        Ok(())
    }

    /// Lets `dialog` print and read lines. What it shows goes with this screen.
    pub fn lend(&mut self, dialog: impl FnOnce()) -> Result<()> {
        execute!(
            self.0.backend_mut(),
            DisableBracketedPaste,
            Clear(ClearType::All),
            MoveTo(0, 0),
            Show
        )
        .and_then(|()| terminal::disable_raw_mode())
        .map_err(failed)?;
        dialog();
        self.take_over()
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> Result<()> {
        self.0.draw(draw).map(drop).map_err(failed)
    }

    pub fn next_event(&mut self, patience: Duration) -> Result<Option<Event>> {
        event::poll(patience)
            .and_then(|has_one| has_one.then(event::read).transpose())
            .map_err(failed)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        tty::restore();
    }
}

/// Wiped first, for a terminal that has no other screen.
fn give_back() {
    let _ = folders::terminal().and_then(|mut output| {
        execute!(
            output,
            DisableBracketedPaste,
            Clear(ClearType::All),
            MoveTo(0, 0),
            LeaveAlternateScreen,
            Show
        )
    });
    let _ = terminal::disable_raw_mode();
}
