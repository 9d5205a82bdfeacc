//! Random commands run against the program and a small model, which must agree after each.
//! Every command is a new process, so every step is also a restart.

mod forgets;
mod judge;
mod model;
mod projects;
mod records;
mod sessions;
mod writes;

use std::collections::BTreeSet;

use self::model::{Model, Words, is_word};
use crate::support::decode::lines;
use crate::support::random::Random;
use crate::support::transcripts::Claude;
use crate::support::{Json, Value, World, files_under, marker, scan, setting};

/// Each store has a seed of its own, so a replay never takes more steps than this.
const STEPS_PER_STORE: u64 = 250;

/// It gives `None`, having run nothing, when the model has nothing to do it to.
type Step = fn(&mut Run) -> Option<()>;

/// Each with its weight.
const STEPS: [(&str, usize, Step); 22] = [
    ("import", 5, Run::import),
    ("import again", 3, Run::import_again),
    ("converse", 7, Run::converse),
    ("go off or on the record", 2, Run::go_off_or_on_the_record),
    ("capture", 4, Run::capture),
    ("export", 1, Run::back_up),
    ("restore", 3, Run::restore),
    ("record", 14, Run::record),
    ("amend", 8, Run::amend),
    ("remember", 2, Run::remember),
    ("revise", 3, Run::revise),
    ("retire", 1, Run::retire),
    ("checkpoint", 1, Run::checkpoint),
    ("roll back", 2, Run::roll_back),
    ("window", 1, Run::window),
    ("search", 4, Run::search),
    ("forget by ref", 5, Run::forget_refs),
    ("forget a cut", 3, Run::forget_cut),
    ("forget a memory", 1, Run::forget_memory),
    ("forget by text", 2, Run::forget_text),
    ("sweep", 3, Run::sweep),
    ("forget a session", 2, Run::forget_session),
];

#[test]
fn the_store_agrees_with_the_model_after_every_step() {
    let (first, steps) = (setting("EFFACE_SEED", 1), setting("EFFACE_STEPS", 150));
    for store in 0..steps.div_ceil(STEPS_PER_STORE) {
        let mut run = Run::new(first + store);
        for _ in 0..STEPS_PER_STORE.min(steps - store * STEPS_PER_STORE) {
            run.step();
            run.check();
        }
        println!("seed {} passed {} steps", run.seed, run.taken.len());
    }
}

struct Run {
    seed: u64,
    random: Random,
    world: World,
    model: Model,
    /// Every word that the program was ever given.
    words: Vec<String>,
    /// Every source line that it took, with its item's number.
    lines: Vec<(usize, Value)>,
    /// One for each of the model's sessions, as the agent wrote it.
    transcripts: Vec<Claude>,
    /// Earlier exports.
    backups: Vec<Vec<Value>>,
    /// A moment inside a private window.
    private_time: Option<String>,
    serial: usize,
    /// The store after the last step.
    export: Vec<Value>,
    taken: Vec<&'static str>,
}

impl Run {
    fn new(seed: u64) -> Self {
        Self {
            seed,
            random: Random(seed),
            world: World::new(),
            model: Model::default(),
            words: Vec::new(),
            lines: Vec::new(),
            transcripts: Vec::new(),
            backups: Vec::new(),
            private_time: None,
            serial: 0,
            export: Vec::new(),
            taken: Vec::new(),
        }
    }

    fn step(&mut self) {
        loop {
            let weighted = STEPS.iter().flat_map(|step| std::iter::repeat_n(step, step.1));
            let (name, _, step) = match self.is_private() && self.random.one_in(3) {
                true => ("window", 1, Self::window as Step),
                false => *self.random.pick(&weighted.collect::<Vec<_>>()),
            };
            self.taken.push(name);
            if step(self).is_some() {
                return judge::settle(&mut self.model.records);
            }
            self.taken.pop();
        }
    }

    fn check(&mut self) {
        // The bytes come first: a later run could finish what the step left undone.
        self.assert_holds_only("store", self.model.texts());
        self.assert_holds_only("claude", self.model.transcribed());
        for file in files_under(&self.world.path("claude")) {
            assert!(!lines(file).is_empty());
        }
        for folder in ["home", "tmp"] {
            assert!(files_under(&self.world.path(folder)).is_empty(), "a file is left in {folder}");
        }

        self.export = self.world.export();
        let (stored, modelled) = (model::picture(&self.export), self.model.picture());
        let only = |one: &[String], other: &[String]| -> Vec<String> {
            one.iter().filter(|line| !other.contains(line)).cloned().collect()
        };
        assert!(
            stored == modelled,
            "only in the store: {:#?}\nonly in the model: {:#?}",
            only(&stored, &modelled),
            only(&modelled, &stored)
        );
        self.world.assert_intact();
    }

    /// FTS5's own check cannot miss a lost word here, as the index keeps no text to compare with.
    fn search(&mut self) -> Option<()> {
        let source = Self::any(&mut self.random, self.model.sources.values())?;
        let word = Self::any(&mut self.random, source.text.iter().filter(is_word))?;
        let reply = self.world.json(&["search", "--sources", "--all", "--limit", "100", word]);
        let own = self.reference("source", &source.text);
        assert!(reply["hits"].column("ref").contains(&&*own), "{own} is not found by {word}");
        Some(())
    }

    fn assert_holds_only<'a>(&self, folder: &str, texts: impl Iterator<Item = &'a Words>) {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let found = scan(self.world.folder(folder).as_ref(), &words);
        let kept: BTreeSet<&str> = texts.flatten().filter(is_word).map(String::as_str).collect();
        let [left, missed] = [&found - &kept, &kept - &found];
        assert!(left.is_empty(), "forgotten or private words are in {folder}: {left:?}");
        assert!(missed.is_empty(), "words that were kept are not in {folder}: {missed:?}");
    }

    fn is_private(&self) -> bool {
        self.model.open_windows > 0
    }

    fn number(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn any<T>(random: &mut Random, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(random.within(0..items.len())))
    }

    /// A stored word that may be cut.
    fn any_word(&mut self) -> Option<String> {
        let words = self.model.texts().flat_map(|text| &text[1..]).filter(is_word);
        Self::any(&mut self.random, words).cloned()
    }

    /// New words. The last sometimes repeats a stored one, as an echoed secret does.
    fn text(&mut self, length: usize) -> Words {
        let mut text: Words = (0..length).map(|_| marker(self.number())).collect();
        self.words.extend(text.iter().cloned());
        if self.random.one_in(3) {
            text.extend(self.any_word());
        }
        text
    }

    /// The ref of the source or record that says `text`.
    fn reference(&self, kind: &str, text: &Words) -> String {
        let says = |row: &&Value| row["type"] == kind && row["text"].text().starts_with(&text[0]);
        format!("{}{}", &kind[..1], self.export.iter().find(says).unwrap()["row"])
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let (seed, steps, last) = (self.seed, self.taken.len(), self.taken.last());
            eprintln!("The last step was {last:?}. To replay it:");
            eprintln!(
                "EFFACE_SEED={seed} EFFACE_STEPS={steps} cargo test --test program simulation"
            );
        }
    }
}
