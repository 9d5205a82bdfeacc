//! Damaged refs and times.

use proptest::prelude::*;

use super::{Ref, Time, mutate};

#[rustfmt::skip]
const TIMES: &[&str] = &[
    "2026-03-01", "2026-03-01T14:05:00.250+02:00", "2026/3/1 9:05", "Sun, 01 Mar 2026 14:05:00 +0000",
    "1 March 2026", "Mar 1, 2026 2:05 PM", "1772323200", "1772323200000", "01/02/2026", "90d",
    "65535 years", "9999-12-30T21:59:59Z",
];

proptest! {
    #![proptest_config(mutate::config())]

    #[test]
    fn a_ref_reads_back_as_printed(list in mutate::text(&["s12", "R7", "s3:40-71, r1 s2"])) {
        for found in Ref::split(&list).filter_map(Ref::parse) {
            prop_assert_eq!(Ref::parse(&found.to_string()), Some(found));
        }
    }

    #[test]
    fn a_time_reads_back_as_printed(text in mutate::text(TIMES)) {
        let lenient = Time::parse_or_ago(&text);
        if let Ok(time) = Time::parse(&text) {
            prop_assert_eq!(Time::parse(&time.to_string()), Ok(time));
            prop_assert_eq!(lenient, Ok(time));
        }
    }
}
