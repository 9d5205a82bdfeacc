//! Passwords on a command line. `-p` is as often a port, so each program has its own flags.

use std::ops::Range;

use super::bytes::{
    blanks, ends_at_boundary, ends_with, has_digit, head, is_among, is_url_safe, line_end, quote,
    run, starts_with, tail, unescaped,
};
use super::extent;
use super::value::{SAMPLE, is_placeholder};

/// How much of a command is read.
const LONGEST_COMMAND: usize = 1000;

/// So many plain words in a row are a sentence that only mentions the program.
const WORDS_OF_PROSE: usize = 3;

/// Flags without a value that people join to curl's `-u`.
const SWITCHES: &[u8] = b"fiIkLsSv";

const STAND_INS: &[&str] = &["pass", "passwd", "password", "pwd", "secret", "token"];

#[derive(Clone, Copy, PartialEq)]
enum Argument {
    /// `-pVALUE` alone: behind a space comes something else.
    Joined,
    /// `-p VALUE` or `-pVALUE`.
    Any,
    /// The same, as the program's first flag. Later flags are those of the command that it runs.
    First,
    /// A user, this sign, and the password.
    AfterUser(u8),
    /// The argument with this number, among those that are no flags.
    Place(usize),
}

/// Each keyword begins a program's name, or is a subcommand that many programs have.
#[rustfmt::skip]
const PROGRAMS: &[(&[&str], &[&str], Argument)] = &[
    (&["curl ", "curl.exe "], &["-u", "-U", "--user", "--proxy-user"], Argument::AfterUser(b':')),
    (&["mysql", "mariadb", "7z ", "7za ", "unrar "], &["-p"], Argument::Joined),
    (&["sshpass "], &["-p"], Argument::First),
    (&[" login -", "registry login ", "docker login ", "podman login ", "oc login "], &["-p"], Argument::Any),
    (&["mongo", "cqlsh ", "cypher-shell ", "twine "], &["-p"], Argument::Any),
    (&["redis-cli ", "valkey-cli "], &["-a"], Argument::Any),
    (&["sqlcmd ", "ipmitool ", "mosquitto_", "zip ", "unzip "], &["-P"], Argument::Any),
    (&["ldap", "add-generic-password "], &["-w"], Argument::Any),
    (&["smbclient ", "rpcclient "], &["-U"], Argument::AfterUser(b'%')),
    (&["http -", "https -"], &["-a", "--auth"], Argument::AfterUser(b':')),
    (&["openssl "], &["-k"], Argument::Any),
    (&["lftp "], &["-u"], Argument::AfterUser(b',')),
    (&["htpasswd -b", "htpasswd -cb"], &[], Argument::Place(2)),
    (&["vault login ", "ConvertTo-SecureString "], &[], Argument::Place(0)),
];

/// Those of all programs but curl, which has a shape of its own.
pub const KEYWORDS: &[&str] = &{
    let (mut all, mut len, mut row) = ([""; 34], 0, 1);
    while row < PROGRAMS.len() {
        let mut at = 0;
        while at < PROGRAMS[row].0.len() {
            all[len] = PROGRAMS[row].0[at];
            (len, at) = (len + 1, at + 1);
        }
        row += 1;
    }
    assert!(len == all.len());
    all
};

pub fn password(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let (before, program) = (&text[..keyword.start], &text[keyword.clone()]);
    let is_folder =
        before.ends_with(b"/") && !ends_with(before, "bin/") && !ends_with(before, "./");
    if program[0] != b' ' && (!ends_at_boundary(before) || is_folder) {
        return None;
    }
    let &(_, flags, argument) = PROGRAMS.iter().find(|row| is_among(program, row.0))?;
    let command = head(text, keyword.end + LONGEST_COMMAND);
    let mut at = match memchr::memrchr(b' ', program) {
        Some(space) => keyword.start + space,
        None => keyword.end + run(head(&text[keyword.end..], 16), |b| is_url_safe(b) || b == b'.'),
    };
    if command.get(at) != Some(&b' ') {
        return None;
    }
    let (mut place, mut plain_words, mut has_flag) = (0, 0, false);
    while at < command.len() {
        let rest = &command[at..];
        let mut value = flags.iter().find_map(|flag| flag_len(rest, flag, argument));
        if let [b' ', word @ ..] = rest
            && word.first().is_some_and(|b| *b > b' ')
        {
            let is_plain = word.get(run(word, |b| b.is_ascii_lowercase())) == Some(&b' ');
            has_flag |= word[0] == b'-';
            plain_words = if is_plain && !has_flag { plain_words + 1 } else { 0 };
            if plain_words == WORDS_OF_PROSE {
                return None;
            }
            if word[0] != b'-' {
                value = value.or((argument == Argument::Place(place)).then_some(1));
                place += 1;
            }
        }
        if let Some(found) = value.and_then(|len| value_at(command, at + len, argument)) {
            return Some(found);
        }
        // The next use of the program is read from its own keyword.
        if argument == Argument::First || (at >= keyword.end && rest.starts_with(program)) {
            return None;
        }
        at += match extent::string(command, at) {
            Some(inside) => inside.end - at + (inside.start - at),
            None => step(rest)?,
        };
    }
    None
}

