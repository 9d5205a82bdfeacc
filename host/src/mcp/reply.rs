//! What a tool says, before it is cut into pages.

use crate::model::error::{Code, Error};
use crate::render::Show;
use crate::render::private::NOT_KEPT;
use crate::text::page::Page;

#[derive(Clone, Hash)]
pub struct Reply {
    /// efface's own words, with the outcome first.
    pub outcome: String,
    /// What comes from the store. Every page marks its share of this as data.
    pub data: String,
    pub is_error: bool,
}

impl Reply {
    pub fn plain(outcome: impl Into<String>) -> Self {
        Self { outcome: outcome.into(), data: String::new(), is_error: false }
    }

    /// `result` as data, below a line on the outcome and its warnings.
    pub fn showing(outcome: &str, result: &impl Show) -> Self {
        let mut page = Page::plain();
        page.line(outcome);
        result.warnings().iter().for_each(|warning| page.line(format!("Warning: {warning}")));
        Self { data: rendered(result), ..Self::plain(page.into_text()) }
    }

    pub fn failure(error: &Error) -> Self {
        if error.code == Code::NotKept {
            return Self::plain(format!("{NOT_KEPT} Do not try again, or save it elsewhere."));
        }
        let code = serde_json::to_value(error.code).unwrap_or_default();
        let mut page = Page::plain();
        page.line(format!("Error ({}): {}", code.as_str().unwrap_or_default(), error.message));
        page.line(&error.hint);
        Self { is_error: true, ..Self::plain(page.into_text()) }
    }
}

pub fn rendered(result: &impl Show) -> String {
    let mut page = Page::plain();
    result.show(&mut page);
    page.into_text()
}
