//! The words as a row of characters, each marked by how much it gives away.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::noise::Tolerance;
use super::symbols::{Class, Symbol, characters, folded};
use crate::text::finder::decoded::Decoded;
use crate::text::mask;
use crate::text::wordlike::is_wordlike;

/// A piece needs this many characters.
pub const FEWEST: usize = 12;
/// So many must look random, unless the words are one password.
const FEWEST_RANDOM: usize = 9;
const FEWEST_RANDOM_IN_PASSWORD: usize = 3;
/// Ordinary language is rare from this length on.
const FEWEST_ORDINARY: usize = 48;
const FEWEST_DISTINCT: usize = 4;
/// Of a credential that the masking table sees in the words.
const FEWEST_IN_CREDENTIAL: usize = 8;
const LONG_PHRASE: usize = 20;

/// How many places are kept for each three characters. Repetitive words have many.
const MOST_SEEDS: usize = 4;

/// What many secrets have in common, and other texts too.
static SHARED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let patterns = [
        r"(-----(?:BEGIN|END) [A-Z0-9 ]+-----)",
        // The first line of OpenSSH's keys names only the format and the algorithm.
        r"(b3BlbnNzaC1rZXktdjE[A-Za-z0-9+/]{0,51})",
        // A JWT's header.
        r"(eyJ[A-Za-z0-9_-]+\.)eyJ",
        // A URL's scheme and host, and the domain of an address.
        r"([A-Za-z][A-Za-z0-9+]+://(?:[A-Za-z0-9.-]+(?::[0-9]+)?(?:[/?\s]|$))?)",
        r"(@(?:[a-z0-9-]+\.)+[a-z]{2,}(?::[0-9]+)?)(?:[/?\s]|$)",
        // A provider's prefix.
        r"^((?:[a-z]{2,10}[0-9]{0,2}[-_]){2,3})\S{0,8}[A-Z0-9]\S{23}",
        r"((?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9](?:[T ][0-9:.]+Z?)?)",
        r"((?:127\.0\.0\.1|0\.0\.0\.0|localhost)(?::[0-9]+)?)",
    ];
    Regex::new(&patterns.join("|")).ok()
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rarity {
    Shared,
    Ordinary,
    Random,
}

#[derive(Clone, Copy)]
pub struct Letter {
    pub value: char,
    pub is_sign: bool,
    pub rarity: Rarity,
    /// White space stands before it, and is not compared.
    pub is_spaced: bool,
    /// How many characters the words have for it, since they may look escaped.
    pub width: usize,
}

pub struct Outline {
    pub letters: Vec<Letter>,
    /// The lines, words and values of words that have several.
    pub fields: Vec<Range<usize>>,
    /// The password in a URL, or the value of an assignment.
    pub credentials: Vec<Range<usize>>,
    seeds: HashMap<[char; 3], Vec<usize>>,
    /// The width of all that is not shared.
    unshared: usize,
}

impl Outline {
    /// `decoded` is `text`, with or without its escapes.
    pub fn new(text: &str, decoded: &Decoded) -> Self {
        let all = characters(decoded);
        let is_blank = |symbol: &Symbol| !matches!(symbol.class, Class::Letter | Class::Sign);
        let is_structured = text.contains(char::is_whitespace)
            || text.contains("://")
            || text.split_once('=').is_some_and(|(name, _)| is_name(name));
        let mut rarities = rarities(&all, !is_structured);
        let mut mark = |range: Range<usize>, rarity| {
            let from = all.partition_point(|symbol| symbol.source.start < range.start);
            let to = all.partition_point(|symbol| symbol.source.start < range.end);
            rarities[from..to].fill(rarity);
        };
        let credentials = mask::secrets(text.as_bytes()).into_iter().map(|secret| secret.range);
        let is_rare = |range: &Range<usize>| {
            text.get(range.clone()).is_some_and(|value| {
                value.len() >= FEWEST_IN_CREDENTIAL && !mask::is_ordinary(value)
            })
        };
        let credentials: Vec<_> = credentials.filter(|_| is_structured).filter(is_rare).collect();
        credentials.iter().for_each(|credential| mark(credential.clone(), Rarity::Random));
        for shared in SHARED.iter().flat_map(|shared| shared.captures_iter(text)) {
            shared.iter().skip(1).flatten().for_each(|part| mark(part.range(), Rarity::Shared));
        }
        let (mut letters, mut fields) = (Vec::new(), Vec::<Range<usize>>::new());
        for (at, symbol) in all.iter().enumerate().filter(|(_, symbol)| !is_blank(symbol)) {
            let (here, is_spaced) = (letters.len(), at > 0 && is_blank(&all[at - 1]));
            match fields.last_mut() {
                _ if !is_structured || ":@=&?\"".contains(symbol.value) => {}
                Some(field) if field.end == here && !is_spaced => field.end += 1,
                _ => fields.push(here..here + 1),
            }
            letters.push(Letter {
                value: folded(symbol.value),
                is_sign: symbol.class == Class::Sign,
                rarity: rarities[at],
                is_spaced,
                width: text.get(symbol.source.clone()).map_or(1, |source| source.chars().count()),
            });
        }
        let mut seeds: HashMap<_, Vec<_>> = HashMap::new();
        for (at, three) in letters.array_windows::<3>().enumerate() {
            if three.iter().all(|letter| letter.rarity == Rarity::Shared) {
                continue;
            }
            let places = seeds.entry(three.map(|letter| letter.value)).or_default();
            places.extend((places.len() < MOST_SEEDS).then_some(at));
        }
        let letters_before = |offset: usize| {
            all.iter().filter(|symbol| symbol.source.start < offset && !is_blank(symbol)).count()
        };
        let credentials =
            credentials.iter().map(|it| letters_before(it.start)..letters_before(it.end)).collect();
        Self { unshared: width(&letters, is_unshared), letters, fields, credentials, seeds }
    }

