//! Where Codex keeps its files, and what each is for.

use super::Codex;
use crate::agents::files::Files;

impl Files for Codex {}
