use chrono::NaiveDate;
use crossterm::style::Color;
use serde_json::json;

use super::output::with_progress;
use super::{Exit, Output, values};
use crate::engine::Engine;
use crate::error::Result;
use crate::markdown::excerpt;
use crate::search::{Hit, Query};

/// Find entries by a word, a fragment or a whole question
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  memtend search when do backups run\n  memtend search '\"staging port\"' --tier daily --since 2026-04-01"
)]
pub struct Args {
    /// Words, and "phrases" in double quotes
    #[arg(allow_hyphen_values = true, value_parser = values::not_a_flag)]
    query: String,
    #[arg(hide = true)]
    more_words: Vec<String>,
    /// Only this tier, such as daily or memory; can be repeated
    #[arg(long, value_delimiter = ',')]
    tier: Vec<String>,
    /// Only entries of this day or later
    #[arg(long, value_name = "DATE", value_parser = values::date)]
    since: Option<NaiveDate>,
    /// Only entries of this day or earlier
    #[arg(long, value_name = "DATE", value_parser = values::date)]
    until: Option<NaiveDate>,
    /// The most hits to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
}

/// List the entries that are linked to one, or like it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  memtend related MEMORY.md:12")]
pub struct RelatedArgs {
    /// The entry
    #[arg(value_name = "FILE:LINE")]
    place: String,
    /// The most hits to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
}

pub fn run(engine: &Engine, args: Args, out: &mut Output) -> Result<Exit> {
    let listing = engine.list_some()?;
    let index = with_progress("Indexing", |progress| engine.index(&listing, progress));
    let text = [args.query].into_iter().chain(args.more_words).collect::<Vec<_>>().join(" ");
    let hits = engine.search(
        &index,
        Query { text, tiers: args.tier, since: args.since, until: args.until, limit: args.limit, ..Query::default() },
    )?;
    out.json(|| json!({"hits": hits}));
    hits.iter().for_each(|hit| describe(hit, &hit.tier, out));
    out.warnings(engine.notices(&listing));
    if hits.is_empty() {
        out.say("Nothing matches.");
        out.warnings(engine.unsearchable(&listing));
    }
    // The process is about to end, and freeing thousands of paths would be a tenth of its time.
    std::mem::forget((listing, index));
    Ok(Exit::attention_if(hits.is_empty()))
}

pub fn related(engine: &Engine, args: &RelatedArgs, out: &mut Output) -> Result<Exit> {
    let listing = engine.list_some()?;
    let (file, entry) = engine.locate(&listing, &args.place)?;
    let related = engine.related(
        &with_progress("Indexing", |progress| engine.index(&listing, progress)),
        file.entry(entry),
        args.limit,
    );
    out.json(|| json!({"hits": related}));
    related.iter().for_each(|found| describe(&found.hit, &format!("{:?}", found.relation).to_lowercase(), out));
    if related.is_empty() {
        out.say("Nothing is linked to this entry, or like it.");
    }
    Ok(Exit::Done)
}

fn describe(hit: &Hit, label: &str, out: &mut Output) {
    let repeats = if hit.count > 1 { format!(" ×{}", hit.count) } else { String::new() };
    out.say_in(Some(Color::DarkCyan), format!("{}  [{label}]{repeats}  {}", hit.place, excerpt(&hit.heading, 50)));
    out.say(format!("  {}", excerpt(&hit.text, 300)));
}
