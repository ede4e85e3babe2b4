//! What a runtime's load means for the person who tends the files.

use serde::Serialize;

use super::{Level, Meter};
use crate::markdown::{Document, plural};
use crate::runtime::{FileState, Load, LoadedFile, Runtime, Session, Unit};
use crate::workspace::Place;

#[derive(Clone, Debug)]
pub struct Gauge {
    pub runtime: Runtime,
    pub session: Session,
    pub unit: Unit,
    pub used: usize,
    /// The runtime's cap on all files together, if it has one.
    pub limit: Option<usize>,
    /// In load order, then those that are read by convention or on demand.
    pub files: Vec<FileGauge>,
    /// Tokens of the files that the agent is only told to read. Absent until tokens are counted.
    pub convention: Option<Meter>,
    /// Bytes of all memory files.
    pub store: Meter,
    /// A config or trust record that couldn't be read.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct FileGauge {
    pub load: LoadedFile,
    /// An estimate, by the o200k encoding. Absent until tokens are counted.
    pub tokens: Option<usize>,
}

impl std::ops::Deref for FileGauge {
    type Target = LoadedFile;

    fn deref(&self) -> &LoadedFile {
        &self.load
    }
}

impl FileGauge {
    /// Against the nearer of its own caps.
    pub fn meter(&self) -> Option<Meter> {
        let by_lines = self.lines.map(|(used, limit)| Meter { used, limit });
        Meter::fullest(self.cap.map(|limit| Meter { used: self.size, limit }).into_iter().chain(by_lines))
    }

    /// Its size against the nearer cap, if it has one.
    pub fn amount(&self) -> String {
        match self.meter() {
            Some(meter) if self.lines == Some((meter.used, meter.limit)) => format!("{meter} lines"),
            Some(meter) => meter.to_string(),
            None => crate::markdown::grouped(self.size),
        }
    }

    pub fn is_given(&self) -> bool {
        matches!(self.state, FileState::Whole | FileState::Cut) && !self.missing
    }

    /// The agent should get all of it, and doesn't.
    pub fn loses_text(&self) -> bool {
        self.sets_level && matches!(self.state, FileState::Cut | FileState::Skipped | FileState::Excluded)
    }

    pub fn level(&self) -> Level {
        match self.meter() {
            _ if self.loses_text() => Level::Critical,
            Some(meter) if self.sets_level => meter.level(),
            _ => Level::Ok,
        }
    }

    pub fn hides(&self, line: usize) -> bool {
        self.hidden.iter().any(|&(first, last)| (first..=last).contains(&line))
    }

    /// "14 lines unseen (183-196)", if any are.
    pub fn unseen(&self) -> Option<String> {
        let count = plural(self.hidden.iter().map(|(first, last)| last + 1 - first).sum(), "line");
        let (first, last) = (self.hidden.first()?.0, self.hidden.last()?.1);
        Some(format!("{count} unseen ({}{first}-{last})", if self.hidden.len() > 1 { "within " } else { "" }))
    }
}

impl Gauge {
    pub fn new(runtime: Runtime, session: Session, load: Load, store: Meter) -> Self {
        let files = load.files.into_iter().map(|load| FileGauge { load, tokens: None }).collect();
        Self {
            runtime,
            session,
            unit: load.unit,
            used: load.used,
            limit: load.limit,
            files,
            convention: None,
            store,
            problems: Vec::new(),
        }
    }

    /// A gauge with no files, for work that doesn't depend on what loads.
    pub fn empty(runtime: Runtime) -> Self {
        let load = Load { unit: runtime.unit(), used: 0, limit: None, files: Vec::new() };
        Self::new(runtime, Session::Main, load, Meter::default())
    }

    /// Adds a file that the runtime doesn't load.
    pub fn add_unloaded(&mut self, path: &str, source: String, state: FileState, count: &dyn Fn(&str) -> usize) {
        let size = self.unit.measure(source.trim_end(), count);
        let load = LoadedFile { state, sets_level: false, ..LoadedFile::new(path, source, size) };
        self.files.push(FileGauge { load, tokens: None });
    }

