use chrono::NaiveDate;
use serde_json::json;

use super::{Exit, Output, values};
use crate::engine::{Chosen, Engine, Verdict, Vetted};
use crate::error::{Error, Result};
use crate::markdown::plural;
use crate::review::{Card, Caution, Finding, Kind, State};

#[derive(clap::Args)]
#[command(after_help = "With --all, `approve` skips and lists the cards that need a look of their own.")]
pub struct Args {
    /// IDs from `memtend queue`; their first four characters are enough
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    ids: Vec<String>,
    /// Every open card
    #[arg(long)]
    all: bool,
    /// With --all, only this kind
    #[arg(long, requires = "all")]
    kind: Option<Kind>,
    /// Review the logs from this day on
    #[arg(long, value_name = "DATE", value_parser = values::date)]
    since: Option<NaiveDate>,
}

/// Put cards off for some days
#[derive(clap::Args)]
pub struct SnoozeArgs {
    #[command(flatten)]
    pub cards: Args,
    /// [default: 7]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    pub days: Option<u16>,
}

pub fn run(engine: &Engine, args: &Args, verdict: Verdict, out: &mut Output) -> Result<Exit> {
    engine.check_may_write()?;
    let (look, mut review) = engine.survey(args.since)?;
    let is_finding = |finding: &Finding| verdict == Verdict::Dismiss && args.ids.contains(&finding.id);
    let findings: Vec<Finding> = review.findings.extract_if(.., |finding| is_finding(finding)).collect();
    let card_ids = args.ids.iter().filter(|id| findings.iter().all(|finding| finding.id != **id));
    let mut chosen = card_ids.map(|id| engine.card(&review.cards, id)).collect::<Result<Vec<&Card>>>()?;
    chosen.extend(
        review
            .cards
            .iter()
            .filter(|card| args.all && card.state == State::Open && args.kind.is_none_or(|kind| card.kind == kind)),
    );
    let how = if args.all { Chosen::InBulk } else { Chosen::OneByOne };
    let Vetted { approved: decided, skipped } = match verdict {
        Verdict::Approve => engine.vet(&look, &review.cards, &chosen, how),
        _ => Vetted { approved: chosen.iter().map(|card| card.proposal.clone()).collect(), skipped: Vec::new() },
    };
    if let Some((proposal, caution)) = skipped.first().filter(|_| !args.all) {
        let cause = format!("{} \"{}\" can't be approved: {caution}", proposal.id, proposal.title);
        return Err(Error::new(cause, "nothing was approved; dismiss the card that you don't want"));
    }

    let state = engine.state_after(verdict);
    let decisions: Vec<_> = decided.into_iter().map(|proposal| (proposal, state)).collect();
    engine.decide(&decisions, engine.window_to_keep(&look, &review.cards))?;
    if !findings.is_empty() {
        engine.decide_findings(&findings, state)?;
    }
    let ids: Vec<&String> =
        decisions.iter().map(|(proposal, _)| &proposal.id).chain(findings.iter().map(|finding| &finding.id)).collect();
    out.json(|| json!({
        state.name(): ids,
        "skipped": skipped.iter().map(|(proposal, caution)| json!({"id": proposal.id, "kind": proposal.kind, "reason": caution.to_string()})).collect::<Vec<_>>(),
    }));
    let is_many = |caution: &Caution| matches!(caution, Caution::Folded(_) | Caution::NothingSelected);
    let (many, single): (Vec<_>, Vec<_>) =
        skipped.iter().partition(|(_, caution)| is_many(caution) && skipped.len() > 12);
    single.iter().for_each(|(proposal, caution)| {
        out.say(format!("Skipped {} {} \"{}\": {caution}", proposal.id, proposal.kind, proposal.title))
    });
    if !many.is_empty() {
        out.say(format!(
            "Skipped {} that are folded or have no entry selected; `memtend queue --all` lists them.",
            plural(many.len(), "card")
        ));
    }
    out.say(match state {
        State::Approved if !ids.is_empty() => {
            format!("Approved {}. `memtend apply` writes what is approved.", plural(ids.len(), "card"))
        }
        State::Approved => "Approved nothing.".into(),
        State::Snoozed(until) => format!("Snoozed {} until {until}.", plural(ids.len(), "card")),
        _ => format!("Dismissed {}.", plural(ids.len(), if findings.is_empty() { "card" } else { "finding" })),
    });
    Ok(Exit::Done)
}
