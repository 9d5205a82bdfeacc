//! Printing each figure beside its target.

use std::fmt;

use crate::measure::Cost;

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    Under(f64),
}

impl Target {
    fn holds(self, figure: f64) -> bool {
        match self {
            Self::AtMost(bound) => figure <= bound,
            Self::AtLeast(bound) => figure >= bound,
            Self::Under(bound) => figure < bound,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtMost(bound) => write!(f, "at most {bound}"),
            Self::AtLeast(bound) => write!(f, "at least {bound}"),
            Self::Under(bound) => write!(f, "under {bound}"),
        }
    }
}

pub fn figure(what: &str, figure: f64, target: Target, detail: &str) {
    let verdict = if target.holds(figure) { "holds" } else { "MISSED" };
    let line =
        format!("{what:<44} {figure:>7.2}  {:<13} {verdict:<6}  {detail}", target.to_string());
    println!("{}", line.trim_end());
}

pub fn ratio(what: &str, above: Cost, below: Cost, target: Target) {
    figure(what, above.over(below), target, &format!("{above} / {below}"));
}

pub fn memory(what: &str, cost: Cost, target: Target) {
    figure(&format!("{what}: peak MB"), cost.megabytes(), target, "");
}
