//! The command line, and building the program that is measured.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::{env, fs};

use serde_json::Value;

use crate::Result;

const USAGE: &str = "Usage: cargo benchmarks [NAME...] [OPTIONS]

  --scale X       Multiply every input's size by this [default: 1]
  --program PATH  Measure this program instead of building one
  --runs N        Timed runs of each slow measurement [default: 3]
  --seed N        The same seed gives the same data [default: 1]
  --locomo FILE   The public locomo10.json, for `ranking`
  --recall DIR    NAME.sources.jsonl and NAME.questions.jsonl, for `ranking`
  --model DIR     A copy of the model's repository, for `meaning` and `ranking`";

pub struct Options {
    names: Vec<String>,
    scale: f64,
    pub program: PathBuf,
    pub runs: usize,
    pub seed: u64,
    pub locomo: Option<PathBuf>,
    pub recall: Option<PathBuf>,
    pub model: Option<PathBuf>,
}

impl Options {
    /// Gives nothing after printing the help.
    pub fn parse(known: &[&str]) -> Result<Option<Self>> {
        let usage = format!("{USAGE}\n\nNames [default: all]: {}", known.join(", "));
        let (mut names, mut scale, mut runs, mut seed) = (Vec::new(), 1.0_f64, 3, 1);
        let [mut program, mut locomo, mut recall, mut model]: [Option<PathBuf>; 4] =
            Default::default();
        let mut args = env::args().skip(1);
        while let Some(arg) = args.next() {
            match arg.as_str() {
                "--scale" => scale = value(&arg, args.next())?,
                "--program" => program = Some(value(&arg, args.next())?),
                "--runs" => runs = value::<NonZeroUsize>(&arg, args.next())?.get(),
                "--seed" => seed = value(&arg, args.next())?,
                "--locomo" => locomo = Some(value(&arg, args.next())?),
                "--recall" => recall = Some(value(&arg, args.next())?),
                "--model" => model = Some(fs::canonicalize(value::<PathBuf>(&arg, args.next())?)?),
                "-h" | "--help" => {
                    println!("{usage}");
                    return Ok(None);
                }
                name if known.contains(&name) => names.push(arg),
                _ => return Err(format!("unknown argument {arg}\n\n{usage}").into()),
            }
        }
        if !scale.is_finite() || scale < 0.01 {
            return Err("--scale must be 0.01 or more".into());
        }
        let program = match program {
            Some(path) => fs::canonicalize(path).map_err(|cause| format!("--program: {cause}"))?,
            None => build()?,
        };
        Ok(Some(Self { names, scale, program, runs, seed, locomo, recall, model }))
    }

    pub fn wants(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|chosen| chosen == name)
    }

    pub fn scaled(&self, size: usize) -> usize {
        ((size as f64 * self.scale) as usize).max(1)
    }
}

fn value<T: FromStr>(option: &str, text: Option<String>) -> Result<T> {
    let value = text.and_then(|text| text.parse().ok());
    Ok(value.ok_or_else(|| format!("{option} needs a valid value: see --help"))?)
}

/// Cargo names the program, since its target folder can be anywhere.
fn build() -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--release", "--package", "efface"])
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .output()?;
    let program = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<Value>()
        .map_while(|message| message.ok())
        .find_map(|message| message["executable"].as_str().map(PathBuf::from));
    Ok(program.filter(|_| output.status.success()).ok_or("the program did not build")?)
}
