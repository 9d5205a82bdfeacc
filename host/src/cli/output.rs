//! Printing a result or a failure, in words or as one JSON document.

use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::model::error::{Error, Result};
use crate::render::Show;
use crate::text::page::{Page, is_hazard, say};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Returns the exit code.
    pub fn print(self, result: &impl Show) -> Result<u8> {
        for warning in result.warnings() {
            warn(&format!("warning: {warning}"));
        }
        let text = if self.json {
            json(result)?
        } else {
            let mut page = Page::for_output(io::stdout());
            result.show(&mut page);
            if let Some(next) = result.next(page.is_terminal()) {
                page.gap();
                say!(page, "Next: {next}");
            }
            page.into_text()
        };
        // Other failures change nothing, and this one must not pass for them.
        let hint = "The command was carried out, and only its report is lost.";
        write(&text).map_err(|error| Error { hint: hint.to_owned(), ..error })?;
        Ok(result.exit())
    }

    pub fn fail(self, error: &Error) -> u8 {
        self.explain(error);
        if self.json {
            // With stdout gone, the exit code is all that can still be said.
            let _ = json(&serde_json::json!({ "error": error })).and_then(|text| write(&text));
        }
        error.code.exit()
    }

    pub fn explain(self, error: &Error) {
        if !self.json {
            warn(&format!("error: {}", error.message));
            // A hint's further lines are stored text, which a forget finds only if it is not wrapped.
            let (hint, rows) = error.hint.split_once('\n').unwrap_or((&error.hint, ""));
            warn(hint);
            let mut page = Page::plain();
            rows.lines().for_each(|row| page.line(row));
            let _ = io::stderr().write_all(page.into_text().as_bytes());
        }
    }
}

/// A bar on stderr, drawn only on a terminal. `counts` is a template for how far it is.
pub fn progress(counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {counts}, {{eta}} left"));
    ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

pub fn warn(text: &str) {
    let mut page = Page::for_output(io::stderr());
    say!(page, "{text}");
    let _ = io::stderr().write_all(page.into_text().as_bytes());
}

/// A reader that has gone away, as `head` does, is no failure.
pub fn write(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write to", Path::new("standard output"), &cause))
        }
        _ => Ok(()),
    }
}

/// JSON leaves some characters raw that a terminal acts on, so those are escaped as well.
pub fn json(value: &impl Serialize) -> Result<String> {
    let text = serde_json::to_string(value).map_err(Error::internal)?;
    let mut safe = String::with_capacity(text.len() + 1);
    for c in text.chars() {
        if is_hazard(c) { safe.push_str(&format!("\\u{:04x}", u32::from(c))) } else { safe.push(c) }
    }
    Ok(safe + "\n")
}
