//! CLAUDE.md files, rules, and whatever they import.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::markdown::{self, Stripped};
use super::{INSTRUCTIONS_FILE, places};
use crate::runtime::files::{self, Unreadable, View};
use crate::runtime::text::utf16_len;
use crate::runtime::{Host, LoadedFile, MEMORY_FILE, Session};

const MAX_FILE_BYTES: usize = 4 * 1024 * 1024;
const MAX_IMPORT_DEPTH: usize = 4;

pub fn load(host: &Host, view: View, project: Option<&Path>, session: Session) -> Vec<LoadedFile> {
    let mut walk = Walk { host, view, session, seen: HashSet::new(), files: Vec::new() };
    for path in starting_points(host, project) {
        walk.visit(&path, 0);
    }
    walk.files
}

/// From the most general to the most particular.
fn starting_points(host: &Host, project: Option<&Path>) -> Vec<PathBuf> {
    let user = places::user_folder(host);
    let mut paths = vec![places::policy_folder(host).join(INSTRUCTIONS_FILE), user.join(INSTRUCTIONS_FILE)];
    paths.extend(standing_rules(&user.join("rules")));
    let Some(project) = project else {
        return paths;
    };
    for folder in project.ancestors().collect::<Vec<_>>().into_iter().rev() {
        paths.push(folder.join(INSTRUCTIONS_FILE));
        if folder == project {
            paths.push(folder.join(".claude").join(INSTRUCTIONS_FILE));
        }
        paths.push(folder.join("CLAUDE.local.md"));
    }
    paths.extend(standing_rules(&project.join(".claude/rules")));
    paths
}

/// A rule with a `paths:` key waits until the agent opens a matching file, so it isn't listed.
fn standing_rules(top: &Path) -> Vec<PathBuf> {
    let mut rules = Vec::new();
    let mut pending = vec![top.to_owned()];
    let mut listed = HashSet::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            if listed.insert(files::real(&path)) {
                pending.extend(files::children(&path).into_iter().rev());
            }
        } else if path.extension().is_some_and(|extension| extension == "md")
            && !markdown::front_matter(&files::sample(&path)).lines().any(|line| line.starts_with("paths:"))
        {
            rules.push(path);
        }
    }
    rules
}

struct Walk<'a> {
    host: &'a Host,
    view: View<'a>,
    session: Session,
    /// Real paths. Each file loads once, which also ends import cycles.
    seen: HashSet<PathBuf>,
    files: Vec<LoadedFile>,
}

impl Walk<'_> {
    fn visit(&mut self, path: &Path, depth: usize) {
        let real = files::real(path);
        if depth > MAX_IMPORT_DEPTH || !self.seen.insert(real.clone()) {
            return;
        }
        let label = self.view.label(if real.starts_with(self.view.root) { &real } else { path });
        let source = match self.view.read(&label) {
            Ok(Some(source)) => source,
            Ok(None) => return,
            // Prose such as `@src` or `@someone` is no import.
            Err(Unreadable::NotRegular | Unreadable::Io(_)) if depth > 0 => return,
            Err(cause) => return self.files.push(LoadedFile::unreadable(label, &cause)),
        };
        if source.len() > MAX_FILE_BYTES {
            let size = utf16_len(&source);
            return self
                .files
                .push(LoadedFile::new(label, source, size).skipped("Claude Code skips a file over 4 MiB."));
        }
        let injected = Stripped::new(&source, 0).text;
        let size = utf16_len(&injected);
        let file = LoadedFile::new(label, source, size);
        if self.session.is_shared() && [path, &real].iter().any(|path| files::is_named(path, MEMORY_FILE)) {
            return self.files.push(file.not_for(self.session));
        }
        let imports = markdown::imports(&injected);
        self.files.push(file.injecting(injected, size));
        for import in imports {
            self.visit(&self.host.resolve(&import, real.parent().unwrap_or(&real)), depth + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::testing::{Machine, filler, states};
    use crate::runtime::{FileState::*, Runtime, Unit};

    #[test]
    fn a_memory_folder_loads_with_its_projects_instructions() {
        let mut machine = Machine::new();
        machine.host.cwd = machine.folder("src/shop");
        machine.write(".claude/settings.json", r#"{"autoMemoryDirectory": "~/notes"}"#);
        machine.write("src/shop/.claude/rules/scoped.md", "---\npaths:\n  - '*.rs'\n---\nOnly for Rust");
        let order = [
            "policy/CLAUDE.md",
            ".claude/CLAUDE.md",
            ".claude/rules/mine.md",
            "src/CLAUDE.md",
            "src/shop/CLAUDE.md",
            "src/shop/.claude/CLAUDE.md",
            "src/shop/CLAUDE.local.md",
            "src/shop/.claude/rules/deep/style.md",
            "notes/MEMORY.md",
        ];
        for path in order {
            machine.write(path, &format!("<!-- unseen -->\n{path}"));
        }
        let load = machine.load("notes", Runtime::ClaudeCode);
        assert_eq!(load.files.iter().filter_map(|file| file.text.as_deref()).collect::<Vec<_>>(), order);
        assert_eq!(Path::new(&load.files[0].path), machine.path(order[0]));
    }

    #[test]
    fn imports_go_four_deep_and_cycles_end() {
        let machine = Machine::new();
        machine.write("w/CLAUDE.md", "@docs/1.md @docs @absent.md");
        for number in 1..=5 {
            machine.write(&format!("w/docs/{number}.md"), &format!("@../CLAUDE.md @1.md @{}.md", number + 1));
        }
        let expected = ["CLAUDE.md", "1.md", "2.md", "3.md", "4.md"].map(|name| (name, Whole));
        assert_eq!(states(&machine.load("w", Runtime::ClaudeCode)), expected);

        let setup = machine.setup("w", Runtime::ClaudeCode);
        assert_eq!(setup.audience("docs/4.md"), Session::ALL);
        assert_eq!(setup.audience("docs/5.md"), []);
        assert_eq!(setup.audience("CLAUDE.local.md"), Session::ALL);
    }

    #[test]
    fn a_file_over_four_mebibytes_is_skipped() {
        for (size, state) in [(MAX_FILE_BYTES - 1, Whole), (MAX_FILE_BYTES, Whole), (MAX_FILE_BYTES + 1, Skipped)] {
            let machine = Machine::new();
            machine.write("w/CLAUDE.md", &filler(Unit::Bytes, size));
            assert_eq!(states(&machine.load("w", Runtime::ClaudeCode)), [("CLAUDE.md", state)]);
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_link_loop_among_the_rules_ends() {
        let machine = Machine::new();
        machine.write("w/.claude/rules/style.md", "Be brief");
        machine.symlink(".", "w/.claude/rules/again");
        assert_eq!(states(&machine.load("w", Runtime::ClaudeCode)), [("style.md", Whole)]);
    }
}
