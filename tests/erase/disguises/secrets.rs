//! Made-up secrets, and the look-alikes that must outlive them.

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

use crate::support::json;
use crate::support::random::Random;

/// This many consecutive characters give a secret away.
const PIECE: usize = 12;

const ALPHANUMERIC: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const NON_ASCII: &str = "äöüéèñçøåłžабвгджзклмнпрстλπωθ周五备份机房鍵秘密🔑🌲23456789kqxz";
const WORDS: [&str; 8] =
    ["plum", "harbor", "Winter", "otter", "Maple", "quartz", "fern", "Lantern"];

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Alphanumeric,
    Punctuation,
    Words,
    Hex,
    NonAscii,
    PrefixedKey,
    Jwt,
    Pem,
    Url,
}

pub const KINDS: [Kind; 9] = {
    use Kind::*;
    [Alphanumeric, Punctuation, Words, Hex, NonAscii, PrefixedKey, Jwt, Pem, Url]
};

pub struct Secret {
    pub text: String,
    /// Another secret that has much in common with this one.
    pub look_alike: String,
    /// The part that all secrets of its kind have, such as a key's armour.
    pub shared: String,
    pieces: AhoCorasick,
}

impl Secret {
    pub fn new(kind: Kind, random: &mut Random) -> Self {
        let length = random.within(PIECE..41);
        match kind {
            Kind::Alphanumeric => Self::password(drawn(ALPHANUMERIC, length, random)),
            Kind::Punctuation => {
                Self::password(drawn(&String::from_iter('!'..='~'), length, random))
            }
            Kind::Hex => Self::password(hex::encode(bytes(length, random))),
            Kind::NonAscii => Self::password(drawn(NON_ASCII, length, random)),
            Kind::Words => {
                let mut text = String::new();
                while text.len() < length {
                    let mark = random.pick(&["-", "_", "!", "&", "'", ".", ""]);
                    text += &format!("{}{mark}{}", random.pick(&WORDS), random.within(10..10_000));
                }
                Self::password(text)
            }
            Kind::PrefixedKey => {
                let prefixes =
                    [["gh", "p_"], ["sk-ant", "-api03-"], ["sk_", "live_"], ["gl", "pat-"]];
                let prefix = random.pick(&prefixes).concat();
                let [own, other] = [(); 2].map(|()| drawn(ALPHANUMERIC, length + 20, random));
                Self::of(&own, format!("{prefix}{own}"), format!("{prefix}{other}"), prefix)
            }
            Kind::Jwt => {
                let header = URL_SAFE_NO_PAD.encode(r#"{"alg":"HS256","typ":"JWT"}"#);
                let user = drawn(ALPHANUMERIC, 8, random);
                let [text, other] = [(); 2].map(|()| {
                    let id = drawn(ALPHANUMERIC, 16, random);
                    let claims = json!({"iss": "https://login.example", "sub": user, "jti": id});
                    let claims = URL_SAFE_NO_PAD.encode(claims.to_string());
                    format!("{header}.{claims}.{}", URL_SAFE_NO_PAD.encode(bytes(32, random)))
                });
                Self::of(after_common_start(&text, &other), text.clone(), other, header)
            }
            Kind::Pem => {
                let label = ["PRIVATE", "KEY"].join(" ");
                let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} {label}-----"));
                // PKCS #8 begins with the algorithm's id, which is the same in each RSA key.
                let start = hex::decode("308204bd020100300d06092a864886f70d0101010500048204a3");
                let (start, size) = (start.unwrap(), random.zipf(150..1200));
                let [own, other] = [(); 2]
                    .map(|()| STANDARD.encode([start.clone(), bytes(size, random)].concat()));
                let armoured = |body| format!("{begin}\n{}\n{end}", in_lines(body, 64));
                let shared = format!("{begin}\n{end}");
                Self::of(after_common_start(&own, &other), armoured(&own), armoured(&other), shared)
            }
            Kind::Url => {
                let password = drawn(ALPHANUMERIC, length, random);
                let host = "orders-db.internal.example:5432/orders";
                let url = |password: &str| format!("postgres://app:{password}@{host}");
                let shared = format!("postgres://{host}");
                Self::of(&password, url(&password), url(&rotated(&password)), shared)
            }
        }
    }

    fn password(text: String) -> Self {
        Self::of(&text, text.clone(), rotated(&text), "Winter at the harbor, with a lantern".into())
    }

    /// `own` is the part of `text` that no other secret has.
    fn of(own: &str, text: String, look_alike: String, shared: String) -> Self {
        let own: Vec<char> = own.chars().collect();
        let pieces = AhoCorasick::new(own.windows(PIECE).map(String::from_iter)).unwrap();
        Self { text, look_alike, shared, pieces }
    }

    /// A piece of the secret that `bytes` holds, perhaps across white space.
    pub fn piece_in(&self, bytes: &[u8]) -> Option<String> {
        let mut bytes = bytes.to_vec();
        bytes.retain(|byte| !byte.is_ascii_whitespace());
        Some(String::from_utf8_lossy(&bytes[self.pieces.find(&bytes)?.range()]).into_owned())
    }
}

/// Changes one character, as late as possible within a word, as people do when told to rotate.
fn rotated(password: &str) -> String {
    let mut chars: Vec<char> = password.chars().collect();
    let in_word = chars.windows(2).rposition(|pair| pair.iter().all(|c| c.is_alphanumeric()));
    let at = in_word.map_or(chars.len() / 2, |at| at + 1);
    chars[at] = if chars[at] == '7' { '3' } else { '7' };
    String::from_iter(chars)
}

fn after_common_start<'a>(text: &'a str, other: &str) -> &'a str {
    &text[text.bytes().zip(other.bytes()).take_while(|(ours, theirs)| ours == theirs).count()..]
}

fn drawn(alphabet: &str, length: usize, random: &mut Random) -> String {
    let alphabet: Vec<char> = alphabet.chars().collect();
    (0..length).map(|_| random.pick(&alphabet)).collect()
}

pub fn bytes(length: usize, random: &mut Random) -> Vec<u8> {
    (0..length).map(|_| random.next() as u8).collect()
}

pub fn in_lines(ascii: &str, width: usize) -> String {
    let lines = ascii.as_bytes().chunks(width).map(|line| str::from_utf8(line).unwrap());
    lines.collect::<Vec<_>>().join("\n")
}
