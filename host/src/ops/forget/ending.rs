//! How the owner ends a session that still has the words in memory.

use crate::erase::Running;

const QUIT: &str = "Quit that session: it has the words in memory, and can write them again.";
const WAIT_FOR_SERVER: &str = "Codex's background server has the words in memory, and can write \
    them again. It lets go of a session a minute after its window closes: close that if it is open, \
    then wait, or run `codex app-server daemon stop`.";

/// One step for each way in which these sessions end.
pub(super) fn steps(sessions: &[Running]) -> Vec<&'static str> {
    let any = |outlives: bool| sessions.iter().any(|one| one.outlives_window == outlives);
    [any(false).then_some(QUIT), any(true).then_some(WAIT_FOR_SERVER)]
        .into_iter()
        .flatten()
        .collect()
}
