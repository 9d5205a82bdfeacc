//! Whether a value is only a stand-in for a credential.

use super::bytes::{contains, has_digit, head, is_identifier, longest_run, run, starts_with};
use super::looks::{has_crossed_brackets, is_scrambled};
use super::marker::markers_in;

/// A value is judged by this many bytes.
pub const SAMPLE: usize = 96;

const NON_VALUES: &[&str] = &[
    "none",
    "null",
    "nil",
    "undefined",
    "true",
    "false",
    "empty",
    "unset",
    "required",
    "optional",
    "string",
    "text",
    "bytes",
    "bool",
    "boolean",
    "number",
    "object",
    "unknown",
    "value",
    "hidden",
    "todo",
    "changeme",
    "redacted",
    "placeholder",
    "write",
    "read",
    "include",
    "await",
    "self",
];

pub fn is_placeholder(value: &[u8]) -> bool {
    let has = |parts: &[&str]| parts.iter().any(|part| contains(value, part));
    let begins = |parts: &[&str]| parts.iter().any(|part| starts_with(value, part));
    let unquoted = value[run(value, |b| b == b'\\')..].strip_prefix(b"\"").unwrap_or(value);
    let is_reference = is_variable(unquoted)
        || is_path(value)
        || is_bracketed(value)
        || has(&["${", "$(", "{{", "#{", "\\("]);
    (is_reference && !is_scrambled(value) && !has_stray_sign(value))
        || matches!(value, [b'$' | b'{', b'{', .., b'}'] | [b'$', b'(', .., b')'])
        || (begins(&["your"]) && !is_scrambled(value))
        || begins(&["http://", "https://", "op://", "arn:", "[forgotten]", "_forgotten_"])
        || has(&["...", "…", "***", "•••", "xxxx", "-your-", "_your_"])
        || (has(&["-here", "_here"]) && !has_digit(value))
        || NON_VALUES.iter().any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
        || is_filler(value)
        || markers_in(value).next().is_some()
        || contains(value, "[masked:")
}

/// Whether a short word has a sign or a bracket that no variable, template or call would have.
fn has_stray_sign(value: &[u8]) -> bool {
    let letters = longest_run(value, |b| b.is_ascii_lowercase())
        .max(longest_run(value, |b| b.is_ascii_uppercase()));
    let has_sign = value.iter().skip(1).any(|b| b"#^~@`;\\".contains(b));
    value.len() >= 8
        && !value.contains(&b' ')
        && letters <= 4
        && (has_sign || has_crossed_brackets(value))
}

/// One character over and over, which a sweep leaves in place of a number or of hex.
fn is_filler(value: &[u8]) -> bool {
    let mut marks = value.iter().filter(|b| !b"-.:".contains(b));
    marks.next().is_some_and(|first| marks.all(|b| b == first))
}

/// `<key>` or `{name}`. A value ends at a space, so the closing bracket may lie beyond it.
fn is_bracketed(value: &[u8]) -> bool {
    let is_followed = |closing: &u8| {
        let at = value.iter().position(|b| b == closing);
        at.is_some_and(|at| has_digit(&value[at..]) && has_digit(&value[..at]))
    };
    value.first().is_some_and(|b| b"<{[(".contains(b)) && !b">}])".iter().any(is_followed)
}

/// `$TOKEN`, `$env:TOKEN`, `%TOKEN%`, `%s` or `SOME_CONSTANT`.
fn is_variable(value: &[u8]) -> bool {
    let one_case = |name: &[u8]| {
        !name.iter().any(u8::is_ascii_lowercase) || !name.iter().any(u8::is_ascii_uppercase)
    };
    match value {
        [b'$', rest @ ..] => {
            let name = head(rest, run(rest, is_identifier));
            // No language puts these behind a variable, but a password policy asks for them.
            let is_decorated = rest.get(name.len()).is_some_and(|b| b"!#%^*~".contains(b))
                && name.iter().any(u8::is_ascii_lowercase)
                && has_digit(rest);
            !rest.contains(&b'$') && !is_decorated && (one_case(name) || !has_digit(name))
        }
        [b'%', _] | [b'%', b'(', ..] | [b'%', .., b'%'] => true,
        _ => {
            value.contains(&b'_')
                && value.iter().all(|&b| is_identifier(b) && !b.is_ascii_lowercase())
                && value.iter().filter(|b| b.is_ascii_digit()).count() <= 2
        }
    }
}

/// Base64 can begin with a slash as well, but is full of capitals.
fn is_path(value: &[u8]) -> bool {
    let capitals = value.iter().filter(|b| b.is_ascii_uppercase()).count();
    ["/", "./", "../", "~/"].iter().any(|root| starts_with(value, root))
        && capitals * 5 < value.len()
}

/// Whether an unquoted value is a call, an index, a generic type or a path of fields.
pub fn is_expression(value: &[u8]) -> bool {
    if is_scrambled(value) || has_stray_sign(value) {
        return false;
    }
    let value = &value[run(value, |b| b"&*!@:".contains(&b))..];
    let path = head(value, run(value, |b| is_identifier(b) || b".:?!".contains(&b)));
    if path.first().is_none_or(u8::is_ascii_digit) {
        return false;
    }
    let is_wordy = digit_groups(path) <= 1;
    match value.get(path.len()) {
        Some(b'(' | b'[' | b'<' | b'{') => {
            let is_call = value.ends_with(b")") && path[0].is_ascii_lowercase();
            !has_digit(path) || (is_wordy && (is_call || is_dotted(path) || path.contains(&b'_')))
        }
        Some(_) => value[path.len()..].starts_with(b"->"),
        None => is_wordy && is_dotted(path),
    }
}

fn is_dotted(path: &[u8]) -> bool {
    path.windows(2).any(|pair| matches!(pair, [b'.' | b':', b'_' | b'a'..=b'z' | b'A'..=b'Z']))
}

/// Names have one number in them at most, as a rule, where random text has many.
pub fn digit_groups(value: &[u8]) -> usize {
    value.split(|b| !b.is_ascii_digit()).filter(|group| !group.is_empty()).count()
}
