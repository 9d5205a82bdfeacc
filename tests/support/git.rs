//! Repositories that real git makes, and running the program in them.

use std::fs;

use super::transcripts::Claude;
use super::{Call, Value, World, json};

impl World {
    /// Runs git in a folder of the world.
    #[track_caller]
    pub fn git(&self, folder: &str, arguments: &str) {
        let command = format!(
            "git -c user.name=a -c user.email=a@example.com -c init.defaultBranch=main {arguments}"
        );
        self.shell(&command)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .cwd(self.folder(folder))
            .run()
            .exits(0);
    }

    /// A repository with one commit, and an `origin` unless that is empty.
    #[track_caller]
    pub fn repository(&self, folder: &str, origin: &str) {
        self.git(folder, "init -q");
        self.git(folder, &format!("commit -q --allow-empty -m {}", super::transcripts::uuid()));
        if !origin.is_empty() {
            self.git(folder, &format!("remote add origin {origin}"));
        }
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub fn call_in(&self, folder: &str, args: &[&str]) -> Call {
        self.call(args).cwd(self.path(folder))
    }

    #[track_caller]
    pub fn json_in(&self, folder: &str, args: &[&str]) -> Value {
        self.call_in(folder, &[&["--json"], args].concat()).run().exits(0).json()
    }

    /// What a session that starts there is told, and its owner.
    pub fn start_in(&self, folder: &str) -> String {
        let session = Claude::working_in(self.path(folder).to_str().unwrap());
        session.hook(self, "SessionStart", json!({})).stdout
    }
}
