//! What the store that wrote an export has forgotten.

use std::collections::HashSet;
use std::path::Path;

use super::lines::Rows;
use crate::ingest::transcript::Reader;
use crate::model::Origin;
use crate::model::error::{Error, Result};
use crate::os::folders;
use crate::store::transfer::Row;

#[derive(Default)]
pub struct ForgottenThere {
    /// The tombstones of what it does not hold.
    pub erased: HashSet<Origin>,
    /// The rows that it holds despite a tombstone, since words were only cut from them.
    pub cut: Vec<Row>,
    /// The names of its one project, if it was narrowed. It cannot tell what was only cut in another.
    pub only: Option<Vec<String>>,
}

impl ForgottenThere {
    /// Reads all of the export, so that one which is cut off selects nothing.
    pub fn read(path: &Path) -> Result<Self> {
        let input: Box<dyn std::io::Read> = match path == Path::new("-") {
            true => Box::new(std::io::stdin()),
            false => Box::new(folders::open_named(path)?),
        };
        let mut lines =
            Reader::new(input, "", "").map_err(|cause| Error::io("read", path, &cause))?;
        let mut read = || {
            let mut rows = Rows::open(path, &mut lines)?;
            let (mut there, mut held) =
                (Self { only: rows.is_narrowed.then(Vec::new), ..Self::default() }, Vec::new());
            while let Some(entry) = rows.next()? {
                let row = entry.row;
                match row.table.noun {
                    "tombstone" => _ = there.erased.insert(row.origin()),
                    "project" | "project_name" => {
                        there
                            .only
                            .iter_mut()
                            .for_each(|names| names.extend(row.text("identity").map(String::from)));
                    }
                    "source" | "record" => {
                        let keys = [row.origin()].into_iter().chain(row.hash("alias"));
                        let before = held.len();
                        held.extend(keys.filter(|key| there.erased.contains(key)));
                        there.cut.extend((held.len() > before).then_some(row));
                    }
                    _ => {}
                }
            }
            held.iter().for_each(|key| _ = there.erased.remove(key));
            Ok(there)
        };
        let hint =
            "Nothing was forgotten. Give a whole file that `efface export` wrote.".to_owned();
        read().map_err(|error: Error| Error { hint, ..error.at(path.display()) })
    }
}
