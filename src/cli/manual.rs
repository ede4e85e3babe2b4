use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use super::{Cli, Exit, Output};
use crate::error::{IoContext, Result};

/// Print shell completions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  memtend completions bash > ~/.local/share/bash-completion/completions/memtend")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn completions(args: &Args, out: &mut Output) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "memtend", &mut script);
    Ok(print(&script, out))
}

pub fn man_page(out: &mut Output) -> Result<Exit> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page).doing("write", "the man page")?;
    Ok(print(&page, out))
}

fn print(bytes: &[u8], out: &mut Output) -> Exit {
    let text = String::from_utf8_lossy(bytes);
    if out.is_json() {
        out.exact_json(&json!({"text": text}))
    } else {
        out.exact(&text)
    }
    Exit::Done
}
