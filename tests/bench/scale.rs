//! What should not grow with the store, at 10,000, 100,000 and a million messages of 10 to 150 words.

use std::process::Stdio;

use serde_json::json;

use crate::content::Content;
use crate::library::Shared;
use crate::machine::Machine;
use crate::measure::{self, Cost};
use crate::plain::Plain;
use crate::report::{self, Target};
use crate::{Options, Result, expect, terminal};

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];
const TURNS: usize = 100;
const FORGETS: usize = 15;
/// The messages are a minute apart, from the start of 2024.
const FIRST_SECOND: usize = 1_704_067_200;
const COMMONEST: [&str; 3] = ["file test error", "use the new code", "run each function first"];

pub fn run(options: &Options, _: &mut Shared) -> Result<()> {
    let sizes = SIZES.map(|size| options.scaled(size));
    let [(small, _), (middle, _), (large, import)] =
        [filled(options, sizes[0])?, filled(options, sizes[1])?, filled(options, sizes[2])?];
    let [filling, bare] = measure::in_turns(
        options.runs,
        || Ok(filled(options, sizes[1])?.1),
        || Ok(Plain::copy_tuned(&middle)?.1),
    )?;
    report::ratio("import, times the rate of bare FTS5", bare, filling, Target::AtLeast(0.6));
    let median = |work: &dyn Fn(usize) -> Result<Cost>, runs| {
        (0..runs).map(work).collect::<Result<_>>().map(Cost::median)
    };
    let growth = |what: &str, costs: [Cost; 2], most| {
        report::ratio(what, costs[1], costs[0], Target::AtMost(most))
    };

    let list = |machine: &Machine| {
        let (start, mut command) = (std::time::Instant::now(), machine.efface());
        let (status, cost) = measure::wait(
            &command.args(["list", "--sources"]).stdout(Stdio::null()).spawn()?,
            start,
        )?;
        expect("the list's exit code", usize::from(!status.success()), 0).map(|()| cost)
    };
    report::memory("list --sources", list(&large)?, Target::Under(50.0));

    let browse = |machine| median(&|_| terminal::first_screen(machine), 9);
    let screens = [browse(&small)?, browse(&large)?];
    growth("ui, first screen: 100 times the store", screens, 2.0);
    report::memory("ui", screens[1], Target::Under(150.0));

    let search = |machine: &Machine| median(&|at| Ok(machine.search(COMMONEST[at % 3], 10)?.0), 9);
    growth("search, commonest words: 10 times", [search(&middle)?, search(&large)?], 3.0);

    let one = |machine, size| median(&|at| terminal::forget(machine, size / 2 + at), FORGETS);
    let ones = [one(&small, sizes[0])?, one(&middle, sizes[1])?, one(&large, sizes[2])?];
    growth("forget a source: 10 times", [ones[0], ones[1]], 2.0);
    growth("forget a source: 100 times", [ones[0], ones[2]], 4.0);

    let session = |machine, size: usize| {
        let forget = |at| {
            terminal::confirm(
                machine,
                &["forget", "--session", &format!("s-{}", size / TURNS - 2 - at)],
            )
        };
        median(&forget, options.runs)
    };
    growth(
        "forget a session: 10 times",
        [session(&middle, sizes[1])?, session(&large, sizes[2])?],
        2.0,
    );

    let (old, before) = (sizes[2] * 14 / 1000, large.count("sources")?);
    let aged = terminal::confirm(
        &large,
        &["forget", "--older-than", &(FIRST_SECOND + 60 * old).to_string()],
    )?;
    expect("old sources erased", before - large.count("sources")?, old)?;
    report::ratio("--older-than, of the import's time", aged, import, Target::AtMost(0.2));

    growth(
        "4 times the matches in one source",
        [matches(options, 10_000)?, matches(options, 40_000)?],
        4.5,
    );
    Ok(())
}

/// With the cost of importing them.
fn filled(options: &Options, sources: usize) -> Result<(Machine, Cost)> {
    let (machine, mut content) = (Machine::new(options)?, Content::new(options.seed));
    let cost = machine.import((0..sources).map(|id| {
        let words = content.random.within(10..151);
        let text = Vec::from_iter((0..words).map(|_| content.word().to_owned())).join(" ");
        let author = ["owner", "assistant"][id % 2];
        json!({"id": id, "text": text, "kind": "session_message", "author": author,
            "session": format!("s-{}", id / TURNS), "at": FIRST_SECOND + 60 * id})
    }))?;
    Ok((machine, cost))
}

fn matches(options: &Options, count: usize) -> Result<Cost> {
    let machine = Machine::new(options)?;
    machine.import([
        json!({"id": 1, "text": "the key is plum-otter-4471, and ".repeat(options.scaled(count))}),
    ])?;
    std::fs::write(machine.path("words"), "plum-otter-4471")?;
    let cost = terminal::confirm(&machine, &["forget", "--text-file", "../words"])?;
    expect("sources with the words", machine.count("sources WHERE instr(text, 'otter')")?, 0)
        .map(|()| cost)
}
