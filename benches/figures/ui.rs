//! The UI in a pseudo-terminal of 140x40, from a key to the frame that answers it.

use std::time::{Duration, Instant};

use crate::commands::QUESTION;
use crate::sandbox::Sandbox;
use crate::tty::Tty;
use crate::{Figure, percentile};

/// Reading, deciding, and a visit to every view.
const KEYS: [&str; 6] = ["1jjjjjjjjjjljjjjjjjjjjGghkkkkkkkkkk", "2jjjjj xxssaauuuuuuuzzGg", "3jjkk", "4", "5jjkk", "6"];

fn frames(printed: &[u8]) -> usize {
    memchr::memmem::find_iter(printed, b"\x1b[?25l").count()
}

fn has_queue(ui: &Tty) -> bool {
    ui.text().split_once("Review ").is_some_and(|(_, badge)| !badge.starts_with(' '))
}

fn settle(ui: &mut Tty, quiet: Duration) {
    while ui.read(Instant::now() + quiet) {}
}

fn time_key(ui: &mut Tty, key: char, frames_due: usize) -> Duration {
    settle(ui, Duration::from_millis(80));
    let (earlier, start) = (ui.printed.len(), Instant::now());
    ui.press(&key.to_string()).wait_until("a frame", |ui| frames(&ui.printed[earlier..]) >= frames_due);
    start.elapsed()
}

fn time_until(ui: &mut Tty, keys: &str, text: &str) -> Duration {
    let start = Instant::now();
    ui.press(keys).wait_for(text);
    start.elapsed()
}

/// The time that all of a process's threads have run.
fn cpu_time(pid: u32) -> Duration {
    let of_thread = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
    };
    Duration::from_nanos(std::fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten().filter_map(of_thread).sum())
}

fn peak_megabytes(pid: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()? >> 10)
}

pub fn all(sandbox: &Sandbox) -> Vec<Figure> {
    let open = || Tty::open(&sandbox.command(&[]), 140, 40);
    let time_start = |is_there: fn(&Tty) -> bool| {
        let once = |_| {
            let (start, mut ui) = (Instant::now(), open());
            ui.wait_until("the start", is_there);
            start.elapsed()
        };
        percentile((0..7).map(once).collect(), 50)
    };
    let mut figures = vec![
        Figure::new("UI: first frame", time_start(|ui| ui.text().contains("% "))),
        Figure::new("UI: queue loaded", time_start(has_queue)),
    ];

    let mut ui = open();
    ui.wait_until("the queue", has_queue);
    let times = KEYS.concat().chars().map(|key| time_key(&mut ui, key, 1)).collect();
    figures.push(Figure::new("UI: any key, 95th percentile", percentile(times, 95)));
    ui.press("/").wait_for("Type to search");
    settle(&mut ui, Duration::from_millis(500));
    // The first frame echoes the letter, and the second has its results.
    let times = QUESTION.chars().map(|key| time_key(&mut ui, key, 2)).collect();
    figures.push(Figure::new("UI: palette key to results, 95th percentile", percentile(times, 95)));
    ui.press("\x15").wait_for("Type to search");
    let times = QUESTION.chars().map(|key| time_key(&mut ui, key, 1)).collect();
    figures.push(Figure::new("UI: palette key to its echo, 95th percentile", percentile(times, 95)));
    ui.press("\r").wait_gone("Results");
    let start = Instant::now();
    ui.press("r").wait_for("Related").wait_gone("looking…");
    figures.push(Figure::new("UI: related", start.elapsed()));
    ui.press("q2a");
    settle(&mut ui, Duration::from_secs(1));
    figures.push(Figure::new("UI: diff of a write", time_until(&mut ui, "w", "After")));
    ui.press("qu");

    settle(&mut ui, Duration::from_secs(2));
    let before = cpu_time(ui.pid());
    std::thread::sleep(Duration::from_secs(3));
    let idle = Figure::new("UI: CPU in 3 idle seconds, and peak memory", cpu_time(ui.pid()).saturating_sub(before));
    figures.push(Figure { peak_megabytes: peak_megabytes(ui.pid()), ..idle });
    figures
}
