//! Queues changes that someone asks for.

use std::sync::{Arc, OnceLock};

use super::{Engine, Look};
use crate::budget::Gauge;
use crate::error::{Error, Result};
use crate::markdown::{Form, secrets};
use crate::review::{self, Context, Decision, Fit, Kind, Ledger, Proposal, Record, State, Upkeep, manual};
use crate::workspace::{EntryRef, File, Listed, Listing, Role};

/// The longest text that one entry can be given as.
const MAX_TEXT_BYTES: usize = 1 << 20;

/// Places are `FILE:LINE`.
#[derive(Clone, Debug)]
pub enum Request {
    Add { text: String, to: String, section: Option<String> },
    Promote { place: String, to: Option<String>, text: Option<String> },
    Move { place: String, to: String, section: Option<String> },
    Edit { place: String, text: String },
    Remove { place: String },
}

pub(super) fn check_text(text: &str) -> Result<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::new("the text is over the limit of 1 MB", "save it as a file of its own, and link to that"));
    }
    if text.contains('\0') {
        return Err(Error::new("the text holds NUL bytes, as binary data and UTF-16 do", "give it as UTF-8 text"));
    }
    if crate::markdown::syntax::without_bullet(text.trim()).is_empty() {
        Err(Error::new("the text is empty", "give some text"))
    } else {
        Ok(())
    }
}

fn check_heading(title: &str) -> Result<()> {
    if title.trim().is_empty() || title.len() > 500 || title.contains(char::is_control) || title.contains("<!--") {
        return Err(Error::new("that can't be the title of a section", "give one short line of plain text"));
    }
    Ok(())
}

/// `text` as the entry's new block, under the runtime's marker comments if it has any.
fn reworded(context: &Context, entry: EntryRef, text: &str) -> Result<String> {
    if text.contains(secrets::MASK) && !entry.text().contains(secrets::MASK) {
        let cause = "the text holds a mask, which would take the place of the secret behind it";
        return Err(Error::new(cause, "propose a new entry beside it, or edit it in `memtend`"));
    }
    let block = entry.block();
    let markers = block.lines().take_while(|line| line.starts_with("<!--") && line.trim_end().ends_with("-->"));
    Ok(markers.flat_map(|line| [line, "\n"]).collect::<String>() + &context.as_entry(entry.path(), text))
}

impl Engine {
    /// A memory file that exists, and that this caller may see.
    pub fn file(&self, listing: &Listing, name: &str) -> Result<Arc<File>> {
        let named = self.workspace.name_file(name)?;
        self.check_may_see(&named)?;
        let missing = || match listing.skipped.iter().find(|skipped| skipped.path == named.path) {
            Some(skipped) => skipped.error.clone(),
            None => Error::new(
                format!("{} doesn't exist", named.path),
                "`memtend search` shows paths as memtend knows them",
            ),
        };
        self.read(listing.get(&named.path).ok_or_else(missing)?)
    }

    /// The file and the number of the entry at `FILE:LINE`.
    pub fn locate(&self, listing: &Listing, place: &str) -> Result<(Arc<File>, usize)> {
        let parts =
            place.rsplit_once(':').and_then(|(name, line)| Some((name, line.split('-').next()?.trim().parse().ok()?)));
        let (name, line) = parts.ok_or_else(|| {
            Error::new(format!("\"{place}\" is not a place"), "write it as FILE:LINE, such as memory/2026-04-16.md:12")
        })?;
        let file = self.file(listing, name)?;
        let entry = file.document.entry_at_line(line).ok_or_else(|| {
            Error::new(
                format!("line {line} of {} is not part of an entry", file.path),
                "give the line of a bullet or paragraph, as `memtend search` shows it",
            )
        })?;
        Ok((file, entry))
    }

