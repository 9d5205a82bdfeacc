//! A forget's preview and receipt. The outcome always comes first.

use super::Show;
use crate::dialog::Detail;
use crate::ops::forget::{Outcome, Report};
use crate::page::{Page, say, size, some_of};

/// A receipt need not repeat a long preview; its JSON has everything.
const RECEIPT: Detail = Detail::UpTo(200);

const MOST_ON_SCREEN: usize = 10;

impl Show for Report {
    fn show(&self, page: &mut Page) {
        match self.outcome {
            Outcome::Previewed if self.preview.count == 0 => {
                say!(page, "Preview: nothing is left that efface can forget.");
                self.preview.write_remaining(page, Detail::All);
                self.show_earlier(page);
            }
            Outcome::Previewed => {
                say!(
                    page,
                    "Preview: nothing was forgotten. The owner would be asked to type {}.",
                    self.preview.count
                );
                self.preview.write(page, Detail::All);
                self.show_earlier(page);
            }
            Outcome::Forgotten => self.show_receipt(page),
            Outcome::NoMatch => {
                self.preview.write_remaining(page, RECEIPT);
                self.preview.write_warnings(page);
                self.show_advice(page);
            }
            Outcome::NotConfirmed => {}
        }
    }

    fn exit(&self) -> u8 {
        Report::exit(self)
    }
}

impl Report {
    fn show_receipt(&self, page: &mut Page) {
        match self.receipt {
            Some(receipt) => {
                say!(
                    page,
                    "Forgotten: {}. Receipt {}, {} UTC.",
                    self.preview.totals(),
                    receipt.id,
                    receipt.at.minute()
                );
            }
            None => say!(page, "Nothing was left that efface can forget."),
        }
        match self.cleared {
            true => say!(page, "The bytes are cleared from the store."),
            false => say!(
                page,
                "Clearing is unfinished: the old bytes are still in the store's files, as happens while another \
                 program reads the store. Close it; the next run of efface then finishes the clearing."
            ),
        }
        match (self.copies_remain, self.rescanned_bytes) {
            (true, _) => {
                say!(page, "Copies remain, or may remain, in the places given: see below.")
            }
            (false, Some(bytes)) => {
                say!(page, "A scan of the places given ({}) now finds no copy.", size(bytes))
            }
            (false, None) => {}
        }
        self.show_earlier(page);
        // The owner has just seen them, and a long list would push the outcome off the screen.
        if self.preview.sources.len() <= MOST_ON_SCREEN || !page.is_terminal() {
            self.preview.write_sources(page, RECEIPT);
        }
        self.preview.write_files(page);
        self.preview.write_records(page, RECEIPT);
        self.preview.write_remaining(page, RECEIPT);
        self.preview.write_warnings(page);
        self.show_advice(page);
    }

    fn show_advice(&self, page: &mut Page) {
        if !self.running.is_empty() {
            page.gap();
            say!(
                page,
                "A session that holds the words is still running: {}.",
                self.running.join(", ")
            );
            (1..).zip(&self.advice).for_each(|(step, advice)| say!(page, "  {step}. {advice}"));
        } else {
            for advice in &self.advice {
                page.gap();
                say!(page, "{advice}");
            }
        }
    }

    fn show_earlier(&self, page: &mut Page) {
        if !self.earlier.is_empty() {
            page.gap();
            say!(page, "Forgotten earlier: {}.", some_of(&self.earlier, 50));
        }
    }
}
