//! The words that a secret starts with or follows.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::formats;
use super::labelled::{self, Label};

#[derive(Clone, Copy)]
enum Shape {
    /// The trigger starts the key, and at least this many key characters follow.
    Prefixed(usize),
    /// The trigger comes before a value of at least this length.
    Before(usize),
    Labelled(Label),
    /// A command, one of whose flags may take a password.
    Command(&'static [&'static str]),
    /// A name and a password, with a slash between them.
    Pair,
    Address,
    Telegram,
    PrivateKey,
}

const PASSWORD: Shape = Shape::Labelled(Label::Password);
const TOKEN: Shape = Shape::Labelled(Label::Token);

/// Only ASCII letters match in either case, so other scripts list their spellings.
const TRIGGERS: &[(&[&str], Shape, &str)] = &[
    (
        &["sk-", "sk_", "gsk_", "xai-", "pplx-", "tvly-", "hf_", "r8_", "ntn_", "nvapi-"],
        Shape::Prefixed(20),
        "an API key",
    ),
    (&["sk_live_", "sk_test_", "rk_live_", "whsec_"], Shape::Prefixed(16), "a Stripe key"),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], Shape::Prefixed(20), "a GitHub token"),
    (&["glpat-", "npm_", "pypi-", "dop_v1_", "shpat_", "SG.", "lin_api_"], Shape::Prefixed(20), "an access token"),
    (&["sbp_", "dckr_pat_", "tskey-", "hvs.", "ATATT"], Shape::Prefixed(20), "an access token"),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxc-", "xapp-"], Shape::Prefixed(10), "a Slack token"),
    (&["AKIA", "ASIA"], Shape::Prefixed(16), "an AWS key"),
    (&["LTAI", "AKID"], Shape::Prefixed(16), "a cloud access key"),
    (&["AIza", "ya29.", "GOCSPX-"], Shape::Prefixed(24), "a Google key"),
    (&["eyJ"], Shape::Prefixed(40), "a web token"),
    (&["AGE-SECRET-KEY-"], Shape::Prefixed(40), "a private key"),
    (&["bearer "], Shape::Before(16), "a bearer token"),
    (&["authorization: basic "], Shape::Before(8), "a password"),
    (
        &["hooks.slack.com/services/", "discord.com/api/webhooks/", "/bot/v2/hook/"],
        Shape::Before(20),
        "a webhook address",
    ),
    (
        &["password", "passwd", "passphrase", "passcode", "pwd", "passwort", "kennwort", "wachtwoord"],
        PASSWORD,
        "a password",
    ),
    (&["contraseña", "senha", "mot de passe", "hasło", "şifre", "Şifre", "mật khẩu"], PASSWORD, "a password"),
    (&["密码", "密碼", "口令", "パスワード", "비밀번호", "пароль", "Пароль", "ПАРОЛЬ"], PASSWORD, "a password"),
    (&["pw", "pass"], Shape::Labelled(Label::Abbreviation), "a password"),
    (&["pin", "пин", "Пин", "ПИН", "暗証番号"], Shape::Labelled(Label::Pin), "a PIN"),
    (&["token", "secret", "key", "schlüssel", "clé", "clave", "chave"], TOKEN, "a token"),
    (&["密钥", "秘钥", "令牌", "トークン", "キー", "토큰", "токен", "Токен", "ключ", "Ключ"], TOKEN, "a token"),
    (&["mysql", "mariadb"], Shape::Command(&[" -p"]), "a password"),
    (&["sshpass"], Shape::Command(&[" -p ", " -p"]), "a password"),
    (&["redis-cli"], Shape::Command(&[" -a ", " --pass "]), "a password"),
    (&["login", "credentials", "creds", "zugang", "логин", "Логин", "账号"], Shape::Pair, "a password"),
    (&["curl "], Shape::Command(&["-u ", "--user "]), "a password"),
    (&["://"], Shape::Address, "a password in an address"),
    (&[":AA"], Shape::Telegram, "a Telegram token"),
    (&["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"], Shape::PrivateKey, super::PRIVATE_KEY),
];

