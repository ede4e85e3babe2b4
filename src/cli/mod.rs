//! The commands: arguments in, an engine call, output. One file for each command or family of commands.

mod apply;
mod budget;
mod check;
mod context;
mod decide;
mod dream;
mod history;
mod init;
mod log;
mod manual;
mod open;
mod organize;
mod output;
mod propose;
mod purge;
mod queue;
mod record;
mod reflect;
mod search;
mod session;
mod snapshot;
mod status;
mod values;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use output::Output;

use crate::engine::{RecordKind, Verdict};
use crate::error::Result;
use crate::runtime::Runtime;

const EXAMPLES: &str = "\
Examples:
  memtend demo                      Try it on a sample workspace
  memtend -w ~/.openclaw/workspace  Open the terminal UI on your agent's memory
  memtend budget --fit              Queue the changes that make MEMORY.md fit
  memtend approve --all && memtend apply
  memtend search \"when do backups run\"

Environment:
  MEMTEND_NOW   Fixes the clock (RFC 3339)
  MEMTEND_ROLE  With `subagent`, only reading and proposing are allowed

Exit status: 0 done; 1 nothing found, or something critical found; 2 an error.";

/// Tend an AI agent's Markdown memory. Without a command, opens the terminal UI.
#[derive(Parser)]
#[command(name = "memtend", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// The agent's folder [default: $MEMTEND_WORKSPACE, else the nearest at or above this one]
    #[arg(short, long, global = true, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// openclaw, claude-code, hermes, codex or plain [default: detected]
    #[arg(long, global = true)]
    runtime: Option<Runtime>,
    /// The name on your proposals
    #[arg(long = "as", global = true, value_name = "NAME")]
    proposer: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Open the UI on a throwaway copy of the sample workspace
    Demo,
    Init(init::Args),
    /// Show the tiers, the gauge, the queue and NEXT.md
    Status,
    Budget(budget::Args),
    Context(context::Args),
    Search(search::Args),
    Related(search::RelatedArgs),
    Check(check::Args),
    Queue(queue::Args),
    #[command(subcommand)]
    Propose(propose::Command),
    /// Approve cards; `apply` then writes them
    Approve(decide::Args),
    /// Dismiss cards or findings for good
    Dismiss(decide::Args),
    Snooze(decide::SnoozeArgs),
    Apply(apply::Args),
    History(history::Args),
    Undo(history::UndoArgs),
    #[command(subcommand)]
    Snapshot(snapshot::Command),
    Purge(purge::Args),
    Dream(dream::Args),
    Log(log::Args),
    #[command(subcommand)]
    Next(log::NextCommand),
    /// Keep records of projects
    #[command(subcommand)]
    Project(record::Command),
    /// Keep records of sub-agents
    #[command(subcommand)]
    Agent(record::Command),
    #[command(subcommand)]
    Session(session::Command),
    /// Queue a move into episodic, semantic or procedural for each loose file
    Organize,
    Categorize(organize::Args),
    Reflect(reflect::Args),
    /// Serve agents over MCP on standard input and output
    Mcp,
    Completions(manual::Args),
    /// Print the man page
    Man,
}

/// How a command that met no error ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done,
    /// Nothing was found, or something critical was.
    Attention,
}

impl Exit {
    fn attention_if(is_needed: bool) -> Self {
        if is_needed { Self::Attention } else { Self::Done }
    }
}

pub fn main() -> ExitCode {
    crate::platform::survive_size_limit();
    let Cli { global, command } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() => help.exit(),
        // The message quotes the argument, which may hold a secret or an escape sequence.
        Err(error) => {
            let (message, mut out) = (error.to_string(), Output::new(std::env::args_os().any(|arg| arg == "--json")));
            let cause = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            out.json_error(cause, "add --help to see the usage");
            out.warn(message.trim_end());
            return ExitCode::from(2);
        }
    };
    let mut out = Output::new(global.json);
    match run(&global, command, &mut out).and_then(|exit| out.flush().map(|()| exit)) {
        Ok(Exit::Done) => ExitCode::SUCCESS,
        Ok(Exit::Attention) => ExitCode::from(1),
        Err(error) => {
            out.fail(&error);
            ExitCode::from(2)
        }
    }
}

fn run(global: &Global, command: Option<Command>, out: &mut Output) -> Result<Exit> {
    let engine = || open::engine(global);
    if matches!(command, Some(Command::Search(_) | Command::Related(_))) {
        rayon::spawn(crate::search::warm_up);
    }
    let Some(command) = command else {
        return if global.json { status::run(&engine()?, out) } else { open::ui(global) };
    };
    match command {
        Command::Demo => open::demo(global, out),
        Command::Init(args) => init::run(&open::engine_for_init(global)?, &args, out),
        Command::Status => status::run(&engine()?, out),
        Command::Budget(args) => budget::run(&engine()?, &args, out),
        Command::Context(args) => context::run(&engine()?, &args, out),
        Command::Search(args) => search::run(&engine()?, args, out),
        Command::Related(args) => search::related(&engine()?, &args, out),
        Command::Check(args) => check::run(&engine()?, &args, out),
        Command::Queue(args) => queue::run(&engine()?, &args, out),
        Command::Propose(command) => propose::run(&engine()?, command, out),
        Command::Approve(args) => decide::run(&engine()?, &args, Verdict::Approve, out),
        Command::Dismiss(args) => decide::run(&engine()?, &args, Verdict::Dismiss, out),
        Command::Snooze(args) => decide::run(&engine()?, &args.cards, Verdict::Snooze(args.days), out),
        Command::Apply(args) => apply::run(&engine()?, &args, out),
        Command::History(args) => history::run(&engine()?, &args, out),
        Command::Undo(args) => history::undo(&engine()?, &args, out),
        Command::Snapshot(command) => snapshot::run(&engine()?, &command, out),
        Command::Purge(args) => purge::run(&engine()?, &args, out),
        Command::Dream(args) => dream::run(&engine()?, &args, out),
        Command::Log(args) => log::run(&engine()?, args, out),
        Command::Next(command) => log::next(&engine()?, command, out),
        Command::Project(command) => record::run(&engine()?, RecordKind::Project, &command, out),
        Command::Agent(command) => record::run(&engine()?, RecordKind::Agent, &command, out),
        Command::Session(command) => session::run(&engine()?, command, out),
        Command::Organize => organize::run(&engine()?, out),
        Command::Categorize(args) => organize::categorize(&engine()?, &args, out),
        Command::Reflect(args) => reflect::run(&engine()?, &args, out),
        Command::Mcp => crate::mcp::serve(engine()?, global.proposer.clone()).map(|()| Exit::Done),
        Command::Completions(args) => manual::completions(&args, out),
        Command::Man => manual::man_page(out),
    }
}
