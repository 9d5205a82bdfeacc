//! `efface demo`: the whole story, by the real operations, on a store that is thrown away.

mod material;

use std::cell::RefCell;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use indicatif::ProgressBar;
use serde::Serialize;

use self::material::{PASSWORD, PROJECT, TOPIC, decisions, write_session};
use super::output::{self, Output};
use crate::model::Project;
use crate::model::error::{Error, Result};
use crate::ops::forget::confirm::{Dialog, Question, Reply};
use crate::ops::forget::{self, Outcome, Request, Target};
use crate::ops::places::Grants;
use crate::ops::texts::Sought;
use crate::ops::topic::Topic;
use crate::ops::verify::Verified;
use crate::ops::{self, Context};
use crate::os::folders::{Folder, Found, Temporary};
use crate::os::terminal::Tty;
use crate::render::Show;
use crate::render::dialog::lists::Detail;
use crate::render::dialog::terminal::TerminalDialog;
use crate::render::topic::heading;
use crate::store::{Patience, Store};
use crate::text::finder::Words;
use crate::text::page::{Page, counted, say};

/// The made-up agent's folder.
const AGENT: &str = "agent";

/// What the demo measured on the way.
#[derive(Default, Serialize)]
struct Story {
    copies_before: usize,
    copies_after: usize,
    copies_after_import: usize,
    answered_by: &'static str,
    forget: Option<forget::Report>,
    verify: Option<Verified>,
}

impl Show for Story {
    fn show(&self, page: &mut Page) {
        page.line("");
        say!(page, "The demo's store is deleted. To start with your own: efface setup");
    }

    fn exit(&self) -> u8 {
        self.forget.as_ref().map_or(0, forget::Report::exit)
    }
}

pub fn run(output: Output) -> Result<u8> {
    let temp = Temporary::new()?;
    let demo = Demo { folder: temp.path().to_owned(), output };
    output.print(&demo.tell()?)
}

struct Demo {
    folder: PathBuf,
    output: Output,
}

impl Demo {
    fn tell(&self) -> Result<Story> {
        let mut story = Story::default();
        self.step("1. Import a made-up session, in which a password was pasted.")?;
        self.import(&write_session(&self.folder.join(AGENT))?)?;

        self.step("2. Record two decisions from it. The second replaces the first.")?;
        let decisions = ops::record::Document::from_value(decisions())?;
        self.show(&ops::record::save(&self.context()?, &decisions)?)?;

        self.step("3. Find the message. The password is in the store's bytes.")?;
        let query = "vault password";
        let request = ops::search::Request { query, sources: true, limit: 1, ..Default::default() };
        let found = ops::search::search(&self.context()?, &request)?;
        self.show(&found)?;
        story.copies_before = self.scan()?;

        self.step("4. Forget it by text, in the store and in the agent's own files.")?;
        let grants = Grants { folders: vec![self.folder.join(AGENT)], ..Grants::default() };
        let sought = || Sought::new(vec![Words::new(PASSWORD.to_owned())?]);
        let request =
            Request { grants: grants.clone(), ..Request::of(Target::Words(Rc::new(sought()?))) };
        let (answered_by, dialog) = self.dialog();
        let report = forget::forget(&self.context()?, &request, dialog)?;
        report.error.iter().for_each(|error| self.output.explain(error));
        self.step("")?;
        self.show(&report)?;
        let forgotten = report.outcome == Outcome::Forgotten;
        (story.answered_by, story.forget) = (answered_by, Some(report));
        story.copies_after = self.scan()?;
        if !forgotten {
            return Ok(story);
        }

        self.step("5. The decision that rested on it left active, and its predecessor is back.")?;
        self.show(&ops::list::records(&self.context()?, &ops::list::Filter::default())?)?;

        self.step(
            "6. Import the original session again, as from a backup. The message stays out.",
        )?;
        self.import(&write_session(&self.folder.join("backup"))?)?;
        story.copies_after_import = self.scan()?;

        self.step("7. Prove it, over the store and the agent's files.")?;
        let verified = ops::verify::verify(&self.folder.join("store"), sought()?, &grants)?;
        self.show(story.verify.insert(Verified { not_searched: Default::default(), ..verified }))?;

        self.step("8. A topic can go too. Here `efface forget --about` offers one sentence.")?;
        self.topic(&grants)?;
        Ok(story)
    }

