//! What each tool takes. The comments on the fields are what the agent reads in the schema.

use chrono::NaiveDate;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use crate::engine::Request;
use crate::error::{Error, Result};
use crate::runtime::Session;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Context {
    /// The kind of session: main (the default), group, cron or subagent.
    #[serde(default)]
    #[schemars(with = "String")]
    pub session: Session,
    /// A topic. The entries most relevant to it are added, as far as they fit.
    #[serde(rename = "for", alias = "query")]
    pub topic: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Words or a whole question. Put an exact phrase in double quotes.
    pub query: String,
    /// Only this tier, such as memory, daily, projects, semantic or procedural.
    pub tier: Option<String>,
    /// Only entries of this day (YYYY-MM-DD) or later.
    pub since: Option<NaiveDate>,
    /// Only entries of this day (YYYY-MM-DD) or earlier.
    pub until: Option<NaiveDate>,
    /// The most hits to give: 10 by default, 100 at most.
    pub limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// A memory file, relative to the workspace, such as MEMORY.md or memory/2026-04-16.md.
    pub path: String,
    /// The first line to give, counted from 1.
    pub line: Option<usize>,
    /// The last line to give.
    pub end_line: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// The kind of session: main (the default), group, cron or subagent.
    #[serde(default)]
    #[schemars(with = "String")]
    pub session: Session,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Log {
    /// What happened or was decided. It becomes one bullet, and may have several lines.
    pub text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Next {
    /// Where you stopped and what comes next. Leave it out to read the notes.
    pub text: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Propose {
    /// add (the default) needs text and to. promote needs place. move needs place and to. edit needs place and text. remove needs place.
    #[serde(default)]
    kind: Kind,
    /// The entry's wording. Make it stand alone, with its subject and date.
    text: Option<String>,
    /// An existing entry as FILE:LINE, such as memory/2026-04-16.md:12.
    place: Option<String>,
    /// The file that it goes into, such as MEMORY.md.
    to: Option<String>,
    /// For add and move, the heading to put it under. By default, the one that fits best.
    section: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Kind {
    #[default]
    Add,
    Promote,
    Move,
    Edit,
    Remove,
}

impl Propose {
    pub fn into_request(self) -> Result<Request> {
        let Self { kind, text, place, to, section } = self;
        let needed = |name: &str, value: Option<String>| {
            value.ok_or_else(|| Error::new(format!("this kind of proposal needs `{name}`"), "call again with it"))
        };
        Ok(match kind {
            Kind::Add => Request::Add { text: needed("text", text)?, to: needed("to", to)?, section },
            Kind::Promote => Request::Promote { place: needed("place", place)?, to, text },
            Kind::Move => Request::Move { place: needed("place", place)?, to: needed("to", to)?, section },
            Kind::Edit => Request::Edit { place: needed("place", place)?, text: needed("text", text)? },
            Kind::Remove => Request::Remove { place: needed("place", place)? },
        })
    }
}
