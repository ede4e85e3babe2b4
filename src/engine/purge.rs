//! Removes secrets from memtend's own copies. This alone can't be undone.

use std::collections::BTreeSet;

use super::Engine;
use crate::error::{Error, IoContext, Result};
use crate::markdown::{decode, plural, secrets};
use crate::store::OwnCopy;
use crate::workspace::{Workspace, read_bytes};

/// A shorter value could stand in other text by chance, so it goes only where it reads as a secret.
const UNMISTAKABLE: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct PurgePlan {
    values: BTreeSet<String>,
    copies: Vec<OwnCopy>,
    /// The index can hold the words of a secret that no copy does.
    has_cache: bool,
    /// Memory files that still hold a secret. Those secrets stay in the copies too, unless they were named.
    pub still_in: BTreeSet<String>,
    /// Copies that couldn't be read.
    pub problems: Vec<String>,
}

impl PurgePlan {
    pub fn secrets(&self) -> usize {
        self.values.len()
    }

    /// The preview. It shows no secret.
    pub fn describe(&self, engine: &Engine) -> String {
        let mut lines = vec![match self.copies.len() {
            0 if self.has_cache => "No copy holds a secret that is gone. This drops only the search index:".into(),
            0 => "memtend's own copies hold no secret that is gone from the workspace.".into(),
            count => format!(
                "This removes {} from {} of memtend's own, and drops the search index:",
                plural(self.secrets(), "secret"),
                plural(count, "file")
            ),
        }];
        lines.extend(self.paths(engine).iter().map(|path| format!("  {path}")));
        lines.extend(self.still_in.iter().map(|path| {
            format!("{path} still holds a secret. Redact it there first, or it comes back with the next copy.")
        }));
        lines.extend(self.problems.iter().map(|problem| format!("Not searched: {problem}")));
        lines.join("\n")
    }

    pub fn paths(&self, engine: &Engine) -> Vec<String> {
        let Workspace { root, cache_folder, .. } = &engine.workspace;
        let paths = self.copies.iter().map(|copy| &copy.path).chain(self.has_cache.then_some(cache_folder));
        paths.map(|path| path.strip_prefix(root).unwrap_or(path).display().to_string()).collect()
    }
}

fn values_in(text: &str) -> Vec<String> {
    secrets::find(text)
        .into_iter()
        .flat_map(|secret| text[secret.span].lines().map(|line| line.trim().to_owned()))
        .filter(|value| !value.is_empty())
        .collect()
}

fn scrubbed(text: &str, values: &BTreeSet<String>) -> Option<String> {
    let mut new = text.to_owned();
    if values.iter().any(|value| text.contains(value)) {
        let found = secrets::find(text).into_iter().rev();
        for secret in found.filter(|secret| values.contains(&text[secret.span.clone()])) {
            new.replace_range(secret.span, secrets::REDACTED);
        }
    }
    // The longest first, so that no rest stays of one that contains another.
    let mut unmistakable: Vec<&String> = values.iter().filter(|value| value.len() >= UNMISTAKABLE).collect();
    unmistakable.sort_by_key(|value| std::cmp::Reverse(value.len()));
    for value in unmistakable {
        new = without_cut_copies(&new.replace(value, secrets::REDACTED), value);
    }
    (new != text).then_some(new)
}

/// A title can end in the start of a secret, and an ellipsis.
fn without_cut_copies(text: &str, value: &str) -> String {
    let starts = || (UNMISTAKABLE..value.len()).rev().filter_map(|length| value.get(..length));
    let scrub = |part: &str| {
        let kept = part.strip_suffix('…').and_then(|cut| starts().find_map(|start| cut.strip_suffix(start)));
        kept.map_or_else(|| part.to_owned(), |kept| format!("{kept}{}…", secrets::REDACTED))
    };
    text.split_inclusive('…').map(scrub).collect()
}

impl Engine {
    /// Plans to remove `named`, or else every secret that is gone from the workspace and lives on in our copies.
    pub fn plan_purge(&self, named: Option<&str>) -> Result<PurgePlan> {
        self.check_may_write()?;
        if named.is_some_and(|secret| secret.len() < UNMISTAKABLE) {
            return Err(Error::new(
                format!("a secret under {UNMISTAKABLE} characters could match other text"),
                "give it with the words around it",
            ));
        }
        self.settle()?;
        let store = self.store();
        store.check_format()?;
        let (mut plan, copies) = (PurgePlan::default(), store.own_copies());
        plan.has_cache = self.workspace.cache_folder.exists();
        plan.values.extend(named.map(str::to_owned));
        for copy in copies.iter().filter(|_| named.is_none()) {
            // A copy that can't be read is reported below.
            let _ = store.scan(copy, &mut |text| {
                plan.values.extend(values_in(text));
                None
            });
        }
        for file in self.list().files {
            let text = decode(&read_bytes(&self.workspace.root.join(&file.path)).ok().flatten().unwrap_or_default()).0;
            let live: Vec<String> = values_in(&text).into_iter().filter(|value| plan.values.contains(value)).collect();
            if !live.is_empty() || named.is_some_and(|secret| text.contains(secret)) {
                plan.still_in.insert(file.path);
            }
            plan.values.retain(|value| named.is_some() || !live.contains(value));
        }
        for copy in copies.into_iter().filter(|_| !plan.values.is_empty()) {
            match store.scan(&copy, &mut |text| scrubbed(text, &plan.values)) {
                Ok(holds_one) => plan.copies.extend(holds_one.then_some(copy)),
                Err(error) => plan.problems.push(error.cause),
            }
        }
        Ok(plan)
    }

    pub fn purge(&self, plan: &PurgePlan) -> Result<()> {
        let mut writer = self.writer()?;
        writer.drop_displaced()?;
        writer.remove_drafts()?;
        let cache = &self.workspace.cache_folder;
        if cache.exists() {
            std::fs::remove_dir_all(cache).doing("remove", cache)?;
        }
        // More copies may have been made since the preview, and one that fails doesn't leave the secret in the rest.
        let mut scrub = |text: &str| scrubbed(text, &plan.values);
        let mut outcome = Ok(());
        for copy in writer.own_copies() {
            if writer.scan(&copy, &mut scrub) == Ok(true) {
                outcome = outcome.and(writer.scrub(&copy, &mut scrub));
            }
        }
        outcome
    }
}
