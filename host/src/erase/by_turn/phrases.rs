//! Blanking a prompt that opens or closes a private window. Its phrases stay, or a later import would
//! put the window's edges elsewhere.

use super::cuts::{self, Piece};
use crate::agents::Agent;
use crate::erase::edit::json::Draft;
use crate::erase::edit::source::Text;
use crate::model::Author;
use crate::text::directive::Phrases;
use crate::text::filler::filler;

/// Leaves nothing of a block but its phrases. False if it has none.
pub fn keep_only(draft: &mut Draft, agent: &'static dyn Agent, text: &Text) -> bool {
    let typed = agent.spoken(Author::Owner, std::slice::from_ref(&text.words));
    let Some(phrases) = typed.as_deref().and_then(Phrases::of) else { return false };
    let switches: Vec<&str> = phrases.switches().collect();
    !switches.is_empty() && draft.rewrite(text, &switches.join("\\n"))
}

/// The private words of a prompt that has public ones too. `None` if without them it would read
/// differently, and so must go whole.
pub fn private_part(prompt: &str, depth: u32) -> Option<Vec<Piece>> {
    let phrases = Phrases::of(prompt)?;
    let before = phrases.pass(depth);
    if before.public.is_empty() || phrases.text() != prompt {
        return None;
    }
    let (mut hidden, mut blanked) = (phrases.hidden(depth), prompt.as_bytes().to_vec());
    for range in &mut hidden {
        // The next phrase must still begin a sentence.
        let words = prompt[range.clone()].trim_end().trim_end_matches(['.', '!', '?', '。', '！']);
        range.end = range.start + words.len();
    }
    let pieces = cuts::at(prompt, hidden);
    for (_, range) in pieces.iter().flat_map(|piece| piece.places(&[prompt])) {
        blanked[range.clone()].copy_from_slice(&filler(range.len()));
    }
    let after = Phrases::of(str::from_utf8(&blanked).ok()?)?.pass(depth);
    ((after.depth, after.public) == (before.depth, before.public)).then_some(pieces)
}
