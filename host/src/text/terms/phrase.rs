//! One thing that a search asks the index for, and what to ask for if nothing has it.

/// A shorter beginning would match words that have nothing to do with it.
const LEAST_START: usize = 4;
/// The length to which git shortens a hash.
const SHORT_HASH: usize = 7;
/// An ending in most languages has no more letters.
const LONGEST_ENDING: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// Folded terms and spaces, with no punctuation.
    pub terms: String,
    /// Its last term may go on.
    pub is_start: bool,
}

impl Phrase {
    pub fn exact(terms: &str) -> Self {
        Self { terms: terms.to_owned(), is_start: false }
    }

    /// Nearest first: longer words, then shorter hashes or other endings. A word with a digit is a
    /// name, and another ending makes it another.
    pub fn near_forms(&self) -> Vec<Self> {
        let (word, letters) = (&self.terms, self.terms.chars().count());
        if word.contains(' ')
            || letters < LEAST_START
            || word.bytes().all(|b| b.is_ascii_digit()) && letters < SHORT_HASH
        {
            return Vec::new();
        }
        let start = |length| word.chars().take(length).collect::<String>();
        let mut forms = vec![Self { terms: word.clone(), is_start: true }];
        if letters <= 64 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            forms.extend((SHORT_HASH..letters).rev().map(|length| Self::exact(&start(length))));
        } else if word.chars().all(|c| !c.is_numeric()) {
            let least = if word.is_ascii() { LEAST_START + 1 } else { LEAST_START - 1 };
            let shortest = least.max(letters.saturating_sub(LONGEST_ENDING)).max(letters * 2 / 3);
            let shorter = (shortest..letters).rev().map(start);
            forms.extend(shorter.map(|terms| Self { terms, is_start: true }));
        }
        forms
    }

    /// About how often a text in lower case has it. The index has the real stemmer, and knows
    /// whether it does at all.
    pub fn count_in(&self, lower: &str) -> u32 {
        let (word, bytes) = (self.terms.as_bytes(), lower.as_bytes());
        let stem = &word[..word.len().saturating_sub(LONGEST_ENDING).max(5).min(word.len())];
        let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let is_word = |at: &usize| {
            !is_letter(at.wrapping_sub(1))
                && (stem.len() >= LEAST_START || !is_letter(at + stem.len()))
        };
        match word.contains(&b' ') {
            true => 0,
            false => memchr::memmem::find_iter(bytes, stem).filter(is_word).count() as u32,
        }
    }
}

#[test]
fn near_forms_keep_most_of_a_word_and_all_of_a_name() {
    let near =
        |word| Vec::from_iter(Phrase::exact(word).near_forms().into_iter().map(|it| it.terms));
    assert_eq!(near("migraciones"), ["migraciones", "migracione", "migracion", "migracio"]);
    assert_eq!(near("9fceb02d0"), ["9fceb02d0", "9fceb02d", "9fceb02"]);
    assert_eq!(near("hunter22"), ["hunter22"]);
    assert!(near("cat").is_empty() && near("5433").is_empty());
}
