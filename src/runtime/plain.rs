//! No known runtime: the layouts' own load order, against a token budget. Nothing is cut.

use std::path::Path;

use super::files::{self, View};
use super::{Load, LoadRequest, LoadedFile, MEMORY_FILE, Unit};

pub fn load(view: View, request: &LoadRequest) -> Load {
    let files = request.layout_order.iter().filter_map(|path| load_file(view, request, path));
    Load::new(Unit::Tokens, Some(request.token_budget), files.collect())
}

fn load_file(view: View, request: &LoadRequest, path: &str) -> Option<LoadedFile> {
    let source = match view.read(path) {
        Ok(source) => source?,
        Err(cause) => return Some(LoadedFile::unreadable(path, &cause)),
    };
    let size = (request.tokens)(&source);
    let file = LoadedFile::new(path, source.clone(), size);
    // An agent can declare a layout of its own, so this rule isn't left to the layouts.
    if request.session.is_shared() && files::is_named(Path::new(path), MEMORY_FILE) {
        return Some(file.not_for(request.session));
    }
    Some(file.injecting(source, size))
}

#[cfg(test)]
mod tests {
    use crate::runtime::testing::{Machine, TOKEN_BUDGET};
    use crate::runtime::{FileState, Runtime};

    #[test]
    fn nothing_is_cut_around_the_budget() {
        for size in [TOKEN_BUDGET - 1, TOKEN_BUDGET, TOKEN_BUDGET + 1] {
            let mut machine = Machine::new();
            let text = "記😀 ".repeat(size);
            machine.write("w/MEMORY.md", &text);
            machine.layout_order = vec!["MEMORY.md".into()];
            let load = machine.load("w", Runtime::Plain);
            assert_eq!((load.used, load.limit), (size, Some(TOKEN_BUDGET)));
            assert_eq!((load.files[0].state, &load.files[0].text), (FileState::Whole, &Some(text)));
        }
    }

    #[test]
    fn planned_changes_replace_what_is_on_disk() {
        let mut machine = Machine::new();
        machine.write("w/NEXT.md", "one");
        machine.write("w/NOW.md", "two");
        machine.layout_order = vec!["NEXT.md".into(), "NOW.md".into()];
        machine.overlay = [("NEXT.md".into(), None), ("NOW.md".into(), Some("two one".into()))].into();
        let load = machine.load("w", Runtime::Plain);
        assert_eq!((load.files.len(), load.used), (1, 2));
    }
}
