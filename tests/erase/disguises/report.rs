//! Every failure of a run, grouped so that one cause reads as one entry.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use super::forms::Disguise;

const EXAMPLES: usize = 2;
const SHOWN_BYTES: usize = 240;

pub struct Failure {
    pub fault: String,
    pub stack: Vec<Disguise>,
    pub example: String,
}

/// The shortest stacks come last, above the totals, as they are the ones to mend first.
pub fn grouped(failures: &[Failure]) -> String {
    let mut groups: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    let mut totals: BTreeMap<&str, usize> = BTreeMap::new();
    for Failure { fault, stack, example } in failures {
        groups.entry((Reverse(stack.len()), stack, fault)).or_default().push(example);
        *totals.entry(fault).or_default() += 1;
    }
    let mut report = String::new();
    for ((_, stack, fault), mut examples) in groups {
        writeln!(report, "== {stack:?}: {fault} ({})", examples.len()).unwrap();
        examples.sort_by_key(|example| example.len());
        report.extend(examples.iter().take(EXAMPLES).map(|example| format!("{example}\n\n")));
    }
    report.extend(totals.iter().map(|(fault, count)| format!("{count:>7}  {fault}\n")));
    report
}

pub fn shown(bytes: &[u8]) -> String {
    let start = &bytes[..bytes.len().min(SHOWN_BYTES)];
    let more =
        if start.len() < bytes.len() { format!(" ({} bytes)", bytes.len()) } else { "".into() };
    match str::from_utf8(bytes) {
        Ok(_) => format!("{:?}{more}", String::from_utf8_lossy(start)),
        Err(_) => format!("b\"{}\"{more}", start.escape_ascii()),
    }
}
