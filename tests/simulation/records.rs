//! The steps that save and amend records.

use super::Run;
use super::judge::{Citation, Record};
use super::model::{is_word, key};
use crate::support::records::with;
use crate::support::{Value, json};

const KINDS: [&str; 5] = ["decision", "decision", "finding", "finding", "implementation"];
const ROLES: [&str; 4] = ["states", "decides", "decides", "implements"];

impl Run {
    pub fn record(&mut self) -> Option<()> {
        // Mostly among the newest few, so that chains grow long and places are contested.
        let recent = self.model.records.keys().rev().take(self.random.pick(&[1, 3, 50]));
        let supersedes = Self::any(&mut self.random, recent).copied();
        let supersedes = supersedes.filter(|_| !self.random.one_in(3));
        let kind = supersedes.map_or(self.random.pick(&KINDS), |old| self.model.records[&old].kind);
        let mut citations = vec![self.any_evidence()?];
        if self.random.one_in(3) {
            citations.extend(self.any_evidence());
        }
        let mut evidence: Vec<_> = citations.iter().map(|citation| self.quote(citation)).collect();
        let quarantined = self.random.one_in(15);
        if quarantined {
            evidence.push(with(evidence[0].clone(), json!({"quote": "never said"})));
        }
        let (number, text) = (self.number(), self.text(2));
        let mut record = json!({
            "key": key(number), "kind": kind, "text": text.join(" "), "evidence": evidence,
            "supersedes": supersedes.map(key),
        });
        if kind == "decision" {
            let other = self.any_evidence()?;
            let adoption = match self.random.one_in(3) {
                true => Citation { role: None, ..other },
                false => Citation { role: None, word: citations[0].word.clone(), ..citations[0] },
            };
            record = with(record, json!({"stance": "do", "adoption": [self.quote(&adoption)]}));
            citations.extend((adoption.author != "bot").then_some(adoption));
        }
        self.world.record(&[record]);
        if !self.is_private() {
            let replaces = supersedes.is_some();
            let record = Record {
                kind,
                text,
                citations,
                quarantined,
                replaces,
                supersedes,
                ..<_>::default()
            };
            self.model.records.insert(number, record);
        }
        Some(())
    }

    pub fn amend(&mut self) -> Option<()> {
        let open = self.model.records.iter().filter(|(_, record)| !record.withdrawn);
        let number = *Self::any(&mut self.random, open)?.0;
        match self.random.within(0..7) {
            0..2 => self.add_citation(number, false),
            2..4 => self.add_citation(number, true),
            4..6 => self.retract(number),
            _ => self.withdraw(number),
        }
    }

    fn add_citation(&mut self, number: usize, is_adoption: bool) -> Option<()> {
        let mut new = self.any_evidence()?;
        new.role = new.role.filter(|_| !is_adoption);
        let record = &self.model.records[&number];
        if is_adoption && record.kind != "decision" {
            return None;
        }
        let was_retracted = record.citations.iter().any(|old| {
            old.retracted
                && (old.source, &old.word, old.role.is_none())
                    == (new.source, &new.word, is_adoption)
        });
        let op = if is_adoption { "adopt" } else { "add_evidence" };
        let amendment = with(self.quote(&new), json!({"op": op, "record": key(number)}));
        if was_retracted && !self.is_private() {
            assert_eq!(
                self.world.try_record(&json!({"amend": [amendment]})).error_code(),
                "conflict"
            );
            return Some(());
        }
        self.apply(number, amendment, |record| {
            record.citations.extend((!is_adoption || new.author != "bot").then_some(new));
        })
    }

    fn retract(&mut self, number: usize) -> Option<()> {
        let reason = self.any_reason()?;
        let citation = Self::any(&mut self.random, self.model.records[&number].standing())?;
        let chosen = (citation.source, citation.role.is_none());
        let amendment = json!({
            "op": if chosen.1 { "retract_adoption" } else { "retract_evidence" },
            "record": key(number), "source": self.quote(citation)["source"], "reason": reason,
        });
        self.apply(number, amendment, |record| {
            for citation in &mut record.citations {
                citation.retracted |= (citation.source, citation.role.is_none()) == chosen;
            }
        })
    }

    fn withdraw(&mut self, number: usize) -> Option<()> {
        let amendment =
            json!({"op": "withdraw", "record": key(number), "reason": self.any_reason()?});
        if self.model.records[&number].holder.is_some() && !self.is_private() {
            assert_eq!(
                self.world.try_record(&json!({"amend": [amendment]})).error_code(),
                "conflict"
            );
            return Some(());
        }
        self.apply(number, amendment, |record| record.withdrawn = true)
    }

    fn apply(
        &mut self,
        number: usize,
        amendment: Value,
        to: impl FnOnce(&mut Record),
    ) -> Option<()> {
        self.world.amend(amendment);
        if !self.is_private() {
            to(self.model.records.get_mut(&number).unwrap());
        }
        Some(())
    }

    pub fn any_evidence(&mut self) -> Option<Citation> {
        let (&source, said) = Self::any(&mut self.random, &self.model.sources)?;
        let word = Self::any(&mut self.random, said.text[1..].iter().filter(is_word))?.clone();
        let (author, source_kind, role) = (said.author, said.kind, Some(self.random.pick(&ROLES)));
        Some(Citation { source, word, author, source_kind, role, retracted: false })
    }

    fn any_reason(&mut self) -> Option<Value> {
        let citation = self.any_evidence().filter(|citation| citation.author == "owner")?;
        Some(self.quote(&Citation { role: None, ..citation }))
    }

    fn quote(&self, citation: &Citation) -> Value {
        let source = self.reference("source", &self.model.sources[&citation.source].text);
        let mut quote = json!({"source": source, "quote": citation.word});
        if let Some(role) = citation.role {
            quote["role"] = json!(role);
        }
        quote
    }
}
