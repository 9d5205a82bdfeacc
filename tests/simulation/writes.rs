//! The steps that import sources and exports, write memories and open windows.

use super::Run;
use super::model::{Memory, Source, key};
use crate::support::{Json, json, json_lines};

const SPEAKERS: [(&str, &str); 6] = [
    ("owner", "session_message"),
    ("owner", "session_message"),
    ("owner", "commit_message"),
    ("assistant", "session_message"),
    ("assistant", "commit_message"),
    ("bot", "pr_comment"),
];

impl Run {
    /// New items, new revisions, and items that are dated inside a window.
    pub fn import(&mut self) -> Option<()> {
        let (mut lines, mut added) = (Vec::new(), 0);
        for _ in 0..self.random.within(1..4) {
            let earlier = Self::any(&mut self.random, &self.lines).map(|(item, _)| *item);
            let item = earlier.filter(|_| self.random.one_in(5)).unwrap_or_else(|| self.number());
            let (author, kind) = SPEAKERS[item % SPEAKERS.len()];
            let text = self.text(3);
            let mut line = json!({
                "id": format!("item-{item}"), "author": author, "kind": kind, "text": text.join(" "),
            });
            if self.private_time.is_some() && self.random.one_in(10) {
                line["at"] = json!(self.private_time);
            } else if !self.is_private() && !self.model.buried.contains(&item) {
                let number = self.number();
                self.model.sources.insert(number, Source { item, author, kind, text });
                self.lines.push((item, line.clone()));
                added += 1;
            }
            lines.push(line);
        }
        assert_eq!(self.world.import_lines(&lines)["added"], added);
        Some(())
    }

    /// Everything that was ever taken, forgotten or not.
    pub fn import_again(&mut self) -> Option<()> {
        let lines: Vec<_> = self.lines.iter().map(|(_, line)| line.clone()).collect();
        (!lines.is_empty()).then(|| assert_eq!(self.world.import_lines(&lines)["added"], 0))
    }

    pub fn back_up(&mut self) -> Option<()> {
        (!self.export.is_empty()).then(|| self.backups.push(self.export.clone()))
    }

    /// The store's own export. The latest changes no row, and an earlier one brings nothing back.
    pub fn restore(&mut self) -> Option<()> {
        let earlier = Self::any(&mut self.random, &self.backups).filter(|_| !self.random.one_in(3));
        let backup = earlier.or(Some(&self.export)).filter(|backup| !backup.is_empty())?;
        let file = self.world.write("backup.jsonl", json_lines(backup));
        assert_eq!(self.world.json(&["import", &file])["added"], 0);
        if earlier.is_none() {
            assert_eq!(self.world.export()[1..], self.export[1..]);
        }
        Some(())
    }

    pub fn remember(&mut self) -> Option<()> {
        let (number, text) = (self.number(), self.text(2));
        self.world.json(&["remember", &text.join(" "), "--key", &key(number)]);
        if !self.is_private() {
            self.model.memories.insert(number, Memory { versions: vec![text], retired: false });
        }
        Some(())
    }

    pub fn revise(&mut self) -> Option<()> {
        let current = self.model.memories.iter().filter(|(_, memory)| !memory.retired);
        let number = *Self::any(&mut self.random, current)?.0;
        let text = self.text(2);
        self.world.json(&["revise", &key(number), &text.join(" ")]);
        if !self.is_private() {
            self.model.memories.get_mut(&number)?.versions.push(text);
        }
        Some(())
    }

    pub fn retire(&mut self) -> Option<()> {
        let (number, memory) = Self::any(&mut self.random, &mut self.model.memories)?;
        match memory.retired {
            true => self.world.json(&["unretire", &key(*number)]),
            false => self.world.json(&["retire", &key(*number), "--reason", "stale"]),
        };
        memory.retired = !memory.retired;
        Some(())
    }

    pub fn checkpoint(&mut self) -> Option<()> {
        self.world.json(&["checkpoint", "create"]);
        if !self.is_private() {
            let current = self.model.memories.iter().filter(|(_, memory)| !memory.retired);
            let versions = current.map(|(number, memory)| (*number, memory.versions.len() - 1));
            self.model.checkpoints.push(versions.collect());
        }
        Some(())
    }

    pub fn roll_back(&mut self) -> Option<()> {
        let index = Self::any(&mut self.random, 0..self.model.checkpoints.len())?;
        self.world.json(&["checkpoint", "rollback", &(index + 1).to_string(), "--reason", "undo"]);
        if !self.is_private() {
            self.model.roll_back(index);
        }
        Some(())
    }

    pub fn window(&mut self) -> Option<()> {
        if self.is_private() && !self.random.one_in(6) {
            self.world.json(&["private", "stop"]);
            self.model.open_windows -= 1;
        } else {
            let reply = self.world.json(&["private", "start"]);
            for session in 0..self.model.sessions.len() {
                if self.model.sessions[session].is_followed {
                    self.model.capture(session);
                }
            }
            self.model.open_windows += 1;
            let over_all = reply["windows"].items().iter().filter(|open| open["session"].is_null());
            assert_eq!(over_all.count(), self.model.open_windows);
            self.private_time = Some(jiff::Timestamp::now().to_string());
        }
        Some(())
    }
}
