//! A throwaway copy of the sample workspace, dated to today.

use std::path::Path;

use chrono::{Days, NaiveDate, TimeDelta};
use include_dir::{Dir, include_dir};

use super::{Caller, Engine};
use crate::budget::{Meter, Sample};
use crate::error::{IoContext, Result};
use crate::markdown::dates;
use crate::runtime::{Host, Runtime};
use crate::workspace::{Folders, templates};

static SAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/sample");
/// The day on which the sample's story ends.
const SAMPLE_TODAY: Option<NaiveDate> = NaiveDate::from_ymd_opt(2026, 4, 20);

/// The copy is deleted when this is dropped.
pub struct Demo {
    _scratch: tempfile::TempDir,
}

impl Demo {
    /// Nothing of the user's own is read or written: the demo has a home of its own.
    pub fn open(caller: &Caller) -> Result<(Self, Engine)> {
        let scratch = tempfile::Builder::new()
            .prefix("memtend-demo-")
            .tempdir()
            .doing("create a folder in", std::env::temp_dir())?;
        let home = scratch.path().canonicalize().doing("open", scratch.path())?;
        let root = home.join("blot");
        let today = super::clock::in_zone(caller.clock.now(), None).date_naive();
        for (path, text) in templates::files_in(&SAMPLE) {
            let shift = today - SAMPLE_TODAY.unwrap_or(today);
            write(&root.join(shifted(&path, shift)), &shifted(text, shift))?;
        }
        let host = Host { home: home.clone(), cwd: root.clone(), vars: Default::default() };
        let folders = Folders { config: caller.folders.config.clone(), ..Folders::within(&home) };
        let engine = Engine::open(
            &root,
            Caller { host, folders, runtime: Some(Runtime::OpenClaw), is_subagent: false, ..caller.clone() },
        )?;
        engine.invent_growth(today);
        Ok((Self { _scratch: scratch }, engine))
    }
}

impl Engine {
    /// The sample's story includes three weeks in which MEMORY.md crept over its cap.
    fn invent_growth(&self, today: NaiveDate) {
        let sample = |ago: usize| Sample {
            day: today - Days::new(ago as u64),
            meter: Meter { used: 21_270 - 290 * ago + 130 * (ago % 3), limit: 20_000 },
        };
        let by_runtime = std::collections::BTreeMap::from([(
            Runtime::OpenClaw.to_string(),
            (1..=20).rev().map(sample).collect::<Vec<_>>(),
        )]);
        crate::store::keep_for_user(&self.workspace.data_folder.join(super::budget::GROWTH), &by_runtime);
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, text)).doing("write", path)
}

fn shifted(text: &str, shift: TimeDelta) -> String {
    let mut text = text.to_owned();
    for mention in dates::find(&text).into_iter().rev() {
        if let Some(day) = mention.reading.resolve(None).filter(|day| day.to_string() == text[mention.span.clone()]) {
            text.replace_range(mention.span, &(day + shift).to_string());
        }
    }
    text
}
