//! Synthetic workspaces: five sections of about eleven entries a day, in words of a natural frequency.

use std::process::Command;

use chrono::{DateTime, Days};

use crate::sandbox::{NOW, Sandbox};

pub struct Shape {
    pub name: &'static str,
    days: u64,
    oddity: Oddity,
}

enum Oddity {
    None,
    HugeMemory,
    RepetitiveLog,
}

pub const SHAPES: [Shape; 5] = [
    Shape { name: "30 days", days: 30, oddity: Oddity::None },
    Shape { name: "One year", days: 365, oddity: Oddity::None },
    Shape { name: "Ten years", days: 3650, oddity: Oddity::None },
    Shape { name: "2 MB MEMORY.md", days: 30, oddity: Oddity::HugeMemory },
    Shape { name: "5,000 like lines", days: 30, oddity: Oddity::RepetitiveLog },
];

impl Shape {
    /// `MEMTEND_BENCH_GENERATOR` can name another program to write the logs, which is then called with
    /// `FOLDER --days N --seed N --last-day DATE`.
    pub fn create(&self, seed: u64) -> Sandbox {
        let (sandbox, mut writer) = (Sandbox::new(&[]), Writer::new(seed));
        let today = DateTime::parse_from_rfc3339(NOW).unwrap().date_naive();
        if let Some(program) = std::env::var_os("MEMTEND_BENCH_GENERATOR") {
            let options = format!("--days {} --seed {seed} --last-day {today}", self.days);
            assert!(Command::new(program).arg(&sandbox.root).args(options.split(' ')).status().unwrap().success());
        } else {
            for (name, sections) in [("AGENTS", 5), ("SOUL", 2), ("IDENTITY", 1), ("USER", 2), ("MEMORY", 18)] {
                sandbox.write(&format!("{name}.md"), writer.file(name, sections));
            }
            for day in (0..self.days).map(|age| today - Days::new(age)) {
                sandbox.write(&format!("memory/{day}.md"), writer.file(&day.to_string(), 5));
            }
        }
        match self.oddity {
            Oddity::None => {}
            Oddity::HugeMemory => sandbox.write("MEMORY.md", writer.file("Memory", 1500)),
            Oddity::RepetitiveLog => {
                let line = |number| format!("- Polled the invoice server, {} waiting, in {number} ms\n", number % 7);
                sandbox.write(&format!("memory/{today}-poll.md"), (0..5000).map(line).collect::<String>());
            }
        }
        sandbox
    }
}

struct Writer {
    state: u64,
    words: Vec<String>,
}

impl Writer {
    fn new(seed: u64) -> Self {
        let common = "the to and a of in for on is with was that it we at from by after not now order client mail report \
                      server invoice backup deploy budget review release fixed failed moved sent checked started";
        let mut writer = Self { state: seed, words: common.split_whitespace().map(str::to_owned).collect() };
        for _ in 0..60_000 {
            let letters =
                (0..2 * writer.between(2, 4)).map(|at| if at % 2 == 0 { &b"bdfgklmnprstvz"[..] } else { b"aeiou" });
            let word = letters.map(|kind| char::from(kind[writer.between(0, kind.len() - 1)])).collect();
            writer.words.push(word);
        }
        writer
    }

    fn between(&mut self, least: usize, most: usize) -> usize {
        self.state += 1;
        least
            + xxhash_rust::xxh3::xxh3_64(&(self.state << 20 | self.state >> 20).to_le_bytes()) as usize
                % (most - least + 1)
    }

    /// A word's share falls with its rank, as in real text.
    fn text(&mut self, fewest: usize, most: usize) -> String {
        let ranks: Vec<usize> = (0..self.between(fewest, most))
            .map(|_| 60_000_f64.powf(self.between(0, 999_999) as f64 / 1e6) as usize - 1)
            .collect();
        ranks.into_iter().map(|rank| self.words[rank].as_str()).collect::<Vec<_>>().join(" ")
    }

    fn file(&mut self, title: &str, sections: usize) -> String {
        let mut text = format!("# {title}\n");
        for _ in 0..sections {
            text += &format!("\n## {}\n\n", self.text(2, 4));
            for _ in 0..self.between(6, 16) {
                let label = ["Decided: ", "**Lesson:** ", "[x] ", "[ ] "].get(self.between(0, 10)).unwrap_or(&"");
                text += &format!("- {label}{}\n", self.text(8, 30));
            }
        }
        text
    }
}
