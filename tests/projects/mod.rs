//! Which project a folder is, with real git, and what crosses from one project or machine to another.

mod excluding;
mod following;
mod forgotten_in;
mod global;
mod harvesting;
mod merging;
mod worktrees;

use crate::support::{Json, World};

const SHOP: &str = "https://github.com/acme/shop.git";
const PINNED: &str = "Invoices go out on Mondays";

/// The repository `shop`, with a pinned memory.
fn shop(origin: &str) -> World {
    let world = World::new();
    world.repository("shop", origin);
    world.json_in("shop", &["remember", PINNED, "--pin", "--key", "invoices"]);
    world
}

fn remembers(world: &World, folder: &str) -> bool {
    world.start_in(folder).contains(PINNED)
}

fn project_count(world: &World) -> usize {
    world.json(&["list", "--projects"])["projects"].items().len()
}
