use serde_json::{Value, json};

use super::{Exit, Output};
use crate::budget::{Level, Meter};
use crate::engine::{Budget, Engine};
use crate::error::Result;
use crate::markdown::{byte_size, excerpt, grouped, plural};
use crate::runtime::Session;

/// Show what the agent will and won't see at the start of a session
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  memtend budget --session subagent\n  memtend budget --fit; memtend approve --all && memtend apply"
)]
pub struct Args {
    /// main, group, cron or subagent
    #[arg(long, default_value_t)]
    session: Session,
    /// Queue the least harmful changes that make MEMORY.md fit
    #[arg(long)]
    fit: bool,
}

pub fn run(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    let listing = engine.list_some()?;
    let budget = engine.budget(&listing, args.session);
    let mut value = budget.to_json();
    describe(&budget, out);
    engine.notices(&listing).iter().for_each(|notice| out.warn(format!("warning: {notice}")));
    if args.fit {
        value["fit"] = fit(engine, out)?;
    }
    out.json(|| value);
    Ok(Exit::attention_if(budget.gauge.level().max(budget.gauge.store.level()) == Level::Critical))
}

fn describe(budget: &Budget, out: &mut Output) {
    let gauge = &budget.gauge;
    let bar = |meter: Option<Meter>| {
        meter.map_or(" ".repeat(17), |meter| format!("{}{} {:>3}%", meter.bar(12).0, meter.bar(12).1, meter.percent()))
    };
    let tokens = |count: Option<usize>| count.map(|count| format!("~{} tokens", grouped(count))).unwrap_or_default();
    let version = gauge.runtime.version().map(|version| format!(" {version}")).unwrap_or_default();
    out.say(format!(
        "{}{version} · {} session · sizes in {} · tokens are an estimate",
        gauge.runtime.title(),
        gauge.session,
        gauge.unit.noun()
    ));
    out.say("");
    let width = gauge.files.iter().map(|file| file.path.chars().count()).max().unwrap_or(0).clamp(8, 36);
    for file in &gauge.files {
        let size = file.amount();
        let state = if file.missing { "missing".into() } else { file.state.to_string() };
        out.say_at(
            file.level(),
            format!("{:<width$} {} {size:>17}  {state:<13} {}", file.path, bar(file.meter()), tokens(file.tokens)),
        );
        file.unseen().iter().chain(&file.note).for_each(|note| out.say(format!("    {note}")));
        let heaviest =
            budget.heaviest.get(&file.path).filter(|sections| file.level() > Level::Ok && !sections.is_empty());
        if let Some(sections) = heaviest {
            let listed: Vec<String> = sections
                .iter()
                .take(4)
                .map(|section| format!("{} ({})", excerpt(&section.title, 30), grouped(section.size)))
                .collect();
            out.say(format!("    heaviest: {}", listed.join(", ")));
        }
    }
    let total = gauge.total().map_or_else(|| grouped(gauge.used), |total| total.to_string());
    out.say_at(
        gauge.total().map_or(Level::Ok, Meter::level),
        format!("{:<width$} {} {total:>17}  {:<13} {}", "Total", bar(gauge.total()), "", tokens(gauge.tokens())),
    );
    out.say("");
    if let Some(meter) = gauge.convention.filter(|meter| meter.used > 0) {
        out.say_at(meter.level(), format!("By convention  {meter} tokens"));
    }
    out.say_at(
        gauge.store.level(),
        format!("Store          {} of {}", byte_size(gauge.store.used as u64), byte_size(gauge.store.limit as u64)),
    );
    out.say(format!("Forecast       {}", budget.forecast));
    out.say_at(gauge.level(), format!("Level          {}: {}", gauge.level(), gauge.summary()));
    budget.trust.iter().for_each(|file| out.say(format!("{} is {}.", file.path, file.meaning)));
    gauge.problems.iter().for_each(|problem| out.say_at(Level::Warning, problem));
}

fn fit(engine: &Engine, out: &mut Output) -> Result<Value> {
    let fit = engine.fit(&engine.look(engine.list(), None))?;
    let preview = engine.preview(Some(fit.proposals.clone()))?;
    out.say("");
    for proposal in &fit.proposals {
        out.say(format!("{}  {:<7} {}", proposal.id, proposal.kind.to_string(), proposal.title));
    }
    if !fit.proposals.is_empty() {
        out.say(format!(
            "\nQueued {}.\nBefore  {}\nAfter   {}",
            plural(fit.proposals.len(), "change"),
            preview.before.summary(),
            preview.after.summary()
        ));
        out.say("Review them in `memtend`, or run `memtend approve --all` and `memtend apply`.");
    }
    fit.notes.iter().for_each(|note| out.say(note));
    let ids: Vec<&String> = fit.proposals.iter().map(|proposal| &proposal.id).collect();
    Ok(
        json!({"proposals": ids, "before": preview.before.summary(), "after": preview.after.summary(), "notes": fit.notes}),
    )
}
