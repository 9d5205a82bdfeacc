//! Importing transcripts, against bare FTS5 inserts of what was stored, and against a tenth as much.

use std::fs;

use crate::library::Shared;
use crate::machine::Machine;
use crate::measure::{self, Cost};
use crate::plain::Plain;
use crate::report::{self, Target};
use crate::transcripts::{self, Corpus};
use crate::{Options, Result};

pub fn run(options: &Options, _: &mut Shared) -> Result<()> {
    let (large, small) = (Job::new(options, 1_000_000_000)?, Job::new(options, 100_000_000)?);
    let [mut ours, mut theirs, mut tenth] = [const { Vec::new() }; 3];
    for _ in 0..options.runs {
        ours.push(large.import()?);
        theirs.push(Plain::copy_tuned(&large.machine)?.1);
        tenth.push(small.import()?);
    }
    let [ours, theirs, tenth] = [ours, theirs, tenth].map(Cost::median);
    let stored: u32 = large.machine.store()?.query_row(
        "SELECT sum(octet_length(text)) / 1000000 FROM sources",
        [],
        |row| row.get(0),
    )?;
    let Corpus { bytes, messages, .. } = large.corpus;
    println!("{} MB of transcripts, {messages} messages, {stored} MB stored", bytes / 1_000_000);
    report::ratio("times the rate of bare FTS5 inserts", theirs, ours, Target::AtLeast(0.6));
    report::ratio("times a tenth of the input", ours, tenth, Target::AtMost(12.0));
    report::memory("import", ours, Target::Under(150.0));
    Ok(())
}

struct Job {
    machine: Machine,
    corpus: Corpus,
}

impl Job {
    fn new(options: &Options, bytes: usize) -> Result<Self> {
        let machine = Machine::new(options)?;
        let corpus = transcripts::generate(&machine, options.scaled(bytes), options.seed)?;
        Ok(Self { machine, corpus })
    }

    fn import(&self) -> Result<Cost> {
        let store = self.machine.path("store");
        if store.exists() {
            fs::remove_dir_all(store)?;
        }
        let (cost, _) = measure::run(self.machine.efface().args(["import", "--agents"]), 0)?;
        self.machine.expect_indexed(self.corpus.messages)?;
        Ok(cost)
    }
}
