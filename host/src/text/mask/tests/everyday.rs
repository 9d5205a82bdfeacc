//! Credentials as commands, settings and headers show them, and their lookalikes.

use super::*;

/// The value is all that is found, in plain text and in a line of JSON.
fn finds(text: &str, expected: &[&str]) -> bool {
    let line = serde_json::json!({"text": format!("see\n{text}\nnext"), "z": 1}).to_string();
    [text, &line].into_iter().all(|text| {
        secrets(text.as_bytes()).into_iter().map(|s| &text[s.range]).eq(expected.iter().copied())
    })
}

#[track_caller]
fn assert_all_found(value: &str, forms: &[&str]) {
    let misses = |form: &&&str| !finds(&form.replace('§', value), &[value]);
    let missed: Vec<_> = forms.iter().filter(misses).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
#[rustfmt::skip]
fn a_password_is_known_by_name_command_or_statement() {
    assert_all_found("Tulip#2291", &[
        "DB_PW=§", "dbPass: §", "smtp_pass = \"§\"", "DB_PASSWORD_PROD=§", "PASSWORD2=§",
        "ENV DB_PASSWORD §", "setx DB_PASSWORD §", "define('DB_PASSWORD', '§');",
        "ds.setPassword(\"§\");", "[\"--password\", \"§\"]", "auth: {user: 'ann', pass: '§'}",
        "- name: DB_PASSWORD\n  value: §", "    7\t- name: DB_PASSWORD\n    8\t  value: \"§\"",
        r#"{"name":"DB_PASSWORD","value":"§"}"#, r#"<add key="Password" value="§" />"#,
        "password: |\n  §", "mysql -u root -p§ shop", "/usr/bin/mysqldump -p'§' shop",
        "mysqldump -u root shop users -p§", "sshpass -p § ssh -p 2222 host", "docker login -u ann -p § registry.example",
        "az login -u ann -p §", "redis-cli -h cache -a § ping", "mongosh -u ann -p §",
        "sqlcmd -S db -U sa -P '§'", "ldapsearch -x -w §", "unzip -P § a.zip",
        "smbclient //a/b -U ann%§", "keytool -list -storepass §", "openssl rsa -passin pass:§",
        "echo '§' | docker login -u ann --password-stdin", "requirepass §", "password = b'§'",
        "machine api.example login ann password §", "machine a\n  login ann\n  password §",
        "CREATE USER ann WITH PASSWORD '§';", "alter role ann password '§';",
        "CREATE USER 'a'@'%' IDENTIFIED WITH caching_sha2_password BY '§';",
        "<key>Password</key>\n<string>§</string>", "ssm put --name /app/db_password --value §",
        "variable \"db_password\" {\n  default = \"§\"\n}", "a: ${DB_PASSWORD:-§}", "PASS=§",
        "| password | § |", "password\t§", "htpasswd -b users ann §", "lftp -u ann,§ host",
        "echo \"ann:§\" | chpasswd", "ConvertTo-SecureString \"§\" -AsPlainText",
        "CREATE LOGIN ann WITH PASSWORD = N'§';",
        "run `DB_PASSWORD=§`, then", "<a href=\"/in?password=§\">in</a>",
    ]);
    assert_all_found("a/b9#Qz", &["postgres://ann:§@db:5432/shop"]);
    assert_all_found("plum5512)", &["DB_PASSWORD=§"]);
    assert_all_found("correct.horse.battery", &["DB_PASSWORD=§"]);
    assert_all_found("ab12'Zq9x7LkW3mP", &["DB_PASSWORD=§", "password: §", "mysql -p§"]);
    assert_all_found("it''s-plum-5512", &["password: '§'"]);
}

#[test]
#[rustfmt::skip]
fn a_generated_value_needs_only_a_hint() {
    for value in [random(32), hex(32)] {
        assert_all_found(&value, &[
            "OPENAI_KEY=§", "API_KEY_PROD=§", "API_KEY_ACME=§", "stripeKey: '§'", "ENV API_KEY §",
            "const key = \"§\";", "https://§@host/a", "curl -b 'id=§' x", "vault login §",
            "GH_PAT=§", "credentials = \"§\"", "{\"auth\": \"§\"}", "secret_key_base: §",
            "client-key-data: §", "aws configure set aws_secret_access_key §", "/maps?key=§&q=1",
            "/a?X-Amz-Expires=60&X-Amz-Signature=§", "/a?sv=1&sig=§&se=2", "Authorization: §",
            "Set-Cookie: id=§; Path=/; HttpOnly", "curl --cookie 'a=1; b=§' x", "X-Auth-Key: §",
        ]);
    }
    assert_all_found(&STANDARD.encode("ann:plum"), &["{\"auth\": \"§\"}", "_auth=§"]);
    assert_all_found(&format!("{}12345_eyJ{1}.eyJ{1}.{1}", "ghs_", random(24)), &["use §."]);
    assert!(finds(&format!("Cookie: a={0}; b=1; c={0}", hex(24)), &[&hex(24), &hex(24)]));
}

#[test]
fn the_secret_beside_an_aws_key_id_goes_with_it() {
    let (id, secret) = (format!("AKIA{}", random(16).to_uppercase()), format!("a/{}", random(38)));
    for between in [",", " ", ":", "\n", "\", \""] {
        assert!(finds(&format!("{id}{between}{secret}"), &[&id, &secret]), "{between}");
        assert!(finds(&format!("{secret}{between}{id}"), &[&secret, &id]), "{between}");
    }
    assert!(finds(&format!("{id} came with {}", hex(40)), &[&id]));
    assert!(finds(&secret, &[]));
}

#[test]
#[rustfmt::skip]
fn lookalikes_stay() {
    let texts = [
        "render_pass = gbuffer2", "first_pass: 2026-03-01", "design token: color-primary-500",
        "bloom_pass: blur_h2", "RENDER_PASS=gbuffer2", "token: spacing-large-24", "PASS: test_a1",
        "bypass=cache2024", "docker run -p 8080:80 mysql", "ssh -p 2222 host", "mysql -p shop",
        "docker run --name mongo -p 27017:27017 mongo", "find /var/lib/mysql -print",
        "sshpass -e ssh -p 2222 host", "docker login -p $TOKEN", "Set API_KEY before you start",
        "the login and password fields", "users are identified by 'email'", "Cookie: theme=dark",
        "cache_key=§", "PUBLIC_KEY=§", "API_KEY_ID=§", "password_hash: §", "{\"key\": \"§\"}",
        "{\"signature\": \"§\"}", "author: §", "monkey=§", "PASSWORD_MIN_LENGTH=12345",
        "STORAGE_KEY=user-preferences-v2", "fields = (\"password\", \"username\")",
        "http://localhost:3000/users/a1@b.example", "echo hello | sudo -s",
        "refreshToken = uuidv4();", "A_PASSWORD=${DB_PW:-x}", "A_PASSWORD=os.getenv(\"DB_PW\")",
        "password=cfg['DB']['pw']", "password: z.string().min(8).max(72),", "password=args[2]",
        "fn f(password: Option<&[u8]>, token: xml::Token<'a>)", "apiKey={apiKey2}",
        "mongo is fine but mkdir -p build/out", "test_pass: 12345/12400", "password=11111111",
        "${DB_PASSWORD:?missing}", "vault login fails", "--- PASS: TestLogin2",
        "DB_PW=UUUUUUUU", "DB_PW=_forgotten_",
        "WAKE_TOKEN = mio::Token(1);", r#"$last_update_token = "\"$last_update_token\"";"#,
    ];
    let masked: Vec<_> = texts.iter().filter(|text| !finds(&text.replace('§', &hex(32)), &[])).collect();
    assert!(masked.is_empty(), "{masked:#?}");
}

#[test]
fn stock_passwords_are_ordinary_and_chosen_ones_are_not() {
    for value in ["postgres", "password", "admin123", "123456", "my-secret-pw", "P@ssw0rd", "root"]
    {
        assert!(is_ordinary(value), "{value}");
    }
    for value in ["Winter2026!plum", "Marigold2291", "correct-horse-battery", "xkqzwhfp", &hex(12)]
        .into_iter()
        .chain(["qxoeplavumrekitz", "PurpleGiraffe", "kobalt-zebra-keyhole-tundra"])
    {
        assert!(!is_ordinary(value), "{value}");
    }
}

#[test]
fn a_scrambled_value_is_no_placeholder_however_it_begins() {
    assert_all_found("yourK9#mZq7x2", &["DB_PASSWORD=§"]);
}

#[test]
fn colours_and_escaped_spaces_hide_nothing() {
    assert_all_found(
        "Tulip#2291",
        &[
            "DB_PASSWORD=\x1b[38:5:196m\x1b[?25h§",
            r"DB_PASSWORD=\u001b(B\u001b[m\u001b[2K\u001b[1G§",
            "DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=§",
            "\x1b[34;1m\"password\"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m\"§\"\x1b[0m",
        ],
    );
    assert_eq!(
        clean(r"DB_PASSWORD=Tr0ub4dor\&3\ \(x9Lq7\) ok").text,
        "DB_PASSWORD=[masked:password] ok"
    );
}
