//! Where Claude Code keeps its files, and what each is for.

use super::Claude;
use crate::agents::files::Files;

impl Files for Claude {}
