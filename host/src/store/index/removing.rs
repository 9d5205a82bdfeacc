//! Taking rows out of an index, by the quickest of three ways that leave none of their terms.

use crate::model::error::Result;
use crate::os::fail_point;
use crate::store::{Index, Store};

/// Deleting a row in place takes as long as merging this many, so it is for few rows.
const MERGED_FOR_ONE: u64 = 600;
const ALWAYS_IN_PLACE: u64 = 200;
/// From a third of the index on, indexing the rest again is quicker than deleting and merging.
const AFRESH_SHARE: u64 = 3;
/// No text has this term. The index leaves out the bytes that a term shares with the one before.
const CANARY: &str = "§§canary§";
const CANARY_END: &str = "canary§";

impl Store {
    /// Runs `work`, which takes `rows` rows out of the index.
    pub(in crate::store) fn removing(
        &self,
        index: Index,
        rows: usize,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (table, rows) = (index.table(), rows as u64);
        let size = self.count(&format!("SELECT max(id) FROM {table}_docsize"), [])?;
        if rows < ALWAYS_IN_PLACE.max(size / MERGED_FOR_ONE) {
            return work();
        }
        if matches!(index, Index::Sources) && rows >= size / AFRESH_SHARE {
            self.start_afresh(index)?;
            return work();
        }
        let secure = format!("INSERT INTO {table} ({table}, rank) VALUES ('secure-delete', ?1)");
        self.run(&secure, [0])?;
        work()?;
        if !self.merge_markers_away(index)? {
            self.start_afresh(index)?;
        }
        self.run(&secure, [1]).map(drop)
    }

    /// A plain delete adds a marker for each term, and the marker spells it. A merge drops markers
    /// only if FTS5 takes its result for the oldest segment, which even `optimize` does not always
    /// do. So the newest marker is a canary's: a merge that drops it has dropped all the others.
    fn merge_markers_away(&self, index: Index) -> Result<bool> {
        self.insert_terms(index, 0, CANARY)?;
        self.delete_terms(index, 0, CANARY)?;
        self.optimize(index)?;
        fail_point::reach("index-merged");
        let sql = format!("SELECT count(*) FROM {}_data WHERE instr(block, ?1)", index.table());
        Ok(self.count(&sql, [CANARY_END.as_bytes()])? == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Patience;

    /// Each step adds a segment of that many rows, or merges all at a 0. Then 200 rows go.
    /// Returns how many are left in the index.
    fn remove_after(steps: &[u32]) -> u64 {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path(), Patience::NORMAL).unwrap();
        let (mut last, index) = (0, Index::Sources);
        let text = |id: u32| format!("w{id}{} common", if id <= 200 { "zqgone" } else { "zqkept" });
        for &rows in steps {
            let add = || {
                (last + 1..=last + rows).try_for_each(|id| store.add_terms(index, id, &text(id)))
            };
            store.write(|| if rows == 0 { store.optimize(index) } else { add() }).unwrap();
            last += rows;
        }
        let is_on_disk = || {
            assert!(store.clear().unwrap());
            memchr::memmem::find(&std::fs::read(store.path()).unwrap(), b"zqgon").is_some()
        };
        assert!(is_on_disk());
        let remove = || (1..=200).try_for_each(|id| store.remove_terms(index, id, &text(id)));
        store.write(|| store.removing(index, 200, remove)).unwrap();
        assert!(!is_on_disk(), "{steps:?}");
        store.batch("INSERT INTO source_index (source_index) VALUES ('integrity-check')").unwrap();
        store
            .count("SELECT count(*) FROM source_index WHERE source_index MATCH 'common'", [])
            .unwrap()
    }

    #[test]
    fn a_merge_leaves_no_term_of_what_went_and_all_else_indexed() {
        assert_eq!(remove_after(&[3000]), 2800);
        assert_eq!(remove_after(&[1500, 1500, 0, 10]), 2810);
        assert_eq!(remove_after(&[200; 15]), 2800);
    }

    #[test]
    fn the_index_starts_afresh_when_the_merge_keeps_the_markers() {
        // The large segment draws the merged one down to its level, under levels that stay empty.
        assert_eq!(remove_after(&[500, 500, 0, 1, 0, 1, 0, 3000]), 0);
    }
}
