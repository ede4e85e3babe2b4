//! Links in curated files that lead nowhere.

use super::{registry, rewrite_lines};
use crate::markdown::links::{self, Link, LinkKind};
use crate::review::finding::Found;
use crate::review::{Code, Context, Finding, Kind};
use crate::workspace::{File, Listed};

pub fn all<'a>(context: &'a Context) -> impl Iterator<Item = Found> + 'a {
    // An index's dead links are the registry's to report.
    let files = context.curated_files().filter(|file| !registry::is_index(context, file));
    files.flat_map(move |file| {
        let broken = links::find(file.text())
            .into_iter()
            .filter(|link| link.kind == LinkKind::Markdown && is_broken(context, file, link));
        broken.take(super::MOST_PER_FILE).map(move |link| report(context, file, &link))
    })
}

/// A link that leaves the workspace is not ours to judge, unless it names a memory file: its entry has moved up.
pub(super) fn is_broken(context: &Context, file: &File, link: &Link) -> bool {
    if let Some(outside) = link.outside(&file.path) {
        let tail = format!("/{}", link.target.trim_start_matches("../"));
        let is_meant = |other: &Listed| other.path.ends_with(&tail) || other.path == tail[1..];
        return !context.upkeep.present.contains(&outside) && context.listing.files.iter().any(is_meant);
    }
    links::join(&file.path, &link.target).is_some()
        && !link.candidates(&file.path).iter().any(|path| context.upkeep.present.contains(path))
}

fn report(context: &Context, file: &File, link: &Link) -> Found {
    let line = file.document.line_at(link.span.start);
    let message = format!("the link to {} leads nowhere", link.target);
    let finding = Finding::new(
        Code::BrokenLink,
        &file.path,
        line,
        &link.target,
        &message,
        "Point it at the right file, or remove it.",
    );
    let mut namesakes =
        context.listing.files.iter().filter(|other| other.name().eq_ignore_ascii_case(links::file_name(&link.target)));
    let repair = namesakes.next().filter(|_| namesakes.next().is_none()).and_then(|moved| {
        let reason = format!("The link leads nowhere, and {} is the only file of that name.", moved.path);
        rewrite_lines(
            Kind::Repair,
            file,
            (line, line),
            &format!("Mend the link to {}", moved.name()),
            &reason,
            |text| {
                links::retarget(text, |other| {
                    (other.target == link.target).then(|| links::relative(&file.path, &moved.path))
                })
            },
        )
    });
    finding.fixed_by(repair)
}
