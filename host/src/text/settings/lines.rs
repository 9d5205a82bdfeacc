//! The names and values of `.env`, INI, properties, netrc and `.pgpass` files, and of bare keys.

use super::documents::Pairs;

/// Lines of `NAME=value` or `name: value`. Programs disagree on quotes, escapes and comments, so
/// each reading of a value is given. Any other line is a value with no name.
pub fn assignments(text: &str) -> Pairs {
    let is_comment = |line: &&str| line.starts_with(['#', ';', '[']) || line.starts_with("-----");
    let mut lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line));
    let is_one_line = lines.next().is_some() && lines.next().is_none();
    let (mut pairs, mut next) = (Pairs::new(), 0);
    for line in text.split_inclusive('\n') {
        let (from_here, whole) = (&text[next..], line.trim());
        next += line.len();
        match assignment(line) {
            _ if whole.is_empty() || is_comment(&whole) => {}
            Some((name, start)) => {
                pairs.extend(
                    readings(&from_here[start..]).into_iter().map(|v| (name.to_owned(), v)),
                );
            }
            None => {
                let (name, value) = whole.split_once([' ', '\t']).unwrap_or(("", whole));
                pairs.push((name.to_owned(), value.trim().to_owned()));
                pairs.extend(is_one_line.then(|| ("secret".to_owned(), whole.to_owned())));
            }
        }
    }
    pairs
}

/// The name, and where the value begins. The `=` in a key of base64 assigns nothing.
pub fn assignment(line: &str) -> Option<(&str, usize)> {
    let sign = line.find('=').into_iter().chain(line.find(": ")).min()?;
    let name = line[..sign].split_whitespace().last()?;
    let start = line.len() - line[sign + 1..].trim_start_matches([' ', '\t']).len();
    let is_key =
        name.len() >= 16 && !name.contains(['_', '.', '-']) && crate::text::mask::looks_live(name);
    (!is_key).then_some((name, start))
}

/// Of the value with which `rest` begins.
fn readings(rest: &str) -> Vec<String> {
    // A backslash at a line's end continues it.
    let length =
        rest.split_inclusive('\n').take_while(|l| l.trim_end().ends_with('\\')).take(MOST_LINES);
    let continued: usize = length.map(str::len).sum();
    let line = &rest[..continued + rest[continued..].find('\n').unwrap_or(rest.len() - continued)];
    let joined: String = line.lines().map(|line| line.trim().trim_end_matches('\\')).collect();
    let mut all = match quoted(rest) {
        Some(value) => {
            let by_shell = shlex::split(if value.len() > line.len() { value } else { line });
            by_shell
                .into_iter()
                .flatten()
                .take(1)
                .chain([value[1..value.len() - 1].to_owned()])
                .collect()
        }
        None => {
            let comment =
                [" #", "\t#", " ;"].iter().filter_map(|opening| joined.find(opening)).min();
            let value = joined[..comment.unwrap_or(joined.len())].trim();
            let mut all = vec![value.to_owned(), value.replace('\\', "")];
            all.extend(
                value
                    .split_once('#')
                    .map(|(start, _)| start.to_owned())
                    .filter(|s| s.len() >= FEWEST_BEFORE_COMMENT),
            );
            all.extend(
                line.lines()
                    .filter(|_| continued > 0)
                    .map(|l| l.trim().trim_end_matches('\\').to_owned()),
            );
            all
        }
    };
    all.dedup();
    all
}

const MOST_LINES: usize = 100;
/// Less than this before a `#` is the start of a password, and no password by itself.
const FEWEST_BEFORE_COMMENT: usize = 12;

/// The quotation that opens `text`, with its marks. It may span lines.
fn quoted(text: &str) -> Option<&str> {
    let mark = text.bytes().next().filter(|mark| b"\"'`".contains(mark))?;
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' if mark == b'"' => _ = bytes.next(),
            _ if byte == mark => return Some(&text[..=at]),
            _ => {}
        }
    }
    None
}

pub fn netrc(text: &str) -> Option<Pairs> {
    let (mut pairs, mut rest, mut last) = (Pairs::new(), text.trim_start(), "");
    while let Some(word) = rest.split_whitespace().next() {
        let is_password = last.eq_ignore_ascii_case("password");
        last = match word.as_bytes()[0] {
            b'#' if !is_password => rest.lines().next()?,
            b'"' => quoted(rest)?,
            _ => word,
        };
        if is_password {
            let value =
                if last.starts_with('"') { shlex::split(last)?.concat() } else { last.to_owned() };
            pairs.push(("password".to_owned(), value));
        }
        rest = rest[last.len()..].trim_start();
    }
    Some(pairs)
}

/// Lines of `host:port:database:user:password`.
pub fn pgpass(text: &str) -> Pairs {
    let passwords =
        text.lines().filter(|l| !l.starts_with('#')).filter_map(|l| l.splitn(5, ':').nth(4));
    let readings = passwords.flat_map(|value| [value.to_owned(), value.replace("\\:", ":")]);
    readings.map(|value| ("password".to_owned(), value)).collect()
}
