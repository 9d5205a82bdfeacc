//! Private windows in words.

use serde::Serialize;
use serde_json::Value;

use super::Show;
use crate::install::quoted;
use crate::ops::private::is_everywhere;
use crate::ops::private::note::Left;
use crate::ops::private::window::{Privacy, Started, Stopped};
use crate::store::Window;
use crate::text::directive::Passage;
use crate::text::page::{Page, counted, say, shorten};

pub const NOT_KEPT: &str = "Nothing was kept: a private window is open.";

/// What a write prints inside a window.
#[derive(Serialize)]
pub struct NotKept {
    kept: bool,
    #[serde(flatten)]
    usual: Value,
}

impl NotKept {
    pub fn with(usual: Value) -> Self {
        Self { kept: false, usual }
    }
}

impl Show for NotKept {
    fn show(&self, page: &mut Page) {
        say!(page, "{NOT_KEPT} `efface private status` shows it.");
    }
}

impl Privacy {
    /// One line for each thing that is open.
    pub fn lines(&self) -> Vec<String> {
        let run = "A private window is open until `efface private run` ends.".to_owned();
        let windows = self.windows.iter().map(|window| {
            let over = window.session.as_ref().map(|id| format!("session {}", shorten(id, 80)));
            let (over, since) =
                (over.as_deref().unwrap_or("the whole store"), window.opened.minute());
            format!("A private window is open over {over}, since {since} UTC.")
        });
        self.in_private_run.then_some(run).into_iter().chain(windows).collect()
    }
}

impl Show for Privacy {
    fn show(&self, page: &mut Page) {
        let lines = self.lines();
        if lines.is_empty() {
            page.line("No private window is open.");
        }
        lines.iter().for_each(|line| page.line(line));
    }
}

impl Show for Started {
    fn show(&self, page: &mut Page) {
        self.now.show(page);
        say!(
            page,
            "efface stores nothing new until `efface private stop`. The agents still write their \
             own transcripts."
        );
        self.note.iter().for_each(|note| note.show(page));
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

impl Show for Stopped {
    fn show(&self, page: &mut Page) {
        match self.closed {
            0 => page.line("There was no such window to close."),
            closed => page.line(format!("Closed {}.", counted(closed, "private window"))),
        }
        self.now.show(page);
        if self.session.is_some() {
            say!(
                page,
                "If that session goes on, it is private until you say `back on the record`."
            );
        }
        if self.closed == 0
            || self.session.is_none() && self.now.windows.iter().any(|w| w.session.is_none())
        {
            return;
        }
        page.gap();
        if self.agent_copies.is_empty() {
            say!(page, "The hook saw no session in the window, but one may have run. {AGENT_COPY}");
            page.line(format!("  {}", cleaning("ID")));
        } else {
            say!(page, "{AGENT_COPY}");
            self.agent_copies.iter().for_each(|id| page.line(format!("  {}", cleaning(id))));
        }
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

impl Show for Left {
    fn show(&self, page: &mut Page) {
        let replaced = if self.replaced { ", in place of the earlier one" } else { "" };
        say!(page, "The next session in {} is given this note once{replaced}.", self.project);
        if self.masked > 0 {
            say!(page, "Masked in it: {}.", counted(self.masked, "secret"));
        }
    }
}

const AGENT_COPY: &str =
    "The agent's own copy of what was said still exists, in its transcript. To blank it, run:";

fn cleaning(session: &str) -> String {
    format!("efface forget --session {} --private-only --agents", quoted(session))
}

/// What the owner is shown of a prompt's phrases. `earlier` are the sessions that this one's window
/// passed through, and `open` the windows from before the prompt.
pub fn heard(passage: &Passage, session: &str, earlier: &[String], open: &[Window]) -> String {
    let everywhere = is_everywhere(open);
    let left_open = earlier.iter().filter(|id| open.iter().any(|w| w.is_of(id))).count();
    let done = match (passage.opened > 0, passage.closed > 0) {
        (true, true) => "a private window opened, and one closed.",
        (true, false) => "a private window opened.",
        (false, true) => "a private window closed.",
        (false, false) if passage.depth > 0 => {
            "to close this window, begin a prompt with the phrase."
        }
        (false, false) => "this session had no private window to close.",
    };
    let mut text = format!("efface: {done} ");
    text += &match passage.depth {
        0 if everywhere => "One over the whole store is still open.".to_owned(),
        0 if left_open > 0 => format!(
            "None is open now in this session, so what you say is stored. Still off the record: {} \
             before it, which `efface private status` lists.",
            counted(left_open, "session"),
        ),
        0 => "None is open now, so what you say is stored.".to_owned(),
        depth => format!(
            "This session has {} {}open, and efface stores nothing of it. `back on the record` \
             closes one.",
            counted(depth, "window"),
            if passage.closed > 0 { "still " } else { "" },
        ),
    };
    if passage.opened > 0 && !passage.public.is_empty() && !everywhere {
        text += " What this prompt says outside the window is stored.";
    }
    if passage.closed > 0 {
        let sessions = std::iter::once(session).chain(earlier.iter().map(String::as_str));
        let commands: Vec<_> = sessions.map(|id| cleaning(&shorten(id, 80))).collect();
        text += &format!(" {AGENT_COPY} {}", commands.join("; "));
    } else if passage.opened > 0 {
        text += " The agent still writes its own transcript.";
    }
    text
}
