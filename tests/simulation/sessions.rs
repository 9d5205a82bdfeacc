//! The steps that make transcripts grow, and bring them in through the hook or an import.

use super::Run;
use super::model::{Message, Session};
use crate::support::json;
use crate::support::transcripts::{Claude, now};

/// How many transcripts there are at a time.
const MOST_SESSIONS: usize = 3;

impl Run {
    /// One turn. Without the hook, it waits in the transcript for a later step.
    pub fn converse(&mut self) -> Option<()> {
        let session = if self.live_sessions().len() < MOST_SESSIONS && self.random.one_in(2) {
            let transcript = Claude::new(&self.world);
            self.model.sessions.push(Session { id: transcript.session.clone(), ..<_>::default() });
            self.transcripts.push(transcript);
            self.transcripts.len() - 1
        } else {
            self.any_session()?
        };
        let prompt = self.message(session, "owner");
        let is_hooked = self.random.one_in(2);
        self.turn(session, &prompt, is_hooked);
        Some(())
    }

    pub fn go_off_or_on_the_record(&mut self) -> Option<()> {
        let session = self.any_session()?;
        let is_off = &mut self.model.sessions[session].is_off_the_record;
        *is_off = !*is_off;
        let phrase = if *is_off { "Off the record." } else { "Back on the record." };
        self.turn(session, phrase, true);
        Some(())
    }

    /// Whichever way a message arrives, and however often, it is stored at most once.
    pub fn capture(&mut self) -> Option<()> {
        let session = self.any_session()?;
        let (what, sessions) = match self.random.within(0..3) {
            0 => {
                self.stop_hook(session);
                return Some(());
            }
            1 => (self.transcripts[session].append(&self.world), vec![session]),
            _ => ("--agents".to_owned(), self.live_sessions()),
        };
        let added: usize = sessions.into_iter().map(|session| self.model.capture(session)).sum();
        assert_eq!(self.world.json(&["import", &what])["added"], added);
        Some(())
    }

    pub fn any_session(&mut self) -> Option<usize> {
        let live = self.live_sessions();
        Self::any(&mut self.random, live)
    }

    fn live_sessions(&self) -> Vec<usize> {
        (0..self.transcripts.len()).filter(|n| !self.model.sessions[*n].is_removed).collect()
    }

    /// Adds a message to the model's transcript, and gives its text.
    fn message(&mut self, session: usize, author: &'static str) -> String {
        let (item, text) = (self.number(), self.text(3));
        let is_private = self.is_private() || self.model.sessions[session].is_off_the_record;
        let said = text.join(" ");
        self.model.sessions[session].messages.push(Message { item, author, text, is_private });
        said
    }

    fn turn(&mut self, session: usize, prompt: &str, is_hooked: bool) {
        let (reply, transcript) = (self.message(session, "assistant"), &self.transcripts[session]);
        if is_hooked {
            transcript.hook(&self.world, "UserPromptSubmit", json!({"prompt": prompt}));
        }
        let grown = transcript.clone().user(prompt).marked(now()).assistant(&reply).marked(now());
        grown.append(&self.world);
        self.transcripts[session] = grown;
        if is_hooked {
            self.stop_hook(session);
        }
    }

    fn stop_hook(&mut self, session: usize) {
        self.transcripts[session].hook(&self.world, "Stop", json!({}));
        self.model.sessions[session].is_followed |= !self.is_private();
        self.model.capture(session);
    }
}
