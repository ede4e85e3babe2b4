//! Random operations, outside edits, crashes and undos, against a model of which file holds each entry.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const FILES: [&str; 3] = [MEMORY, TOPIC, "memory/topics/new.md"];

#[derive(Clone, Copy, Debug)]
enum Verb {
    Add,
    Move,
    Remove,
    Undo,
    AgentAppends,
    AgentDeletes,
}

#[derive(Clone, Debug)]
struct Step {
    verb: Verb,
    /// Picks an entry or an operation.
    pick: Index,
    file: &'static str,
    killed_at: Option<usize>,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    use Verb::*;
    let verb = prop::sample::select(vec![Add, Move, Move, Remove, Undo, Undo, Undo, AgentAppends, AgentDeletes]);
    let step = (verb, any::<Index>(), prop::sample::select(FILES.to_vec()), prop::option::weighted(0.3, 1..14_usize));
    prop::collection::vec(step.prop_map(|(verb, pick, file, killed_at)| Step { verb, pick, file, killed_at }), 10..25)
}

/// What one operation did. None is no file.
#[derive(Clone, Debug)]
struct Effect {
    entry: String,
    from: Option<&'static str>,
    to: Option<&'static str>,
    undoes: Option<usize>,
}

struct Model {
    sandbox: Sandbox,
    homes: BTreeMap<String, &'static str>,
    /// Operation N is at N - 1.
    history: Vec<Effect>,
}

impl Model {
    fn new() -> Self {
        let sandbox = Sandbox::new(&[(MEMORY, "# Memory\n\n- a\n- b\n- c\n"), (TOPIC, "# Shop\n\n- d\n")]);
        let homes = [("- a", MEMORY), ("- b", MEMORY), ("- c", MEMORY), ("- d", TOPIC)];
        Self { sandbox, homes: homes.map(|(entry, file)| (entry.to_owned(), file)).into(), history: Vec::new() }
    }

    fn play(&mut self, number: usize, step: &Step) {
        let fresh = format!("- fact f{number}x");
        let chosen = self.homes.iter().nth(step.pick.index(self.homes.len().max(1)));
        match (step.verb, chosen.map(|(entry, file)| (entry.clone(), *file))) {
            (Verb::Add, _) => self.apply(step, &["add", &fresh[2..], "--to", step.file], &fresh, Some(step.file)),
            (Verb::Move, Some((entry, from))) if from != step.file => {
                self.apply(step, &["move", &self.place(&entry), "--to", step.file], &entry, Some(step.file));
            }
            (Verb::Remove, Some((entry, _))) => self.apply(step, &["remove", &self.place(&entry)], &entry, None),
            (Verb::Undo, _) if !self.history.is_empty() => self.undo(step.pick.index(self.history.len())),
            (Verb::AgentAppends, _) => {
                self.sandbox.agent_appends(step.file, &fresh);
                self.homes.insert(fresh, step.file);
            }
            (Verb::AgentDeletes, Some((entry, file))) => {
                self.sandbox.write(file, self.sandbox.read(file).replace(&format!("{entry}\n"), ""));
                self.homes.remove(&entry);
            }
            _ => {}
        }
    }

    fn place(&self, entry: &str) -> String {
        let file = self.homes[entry];
        format!("{file}:{}", self.sandbox.read(file).lines().position(|line| line == entry).unwrap() + 1)
    }

    fn apply(&mut self, step: &Step, proposal: &[&str], entry: &str, to: Option<&'static str>) {
        self.sandbox.approve(proposal);
        if let Some(at) = step.killed_at {
            self.sandbox.is_killed_at(at, &["apply"]);
        }
        self.sandbox.ok(&["apply"]);
        self.record(Effect { entry: entry.into(), from: self.homes.get(entry).copied(), to, undoes: None });
    }

    fn record(&mut self, effect: Effect) {
        self.homes.remove(&effect.entry);
        self.homes.extend(effect.to.map(|file| (effect.entry.clone(), file)));
        self.history.push(effect);
    }

    fn is_undone(&self, at: usize) -> bool {
        (at..self.history.len()).any(|later| self.history[later].undoes == Some(at) && !self.is_undone(later))
    }

    fn undo(&mut self, at: usize) {
        let (Effect { entry, from, to, .. }, before) = (self.history[at].clone(), self.sandbox.files());
        let output = self.sandbox.run(&["undo", &(at + 1).to_string()]);
        let home = self.homes.get(&entry).copied();
        if output.status.success() {
            assert!(home.is_none() || home == to || home == from, "{entry} has moved on to {home:?}");
            self.record(Effect { entry, from: home, to: from, undoes: Some(at) });
        } else {
            let error = String::from_utf8_lossy(&output.stderr);
            let is_file_gone = from.is_some_and(|file| !before.contains_key(file));
            assert!(home != to || self.is_undone(at) || is_file_gone, "no true conflict: {error}");
            assert_eq!((output.status.code(), self.sandbox.files()), (Some(2), before));
        }
    }

    fn assert_matches_files(&self) {
        let mut found = Vec::new();
        for (path, bytes) in self.sandbox.files() {
            let text = String::from_utf8(bytes).unwrap();
            found.extend(text.lines().filter(|line| line.starts_with("- ")).map(|line| format!("{line} in {path}")));
        }
        found.sort();
        assert_eq!(found, self.homes.iter().map(|(entry, file)| format!("{entry} in {file}")).collect::<Vec<_>>());
    }
}

fn config() -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 10 };
    Config { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, max_shrink_iters: 60, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_entry_is_where_the_model_has_it(steps in steps()) {
        let mut model = Model::new();
        for (number, step) in steps.iter().enumerate() {
            model.play(number, step);
            model.assert_matches_files();
        }
    }
}
