//! Finds keys and labelled passwords. Every output passes through here, so it has to start in microseconds.

mod escapes;
mod formats;
mod labelled;
mod look_alikes;
mod triggers;

use std::borrow::Cow;
use std::ops::Range;

use escapes::Unescaped;

use super::lines;

pub const MASK: &str = "••••••••";
pub const REDACTED: &str = "[REDACTED]";
const PRIVATE_KEY: &str = "a private key";

/// A value is judged by this many of its first bytes, so that a line of triggers doesn't take quadratic time.
const SAMPLE: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub span: Range<usize>,
    pub kind: &'static str,
}

impl Secret {
    /// The part of `text` by which it is known again: a private key needs the marks around it.
    pub fn with_marks(&self, text: &str) -> Range<usize> {
        if self.kind != PRIVATE_KEY {
            return self.span.clone();
        }
        let (above, below) = (text[..self.span.start].trim_end(), text[self.span.end..].trim_start());
        let end = if below.starts_with("-----END") { text.len() - below.len() + 1 } else { self.span.end };
        above.trim_end_matches('-').len()..end
    }
}

/// Where the private keys stand, from the line of their opening mark to that of their closing one.
pub fn private_keys(text: &str) -> Vec<Range<usize>> {
    let secrets = if text.contains("PRIVATE KEY") { find(text) } else { Vec::new() };
    secrets.iter().filter(|secret| secret.kind == PRIVATE_KEY).map(|key| key.with_marks(text)).collect()
}

/// The secrets in `text`, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let Some(plain) = Unescaped::of(text) else { return find_as_written(text) };
    let found = find_as_written(&plain.text).into_iter();
    found.map(|secret| Secret { span: plain.in_original(secret.span), ..secret }).collect()
}

fn find_as_written(text: &str) -> Vec<Secret> {
    let mut found: Vec<Secret> = Vec::new();
    for hit in triggers::find(text) {
        // A label comes before its value, so a key between the two is met after that value.
        let earlier = found.partition_point(|secret| secret.span.start <= hit.span.start);
        if found[..earlier].last().is_some_and(|secret| secret.span.contains(&hit.span.start)) {
            continue;
        }
        let Some(mut span) = hit.secret() else { continue };
        let before = found.partition_point(|secret| secret.span.end <= span.start);
        let after = found.partition_point(|secret| secret.span.start < span.end);
        for overlapped in found.drain(before..after) {
            span = span.start.min(overlapped.span.start)..span.end.max(overlapped.span.end);
        }
        found.insert(before, Secret { span, kind: hit.trigger.kind });
    }
    found
}

pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, MASK)
}

/// Masks a piece of a file, in which a private key's lines can stand without the mark that opens it.
pub fn mask_piece(text: &str) -> String {
    let is_key_line = |line: &str| {
        let is_encoded = line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        line.len() >= 60 && is_encoded && !line.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let masked = mask(text);
    let parts = lines::split(&masked).flat_map(|line| {
        let content = lines::content(line);
        [if is_key_line(content.trim()) { MASK } else { content }, &line[content.len()..]]
    });
    parts.collect()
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
        for line in lines::split(&text[span.clone()]) {
            out.extend([with, &line[lines::content(line).len()..]]);
        }
        copied = span.end;
    }
    (out + &text[copied..]).into()
}

/// At most the first `bytes` of `text`.
fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The start of `text`, as far as `accepts` takes each character.
fn run(text: &str, accepts: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !accepts(c)).unwrap_or(text.len())]
}
