//! Blanking a turn that the owner gave as a tool's result: an answer, or the reason for a refusal. It
//! stands among the agent's own wording, on each line that names the call.

use std::io;

use crate::agents::schema::Schema;
use crate::erase::edit::json::Draft;
use crate::erase::edit::source::{DEEPEST, Text, children, descend};
use crate::erase::inventory::Transcript;
use crate::text::filler::is_filler;
use crate::text::json::Value;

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
    file.each_line(|start, line| {
        if let Some(answer) = answers.iter_mut().find(|answer| answer.start == start)
            && let Some(line) = line.json()
        {
            descend(line, &mut |value| {
                let Some(block) = value.object() else { return };
                let calls = file.agent.schema().call_ids.iter().filter_map(|id| block.string(id));
                answer.calls.extend(calls.map(String::from));
            });
        }
    })?;
    Ok(answers)
}

impl Answer {
    pub fn new(start: u64, words: Vec<&str>, is_cut: bool) -> Self {
        let words =
            words.into_iter().filter(|words| !is_filler(words)).map(str::to_owned).collect();
        Self { start, calls: Vec::new(), words, is_cut }
    }

    /// Blanks the words on the line at `start`, if that is the answer's own or names its call.
    pub fn blank(&self, draft: &mut Draft, schema: &Schema, line: Value, start: u64) {
        let names = |call: &String| line.raw().contains(&format!("\"{call}\""));
        if start != self.start && !self.calls.iter().any(names) {
            return;
        }
        let mut pending = vec![(line, false, 0)];
        while let Some((value, is_answers, depth)) = pending.pop() {
            for (name, child) in children(value).into_iter().filter(|_| depth < DEEPEST) {
                match Text::of(child) {
                    Some(text) if is_answers || schema.answer_quotes.contains(&&*name) => {
                        self.fill(draft, &text)
                    }
                    None if !schema.inputs.contains(&&*name) => {
                        let is_list = schema.answer_lists.contains(&&*name);
                        pending.push((child, is_answers || is_list, depth + 1));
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