    pub fn count_tokens(&mut self, token_budget: usize, count: &dyn Fn(&str) -> usize) {
        for file in self.files.iter_mut().filter(|file| file.state != FileState::OnDemand) {
            let by_convention = (file.state == FileState::ByConvention).then_some(&file.load.source);
            file.tokens = file.load.text.as_ref().or(by_convention).map(|text| count(text));
        }
        let by_convention = self.files.iter().filter(|file| file.state == FileState::ByConvention);
        self.convention = Some(Meter { used: by_convention.filter_map(|file| file.tokens).sum(), limit: token_budget });
    }

    /// Tokens of all that the runtime injects.
    pub fn tokens(&self) -> Option<usize> {
        self.convention
            .map(|_| self.files.iter().filter(|file| file.text.is_some()).filter_map(|file| file.tokens).sum())
    }

    pub fn total(&self) -> Option<Meter> {
        self.limit.map(|limit| Meter { used: self.used, limit })
    }

    pub fn file(&self, path: &str) -> Option<&FileGauge> {
        self.files.iter().find(|file| file.path == path)
    }

    /// The start-up file in the worst state.
    pub fn tightest(&self) -> Option<&FileGauge> {
        let urgency =
            |file: &FileGauge| f64::from(u8::from(file.loses_text())) * 1e6 + file.meter().map_or(0.0, Meter::ratio);
        let capped = self
            .files
            .iter()
            .filter(|file| file.sets_level && !file.missing && (file.meter().is_some() || file.loses_text()));
        capped.max_by(|a, b| urgency(a).total_cmp(&urgency(b)))
    }

    pub fn level(&self) -> Level {
        self.files.iter().map(FileGauge::level).chain(self.total().map(Meter::level)).max().unwrap_or_default()
    }

    /// The size at which this file starts to lose text, or to push other text out.
    pub fn room_for(&self, path: &str) -> Option<usize> {
        let file = self.file(path)?;
        let left = self.limit.map(|limit| limit.saturating_sub(self.used.saturating_sub(file.loaded)));
        file.cap.into_iter().chain(left).min()
    }

    /// One line, as in `MEMORY.md 107% cut · total 58%`.
    pub fn summary(&self) -> String {
        let file = self.tightest().map(|file| {
            let percent = file.meter().map(|meter| format!(" {}%", meter.percent())).unwrap_or_default();
            let state = if file.loses_text() { format!(" {}", file.state) } else { String::new() };
            format!("{}{percent}{state}", crate::markdown::links::file_name(&file.path))
        });
        let parts: Vec<String> =
            file.into_iter().chain(self.total().map(|total| format!("total {}%", total.percent()))).collect();
        if parts.is_empty() { "no caps apply".into() } else { parts.join(" · ") }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Weight {
    #[serde(flatten)]
    pub place: Place,
    pub title: String,
    pub size: usize,
}

/// A file's largest sections, largest first.
pub fn heaviest_sections(path: &str, document: &Document, measure: &dyn Fn(&str) -> usize) -> Vec<Weight> {
    const SHOWN: usize = 8;
    let mut sections = document.main_sections();
    // Tokens are slow to count, so bytes pick the candidates.
    sections.sort_by_cached_key(|&section| std::cmp::Reverse(document.family_span(section).len()));
    let weigh = |section: usize| {
        let span = document.family_span(section);
        let (line, end_line) = document.lines_of(&span);
        let title = document.titles(section).next().unwrap_or("(before the first heading)").to_owned();
        Weight { place: Place { path: path.into(), line, end_line }, title, size: measure(&document.text[span]) }
    };
    let mut weights: Vec<Weight> =
        sections.into_iter().take(SHOWN * 2).map(weigh).filter(|weight| weight.size > 0).collect();
    weights.sort_by_key(|weight| std::cmp::Reverse(weight.size));
    weights.truncate(SHOWN);
    weights
}
