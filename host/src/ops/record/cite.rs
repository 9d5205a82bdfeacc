//! Turning quotes into byte spans of sources, and deciding which words can adopt.

use std::ops::Range;

use super::input::Quote;
use super::loosely;
use crate::model::error::{Error, Result};
use crate::model::*;
use crate::ops::Context;
use crate::store::{NewCitation, Source};
use crate::text::mask;

/// Gathers the citations of one record or amendment.
pub(super) struct Citer<'a> {
    context: &'a Context,
    project: ProjectId,
    pub found: Vec<NewCitation>,
    /// Quotes that are not in the source that was named for them.
    pub missing: Vec<String>,
    /// Adoptions that cannot count.
    pub dropped: Vec<String>,
}

struct Located {
    source: Source,
    span: Span,
    /// It stands in a `>` quote or a code fence.
    quoted: bool,
}

impl<'a> Citer<'a> {
    pub fn new(context: &'a Context, project: ProjectId) -> Self {
        Self { context, project, found: Vec::new(), missing: Vec::new(), dropped: Vec::new() }
    }

    pub fn evidence(&mut self, field: &str, quotes: &[Quote], option: Option<u32>) -> Result<()> {
        let purpose = if option.is_some() { Purpose::Option } else { Purpose::Evidence };
        for (index, quote) in quotes.iter().enumerate() {
            if let Some(at) = self.locate(&format!("{field}[{index}]"), quote, None)? {
                self.cite(&at, purpose, Some(quote.role.unwrap_or(Role::States)), option);
            }
        }
        Ok(())
    }

    pub fn adoptions(&mut self, quotes: &[Quote]) -> Result<()> {
        for (index, quote) in quotes.iter().enumerate() {
            let field = format!("adoption[{index}]");
            let Some(at) = self.locate(&field, quote, Some(Author::Owner))? else { continue };
            let Source { id, kind, author, ref association, .. } = at.source;
            let fault = if Standing::of(author, association.as_deref()) == Standing::Other {
                "its author is not the owner, a maintainer or the assistant"
            } else if kind == SourceKind::PrEvent {
                "an event adopts nothing"
            } else if kind == SourceKind::Action {
                "an action adopts nothing"
            } else if at.source.rolled_back {
                "its turn was rolled back"
            } else if at.quoted {
                "the words stand in a quotation or a code fence"
            } else {
                self.cite(&at, Purpose::Adoption, None, None);
                continue;
            };
            self.dropped.push(format!("the adoption in {id} was dropped: {fault}"));
        }
        Ok(())
    }

    pub fn reason(&mut self, quote: &Quote) -> Result<()> {
        let Some(at) = self.locate("reason", quote, Some(Author::Owner))? else { return Ok(()) };
        if at.source.author != Author::Owner {
            return Err(Error::input(
                format!("reason: {} is not the owner's", at.source.id),
                "Nothing was saved. Quote the owner's own words as the reason.",
            ));
        }
        self.cite(&at, Purpose::Reason, None, None);
        Ok(())
    }

    fn cite(&mut self, at: &Located, purpose: Purpose, role: Option<Role>, option: Option<u32>) {
        self.found.push(NewCitation { source: at.source.id, span: at.span, purpose, role, option });
    }

    /// With no source named, `preferred`'s words outrank a later echo of them by someone else.
    fn locate(
        &mut self,
        field: &str,
        quote: &Quote,
        preferred: Option<Author>,
    ) -> Result<Option<Located>> {
        let words = mask::clean(&quote.quote).text;
        let name = quote.source.as_deref().filter(|name| !name.trim().is_empty());
        let source = match name {
            Some(name) => self.named(name),
            None => self.newest(&words, preferred),
        }
        .map_err(|error| error.at(field))?;
        let text = self.context.store.source_text(source.id)?;
        let blocks = quoted_blocks(&text);
        let is_quoted = |found: &Range<usize>| {
            let next = blocks.get(blocks.partition_point(|block| block.end <= found.start));
            next.is_some_and(|block| block.start < found.end)
        };
        let mut places =
            Vec::from_iter(text.match_indices(&*words).map(|(at, _)| at..at + words.len()));
        if let Some(loose) =
            (places.is_empty() && name.is_none()).then(|| loosely::pattern(&words)).flatten()
        {
            places.extend(loose.find_iter(&text).map(|found| found.range()));
        }
        let Some(found) =
            places.into_iter().filter(|_| says_something(&words)).min_by_key(is_quoted)
        else {
            self.missing.push(format!("the quote of {field} is not in {}", source.id));
            return Ok(None);
        };
        Ok(Some(Located { source, quoted: is_quoted(&found), span: found.into() }))
    }

