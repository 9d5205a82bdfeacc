//! Capturing one new turn of a long transcript, against starting Node.

use std::fs::{self, File};

use serde_json::json;

use crate::content::Content;
use crate::library::Shared;
use crate::machine::Machine;
use crate::measure::{self, Cost};
use crate::report::{self, Target};
use crate::transcripts::Session;
use crate::{Options, Result, expect};

const OTHER_PROJECTS: usize = 100;
const HOOKS_FOR_EACH_NODE: usize = 20;

pub fn run(options: &Options, shared: &mut Shared) -> Result<()> {
    let machine = &shared.library(options)?.machine;
    let mut node = machine.tool("node")?;
    node.args(["-e", "0"]).env_clear();

    let mut content = Content::new(options.seed);
    let cwd = machine.path("project").display().to_string();
    let mut session =
        Session::create(&machine.path("claude/projects/long"), cwd.clone(), 0, &mut content)?;
    session.fill(options.scaled(50_000_000))?;
    let event = machine.path("event.json");
    let stop = json!({"hook_event_name": "Stop", "session_id": session.id, "cwd": cwd,
        "transcript_path": session.path});
    fs::write(&event, stop.to_string())?;
    let hook = || {
        Ok::<_, Box<dyn std::error::Error>>(
            measure::run(machine.efface().arg("hook").stdin(File::open(&event)?), 0)?.0,
        )
    };
    measure::run(machine.efface().arg("import").arg(&session.path), 0)?;
    hook()?;
    measure::run(&mut node, 0)?;

    let (before, runs) = (machine.count("sources WHERE kind != 'action'")?, options.scaled(2000));
    println!("{runs} runs, {} MB of transcript, {before} sources", session.bytes / 1_000_000);
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for round in 0..runs {
        session.turn()?;
        ours.push(hook()?);
        if round % HOOKS_FOR_EACH_NODE == 0 {
            theirs.push(measure::run(&mut node, 0)?.0);
        }
    }
    expect(
        "prompts and replies captured",
        machine.count("sources WHERE kind != 'action'")? - before,
        2 * runs,
    )?;
    let (slowest, node) = (Cost::slowest(&ours), Cost::median(theirs));
    report::ratio("the median, times node -e 0", Cost::median(ours), node, Target::AtMost(0.12));
    report::ratio("the slowest, times node -e 0", slowest, node, Target::AtMost(3.0));
    finding_the_project(options)
}

/// The same hook deep in a checkout, among other projects, and in a plain folder of an empty store.
fn finding_the_project(options: &Options) -> Result<()> {
    let mut sides = Vec::new();
    for is_checkout in [true, false] {
        let machine = Machine::new(options)?;
        for other in (0..OTHER_PROJECTS).filter(|_| is_checkout) {
            measure::run(
                machine.efface().args(["remember", "A fact", "--project", &format!("p{other}")]),
                0,
            )?;
        }
        let cwd = machine.path(if is_checkout { "project/src/a/b" } else { "project" });
        fs::create_dir_all(&cwd)?;
        let commands = [
            "init --initial-branch=main",
            "commit --allow-empty -m first",
            "remote add origin git@github.com:acme/shop",
        ];
        fs::write(machine.path("home/.gitconfig"), "[user]\nname = a\nemail = a@example.com\n")?;
        for command in commands.iter().filter(|_| is_checkout) {
            measure::run(machine.tool("git")?.args(command.split(' ')), 0)?;
        }
        let (mut content, cwd) = (Content::new(options.seed), cwd.display().to_string());
        let path = machine.path("claude/projects/short");
        let mut session = Session::create(&path, cwd.clone(), 0, &mut content)?;
        let stop = json!({"hook_event_name": "Stop", "session_id": session.id, "cwd": cwd, "transcript_path": session.path});
        fs::write(machine.path("event.json"), stop.to_string())?;
        let mut costs = Vec::new();
        for _ in 0..options.scaled(500) {
            session.turn()?;
            costs.push(
                measure::run(
                    machine.efface().arg("hook").stdin(File::open(machine.path("event.json"))?),
                    0,
                )?
                .0,
            );
        }
        expect(
            "projects with a session",
            machine.count("(SELECT DISTINCT project FROM sessions)")?,
            1,
        )?;
        sides.push(Cost::median(costs));
    }
    report::ratio(
        "in a checkout, times in a plain folder",
        sides[0],
        sides[1],
        Target::AtMost(1.11),
    );
    Ok(())
}
