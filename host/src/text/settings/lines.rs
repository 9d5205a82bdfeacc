//! The names and values of `.env`, INI and netrc files, and of a file that is one bare key.

use super::documents::Pairs;

/// Lines of `NAME=value` or `name: value`. Programs disagree on escapes inside quotes, so such a
/// value is given both as it is written and as a shell reads it.
pub fn assignments(text: &str) -> Pairs {
    let (mut pairs, whole) = (Pairs::new(), text.trim());
    let mut rest = text;
    while !rest.is_empty() {
        let (line, after) = rest.split_at(rest.find('\n').map_or(rest.len(), |end| end + 1));
        let Some((name, start)) = assignment(line) else {
            rest = after;
            continue;
        };
        let (values, length) = match quoted(&rest[start..]) {
            Some(value) => {
                let read = shlex::split(value).into_iter().flatten();
                (read.chain([value[1..value.len() - 1].to_owned()]).collect(), value.len())
            }
            None => (vec![uncommented(&line[start..]).to_owned()], 0),
        };
        pairs.extend(values.into_iter().map(|value| (name.to_owned(), value)));
        rest = rest[start + length..].split_once('\n').map_or("", |(_, next)| next);
    }
    // The `=` that ends base64 assigns nothing.
    let is_bare = pairs.iter().all(|(_, value)| value.trim_matches('=').is_empty());
    if is_bare && !whole.contains('\n') && !whole.starts_with(['#', ';', '[']) {
        let is_blank_setting = whole.ends_with('=') && !whole.contains(char::is_lowercase);
        pairs.extend((!is_blank_setting).then(|| ("secret".to_owned(), whole.to_owned())));
    }
    pairs
}

/// The name, and where the value begins.
fn assignment(line: &str) -> Option<(&str, usize)> {
    let is_comment = line.trim_start().starts_with(['#', ';']);
    let sign = line.find('=').into_iter().chain(line.find(": ")).min().filter(|_| !is_comment)?;
    let name = line[..sign].split_whitespace().last()?;
    Some((name, line.len() - line[sign + 1..].trim_start_matches([' ', '\t']).len()))
}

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

fn uncommented(value: &str) -> &str {
    let comment = [" #", "\t#", " ;"].iter().filter_map(|opening| value.find(opening)).min();
    value[..comment.unwrap_or(value.len())].trim()
}

pub fn netrc(text: &str) -> Option<Pairs> {
    let mut pairs = Pairs::new();
    for word in ["password", "account"] {
        for (at, _) in text.to_ascii_lowercase().match_indices(word) {
            let (before, after) = (&text[..at], &text[at + word.len()..]);
            let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
            let is_word = !before.ends_with(|c: char| !c.is_whitespace());
            if is_word && after.starts_with(char::is_whitespace) && !line.starts_with('#') {
                let value = match quoted(after.trim_start()).filter(|value| value.starts_with('"'))
                {
                    Some(value) => shlex::split(value)?.concat(),
                    None => after.split_whitespace().next()?.to_owned(),
                };
                pairs.push((word.to_owned(), value));
            }
        }
    }
    Some(pairs)
}
