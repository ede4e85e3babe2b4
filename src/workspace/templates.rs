//! What new files start as. The texts are in `assets/templates/`.

use chrono::NaiveDate;
use include_dir::{Dir, include_dir};

use super::LayoutName;
use crate::markdown::links;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/templates");

fn template(path: &str) -> Option<&'static str> {
    TEMPLATES.get_file(path)?.contents_utf8()
}

/// Every file in an embedded folder, by its path there.
pub fn files_in(folder: &Dir<'static>) -> Vec<(String, &'static str)> {
    let own = folder.files().filter_map(|file| Some((file.path().to_str()?.replace('\\', "/"), file.contents_utf8()?)));
    own.chain(folder.dirs().flat_map(files_in)).collect()
}

/// The files of a new workspace in this layout.
pub fn of_layout(layout: LayoutName) -> Vec<(String, String)> {
    let name = layout.name();
    let habits = template(&format!("{name}.agents.md")).unwrap_or_default().trim();
    let agents = ("AGENTS.md".to_owned(), template("AGENTS.md").unwrap_or_default().replace("{{layout}}", habits));
    let own = TEMPLATES.get_dir(name).map(files_in).unwrap_or_default();
    own.into_iter().map(|(path, text)| (path[name.len() + 1..].to_owned(), text.to_owned())).chain([agents]).collect()
}

/// What a file holds before its first entry.
pub fn starting_text(path: &str) -> String {
    let name = links::file_name(path);
    let known = template(&format!("tiers/memory/tiers/{name}"))
        .or_else(|| template(&format!("stack/{path}")).filter(|_| name == "_index.md"));
    let stem = links::stem(name);
    known.map_or_else(|| format!("# {stem}\n"), str::to_owned)
}

/// A new record: `kind` is `project` or `agent`.
pub fn record(kind: &str, name: &str, today: NaiveDate) -> String {
    template(&format!("{kind}.md"))
        .unwrap_or_default()
        .replace("{{date}}", &today.to_string())
        .replace("{{name}}", name)
}
