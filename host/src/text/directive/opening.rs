//! The words that open a directive, typed or spoken.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Save,
    Pin,
    Fix,
    Recall,
    Forget,
}

const VERBS: [(&str, Verb); 4] =
    [("pin", Verb::Pin), ("fix", Verb::Fix), ("recall", Verb::Recall), ("forget", Verb::Forget)];

const DASHES: [char; 2] = ['—', '–'];

pub(super) fn typed(text: &str) -> Option<(Verb, &str)> {
    let rest = after(text, "mem:")?;
    let Some((verb, rest)) = verb(rest) else {
        return is_break(rest).then(|| (Verb::Save, past_dash(rest)));
    };
    let said = if is_break(rest) { rest } else { past_joint(verb, rest)? };
    Some((verb, past_dash(said)))
}

/// What follows a colon, a comma or a hyphen that is set right against the verb. A verb that writes
/// takes no such hyphen, since `mem:pin-code is 12` would be saved in part.
fn past_joint(verb: Verb, rest: &str) -> Option<&str> {
    if let Some(said) = rest.strip_prefix([':', ',']) {
        return (!said.starts_with(':')).then_some(said);
    }
    let said = rest.strip_prefix('-').filter(|_| matches!(verb, Verb::Forget | Verb::Recall))?;
    let (first, _) = said.split_once(char::is_whitespace)?;
    (!first.contains('-')).then_some(said)
}

pub(super) fn spoken(text: &str) -> Option<(Verb, &str)> {
    let pause = |c: char| c == ',' || c.is_whitespace();
    let greeted = ["hey", "okay", "ok"].iter().find_map(|greeting| after(text, greeting));
    let woken = after(greeted.map_or(text, |rest| rest.trim_start_matches(pause)), "lingo")?;
    let rest = after(woken.strip_prefix(pause)?.trim_start(), "memory")?;
    let ends_word = |rest: &str| is_break(rest) || rest.starts_with([',', ':', '.', '!', '?']);
    let named = rest.strip_prefix(pause).and_then(|rest| verb(rest.trim_start()));
    // Dictation may leave out the comma, but with no verb either, it is only two nouns.
    let (verb, rest) = match named.filter(|(_, rest)| ends_word(rest)) {
        Some(named) => named,
        None if woken.starts_with(',') && ends_word(rest) => (Verb::Save, rest),
        None => return None,
    };
    Some((verb, past_dash(rest.trim_start_matches([',', ':'])).trim_end_matches(['.', '!'])))
}

pub(super) fn after<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

fn verb(text: &str) -> Option<(Verb, &str)> {
    VERBS.iter().find_map(|(word, verb)| Some((*verb, after(text, word)?)))
}

/// A space, a dash or the end. A hyphen that joins two words is no dash.
fn is_break(rest: &str) -> bool {
    let is_space = |rest: &str| rest.is_empty() || rest.starts_with(char::is_whitespace);
    rest.starts_with(DASHES) || is_space(rest.trim_start_matches('-'))
}

/// The hyphens of `--force` and `-5` are part of the text.
fn past_dash(rest: &str) -> &str {
    let rest = rest.trim_start();
    let is_dash = |c| c == '-' || DASHES.contains(&c);
    if is_break(rest) { rest.trim_start_matches(is_dash).trim_start() } else { rest }
}