/// The length of the next piece outside quotes, or `None` at the end of the command.
fn step(rest: &[u8]) -> Option<usize> {
    if let Some(len) = line_end(rest) {
        // Each level of JSON doubles the backslashes, so a shell's own makes the count uneven.
        let is_escaped = rest[len - 1].is_ascii_alphabetic();
        let continues = if is_escaped { !(len - 1).is_power_of_two() } else { len > 1 };
        return continues.then(|| len + line_end(&rest[len..]).unwrap_or(0));
    }
    match rest {
        [b'|' | b';' | b'`', ..] | [b'&', b'&', ..] | [b'.', b' ', ..] => None,
        _ if quote(rest) > 0 => None,
        _ => Some(unescaped(rest).map_or(1, |(_, len)| len)),
    }
}

/// The length of ` -p `, ` -sSu` or ` --user=`.
fn flag_len(text: &[u8], flag: &str, argument: Argument) -> Option<usize> {
    let rest = text.strip_prefix(b" -")?;
    let switches = if flag == "-u" { run(rest, |b| SWITCHES.contains(&b)) } else { 0 };
    let rest = rest[switches..].strip_prefix(&flag.as_bytes()[1..])?;
    let gap = blanks(rest).max(usize::from(flag.len() > 2 && rest.starts_with(b"=")));
    let fits = if gap > 0 { argument != Argument::Joined } else { flag.len() == 2 };
    fits.then_some(text.len() - rest.len() + gap)
}

fn value_at(text: &[u8], at: usize, argument: Argument) -> Option<Range<usize>> {
    let word = |at| extent::quoted(text, at).unwrap_or_else(|| extent::bare(text, at));
    let mut range = word(at);
    if let Argument::AfterUser(sign) = argument {
        let user = memchr::memchr(sign, &text[range.start..text.len().min(range.end + 1)])?;
        if text[range.start..][..user].iter().any(|b| b"[{(".contains(b)) {
            return None;
        }
        let start = range.start + user + 1;
        range = if range.start == at { word(start) } else { start..range.end.max(start) };
    }
    let value = &text[range.clone()];
    let is_port = value.iter().all(|b| b.is_ascii_digit() || b".:".contains(b))
        && (value.len() <= 5 || value.contains(&b':'))
        && matches!(argument, Argument::Joined | Argument::Any);
    let is_flag =
        range.start == at && value.starts_with(b"-") && value.iter().all(|&b| is_url_safe(b));
    // With no flag to mark it, only its looks tell it from the next word of a sentence.
    let is_word = matches!(argument, Argument::Place(_))
        && range.start == at
        && (!has_digit(value) || value.contains(&b'='));
    (is_password(value) && !is_port && !is_flag && !is_word).then_some(range)
}

pub fn is_password(value: &[u8]) -> bool {
    value.len() >= 4 && !is_among(value, STAND_INS) && !is_placeholder(head(value, SAMPLE))
}

/// What `echo VALUE |` hands to a program that reads a password from its input.
pub fn piped(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    if text[keyword.clone()].ends_with(b"-s") {
        return None;
    }
    let line = tail(&text[..keyword.start], 4 * SAMPLE);
    let base = keyword.start - line.len();
    let pipe = memchr::memrchr(b'|', line)?;
    let mut at = base + memchr::memmem::rfind(&line[..pipe], b"echo ")? + "echo ".len();
    if starts_with(&text[at..], "-n ") {
        at += "-n ".len();
    }
    let command = &text[..base + pipe];
    let range = extent::quoted(command, at.min(command.len()));
    let mut range = range.unwrap_or_else(|| extent::bare(command, at.min(command.len())));
    if is_among(&text[keyword], &["chpasswd"]) {
        range.start += memchr::memchr(b':', &text[range.clone()])? + 1;
    }
    let between = command[range.end..].trim_ascii_end();
    let is_one_line = (pipe..line.len()).all(|at| line_end(&line[at..]).is_none());
    (between.len() == quote(between) && is_one_line && is_password(&text[range.clone()]))
        .then_some(range)
}
