mod parsing;
mod properties;
mod scanning;
mod secrets;
mod splicing;

use super::{Document, Form};

fn markdown(text: &str) -> Document {
    Document::parse(text.into(), Form::Markdown)
}
