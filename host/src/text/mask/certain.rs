//! What the guard stops: known secrets, and the shapes that tell a credential by its own form.
//!
//! Masking too much in the store costs a word. Here it would stop a prompt or hide code from the model.

use super::bytes::contains;
use super::looks::{is_ordinary, looks_live};
use super::marker::{MASK_OPENING, markers};
use super::shapes::{Form, SHAPES, Shape};
use super::{Secret, known, replace, scan};

/// Beside the prefixed shapes and the webhooks.
#[rustfmt::skip]
const CONFIDENT: &[&str] = &[
    "terraform-token", "airtable-token", "mailchimp-key", "telegram-token", "entra-secret", "jwt",
    "private-key", "aws-secret-key", "url-password", "bearer-token",
];

/// The text with its secrets masked, and the name of each one's kind. `None` if it has none.
pub fn without_certain(text: &str) -> Option<(String, Vec<&'static str>)> {
    let found = scan::coloured(text.as_bytes(), |text| {
        let mut found = scan::shapes(text, is_confident);
        found.retain(|secret| !is_sample(secret, text));
        found.extend(known::find(text));
        found
    });
    let kinds = found.iter().map(|secret| secret.shape).collect();
    (!found.is_empty()).then(|| (replace(text, &found), kinds))
}

/// The masks in a text that efface could have written.
pub fn own_masks(text: &str) -> impl Iterator<Item = &str> {
    let names = || SHAPES.iter().map(|shape| shape.name).chain([known::KEPT_OUT, known::WATCHED]);
    markers(text).map(|marker| &text[marker]).filter(move |mask| {
        let name = mask.strip_prefix(MASK_OPENING).and_then(|rest| rest.strip_suffix(']'));
        names().any(|own| Some(own) == name)
    })
}

fn is_confident(shape: &Shape) -> bool {
    matches!(shape.form, Form::Prefixed(_) | Form::Webhook(_)) || CONFIDENT.contains(&shape.name)
}

fn is_sample(Secret { shape, range }: &Secret, text: &[u8]) -> bool {
    let value = String::from_utf8_lossy(&text[range.clone()]);
    match *shape {
        "url-password" => is_ordinary(&value),
        "bearer-token" => !looks_live(&value),
        "jwt" => value.contains(SAMPLE_CLAIMS),
        _ => contains(value.as_bytes(), "example"),
    }
}

/// How the payload of every tutorial's token begins: `{"sub":"1234567890"`.
const SAMPLE_CLAIMS: &str = ".eyJzdWIiOiIxMjM0NTY3ODkwI";

#[test]
fn each_confident_name_is_a_shape() {
    assert!(CONFIDENT.iter().all(|name| SHAPES.iter().any(|shape| shape.name == *name)));
}
