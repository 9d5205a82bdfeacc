//! Tells words from random letters, by their letter case and their pairs of letters.

/// For each letter, those that often follow it in English and in code. About half of all pairs.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxyz",
    "aeilorsuyb",
    "acehiklorstuy",
    "adegilorsuvy",
    "abcdefghiklmnopqrstuvwxy",
    "aefilortuy",
    "aeghilnorsuy",
    "aeimnortuy",
    "abcdefgklmnoprstvxz",
    "aeosu",
    "aeilnsy",
    "adefiklmopstuvy",
    "abeilmopsuy",
    "acdefgijklmnopstuvy",
    "abcdefgijklmnoprstuvwxy",
    "aehiloprstuy",
    "u",
    "abcdefgiklmnoprstuvwy",
    "acefhiklmnopqstuwy",
    "acehilmoprstuwy",
    "abcdefgilmnprst",
    "aeio",
    "aehinors",
    "aceipt",
    "aceilmnopst",
    "aeio",
];

/// From here on a character is a syllable or a word, and twelve in a row are as rare as a password.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// One word or several run together. A password is judged strictly, as its letters may well be
/// random, and other text leniently, as it may be in another language.
pub fn is_wordlike(text: &str, is_strict: bool) -> bool {
    let letters: Vec<char> = text.chars().collect();
    if letters.iter().any(|&letter| !letter.is_alphabetic() || letter >= FIRST_IDEOGRAPH) {
        return false;
    }
    let words: Vec<_> = letters.chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase())).collect();
    let pairs = || words.iter().flat_map(|word| word.array_windows());
    let odd = pairs().filter(|&&[a, b]| !often_follows(a, b)).count();
    let is_mixed = |word: &&[char]| {
        word[1..].iter().any(|c| c.is_uppercase()) && word.iter().any(|c| c.is_lowercase())
    };
    (words.len() == 1 || letters.len() >= 4 * words.len())
        && odd * if is_strict { 10 } else { 3 } <= letters.len()
        && !words.iter().any(is_mixed)
}

fn often_follows(first: char, second: char) -> bool {
    let row = FOLLOWERS.get((first.to_ascii_lowercase() as usize).wrapping_sub('a' as usize));
    !second.is_ascii() || row.is_none_or(|row| row.contains(second.to_ascii_lowercase()))
}
