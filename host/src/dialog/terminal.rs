//! The dialog on the controlling terminal. Standard input is never read, so a pipe cannot answer.

use super::{Detail, Dialog, Question, Refusal, Reply};
use crate::error::Result;
use crate::page::say;
use crate::tty::{self, Tty};

const MOST_RECORDS: usize = 40;
const INTERRUPTED: &str =
    "Interrupted. The forget may be unfinished, or not begun. Run the same command again.";

pub struct TerminalDialog;

impl Dialog for TerminalDialog {
    fn ask(&mut self, question: &Question<'_>) -> Result<Reply> {
        let Some(tty) = Tty::open() else { return Ok(Reply::Refused(Refusal::NobodyToAsk)) };
        let mut page = tty.page();
        question.preview.write(&mut page, Detail::UpTo(MOST_RECORDS));
        loop {
            page.gap();
            say!(page, "This cannot be undone. v shows the texts; any other answer stops.");
            page.push(question.preview.prompt());
            let Some(answer) = tty.ask(page) else { return Ok(Reply::Refused(Refusal::Cancelled)) };
            if !answer.trim().eq_ignore_ascii_case("v") {
                tty::say_if_interrupted(INTERRUPTED);
                return Ok(Reply::Typed(answer));
            }
            page = tty.page();
            for (what, text) in (question.texts)()? {
                page.line(what);
                page.quote("  ", &text);
            }
        }
    }
}
