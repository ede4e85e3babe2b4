use serde_json::json;

use super::{Exit, Output};
use crate::budget::Level;
use crate::engine::Engine;
use crate::error::Result;
use crate::review::{Finding, Severity};

/// List what is wrong, and print nothing if all is well
#[derive(clap::Args)]
#[command(
    after_help = "A finding's card is approved with `memtend approve CARD`. `memtend dismiss ID` silences a finding for good."
)]
pub struct Args {
    /// Only critical findings
    #[arg(long)]
    critical: bool,
}

pub fn run(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    let mut findings = engine.survey(None)?.1.findings;
    findings.retain(|finding| !args.critical || finding.severity == Severity::Critical);
    out.json(|| json!({"findings": findings}));
    for finding in &findings {
        describe(finding, out);
        let card = finding.card.as_ref().map(|card| format!(", card {card}")).unwrap_or_default();
        out.say(format!("    {} (finding {}{card})", finding.remedy, finding.id));
    }
    Ok(Exit::attention_if(findings.iter().any(|finding| finding.severity == Severity::Critical)))
}

pub fn describe(finding: &Finding, out: &mut Output) {
    let level = match finding.severity {
        Severity::Info => Level::Ok,
        Severity::Warning => Level::Warning,
        Severity::Critical => Level::Critical,
    };
    out.say_at(
        level,
        format!("{}:{}: {} [{}] {}", finding.path, finding.line, finding.severity, finding.code, finding.message),
    );
}
