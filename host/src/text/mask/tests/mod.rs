//! Examples of every shape, assembled at run time, and text that must stay as it is.

mod everyday;
mod punctuation;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;

use super::shapes::{Form, SHAPES, Shape};
use super::token::Alphabet;
use super::*;
use crate::model::CUT_MARKER;

fn random(len: usize) -> String {
    let alphabet: Vec<char> = ('0'..='9').chain('a'..='z').chain('A'..='Z').collect();
    (0..len).map(|i| alphabet[(i * 23 + 5) % alphabet.len()]).collect()
}

fn hex(len: usize) -> String {
    "9f04c7a1e5d3b862".chars().cycle().take(len).collect()
}

fn armour(word: &str) -> String {
    format!("-----{word} RSA PRIVATE KEY-----")
}

/// Each is what stands before the credential, the credential, and what stands behind it.
fn examples(shape: &Shape) -> Vec<(String, String, &'static str)> {
    let example = |keyword: &&str| match shape.form {
        Form::Prefixed(body) => {
            let mut tail = random(body.shortest);
            match body.alphabet {
                Alphabet::Upper => tail.make_ascii_uppercase(),
                Alphabet::Hex => tail = hex(body.shortest),
                _ => {}
            }
            (String::new(), format!("{keyword}{tail}"), "")
        }
        Form::Webhook(_) => (format!("https://{keyword}"), format!("T1/B2/{}", random(40)), ""),
        Form::Custom(_) | Form::Several(_) => match shape.name {
            "terraform-token" => {
                (String::new(), format!("{}{keyword}{}", random(14), random(64)), "")
            }
            "airtable-token" => (String::new(), format!("pat{}.{}", random(14), hex(64)), ""),
            "mailchimp-key" => (String::new(), format!("{}-us14", hex(32)), ""),
            "authorization" => ("Authorization: SSWS ".into(), random(24), ""),
            "cookie" => ("Cookie: theme=dark; sid=".into(), random(24), "; lang=en"),
            "url-signature" => (format!("/a?v=1&{keyword}"), random(40), "&se=2"),
            "command-password" => ("mysql -u ann -p".into(), "p@ss-w0rd".into(), " shop"),
            "piped-password" => ("echo ".into(), "p@ss-w0rd".into(), " | sudo -S ls"),
            "sql-password" => ("IDENTIFIED BY '".into(), "p@ss-w0rd".into(), "'"),
            "login-pair" => (format!("{keyword}'ann', '"), "p@ss-w0rd".into(), "')"),
            "pgpass-password" => ("db:5432:shop:ann:".into(), "p@ss-w0rd".into(), ""),
            "telegram-token" => (String::new(), format!("123456789:AA{}", random(33)), ""),
            "entra-secret" => (String::new(), format!("abc8Q~{}", random(34)), ""),
            "jwt" => (String::new(), format!("eyJ{0}.eyJ{0}.{0}", random(24)), ""),
            "private-key" => {
                let lines = [armour("BEGIN"), random(64), random(9), armour("END")];
                (String::new(), lines.join("\r\n"), "")
            }
            "url-password" => ("postgres://app:".into(), "p@ss-w0rd".into(), "@db:5432/shop"),
            "curl-password" => (format!("{keyword}-u ann:"), "p@ss-w0rd".into(), " localhost"),
            "bearer-token" => (keyword.to_string(), random(24), ""),
            "basic-auth" => ("Authorization: Basic ".into(), STANDARD.encode("ann:plum"), ""),
            "password" | "secret" | "token" => (format!("app_{keyword}=\""), random(20), "\""),
            "api-key" => ("SHOP_API_KEY=".into(), random(20), ""),
            other => panic!("{other} has no example"),
        },
    };
    // It stands only beside another credential, and has a test of its own.
    shape.keywords.iter().filter(|_| shape.name != "aws-secret-key").map(example).collect()
}

