//! The dialog on the controlling terminal. Standard input is never read, so a pipe cannot answer.

use super::lists::Detail;
use super::summary;
use crate::model::error::Result;
use crate::ops::forget::confirm::{Addition, Dialog, Question, Refusal, Reply};
use crate::os::terminal::{self, Tty};
use crate::text::page::{Page, counted, say};

const INTERRUPTED: &str =
    "Interrupted. The forget may be unfinished, or not begun. Run the same command again.";

pub struct TerminalDialog;

impl Dialog for TerminalDialog {
    fn ask(&mut self, question: &Question<'_>) -> Result<Reply> {
        let Some(tty) = Tty::open() else { return Ok(Reply::Refused(Refusal::NobodyToAsk)) };
        let preview = question.preview;
        let ask = |page: &mut Page| write_question(question, page);
        let mut page = summary::fitted(preview, || tty.page(), ask);
        loop {
            let Some(answer) = tty.ask(page) else { return Ok(Reply::Refused(Refusal::Cancelled)) };
            page = tty.page();
            match answer.trim().to_ascii_lowercase().as_str() {
                "l" => preview.write(&mut page, Detail::All),
                "v" => {
                    for (what, text) in (question.texts)()? {
                        page.line(what);
                        page.quote("  ", &text);
                    }
                    if !preview.files.is_empty() {
                        say!(
                            page,
                            "The files' texts are not shown. To open one yourself, l gives its path."
                        );
                    }
                }
                "r" if question.can_drop_reasoning => {
                    return Ok(Reply::Add(Addition::DropReasoning));
                }
                "k" if question.can_keep_out => return Ok(Reply::Add(Addition::KeepOut)),
                _ => {
                    terminal::say_if_interrupted(INTERRUPTED);
                    return Ok(Reply::Typed(answer));
                }
            }
            ask(&mut page);
        }
    }
}

fn write_question(question: &Question<'_>, page: &mut Page) {
    let &Question { preview, can_drop_reasoning, can_keep_out, .. } = question;
    page.gap();
    let files = counted(preview.files_with_reasoning(), "file");
    if can_drop_reasoning {
        say!(page, "Signed reasoning in {files} may hold the words, and would remain: r drops it.");
    }
    if can_keep_out {
        say!(page, "The words can be stored again if they are said again: k keeps them out.");
    }
    say!(page, "l lists everything, v shows the texts, any other answer stops.");
    page.push(preview.prompt());
}
