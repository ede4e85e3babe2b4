use chrono::NaiveDate;
use serde_json::{Value, json};

use super::{Exit, Output, values};
use crate::engine::Engine;
use crate::error::Result;
use crate::markdown::{excerpt, plural};
use crate::review::{Card, Kind, State};

/// List open proposals, best first
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  memtend queue --kind promote\n  memtend queue 3fa9c01b2e    One card, with its diff"
)]
pub struct Args {
    /// Show this card in full
    id: Option<String>,
    /// Only this kind
    #[arg(long)]
    kind: Option<Kind>,
    /// Include the folded cards
    #[arg(long)]
    all: bool,
    /// List the cards that are approved, snoozed or handed off
    #[arg(long)]
    decided: bool,
    /// Review the logs from this day on
    #[arg(long, value_name = "DATE", value_parser = values::date)]
    since: Option<NaiveDate>,
}

pub fn run(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    let (look, review) = engine.survey(args.since)?;
    engine.notices(&look.listing).iter().chain(look.damage()).for_each(|notice| out.warn(format!("warning: {notice}")));
    if let Some(id) = &args.id {
        let card = engine.card(&review.cards, id)?;
        out.json(|| json!({"proposals": [to_json(card)]}));
        describe(card, out);
        card.nearest
            .iter()
            .for_each(|nearest| out.say(format!("    nearest, {}: {}", nearest.place, excerpt(&nearest.text, 200))));
        out.say("");
        out.diffs(&engine.steps(card));
        return Ok(Exit::Done);
    }
    let of_kind = || review.cards.iter().filter(|card| args.kind.is_none_or(|kind| card.kind == kind));
    let is_listed = |card: &&Card| {
        if args.decided { card.state != State::Open } else { card.is_due() || (args.all && card.state == State::Open) }
    };
    let cards: Vec<&Card> = of_kind().filter(is_listed).collect();
    out.json(
        || json!({"proposals": cards.iter().map(|card| to_json(card)).collect::<Vec<_>>(), "since": look.review_since}),
    );
    if out.is_json() {
        return Ok(Exit::Done);
    }
    cards.iter().for_each(|card| describe(card, out));
    let folded = of_kind().filter(|card| card.state == State::Open && !card.is_due()).count();
    let approved = of_kind().filter(|card| card.state == State::Approved).count();
    out.say(if cards.is_empty() {
        "The queue is empty.".into()
    } else {
        format!("\n{}. Decide with `memtend approve`, `dismiss` or `snooze`.", plural(cards.len(), "card"))
    });
    if folded > 0 && !args.all {
        out.say(format!("{folded} more are folded; --all lists them."));
    }
    if approved > 0 {
        out.say(format!("{approved} approved and not yet written; `memtend apply` writes them."));
    }
    Ok(Exit::Done)
}

fn to_json(card: &Card) -> Value {
    json!({
        "id": card.id,
        "kind": card.kind,
        "title": card.title,
        "reason": card.reason,
        "sources": card.sources.iter().map(|source| &source.place).collect::<Vec<_>>(),
        "target": card.target(),
        "section": card.draft.as_ref().and_then(|draft| draft.section.as_ref()),
        "text": card.text(),
        "proposer": card.proposer,
        "state": card.state.name(),
        "folded": card.folded,
        "cautions": card.cautions.iter().map(ToString::to_string).collect::<Vec<_>>(),
    })
}

fn describe(card: &Card, out: &mut Output) {
    let from = card
        .sources
        .iter()
        .chain(card.candidates.iter().map(|candidate| &candidate.source))
        .next()
        .map(|source| source.place.to_string());
    let way: Vec<String> = from.into_iter().chain(card.target().map(str::to_owned)).collect();
    let state = if card.state == State::Open { String::new() } else { format!(" [{}]", card.state.name()) };
    out.say_in(
        Some(crossterm::style::Color::DarkCyan),
        format!("{}  {:<10} {}{state}", card.id, card.kind.to_string(), card.title),
    );
    out.say(format!("    {}  {}", way.join(" → "), card.reason));
    let draft = card.draft.iter().flat_map(|draft| draft.text.lines()).take(3);
    draft.for_each(|line| out.say(format!("    + {}", excerpt(line, 160))));
    card.cautions.iter().filter(|caution| caution.is_news()).for_each(|caution| out.say(format!("    ! {caution}")));
}