    fn named(&self, name: &str) -> Result<Source> {
        let (store, scope) = (&self.context.store, self.context.scope()?);
        let id = source_ref(name)?;
        match store.source(scope, id)? {
            Some(source) if source.project_id == self.project => Ok(source),
            Some(source) => Err(Error::input(
                format!("{id} belongs to another project, and citations stay within one"),
                format!("Nothing was saved. Pass --project {}.", source.project),
            )),
            None => Err(Error::input(
                match store.forgotten(scope, Ref::Source(id))? {
                    Some(_) => format!("{id} was forgotten"),
                    None => format!("there is no source {id}"),
                },
                "Nothing was saved. Check the ref, or leave `source` out to have the quote looked up.",
            )),
        }
    }

    fn newest(&self, words: &str, preferred: Option<Author>) -> Result<Source> {
        let store = &self.context.store;
        let (mut found, mut nearest) = (None, None);
        if says_something(words) {
            let exact = store.newest_with(self.project, words, preferred)?;
            let loose = || loosely::newest(store, self.project, words, preferred).transpose();
            let id = exact.map(Ok).or_else(loose).transpose()?;
            found = id.map(|id| store.source(Scope::All, id)).transpose()?.flatten();
            nearest = found
                .is_none()
                .then(|| loosely::nearest(store, self.project, words))
                .transpose()?
                .flatten();
        }
        found.ok_or_else(|| {
            let hint = match nearest {
                Some(row) => format!("Nothing was saved. Try again with words from this stored text:\n{row}"),
                None => "Nothing was saved. Copy the words exactly, perhaps fewer of them, and try again.".to_owned(),
            };
            Error::input("the quote is in none of this project's messages", hint)
        })
    }
}

pub(super) fn source_ref(name: &str) -> Result<SourceId> {
    match Ref::parse(name) {
        Some(Ref::Source(id)) => Ok(id),
        _ => Err(Error::input(
            "`source` is not a source's ref",
            "Nothing was saved. A ref looks like s12.",
        )),
    }
}

/// A mask or a cut marker by itself is no quote.
pub fn says_something(words: &str) -> bool {
    let marked: usize = mask::markers(words).map(|marker| marker.len()).sum();
    words.split_whitespace().map(str::len).sum::<usize>() > marked
}

/// The lines that are Markdown quotations or fenced code.
fn quoted_blocks(text: &str) -> Vec<Range<usize>> {
    let (mut blocks, mut at) = (Vec::new(), 0);
    let mut fence: Option<&str> = None;
    for line in text.split_inclusive('\n') {
        let bare = line.trim();
        let marks =
            ['`', '~'].map(|mark| &bare[..bare.len() - bare.trim_start_matches(mark).len()]);
        let marks = marks.into_iter().find(|marks| marks.len() >= 3);
        if fence.is_some() || marks.is_some() || bare.starts_with('>') {
            blocks.push(at..at + line.len());
        }
        fence = match (fence, marks) {
            (Some(open), Some(marks)) if marks.starts_with(open) && marks == bare => None,
            (None, Some(marks)) if !bare[marks.len()..].contains(marks) => Some(marks),
            (open, _) => open,
        };
        at += line.len();
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotations_and_fences_are_told_from_own_words() {
        let text = "own\n > said\n````sh\n```\ncode\n````\nmine\n```one line```\nmine\n~~~\nopen";
        let quoted: String = quoted_blocks(text).into_iter().map(|block| &text[block]).collect();
        assert_eq!(quoted, " > said\n````sh\n```\ncode\n````\n```one line```\n~~~\nopen");
    }
}
