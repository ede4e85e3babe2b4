//! Writes that add without replacing: a new layout, a log line, a note, a record, a report.

use chrono::NaiveDate;

use super::overwritten::OFFER_TIME;
use super::propose::check_text;
use super::{Engine, Route};
use crate::error::{Error, Result};
use crate::markdown::{lines, links, secrets, syntax};
use crate::review::reflect::{self, Report};
use crate::review::{Action, Change, Kind, Proposal, registry, would_colour_new_entry};
use crate::runtime::Runtime;
use crate::store::{Appended, FileWrite, Operation, OperationKind};
use crate::workspace::{LayoutName, Listing, Place, Role, templates};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    Project,
    Agent,
}

/// An entry of NEXT.md.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Note {
    #[serde(flatten)]
    pub place: Place,
    pub heading: String,
    pub text: String,
}

/// Text for a file that nobody reviews first. An escape sequence in it would run in the terminal of whoever prints
/// the file, and a comment could pass for a runtime's marker.
fn defused(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    lines::to_lf(text.trim()).replace(is_unsafe, "\u{fffd}").replace("<!--", "<\\!--")
}

fn new_file(path: &str, text: &str) -> FileWrite {
    FileWrite::new(path, None, Some(text.into()))
}

impl Engine {
    pub fn next_notes(&self, listing: &Listing) -> Result<Vec<Note>> {
        let files = listing.with_role(Role::Next).map(|listed| self.read(listed)).collect::<Result<Vec<_>>>()?;
        let entries =
            files.iter().flat_map(|file| file.entries()).filter(|entry| crate::review::is_substantial(*entry));
        Ok(entries
            .map(|entry| Note { place: entry.place(), heading: entry.heading().into(), text: entry.text().into() })
            .collect())
    }

    /// The files of a layout that this workspace lacks.
    pub fn missing_files(&self, layout: LayoutName) -> Vec<(String, String)> {
        let listing = self.list();
        let place = |(path, text): (String, String)| {
            let role = self.workspace.layouts.classify(&path)?.role();
            let path =
                if Role::FIVE_TIERS.contains(&role) || role == Role::Memory { listing.path_for(role) } else { path };
            let path = if matches!(role, Role::LongTerm | Role::Reflective) {
                path.replacen("memory/", self.layers_home(), 1)
            } else {
                path
            };
            let is_there = self.workspace.root.join(&path).symlink_metadata().is_ok()
                || listing.files.iter().any(|file| file.path.eq_ignore_ascii_case(&path));
            (!is_there && !self.workspace.setup.keeps_records(&path)).then_some((path, text))
        };
        templates::of_layout(layout).into_iter().filter_map(place).collect()
    }

    /// Creates a layout's missing files, and gives their paths.
    pub fn init(&self, layout: LayoutName) -> Result<Vec<String>> {
        self.check_may_write()?;
        let files = self.missing_files(layout);
        if !files.is_empty() {
            let writes = files.iter().map(|(path, text)| new_file(path, text)).collect();
            self.create(&format!("Start the {} layout", layout.name()), writes)?;
        }
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }

    fn create(&self, summary: &str, writes: Vec<FileWrite>) -> Result<Operation> {
        let mut writer = self.writer()?;
        for FileWrite { path, .. } in &writes {
            if writer.read(path)?.is_some() {
                return Err(Error::new(format!("{path} exists already"), "nothing was written; try again"));
            }
        }
        self.write(
            &mut writer,
            Operation::new(OperationKind::Create, summary, &self.caller.name),
            writes,
            &[],
            Route::Refuse,
        )
    }

