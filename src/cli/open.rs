//! From the process's surroundings to an engine, or to the UI.

use std::io::IsTerminal;
use std::path::PathBuf;

use super::{Exit, Global, Output, status};
use crate::engine::{Caller, Clock, Demo, Engine};
use crate::error::{Error, IoContext, Result};
use crate::runtime::{Host, Place};
use crate::tui;
use crate::workspace::{Discovery, Folders, discover};

fn caller(global: &Global) -> Result<Caller> {
    let vars = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .collect();
    let home = directories::BaseDirs::new().map(|folders| folders.home_dir().to_owned()).unwrap_or_default();
    let host = Host { home, cwd: std::env::current_dir().unwrap_or_else(|_| "/".into()), vars };
    let is_subagent =
        match host.var("MEMTEND_ROLE").map(|role| role.trim().to_lowercase().replace(['-', '_'], "")).as_deref() {
            None | Some("main") => false,
            Some("subagent") => true,
            // A slip of the keys mustn't grant the right to write.
            Some(_) => {
                return Err(Error::new(
                    "MEMTEND_ROLE is neither `main` nor `subagent`",
                    "set it to one of those, or unset it",
                ));
            }
        };
    let usual = if is_subagent {
        "a sub-agent"
    } else if std::io::stdin().is_terminal() {
        "you"
    } else {
        "a command"
    };
    let name = global.proposer.clone().unwrap_or_else(|| usual.into());
    Ok(Caller {
        clock: Clock::new(host.var("MEMTEND_NOW"))?,
        folders: Folders::of_user()?,
        host,
        name,
        is_subagent,
        runtime: global.runtime,
    })
}

fn given_folder(global: &Global) -> Option<PathBuf> {
    global
        .workspace
        .clone()
        .or_else(|| std::env::var_os("MEMTEND_WORKSPACE").filter(|path| !path.is_empty()).map(PathBuf::from))
}

pub fn engine(global: &Global) -> Result<Engine> {
    let caller = caller(global)?;
    match discover(&caller.host, given_folder(global).as_deref()) {
        Discovery::Found(root) => Engine::open(&root, caller),
        Discovery::Elsewhere(places) => match &places[..] {
            [only] => Engine::open(&only.root, caller),
            _ => Err(no_workspace(&places)),
        },
    }
}

fn no_workspace(places: &[Place]) -> Error {
    if places.is_empty() {
        let hint = "give -w DIR, start one here with `memtend init`, or try `memtend demo`";
        return Error::new("there is no workspace at or above this folder, nor in any runtime's usual place", hint);
    }
    let list: String =
        places.iter().map(|place| format!("\n  {} ({})", place.root.display(), place.runtime.title())).collect();
    Error::new(
        format!("there is no workspace at or above this folder, and several elsewhere:{list}"),
        "choose one with -w DIR or MEMTEND_WORKSPACE",
    )
}

/// `init` starts a workspace where it is told to, and never goes looking for an agent's.
pub fn engine_for_init(global: &Global) -> Result<Engine> {
    let caller = caller(global)?;
    let root = given_folder(global).unwrap_or_else(|| caller.host.cwd.clone());
    if !caller.is_subagent {
        std::fs::create_dir_all(&root).doing("create", &root)?;
    }
    Engine::open(&root, caller)
}

pub fn ui(global: &Global) -> Result<Exit> {
    let caller = caller(global)?;
    let start = match discover(&caller.host, given_folder(global).as_deref()) {
        Discovery::Found(root) => tui::Start::Open(Box::new(Engine::open(&root, caller)?)),
        Discovery::Elsewhere(places) => tui::Start::Choose(places, Box::new(caller)),
    };
    tui::run(start).map(|()| Exit::Done)
}

pub fn demo(global: &Global, out: &mut Output) -> Result<Exit> {
    let (_copy, engine) = Demo::open(&caller(global)?)?;
    if global.json {
        status::run(&engine, out)
    } else {
        tui::run(tui::Start::Open(Box::new(engine))).map(|()| Exit::Done)
    }
}
