//! Copies that are broken up or cut short, and their look-alikes.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use sha2::{Digest, Sha384};

use super::finder;
use crate::text::finder::{Matcher, search_decoded};

const PASSWORD: &str = "plum-7Qx-harbor-5512";

/// The text with `#` for each byte that would be overwritten.
fn swept(words: &str, text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for found in finder(&[words]).find(text.as_bytes()) {
        found.parts().for_each(|part| bytes[part].fill(b'#'));
    }
    String::from_utf8(bytes).unwrap()
}

/// `marked` has what must go between `«` and `»`.
fn check(words: &str, marked: &str) {
    let blank =
        |(at, part): (usize, &str)| if at % 2 == 1 { "#".repeat(part.len()) } else { part.into() };
    let expected: String = marked.split(['«', '»']).enumerate().map(blank).collect();
    assert_eq!(swept(words, &marked.replace(['«', '»'], "")), expected, "{marked}");
}

fn random_line(seed: &str) -> String {
    STANDARD.encode(Sha384::digest(seed))
}

fn key(seed: &str) -> Vec<String> {
    let armour = |end: &str| format!("-----{end} PRIVATE {}-----", "KEY");
    let first = format!("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC{}", &random_line(seed)[..32]);
    let body = (0..8).map(|line| random_line(&format!("{seed}{line}")));
    [armour("BEGIN"), first].into_iter().chain(body).chain([armour("END")]).collect()
}