    /// Where the four layers are: at the root if any is there, else in `memory/`.
    pub(super) fn layers_home(&self) -> &'static str {
        let is_at_root = ["immediate", "short_term", "long_term", "reflective"]
            .iter()
            .any(|name| self.workspace.root.join(name).is_dir());
        if is_at_root { "" } else { "memory/" }
    }

    pub fn log(&self, listing: &Listing, text: &str) -> Result<Place> {
        let mut path = listing.log_path(self.today());
        if self.workspace.setup.loads_logs_only_from_memory_folder() {
            path = format!("memory/{}", links::file_name(&path));
        }
        self.append(listing, &path, text)
    }

    /// What to say after a log line or a note, where the runtime has no such files.
    pub fn unread_warning(&self, path: &str) -> Option<String> {
        let runtime = self.workspace.setup.runtime();
        let advice = match runtime {
            Runtime::ClaudeCode | Runtime::Hermes => "only what you promote from it reaches the agent",
            Runtime::Codex => "beside memory/, the gauge follows Codex only with runtime = \"codex\" in memtend.toml",
            Runtime::OpenClaw | Runtime::Plain => return None,
        };
        Some(format!("{} doesn't load {path}; {advice}", runtime.title()))
    }

    pub fn add_next(&self, listing: &Listing, text: &str) -> Result<Place> {
        self.append(listing, &listing.path_for(Role::Next), text)
    }

    fn append(&self, listing: &Listing, path: &str, text: &str) -> Result<Place> {
        self.check_may_write()?;
        check_text(text)?;
        self.check_reach(path)?;
        let file = listing.get(path).and_then(|listed| self.read(listed).ok());
        let marker = file.as_ref().map_or("-", |file| file.document.bullet_marker());
        let block = syntax::item(marker, syntax::without_bullet(&defused(text)));
        let writer = self.writer()?;
        let heading = file.is_some_and(|file| would_colour_new_entry(&file)).then_some("## Notes");
        let line = writer.append(path, &templates::starting_text(path), heading, &block)?;
        let place = Place { path: path.into(), line, end_line: line + block.matches('\n').count() };
        // A note that has left NEXT.md has most likely been dealt with, but a log should lose nothing.
        if self.workspace.layouts.classify(path).is_some_and(|file| file.is_log()) {
            let at = self.caller.clock.now();
            writer.note_appended(Appended { at, path: path.into(), line, text: block }, OFFER_TIME);
        }
        Ok(place)
    }

    /// Writes a new record and its index line, and gives its path.
    pub fn add_record(&self, kind: RecordKind, name: &str) -> Result<String> {
        check_text(name)?;
        let (noun, folder) = match kind {
            RecordKind::Project => ("project", "memory/projects"),
            RecordKind::Agent => ("agent", "memory/agents"),
        };
        let name = defused(name).split_whitespace().collect::<Vec<_>>().join(" ");
        let (path, index_path) = (format!("{folder}/{}.md", syntax::slug(&name)), format!("{folder}/_index.md"));
        let mut writer = self.writer()?;
        let listing = self.list();
        if listing.free_path(&path, &[]) != path {
            return Err(Error::new(format!("{path} exists already"), "choose another name, or edit that file"));
        }
        let index = listing.get(&index_path).map(|listed| self.read(listed)).transpose()?;
        let proposal = Proposal {
            proposer: self.caller.name.clone(),
            ..Proposal::new(Kind::Add, [path.as_str()], &format!("New {noun} {name}"), "")
        }
        .with_change(Change {
            path: path.clone(),
            action: Action::Create(templates::record(noun, &name, self.today())),
        })
        .with_change(Change::edit(
            &index_path,
            registry::listing(index.as_deref(), &name, &links::relative(&index_path, &path), "active"),
        ));
        self.write_proposals(&mut writer, &listing, vec![proposal], Route::Refuse)?.failure().map_or(Ok(path), Err)
    }

    /// By default, of the seven days up to today.
    pub fn reflect(&self, since: Option<NaiveDate>, until: Option<NaiveDate>) -> Result<Report> {
        let until = until.unwrap_or(self.today());
        let since = since.unwrap_or(until - chrono::Days::new(6));
        if since > until {
            return Err(Error::new(
                format!("the period starts on {since}, after its end on {until}"),
                "give an earlier --since",
            ));
        }
        let look = self.look(self.list_some()?, Some(since));
        Ok(reflect::report(&look.context(), until, &self.record_growth(&look.listing, &look.gauge)))
    }

    pub fn save_report(&self, report: &Report) -> Result<String> {
        let listing = self.list();
        let path = listing.free_path(&format!("{}reflective/{}-reflection.md", self.layers_home(), report.until), &[]);
        // The report quotes text with its secrets masked, and a mask is never saved.
        let text = secrets::redact(&report.for_any_session().to_markdown()).replace(secrets::MASK, secrets::REDACTED);
        let may_quote_private_text = listing.files.iter().any(|file| file.stamp.is_private);
        self.create("Save a reflection", vec![new_file(&path, &text).private_if(may_quote_private_text)]).map(|_| path)
    }
}
