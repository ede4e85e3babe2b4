//! Secrets that their form gives away. Each function takes the text after a trigger.

use std::ops::Range;

use super::look_alikes::{is_placeholder, reads_as_words};
use super::{SAMPLE, run, start_of};
use crate::markdown::{lines, syntax};

fn is_key_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.')
}

pub fn key(rest: &str, shortest: usize) -> Option<&str> {
    random_run(rest, shortest, is_key_char)
}

/// A key that may also be Base64 or a path, as in a header or a webhook address.
pub fn credential(rest: &str, shortest: usize) -> Option<&str> {
    random_run(rest, shortest, |c| is_key_char(c) || matches!(c, '/' | '+' | '='))
}

fn random_run(rest: &str, shortest: usize, accepts: fn(char) -> bool) -> Option<&str> {
    let run_in = |text| run(text, accepts).trim_end_matches('.');
    let sample = run_in(start_of(rest, SAMPLE));
    let is_blanked_out = || sample.trim_matches(['x', 'X', '0']).is_empty();
    (sample.len() >= shortest && !reads_as_words(sample) && !is_blanked_out()).then(|| run_in(rest))
}

/// The password in `user:password@host`.
pub fn password_in_address(rest: &str) -> Option<Range<usize>> {
    let authority = run(rest, |c| !c.is_whitespace() && !matches!(c, '/' | '"'));
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = user.len() + 1;
    (password.len() >= 3 && !is_placeholder(password)).then(|| start..start + password.len())
}

/// The password in `: admin / SECRET`, early in the same line.
pub fn password_after_name(rest: &str) -> Option<Range<usize>> {
    const REACH: usize = 64;
    let (lead, _) = run(start_of(rest, REACH), |c| !matches!(c, '\n' | '\r' | ',' | ';')).split_once(" / ")?;
    let is_announced =
        lead.contains([':', '：', '=']) || lead.split(' ').any(|word| matches!(word, "is" | "are" | "ist"));
    let value = rest[lead.len() + " / ".len()..].trim_start_matches(['`', '*']);
    let password = run(value, |c| c.is_ascii_graphic() && !matches!(c, '`' | '"' | '\\'));
    let password = password.trim_end_matches([',', '.', ';', ')', '*']);
    let is_mixed = password.contains(|c: char| c.is_ascii_digit()) && password.contains(char::is_alphabetic);
    let is_name = password.contains(['-', '/', '.']) && reads_as_words(password);
    let start = rest.len() - value.len();
    (is_announced && password.len() >= 7 && is_mixed && !is_name && !is_placeholder(password))
        .then(|| start..start + password.len())
}

/// The password in `-pSECRET` or `-u user:SECRET`, early in the same line. A flag for a user takes both.
pub fn password_after_flag(rest: &str, flags: &[&str]) -> Option<Range<usize>> {
    let command = start_of(rest, SAMPLE).split(['\n', '\r', '`', '|', ';']).next()?;
    let (flag, at) = flags.iter().find_map(|flag| Some((flag, command.find(flag)? + flag.len())))?;
    let quote = rest[at..].chars().next().filter(|c| matches!(c, '"' | '\''));
    let start = at + usize::from(quote.is_some());
    let value = run(&rest[start..], |c| quote.map_or(c != ' ', |quote| c != quote) && !c.is_control() && c != '`');
    let password = if flag.contains('u') { value.split_once(':')?.1 } else { value };
    let end = start + value.len();
    (password.len() >= 4 && !is_placeholder(password)).then(|| end - password.len()..end)
}

/// The lines between `BEGIN` and `END`. Those of a key that was cut off end with their paragraph.
pub fn private_key(before: &str, rest: &str) -> Option<Range<usize>> {
    const LONGEST: usize = 16 << 10;
    const HEADERS: [&str; 4] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];
    if !before[before.floor_char_boundary(before.len().saturating_sub(24))..].contains("BEGIN") {
        return None;
    }
    let up_to_mark = start_of(rest, LONGEST).split("-----").next()?;
    let body = if rest[up_to_mark.len()..].starts_with("-----END") {
        up_to_mark
    } else {
        let is_preamble =
            |line: &&str| lines::is_blank(line) || HEADERS.iter().any(|name| line.trim().starts_with(name));
        let preamble: usize = lines::split(up_to_mark).take_while(is_preamble).map(str::len).sum();
        let starts_block = |line: &str| syntax::bullet(line).is_some() || syntax::heading(line).is_some();
        let paragraph =
            lines::split(&up_to_mark[preamble..]).take_while(|line| !lines::is_blank(line) && !starts_block(line));
        &up_to_mark[..preamble + paragraph.map(str::len).sum::<usize>()]
    };
    let start = body.len() - body.trim_start().len();
    let body = body.trim();
    let is_encoded = |word: &str| word.len() >= 16 && !reads_as_words(word);
    let has_key = body.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/')).any(is_encoded);
    has_key.then(|| start..start + body.len())
}
