//! Files that a layout in use should have.

use crate::review::finding::Found;
use crate::review::traits::stem;
use crate::review::{Action, Change, Code, Context, Finding, Kind, Proposal};
use crate::workspace::{Role, templates};

pub fn files(context: &Context) -> Vec<Found> {
    let listing = context.listing;
    let has = |role: Role| listing.with_role(role).next().is_some();
    // A few of them are no sign of the layout: memtend creates each wherever it needs it.
    let present = Role::FIVE_TIERS.into_iter().filter(|role| has(*role)).count();
    let uses_tiers = present >= 4 || (has(Role::Active) && (has(Role::Now) || present >= 3));
    let tiers =
        Role::FIVE_TIERS.into_iter().filter(|role| uses_tiers && !has(*role)).map(|role| listing.path_for(role));
    let is_unreadable = |path: &String| listing.skipped.iter().any(|file| file.path == *path);
    let report = |path: String| {
        let name = crate::markdown::links::file_name(&path);
        let text = templates::starting_text(&path);
        let repair = Proposal::new(
            Kind::Repair,
            [path.as_str(), "missing"],
            &format!("Create {name}"),
            format!("The {} tier has no file.", stem(name)),
        )
        .with_change(Change { path: path.clone(), action: Action::Create(text) });
        Finding::new(Code::MissingFile, &path, 1, "", format!("{name} is missing"), "Create it.").fixed_by(repair)
    };
    tiers.filter(|path| !is_unreadable(path)).map(report).collect()
}
