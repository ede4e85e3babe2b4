//! Keys are put together at run time, so that no scanner takes this file for a leak.

use crate::markdown::secrets::{self, MASK};

fn random(length: usize) -> String {
    "a1B2c3D4e5F6g7H8".chars().cycle().take(length).collect()
}

/// In `template`, `{}` stands for the secret, and nothing else may be masked.
#[track_caller]
fn check(template: &str, secret: &str) {
    let text = template.replace("{}", secret);
    assert_eq!(secrets::mask(&text), template.replace("{}", MASK));
    assert_eq!(secrets::find(&secrets::redact(&text)), [], "{text}");
}

#[test]
fn keys_of_known_formats_are_masked() {
    let prefixes = "sk- sk-proj- sk-ant-api03- sk-or-v1- sk_ sk_live_ whsec_ gsk_ xai- hf_ ghp_ github_pat_ glpat- npm_ \
        pypi- xoxb-1234567890- AIza ya29. GOCSPX- SG. ntn_ lin_api_ tskey-auth- LTAI eyJ";
    for prefix in prefixes.split(' ') {
        check("use {}.", &format!("{prefix}{}", random(48)));
    }
    check("(`{}`)", &format!("AKIA{}", random(16).to_uppercase()));
    check("bot {} is live", &format!("1234567890:AA{}", random(33)));
    check("a long one: {}", &format!("eyJ{}", random(20_000)));
    check("Authorization: Bearer {}", &random(32));
    check("Authorization: Basic {}", &format!("{}==", random(22)));
    check("https://hooks.slack.com/services/{}", &format!("T01/B02/{}", random(24)));
    check("postgres://app:{}@db/x", "s3cret");
    check("redis://:{}@db", "p@ss");
}

#[test]
fn private_keys_are_masked_line_by_line() {
    for name in ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"] {
        check(&format!("-----BEGIN {name}-----\n{{}}\n{{}}\n-----END {name}-----"), &random(64));
        check(&format!("-----BEGIN {name}-----\r\n{{}}\r\n\r\n- cut off above"), &random(64));
    }
}

#[test]
fn labelled_tokens_are_masked() {
    for template in [
        "API_KEY=\"{}\"",
        "aws_secret_access_key = {}",
        "{\"apiKey\": \"{}\"}",
        "{\"text\": \"token: \\\"{}\\\"\\nnext\"}",
        "- **Token**: `{}`",
        "the token for staging is {}.",
        "run --token {} once",
        "密钥：{}，勿外传",
    ] {
        check(template, &random(32));
        check(template, &format!("/{0}+{0}=", random(16)));
    }
    check("key: {}", &["9f8e7d6c", "5b4a", "4321", "8765", "0a1b2c3d4e5f"].join("-"));
}

#[test]
fn labelled_passwords_are_masked() {
    for template in [
        "**Password:** {}",
        "the wifi password is {}, ok",
        "the password for A is [REDACTED] and for B is {}",
        "the password is now {}",
        "password changed to {}.",
        "Password for the NAS (admin): {}",
        "DB_PASSWORD={}",
        "mysql --password {} -h db",
        "mysql -u root -p{} shop",
        "run `curl -s -u admin:{} https://shop.example`",
        "sshpass -p {} ssh shop",
        "the old password was {}",
        "| Password | {} |",
        "user: ana, pw: {}",
        "login ana / pass: {}",
        "Das Passwort lautet „{}“",
        "Mot de passe\u{a0}: {}",
        "la contraseña es {}",
        "Senha: {}",
        "Пароль от роутера — {}",
        "数据库密码：{}，勿外传",
        "密码是{}请保密",
        "パスワードは「{}」です",
        "비밀번호는 {}입니다",
    ] {
        for password in ["Tr0ub4dor", "hunter2!", "Grüße2026", "a\\b7'x#Q"] {
            check(template, password);
        }
    }
    check("password: {}", "swordfish");
    check("password: {}, host: db", "swordfish");
    check("password: \"{}\"", "correct horse battery");
    check("Пароль: {}", "солнышко");
    check("密码是{}", "88886666");
    check("the router login is admin / {}", "Xk29fjs8qa");
    check("Credentials: bo@shop.example / {}, ask Bo", "hunter22");
    check("redis-cli -h db -a {} ping", "Tr0ub4dor");
    check("door PIN: {}", "4821");
}

#[test]
fn look_alikes_are_left_alone() {
    let hash = "3f9a1c7e".repeat(5);
    for text in [
        "password: see the vault",
        "password: check [the vault](vault.md)",
        "Password reset is done",
        "Password: changed",
        "password rotated: 2026-04-16",
        "password reset ticket: OPS-1234",
        "password: <yours>",
        "pwd: /srv/app2",
        "the password was reset",
        "mysql -u root -p shop_db",
        "mysql -p$DB_PASS -P3306",
        "curl -u $LOGIN:$PASS https://shop.example",
        "curl -u admin https://shop.example:8443",
        "密码：见保险柜",
        "Tests pass: 120/120",
        "bypass: cache2x",
        "Login: SAML / OAuth2",
        "The login page is slow / broken",
        "Credentials: staging / eu-west-1",
        "ping: 1200",
        "token: $GITHUB_TOKEN",
        "tokens: 12000 used",
        "token budget: 16000",
        "Bearer YOUR_ACCESS_TOKEN_HERE",
        "key: some-cache-name-v2",
        "key: agent:main:cron:20260416",
        "key file: ~/.ssh/id_ed25519",
        "Key files: src/Billing_v2/export.rs",
        "Key decision: ship",
        "a task-runner-for-the-nightly-build",
        "sk-learn-compatible-estimators",
        "ASIA-PACIFIC-REGION-SALES",
        "https://example.com:8443/a@b",
        &format!("fixed in {hash}"),
        &format!("Key commit: {hash}"),
        &format!("cache key: {hash}"),
        &format!("PUBLIC_KEY={hash}"),
        &format!("token address: 0x{hash}"),
    ] {
        assert_eq!(secrets::find(text), [], "{text}");
    }
}

#[test]
fn a_secret_is_found_through_json_escapes() {
    for (text, redacted) in [
        (r"\u5bc6\u7801\u662fTr0ub4dor\u8bf7", r"\u5bc6\u7801\u662f[REDACTED]\u8bf7"),
        (r"\ud83d\udd11 password: Gr\u00fc\u00dfe2026 ok", r"\ud83d\udd11 password: [REDACTED] ok"),
        (r"password: \u0022two words\u0022", r"password: \u0022[REDACTED]\u0022"),
        (r"postgres:\/\/ann:Tr0ub4dor@db\/shop", r"postgres:\/\/ann:[REDACTED]@db\/shop"),
        (r"\\u5bc6\\u7801: Tr0ub4dor \ud83d \u", r"\\u5bc6\\u7801: Tr0ub4dor \ud83d \u"),
    ] {
        assert_eq!(secrets::redact(text), redacted);
    }
}
