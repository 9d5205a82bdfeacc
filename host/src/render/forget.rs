//! A forget's preview and receipt. The verdict always comes first.

use super::Show;
use super::dialog::lists::{Detail, write_warnings};
use crate::ops::forget::{Outcome, Report};
use crate::text::page::{Page, say, size, some_of};

/// What remains can only be named here, since the same command no longer finds it by the words.
const RECEIPT: Detail = Detail::UpTo(200);

/// A pipe, and `--json`, get a whole preview.
const ON_TERMINAL: Detail = Detail::UpTo(50);

pub(super) const NOT_CLEARED: &str = "Clearing is unfinished: the old bytes are still in the \
    store's files, as happens while another program reads the store. Close it; the next run of \
    efface then finishes the clearing.";

impl Show for Report {
    fn show(&self, page: &mut Page) {
        let preview = &self.preview;
        match self.outcome {
            Outcome::Previewed if preview.count == 0 => {
                say!(page, "Preview: nothing is left that efface can forget.");
                self.show_earlier(page);
                preview.write_remaining(page, Detail::All);
            }
            Outcome::Previewed => {
                let (totals, count) = (preview.totals(), preview.count);
                say!(page, "Preview: nothing was forgotten. It would be {totals}.");
                say!(page, "The owner would be asked to type {count}.");
                self.show_earlier(page);
                preview.write(page, if page.is_terminal() { ON_TERMINAL } else { Detail::All });
            }
            Outcome::Forgotten => {
                self.show_verdict(page);
                self.show_next_steps(page);
            }
            Outcome::NoMatch => self.show_next_steps(page),
            Outcome::NotConfirmed => {}
        }
    }

    fn exit(&self) -> u8 {
        Report::exit(self)
    }
}

impl Report {
    pub fn show_verdict(&self, page: &mut Page) {
        let but = if self.copies_remain { ", but copies remain or may remain" } else { "" };
        match self.receipt {
            Some(receipt) => {
                let (totals, id, at) = (self.preview.totals(), receipt.id, receipt.at.minute());
                say!(page, "Forgotten{but}: {totals}. Receipt {id}, {at} UTC.");
            }
            None => say!(page, "Nothing was left that efface can forget{but}."),
        }
        match self.cleared {
            true => say!(page, "The bytes are cleared from the store."),
            false => say!(page, "{NOT_CLEARED}"),
        }
        for id in &self.kept_out {
            say!(page, "The words are never stored again. `efface guard drop {id}` undoes that.");
        }
        if let Some(bytes) = self.rescanned_bytes.filter(|_| !self.copies_remain) {
            say!(page, "A scan of the places given ({}) now finds no copy.", size(bytes));
        }
        self.show_earlier(page);
    }

    /// What went is as the dialog showed it, but for the files that are now among the remaining.
    fn show_next_steps(&self, page: &mut Page) {
        self.preview.write_remaining(page, RECEIPT);
        let is_new = |warning: &&String| !self.shown_warnings.contains(warning);
        write_warnings(page, self.preview.warnings.iter().filter(is_new));
        if self.running.is_empty() {
            for advice in &self.advice {
                page.gap();
                say!(page, "{advice}");
            }
            return;
        }
        page.gap();
        let names = some_of(self.running.iter().map(|session| &session.name), 50);
        say!(page, "A session that holds the words is still running: {names}.");
        (1..).zip(&self.advice).for_each(|(step, advice)| say!(page, "  {step}. {advice}"));
    }

    fn show_earlier(&self, page: &mut Page) {
        if !self.earlier.is_empty() {
            say!(page, "Forgotten earlier: {}.", some_of(&self.earlier, 50));
        }
    }
}
