//! What `doctor` finds.

use super::{Json, World};

/// The cause and the next step of the one check that must have failed.
#[track_caller]
pub fn fault(world: &World, name: &str) -> String {
    let report = world.json(&["doctor"]);
    let check = report["checks"].row("name", name);
    assert!(report["ok"] == false && check["ok"] == false, "{report}");
    format!("{} {}", check["detail"].text(), check["next"].text())
}

#[track_caller]
pub fn assert_healthy(world: &World) {
    let report = world.json(&["doctor"]);
    assert_eq!(report["ok"], true, "{report}");
}
