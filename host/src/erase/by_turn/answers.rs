//! Blanking a turn that the owner gave as a tool's result: an answer, or the reason for a refusal. It
//! stands among the agent's own wording, on each line that names the call.

use std::io;

use crate::erase::edit::json::Draft;
use crate::erase::edit::source::{DEEPEST, Source, Text, children, descend};
use crate::erase::edit::{self, bounded};
use crate::erase::inventory::Transcript;
use crate::text::filler::is_filler;
use crate::text::json::Value;

/// The members that hold the owner's words, or a text made with them.
const HOLDERS: &[&str] = &["content", "text", "message", "userFeedback", "toolUseResult", "notes"];

pub struct Answer {
    /// Where its own line starts.
    start: u64,
    calls: Vec<String>,
    words: Vec<String>,
    /// A cut can begin inside a word. A whole answer cannot, and may be a single letter.
    is_cut: bool,
}

/// `answers`, each with the calls that its line in `file` names.
pub fn with_calls(file: &Transcript, mut answers: Vec<Answer>) -> io::Result<Vec<Answer>> {
    if answers.is_empty() {
        return Ok(answers);
    }
    let mut start = 0;
    for line in bounded::lines(edit::contents(&file.target.open()?)?) {
        let line = line?;
        if let Some(answer) = answers.iter_mut().find(|answer| answer.start == start)
            && let Some(line) = Source::new(&line).json()
        {
            descend(line, &mut |value| {
                let call = value.object().and_then(|block| block.string("tool_use_id"));
                answer.calls.extend(call.map(|id| id.into_owned()));
            });
        }
        start += line.len() as u64;
    }
    Ok(answers)
}

impl Answer {
    pub fn new(start: u64, words: Vec<&str>, is_cut: bool) -> Self {
        let words =
            words.into_iter().filter(|words| !is_filler(words)).map(str::to_owned).collect();
        Self { start, calls: Vec::new(), words, is_cut }
    }

    /// Blanks the words on the line at `start`, if that is the answer's own or names its call.
    pub fn blank(&self, draft: &mut Draft, line: Value, start: u64) {
        let names = |call: &String| line.raw().contains(&format!("\"{call}\""));
        if start != self.start && !self.calls.iter().any(names) {
            return;
        }
        let mut pending = vec![(line, false, 0)];
        while let Some((value, is_answers, depth)) = pending.pop() {
            for (name, child) in children(value).into_iter().filter(|_| depth < DEEPEST) {
                match Text::of(child) {
                    Some(text) if is_answers || HOLDERS.contains(&&*name) => {
                        self.fill(draft, &text)
                    }
                    None if name != "input" => {
                        pending.push((child, is_answers || name == "answers", depth + 1));
                    }
                    _ => {}
                }
            }
        }
    }

    fn fill(&self, draft: &mut Draft, text: &Text) {
        for (at, found) in self.words.iter().flat_map(|words| text.words.match_indices(words)) {
            let end = at + found.len();
            let is_inside = text.words[..at].ends_with(char::is_alphanumeric)
                || text.words[end..].starts_with(char::is_alphanumeric);
            if self.is_cut || !is_inside {
                draft.fill_part(text, at..end);
            }
        }
    }
}
