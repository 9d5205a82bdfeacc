//! Values that their name gives away: `DB_PASSWORD=...` in env, shell, YAML, JSON or source code.

use std::ops::Range;

use super::bytes::{
    LONGEST_GAP, contains, ends_with, has_digit, head, is_identifier, line_end, quote, run,
    run_back, tail,
};
use super::looks::{is_generated, is_scrambled, is_slug};
use super::names::{Name, Sign};
use super::operator::{self, BOLD, Operator};
use super::value::{SAMPLE, digit_groups, is_expression, is_placeholder};
use super::{connection, element, extent, web};

/// What code reads a credential from, as in `process.env.X`.
const SOURCES: &[&str] =
    &["env", "conf", "setting", "self", "this", "arg", "var", "secret", "pass", "key", "token"];

struct Assignment<'a> {
    text: &'a [u8],
    name: Name,
    operator: Operator,
}

pub fn password(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let by_name = secret(text, keyword.clone());
    let in_connection = connection::password(text, keyword);
    match (by_name, in_connection) {
        (Some(named), Some(field)) if named.start == field.start => Some(named),
        (named, field) => field.or(named),
    }
}

pub fn secret(text: &[u8], keyword: Range<usize>) -> Option<Range<usize>> {
    let name = Name::around(text, keyword)?;
    if let Some(range) = element::text_of(text, name.range.end) {
        let assignment = Assignment { text, name, operator: Operator::Colon };
        return assignment.takes_element(head(&text[range.clone()], SAMPLE)).then_some(range);
    }
    let (operator, at) = operator::of(text, &name)?;
    let assignment = Assignment { text, name, operator };
    // The letter in `b"..."` and `r"..."` belongs to the code.
    let has_prefix = matches!(text.get(at), Some(b'b' | b'f' | b'r' | b'u' | b'N' | b'@'))
        && operator != Operator::Tight
        && extent::string(text, at + 1).is_some();
    let at = at + usize::from(has_prefix);
    if extent::is_end_of_string(text, at) {
        return None;
    }
    if let Some(range) = extent::quoted(text, at) {
        return assignment.takes_quoted(head(&text[range.clone()], SAMPLE)).then_some(range);
    }
    // A paste can stop short of the closing quote.
    let at = at + quote(&text[at..]);
    let sample = extent::bare(head(text, at + SAMPLE), at);
    assignment
        .takes_bare(&text[sample.clone()], &text[sample.end..])
        .then(|| assignment.to_line_end(extent::bare(text, at)))
}

