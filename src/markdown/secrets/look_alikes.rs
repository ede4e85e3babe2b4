//! What stands where a secret would, and isn't one.

use super::MASK;

/// `sk-learn-compatible-estimators`, `some-cache-name-v2` and `src/Main_v2.rs` are names, not keys.
pub fn reads_as_words(value: &str) -> bool {
    value.split(['-', '_', '.', '/', ':', '\\']).all(is_word)
}

/// A word in one case or with a capital, a number, or such a word and then a number.
fn is_word(part: &str) -> bool {
    let letters = part.trim_end_matches(|c: char| c.is_ascii_digit()).as_bytes();
    let is_lower = || letters.iter().skip(1).all(u8::is_ascii_lowercase) && letters.iter().all(u8::is_ascii_alphabetic);
    let is_upper = || letters.iter().all(u8::is_ascii_uppercase);
    part.len() <= 3 || (part.len() < 14 && (is_lower() || is_upper()))
}

/// What people write where the secret itself is kept elsewhere.
pub fn is_placeholder(value: &str) -> bool {
    const FILES: [&str; 8] = [".md", ".json", ".env", ".txt", ".pem", ".yaml", ".toml", ".kdbx"];
    const HINTS: [&str; 8] = ["://", "***", "xxxx", "...", "redacted", "1password", "process.env", "os.environ"];
    let is_shouted = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let is_variable = match value.strip_prefix('$') {
        Some(name) => name.starts_with(['{', '(']) || is_shouted(name),
        None => value.contains('_') && is_shouted(value),
    };
    // A Base64 key can start with a slash too.
    let is_path = value.starts_with("~/") || (value.contains(['/', '\\']) && reads_as_words(value));
    let lower = value.to_lowercase();
    is_variable
        || is_path
        || value.starts_with(['<', '{', '[', '(', '…'])
        || value.contains(MASK)
        || FILES.iter().any(|end| value.ends_with(end))
        || HINTS.iter().any(|hint| lower.contains(hint))
        || lower.starts_with("your")
        || lower == "password"
}

/// A word about a password, as in `Password: changed`.
pub fn is_status(value: &str) -> bool {
    const WORDS: &str = "none null true false required optional changed reset rotated updated stored saved unknown same \
        unchanged expired done empty disabled enabled string bitwarden keychain keepass vault \
        geändert unbekannt keins cambiada changé изменён изменен сброшен нет";
    is_among(&value.to_lowercase(), WORDS)
}

/// Whether the text before `key` or `token` ends in a word such as `public` or `cache`.
pub fn names_other_key(before: &str) -> bool {
    const WORDS: &str = "public pub host cache primary foreign sort partition idempotency dedup object hot mon tur";
    let end = before[before.floor_char_boundary(before.len().saturating_sub(16))..].trim_end_matches([' ', '_', '-']);
    end.rsplit(|c: char| !c.is_alphabetic()).next().is_some_and(|word| is_among(word, WORDS))
}

/// Whether the words after a label make it name something else, as in `key commit` or `password policy`.
pub fn names_other_thing(words: &str) -> bool {
    const WORDS: &str = "commit fingerprint ticket policy path name id address contract budget limit count length";
    words.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).is_some_and(|word| is_among(word, WORDS))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
