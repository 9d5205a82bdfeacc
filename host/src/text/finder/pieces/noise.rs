//! How much noise may stand inside a copy. The commoner its words, the less, or other text would do.

use super::symbols::{Class, Symbol};

#[derive(Clone, Copy)]
pub enum Tolerance {
    /// For random characters, which nothing spells by chance.
    Anything,
    /// For a long phrase: signs, numbers and white space, but no other word.
    NoWords,
    /// For a few ordinary words: only what wrapping and colouring add.
    Layout,
}

impl Tolerance {
    pub fn admits(self, gap: &[Symbol]) -> bool {
        let is_word = |symbol: &Symbol| symbol.class == Class::Letter && !symbol.value.is_numeric();
        let is_layout = |symbol: &Symbol| match symbol.class {
            Class::Letter => false,
            Class::Sign => matches!(symbol.value, '|' | '+' | '\u{2500}'..='\u{257f}'),
            Class::Space | Class::LineEnd | Class::Markup => true,
        };
        let mut first_line = gap.iter().take_while(|symbol| symbol.class != Class::LineEnd);
        let ends_entry =
            matches!(gap, [Symbol { value: '"' | '\'', .. }, Symbol { value: ',', .. }, ..]);
        match self {
            Self::Anything => true,
            Self::NoWords => !gap.iter().any(is_word),
            Self::Layout => !gap.iter().any(is_word) && (first_line.all(is_layout) || ends_entry),
        }
    }
}
