//! Benchmarks of the built program, each beside a baseline that is measured in the same run.
//!
//! `cargo benchmarks --help` gives the usage, and docs/benchmarks.md the methods. A new benchmark is
//! one file and one row of [`BENCHMARKS`].

mod content;
#[path = "../support/folders.rs"]
mod folders;
mod forget;
mod guard;
mod hook;
mod import;
mod library;
mod machine;
mod markers;
mod meaning;
mod measure;
mod options;
mod plain;
mod plan;
#[path = "../support/random.rs"]
mod random;
mod ranking;
mod report;
mod scale;
mod search;
mod terminal;
mod transcripts;
mod verify;

use std::process::ExitCode;
use std::time::Instant;

use crate::library::Shared;
use crate::options::Options;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Benchmark = fn(&Options, &mut Shared) -> Result<()>;

/// Those that report memory come first, while this process is small (see [`measure::Cost`]). Of
/// those that share a store, `hook` changes it most and comes last.
const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("verify", verify::run),
    ("import", import::run),
    ("scale", scale::run),
    ("plan", plan::run),
    ("search", search::run),
    ("meaning", meaning::run),
    ("forget", forget::run),
    ("hook", hook::run),
    ("guard", guard::run),
    ("markers", markers::run),
    ("ranking", ranking::run),
];

fn main() -> ExitCode {
    let names: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    let options = match Options::parse(&names) {
        Ok(Some(options)) => options,
        Ok(None) => return ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("error: {cause}");
            return ExitCode::from(2);
        }
    };
    let mut shared = Shared::default();
    let mut exit = ExitCode::SUCCESS;
    for (name, benchmark) in BENCHMARKS.iter().filter(|(name, _)| options.wants(name)) {
        println!("\n== {name}");
        let start = Instant::now();
        match benchmark(&options, &mut shared) {
            Ok(()) => println!("({:.0} s with preparation)", start.elapsed().as_secs_f64()),
            Err(cause) => {
                eprintln!("{name} failed: {cause}");
                exit = ExitCode::FAILURE;
            }
        }
    }
    exit
}

/// Stops a benchmark in which one side did not do the work.
fn expect(what: &str, found: usize, wanted: usize) -> Result<()> {
    if found == wanted { Ok(()) } else { Err(format!("{what}: {found}, not {wanted}").into()) }
}
