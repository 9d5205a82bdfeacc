//! Questions in plain words, against an FTS5 `OR` of all their words.

use crate::content::Content;
use crate::library::{Library, SOURCES, Shared};
use crate::measure::{self, Cost};
use crate::report::{self, Target};
use crate::{Options, Result, expect};

/// Each `@` becomes a word of the stored text, other than its everyday ones.
const QUESTIONS: [&str; 6] = [
    "What did we decide about the @ @?",
    "Why does the @ test fail when @ is missing?",
    "How do I run @ with the new @ config?",
    "When did we change the @ in @ to @?",
    "Is there a reason not to use @ for @?",
    "Which version of @ has the fix for the @ error?",
];
const ROUNDS: usize = 30;
const HITS: u32 = 10;

pub fn run(options: &Options, shared: &mut Shared) -> Result<()> {
    let [ours, theirs] = measure(options, shared.library(options)?)?;
    report::ratio("times faster than an OR of all words", theirs, ours, Target::AtLeast(10.0));
    Ok(())
}

/// efface's cost, and the baseline's.
pub fn measure(options: &Options, library: &Library) -> Result<[Cost; 2]> {
    let mut content = Content::new(options.seed);
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for template in QUESTIONS.iter().cycle().take(ROUNDS) {
        let mut question = (*template).to_owned();
        while question.contains('@') {
            question = question.replacen('@', content.topic(), 1);
        }
        let (cost, hits) = library.machine.search(&question, HITS)?;
        expect("efface's hits", hits.len(), HITS as usize)?;
        ours.push(cost);
        let (cost, hits) = measure::timed(|| library.plain.search(&question, HITS))?;
        expect("the baseline's hits", hits.len(), HITS as usize)?;
        theirs.push(cost);
    }
    println!("{ROUNDS} questions, {} sources", options.scaled(SOURCES));
    Ok([ours, theirs].map(Cost::median))
}
