//! Random secrets in random stacks of disguises, among bystanders. See docs/testing.md.

mod containers;
mod forms;
mod planting;
mod reading;
mod report;
mod round;
pub mod secrets;

use rayon::prelude::*;
use strum::VariantArray;

use self::forms::Disguise;
use self::round::{CASES_PER_SECRET, Round};
use self::secrets::{KINDS, Secret};
use crate::support::random::Random;
use crate::support::setting;

/// The most cases, in percent, that may be left and listed: of those with no compression, and of all.
const MOST_LISTED: [usize; 2] = [5, 20];

#[test]
fn no_copy_stays_unlisted_and_nothing_else_is_harmed() {
    let first = setting("EFFACE_SEED", 1);
    let secrets = setting("EFFACE_CASES", 900).div_ceil(CASES_PER_SECRET);
    let rounds = (first..first + secrets).into_par_iter().map(Round::run);
    let (cases, failures): (Vec<_>, Vec<_>) =
        rounds.map(|round| (round.cases, round.failures)).unzip();
    let cases: Vec<_> = cases.into_iter().flatten().collect();
    let failures: Vec<_> = failures.into_iter().flatten().collect();

    let plain = cases.iter().filter(|case| !case.is_compressed);
    let (plain_listed, plain) =
        (plain.clone().filter(|case| case.is_listed).count(), plain.count());
    let (listed, all) = (cases.iter().filter(|case| case.is_listed).count(), cases.len());
    let totals = format!(
        "{all} cases, {listed} left and listed; with no compression {plain}, {plain_listed} left and listed"
    );
    assert!(failures.is_empty(), "\n{}{totals}", report::grouped(&failures));
    assert!(100 * plain_listed <= MOST_LISTED[0] * plain, "too many are listed: {totals}");
    assert!(100 * listed <= MOST_LISTED[1] * all, "too many are listed: {totals}");
    println!("{totals}");
}

/// A disguise that the test itself could not see through would never be planted.
#[test]
fn the_reader_sees_through_each_disguise() {
    let mut random = Random(1);
    let squeezed = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(char::is_whitespace, "");
    for kind in KINDS.repeat(3) {
        let secret = Secret::new(kind, &mut random);
        for &disguise in Disguise::VARIANTS {
            let mut bytes = disguise.apply(secret.text.as_bytes(), &mut random);
            if !matches!(disguise, Disguise::EndCut | Disguise::StartCut) {
                bytes = reading::undo(disguise, &bytes);
                let is_whole = squeezed(&bytes).contains(&squeezed(secret.text.as_bytes()));
                assert!(
                    is_whole && secret.piece_in(&bytes).is_some(),
                    "{disguise:?} of {}",
                    secret.text
                );
            }
            let bytes = disguise.apply(secret.shared.as_bytes(), &mut random);
            assert_eq!(reading::readable(&secret, &[disguise], &bytes), None);
        }
    }
}
