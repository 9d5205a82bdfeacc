//! Several projects that move, change their remotes, are renamed, merged and forgotten.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::mcp::{Client, Era};
use crate::support::random::Random;
use crate::support::{Json, World, json, json_lines, marker, setting};

const CHECKOUTS: usize = 4;

struct Run {
    world: World,
    random: Random,
    serial: usize,
    /// Each checkout's folder, and its project.
    checkouts: Vec<(String, usize)>,
    /// The ref and the project of each stored word. A global one has none.
    stored: BTreeMap<usize, (String, Option<usize>)>,
    /// The source lines that were forgotten, each with the checkouts whose project it was in.
    forgotten: BTreeMap<usize, BTreeSet<usize>>,
    lines: BTreeSet<usize>,
}

#[test]
fn projects_keep_their_things_and_their_walls() {
    let (seed, world) = (setting("EFFACE_SEED", 1), World::new());
    let checkouts = Vec::from_iter((0..CHECKOUTS).map(|at| (format!("first-{at}"), at)));
    checkouts.iter().for_each(|(folder, _)| world.repository(folder, ""));
    let (stored, forgotten, lines) = Default::default();
    let mut run =
        Run { world, random: Random(seed), serial: 0, checkouts, stored, forgotten, lines };
    for _ in 0..setting("EFFACE_STEPS", 150).min(1000) / 2 {
        let (at, step) = (run.random.within(0..CHECKOUTS), run.random.within(0..14));
        println!("seed {seed}: step {step} in {:?}", run.checkouts[at]);
        run.step(at, step);
        let at = run.random.within(0..CHECKOUTS);
        run.check(at);
    }
}

impl Run {
    fn step(&mut self, at: usize, step: usize) {
        self.serial += 1;
        let (world, n, (folder, project)) = (&self.world, self.serial, self.checkouts[at].clone());
        let own = Vec::from_iter(
            self.stored.iter().filter(|(_, (_, of))| *of == Some(project)).map(|(n, _)| *n),
        );
        match step {
            0..=2 => {
                self.import(&folder, n);
                self.lines.insert(n);
                self.stored.insert(n, (world.source_with(&marker(n)).reference, Some(project)));
            }
            3..=5 => {
                let args = ["remember", &marker(n), "--global"];
                let saved = world.json_in(&folder, &args[..if step == 5 { 3 } else { 2 }]);
                self.stored
                    .insert(n, (saved["ref"].text().to_owned(), (step != 5).then_some(project)));
            }
            _ if own.is_empty() => {}
            6 | 7 => {
                self.checkouts[at].0 = format!("moved-{n}");
                world.rename(&folder, &self.checkouts[at].0);
                world.json_in(&self.checkouts[at].0, &["status"]);
            }
            // Two checkouts of one project that go to two remotes would part.
            8 | 9 if self.sharing(project).len() == 1 => {
                world.git(
                    &folder,
                    &format!("config remote.origin.url https://example.com/acme/{n}"),
                );
                world.json_in(&folder, &["status"]);
            }
            8..=10 => drop(world.json_in(&folder, &["project", "rename", &format!("name-{n}")])),
            11 => {
                let (into, target) = self.checkouts[self.random.within(0..CHECKOUTS)].clone();
                if target != project {
                    world.json(&["project", "merge", &world.folder(&folder), &world.folder(&into)]);
                    self.checkouts.iter_mut().filter(|c| c.1 == project).for_each(|c| c.1 = target);
                    self.stored
                        .values_mut()
                        .filter(|s| s.1 == Some(project))
                        .for_each(|s| s.1 = Some(target));
                }
            }
            12 => {
                let n = self.random.pick(&own);
                world.forget(&[&self.stored[&n].0]);
                self.drop_word(n, project);
            }
            _ => {
                world.forget(&["--all", "--project", &world.folder(&folder)]);
                own.into_iter().for_each(|n| self.drop_word(n, project));
                self.sharing(project)
                    .into_iter()
                    .for_each(|at| self.checkouts[at].1 = CHECKOUTS * (n + 1) + at);
                // Each is a new project now, which must be stored before it can be followed.
                for (folder, _) in &self.checkouts {
                    self.world.start_in(folder);
                }
            }
        }
    }

    fn sharing(&self, project: usize) -> BTreeSet<usize> {
        (0..CHECKOUTS).filter(|at| self.checkouts[*at].1 == project).collect()
    }

    fn drop_word(&mut self, n: usize, project: usize) {
        self.stored.remove(&n);
        if self.lines.contains(&n) {
            self.forgotten.insert(n, self.sharing(project));
        }
    }

    fn import(&self, folder: &str, n: usize) -> serde_json::Value {
        let file =
            self.world.write("lines.jsonl", json_lines(&[json!({"id": n, "text": marker(n)})]));
        self.world.json_in(folder, &["import", &file])
    }

    fn check(&self, at: usize) {
        let (folder, project) = &self.checkouts[at];
        for (n, _) in self.forgotten.iter().filter(|(_, checkouts)| checkouts.contains(&at)) {
            assert_eq!(self.import(folder, *n)["forgotten"], 1, "line {n} in {folder}");
        }
        let client = Client::start(self.world.call_in(folder, &["mcp"]), Era::Stateless);
        let query = Vec::from_iter(self.stored.keys().map(|n| marker(*n))).join(" ") + " nothing";
        let found =
            client.pages("search", json!({"query": query, "sources": true, "limit": 500})).concat();
        for (n, (reference, of)) in self.stored.iter().take(60) {
            let is_seen = of.is_none_or(|of| of == *project);
            assert_eq!(found.contains(&marker(*n)), is_seen, "{reference} from {folder}");
            if !is_seen {
                client.call("read", json!({"refs": [reference]})).fails("not found");
                client.call("forget_preview", json!({"sources": [reference]})).fails("not found");
            }
        }
    }
}
