//! What Codex installs into its own folder. No conversation is ever written to it.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::edit::format::Format;
use crate::model::Agent;
use crate::os::folders::{self, known};

/// Its background server's program, and its clone of the public catalogue of plugins.
const DOWNLOADS: [&str; 2] = ["packages", ".tmp/plugins"];

/// Each Codex process links to its own program from a temporary folder whose name starts so.
const ALIAS_FOLDER: &str = "codex-arg0";

/// ELF, then 64-bit and universal Mach-O.
const PROGRAM_MAGIC: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

/// Whether a file is a program, an archive or a git pack among Codex's downloads. Every other file
/// there is searched like any other.
pub fn is_download(path: &Path, head: &[u8]) -> bool {
    let is_opaque = PROGRAM_MAGIC.iter().any(|magic| head.starts_with(magic))
        || match Format::of(head, path) {
            Format::Archive(_) | Format::GitPack => true,
            Format::Packed(_) => path.with_extension("").extension().is_some_and(|e| e == "tar"),
            _ => false,
        };
    is_opaque
        && known::agent_home(Agent::Codex).is_ok_and(|home| {
            let home = folders::absolute(&home);
            DOWNLOADS.iter().any(|folder| path.starts_with(home.join(folder)))
        })
}

/// False for a link to nothing, to a socket, a pipe or a device, or from Codex to its own program.
pub fn link_may_hide_copies(link: &Path) -> bool {
    let folder = link.parent().and_then(Path::file_name).unwrap_or_default();
    let is_alias = folder.as_encoded_bytes().starts_with(ALIAS_FOLDER.as_bytes());
    match folders::link_target(link) {
        Ok(Some(end)) if end.is_file() => !(is_alias && end.permissions().mode() & 0o111 != 0),
        Ok(Some(end)) => end.is_dir(),
        Ok(None) => false,
        Err(_) => true,
    }
}
