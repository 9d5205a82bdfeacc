//! The guard's hook on a long output, against starting Node.

use std::fs::{self, File};

use serde_json::json;

use crate::content::Content;
use crate::library::Shared;
use crate::machine::Machine;
use crate::measure::{self, Cost};
use crate::report::{self, Target};
use crate::{Options, Result, expect, terminal};

const OUTPUT_BYTES: usize = 100_000;
const FINGERPRINTS: usize = 20;
const WATCHED_FILES: usize = 5;
const SECRETS_IN_FILE: usize = 8;
const HOOKS_FOR_EACH_NODE: usize = 10;

pub fn run(options: &Options, _: &mut Shared) -> Result<()> {
    let machine = Machine::new(options)?;
    let mut node = machine.tool("node")?;
    node.args(["-e", "0"]).env_clear();
    measure::run(machine.efface().args(["guard", "on"]), 0)?;
    // Each has a length of its own and a second spelling, which is the dearer case.
    let words = |number: usize| format!("heron#{number:02}-{}", "x".repeat(number + 2));
    for number in 0..FINGERPRINTS {
        fs::write(machine.path("project/words"), words(number))?;
        terminal::confirm(&machine, &["forget", "--keep-out", "--text-file", "words"])?;
    }
    let password = |file: usize, line: usize| format!("otter-{file}{line}-Swims#4471");
    for file in 0..WATCHED_FILES {
        let line = |line| format!("PORT_{line}=5432\nDB{line}_PASSWORD={}\n", password(file, line));
        let path = machine.path(&format!("project/{file}.env"));
        fs::write(&path, String::from_iter((0..SECRETS_IN_FILE).map(line)))?;
        measure::run(machine.efface().args(["guard", "watch"]).arg(path), 0)?;
    }

    let mut output = Content::new(options.seed).output(OUTPUT_BYTES);
    output += &format!(" {} {}", words(FINGERPRINTS - 1), password(WATCHED_FILES - 1, 0));
    let event = machine.path("event.json");
    let after = json!({"hook_event_name": "PostToolUse", "session_id": "one", "tool_name": "Bash",
        "cwd": machine.path("project"), "tool_response": {"stdout": output}});
    fs::write(&event, after.to_string())?;

    let runs = options.scaled(500);
    println!("{runs} runs, {} kB of output", output.len() / 1000);
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for round in 0..runs {
        let hook = ["hook", "--agent", "claude", "--guard"];
        let (cost, reply) =
            measure::run(machine.efface().args(hook).stdin(File::open(&event)?), 0)?;
        expect("secrets masked", reply.matches("[masked:").count(), 2)?;
        ours.push(cost);
        if round % HOOKS_FOR_EACH_NODE == 0 {
            theirs.push(measure::run(&mut node, 0)?.0);
        }
    }
    let (ours, node) = (Cost::median(ours), Cost::median(theirs));
    report::ratio("the median, times node -e 0", ours, node, Target::AtMost(0.3));
    Ok(())
}
