//! Base64 pasted into a message: `data:` URIs, long runs, and blocks wrapped into lines.
//!
//! JWTs and private keys are left whole, so that the mask still knows them and takes all of them.

use std::borrow::Cow;

pub const MARKER: &str = "[base64]";

const MIN_LENGTH: usize = 256;
/// PEM wraps at 64 characters, MIME at 76, and a few tools at 60.
const MIN_WIDTH: usize = 60;

/// `text` with [`MARKER`] in the place of each blob.
pub fn without(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let may_wrap = !text.contains("PRIVATE KEY");
    let (mut kept, mut copied, mut at) = (String::new(), 0, 0);
    while at < bytes.len() {
        let rest = &bytes[at..];
        let (length, is_blob) = match run(rest) {
            0 => (1, false),
            4 if let Some(header) = uri_header(rest) => {
                (header + blob(&rest[header..], true), true)
            }
            first if rest.starts_with(b"eyJ") && rest.get(first) == Some(&b'.') => {
                (rest.iter().take_while(|&&byte| is_digit(byte) || byte == b'.').count(), false)
            }
            first if first < MIN_WIDTH => (first, false),
            _ => {
                let length = blob(rest, may_wrap);
                (length, length >= MIN_LENGTH && looks_encoded(&rest[..length]))
            }
        };
        if is_blob {
            kept.push_str(&text[copied..at]);
            kept.push_str(MARKER);
            copied = at + length;
        }
        at += length;
    }
    if copied == 0 { text.into() } else { (kept + &text[copied..]).into() }
}

/// A digit of either alphabet, the standard one or the one for URLs.
fn is_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

fn run(bytes: &[u8]) -> usize {
    bytes.iter().position(|&byte| !is_digit(byte)).unwrap_or(bytes.len())
}

fn padded_run(bytes: &[u8]) -> usize {
    let length = run(bytes);
    length + bytes[length..].iter().take(2).take_while(|&&byte| byte == b'=').count()
}

/// The length of the run at the start, with the lines that continue it at the same width.
fn blob(bytes: &[u8], may_wrap: bool) -> usize {
    let width = run(bytes);
    let mut end = padded_run(bytes);
    let mut full = may_wrap && end == width && (MIN_WIDTH..MIN_LENGTH).contains(&width);
    while full {
        let start = match bytes[end..] {
            [b'\n', ..] => end + 1,
            [b'\r', b'\n', ..] => end + 2,
            _ => break,
        };
        let length = padded_run(&bytes[start..]);
        let alone = matches!(bytes.get(start + length), None | Some(b'\r' | b'\n'));
        if !alone || length == 0 || length > width || !length.is_multiple_of(4) {
            break;
        }
        end = start + length;
        full = length == width;
    }
    end
}

/// The length of `data:image/png;base64,` or the like.
fn uri_header(bytes: &[u8]) -> Option<usize> {
    let media = bytes.strip_prefix(b"data:")?;
    let length = media.iter().take(128).position(|&b| b == b',' || !b.is_ascii_graphic())?;
    let has_data = media.get(length + 1).is_some_and(|&byte| is_digit(byte));
    (has_data && media[..=length].ends_with(b";base64,")).then_some("data:".len() + length + 1)
}

/// Base64 is about two fifths capitals. Paths, identifiers and rules of dashes have far fewer, and
/// hexadecimal has none past F.
fn looks_encoded(bytes: &[u8]) -> bool {
    let capitals = bytes.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_hex = bytes.iter().all(|byte| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace());
    capitals * 5 >= bytes.len() && !(is_hex && bytes.iter().any(u8::is_ascii_digit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blobs_give_way_to_the_marker() {
        let line = "iVBORw0KGgo+AAA/".repeat(4);
        for blob in [
            "data:image/png;base64,iVBORw0KGgo=".to_owned(),
            format!("{}QQ==", line.repeat(4)),
            format!("{}QUJDQQ==", format!("{line}\r\n").repeat(5)),
        ] {
            assert_eq!(without(&format!("é {blob}\nwhat is it?")), "é [base64]\nwhat is it?");
        }
    }

    #[test]
    fn other_long_words_stay() {
        let line = "iVBORw0KGgoAAAAN".repeat(4);
        for text in [
            "/srv/Builds/some-long_folder".repeat(20),
            format!("{}\n", "09AF".repeat(16)).repeat(8),
            "-".repeat(400),
            "write data:image/png;base64, and then the data".to_owned(),
            format!("eyJ{line}.eyJ{}.{}", line.repeat(5), line.repeat(5)),
            format!("BEGIN PRIVATE KEY\n{}END", format!("{line}\n").repeat(8)),
        ] {
            assert_eq!(without(&text), text);
        }
    }
}
