use serde_json::json;

use super::{Exit, Output};
use crate::engine::Engine;
use crate::error::Result;
use crate::markdown::{byte_size, excerpt, plural};
use crate::review::{Severity, State};
use crate::workspace::Role;

pub fn run(engine: &Engine, out: &mut Output) -> Result<Exit> {
    let (look, review) = engine.survey(None)?;
    let context = look.context();
    let next: Vec<_> = context.entries_in([Role::Next]).collect();
    let open = review.cards.iter().filter(|card| card.is_due()).count();
    let in_state = |state| review.cards.iter().filter(|card| card.state == state).count();
    let critical = review.findings.iter().filter(|finding| finding.severity == Severity::Critical).count();
    out.json(|| {
        json!({
            "workspace": engine.workspace.root.to_string_lossy(),
            "runtime": look.gauge.runtime,
            "tiers": look.tiers,
            "level": look.gauge.level(),
            "gauge": look.gauge.summary(),
            "queue": {"open": open, "approved": in_state(State::Approved), "handed_off": in_state(State::HandedOff)},
            "findings": {"all": review.findings.len(), "critical": critical},
            "next": next.iter().map(|entry| entry.text()).collect::<Vec<_>>(),
        })
    });

    out.say(format!("{} · {}", engine.workspace.root.display(), look.gauge.runtime.title()));
    out.say("");
    for tier in &look.tiers {
        let entries = plural(tier.entries.unwrap_or(0), "entry");
        out.say(format!(
            "  {:<12}{:>12}{entries:>18}{:>10}",
            tier.name,
            plural(tier.files, "file"),
            byte_size(tier.bytes)
        ));
    }
    out.say("");
    out.say_at(look.gauge.level(), format!("Budget  {}: {}", look.gauge.level(), look.gauge.summary()));
    let waiting = [State::Approved, State::HandedOff].map(|state| and_also(in_state(state), state.name()));
    out.say(format!("Queue   {open} open{}", waiting.concat()));
    out.say(format!("Health  {}{}", plural(review.findings.len(), "finding"), and_also(critical, "critical")));
    out.say(format!("Next    {}", if next.is_empty() { "empty".into() } else { plural(next.len(), "entry") }));
    for entry in next.iter().take(6) {
        out.say(format!("  - {}", excerpt(entry.text(), 74)));
    }
    out.warnings(engine.notices(&look.listing).iter().chain(&look.gauge.problems).chain(look.damage()));
    Ok(Exit::Done)
}

/// `, 2 approved`, or nothing for none.
fn and_also(count: usize, what: &str) -> String {
    if count == 0 { String::new() } else { format!(", {count} {what}") }
}
