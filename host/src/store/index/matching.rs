//! Asking the full-text indexes: for a directive, for repeats, and for terms that should be gone.

use std::collections::HashMap;

use crate::model::error::Result;
use crate::model::{RecordId, Scope, SourceId};
use crate::store::{Index, Store};
use crate::text::terms::{self, Probes, Query};

/// How far apart the words of one tile may stand, given that an identifier is several terms.
const NEAR_TERMS: u32 = 24;
const NEAR_PHRASES: usize = 3;

impl Store {
    /// The best matches first, with the global ones. Retired records are in no search.
    pub fn match_records(
        &self,
        query: &Query,
        scope: Scope,
        any_state: bool,
        limit: u32,
    ) -> Result<Vec<RecordId>> {
        let Some(query) = any_of(query.phrases()) else { return Ok(Vec::new()) };
        self.values(
            "SELECT r.id FROM record_index JOIN records r ON r.id = record_index.rowid
             WHERE record_index MATCH ?1 AND (?2 IS NULL OR r.project IN (?2, ?5))
               AND NOT r.retired AND (?3 OR r.state = 'active')
             ORDER BY bm25(record_index), r.id DESC LIMIT ?4",
            (query, scope, any_state, limit, self.global_project()?),
        )
    }

    /// The best matches by the index's own BM25, which is slower than a search but passes over no old
    /// row. The note of a retired memory is none.
    pub fn match_sources(&self, query: &Query, scope: Scope, limit: u32) -> Result<Vec<SourceId>> {
        let Some(query) = any_of(query.phrases()) else { return Ok(Vec::new()) };
        self.values(
            "SELECT rowid FROM source_index WHERE source_index MATCH ?1
               AND (?2 IS NULL OR +rowid IN (SELECT id FROM sources WHERE project = ?2))
               AND +rowid NOT IN (SELECT note FROM records WHERE note IS NOT NULL AND retired)
             ORDER BY bm25(source_index), rowid DESC LIMIT ?3",
            (query, scope, limit),
        )
    }

    /// How many rows the index finds by this phrase though their text, if any, no longer has it.
    pub fn stale_matches(&self, index: Index, phrase: &str) -> Result<u64> {
        let Some(query) = any_of(&[phrase.to_owned()]) else { return Ok(0) };
        // Only the same stemmer can say whether a text would match, so it is indexed again in memory.
        self.batch("CREATE VIRTUAL TABLE IF NOT EXISTS temp.trial USING fts5 (terms, tokenize = 'porter ascii')")?;
        let mut stale = 0;
        for id in self
            .values(&format!("SELECT rowid FROM {0} WHERE {0} MATCH ?1", index.table()), [&query])?
        {
            let text = match index {
                Index::Sources => self.source_text(SourceId(id))?,
                Index::Records => self.record_words(RecordId(id))?,
            };
            self.run(
                "REPLACE INTO trial (rowid, terms) VALUES (1, ?1)",
                [terms::index_terms(&text)],
            )?;
            stale += 1 - self.count("SELECT count(*) FROM trial WHERE trial MATCH ?1", [&query])?;
        }
        Ok(stale)
    }

    /// The ids of the rows that one of the probes hits, apart from those that `skip` names.
    pub fn probe(
        &self,
        index: Index,
        probes: &Probes,
        skip: impl Fn(u32) -> bool,
    ) -> Result<Vec<u32>> {
        let sql = format!("SELECT rowid FROM {0} WHERE {0} MATCH ?1", index.table());
        let first_few = format!("{sql} LIMIT 4");
        let mut found = std::collections::BTreeSet::new();
        let mut reach = HashMap::new();
        for probe in probes {
            let rarest = self.rarest(index, &probe.first, &mut reach)?;
            let Some(mut first) = any_of(&rarest) else { continue };
            if probe.first.len() > 1 {
                first = format!("NEAR({}, {NEAR_TERMS})", first.replace("\" OR \"", "\" \""));
            }
            if probe.then.is_empty() {
                found
                    .extend(self.values::<u32>(&sql, [first])?.into_iter().filter(|id| !skip(*id)));
                continue;
            }
            let few: Vec<u32> = self.values(&first_few, [&first])?;
            if few.len() == 4 || few.iter().any(|id| !skip(*id) && !found.contains(id)) {
                let rows: Vec<u32> = self.values(&sql, [any_of(&probe.then).unwrap_or(first)])?;
                found.extend(rows.into_iter().filter(|id| !skip(*id)));
            }
        }
        Ok(found.into_iter().collect())
    }

    /// A look-up costs as much as its rarest phrase has rows. That is told from how far back the
    /// newest few go, and kept in `reach`.
    fn rarest<'a>(
        &self,
        index: Index,
        phrases: &'a [String],
        reach: &mut HashMap<&'a str, u32>,
    ) -> Result<Vec<String>> {
        if phrases.len() <= NEAR_PHRASES {
            return Ok(phrases.to_vec());
        }
        let sql = format!(
            "SELECT rowid FROM {0} WHERE {0} MATCH ?1 ORDER BY rowid DESC LIMIT 1 OFFSET 8",
            index.table()
        );
        for phrase in phrases {
            if !reach.contains_key(&**phrase) {
                reach.insert(
                    phrase,
                    self.value(&sql, [any_of(std::slice::from_ref(phrase))])?.unwrap_or(0),
                );
            }
        }
        let mut rarest = phrases.to_vec();
        rarest.sort_by_key(|phrase| reach.get(&**phrase));
        rarest.truncate(NEAR_PHRASES);
        Ok(rarest)
    }
}

/// The phrases hold no quotation mark, so quoting them is enough to keep them from being syntax.
fn any_of(phrases: &[String]) -> Option<String> {
    let quoted: Vec<String> =
        phrases.iter().filter(|p| !p.is_empty()).map(|p| format!("\"{p}\"")).collect();
    (!quoted.is_empty()).then(|| quoted.join(" OR "))
}
