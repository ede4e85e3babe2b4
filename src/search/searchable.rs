//! The text that search may see: all but the secrets.

use std::borrow::Cow;
use std::ops::Range;

use crate::markdown::Form;
use crate::markdown::secrets::{self, Secret};
use crate::workspace::File;

pub struct Searchable<'a> {
    file: &'a File,
    /// Found in the whole text, since a private key can run over several entries.
    secrets: Vec<Secret>,
}

impl<'a> Searchable<'a> {
    pub fn new(file: &'a File) -> Self {
        Self { file, secrets: secrets::find(file.text()) }
    }

    pub fn text(&self, index: usize) -> Cow<'a, str> {
        let entry = self.file.entry(index);
        match self.file.document.form {
            Form::Conversation => without_secrets(entry.text()),
            Form::Markdown | Form::Records => leave_out(self.file.text(), entry.body.clone(), &self.secrets),
        }
    }
}

pub fn without_secrets(text: &str) -> Cow<'_, str> {
    leave_out(text, 0..text.len(), &secrets::find(text))
}

fn leave_out<'a>(text: &'a str, part: Range<usize>, secrets: &[Secret]) -> Cow<'a, str> {
    let later = &secrets[secrets.partition_point(|secret| secret.span.end <= part.start)..];
    let (mut kept, mut from) = (String::new(), part.start);
    for Secret { span, .. } in later.iter().take_while(|secret| secret.span.start < part.end) {
        kept.extend([&text[from..span.start.max(from)], " "]);
        from = span.end.min(part.end);
    }
    if kept.is_empty() { text[part].into() } else { (kept + &text[from..part.end]).into() }
}
