//! The start-up files: which a session gets, and how they share the total.

use super::reader::{self, Found};
use super::{FIRST_RUN_FILE, IDENTITY_FILE, OpenClaw, SOUL_FILE, cut, digest, is_guarded};
use crate::markdown::grouped;
use crate::runtime::files::{self, View};
use crate::runtime::text::{self, js_trim_end, utf16_len};
use crate::runtime::{AGENTS_FILE, FileState, LoadRequest, LoadedFile, MEMORY_FILE, Session, USER_FILE};

const ORDER: [&str; 6] = [AGENTS_FILE, SOUL_FILE, IDENTITY_FILE, USER_FILE, FIRST_RUN_FILE, MEMORY_FILE];
/// The files whose absence is announced in the prompt.
const EXPECTED: [&str; 3] = [AGENTS_FILE, SOUL_FILE, IDENTITY_FILE];
/// No setting raises this.
const USER_CAP: usize = 4_000;
/// With less than this left of the total, a file is skipped rather than cut.
const MIN_ROOM: usize = 64;
const MAX_FILE_BYTES: usize = 2 * 1024 * 1024;

pub fn files_for(session: Session) -> &'static [&'static str] {
    match session {
        Session::Main => &ORDER,
        Session::Group => &ORDER[..5],
        Session::Cron => &ORDER[..4],
        Session::Subagent => &ORDER[..1],
    }
}

/// Whether OpenClaw takes this file as proof that the workspace has been set up.
pub fn shows_use(path: &str) -> bool {
    path == MEMORY_FILE || path.split('/').next() == Some("memory")
}

pub fn is_first_run(view: View) -> bool {
    !view.exists("memory") && !view.exists(MEMORY_FILE) && !view.planned().any(shows_use)
}

pub fn load(agent: &OpenClaw, view: View, request: &LoadRequest) -> Vec<LoadedFile> {
    let mut loader = Loader { agent, view, request, left: agent.settings.total_cap, stopped: false };
    ORDER.iter().filter_map(|name| loader.next(name)).collect()
}

struct Loader<'a> {
    agent: &'a OpenClaw,
    view: View<'a>,
    request: &'a LoadRequest<'a>,
    /// What remains of the total.
    left: usize,
    /// A file has been skipped for want of room, which ends loading.
    stopped: bool,
}

impl Loader<'_> {
    fn next(&mut self, name: &str) -> Option<LoadedFile> {
        let file = match reader::read(self.view, name, MAX_FILE_BYTES) {
            Some(found) if self.has_exact_case(name) => self.present(name, found),
            _ => self.missing(name)?,
        };
        self.left = self.left.saturating_sub(file.loaded);
        Some(file)
    }

    /// On a file system that ignores case, `memory.md` opens as MEMORY.md, yet OpenClaw won't load it.
    fn has_exact_case(&self, name: &str) -> bool {
        let case_matters = name == USER_FILE || name == MEMORY_FILE;
        !case_matters
            || self.view.overlay.contains_key(name)
            || !self.view.root.join(name.to_lowercase()).exists()
            || files::children(self.view.root).iter().any(|path| files::is_named(path, name))
    }

    fn missing(&self, name: &str) -> Option<LoadedFile> {
        let is_due = self.agent.settings.injects && files_for(self.request.session).contains(&name);
        if !is_due || !EXPECTED.contains(&name) || self.stopped || self.left == 0 {
            return None;
        }
        let notice = format!("[MISSING] Expected at: {}", self.agent.workspace.join(name).display());
        let notice = match self.left {
            left if utf16_len(&notice) <= left => notice,
            left @ ..=3 => text::head(&notice, left).to_owned(),
            left => format!("{}…", text::head(&notice, left - 1)),
        };
        let loaded = utf16_len(&notice);
        Some(LoadedFile {
            missing: true,
            note: Some("It doesn't exist, and OpenClaw says so in the prompt.".into()),
            ..LoadedFile::new(name, String::new(), 0).injecting(notice, loaded)
        })
    }

    fn present(&mut self, name: &str, Found { source, refusal }: Found) -> LoadedFile {
        let (settings, session) = (&self.agent.settings, self.request.session);
        let own_cap = if name == USER_FILE { settings.file_cap.min(USER_CAP) } else { settings.file_cap };
        let size = utf16_len(js_trim_end(&source));
        let file = LoadedFile::new(name, source, size).capped_at(own_cap);

        if !settings.injects {
            return file.left_out("OpenClaw's contextInjection is set to \"never\".");
        }
        if !files_for(session).contains(&name) {
            return file.not_for(session);
        }
        if name == FIRST_RUN_FILE && !is_first_run(self.view) {
            return file.left_out("First-run set-up has ended, so it no longer loads.");
        }
        if is_guarded(name) && self.request.trust.is_untrusted(name) {
            let file = file.skipped("OpenClaw has marked it untrusted, and leaves it out of the prompt.");
            return LoadedFile { state: FileState::Excluded, ..file };
        }
        if self.left < MIN_ROOM {
            self.stopped = true;
            let note = format!("The files before it use up the total of {} characters.", grouped(settings.total_cap));
            return if size == 0 && refusal.is_none() { file } else { file.skipped(note) };
        }

        let room = own_cap.min(self.left);
        let placeholder = refusal.as_ref().map(reader::Refusal::placeholder);
        let fitted = fit(name, placeholder.as_deref().unwrap_or(js_trim_end(&file.source)), room);
        let loaded = utf16_len(&fitted.text);
        let file = file.injecting(fitted.text, loaded);
        match refusal {
            Some(refusal) => file.skipped(refusal.note()),
            None if size <= room => file,
            None => file.cut(fitted.hidden, cut_note(room, own_cap)),
        }
    }
}

