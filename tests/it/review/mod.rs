//! The queue, `check` and `dream`, from the command line.

mod decisions;
mod dream;
mod leaks;
mod upkeep;

use serde_json::Value;

use crate::sandbox::Sandbox;

const LOG: &str = "memory/2026-04-19.md";
const NOW_FILE: &str = "memory/tiers/NOW.md";

fn queue(sandbox: &Sandbox, flags: &[&str]) -> Vec<Value> {
    sandbox.json(&[&["queue"], flags].concat())["proposals"].as_array().unwrap().clone()
}

fn field(sandbox: &Sandbox, name: &str) -> Vec<String> {
    sandbox.column(&["queue"], "proposals", name)
}

fn id_of(sandbox: &Sandbox, kind: &str) -> String {
    sandbox.column(&["queue", "--kind", kind], "proposals", "id").remove(0)
}

fn codes(sandbox: &Sandbox) -> Vec<String> {
    sandbox.column(&["check"], "findings", "code")
}
