//! The JSON form of a conversation.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::document::{Document, EntryKind, Flaw, FlawKind};

/// A conversation file. Fields that memtend doesn't know are kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    #[serde(default)]
    pub session_id: Value,
    #[serde(default)]
    pub timestamp: Value,
    #[serde(default)]
    pub context: Vec<Message>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    #[serde(default)]
    pub role: String,
    #[serde(default)]
    pub content: Value,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl Conversation {
    /// The field with the time of the newest message, which only memtend writes.
    pub const UPDATED: &str = "updated";

    /// When the newest message was added, if that is known, or else when the conversation began.
    pub fn last_active(&self) -> Option<chrono::DateTime<chrono::FixedOffset>> {
        let updated = self.other.get(Self::UPDATED).and_then(Value::as_str);
        updated.and_then(|time| chrono::DateTime::parse_from_rfc3339(time).ok()).max(self.time())
    }

    /// An emptied file is a conversation without messages.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        if text.trim().is_empty() { Ok(Self::default()) } else { serde_json::from_str(text) }
    }

    pub fn time(&self) -> Option<chrono::DateTime<chrono::FixedOffset>> {
        chrono::DateTime::parse_from_rfc3339(self.timestamp.as_str()?).ok()
    }

    /// Whether [`Self::to_json`] would round a number: one past 64 bits is read as a fraction.
    pub fn has_huge_number(&self) -> bool {
        fn is_in(value: &Value) -> bool {
            match value {
                Value::Number(number) => number.is_f64() && number.as_f64().is_some_and(|n| n.abs() > i64::MAX as f64),
                Value::Array(items) => items.iter().any(is_in),
                Value::Object(fields) => fields.values().any(is_in),
                Value::Null | Value::Bool(_) | Value::String(_) => false,
            }
        }
        is_in(&serde_json::json!(self))
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}

impl Message {
    /// The message as `role: content`. Content may also be a list of parts with `text`.
    pub fn spoken(&self) -> String {
        let content = match &self.content {
            Value::String(text) => text.clone(),
            Value::Array(parts) => {
                let texts = parts.iter().filter_map(|part| part.as_str().or_else(|| part.get("text")?.as_str()));
                texts.collect::<Vec<_>>().join("\n")
            }
            Value::Null => String::new(),
            other => other.to_string(),
        };
        format!("{}: {}", self.role, content.trim())
    }
}

pub fn for_each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_string(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| for_each_string(field, visit)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

pub(super) fn parse(document: &mut Document) {
    #[derive(Deserialize)]
    struct Spans<'a> {
        #[serde(borrow, default)]
        context: Vec<&'a RawValue>,
    }
    let text = &document.text;
    let messages = match Conversation::parse(text) {
        Ok(conversation) => conversation.context,
        Err(error) => {
            let kind = FlawKind::BrokenJson { cause: error.to_string() };
            return document.flaws.push(Flaw { line: error.line().max(1), kind });
        }
    };
    let raw = serde_json::from_str::<Spans>(text).map(|spans| spans.context).unwrap_or_default();
    let span_of = |raw: &RawValue| {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        start..start + raw.get().len()
    };
    let spans: Vec<_> = raw.into_iter().map(span_of).collect();
    for (message, span) in messages.iter().zip(spans) {
        document.messages.push(message.spoken());
        document.push_entry(EntryKind::Message, span.clone(), span);
    }
}