fn fit(name: &str, content: &str, room: usize) -> cut::Fitted {
    if utf16_len(content) <= room {
        cut::Fitted { text: content.to_owned(), hidden: Vec::new() }
    } else if name == AGENTS_FILE {
        digest::cut_with_digest(content, room)
    } else {
        cut::cut_middle(name, content, room)
    }
}

fn cut_note(room: usize, own_cap: usize) -> String {
    let characters = grouped(room);
    if room < own_cap {
        format!("Only {characters} characters of the total are left for it, so OpenClaw drops the middle.")
    } else {
        format!("It is over its cap of {characters} characters, so OpenClaw drops the middle.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::testing::{Machine, states};
    use crate::runtime::{FileState::*, Runtime};

    fn machine_with(names: &[&str]) -> Machine {
        let machine = Machine::new();
        for name in names {
            machine.write(&format!("w/{name}"), "one\ntwo\n");
        }
        machine
    }

    #[test]
    fn each_session_gets_its_own_files() {
        for (session, expected) in [
            (Session::Main, [Whole, Whole, Whole, Whole, Excluded, Whole]),
            (Session::Group, [Whole, Whole, Whole, Whole, Excluded, Excluded]),
            (Session::Cron, [Whole, Whole, Whole, Whole, Excluded, Excluded]),
            (Session::Subagent, [Whole, Excluded, Excluded, Excluded, Excluded, Excluded]),
        ] {
            let mut machine = machine_with(&ORDER);
            machine.session = session;
            let setup = machine.setup("w", Runtime::OpenClaw);
            let load = machine.load("w", Runtime::OpenClaw);
            assert_eq!(states(&load), ORDER.into_iter().zip(expected).collect::<Vec<_>>());
            for file in load.files {
                assert_eq!(setup.audience(&file.path).contains(&session), file.state == Whole);
                assert_eq!((file.sets_level, file.hidden), (file.state == Whole, vec![]));
            }
        }
    }

    #[test]
    fn memory_ends_the_first_run() {
        let mut machine = machine_with(&[FIRST_RUN_FILE]);
        let setup = machine.setup("w", Runtime::OpenClaw);
        let ends = ["MEMORY.md", "memory/2026-09-23.md", "NOW.md"].map(|path| setup.ends_first_run_setup(path));
        assert_eq!(ends, [true, true, false]);
        assert!(states(&machine.load("w", Runtime::OpenClaw)).contains(&(FIRST_RUN_FILE, Whole)));

        machine.overlay.insert("memory/notes.md".into(), Some(String::new()));
        assert!(states(&machine.load("w", Runtime::OpenClaw)).contains(&(FIRST_RUN_FILE, Excluded)));
        machine.folder("w/memory");
        assert!(!setup.ends_first_run_setup("MEMORY.md"));
    }

    #[test]
    fn three_files_cost_something_when_missing() {
        let machine = Machine::new();
        let load = machine.load("w", Runtime::OpenClaw);
        let notices = EXPECTED.map(|name| format!("[MISSING] Expected at: {}", machine.path("w").join(name).display()));
        assert_eq!(load.used, utf16_len(&notices.concat()));
        assert_eq!(load.files.into_iter().filter_map(|file| file.text).collect::<Vec<_>>(), notices);

        machine.write(".openclaw/openclaw.json", "{agents: {defaults: {bootstrapTotalMaxChars: 10}}}");
        let load = machine.load("w", Runtime::OpenClaw);
        assert_eq!((load.files.len(), load.files[0].text.as_deref()), (1, Some("[MISSING]…")));
    }

    #[test]
    fn injection_can_be_switched_off() {
        let machine = machine_with(&[MEMORY_FILE]);
        machine.write(".openclaw/openclaw.json", "{agents: {defaults: {contextInjection: 'never'}}}");
        assert_eq!(states(&machine.load("w", Runtime::OpenClaw)), [(MEMORY_FILE, Excluded)]);
    }

    #[test]
    #[cfg(unix)]
    fn links_and_huge_files_are_not_read() {
        let machine = machine_with(&["a", "b"]);
        machine.symlink("a", "w/AGENTS.md");
        std::fs::hard_link(machine.path("w/b"), machine.path("w/SOUL.md")).unwrap();
        machine.write("w/IDENTITY.md", &format!("one\n{}", "x".repeat(MAX_FILE_BYTES)));
        for file in machine.load("w", Runtime::OpenClaw).files {
            assert_eq!((file.state, file.hidden), (Skipped, vec![(1, 2)]), "{}", file.path);
            assert!(file.text.unwrap().starts_with("[UNREADABLE: "));
        }
    }
}
