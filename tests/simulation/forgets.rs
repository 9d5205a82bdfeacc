//! The steps that forget. The owner confirms most of them, and the rest must change nothing.

use super::model::{Model, is_word, key};
use super::{Run, judge};
use crate::support::Said;

const REFUSED: i32 = 3;

impl Run {
    /// Sources and records, in one go.
    pub fn forget_refs(&mut self) -> Option<()> {
        let (mut refs, mut items, mut records) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..self.random.within(1..4) {
            if self.random.one_in(2) {
                let source = Self::any(&mut self.random, self.model.sources.values())?;
                refs.push(self.reference("source", &source.text));
                items.push(source.item);
            } else {
                let (&number, record) = Self::any(&mut self.random, &self.model.records)?;
                let by_key = self.random.one_in(2);
                refs.push(if by_key {
                    key(number)
                } else {
                    self.reference("record", &record.text)
                });
                records.push(number);
            }
        }
        self.forget_evidence(refs, |model| {
            items.iter().for_each(|item| model.erase_item(*item));
            records.iter().for_each(|number| judge::erase(&mut model.records, *number));
        })
    }

    pub fn forget_cut(&mut self) -> Option<()> {
        let chosen = self.any_evidence()?;
        let text = &self.model.sources[&chosen.source].text;
        let said = Said { reference: self.reference("source", text), text: text.join(" ") };
        let args = vec![said.cut(&chosen.word)];
        self.forget_evidence(args, |model| model.cut(chosen.source, &chosen.word))
    }

    /// By its key, or by any one of its versions or notes.
    pub fn forget_memory(&mut self) -> Option<()> {
        let (&number, memory) = Self::any(&mut self.random, &self.model.memories)?;
        let version = Self::any(&mut self.random, &memory.versions)?;
        let args = match self.random.pick(&["key", "source", "record"]) {
            "key" => vec!["--key".to_owned(), key(number)],
            kind => vec![self.reference(kind, version)],
        };
        self.forget(&args, "", |model| drop(model.memories.remove(&number)))
    }

    pub fn forget_text(&mut self) -> Option<()> {
        let word = self.any_word()?;
        let args = ["--text-file", "-"].map(str::to_owned);
        self.forget(&args, &word, |model| model.cut_everywhere(&word))
    }

    /// A word of a transcript, which the store may hold too, or may get only later.
    pub fn sweep(&mut self) -> Option<()> {
        let words = self.model.transcribed().flat_map(|text| &text[1..]).filter(is_word);
        let word = Self::any(&mut self.random, words)?.clone();
        let args = ["--text-file", "-", "--agents"].map(str::to_owned);
        self.forget(&args, &word, |model| {
            model.cut_everywhere(&word);
            model.sweep(&word);
        })
    }

    /// What is stored of it, its transcript too, or only the private turns there.
    pub fn forget_session(&mut self) -> Option<()> {
        let number = self.any_session()?;
        let (session, items) = (&self.model.sessions[number], self.model.items_of(number));
        let mut args = vec!["--session".to_owned(), session.id.clone()];
        if session.messages.iter().any(|message| message.is_private) && self.random.one_in(2) {
            args.extend(["--private-only", "--agents"].map(str::to_owned));
            return self.forget(&args, "", |model| {
                model.sessions[number].messages.retain(|message| !message.is_private);
            });
        }
        let removes_transcript = items.is_empty() || self.random.one_in(3);
        args.extend(removes_transcript.then(|| "--agents".to_owned()));
        self.forget_evidence(args, |model| {
            items.iter().for_each(|item| model.erase_item(*item));
            if removes_transcript {
                model.sessions[number].messages.clear();
                model.sessions[number].is_removed = true;
            }
        })
    }

    /// Now and then with the records that it leaves bare.
    fn forget_evidence(
        &mut self,
        mut args: Vec<String>,
        effect: impl FnOnce(&mut Model),
    ) -> Option<()> {
        if !self.random.one_in(3) {
            return self.forget(&args, "", effect);
        }
        args.push("--with-records".to_owned());
        self.forget(&args, "", |model| model.with_records(effect))
    }

    fn forget(
        &mut self,
        args: &[String],
        stdin: &str,
        effect: impl FnOnce(&mut Model),
    ) -> Option<()> {
        let args: Vec<_> =
            ["forget", "--json"].into_iter().chain(args.iter().map(|a| &**a)).collect();
        let call = self.world.call(&args).stdin(stdin);
        let output = match self.random.within(0..10) {
            0 => call.on_terminal().press("no\n").finish().exits(REFUSED),
            1 => call.run().exits(REFUSED),
            _ => {
                effect(&mut self.model);
                call.on_terminal().confirm().exits(0)
            }
        };
        if !stdin.is_empty() {
            output.never_says(stdin);
        }
        Some(())
    }
}
