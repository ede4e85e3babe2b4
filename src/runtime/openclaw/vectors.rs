//! Holds the simulation against what OpenClaw's own loader gave for the same files.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::runtime::Runtime;
use crate::runtime::testing::Machine;

#[derive(Deserialize)]
struct Vectors {
    now: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    config: Value,
    /// Pieces of text, each with how often it repeats.
    files: BTreeMap<String, Vec<(String, usize)>>,
    expected: Vec<Block>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Block {
    path: String,
    length: usize,
    sha256: String,
}

fn expand(pieces: &[(String, usize)]) -> String {
    pieces.iter().flat_map(|(piece, times)| (0..*times).map(|n| piece.replace("{n}", &n.to_string()))).collect()
}

#[test]
fn every_block_matches_byte_for_byte() {
    let json = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/openclaw-vectors.json"));
    let vectors: Vectors = serde_json::from_str(json).unwrap();
    assert_eq!(vectors.cases.len(), 20);
    for case in vectors.cases {
        let mut machine = Machine::new();
        machine.now.clone_from(&vectors.now);
        machine.write(".openclaw/openclaw.json", &json!({"agents": {"defaults": case.config}}).to_string());
        for (path, pieces) in &case.files {
            machine.write(&format!("w/{path}"), &expand(pieces));
        }
        let blocks = machine.load("w", Runtime::OpenClaw).files.into_iter().filter_map(|file| {
            let sha256 = Sha256::digest(file.text?).iter().map(|byte| format!("{byte:02x}")).collect();
            Some(Block { path: file.path, length: file.loaded, sha256 })
        });
        assert_eq!(blocks.collect::<Vec<_>>(), case.expected, "{}", case.name);
    }
}
