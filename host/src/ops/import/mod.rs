//! Importing transcripts, source lines and exports, from files, folders or the agents' own folders.

mod ahead;
mod forecast;
mod imported;
mod importer;
mod inputs;
mod placing;
mod rollbacks;
mod spans;

use std::collections::HashSet;

use self::ahead::{Ahead, Opened};
pub use self::imported::{Damage, Imported};
pub(super) use self::importer::Importer;
pub use self::inputs::Request;
use self::inputs::{Input, inputs};
use super::Context;
use super::capture::notes::{Note, Trouble};
use crate::ingest::containers::file_of;
pub use crate::ingest::transcript::stem;
use crate::ingest::transcript::{Format, Reading};
use crate::model::error::{Code, Error, Result};
use crate::model::{Scope, project_name};
use crate::os::{fail_point, folders};
use crate::store::Index;

/// An import of this many sources, and a tenth of the store, ends by merging the index.
const BULK: u64 = 2000;

pub fn import(context: &Context, request: &Request<'_>) -> Result<Imported> {
    if !request.dry_run {
        super::private::guard(context)?;
    }
    let mut importer = Importer::in_bulk(context, request.since, request.dry_run)?;
    let (inputs, bytes) = inputs(request, &mut importer.done.warnings)?;
    let (bar, several) = ((request.progress)(bytes), inputs.len() > 1);
    importer.placing.repositories.extend(inputs.iter().filter_map(Input::recorded_repository));
    let home = context.store.home();
    let notes = Trouble::ALL.map(|trouble| (trouble, Note::all(home, trouble)));
    let mut ahead = Ahead::start(inputs, &context.project.identity, &bar)?;
    let (mut opened, mut recognised) = (HashSet::new(), false);
    while let Some(file) = ahead.next_file()? {
        let file = match file {
            Ok(file) => file,
            Err(error) => {
                importer.done.warnings.push(error.message);
                continue;
            }
        };
        // A database is one file, however many sessions it has.
        let holder = file_of(&file.path);
        importer.done.files += u64::from(holder == file.path || opened.insert(holder.to_owned()));
        match importer.read(&mut ahead, &file.path, file.transcripts_only) {
            Ok(understood) => match importer.not_unpacked.take() {
                None => importer.done.remark(context, &file, ahead.format(), understood),
                Some(error) if !several && ahead.format().is_none() => return Err(error),
                Some(error) => {
                    importer.done.warnings.push(format!("{}. {}", error.message, error.hint))
                }
            },
            // A refused export fails the command only if nothing else can have been stored.
            Err(error) if several && matches!(error.code, Code::BadInput | Code::TooLarge) => {
                importer.done.damaged += 1;
                importer.done.warnings.push(format!("{}. {}", error.message, error.hint));
            }
            Err(error) => return Err(error),
        }
        recognised |= ahead.format().is_some();
        opened.insert(file.path);
    }
    let done = importer.finish()?;
    bar.finish_and_clear();
    if !request.dry_run && request.since.is_none() {
        for (trouble, notes) in notes {
            for note in notes {
                let is_gone = request.agents && folders::is_missing(file_of(&note.transcript));
                if is_gone || opened.contains(&note.transcript) {
                    note.remove(home, trouble);
                }
            }
        }
    }
    if !recognised && let Some(Damage { file, line, why }) = done.damaged_lines.first() {
        return Err(Error::input(
            format!("{file} is neither a transcript nor source lines: line {line}: {why}"),
            "Source lines are one JSON object a line, each with an \"id\" and a \"text\".",
        ));
    }
    if request.dry_run {
        return Ok(done);
    }
    fail_point::reach("import-stored");
    context.store.catch_up()?;
    if done.counts.added >= BULK.max(context.store.count_sources(Scope::All)? / 10) {
        context.store.write(|| context.store.optimize(Index::Sources))?;
    }
    Ok(done)
}

impl Imported {
    /// Notes what is worth saying of a file that was read to its end.
    fn remark(
        &mut self,
        context: &Context,
        file: &Opened,
        format: Option<Format>,
        understood: bool,
    ) {
        let path = file.path.display();
        let is_empty =
            || file.path.is_absolute() && folders::size_of(&file.path).is_ok_and(|size| size == 0);
        match format {
            None if file.transcripts_only || is_empty() => {}
            None => {
                self.warnings.push(format!("{path} holds neither a transcript nor source lines"))
            }
            Some(Format::Export) => {}
            Some(_) if !understood => {
                self.warnings.push(format!("{path} gave no message; its format may have changed"))
            }
            Some(Format::SourceLines) => {
                self.project = Some(project_name(&context.project.identity).to_owned())
            }
            Some(Format::Agent(_)) => {}
        }
    }
}
