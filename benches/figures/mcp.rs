//! Calls to a running MCP server.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::{Figure, percentile};

pub fn all(sandbox: &Sandbox) -> Vec<Figure> {
    let mut server = sandbox.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}});
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})).unwrap();
    output.next();
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();

    let calls = [
        ("context", json!({})),
        ("search", json!({"query": "invoice"})),
        ("read", json!({"path": "MEMORY.md"})),
        ("budget", json!({})),
        ("log", json!({"text": "Packed the last parcel"})),
        ("next", json!({})),
        ("propose", json!({"kind": "add", "text": "Parcels leave at noon", "to": "MEMORY.md"})),
    ];
    let figures = calls.map(|(name, arguments)| {
        let call = |id| {
            let request = json!({"jsonrpc": "2.0", "id": format!("{name}{id}"), "method": "tools/call", "params": {"name": name, "arguments": arguments}});
            let start = Instant::now();
            input.write_all(format!("{request}\n").as_bytes()).unwrap();
            let answer = output.next().unwrap().unwrap();
            let took = start.elapsed();
            let answer: Value = serde_json::from_str(&answer).unwrap();
            assert!(answer["result"].is_object() && answer["result"]["isError"] != true, "{answer}");
            took
        };
        Figure::new(&format!("MCP: `{name}`"), percentile((0..9).map(call).collect(), 50))
    });
    drop(input);
    server.wait().unwrap();
    figures.into()
}
