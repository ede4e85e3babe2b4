use serde_json::json;

use super::{Exit, Output, values};
use crate::engine::Engine;
use crate::error::{Error, IoContext, Result};

/// Remove secrets from memtend's own history, snapshots and index. This can't be undone
///
/// It removes the secrets that no longer stand in any memory file, so redact them there first.
#[derive(clap::Args)]
pub struct Args {
    /// Remove just this text, which memtend needn't recognise as a secret. With `-`, it is read from standard input
    #[arg(allow_hyphen_values = true, value_parser = values::not_a_flag)]
    secret: Option<String>,
    /// Don't ask
    #[arg(short, long)]
    yes: bool,
    /// Only show what it would touch
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

pub fn run(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    let named = args
        .secret
        .as_ref()
        .map(|secret| if secret == "-" { values::standard_input() } else { Ok(secret.clone()) })
        .transpose()?;
    let plan = engine.plan_purge(named.as_deref())?;
    let paths = plan.paths(engine);
    out.say(plan.describe(engine));
    let is_confirmed = !paths.is_empty() && !args.dry_run && (args.yes || confirm(out)?);
    if is_confirmed {
        engine.purge(&plan)?;
        out.say("Purged.");
    } else if !paths.is_empty() {
        out.say("Nothing was changed.");
    }
    out.json(|| json!({"purged": is_confirmed, "secrets": plan.secrets(), "copies": paths, "still_in": plan.still_in, "problems": plan.problems}));
    Ok(Exit::Done)
}

fn confirm(out: &mut Output) -> Result<bool> {
    out.warn("This can't be undone. Go on? [y/N]");
    let mut answer = String::new();
    if std::io::stdin().read_line(&mut answer).doing("read", "standard input")? == 0 {
        return Err(Error::new(
            "purge asks first, and got no answer",
            "nothing was changed; add --yes to go on without asking",
        ));
    }
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
