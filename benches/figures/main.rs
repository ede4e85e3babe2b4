//! Times every feature through each interface, as a ratio to `rg -i invoice` over the same folder.
//!
//! `cargo bench` runs all of it, on Linux and with ripgrep installed. `cargo bench -- years` runs only the
//! workspaces with that word in their name.

mod commands;
mod mcp;
#[allow(dead_code, reason = "shared with the tests")]
#[path = "../../tests/it/sandbox.rs"]
mod sandbox;
#[allow(dead_code, reason = "shared with the tests")]
#[path = "../../tests/it/ui/tty.rs"]
mod tty;
mod ui;
mod workspaces;

use std::time::Duration;

/// One row of the table, on one workspace.
pub struct Figure {
    name: String,
    time: Duration,
    peak_megabytes: Option<u64>,
}

impl Figure {
    fn new(name: &str, time: Duration) -> Self {
        Self { name: name.into(), time, peak_megabytes: None }
    }
}

fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times[(times.len() * percent / 100).min(times.len() - 1)]
}

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if std::env::args().all(|argument| argument != "--bench") {
        return;
    }
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with("--")).unwrap_or_default();
    // A new seed each time, so that nothing can be tuned to one.
    let seed = u64::from(std::process::id());
    let mut columns = Vec::new();
    for shape in workspaces::SHAPES.iter().filter(|shape| shape.name.contains(&wanted)) {
        eprintln!("{}, seed {seed}", shape.name);
        let sandbox = shape.create(seed);
        let mut figures = vec![commands::ripgrep(&sandbox)];
        figures.extend(commands::reading(&sandbox));
        figures.extend(ui::all(&sandbox).into_iter().chain(mcp::all(&sandbox)).chain(commands::writing(&sandbox)));
        columns.push((shape.name, figures));
    }
    println!("| |{}", columns.iter().map(|(name, _)| format!(" {name} |")).collect::<String>());
    println!("|---|{}", "---|".repeat(columns.len()));
    for (row, first) in columns[0].1.iter().enumerate() {
        let cell = |figures: &[Figure]| {
            let Figure { time, peak_megabytes, .. } = &figures[row];
            let memory = peak_megabytes.map(|peak| format!(", {peak} MB")).unwrap_or_default();
            format!(" {:.1} ms (×{:.2}){memory} |", time.as_secs_f64() * 1000.0, time.div_duration_f64(figures[0].time))
        };
        println!("| {} |{}", first.name, columns.iter().map(|(_, figures)| cell(figures)).collect::<String>());
    }
}
