//! The hook's notes beside the store, which hold the paths of transcripts and of projects.

use std::path::Path;

use super::preview::Place;
use crate::erase::FolderTest;
use crate::ops::capture::notes::{Note, Trouble};
use crate::ops::texts::Sought;

/// What a preview calls one.
pub(super) const NAME: &str = "the hook's note of a transcript that it could not read";

fn all(home: &Path) -> impl Iterator<Item = (Trouble, Note)> {
    let of = move |trouble| Note::all(home, trouble).into_iter().map(move |note| (trouble, note));
    Trouble::ALL.into_iter().flat_map(of)
}

/// Those with the words in a path.
pub(super) fn holding(home: &Path, sought: &Sought) -> Vec<(Trouble, Note)> {
    let holds = |(_, note): &(Trouble, Note)| {
        let mut paths = note.folder.iter().chain([&note.transcript]);
        paths.any(|path| !sought.spans(&path.to_string_lossy()).is_empty())
    };
    all(home).filter(holds).collect()
}

/// Removes the notes that the owner was shown, and gives those that hold the words even so.
pub(super) fn remove_shown(home: &Path, sought: &Sought, shown: &[(Trouble, Note)]) -> Vec<Place> {
    for (trouble, note) in holding(home, sought) {
        // The hook may have written the same note anew.
        if shown.iter().any(|then| then.0 == trouble && then.1.transcript == note.transcript) {
            note.remove(home, trouble);
        }
    }
    let why = "it is new since the preview, or could not be removed; run this again";
    holding(home, sought).iter().map(|_| Place::new(NAME, why)).collect()
}

/// Removes the notes of a project that was forgotten.
pub(super) fn remove_owned(home: &Path, owns: &FolderTest) {
    for (trouble, note) in all(home) {
        if note.folder.as_ref().is_some_and(|folder| owns(&folder.to_string_lossy())) {
            note.remove(home, trouble);
        }
    }
}
