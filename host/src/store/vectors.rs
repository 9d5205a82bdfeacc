//! The signs of the sources' vectors. They are copies of the text, and go with it in its transaction.

use std::collections::BTreeMap;

use super::Store;
use crate::model::error::Result;
use crate::model::{IdSet, Scope, Signs, SourceId};

/// One row for each source would make a search three times as slow.
const SOURCES_IN_BLOCK: u32 = 128;
const ENTRY_BYTES: usize = 4 + size_of::<Signs>();

/// A source's passages, as they were read at this edition.
pub struct Embedded {
    pub id: SourceId,
    pub edition: u32,
    pub signs: Vec<Signs>,
}

fn entries(block: &[u8]) -> impl Iterator<Item = (SourceId, &Signs)> {
    block.as_chunks::<ENTRY_BYTES>().0.iter().filter_map(|entry| {
        Some((SourceId(u32::from_le_bytes(*entry.first_chunk()?)), entry.last_chunk()?))
    })
}

impl Store {
    pub fn has_vectors(&self) -> Result<bool> {
        Ok(self.count("SELECT EXISTS (SELECT 1 FROM vectors)", [])? > 0)
    }

    /// A source's passages follow one another, in their order.
    pub fn each_vector(&self, mut visit: impl FnMut(SourceId, &Signs)) -> Result<()> {
        self.each("SELECT entries FROM vectors", [], |row| {
            entries(row.get_ref(0)?.as_blob()?).for_each(|(id, signs)| visit(id, signs));
            Ok(Ok(()))
        })
    }

    pub fn embedded(&self) -> Result<IdSet> {
        let mut ids = IdSet::default();
        self.each_vector(|id, _| ids.insert(id))?;
        Ok(ids)
    }

    /// The sources that still need vectors, newest first.
    pub fn unembedded(&self, scope: Scope) -> Result<Vec<SourceId>> {
        let (done, mut missing) = (self.embedded()?, Vec::new());
        let sql = "SELECT id, coalesce(at, 0) FROM sources INDEXED BY sources_by_project
                       WHERE (?1 IS NULL OR project = ?1)
                         AND id NOT IN (SELECT id FROM sources INDEXED BY actions WHERE kind = 'action')";
        self.each(sql, [scope], |row| {
            let (id, at) = <(SourceId, i64)>::try_from(row)?;
            missing.extend((!done.contains(id)).then_some((at, id)));
            Ok(Ok(()))
        })?;
        missing.sort_unstable_by(|a, b| b.cmp(a));
        Ok(missing.into_iter().map(|(_, id)| id).collect())
    }

    /// Leaves out a source that was erased or cut since it was read. Returns how many it took.
    pub fn add_vectors(&self, sources: &[Embedded]) -> Result<u64> {
        let mut added = 0;
        for Embedded { id, edition, signs } in sources {
            let (number, mut block) = self.block_of(*id)?;
            let now = self.value::<u32>("SELECT edition FROM sources WHERE id = ?1", [id])?;
            if now == Some(*edition) && entries(&block).all(|(other, _)| other != *id) {
                block.extend(
                    signs.iter().flat_map(|signs| id.0.to_le_bytes().into_iter().chain(*signs)),
                );
                self.put_block(number, &block)?;
                added += 1;
            }
        }
        Ok(added)
    }

    pub(super) fn drop_vectors(&self, ids: impl Iterator<Item = SourceId>) -> Result<()> {
        let mut by_block: BTreeMap<u32, Vec<SourceId>> = BTreeMap::new();
        ids.for_each(|id| by_block.entry(id.0 / SOURCES_IN_BLOCK).or_default().push(id));
        for ids in by_block.values() {
            let ((number, block), mut kept) = (self.block_of(ids[0])?, Vec::new());
            for (id, signs) in entries(&block).filter(|(id, _)| !ids.contains(id)) {
                kept.extend(id.0.to_le_bytes().iter().chain(signs));
            }
            if kept.len() < block.len() {
                self.put_block(number, &kept)?;
            }
        }
        Ok(())
    }

    pub fn drop_all_vectors(&self) -> Result<()> {
        match self.run("DELETE FROM vectors", [])? {
            0 => Ok(()),
            _ => self.mark_clearing_unfinished(),
        }
    }

    fn block_of(&self, id: SourceId) -> Result<(u32, Vec<u8>)> {
        let number = id.0 / SOURCES_IN_BLOCK;
        let block = self.value("SELECT entries FROM vectors WHERE block = ?1", [number])?;
        Ok((number, block.unwrap_or_default()))
    }

    fn put_block(&self, number: u32, block: &[u8]) -> Result<()> {
        self.run("DELETE FROM vectors WHERE block = ?1", [number])?;
        if !block.is_empty() {
            self.run("INSERT INTO vectors (block, entries) VALUES (?1, ?2)", (number, block))?;
        }
        Ok(())
    }
}
