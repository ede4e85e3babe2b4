//! Finds keys and labelled passwords. Every output passes through here, so it has to start in microseconds.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

pub const MASK: &str = "••••••••";
pub const REDACTED: &str = "[REDACTED]";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub span: Range<usize>,
    pub kind: &'static str,
}

#[derive(Clone, Copy)]
enum Shape {
    /// The trigger starts the key, and at least this many key characters follow.
    Prefixed(usize),
    /// The trigger comes before a value of at least this length.
    Before(usize),
    Password,
    Token,
    Url,
    Telegram,
    PrivateKey,
}

const TRIGGERS: &[(&[&str], Shape, &str)] = &[
    (&["sk-", "gsk_", "xai-", "pplx-", "tvly-", "hf_", "r8_", "ntn_"], Shape::Prefixed(20), "an API key"),
    (&["sk_live_", "sk_test_", "rk_live_", "whsec_"], Shape::Prefixed(16), "a Stripe key"),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], Shape::Prefixed(20), "a GitHub token"),
    (&["glpat-", "npm_", "pypi-", "dop_v1_", "shpat_", "SG."], Shape::Prefixed(20), "an access token"),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"], Shape::Prefixed(10), "a Slack token"),
    (&["AKIA", "ASIA"], Shape::Prefixed(16), "an AWS key"),
    (&["AIza", "ya29.", "GOCSPX-"], Shape::Prefixed(24), "a Google key"),
    (&["eyJ"], Shape::Prefixed(40), "a web token"),
    (&["bearer "], Shape::Before(16), "a bearer token"),
    (&["hooks.slack.com/services/", "discord.com/api/webhooks/"], Shape::Before(20), "a webhook address"),
    (&["password", "passwd", "passphrase", "pwd", "passwort", "kennwort", "contraseña"], Shape::Password, "a password"),
    (&["密码", "密碼", "パスワード", "пароль", "Пароль", "ПАРОЛЬ"], Shape::Password, "a password"),
    (
        &["token", "secret", "key", "schlüssel", "密钥", "令牌", "トークン", "キー", "токен", "Токен", "ключ", "Ключ"],
        Shape::Token,
        "a token",
    ),
    (&["://"], Shape::Url, "a password in an address"),
    (&[":AA"], Shape::Telegram, "a Telegram token"),
    (&["PRIVATE KEY-----"], Shape::PrivateKey, "a private key"),
];

type Trigger = (&'static str, Shape, &'static str);

static FINDER: LazyLock<(Option<AhoCorasick>, Vec<Trigger>)> = LazyLock::new(|| {
    let triggers: Vec<Trigger> =
        TRIGGERS.iter().flat_map(|&(words, shape, kind)| words.iter().map(move |&word| (word, shape, kind))).collect();
    let finder = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(triggers.iter().map(|trigger| trigger.0));
    (finder.ok(), triggers)
});

/// The secrets in `text`, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let (finder, triggers) = &*FINDER;
    let mut found: Vec<Secret> = Vec::new();
    for hit in finder.iter().flat_map(|finder| finder.find_iter(text)) {
        let covered_to = found.last().map_or(0, |last| last.span.end);
        if hit.start() < covered_to {
            continue;
        }
        let (word, shape, kind) = triggers[hit.pattern().as_usize()];
        if let Some(span) = value(text, hit.range(), word, shape) {
            found.push(Secret { span: span.start.max(covered_to)..span.end, kind });
        }
    }
    found
}

pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, MASK)
}

/// Masks every string in a JSON value.
pub fn mask_json(value: &mut serde_json::Value) {
    super::conversation::for_each_string(value, &mut |text| {
        if let Cow::Owned(masked) = mask(text) {
            *text = masked;
        }
    });
}

pub fn redact(text: &str) -> Cow<'_, str> {
    replace(text, REDACTED)
}

/// Keeps the number of lines, so that places still hold.
fn replace<'a>(text: &'a str, with: &str) -> Cow<'a, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return text.into();
    }
    let (mut out, mut copied) = (String::new(), 0);
    for Secret { span, .. } in secrets {
        out.push_str(&text[copied..span.start]);
        for line in super::lines::split(&text[span.clone()]) {
            out.extend([with, &line[super::lines::content(line).len()..]]);
        }
        copied = span.end;
    }
    (out + &text[copied..]).into()
}

/// No secret is this long, and the bound keeps a line of triggers from taking quadratic time.
const LONGEST: usize = 8192;

