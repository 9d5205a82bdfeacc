//! Search with the model, and the rate of indexing.

use std::process::Command;

use serde_json::json;

use crate::content::Content;
use crate::library::{Library, SOURCES, Shared};
use crate::machine::Machine;
use crate::random::Random;
use crate::report::{self, Target};
use crate::{Options, Result, expect, measure, search};

const MESSAGES: usize = 600;

pub fn run(options: &Options, _: &mut Shared) -> Result<()> {
    if options.model.is_none() {
        println!("Skipped: it needs --model with a copy of the model's repository.");
        return Ok(());
    }
    let sources = options.scaled(SOURCES);
    let library = Library::new(options, sources, |_, _| {})?;
    library.machine.install_model(options)?;
    fill_with_random_vectors(&library.machine, sources)?;
    println!("The store's {sources} vectors are random.");
    let [ours, theirs] = search::measure(options, &library)?;
    report::ratio("times faster than an OR of all words", theirs, ours, Target::AtLeast(2.0));
    report::memory("search", ours, Target::Under(150.0));

    let (messages, mut costs) = (options.scaled(MESSAGES), Vec::new());
    for cores in ["0", "0,1"] {
        let (machine, mut content) = (Machine::new(options)?, Content::new(options.seed));
        machine.import((0..messages).map(|id| {
            let bytes = content.random.within(60..900);
            let author = ["assistant", "owner"][id % 2];
            json!({"id": id, "text": content.prose(bytes), "author": author})
        }))?;
        machine.install_model(options)?;
        let mut pinned: Command = machine.tool("taskset")?;
        pinned.args(["-c", cores]).arg(&options.program).args(["index", "--json"]);
        let (cost, reply) = measure::run(&mut pinned, 0)?;
        let added = serde_json::from_str::<serde_json::Value>(&reply)?["added"].as_u64();
        expect("sources embedded", added.unwrap_or(0) as usize, messages)?;
        println!(
            "On cores {cores}: {:.0} messages a second",
            messages as f64 / cost.time.as_secs_f64()
        );
        costs.push(cost);
    }
    report::ratio("indexing, times faster on two cores", costs[0], costs[1], Target::AtLeast(1.5));
    Ok(())
}

fn fill_with_random_vectors(machine: &Machine, sources: usize) -> Result<()> {
    let (mut db, mut random) =
        (rusqlite::Connection::open(machine.path("store/efface.db"))?, Random(1));
    let (all, ids) = (db.transaction()?, Vec::from_iter(1..=sources as u32));
    for block in ids.chunk_by(|a, b| a / 128 == b / 128) {
        let mut entries = Vec::new();
        for id in block {
            entries.extend(id.to_le_bytes());
            entries.extend((0..48).map(|_| random.within(0..256) as u8));
        }
        all.execute("INSERT INTO vectors VALUES (?1, ?2)", (block[0] / 128, entries))?;
    }
    Ok(all.commit()?)
}