fn jwt(id: &str) -> String {
    let claims = format!(r#"{{"iss":"https://login.example.com","sub":"ann","jti":"{id}"}}"#);
    let parts = [&br#"{"alg":"HS256","typ":"JWT"}"#[..], claims.as_bytes(), &Sha384::digest(id)];
    parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join(".")
}

#[test]
fn escapes_go_with_the_words() {
    check("Winter2026!plum", r"echo «Winter2026\!plum» now");
    check("Winter2026!plum", r#"{"a":"echo «Winter2026\\!plum»"}"#);
    check("Summer2026!", r"mysql -p«Summer2026\!» shop");
    check("Tr0ub$dor", r"mysql -p«Tr0ub\$dor» shop");
    check("open sesame", r"mysql -p«open\ sesame» shop");
    check("it's-plum-5512", r"'«it'\''s-plum-5512»' '«it''s-plum-5512»'");
    check("it's-plum-5512", r#"'«it'"'"'s-plum-5512»'"#);
    check("plum&harbor-5512", r"<a>«plum&amp;harbor-5512»</a> «plum\u0026amp;harbor-5512»");
    check("pw$%^&*x1", r"«pw\$%\^\&\*x1» «pw$$%%^^&*x1»");
    check("caf\u{e9}-7Qx!", r"«caf\xe9-7Qx!» «caf\303\251-7Qx\041» «caf&#233;-7Qx&#x21;»");
}

#[test]
fn noise_stays() {
    check(PASSWORD, "is «plum-7Qx-»\n«harbor-5512» now");
    check(PASSWORD, "│ «plum-7Qx-ha» │\n│ «rbor-5512»   │");
    check(PASSWORD, "   11\tis «pl»\n   12\t«um-7Qx-harbor-551»\n   13\t«2» now");
    check(PASSWORD, r#"["«plum-7Q»","«x-harbor-5512»"]"#);
    check(PASSWORD, r"«plum-7Qx-»\u001b[01;31m\u001b[K«harbor»\u001b[m\u001b[K«-5512»");
    check(PASSWORD, "\x1b[?25h«plum-7Qx-»\x1b(B\x1b[m«harbor-5512»");
    check("plum-7Qx-harbor[Mk5512", "«plum-7Qx-harbor»\x1b[31m«[Mk5512»");
    check(PASSWORD, r#"<span class="a">«plum»</span>«-7Qx-harbor-5512»"#);
    check("4111 2233 9876 1234", "«4111»-«2233»-«9876»-«1234» or «4111223398761234»");
    check("my second divorce", "about «my second»\n  «divorce» papers");
}

#[test]
fn a_long_piece_goes_and_a_short_one_stays() {
    check(PASSWORD, r#"{"title":"the login is «plum-7Qx-harbor-551»","next":1}"#);
    check(PASSWORD, "«plum-7Qx-har»… and …«-harbor-5512»");
    check(PASSWORD, "plum-7Qx-ha… and harbor-5512");
    check("correct horse battery staple", "«correct horse battery sta»...");
    check("correct horse battery staple", "the correct horse, and a battery staple");
}

#[test]
fn other_scripts_are_found_in_broken_escapes_and_broken_utf16() {
    const WORDS: &str = "пароль7Ωдом上码зима9лес上ключ4ёж周";
    let unicode =
        |text: &str| String::from_iter(text.encode_utf16().map(|it| format!("\\u{it:04x}")));
    let braced =
        |text: &str| text.escape_default().to_string().replace('{', "\\{").replace('}', "\\}");
    let (start, end) = WORDS.split_at(WORDS.find('9').unwrap());
    let tail = &WORDS[WORDS.find("зима").unwrap() - 6..];
    check(WORDS, &format!("…u043c«{}» and", unicode(tail)));
    check(WORDS, &format!("«{}»", braced(WORDS)));
    let coloured = format!("{}\\\x1b[0m{}", unicode(start), &unicode(end)[1..]);
    assert!(!swept(WORDS, &coloured).contains('u'));
    let wrapped = format!("{start}\n{end}");
    for (text, order) in
        [wrapped.to_uppercase(), wrapped].iter().zip([u16::to_le_bytes, u16::to_be_bytes])
    {
        let wide = Vec::from_iter(text.encode_utf16().flat_map(order));
        let found = finder(&[WORDS]).find(&wide);
        let taken: usize = found.iter().flat_map(|it| it.parts()).map(|part| part.len()).sum();
        assert_eq!(taken, wide.len() - 2);
    }
}

#[test]
fn each_line_of_a_key_goes_wherever_it_stands() {
    let (lines, other) = (key("a"), key("b"));
    for line_start in ["\\n    12→", "\n+", "\n      ", r#"",""#, "\r\n7:"] {
        let marked: String = lines.iter().map(|line| format!("{line_start}«{line}»")).collect();
        check(&lines.join("\n"), &marked);
        check(&lines.join("\n"), &other.join(line_start));
    }
    check(&lines.join("\n"), &format!("{}\nfound «{}» here", lines[0], lines[4]));
}

#[test]
fn what_other_things_share_stays() {
    let url = "postgres://app:Xk9fj2Lq0Zp7w@db.internal.example.com:5432/orders";
    check(url, "postgres://db.internal.example.com:5432/orders or ann@db.internal.example.com");
    check(url, "PGPASSWORD=«Xk9fj2Lq0Zp7w» psql");
    check(url, &url.replace("orders", "ordinary").replace("Xk9fj2Lq0Zp7w", "«Xk9fj2Lq0Zp7w»"));
    check(&format!("sk-ant-api03-{}", random_line("a")), "keys begin with sk-ant-api03-…");
    check(&jwt("a"), &format!("the header {}.", jwt("a").split('.').next().unwrap()));
    check("production-database-password-2026", "the production-database is up");
    check("I had an operation on 2026-03-12 in Leeds", "an operation on 2026-03-12 in the log");
}

#[test]
fn another_token_stays() {
    for rotated in ["plum-7Qx-harbor-5513", "plum-7Qx-harbor-9981", "pear-7Qx-harbor-5512"] {
        check(PASSWORD, rotated);
        check(PASSWORD, &STANDARD.encode(rotated));
    }
    for ending in ["spring", "202701", "facade"] {
        check("plum-7Qx-harbor-5512-long-winter-2026", &format!("plum-7Qx-harbor-{ending}"));
    }
    check("Winter2026!plum#", "Winter2026!plum$ and Winter2026#plum#");
    check(&jwt("a"), &jwt("b"));
    check(&jwt("a"), &textwrap::fill(&jwt("b"), 40).replace('\n', "\\n"));
}

#[test]
fn ordinary_words_are_not_pieced_together() {
    for (words, text) in [
        ("therapist", "the rapist"),
        ("acme", "a mac\nmeeting, ac\nme"),
        ("data base", "database data_base"),
        ("well done", "we'll done"),
        ("the deploy key", "the old deploy key"),
        ("administrator1", "from acl import administrator"),
        ("production-database-2026", "name: production-database"),
        ("postgres123", "image: postgres:12.3"),
        ("Password1", "x=password[1] or password?\n1. Click"),
        ("Anderson", "Anders wrote\nAnders on call"),
        ("John Smith", "I met John. Smith came later."),
        ("Sam is leaving the company in March", "Nobody is leaving the company in March."),
    ] {
        check(words, text);
    }
}

#[test]
fn encodings_are_read_inside_one_another() {
    let quoted = format!("'{}'", PASSWORD.replace('-', r"\-"));
    let wide: Vec<u8> = quoted.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = |form: fn(u8) -> String| PASSWORD.bytes().map(form).collect::<String>();
    for text in [
        hex::encode(PASSWORD),
        hex::encode_upper(&PASSWORD[..14]),
        spaced(|byte| format!("{byte:02x} ")),
        spaced(|byte| format!("0x{byte:02X}, ")),
        spaced(|byte| format!(r"\\x{byte:02x}")),
        STANDARD.encode(&quoted),
        STANDARD.encode(&wide),
        STANDARD.encode(hex::encode(STANDARD.encode(&quoted))),
        textwrap::fill(&STANDARD.encode(format!("the password is {quoted}")), 30),
    ] {
        let left = swept(PASSWORD, &text);
        assert!(left.matches('#').count() >= 26, "{text} became {left}");
    }
    check("otter", &format!("00«{}»00", hex::encode("otter")));
    assert!(finder(&[PASSWORD]).find(&wide).iter().any(|found| found.range == (2..wide.len() - 2)));
}

#[test]
fn any_search_can_look_through_the_encodings() {
    let finder = finder(&["otter"]);
    let text = format!("an otter: {}", hex::encode(STANDARD.encode("one otter swims")));
    let found = search_decoded(text.as_bytes(), &|decoded| finder.find(decoded));
    assert!(!found.is_empty() && found.iter().all(|found| found.range.start > 10));
}

#[test]
fn traces_are_what_resembles_the_words_and_stays() {
    let traces = |text: &str| finder(&[PASSWORD]).find_with_traces(text.as_bytes()).1.len();
    for text in ["plum-7Qx-harbor-9981", "plum-7Qx-h…", "PLUM_7QX_HARBOR_5512"] {
        assert_eq!((traces(text), swept(PASSWORD, text).as_str()), (1, text));
    }
    for text in [PASSWORD, "plum-7Qx-harbor-55", "a plum in the harbor"] {
        assert_eq!(traces(text), 0, "{text}");
    }
}

#[test]
fn characters_are_read_one_at_a_time() {
    let each = |form: fn(char) -> String| PASSWORD.chars().map(form).collect::<String>();
    let (padded, listed) = (each(|c| format!("   {c}")), each(|c| format!("'{c}', ")));
    let dump = format!("0000000{}\n0000020{}\n", &padded[..64], &padded[64..]);
    for text in [dump, format!("[{listed}]"), each(|c| format!("{c} "))] {
        assert_eq!(swept(PASSWORD, &text).matches('#').count(), PASSWORD.len(), "{text}");
    }
}

#[test]
fn rare_words_with_noise_go_inside_a_longer_word_too() {
    check("correct-horse-battery-staple", "mysql -p«correct-horse-bat»\n«tery-staple» ok");
}

#[test]
fn hex_half_a_byte_along_is_other_data() {
    check("12345", "n=93132333435 m=«3132333435»");
}

#[test]
fn repetitive_words_give_few_matches_and_traces() {
    let words = "k7Qz".repeat(500);
    let (matches, traces) = finder(&[&words]).find_with_traces("k7Qz".repeat(400).as_bytes());
    assert_eq!((matches.len(), traces.len()), (1, 0));
    let encoded = STANDARD.encode("ab".repeat(400));
    assert!(finder(&[&"ab".repeat(200)]).find(encoded.as_bytes()).len() < 400);
}

#[test]
fn a_long_phrase_goes_one_word_to_a_line() {
    let phrase = "correct horse battery staple";
    check(phrase, r"# «correct»\n# «horse»\n# «battery»\n# «staple»\n");
    check(phrase, "1. «correct»\n2. «horse»\n3. «battery»\n4. «staple»");
    check(
        phrase,
        "«correct»,«horse»,«battery»,«staple» «correct&nbsp;horse&nbsp;battery&nbsp;staple»",
    );
}

#[test]
fn a_short_password_goes_with_its_url() {
    let url = "postgres://app:Plum5512x@db.example.test:5432/orders";
    check(url, "PGPASSWORD=«Plum5512x» or postgresql://ann:«Plum5512x»@localhost/x");
}

#[test]
fn a_dump_is_read_in_either_byte_order() {
    check(
        "Zq9x7LkW3mPa81Rt",
        "0000000 «715a» «7839» «4c37» «576b» «6d33» «6150» «3138» «7452»\n0000010 000a\n",
    );
    check(
        PASSWORD,
        "00000000: «706c» «756d» «2d37» «5178» «2d68» «6172» «626f» «722d»  «plum-7Qx-harbor-»\n00000010: «3535» «3132»   «5512»\n",
    );
}

#[test]
fn the_public_part_of_a_key_stays_in_its_certificate() {
    let lines = key("a");
    let modulus = format!("{}\n{}\n{}\n{}", &lines[2][50..], lines[3], lines[4], &lines[5][..20]);
    for text in
        [format!("MIIC7TCC{modulus}AQABo1Mw"), format!("AAAAB3NzaC1{}Q", modulus.replace('\n', ""))]
    {
        check(&lines.join("\n"), &text);
    }
}

#[test]
fn a_phrase_that_was_shortened_between_its_words_is_a_piece() {
    let phrase = "maple otter violin quartz ember tundra";
    check(phrase, "wallet «maple otter violin» …");
    check(phrase, "a maple …, sugarmaple otter …, and a maple otter violin that goes on");
}