fn value(text: &str, trigger: Range<usize>, word: &str, shape: Shape) -> Option<Range<usize>> {
    let rest = &text[trigger.end..text.floor_char_boundary(trigger.end + LONGEST)];
    let is_key_char = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let run =
        |accepts: &dyn Fn(char) -> bool| rest[..rest.find(|c| !accepts(c)).unwrap_or(rest.len())].trim_end_matches('.');
    let after = |length: usize| trigger.end..trigger.end + length;
    match shape {
        Shape::Prefixed(shortest) => {
            let before = &text[..trigger.start];
            let starts_word = !before.ends_with(|c: char| c.is_ascii_alphanumeric()) || before.ends_with("\\n");
            let key = (starts_word && &text[trigger.clone()] == word).then(|| run(&is_key_char))?;
            (key.len() >= shortest && !reads_as_words(key)).then(|| trigger.start..trigger.end + key.len())
        }
        Shape::Before(shortest) => {
            let key = run(&|c| is_key_char(c) || matches!(c, '/' | '+' | '='));
            (key.len() >= shortest && !reads_as_words(key) && !is_placeholder(key)).then(|| after(key.len()))
        }
        Shape::Password | Shape::Token => {
            let span = labelled_value(rest, matches!(shape, Shape::Password))?;
            Some(trigger.end + span.start..trigger.end + span.end)
        }
        Shape::Url => {
            let (user, password) = run(&|c| !c.is_whitespace() && c != '/').rsplit_once('@')?.0.split_once(':')?;
            let start = trigger.end + user.len() + 1;
            (password.len() >= 3 && !is_placeholder(password)).then(|| start..start + password.len())
        }
        Shape::Telegram => {
            let digits = text[..trigger.start].bytes().rev().take(12).take_while(u8::is_ascii_digit).count();
            let key = (digits >= 8).then(|| run(&is_key_char))?;
            (key.len() >= 30).then(|| trigger.start - digits..trigger.end + key.len())
        }
        Shape::PrivateKey => {
            let body =
                rest.find("-----END").map_or_else(|| rest.split("\n\n").next().unwrap_or(rest), |end| &rest[..end]);
            let start = trigger.end + body.len() - body.trim_start().len();
            let opens =
                text[text.floor_char_boundary(trigger.start.saturating_sub(24))..trigger.start].contains("BEGIN");
            (opens && body.trim().len() >= 16 && !body.contains(REDACTED) && !body.contains(MASK))
                .then(|| start..start + body.trim().len())
        }
    }
}

/// The value in `…: value`, `… = "value"` or `… for staging is value`, where `rest` follows the label.
fn labelled_value(rest: &str, is_password: bool) -> Option<Range<usize>> {
    const SEPARATORS: [&str; 10] = [":", "：", "=", " is ", " ist ", " lautet ", "是", "为", "は", " — "];
    let window =
        rest[..rest.floor_char_boundary(if is_password { 40 } else { 24 })].split(['\n', ',', ';', '。']).next()?;
    let continues_word = rest.starts_with(|c: char| c.is_ascii_alphabetic());
    let (at, separator) = match SEPARATORS.iter().filter_map(|&mark| Some((window.find(mark)?, mark))).min() {
        _ if continues_word => return None,
        _ if rest.starts_with(" `") => (0, " "),
        Some(found) => found,
        None if is_password && rest.starts_with(' ') => (0, " "),
        None => return None,
    };
    let is_direct =
        matches!(separator, ":" | "：" | "=") && window[..at].trim_matches(['*', '"', '\'', '`', ' ', '\\']).is_empty();
    let lead = rest[at + separator.len()..].trim_start_matches([' ', '\t', '\u{a0}', '*', '\\']);
    let quote = lead.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'));
    let lead = &lead[quote.map_or(0, char::len_utf8)..];
    let ends_value = |c: char| match quote {
        Some(quote) => c == quote || c == '\\' || c == '\n' || c == '\r',
        None => c.is_whitespace() || matches!(c, '"' | '`' | '\\' | '，' | '。' | '）' | '、'),
    };
    let mut value = &lead[..lead.find(ends_value).unwrap_or(lead.len())];
    if quote.is_none() {
        let is_ascii = value.starts_with(|c: char| c.is_ascii());
        value = value[..value.find(|c: char| is_ascii && c > '\u{2fff}').unwrap_or(value.len())]
            .trim_end_matches([',', '.', ';', ')', '*']);
    }
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let has_letter = value.contains(char::is_alphabetic);
    let has_symbol = value.contains(['!', '@', '#', '$', '%', '^', '&', '+']) && value.is_ascii();
    let stands_alone = is_direct
        && (quote.is_some() || super::lines::split(&lead[value.len()..]).next().is_none_or(super::lines::is_blank));
    let is_secret = match is_password {
        true if stands_alone && value.is_ascii() => value.len() >= 4 && !is_status(value),
        true if is_direct && has_digit => {
            value.len() >= 4 && !value.contains(['-', ':']) || has_letter && value.len() >= 6
        }
        true => value.len() >= 6 && has_letter && (has_digit || has_symbol) && value.is_ascii(),
        false => {
            value.len() >= if is_direct { 12 } else { 20 }
                && has_digit
                && has_letter
                && value.is_ascii()
                && !value.contains(' ')
        }
    };
    let start = rest.len() - lead.len();
    (is_secret && !is_placeholder(value)).then(|| start..start + value.len())
}

/// `sk-learn-compatible-estimators` is a name, not a key.
fn reads_as_words(key: &str) -> bool {
    key.split(['-', '_', '.'])
        .all(|part| part.len() < 14 && (part.bytes().all(|b| b.is_ascii_lowercase()) || part.len() <= 4))
}

/// What people write where the secret itself is kept elsewhere.
fn is_placeholder(value: &str) -> bool {
    let is_variable = value.contains('_') && value.bytes().all(|b| b.is_ascii_uppercase() || b == b'_');
    let is_file = [".md", ".json", ".env", ".txt", ".pem", ".yaml", ".toml"].iter().any(|end| value.ends_with(end));
    let lower = value.to_lowercase();
    is_variable
        || is_file
        || value.starts_with(['<', '{', '[', '(', '~', '/', '•', '…'])
        || value.strip_prefix('$').is_some_and(|name| {
            name.starts_with(['{', '(']) || name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_')
        })
        || ["://", "***", "xxxx", "...", "your", "redacted", "1password", "process.env"]
            .iter()
            .any(|part| lower.contains(part))
        || lower == "password"
}

fn is_status(value: &str) -> bool {
    const WORDS: [&str; 18] = [
        "none",
        "null",
        "true",
        "false",
        "required",
        "changed",
        "reset",
        "rotated",
        "unknown",
        "same",
        "unchanged",
        "expired",
        "done",
        "bitwarden",
        "keychain",
        "vault",
        "empty",
        "disabled",
    ];
    WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
}