pub struct Trigger {
    word: &'static str,
    shape: Shape,
    pub kind: &'static str,
}

/// A trigger in a text.
pub struct Hit<'a> {
    text: &'a str,
    pub span: Range<usize>,
    pub trigger: &'static Trigger,
}

static FINDER: LazyLock<(Option<AhoCorasick>, Vec<Trigger>)> = LazyLock::new(|| {
    let triggers: Vec<Trigger> = TRIGGERS
        .iter()
        .flat_map(|&(words, shape, kind)| words.iter().map(move |&word| Trigger { word, shape, kind }))
        .collect();
    let finder = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(triggers.iter().map(|trigger| trigger.word));
    (finder.ok(), triggers)
});

pub fn find(text: &str) -> impl Iterator<Item = Hit<'_>> {
    let (finder, triggers) = &*FINDER;
    let matches = finder.iter().flat_map(move |finder| finder.find_iter(text));
    let hits =
        matches.map(move |found| Hit { text, span: found.range(), trigger: &triggers[found.pattern().as_usize()] });
    hits.flat_map(|hit| std::iter::successors(Some(hit), Hit::next_clause).take(MOST_CLAUSES))
}

const MOST_CLAUSES: usize = 4;

impl Hit<'_> {
    /// In "the password for A is x and for B is y", the label holds for the second clause too.
    fn next_clause(&self) -> Option<Self> {
        let Shape::Labelled(Label::Password) = self.trigger.shape else { return None };
        // The first value may have been redacted already.
        let clause = super::start_of(self.after(), super::SAMPLE).lines().next()?;
        let redacted = || clause.find(super::REDACTED).map(|at| self.span.end + at + super::REDACTED.len());
        let end = self.secret().map(|secret| secret.end).or_else(redacted)?;
        let rest = self.text[end..].trim_start_matches([',', '`', '"', '\'']);
        let joint = [" and ", " und ", " и "].into_iter().find(|joint| rest.starts_with(joint))?;
        let start = self.text.len() - rest.len();
        Some(Self { span: start..start + joint.len() - 1, ..*self })
    }

    pub fn before(&self) -> &str {
        &self.text[..self.span.start]
    }

    pub fn after(&self) -> &str {
        &self.text[self.span.end..]
    }

    /// An escaped line feed, as in JSON, also ends the word before.
    pub fn starts_word(&self) -> bool {
        !self.before().ends_with(|c: char| c.is_ascii_alphanumeric()) || self.before().ends_with("\\n")
    }

    /// The secret that this trigger starts or announces, if there is one.
    pub fn secret(&self) -> Option<Range<usize>> {
        let Range { start, end } = self.span;
        let in_text = |span: Range<usize>| end + span.start..end + span.end;
        match self.trigger.shape {
            Shape::Prefixed(shortest) => {
                let is_prefix = self.starts_word() && &self.text[start..end] == self.trigger.word;
                Some(start..end + is_prefix.then(|| formats::key(self.after(), shortest))??.len())
            }
            Shape::Before(shortest) => Some(end..end + formats::credential(self.after(), shortest)?.len()),
            Shape::Labelled(label) => labelled::value(self, label).map(in_text),
            Shape::Command(flags) => formats::password_after_flag(self.after(), flags).map(in_text),
            Shape::Pair => formats::password_after_name(self.after()).map(in_text),
            Shape::Address => formats::password_in_address(self.after()).map(in_text),
            Shape::Telegram => {
                let bot_number = self.before().bytes().rev().take(12).take_while(u8::is_ascii_digit).count();
                Some(start - bot_number..end + (bot_number >= 8).then(|| formats::key(self.after(), 30))??.len())
            }
            Shape::PrivateKey => formats::private_key(self.before(), self.after()).map(in_text),
        }
    }
}
