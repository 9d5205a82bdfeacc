//! Files as they are really saved, damaged or huge, and source lines.

use std::io::{self, Read, Write};

use super::*;
use crate::model::{Author, Origin, SourceKind};

#[test]
fn encodings_and_packings_read_like_the_clean_file() {
    let clean = file(&[turn("user", "备份\u{2028}🦀"), turn("assistant", "ok")]);
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n"));
    let mut saved = vec![format!("\0\0\0{clean}\0\0\0").into_bytes()];
    for text in [&clean, &windows] {
        saved.push(text.trim_end().into());
        saved.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        saved.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    for bytes in saved {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(&bytes).unwrap();
        for bytes in [gzip.finish().unwrap(), zstd::encode_all(&*bytes, 1).unwrap(), bytes] {
            assert_eq!(told(bytes), ["owner: 备份\u{2028}🦀", "assistant: ok"]);
        }
    }
}

#[test]
fn damage_never_stops_the_rest() {
    let good = turn("user", "good").to_string();
    let deep = format!(
        r#"{{"type":"user","message":{{"content":{}{}}}}}"#,
        "[".repeat(99_999),
        "]".repeat(99_999)
    );
    let torn = format!("{{\"type\":\"us\0\0\0{good}");
    let lines: [&[u8]; 7] = [
        b"{oops",
        br#"{"type":"user","\udc00":1,"message":{"content":"half \ud83e\n\ud83e\udd80\ud83e"}}"#,
        b"{\"type\":\"user\",\"message\":{\"content\":\"caf\xe9\"}}",
        b"7",
        deep.as_bytes(),
        torn.as_bytes(),
        br#"{"type":"user","message":{"content":"key and"#,
    ];
    let expected = [
        "1! the line is not valid JSON",
        "owner: half \u{fffd}\n🦀\u{fffd}",
        "owner: caf\u{fffd}",
        "4! the line is not a JSON object",
        "5! the line nests more than 128 levels deep",
        "6! NUL bytes interrupt the line",
        "owner: good",
        "7! the line is cut off",
    ];
    assert_eq!(told(lines.join(&b'\n')), expected);
}

#[test]
fn broken_packing_keeps_what_came_before() {
    let frame = zstd::encode_all(file(&[turn("user", "good")]).as_bytes(), 1).unwrap();
    let bytes = [&frame, &frame[..frame.len() / 2]].concat();
    let why = "2! the compressed data is corrupt or cut off from here on, or needs a dictionary";
    assert_eq!(told(bytes), ["owner: good", why]);
    assert_eq!(told(b"\xff\xfe\0\0{\0\0\0"), ["1! the file is in UTF-32; save it as UTF-8"]);
    let twice = zstd::encode_all(&*frame, 1).unwrap();
    assert_eq!(told(twice), ["1! the file is compressed twice; unpack it once"]);
}

#[test]
fn words_after_a_huge_image_are_found() {
    let image = json!({"type": "image", "source": {"data": "QUJD".repeat(1 << 20)}});
    let line = turn("user", json!([image, {"type": "text", "text": "after"}]));
    assert_eq!(told(file(&[line])), ["owner: after"]);
}

#[test]
fn an_endless_line_is_passed_over() {
    let after = format!("\n{}", turn("user", "after"));
    let input = io::repeat(b'x').take(stream::MAX_LINE + 1).chain(after.as_bytes());
    let lines: Vec<_> = Reader::new(input, "", "").unwrap().map(Result::unwrap).collect();
    assert_eq!(lines[0], Line::Damaged { line: 1, why: "the line is longer than 256 MiB" });
    assert!(matches!(&lines[1], Line::Message(message) if message.line == 2));
}

#[test]
fn source_lines_take_any_case_numbers_and_nulls() {
    let text = file(&[
        json!({"ID": 7, "Text": "a", "KIND": "PR-Body", "Author": "Bot", "At": "Mar 1, 2026"}),
        json!({"id": "b", "text": " b\n", "kind": null, "session": null, "at": "", "more": []}),
    ]);
    let [a, b] = messages(&mut reader(text.as_bytes())).try_into().unwrap();
    assert_eq!(a.item.origin, Origin::source_line("project", "7"));
    assert_eq!((a.item.kind, a.item.author), (SourceKind::PrBody, Author::Bot));
    assert_eq!(a.item.at.unwrap().date(), "2026-03-01");
    assert_eq!((b.item.kind, b.item.author, b.item.at), (SourceKind::Note, Author::Owner, None));
    assert_eq!(b.item.text, " b\n");
}

#[test]
fn a_bad_source_line_names_the_field() {
    let good = || json!({"id": 1, "text": "good"});
    for (line, cause) in [
        (json!({"text": "a"}), "`id` is missing"),
        (json!({"id": 1}), "`text` is missing"),
        (json!({"id": 1, "body": "a"}), "`id` or `text` is missing"),
        (with(good(), "kind", "poem"), "`kind` must be one of"),
        (with(good(), "author", json!({})), "`author` must be one of"),
        (with(good(), "at", "soon"), "`at` is no date"),
        (with(good(), "at", "01/02/2026"), "the order of day and month in `at`"),
    ] {
        let [first, second] = told(file(&[line, good()])).try_into().unwrap();
        assert!(first.starts_with(&format!("1! {cause}")), "{first}");
        assert_eq!(second, "owner: good");
    }
}

#[test]
fn json_that_is_not_lines_is_named_once() {
    let one = json!({"id": 1, "text": "a"});
    let both = json!([one, one]);
    for (text, cause) in [
        (format!("{both}"), "JSON array"),
        (format!("{both:#}"), "JSON array"),
        (format!("[\n{one},\n{one}\n]"), "JSON array"),
        (format!("{one:#}\n{one:#}\n"), "pretty-printed"),
    ] {
        let [only] = told(text).try_into().unwrap();
        assert!(only.contains(cause), "{only}");
    }
}

#[test]
fn an_export_comes_out_raw() {
    let text = "\u{feff}{\"efface_export\":1}\r\n\n{\"id\":1,\"text\":\"a\"}\n";
    assert_eq!(told(text), [r#"1= {"efface_export":1}"#, r#"3= {"id":1,"text":"a"}"#]);
}
