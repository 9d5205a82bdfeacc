//! A change to a global memory, which reaches every project. So the owner confirms it in a form.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use super::erasing::{Answer, Pass};
use super::tool::Crossing;
use crate::model::error::{Code, Error, Result};
use crate::ops::forget::confirm::Refusal;
use crate::render::dialog::form::Form;

const YES: &str = "yes";

/// The first pass stops at the question. The second counts only if it would ask the same.
pub fn pass(crossing: Crossing, answer: Answer) -> Result<Pass> {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    let form = Form::of_global_change(YES, &crossing.change);
    let digest = KEY.hash_one((&form.message, crossing.version));
    let refusal = match answer {
        Answer::NotAskedYet => return Ok(Pass::Ask { form, digest }),
        Answer::Typed { digest: asked, .. } if asked != digest => Refusal::Changed,
        Answer::Typed { text, .. } if text.trim().eq_ignore_ascii_case(YES) => {
            return (crossing.carry_out)().map(Pass::Ended);
        }
        Answer::Typed { .. } => Refusal::Declined,
        Answer::Refused(refusal) => refusal,
    };
    let hint = format!(
        "Tell the owner, and do not call again unless they ask. The owner can also do this in a \
         terminal of their own, with `efface {} --global`.",
        crossing.command
    );
    Err(Error::new(Code::NotConfirmed, format!("nothing was changed: {}", refusal.cause()), hint))
}
