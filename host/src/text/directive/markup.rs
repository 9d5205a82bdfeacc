//! The phrases, directives and tags by which an import knows what to leave out, as they stand inside
//! a JSON string. A sweep leaves them in place, or the next import would store the private turns.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// With the start of the sentence before a phrase and the punctuation after it, which make it one.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let start = r#"(?:"|\\n|[.!?] |[。！]) *"#;
    let end = r#"(?: *(?:[:,.!?…。！] ?|\\r|\\n|"))"#;
    let phrase = "(?:off|back on) the record|don(?:'|’)t remember this|forgetted mode";
    let verb = "(?:pin|fix|recall|forget)";
    let spoken = format!("(?:(?:hey|okay|ok)[, ]+)?lingo[, ]+memory(?:[, ]+{verb})?");
    let command = format!("/forgetted|mem:{verb}?|{spoken}");
    let pattern =
        format!("{start}(?:(?:{phrase}){end}|(?:{command})(?:{end}| ))|< */? *private *>");
    RegexBuilder::new(&pattern).case_insensitive(true).build().expect("the pattern is valid")
});

/// More than the longest of them has.
const REACH: usize = 64;

/// The parts of `range` that are not markup, in order.
pub fn outside_markup(bytes: &[u8], range: Range<usize>) -> Vec<Range<usize>> {
    let around = &bytes[..bytes.len().min(range.end + REACH)];
    let (mut parts, mut from, mut at) =
        (Vec::new(), range.start, range.start.saturating_sub(REACH));
    while let Some(found) = MARKUP.find_at(around, at).filter(|found| found.start() < range.end) {
        parts.push(from..found.start());
        // The punctuation that ends one phrase can begin the next.
        (from, at) = (from.max(found.end()), found.start() + 1);
    }
    parts.push(from..range.end);
    parts.retain(|part| !part.is_empty());
    parts
}
