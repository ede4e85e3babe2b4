//! How often the detectors are right on the labelled material in tests/data/accuracy.
//! docs/accuracy.md explains the labels. `--nocapture` shows the figures and every mistake.

use std::collections::BTreeSet;
use std::fmt;

use serde::Deserialize;

use crate::sandbox::Sandbox;

const DEVELOPER: &str = include_str!("../data/accuracy/developer.txt");
const TEA_SHOP: &str = include_str!("../data/accuracy/tea-shop.txt");
const LOOSE_FILES: &str = include_str!("../data/accuracy/loose-files.toml");

const UPKEEP_KINDS: [&str; 7] = ["merge", "update", "expire", "archive", "demote", "move", "repair"];
const TOP_PROMOTIONS: usize = 20;

/// Labels say which entries a card should touch, not what it should write. A card that
/// would write one of these is wrong even so: here, a shop that opens after it closes.
const WRONG_DRAFTS: [&str; 1] = ["21:30-20:00"];

#[derive(Deserialize)]
struct Card {
    kind: String,
    reason: String,
    sources: Vec<Place>,
    target: Option<String>,
    text: Option<String>,
}

#[derive(Deserialize)]
struct Place {
    path: String,
    line: usize,
    end_line: usize,
}

fn queue(sandbox: &Sandbox) -> Vec<Card> {
    serde_json::from_value(sandbox.json(&["queue"])["proposals"].take()).unwrap()
}

struct Share {
    part: usize,
    whole: usize,
}

impl Share {
    fn percent(&self) -> f64 {
        100.0 * self.part as f64 / self.whole as f64
    }

    #[track_caller]
    fn assert_at_least(&self, floor: f64) {
        assert!(self.percent() >= floor, "{self} is under the floor of {floor}%");
    }
}

impl fmt::Display for Share {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} of {} ({:.0}%)", self.part, self.whole, self.percent())
    }
}

struct Line {
    path: &'static str,
    number: usize,
    text: &'static str,
    labels: Vec<&'static str>,
}

impl Line {
    fn is_keeper(&self) -> bool {
        self.labels.contains(&"keep")
    }

    /// The planted case that this line belongs to, as `category:name`.
    fn case(&self) -> Option<&'static str> {
        self.labels.iter().copied().find(|label| label.contains(':'))
    }
}

/// A workspace's lines with their labels, and memtend's queue for the same lines without them.
struct Trial {
    lines: Vec<Line>,
    cards: Vec<Card>,
}

impl Trial {
    fn run(material: &'static str) -> Self {
        let sandbox = Sandbox::new(&[]);
        let mut lines = Vec::new();
        for file in material.split("=== ").skip(1) {
            let (path, body) = file.split_once('\n').unwrap();
            let mut content = String::new();
            for (number, line) in (1..).zip(body.lines()) {
                let (text, labels) = line.split_once(" @@ ").unwrap_or((line, ""));
                content.extend([text, "\n"]);
                lines.push(Line { path, number, text, labels: labels.split_whitespace().collect() });
            }
            sandbox.write(path, content);
        }
        Self { lines, cards: queue(&sandbox) }
    }

    fn lines_at(&self, place: &Place) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.path == place.path && (place.line..=place.end_line).contains(&line.number))
    }

    fn text_at(&self, place: &Place) -> String {
        self.lines_at(place).map(|line| line.text).collect::<Vec<_>>().join(" ")
    }

    /// The planted case that a card deals with rightly, if there is one.
    fn case_solved_by(&self, card: &Card) -> Option<&'static str> {
        let case_at = |place| self.lines_at(place).find_map(Line::case);
        let case = case_at(card.sources.first()?)?;
        let touches_nothing_else = card.sources.iter().all(|place| case_at(place) == Some(case));
        let draft = card.text.as_deref().unwrap_or_default();
        let draft_is_sound = !WRONG_DRAFTS.iter().any(|wrong| draft.contains(wrong));
        (card.kind == kind_for(case) && touches_nothing_else && draft_is_sound).then_some(case)
    }
}