impl Assignment<'_> {
    fn takes_quoted(&self, value: &[u8]) -> bool {
        if self.refuses(value) {
            return false;
        }
        if self.operator == Operator::Beside {
            return value.len() >= 6
                && !value.contains(&b' ')
                && (is_scrambled(value)
                    || (has_digit(value) && self.is_password())
                    || is_generated(value));
        }
        if self.is_password() {
            return has_digit(value) || !contains(value, "password");
        }
        let is_specific = !self.word().eq_ignore_ascii_case(b"token");
        !value.contains(&b' ')
            && value.len() >= if self.name.is_variable { 6 } else { 8 }
            && (has_digit(value) || (is_specific && !self.is_echoed_in(value)))
    }

    /// Components such as `<ForgotPassword>` hold a caption.
    fn takes_element(&self, value: &[u8]) -> bool {
        let is_word =
            matches!(value, [b'A'..=b'Z', rest @ ..] if rest.iter().all(u8::is_ascii_lowercase));
        let is_caption = (value.contains(&b' ') && !has_digit(value))
            || (is_word && !self.word().eq_ignore_ascii_case(b"password"));
        !is_caption && self.takes_quoted(value)
    }

    fn takes_bare(&self, value: &[u8], after: &[u8]) -> bool {
        let is_setting = self.name.is_variable && self.operator == Operator::Tight;
        // Outside code a dot is as likely to join the words of a passphrase.
        let may_be_code = !is_setting
            || value.iter().any(|b| b"([<{".contains(b))
            || SOURCES.iter().any(|word| contains(value, word));
        if self.refuses(value) || (may_be_code && is_expression(value)) {
            return false;
        }
        match self.operator {
            Operator::Beside => {
                let is_chosen = has_digit(value) && value.iter().any(|b| b"!#$%&*@".contains(b));
                return is_generated(value) || (self.is_password() && is_chosen);
            }
            Operator::Statement => return self.is_password() || value.len() >= 6,
            _ if is_scrambled(value) => return true,
            _ => {}
        }
        let in_list = matches!(after.first(), Some(b',' | b';' | b')'));
        let is_typed = self.operator == Operator::Colon && after.starts_with(b" = ");
        let is_number = in_list && digit_groups(value) == 1 && value[0].is_ascii_digit();
        if is_typed || (is_number && self.operator == Operator::Spaced) {
            return false;
        }
        let in_code = in_list || self.operator == Operator::Spaced;
        if is_setting && !in_list {
            return self.is_password() || value.len() >= 6;
        }
        if value.len() < 6 || !value.is_ascii() && !has_digit(value) {
            return false;
        }
        if !has_digit(value) {
            return !in_code && self.takes_words(value, after);
        }
        if self.is_password() {
            return !(in_code
                && value.iter().all(|&b| is_identifier(b))
                && contains(value, "pass"));
        }
        let is_name = value.iter().all(|&b| is_identifier(b) || b == b'&')
            && digit_groups(value) <= 1
            && (in_code || value.first().is_some_and(u8::is_ascii_uppercase));
        value.len() >= 8 && !is_name
    }

    /// Without a digit, only a setting that fills its line is told from prose or a type.
    fn takes_words(&self, value: &[u8], after: &[u8]) -> bool {
        let before = self.before_name().strip_suffix(BOLD).unwrap_or(self.before_name());
        let indent = run_back(tail(before, LONGEST_GAP), |b| b" \t-".contains(&b));
        let before = &before[..before.len() - indent];
        let begins_line = matches!(before, [] | [.., b'\n'] | [.., b'\\', b'n']);
        let ends_line = after.is_empty() || line_end(after).is_some();
        let is_type = value.first().is_some_and(|b| b.is_ascii_uppercase() || *b == b'&')
            && value[1..].iter().all(u8::is_ascii_alphabetic);
        begins_line
            && ends_line
            && (self.is_password() || self.name.is_variable)
            && !is_type
            && !self.is_echoed_in(value)
    }

    /// A setting that fills its line stands in no brackets, so those at its end are its own.
    fn to_line_end(&self, value: Range<usize>) -> Range<usize> {
        let end =
            value.end + run(head(&self.text[value.end..], LONGEST_GAP), |b| b")]}:".contains(&b));
        let fills_line = matches!(self.before_name(), [] | [.., b'\n'] | [.., b'\\', b'n'])
            && (end == self.text.len() || line_end(&self.text[end..]).is_some());
        if fills_line && self.operator == Operator::Tight { value.start..end } else { value }
    }

    fn refuses(&self, value: &[u8]) -> bool {
        let fits_name = match self.name.sign {
            Sign::Password | Sign::Key => true,
            Sign::AmbiguousPassword | Sign::AmbiguousKey => !is_slug(value),
            Sign::Hint => is_generated(value) || web::is_login(value),
        };
        !fits_name
            || value.len() < 4
            || is_placeholder(value)
            || value.iter().all(u8::is_ascii_punctuation)
    }

    /// People choose passwords, so these need not look random.
    fn is_password(&self) -> bool {
        matches!(self.name.sign, Sign::Password | Sign::AmbiguousPassword)
    }

    fn word(&self) -> &[u8] {
        &self.text[self.name.range.clone()]
    }

    fn before_name(&self) -> &[u8] {
        &self.text[..self.name.range.start]
    }

    /// As in `password=password` or `ACCESS_TOKEN = "access_token"`.
    fn is_echoed_in(&self, value: &[u8]) -> bool {
        let last_word = |word| ends_with(self.word(), word) && ends_with(value, word);
        ["password", "passwd", "secret", "token", "key"].into_iter().any(last_word)
    }
}