    /// Some of the places where these characters stand.
    pub fn seeds(&self, three: [char; 3]) -> &[usize] {
        self.seeds.get(&three).map_or(&[], Vec::as_slice)
    }

    /// Whether this part is long and rare enough to give the words away.
    pub fn gives_away(&self, part: Range<usize>) -> bool {
        let letters = &self.letters[part.clone()];
        self.is_rare(part) || width(letters, is_unshared) >= FEWEST_ORDINARY && is_varied(letters)
    }

    /// Whether nothing else is likely to have this part.
    pub fn is_rare(&self, part: Range<usize>) -> bool {
        let letters = &self.letters[part.clone()];
        let fewest_random =
            if self.fields.is_empty() { FEWEST_RANDOM_IN_PASSWORD } else { FEWEST_RANDOM };
        let is_long = width(letters, is_unshared) >= FEWEST
            && width(letters, |rarity| rarity == Rarity::Random) >= fewest_random;
        let has = |credential: &Range<usize>| {
            part.start <= credential.start && credential.end <= part.end
        };
        is_long && is_varied(letters) || self.credentials.iter().any(has)
    }

    /// Whether this part is most of the words. That counts only where the text was plainly cut, since
    /// `administrator` is most of `administrator1`.
    pub fn is_most(&self, part: Range<usize>) -> bool {
        let unshared = width(&self.letters[part.clone()], is_unshared);
        unshared >= FEWEST && 4 * unshared >= 3 * self.unshared && is_varied(&self.letters[part])
    }

    /// Whether a cut before this letter falls inside a word.
    pub fn is_in_word(&self, at: usize) -> bool {
        let is_word = |letter: &Letter| letter.value.is_alphabetic();
        matches!(self.letters.get(at.wrapping_sub(1)..at + 1), Some([a, b]) if is_word(a) && is_word(b) && !b.is_spaced)
    }

    pub fn tolerance(&self, part: Range<usize>) -> Tolerance {
        match part.len() {
            _ if self.is_rare(part) => Tolerance::Anything,
            LONG_PHRASE.. => Tolerance::NoWords,
            _ => Tolerance::Layout,
        }
    }
}

fn is_unshared(rarity: Rarity) -> bool {
    rarity != Rarity::Shared
}

fn width(letters: &[Letter], counts: impl Fn(Rarity) -> bool) -> usize {
    letters.iter().filter(|letter| counts(letter.rarity)).map(|letter| letter.width).sum()
}

/// Padding, rules of dashes and the blank parts of a key are in many texts.
pub fn is_varied(letters: &[Letter]) -> bool {
    let mut seen = Vec::new();
    letters.iter().any(|letter| {
        seen.extend(Some(letter.value).filter(|value| !seen.contains(value)));
        seen.len() >= FEWEST_DISTINCT
    })
}

/// `DB_PASSWORD`, and not the start of a password that has `=` in it.
fn is_name(name: &str) -> bool {
    name.len() >= 3
        && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        && name.split('_').all(|word| word.len() < 4 || is_wordlike(word, false))
        && (name == name.to_uppercase() || name == name.to_lowercase())
}

/// Words and the punctuation that joins them are ordinary, and the rest is random.
fn rarities(all: &[Symbol], is_password: bool) -> Vec<Rarity> {
    let mut rarities = Vec::with_capacity(all.len());
    let is_odd =
        |symbol: &Symbol| symbol.class == Class::Sign && "#$%&*+<=>@^|~".contains(symbol.value);
    for run in all.chunk_by(|a, b| (a.class == Class::Letter) == (b.class == Class::Letter)) {
        let at = rarities.len();
        let text: String = run.iter().map(|symbol| symbol.value).collect();
        let word = text.trim_end_matches(|c: char| c.is_ascii_digit());
        let neighbours = [at.wrapping_sub(1), at + run.len()].map(|at| all.get(at));
        let is_word = match word.chars().count() {
            _ if run[0].class != Class::Letter => false,
            0..=2 => !is_password && word == text && !neighbours.into_iter().flatten().any(is_odd),
            _ => is_wordlike(word, is_password),
        };
        rarities.resize(at + word.chars().count() * usize::from(is_word), Rarity::Ordinary);
        rarities.resize(at + run.len(), Rarity::Random);
    }
    let is_random = |at: usize| {
        all.get(at).is_some_and(|symbol| symbol.class == Class::Letter || is_odd(symbol))
            && rarities[at] == Rarity::Random
    };
    let joins_words = |at: usize| {
        let may_join = if is_password { "-_./".contains(all[at].value) } else { !is_odd(&all[at]) };
        all[at].class != Class::Letter
            && may_join
            && !is_random(at.wrapping_sub(1))
            && !is_random(at + 1)
    };
    (0..all.len()).map(|at| if joins_words(at) { Rarity::Ordinary } else { rarities[at] }).collect()
}
