use serde_json::json;

use super::client::Client;
use crate::sandbox::Sandbox;

const WORKERS: usize = 8;
const ROUNDS: usize = 200;

/// Each worker is one server, with a command of its own now and then, since starting 3,200 would take minutes.
#[test]
fn eight_processes_log_and_propose_at_once_and_nothing_is_lost() {
    let sandbox = Sandbox::new(&[("MEMORY.md", "# Memory\n")]);
    let text = |worker: usize, round: usize| format!("Worker {worker} round {round}\nends {worker}/{round}");
    let work = |worker: usize| {
        let mut client = Client::start(&sandbox, &[]);
        for round in 0..ROUNDS {
            let text = text(worker, round);
            if round % 40 == 0 {
                sandbox.ok(&["log", &text]);
                sandbox.ok(&["propose", "add", &text, "--to", "MEMORY.md"]);
            } else {
                client.ok("log", json!({"text": text}));
                client.ok("propose", json!({"text": text, "to": "MEMORY.md"}));
            }
        }
    };
    std::thread::scope(|scope| {
        for worker in 0..WORKERS {
            scope.spawn(move || work(worker));
        }
    });

    let all = (0..WORKERS).flat_map(|worker| (0..ROUNDS).map(move |round| text(worker, round)));
    let mut expected: Vec<String> = all.map(|text| format!("- {}", text.replace('\n', "\n  "))).collect();
    let log = sandbox.read("memory/2026-04-20.md");
    let lines: Vec<&str> = log.strip_prefix("# 2026-04-20\n\n").unwrap().lines().collect();
    let mut logged: Vec<String> = lines.chunks(2).map(|entry| entry.join("\n")).collect();
    let mut proposed = sandbox.column(&["queue", "--kind", "add"], "proposals", "text");
    for list in [&mut expected, &mut logged, &mut proposed] {
        list.sort();
    }
    assert!(logged == expected && proposed == expected, "{} logged, {} proposed", logged.len(), proposed.len());
}
