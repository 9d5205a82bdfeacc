//! What an agent installs into its own folder. No conversation is ever written to it.

use std::os::unix::fs::PermissionsExt;

use super::edit::format::Format;
use super::places::Target;
use crate::agents::files::Role;
use crate::os::folders;

/// ELF, then 64-bit and universal Mach-O.
const PROGRAM_MAGIC: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

/// Whether a file is a program, an archive or a git pack among an agent's downloads. Every other file
/// there is searched like any other.
pub fn is_download(file: &Target, head: &[u8]) -> bool {
    let path = &file.path();
    let is_opaque = PROGRAM_MAGIC.iter().any(|magic| head.starts_with(magic))
        || match Format::of(head, path) {
            Format::Archive(_) | Format::GitPack => true,
            Format::Packed(_) => path.with_extension("").extension().is_some_and(|e| e == "tar"),
            _ => false,
        };
    is_opaque && file.is_in_home(Role::Download)
}

/// False for a link to nothing, to a socket, a pipe or a device, or from an agent to its own program.
pub fn link_may_hide_copies(link: &Target) -> bool {
    let is_alias = link.is(Role::ProgramLink);
    match folders::link_target(&link.path()) {
        Ok(Some(end)) if end.is_file() => !(is_alias && end.permissions().mode() & 0o111 != 0),
        Ok(Some(end)) => end.is_dir(),
        Ok(None) => false,
        Err(_) => true,
    }
}
