//! Telling lines that a program printed from lines that a person wrote.

const LEVELS: &[&str] = &["DEBUG", "ERROR", "FATAL", "INFO", "TRACE", "WARN", "WARNING"];
const OPENINGS: &[&str] =
    &["$ ", "% ", "❯ ", "@@ ", "diff --git", "Traceback (", "error:", "error[", "warning:", "{"];
/// A line that ends in a colon and has one of these words announces a paste.
const ANNOUNCED: &[&str] =
    &["config", "error", "file", "log", "logs", "output", "printed", "prints", "says", "trace"];
/// What follows `Mem:` in the output of `free`, `top` and their like, apart from numbers.
const MEASURES: &[&str] = &[
    "avail",
    "available",
    "b",
    "buff",
    "buffers",
    "bytes",
    "cache",
    "cached",
    "free",
    "gb",
    "gib",
    "kb",
    "kib",
    "mb",
    "mib",
    "of",
    "shared",
    "shrd",
    "total",
    "used",
];

const SHORT_UNITS: &[&str] = &["g", "gi", "k", "ki", "m", "mi", "t", "ti"];

/// Whether the rest of the paragraph, from this line on, is a program's.
pub fn begins_output(line: &str) -> bool {
    let line = line.trim();
    let first = line.split_whitespace().next().unwrap_or_default();
    let is_shell_prompt = first.contains('@') && first.ends_with(['$', '#']);
    let is_uptime = line.starts_with("[ ") && line[1..].trim_start().starts_with(char::is_numeric);
    is_shell_prompt
        || is_uptime
        || OPENINGS.iter().any(|opening| line.starts_with(opening))
        || LEVELS.contains(&first.trim_matches(['[', ']', ':']))
        || is_stamped(line)
}

/// Whether the rest of the paragraph, after this line, is a program's or code.
pub fn announces_output(line: &str) -> bool {
    let line = line.trim_end();
    let is_call = |name: &str| name.ends_with(|c: char| c.is_alphanumeric() || c == '>');
    line.strip_suffix(':').is_some_and(|line| line.split(' ').any(|word| is_in(ANNOUNCED, word)))
        || line.ends_with(['{', '['])
        || line.strip_suffix('(').is_some_and(is_call)
}

pub fn is_all_directives(text: &str) -> bool {
    text.lines().all(|line| line.trim().is_empty() || super::typed(line.trim()).is_some())
}

/// Whether `line` is one of a row of settings or of a type's fields. Those differ in their names,
/// which two directives do not.
pub fn is_setting(previous: &str, line: &str, next: &str) -> bool {
    let Some((name, value)) = field(line) else { return false };
    let is_other = |line: &str| {
        field(line)
            .is_some_and(|(other, value)| !other.eq_ignore_ascii_case(name) && is_datum(value))
    };
    let is_last = next.trim_start().starts_with(['}', ')']);
    match is_datum(value) {
        true => is_other(previous) || is_other(next) || is_last,
        false => is_other(previous) && is_other(next),
    }
}

/// The two sides of `name: value`.
fn field(line: &str) -> Option<(&str, &str)> {
    let line = line.trim().trim_start_matches("pub ");
    let (first, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let name = first.strip_suffix(':')?;
    name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)).then_some((name, value.trim()))
}

/// One word, an amount of something, or a type and its separator.
fn is_datum(value: &str) -> bool {
    !value.contains(char::is_whitespace) || is_amount(value) || value.ends_with([',', ';'])
}

/// `name:` and then nothing but amounts or their headings. In a prompt that `is_alone`, with nothing
/// but directives, plain numbers are the owner's: it takes a unit or columns to make a reading.
pub fn is_reading(line: &str, is_alone: bool) -> bool {
    let Some((name, values)) = line.split_once(':') else { return false };
    let words = || values.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let has_unit = |word: &str| {
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit());
        is_in(MEASURES, unit) || is_in(SHORT_UNITS, unit)
    };
    let has_columns = values.trim().contains("  ") || values.trim().contains('\t');
    name.chars().all(char::is_alphabetic)
        && values.starts_with(char::is_whitespace)
        && (words().any(is_amount) || words().count() > 1)
        && words().all(|word| is_amount(word) || is_in(MEASURES, word))
        && (!is_alone || has_columns || words().any(has_unit))
}

fn is_amount(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

fn is_in(list: &[&str], word: &str) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether a time with seconds stands among the first words.
fn is_stamped(line: &str) -> bool {
    let is_time = |bytes: &[u8]| {
        bytes.iter().zip(b"00:00:00").all(|(byte, form)| match form {
            b'0' => byte.is_ascii_digit(),
            _ => byte == form,
        })
    };
    // In a system log, a month's short name comes first.
    let dated = line.split_whitespace().skip_while(|word| word.len() == 3).take(2);
    dated
        .take_while(|word| word.trim_start_matches('[').starts_with(char::is_numeric))
        .any(|word| word.as_bytes().windows(8).any(is_time))
}