#[track_caller]
fn assert_cleans(text: &str, expected: &str) {
    assert_eq!(clean(text).text, expected);
    let again = clean(expected);
    assert_eq!((&*again.text, again.masked), (expected, 0));
}

#[test]
fn every_shape_masks_its_examples_and_is_in_the_manual() {
    assert!(SHAPES.len() >= 50);
    for shape in SHAPES {
        assert!(
            include_str!("../../../../../docs/masking.md").contains(&format!("`{}`", shape.name))
        );
        for (before, value, after) in examples(shape) {
            let text = format!("é {before}{value}{after}. Next");
            let expected = format!("é {before}[masked:{}]{after}. Next", shape.name);
            assert_cleans(&text, &expected);
            assert_eq!(clean(&text).masked, 1);
            assert_eq!(markers(&expected).count(), 1);
        }
    }
}

#[test]
fn every_shape_is_found_in_raw_json_and_in_json_within_json() {
    let escape = |text: &str| {
        let json = serde_json::to_string(text).unwrap();
        json[1..json.len() - 1].to_owned()
    };
    for shape in SHAPES {
        for (before, mut value, after) in examples(shape) {
            let mut text = format!("see\n{before}{value}{after}\nnext");
            for _ in 0..2 {
                (text, value) = (escape(&text), escape(&value));
                let line = format!(r#"{{"text":"{text}","n":1}}"#);
                let found = secrets(line.as_bytes());
                let found: Vec<_> = found.into_iter().map(|s| (s.shape, &line[s.range])).collect();
                assert_eq!(found, [(shape.name, &*value)]);
            }
        }
    }
}

#[test]
fn assignments_are_masked_in_every_spelling() {
    for (spelling, value) in [
        ("export DB_PASSWORD=§ && run", "swordfish"),
        ("PGPASSWORD=§ psql", "a&b;c#1!"),
        ("db:\r\n  password: §\r\n", "swordfish"),
        ("my password: §, thanks", "plum-7Qx-harbor-5512"),
        (r#"{"password": "§", "user": "ann"}"#, r#"two \"words\" é"#),
        ("password = '§'", "hunter"),
        (r#"env["DB_PASSWORD"] = "§""#, "hunter2"),
        (r#"const PASSWORD: &str = "§";"#, "hunter2"),
        ("login --password § --verbose", "hunter2"),
        ("Server=db;Password=§;Port=1", "hunter2"),
        ("/login?password=§&next=home", "hunter2"),
        ("[![b](/b?password=§)](/home)", "hunter2"),
        ("DB_PASSWORD=\"§", "hunter2"),
        ("DB_PASSWORD=§", "$uper5ecret!"),
        ("DB_PASSWORD='§'", "$uper5ecret!"),
        ("Log in with **Password:** § today", "hunter2"),
        ("- **Password:** §\n", "swordfish"),
        ("**Password**: `§`", "swordfish"),
        ("__Password:__ §", "hunter2"),
        ("password：§。请保密", "hunter2"),
        ("**Password：**§", "hunter2"),
        (r"password\uff1a§\n", "hunter2"),
        ("Server=db;Uid=ann;Pwd=§;", "swordfish"),
        ("Server=db; Password=§;", "swordfish"),
        ("\"DSN=shop;PWD=§\"", "hunter2"),
        ("Driver={SQL Server};PWD={§};", "a;b c"),
        ("Pwd=§;Server=db", "hunter2"),
        ("<password>§</password>", "swordfish"),
        (r#"<wsse:Password Type=\"text\">§<\/wsse:Password>"#, "hunter2"),
        ("<db-password><![CDATA[§]]></db-password>", "a<b>2"),
    ] {
        assert_cleans(&spelling.replace('§', value), &spelling.replace('§', "[masked:password]"));
    }
    for spelling in ["aws_secret_access_key = §", "X-Api-Key: §", "{apiKey: '§'}", "API key: §"]
    {
        let text = spelling.replace('§', &format!("/{}", random(39)));
        assert_cleans(&text, &spelling.replace('§', "[masked:api-key]"));
    }
}

#[test]
fn a_password_for_curl_is_masked_wherever_the_flag_stands() {
    for spelling in [
        "curl -sSu ann:§ localhost",
        "curl -uann:§",
        "run `curl --user 'ann:§' localhost`",
        "curl -u ann:\"§\" localhost",
        "curl -H \"Accept: a; b\" \\\r\n  --proxy-user ann:§ localhost",
        r#"{"command":"curl localhost \\\n  -u ann:§"}"#,
        "curl -u ann:§ -U bob:§ localhost",
    ] {
        let masked = spelling.replace('§', "[masked:curl-password]");
        assert_cleans(&spelling.replace('§', "hunter2"), &masked);
    }
}

#[test]
fn a_known_key_keeps_its_own_name() {
    let key = format!("ghp_{}", random(36));
    for spelling in
        ["GH_TOKEN=§", "Bearer §", "https://§@host/a", "https://me:§@host/a", "curl -u me:§"]
    {
        assert_cleans(
            &spelling.replace('§', &key),
            &spelling.replace('§', "[masked:github-token]"),
        );
    }
}

#[test]
fn private_keys_are_masked_however_they_were_pasted() {
    let (begin, end, line) = (armour("BEGIN"), armour("END"), random(64));
    for block in [
        format!("{begin}\n{line}\n{line}\n{}", random(7)),
        format!("{begin}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n{line}"),
        format!("{begin} {line} {line} {end}"),
        format!("{begin}\n 2 | {line}\n 3 | {end}"),
    ] {
        assert_cleans(&format!("{block}\nWhy not?"), "[masked:private-key]\nWhy not?");
    }
}

#[test]
fn ordinary_text_stays() {
    for text in [
        "123e4567-e89b-12d3-a456-426614174000 at 86edebd0a1b2c3d4e5f60718293a4b5c6d7e8f90",
        "API_TOKEN=$TOKEN A_SECRET=${X} API_KEY=<your-key> B_TOKEN=\"$(cat t)\" C_TOKEN= run-it1",
        "API_KEY=your-key-here DB_PASSWORD=/run/secrets/db PWD=/home/ann",
        "API_KEY=os.environ[\"KEY\"]\napiKey: process.env.API_KEY_2,\nA_TOKEN=process.env.X",
        "token = next_token()\npassword: String\npassword: &str\nmax_tokens=4096",
        "connect(password=password, token=token2)\nsecret: Ed25519SecretKey,\ntoken: Option<u64>",
        "if password == other1 { print(\"password: \", name, \"!\") }",
        "const BAD_PASSWORD: WIN32_ERROR = 1324u32; let token = raw_rs2(b); MAX_SECRET = 16777216;",
        "the password is plum-7Qx-harbor-5512",
        "Bearer authentication, Basic information, Bearer $TOKEN, Bearer YOUR_API_TOKEN",
        "http://localhost:8080/a@b ssh://git@host:22/x redis://:${PASS}@cache http://[::1]:80",
        "task-0123456789abcdefghijklmn sk-ant-your-key-goes-right-here npm_config_registry",
        "cache_key=user-12345678 next_page_token=abc123def456",
        "**Password:** required\n**Password:** at least 12 characters\n**Token:** `$TOKEN`",
        "password: ********\nfn f(password: *const u8) password：必填",
        "curl -u user:password x; curl -u \"$USER:$PASS\" x; curl -u ann x; curl -u ${A:-bcde}",
        "curl x | docker run -u 1000:1000 y\ncurl x\ndocker run --user root:root y",
        r"curl x\ndocker run -u 1000:1000 y",
        "PWD=/Users/A/B OLDPWD=/A/B; pwd=build1; host=a; pwd=$(pwd); host=b; pwd=getcwd();",
        "this.host=host;this.pwd=folder;this.uid=uid; Server={0};Pwd={1}; Server=a;Pwd={pwd};",
        "\"Server=\" + server + \";Pwd=\" + given + \";\" Server=a;Uid=b;Pwd=myPassword;",
        "<password>${env.PASS}</password> <password></password> login <user> <password> </a>",
        "<ForgotPassword>Lost it?</ForgotPassword> <ShowPassword>Show</ShowPassword> Vec<Token>",
        "<key>CFBundleName1</key> <token>identifier</token> <password>\n</password>",
        "DB_PASSWORD=$pass1 A_PASSWORD=$s3key/a B_PASSWORD=$DB_PASS2! C_PASSWORD=$password!",
        "a < private && b > c, <private-key>, <privateer>",
        &format!("It begins with {} and ends with {}.", armour("BEGIN"), armour("END")),
    ] {
        assert!(matches!(clean(text).text, Cow::Borrowed(_)), "{}", clean(text).text);
    }
}

#[test]
fn private_parts_leave_nothing_behind() {
    for text in [
        "a<private>K</private>b",
        "a<PRIVATE why=\"pin\">K\n</ Private >b",
        "a< private >K<private>K</private>K</private>b",
        "ab<private>K<private>K</private>K",
        "a</private>b<private/>",
        "a<pri</private>vate>K</private>b",
    ] {
        assert_cleans(text, "ab");
    }
    assert_cleans(&format!("ghp_<private>K</private>{}", random(36)), "[masked:github-token]");
}

#[test]
fn markers_are_masks_and_cuts_only() {
    let text = format!("[a] [masked:jwt]{CUT_MARKER} [masked:] [masked:Two words] [masked:jwt");
    let found: Vec<_> = markers(&text).map(|range| &text[range]).collect();
    assert_eq!(found, ["[masked:jwt]", CUT_MARKER]);
}

#[test]
fn an_endless_value_is_masked_whole_and_reported_within_the_bound() {
    let text = format!("A_TOKEN={}", random(3 * LONGEST));
    assert_cleans(&text, "A_TOKEN=[masked:token]");
    assert!(secrets(text.as_bytes())[0].range.end <= LONGEST);
}

#[test]
fn a_long_argument_is_cut_between_characters() {
    for lead in ["mysql -p", "mysql -pa", "h:5432:db:ann:", "h:5432:db:ann:a", "password='a1'b"] {
        assert_eq!(clean(&format!("{lead}{}", "é".repeat(900))).masked, 1, "{lead}");
    }
}

fn fragments() -> impl Strategy<Value = String> {
    let fixed = "<private>|</private>|<|>|password|A_TOKEN|=|: |\"|'|\\|\\n|\n| |é|。|://|@|:|/|.|-|\
                 ghp_|sk-|eyJ|Bearer |Q~|$|(|[|]|&|,|hunter2|[forgotten]|Comment:|\
                 curl | -u |Server=a;|Pwd=|;|{|}|**|：|<password>|</password>|\
                 mysql| -p|Cookie: |a=|?sig=|echo |sudo -S|name: |value|IDENTIFIED BY |:5432:|\
                 auth=(|%3D|\\u00|_KEY|pass|${|:-| login -|<key>|<string>|ENV |`|\t|vault login ";
    let mut parts: Vec<_> = fixed.split('|').map(String::from).collect();
    parts.extend(["|".into(), random(36), armour("BEGIN"), armour("END")]);
    prop::collection::vec(prop::sample::select(parts), 0..24).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(4096))]

    #[test]
    fn cleaning_twice_changes_nothing(text in fragments()) {
        let once = clean(&text).text;
        prop_assert_eq!(&clean(&once).text, &once);
    }

    #[test]
    fn secrets_are_ordered_in_any_chunk(text in fragments(), cut in 0..200_usize) {
        let chunk = bytes::head(text.as_bytes(), cut);
        let mut end = 0;
        for Secret { range, .. } in secrets(chunk) {
            prop_assert!(end <= range.start && range.start < range.end && range.end <= chunk.len());
            end = range.end;
        }
        prop_assert!(values(chunk).is_sorted_by(|a, b| a.0.range.end <= b.0.range.start));
    }
}