fn kind_for(case: &str) -> &'static str {
    match case.split_once(':').unwrap().0 {
        "duplicate" => "merge",
        "changed" | "resolved" => "update",
        "deadline" => "expire",
        "finished" | "aged" => "archive",
        "lasting" => "move",
        "fragment" => "demote",
        other => panic!("unknown label {other}"),
    }
}

struct Score {
    right: Share,
    found: Share,
}

fn score_upkeep(name: &str, trial: &Trial) -> Score {
    let cards: Vec<_> = trial.cards.iter().filter(|card| UPKEEP_KINDS.contains(&card.kind.as_str())).collect();
    let planted: BTreeSet<_> = trial.lines.iter().filter_map(Line::case).collect();
    let solved: Vec<_> = cards.iter().filter_map(|card| trial.case_solved_by(card)).collect();
    let missed: Vec<_> = planted.iter().filter(|case| !solved.contains(case)).collect();
    let right = Share { part: solved.len(), whole: cards.len() };
    let found = Share { part: planted.len() - missed.len(), whole: planted.len() };

    println!("{name}: upkeep cards right {right}, planted cases found {found}");
    for card in cards.iter().filter(|card| trial.case_solved_by(card).is_none()) {
        let entries: Vec<_> = card.sources.iter().map(|place| trial.text_at(place)).collect();
        println!("  wrong {}: {entries:?} {}", card.kind, card.reason);
    }
    println!("  missed: {missed:?}");
    Score { right, found }
}

fn score_promotions(name: &str, trial: &Trial) -> Score {
    let promotions = trial.cards.iter().filter(|card| card.kind == "promote");
    let preselected = promotions.flat_map(|card| &card.sources).take(TOP_PROMOTIONS);
    let (kept, needless): (Vec<&Place>, Vec<&Place>) =
        preselected.partition(|place| trial.lines_at(place).any(Line::is_keeper));
    let right = Share { part: kept.len(), whole: kept.len() + needless.len() };
    let found = Share { part: kept.len(), whole: trial.lines.iter().filter(|line| line.is_keeper()).count() };

    println!("{name}: preselected entries worth keeping {right}, keepers preselected {found}");
    for place in needless {
        println!("  not a keeper: {}", trial.text_at(place));
    }
    Score { right, found }
}

#[test]
fn english_workspace() {
    let trial = Trial::run(DEVELOPER);
    let upkeep = score_upkeep("developer", &trial);
    let promotions = score_promotions("developer", &trial);
    upkeep.right.assert_at_least(90.0);
    upkeep.found.assert_at_least(78.0);
    promotions.right.assert_at_least(85.0);
    promotions.found.assert_at_least(50.0);
}

#[test]
fn multilingual_workspace() {
    let trial = Trial::run(TEA_SHOP);
    let upkeep = score_upkeep("tea-shop", &trial);
    let promotions = score_promotions("tea-shop", &trial);
    upkeep.right.assert_at_least(90.0);
    upkeep.found.assert_at_least(83.0);
    promotions.right.assert_at_least(85.0);
    promotions.found.assert_at_least(42.0);
}

#[derive(Deserialize)]
struct LooseFiles {
    file: Vec<LooseFile>,
}

#[derive(Deserialize)]
struct LooseFile {
    name: String,
    tier: String,
    text: String,
}

#[test]
fn organize() {
    let files = toml::from_str::<LooseFiles>(LOOSE_FILES).unwrap().file;
    let sandbox = Sandbox::new(&[]);
    for file in &files {
        sandbox.write(&format!("memory/{}", file.name), &file.text);
    }
    sandbox.ok(&["organize"]);
    let cards = queue(&sandbox);

    let mut right = Share { part: 0, whole: files.len() };
    for file in &files {
        let path = format!("memory/{}", file.name);
        let card = cards.iter().find(|card| card.kind == "categorize" && card.sources[0].path == path);
        let folder = format!("memory/{}/", file.tier);
        match card {
            Some(Card { target: Some(target), .. }) if target.starts_with(&folder) => right.part += 1,
            Some(card) => println!("  {} is {}: {}", file.name, file.tier, card.reason),
            None => println!("  {} is {}: no card", file.name, file.tier),
        }
    }
    println!("organize: files sorted rightly {right}");
    right.assert_at_least(89.0);
}
