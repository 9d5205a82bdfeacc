use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::time::{Duration, UNIX_EPOCH};

use super::*;

fn lines() -> String {
    format!("{{\"text\":\"{} {SECRET} end\"}}\n", "fern ".repeat(90_000)).repeat(3)
}

fn gzip(name: &str, text: &str) -> Vec<u8> {
    let builder = flate2::GzBuilder::new().filename(name);
    let mut encoder = builder.write(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn plain_and_packed_files_get_the_same_bytes_and_keep_mode_and_time() {
    let (site, text) = (Site::new(), lines());
    let (first, second) = text.split_at(text.find(SECRET).unwrap() + 5);
    let paths = [
        site.write("plain", &text),
        site.write("in/gzip", [gzip(SECRET, first), gzip("", second)].concat()),
        site.write("zstd", zstd::encode_all(text.as_bytes(), 1).unwrap()),
    ];
    let time = UNIX_EPOCH + Duration::from_secs(1_000_000);
    for path in &paths {
        fs::File::open(path).unwrap().set_modified(time).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o440)).unwrap();
    }
    let inode = paths[0].metadata().unwrap().ino();
    site.erase(3);
    let [plain, gzip, zstd] = paths.each_ref().map(|path| fs::read(path).unwrap());
    let mut unzipped = Vec::new();
    flate2::read::GzDecoder::new(&*gzip).read_to_end(&mut unzipped).unwrap();
    assert!(plain.len() == text.len() && unzipped == plain);
    assert!(zstd::decode_all(&*zstd).unwrap() == plain);
    assert_eq!(paths[0].metadata().unwrap().ino(), inode);
    for file in paths.map(|path| path.metadata().unwrap()) {
        assert_eq!((file.mode() & 0o777, file.modified().unwrap()), (0o440, time));
    }
    assert_eq!(fs::read_dir(&site.root).unwrap().count(), 3);
}

#[test]
fn a_name_in_a_gzip_header_is_dropped() {
    let site = Site::new();
    site.write("a.gz", gzip(SECRET, "nothing"));
    site.erase(1);
    assert!(!site.holds(SECRET));
}

#[test]
fn a_packed_file_that_gained_a_link_is_left_as_it_is() {
    let site = Site::new();
    let path = site.write("a.gz", gzip("", SECRET));
    let planned = site.plan(site.grant(&[""], &[]));
    fs::hard_link(path, site.root.join("b.gz")).unwrap();
    let before = site.contents();
    let failures = planned.carry_out(BTreeMap::new(), None).failures;
    assert!(failures.values().eq([&Obstacle::CompressedHardLinks]));
    assert!(site.contents() == before && !findings(&site.scan())[0].cleanable);
}

#[test]
fn what_cannot_be_searched_or_cleaned_is_listed() {
    let site = Site::new();
    site.write("cut.zst", &zstd::encode_all(lines().as_bytes(), 1).unwrap()[..40]);
    site.write("some.zip", b"PK\x03\x04");
    site.write("twice.zst", zstd::encode_all(&b"PK\x03\x04"[..], 1).unwrap());
    site.write("program", format!("\x7fELF\0\0\0\x01{SECRET}"));
    site.write(&format!("{SECRET}/empty"), "");
    for pack in ["a", "b"] {
        site.write(&format!(".git/objects/pack/{pack}.pack"), b"PACK\0\0\0\x02");
    }
    let object = format!(".git/objects/ab/{}", "c".repeat(38));
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(zlib, "blob 20\0{SECRET}").unwrap();
    site.write(&object, zlib.finish().unwrap());
    let found = site.scan();
    assert_eq!(site.names(&found), [&object, SECRET, "program"]);
    assert!(findings(&found).iter().all(|file| !file.cleanable && file.obstacles.len() == 1));
    let unreadable: Vec<_> = found.unreadable.iter().map(|(path, _)| site.name(path)).collect();
    assert_eq!(unreadable, [".git/objects/pack", "cut.zst", "some.zip", "twice.zst"]);
}