    fn topic(&self, grants: &Grants) -> Result<()> {
        let context = self.context()?;
        let gathered = Topic::new(&context, TOPIC)?.gather(&context, grants, &[])?;
        tell(self.output, |page| {
            say!(page, "The topic: {TOPIC}");
            for candidate in &gathered.candidates {
                page.line(format!("[ ] {}", heading(candidate)));
                candidate.texts.iter().for_each(|text| page.line(format!("    {text}")));
            }
        })
    }

    /// Each step opens the store anew: scanning its files would drop an open connection's locks.
    fn context(&self) -> Result<Context> {
        let store = Store::open(&self.folder.join("store"), Patience::NORMAL)?;
        Ok(Context {
            project: Project::named(PROJECT),
            ..Context::for_owner(store, Some(PROJECT))?
        })
    }

    fn dialog(&self) -> (&'static str, Rc<RefCell<dyn Dialog>>) {
        match io::stdout().is_terminal() && Tty::open().is_some() {
            true => ("viewer", Rc::new(RefCell::new(TerminalDialog))),
            false => ("demo", Rc::new(RefCell::new(OwnAnswer { output: self.output }))),
        }
    }

    fn import(&self, transcript: &Path) -> Result<()> {
        let paths = [transcript.to_owned()];
        let request = ops::import::Request {
            paths: &paths,
            agents: false,
            since: None,
            dry_run: false,
            progress: &|_| ProgressBar::hidden(),
        };
        self.show(&ops::import::import(&self.context()?, &request)?)
    }

    /// Counts the password in the raw bytes of every file in the store's folder.
    fn scan(&self) -> Result<usize> {
        let home = self.folder.join("store");
        let count = || {
            let (folder, mut bytes) = (Folder::grant(&home)?, Vec::new());
            for entry in
                folder.walk().iter().filter(|entry| matches!(entry.found, Found::File { .. }))
            {
                folder.read(&entry.path)?.read_to_end(&mut bytes)?;
            }
            Ok(memchr::memmem::find_iter(&bytes, PASSWORD).count())
        };
        let count = count().map_err(|cause| Error::io("scan", &home, &cause))?;
        self.step("")?;
        tell(self.output, |page| {
            say!(
                page,
                "A raw scan of the store's files finds the password {}.",
                counted(count, "time")
            )
        })?;
        Ok(count)
    }

    fn step(&self, title: &str) -> Result<()> {
        tell(self.output, |page| {
            page.line("");
            if !title.is_empty() {
                page.strong(title);
                page.line("");
            }
        })
    }

    fn show(&self, result: &impl Show) -> Result<()> {
        tell(self.output, |page| result.show(page))
    }
}

fn tell(output: Output, write: impl FnOnce(&mut Page)) -> Result<()> {
    let mut page = Page::for_output(io::stdout());
    write(&mut page);
    if output.json { Ok(()) } else { output::write(&page.into_text()) }
}

/// The one dialog that answers itself. It is private to the demo, which opens no store but its own.
struct OwnAnswer {
    output: Output,
}

impl Dialog for OwnAnswer {
    fn ask(&mut self, Question { preview, .. }: &Question<'_>) -> Result<Reply> {
        tell(self.output, |page| {
            say!(page, "To be forgotten for good: {}.", preview.totals());
            preview.write(page, Detail::All);
            page.gap();
            page.line(format!("{}{}", preview.prompt(), preview.count));
            say!(
                page,
                "(This is not shown on a terminal, so the demo answered for its own throwaway store.)"
            );
        })?;
        Ok(Reply::Typed(preview.count.to_string()))
    }
}
