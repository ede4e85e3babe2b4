//! Secrets that a label gives away: `password: …`, `API_KEY="…"`, `the token for staging is …`.

use std::ops::Range;

use super::look_alikes::{is_placeholder, is_status, names_other_key, names_other_thing, reads_as_words};
use super::triggers::Hit;
use super::{SAMPLE, run, start_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Password,
    /// `pw` or `pass`, which also mean other things.
    Abbreviation,
    Pin,
    Token,
}

const ASSIGNMENTS: [&str; 4] = [":", "：", "=>", "="];
const LINKING_WORDS: [&str; 19] = [
    " is ", " was ", " war ", " был ", " now ", " to ", " ist ", " lautet ", " est ", " es ", " é ", "是", "为", "は",
    "는", " — ", " - ", "→", "|",
];

/// Where the value stands in the text after the label.
pub fn value(hit: &Hit, label: Label) -> Option<Range<usize>> {
    let rest = hit.after();
    let is_other_word = match label {
        Label::Password => false,
        Label::Abbreviation | Label::Pin => !hit.starts_word(),
        Label::Token => names_other_key(hit.before()),
    };
    if is_other_word || rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let secret_at = |start: usize, is_assigned: bool| {
        let sample = Value::read(start_of(&rest[start..], SAMPLE));
        sample.is_secret(label, is_assigned).then(|| {
            let whole = Value::read(&rest[start..]);
            start + whole.start..start + whole.start + whole.text.len()
        })
    };
    let beyond_marks =
        start_of(rest, 8).trim_start_matches(['*', '_', '"', '\'', '`', '\\', ' ', '\u{a0}', '\u{202f}']);
    let marks = start_of(rest, 8).len() - beyond_marks.len();
    if let Some(sign) = ASSIGNMENTS.iter().find(|sign| rest[marks..].starts_with(**sign)) {
        return secret_at(marks + sign.len(), true);
    }
    let reach = match label {
        Label::Password => 48,
        Label::Token => 24,
        Label::Pin => 10,
        Label::Abbreviation => return None,
    };
    let clause = run(start_of(rest, reach), |c| !matches!(c, '\n' | '\r' | ',' | ';' | '。'));
    let after_separators = clause.char_indices().filter_map(|(at, _)| {
        let separator = ASSIGNMENTS.iter().chain(&LINKING_WORDS).find(|mark| clause[at..].starts_with(**mark))?;
        (!names_other_thing(&clause[..at])).then_some(at + separator.len())
    });
    // `--password value`, or a value in backticks right after its label.
    let is_adjacent = rest.starts_with(" `") || (label != Label::Pin && rest.starts_with(' '));
    is_adjacent.then_some(0).into_iter().chain(after_separators).find_map(|start| secret_at(start, false))
}

/// The word, or the text in quotes, that follows a label and its separator.
struct Value<'a> {
    start: usize,
    text: &'a str,
    /// It is in quotes, or no sentence goes on after it.
    stands_alone: bool,
}

impl<'a> Value<'a> {
    fn read(after_separator: &'a str) -> Self {
        let lead = after_separator.trim_start_matches([' ', '\t', '\u{a0}', '\u{3000}', '*', '\\']);
        let closing_quote = lead.chars().next().and_then(closing_quote);
        let lead = lead.strip_prefix(|_| closing_quote.is_some()).unwrap_or(lead);
        let is_ideographic = lead.starts_with(is_east_asian);
        let text = run(lead, |c| match closing_quote {
            Some(quote) => !matches!(c, '\n' | '\r') && c != quote,
            None if is_east_asian(c) => is_ideographic && c.is_alphanumeric(),
            None => !c.is_whitespace() && !matches!(c, '"' | '`'),
        });
        // In JSON, line ends and quotes come escaped.
        let text = text.split("\\n").next().unwrap_or(text).trim_end_matches('\\');
        let text = if closing_quote.is_some() { text } else { text.trim_end_matches([',', '.', ';', ')', '*']) };
        let after = &lead[text.len()..];
        let goes_on = after.starts_with([' ', '\u{a0}'])
            && after.trim_start_matches([' ', '\u{a0}']).starts_with(|c| !"\r\n(|#<-—/".contains(c));
        Self { start: after_separator.len() - lead.len(), text, stands_alone: closing_quote.is_some() || !goes_on }
    }

    /// With `is_assigned`, only a colon or an equals sign stands between the label and the value.
    fn is_secret(&self, label: Label, is_assigned: bool) -> bool {
        let text = self.text;
        let has_digit = || text.contains(|c: char| c.is_ascii_digit());
        let has_letter = || text.contains(char::is_alphabetic);
        let has_symbol = || text.contains(['!', '@', '#', '$', '%', '^', '&', '+']);
        let is_number = || text.len() >= 4 && text.bytes().all(|byte| byte.is_ascii_digit());
        // Without spaces between words, a whole sentence would pass for a password.
        let may_be_sentence = || text.contains(is_east_asian);
        let is_mixed = || text.len() >= 6 && has_letter() && (has_digit() || has_symbol()) && !may_be_sentence();
        let fits = match label {
            Label::Password if is_assigned => {
                let is_word = self.stands_alone && text.len() >= 4 && has_letter() && !may_be_sentence();
                (is_word && !is_status(text))
                    || is_number()
                    || (text.len() >= 4 && has_letter() && has_digit())
                    || is_mixed()
            }
            Label::Password => is_mixed() || (is_number() && text.len() >= 6 && self.stands_alone),
            Label::Abbreviation => is_mixed() && !(text.contains(['-', '/', '.']) && reads_as_words(text)),
            Label::Pin => is_number() && text.len() <= 8,
            Label::Token => {
                let is_long = text.len() >= if is_assigned { 12 } else { 20 };
                let is_one_word = || text.bytes().all(|byte| byte.is_ascii_graphic() && !b"()[]".contains(&byte));
                is_long && has_digit() && has_letter() && is_one_word() && !reads_as_words(text)
            }
        };
        fits && !is_placeholder(text)
    }
}

fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '"' | '\'' | '`' => Some(opening),
        '“' => Some('”'),
        '„' => Some('“'),
        '‘' => Some('’'),
        '«' => Some('»'),
        '「' => Some('」'),
        _ => None,
    }
}

/// Chinese, Japanese and Korean letters, and their punctuation.
fn is_east_asian(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{ffef}')
}
