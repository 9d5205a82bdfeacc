//! The guard, through the hooks that it registers.

mod keep_out;
mod prompts;
mod switching;
mod tools;
mod watching;

use crate::support::records::with;
use crate::support::{Value, World, json};

const PASSWORD: &str = "heron-Walks#4471";

fn key() -> String {
    ["gh", "p_", "q8Zt4LmW0xVb7RkP2nYcHs6dJ1uE9oAg5TfN"].concat()
}

/// With the guard on, and `.env` watched.
fn guarded() -> World {
    let world = World::new();
    world.write("orchard/.env", format!("PORT=5432\nDB_PASSWORD={PASSWORD}\nHOST=db.internal\n"));
    world.json(&["guard", "on"]);
    world.json(&["guard", "watch", ".env"]);
    world
}

/// The hook's reply, or null. It never repeats a secret.
#[track_caller]
fn reply(world: &World, flags: &[&str], event: &str, fields: Value) -> Value {
    let common = json!({"hook_event_name": event, "session_id": "one", "cwd": world.project()});
    let call = world.call(&[&["hook"], flags].concat()).stdin(with(common, fields).to_string());
    let output = call.run().exits(0).never_says(PASSWORD).never_says(&key());
    if output.stdout.is_empty() { Value::Null } else { output.json() }
}

#[track_caller]
fn submit(world: &World, prompt: &str) -> Value {
    reply(world, &[], "UserPromptSubmit", json!({"prompt": prompt}))
}

#[track_caller]
fn tool_event(world: &World, agent: &str, event: &str, fields: Value) -> Value {
    reply(world, &["--agent", agent, "--guard"], event, fields)
}
