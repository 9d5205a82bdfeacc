//! Recognising an overlay by this process's mounts, since agents drop variables from the environment.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::os::folders;
#[cfg(target_os = "linux")]
use crate::os::folders::mounting::mount_id;

/// The source that every mount of an overlay names.
pub(super) const SOURCE: &str = "efface-veil";

pub(super) struct Mount {
    id: u64,
    pub at: PathBuf,
    is_ours: bool,
}

/// Whether this process was started under `private run`.
pub fn is_inside() -> bool {
    static IS_INSIDE: LazyLock<bool> = LazyLock::new(|| all().any(|mount| mount.is_ours));
    *IS_INSIDE
}

/// Whether a write to `path`, which need not exist, would land in memory.
fn covers(path: &Path) -> bool {
    let id = folders::absolute(path).ancestors().find_map(mount_id);
    all().any(|mount| mount.is_ours && Some(mount.id) == id)
}

/// Whether `path` or anything below it is covered.
pub fn touches(path: &Path) -> bool {
    let path = folders::absolute(path);
    covers(&path) || all().any(|mount| mount.is_ours && mount.at.starts_with(&path))
}

/// Empty on a system without this table, where no overlay can be mounted either.
pub(super) fn all() -> impl Iterator<Item = Mount> {
    let table = folders::open_named(Path::new("/proc/self/mountinfo")).into_iter();
    let lines = table.flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.filter_map(|line| parse(&line))
}

fn parse(line: &[u8]) -> Option<Mount> {
    let mut fields = line.split(|&byte| byte == b' ');
    let id = str::from_utf8(fields.next()?).ok()?.parse().ok()?;
    let at = unescape(fields.nth(3)?);
    let source = fields.skip_while(|field| *field != b"-").nth(2)?;
    Some(Mount { id, at, is_ours: source == SOURCE.as_bytes() })
}

/// The kernel writes a blank or a backslash as a backslash and three octal digits.
fn unescape(field: &[u8]) -> PathBuf {
    let mut parts = field.split(|&byte| byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

#[cfg(not(target_os = "linux"))]
fn mount_id(_: &Path) -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_source_marks_an_overlay() {
        let overlay =
            parse(br"71 30 0:52 / /a\040b\134c rw shared:1 - overlay efface-veil rw").unwrap();
        assert_eq!((overlay.id, overlay.at.to_str(), overlay.is_ours), (71, Some(r"/a b\c"), true));
        assert!(!parse(b"72 30 8:1 / /efface-veil rw - ext4 /dev/sda1 rw").unwrap().is_ours);
    }
}
