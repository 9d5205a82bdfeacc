//! The components, as an auditor reads them.

use super::Show;
use crate::ops::component::Components;
use crate::sandbox::shipped::{Description, Limits};
use crate::text::page::{Page, say};

impl Show for Components {
    fn show(&self, page: &mut Page) {
        describe(page, &self.guest, "the judge and the planner, which this program runs");
        describe(page, &self.judge, "the judge alone, for other runtimes");

        let Limits { memory_bytes: memory, fuel } = &self.limits;
        say!(page, "Limits of one call, where an item is a source, a record or a citation");
        say!(page, "  memory   {} bytes, and {} for each item", memory.base, memory.per_item);
        say!(page, "  fuel     {} units, and {} for each item", fuel.base, fuel.per_item);

        if !self.written.is_empty() {
            page.gap();
        }
        for path in &self.written {
            page.line(format!("Wrote {path}"));
        }
    }
}

fn describe(page: &mut Page, component: &Description, job: &str) {
    say!(page, "{}: {job}", component.file);
    say!(page, "  SHA-256  {}", component.sha256);
    say!(page, "  size     {} bytes", component.size);
    say!(page, "  WIT      {}@{}", component.package, component.version);
    for (label, names) in [("imports", &component.imports), ("exports", &component.exports)] {
        say!(page, "  {label}  {}", names.first().unwrap_or(&"nothing"));
        for name in names.iter().skip(1) {
            say!(page, "           {name}");
        }
    }
    page.gap();
}