    /// The path of a file that entries can go into.
    pub fn target(&self, listing: &Listing, name: &str) -> Result<String> {
        let named = self.workspace.name_file(name)?;
        // "NOW.md" means the workspace's own, wherever that is.
        let is_single = Role::FIVE_TIERS.contains(&named.role()) || named.role() == Role::Memory;
        let exists_elsewhere = is_single
            && listing.get(&named.path).is_none()
            && (listing.with_role(named.role()).next().is_some() || listing.tier_files().next().is_some());
        let path =
            if exists_elsewhere && !named.path.contains('/') { listing.path_for(named.role()) } else { named.path };
        self.workspace.real_path(&path)?;
        self.check_reach(&path)?;
        if self.workspace.form(&path) == Form::Conversation {
            return Err(Error::new(
                format!("{path} is a conversation, and takes no entries"),
                "use `memtend session add`, or choose a Markdown file",
            ));
        }
        Ok(path)
    }

    pub fn check_editable(file: &Listed) -> Result<()> {
        if file.is_raw_record() {
            return Err(Error::new(
                format!("{} is part of the raw record, which is never edited", file.path),
                "promote the entry, which copies it",
            ));
        }
        Ok(())
    }

    pub fn propose(&self, request: &Request, proposer: &str) -> Result<Proposal> {
        // Wording and placing an entry takes the curated files alone, which is far less than a review reads.
        let listing = self.list_some()?;
        let curated = listing.files.iter().filter(|file| !file.is_raw_record());
        let files: Vec<Arc<File>> = curated.filter_map(|file| self.read(file).ok()).collect();
        let context = Context {
            now: self.now(),
            review_since: self.today(),
            ages: self.workspace.settings.ages,
            setup: &self.workspace.setup,
            layouts: &self.workspace.layouts,
            listing: &listing,
            files: &files,
            gauge: &Gauge::empty(self.workspace.setup.runtime()),
            ledger: &Ledger::default(),
            upkeep: &Upkeep::default(),
            corpus: &OnceLock::new(),
            curated: OnceLock::new(),
        };
        let proposal = self.proposal_for(request, &context, proposer)?;
        self.queue(std::slice::from_ref(&proposal), Vec::new())?;
        Ok(proposal)
    }

    fn proposal_for(&self, request: &Request, context: &Context, proposer: &str) -> Result<Proposal> {
        let listing = context.listing;
        // A sub-agent may propose into a file that it can't see.
        let whole_listing = self.has_narrow_view().then(|| self.workspace.list());
        let targets = whole_listing.as_ref().unwrap_or(listing);
        let editable = |place: &str| -> Result<(Arc<File>, usize)> {
            let (file, entry) = self.locate(listing, place)?;
            Self::check_editable(&file)?;
            Ok((file, entry))
        };
        Ok(match request {
            Request::Add { text, to, section } => {
                check_text(text)?;
                section.as_deref().map(check_heading).transpose()?;
                manual::add(context, text, &self.target(targets, to)?, section.as_deref(), proposer)
            }
            Request::Promote { place, to, text } => {
                text.as_deref().map(check_text).transpose()?;
                let (file, entry) = self.locate(listing, place)?;
                let to = self.target(targets, &to.clone().unwrap_or_else(|| targets.long_term_path()))?;
                if to == file.path {
                    return Err(Error::new(format!("{place} is in {to} already"), "choose another file with --to"));
                }
                manual::promote(context, file.entry(entry), Some(&to), text.as_deref(), proposer)
            }
            Request::Move { place, to, section } => {
                section.as_deref().map(check_heading).transpose()?;
                let (file, entry) = editable(place)?;
                let to = self.target(targets, to)?;
                if to == file.path && section.is_none() {
                    return Err(Error::new(format!("{place} is in {to} already"), "name a heading with --section"));
                }
                manual::relocate(context, file.entry(entry), &to, section.as_deref(), proposer)
            }
            Request::Edit { place, text } => {
                check_text(text)?;
                let (file, entry) = editable(place)?;
                manual::edit(file.entry(entry), &reworded(context, file.entry(entry), text)?, proposer)
            }
            Request::Remove { place } => {
                let (file, entry) = editable(place)?;
                manual::remove(file.entry(entry), proposer)
            }
        })
    }

