//! Picks a few rare characters of the words, and lists every way in which they can show.
//!
//! In an occurrence either all of them stand as they are, which makes one of a few literals, or
//! one is escaped. Then the outermost escape stands for that character, or for the syntax of an
//! escape further in.

use super::escapes::{self, SHORT_ESCAPES};
use super::order::Order;
use super::sieve::Clue;
use super::spelling::equivalents;

/// Each further letter doubles the literals, and the vector search takes only a few dozen.
const CHARACTERS: usize = 3;

pub struct Anchor {
    /// For each place, the characters that may stand there.
    places: Vec<Vec<char>>,
}

impl Anchor {
    pub fn choose(text: &str) -> Self {
        let characters: Vec<char> = text.chars().collect();
        // The backslashes of a short escape would part a character from the one before it.
        let candidates = (0..characters.len()).map(|start| {
            let rest = characters[start + 1..].iter().take(CHARACTERS - 1);
            &characters[start..=start + rest.take_while(|&&c| short_escape(c).is_none()).count()]
        });
        let best = candidates.max_by_key(|run| run.iter().copied().map(rarity).sum::<u32>());
        let has_space = text.contains(' ');
        Self { places: best.into_iter().flatten().map(|&c| equivalents(c, has_space)).collect() }
    }

    pub fn text_clues(&self) -> Vec<Clue> {
        let mut clues = Vec::new();
        let mut escapable = self.places.concat();
        escapable.extend((0..0x80).filter(|&byte| escapes::is_syntax(byte)).map(char::from));
        for literal in self.literals() {
            let mut characters = literal.chars();
            if let Some(letter) = characters.next().and_then(short_escape)
                && letter.is_ascii_alphabetic()
            {
                clues.push(Clue::Literal(format!("\\{letter}{}", characters.as_str()).into()));
                escapable.push(letter);
            }
            clues.push(Clue::Literal(literal.into()));
        }
        for character in escapable {
            // The end of a character's encoding tells more about it than the start.
            let (mut bytes, mut units) = ([0; 4], [0; 2]);
            clues.extend(character.encode_utf8(&mut bytes).bytes().last().map(Clue::Percent));
            clues.extend(character.encode_utf16(&mut units).last().copied().map(Clue::Unicode));
        }
        clues
    }

    pub fn utf16_clues(&self, order: Order) -> Vec<Clue> {
        self.literals().iter().map(|literal| Clue::Literal(order.encode(literal))).collect()
    }

    pub fn literals(&self) -> Vec<String> {
        self.places.iter().fold(vec![String::new()], |starts, place| {
            starts
                .iter()
                .flat_map(|start| place.iter().map(move |c| format!("{start}{c}")))
                .collect()
        })
    }
}

fn short_escape(character: char) -> Option<char> {
    let escape = SHORT_ESCAPES.iter().find(|&&(_, byte)| char::from(byte) == character);
    escape.map(|&(letter, _)| letter.into())
}

/// Roughly how many bits of surprise the character is in a transcript: prose, code, JSON and ids.
pub fn rarity(character: char) -> u32 {
    match character.to_ascii_lowercase() {
        ' ' | '"' | '\\' | '\n' | '\r' => 2,
        'e' | 't' | 'a' | 's' | '0' => 4,
        'o' | 'i' | 'n' | 'r' | 'c' | 'd' | 'l' | '1' | '2' | ':' | ',' | '-' | '/' => 5,
        'p' | 'u' | 'm' | 'f' | 'b' | 'k' | '3'..='9' | '_' | '.' => 6,
        'h' | 'g' | 'y' | 'w' | 'v' | '{' | '}' | '(' | ')' | '=' => 7,
        '\0'..='\x7f' => 8,
        _ => 9,
    }
}
