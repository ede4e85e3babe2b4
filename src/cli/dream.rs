use serde_json::json;

use super::output::with_progress;
use super::{Exit, Output, check};
use crate::engine::Engine;
use crate::error::{IoContext, Result};
use crate::markdown::plural;
use crate::review::Severity;

/// The nightly run: back up, sweep, check, and record the budget
///
/// It edits no memory file, except for the kinds of proposal under `auto_apply` in your own settings.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  (crontab -l; memtend dream --print cron) | crontab -")]
pub struct Args {
    /// Print a schedule for it, and run nothing
    #[arg(long, value_name = "FORMAT")]
    print: Option<Schedule>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Schedule {
    Cron,
    Systemd,
}

pub fn run(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    if let Some(format) = args.print {
        let text = schedule(engine, format)?;
        out.json(|| json!({"text": text}));
        out.say(text);
        return Ok(Exit::Done);
    }
    let dream = with_progress("Backing up", |progress| engine.dream(progress))?;
    out.json(|| json!(dream));
    let pruned = if dream.pruned > 0 { format!(", {} expired", dream.pruned) } else { String::new() };
    out.say(format!(
        "Snapshot  {} ({}{pruned})",
        dream.snapshot,
        if dream.is_new_snapshot { "new" } else { "nothing has changed" }
    ));
    out.say_at(
        dream.level,
        format!(
            "Budget    {}{}: {}",
            dream.level,
            if dream.level_has_risen { ", and it has risen" } else { "" },
            dream.gauge
        ),
    );
    out.say(format!(
        "Queue     {} open{}",
        dream.open_cards,
        if dream.applied > 0 { format!(", {} applied automatically", dream.applied) } else { String::new() }
    ));
    dream.put_off.iter().for_each(|why| out.say(format!("Put off   {why}")));
    out.say(format!("Health    {}", plural(dream.findings.len(), "finding")));
    dream
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Critical)
        .take(5)
        .for_each(|finding| check::describe(finding, out));
    Ok(Exit::Done)
}

fn schedule(engine: &Engine, format: Schedule) -> Result<String> {
    let program = std::env::current_exe().doing("find", "memtend")?;
    let words =
        [&*program.to_string_lossy(), "-w", &engine.workspace.root.to_string_lossy(), "dream"].map(str::to_owned);
    Ok(match format {
        Schedule::Cron => {
            // Cron goes by the machine's own clock.
            let night = chrono::Utc::now()
                .date_naive()
                .and_hms_opt(3, 30, 0)
                .unwrap_or_default()
                .and_utc()
                .with_timezone(&chrono::Local);
            let command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default().replace('%', "\\%");
            format!("{} * * * {command}", night.format("%-M %-H"))
        }
        Schedule::Systemd => {
            let quoted = words.map(|word| json!(word).to_string().replace('%', "%%").replace('$', "$$"));
            format!(
                "# ~/.config/systemd/user/memtend-dream.service\n[Service]\nType=oneshot\nExecStart={}\n\n\
                 # ~/.config/systemd/user/memtend-dream.timer\n[Timer]\nOnCalendar=*-*-* 03:30:00 UTC\nPersistent=true\n\n\
                 [Install]\nWantedBy=timers.target\n\n# Then: systemctl --user enable --now memtend-dream.timer",
                quoted.join(" ")
            )
        }
    })
}
