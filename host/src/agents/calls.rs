//! Tool calls and their outcomes, as a dialect finds them.

use std::borrow::Cow;

use crate::model::{Origin, Time};
use crate::text::json::{Object, Value};

pub enum ToolEvent<'a> {
    Call(Call<'a>),
    /// The end of the call with this id, or else of the latest. A failure comes with its output.
    Outcome {
        id: Option<Cow<'a, str>>,
        failure: Option<String>,
    },
}

pub struct Call<'a> {
    /// By which its outcome and its copies name it.
    pub id: Cow<'a, str>,
    pub origin: Origin,
    pub session: String,
    pub parent: Option<String>,
    pub at: Option<Time>,
    pub tool: Cow<'a, str>,
    /// An object, or a string with JSON or a script.
    pub input: Option<Value<'a>>,
    /// Another thread made it, and has the action.
    pub is_copy: bool,
}

impl<'a> Call<'a> {
    /// `line` tells the line from all others and is the same in a fork, since a call's id need not
    /// be unique.
    pub fn new(session: &str, line: &str, id: Cow<'a, str>, tool: Cow<'a, str>) -> Self {
        let origin = Origin::of(&["action", line, &id]);
        Self {
            id,
            origin,
            session: session.to_owned(),
            parent: None,
            at: None,
            tool,
            input: None,
            is_copy: false,
        }
    }
}

/// The objects in a list.
pub fn objects(list: Option<Value<'_>>) -> impl Iterator<Item = Object<'_>> {
    list.and_then(Value::array).into_iter().flatten().filter_map(Value::object)
}

/// All the strings in a value, each on a line.
pub fn output(value: Option<Value<'_>>) -> String {
    let (mut text, mut pending) = (String::new(), Vec::from_iter(value.map(|value| (value, 0))));
    while let Some((value, depth)) = pending.pop() {
        match value.string() {
            Some(string) => text.extend([&*string, "\n"]),
            None if depth < 8 => {
                pending.extend(value.members().into_iter().rev().map(|(_, it)| (it, depth + 1)))
            }
            None => {}
        }
    }
    text
}

/// Whether this member is an exit code other than 0.
pub fn exits_badly(object: &Object, name: &str) -> bool {
    object.get(name).is_some_and(|code| code.raw().parse::<i64>().is_ok_and(|code| code != 0))
}
