//! Damaged text on narrow pages.

use proptest::prelude::*;
use unicode_width::UnicodeWidthChar;

use super::{Page, is_hazard, shorten};
use crate::model::mutate;

const TEXTS: &[&str] =
    &["  Water the ferns before noon, and then the figs.", "周五周五周五周五周五周五 é🦀\tx\r\ny"];

fn written(width: usize, write: impl FnOnce(&mut Page)) -> String {
    let mut page = Page { width: Some(width), ..Page::plain() };
    write(&mut page);
    page.into_text()
}

fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}

proptest! {
    #![proptest_config(mutate::config())]

    #[test]
    fn wrapping_loses_no_letter_and_passes_no_hazard(
        text in mutate::text(TEXTS),
        width in 20..60usize,
    ) {
        let wrapped = written(width, |page| page.wrapped(&text));
        let quoted = written(width, |page| page.quote("", &text));
        prop_assert!(quoted.lines().all(|line| line.starts_with('|')));
        let columns = |line: &str| line.chars().map(|c| c.width().unwrap_or(8)).sum::<usize>();
        prop_assert!(quoted.lines().all(|line| columns(line) <= width), "{quoted}");
        for page in [wrapped, quoted] {
            prop_assert_eq!(letters(&page), letters(&text));
            prop_assert!(!page.replace(['\n', '\t'], "").contains(is_hazard));
        }
    }

    #[test]
    fn a_row_takes_one_line(text in mutate::text(TEXTS), width in 20..60usize, room in 0..20usize) {
        let row = vec!["s1".to_owned(), text.clone(), shorten(&text, room)];
        prop_assert_eq!(written(width, |page| page.table("", &[row])).lines().count(), 1);
    }
}
