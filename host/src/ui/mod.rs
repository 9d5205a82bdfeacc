//! What takes the whole terminal: the browser, and the checklist of a forget.

mod app;
pub mod checklist;
mod draw;
pub mod list;
mod marks;
mod screen;
#[cfg(test)]
mod tests;
mod views;
mod worker;

use std::io::IsTerminal;
use std::time::Duration;

use ratatui::crossterm::event::Event;

use self::app::{Action, App};
use self::screen::Screen;
use self::worker::{Job, Worker};
use crate::model::error::{Error, Result};
use crate::ops::Context;

/// How soon a result shows while no key comes.
const TICK: Duration = Duration::from_millis(10);
const IDLE_TICK: Duration = Duration::from_secs(1);

/// `open` is called for each piece of work, so that nothing of the store stays open in between.
pub fn browse(open: impl Fn() -> Result<Context> + Send + 'static, agents: bool) -> Result<()> {
    if !(std::io::stdin().is_terminal() && std::io::stdout().is_terminal() && screen::is_capable())
    {
        return Err(Error::usage(
            "`efface ui` needs a terminal that can move its cursor",
            "Run it in one. `efface recent`, `search` and `list` print the same.",
        ));
    }
    drop(open()?);
    let (mut worker, mut app, mut screen) =
        (Worker::start(open)?, App::new(agents), Screen::open()?);
    let mut has_changed = true;
    loop {
        app.jobs.drain(..).for_each(|job| worker.send(job));
        if has_changed {
            screen.draw(|frame| draw::browser(frame, &mut app))?;
        }
        let event = screen.next_event(if worker.is_busy() { TICK } else { IDLE_TICK })?;
        has_changed = event.is_some();
        match event {
            Some(Event::Key(key)) => match app.press(key) {
                Action::Stay => {}
                Action::Quit => return Ok(()),
                Action::Forget => {
                    let job = Job::Forget(app.marks.clone(), app.agents);
                    screen.lend(|| {
                        worker.wait_for(job).into_iter().for_each(|done| app.take(done))
                    })?;
                }
            },
            Some(Event::Paste(text)) => app.paste(&text),
            _ => {}
        }
        while let Some(done) = worker.done() {
            app.take(done);
            has_changed = true;
        }
    }
}