    /// Sub-agents may do this too. A card that a person has already touched stays as it is.
    fn queue(&self, proposals: &[Proposal], mut records: Vec<Record>) -> Result<()> {
        if proposals.is_empty() && records.is_empty() {
            return Ok(());
        }
        let now = self.caller.clock.now();
        let writer = self.store().lock(now)?;
        // Read under the lock, so that a decision of a moment ago counts.
        let ledger = if let [only] = proposals { writer.ledger_of(&only.id)? } else { writer.ledger().0 };
        let is_untouched = |earlier: &Decision| {
            let is_edited = earlier.proposal.as_ref().is_some_and(|kept| kept.edited);
            earlier.state.is_settled() || (earlier.state == State::Open && !is_edited)
        };
        let is_wanted = |proposal: &&Proposal| {
            let is_correction = proposal.kind == Kind::Categorize && !self.caller.is_subagent;
            is_correction || ledger.decisions.get(&proposal.id).is_none_or(is_untouched)
        };
        let opened = proposals.iter().filter(is_wanted).map(|proposal| Decision::on(proposal, State::Open, now));
        records.extend(opened.map(Record::from));
        writer.record(&records)
    }

    /// Queues the changes that make the long-term file fit, in place of those of an earlier fit.
    pub fn fit(&self, look: &Look) -> Result<Fit> {
        let context = look.context();
        let fit = review::fit(&context, &|text| self.measure(text));
        let is_outdated = |(old, state): &(&Proposal, State)| {
            old.is_from_fit() && *state == State::Open && fit.proposals.iter().all(|new| new.id != old.id)
        };
        let withdrawn = look
            .ledger
            .unsettled()
            .filter(is_outdated)
            .map(|(old, _)| Decision::bare(&old.id, State::Withdrawn, self.caller.clock.now()).into());
        self.queue(&fit.proposals, withdrawn.collect())?;
        Ok(fit)
    }

    pub fn organize(&self, look: &Look) -> Result<Vec<Proposal>> {
        let context = look.context();
        let unless_queued = |fresh: Proposal| {
            let Some(earlier) = look.ledger.decisions.get(&fresh.id) else { return Some(fresh) };
            match earlier.state {
                State::Applied | State::Withdrawn => Some(fresh),
                // Another file has taken its name since. It keeps its tier, which a person may have chosen.
                State::Open => {
                    let rival = look.listing.get(earlier.proposal.as_ref()?.target()?)?;
                    let file = look.listing.get(&fresh.sources[0].place.path)?;
                    let renamed = review::categorize(&context, file, rival.role(), "organize");
                    Some(Proposal { reason: earlier.proposal.as_ref()?.reason.clone(), ..renamed })
                }
                _ => None,
            }
        };
        let proposals: Vec<Proposal> =
            review::organize(&context, "organize").into_iter().filter_map(unless_queued).collect();
        self.queue(&proposals, Vec::new())?;
        Ok(proposals)
    }

    pub fn categorize(&self, look: &Look, name: &str, role: Role) -> Result<Proposal> {
        let file = self
            .file(&look.listing, name)
            .or_else(|error| self.file(&look.listing, &format!("memory/{name}")).map_err(|_| error))?;
        let stays = |why: &str| Err(Error::new(format!("{} {why}", file.path), "leave it where it is"));
        match file.role() {
            same if same == role => return stays("is in that tier already"),
            Role::Daily if self.workspace.setup.loads_logs_only_from_memory_folder() => {
                return stays("is a daily log, and the runtime loads those only from memory/ itself");
            }
            Role::Notes | Role::Daily | Role::Episodic | Role::Semantic | Role::Procedural => {}
            _ => return stays(&format!("belongs to the {} tier", file.tier.name)),
        }
        let proposal = review::categorize(&look.context(), &file, role, &self.caller.name);
        self.queue(std::slice::from_ref(&proposal), Vec::new())?;
        Ok(proposal)
    }
}
