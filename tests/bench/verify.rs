//! `efface verify` over 1 GB of transcripts, against ripgrep looking for the plain words alone.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::library::Shared;
use crate::machine::Machine;
use crate::measure::{self, Cost};
use crate::random::Random;
use crate::report::{self, Target};
use crate::{Options, Result, expect, transcripts};

const MEMORY: Target = Target::Under(100.0);

pub fn run(options: &Options, _: &mut Shared) -> Result<()> {
    against_ripgrep(options)?;
    overlapping(options)
}

fn against_ripgrep(options: &Options) -> Result<()> {
    let machine = Machine::new(options)?;
    let folder = machine.path("claude/projects");
    let corpus = transcripts::generate(&machine, options.scaled(1_000_000_000), options.seed)?;
    // Both programs take a thread for each processor; `taskset` gives both fewer.
    let threads = std::thread::available_parallelism()?;
    println!("{} MB in {} files, {threads} threads", corpus.bytes / 1_000_000, corpus.files.len());
    println!("rg takes each line of the key as a pattern of its own");

    let mut rg = machine.tool("rg")?;
    rg.args(["-iFc", "-uuu", &format!("-j{threads}"), "-f"])
        .arg(machine.path("words"))
        .arg(&folder);

    // Rare letters make a search easy, and everyday words hard.
    for (case, words, most) in [
        ("a random password", "Zq7vkx4mwp9trhjd", 2.0),
        ("a password of words", "plum-7Qx-harbor-5512", 2.0),
        ("an everyday phrase", "the server is under the stairs", 2.0),
        ("a key of 40 lines", &key(options.seed), 4.0),
    ] {
        fs::write(machine.path("words"), words)?;
        let planted = corpus.files.iter().step_by(20);
        let line = json!({"type": "last-prompt", "lastPrompt": format!("Try {words}.")});
        let line = format!("{line}\n");
        for (position, before, after) in [("late", "", &*line), ("early", &*line, "")] {
            planted.clone().try_for_each(|path| surround(path, before, after))?;
            let ours = || {
                let (cost, found) = verify(&machine, &folder, corpus.bytes)?;
                expect("files found by efface", found, planted.len()).map(|()| cost)
            };
            let theirs = || {
                let (cost, stdout) = measure::run(&mut rg, 0)?;
                expect("files found by rg", stdout.lines().count(), planted.len()).map(|()| cost)
            };
            let [ours, theirs] = measure::in_turns(options.runs, ours, theirs)?;
            let case = format!("{case}, {position}");
            report::ratio(&format!("{case}: times rg -iFc"), ours, theirs, Target::AtMost(most));
            report::memory(&case, ours, MEMORY);
        }
    }
    Ok(())
}

/// A match can begin at every other byte, so a finder that restarts after each is quadratic.
fn overlapping(options: &Options) -> Result<()> {
    let machine = Machine::new(options)?;
    let words = "ab".repeat(100);
    fs::write(machine.path("words"), &words)?;
    let repeats = options.scaled(20_000).max(1);
    for (name, repeats) in [("small", repeats), ("large", 10 * repeats)] {
        fs::create_dir(machine.path(name))?;
        let mut file = io::BufWriter::new(File::create(machine.path(name).join("full.log"))?);
        (0..repeats).try_for_each(|_| file.write_all(words.as_bytes()))?;
        file.into_inner()?.sync_all()?;
    }
    let side = |name, repeats: usize| {
        let (cost, found) = verify(&machine, &machine.path(name), repeats * words.len())?;
        expect("files found by efface", found, 1).map(|()| cost)
    };
    let [large, small] =
        measure::in_turns(options.runs, || side("large", 10 * repeats), || side("small", repeats))?;
    report::ratio("abab...: times its time at a tenth", large, small, Target::AtMost(12.0));
    report::memory("abab...", large, MEMORY);
    Ok(())
}

/// Gives the number of files in which the words were found.
fn verify(machine: &Machine, folder: &Path, bytes: usize) -> Result<(Cost, usize)> {
    let mut efface = machine.efface();
    efface.args(["verify", "--json", "--text-file"]).arg(machine.path("words"));
    let (cost, stdout) = measure::run(efface.arg("--in").arg(folder), 1)?;
    let reply: Value = serde_json::from_str(&stdout)?;
    if reply["bytes_scanned"].as_u64() < Some(bytes as u64) {
        return Err("efface did not scan every byte".into());
    }
    Ok((cost, reply["found"].as_array().map_or(0, Vec::len)))
}

fn key(seed: u64) -> String {
    let mut random = Random(seed);
    let line = |_| STANDARD.encode([(); 48].map(|()| random.next() as u8)) + "\n";
    let (label, body) = (["PRIVATE", "KEY"].join(" "), String::from_iter((0..38).map(line)));
    format!("-----BEGIN {label}-----\n{body}-----END {label}-----")
}

/// Copies piece by piece, since this process's own memory counts toward each peak.
fn surround(path: &Path, before: &str, after: &str) -> Result<()> {
    let mut content = before.as_bytes().chain(File::open(path)?).chain(after.as_bytes());
    fs::remove_file(path)?;
    let mut file = File::create(path)?;
    io::copy(&mut content, &mut file)?;
    Ok(file.sync_all()?)
}
