//! Queues changes that someone asks for.

use std::sync::Arc;

use super::{Engine, Look};
use crate::error::{Error, Result};
use crate::markdown::Form;
use crate::review::{self, Decision, Fit, Kind, Proposal, Record, State, manual};
use crate::workspace::{File, Listed, Listing, Role};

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

impl Engine {
    /// A memory file that exists, and that this caller may see.
    pub fn file(&self, listing: &Listing, name: &str) -> Result<Arc<File>> {
        let named = self.workspace.name_file(name)?;
        if !self.may_see(&named) {
            return Err(Error::new(
                format!("{} is for main sessions only", named.path),
                "ask the main session for what you need",
            ));
        }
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
        let look = self.look(self.list_some()?, self.today().succ_opt());
        let (context, listing) = (look.context(), &look.listing);
        let editable = |place: &str| {
            self.locate(listing, place).and_then(|(file, entry)| Self::check_editable(&file).map(|()| (file, entry)))
        };
        let proposal = match request {
            Request::Add { text, to, section } => {
                check_text(text)?;
                manual::add(&context, text, &self.target(listing, to)?, section.as_deref(), proposer)
            }
            Request::Promote { place, to, text } => {
                text.as_deref().map(check_text).transpose()?;
                let ((file, entry), to) =
                    (self.locate(listing, place)?, to.as_ref().map(|to| self.target(listing, to)).transpose()?);
                manual::promote(&context, file.entry(entry), to.as_deref(), text.as_deref(), proposer)
            }
            Request::Move { place, to, section } => {
                let (file, entry) = editable(place)?;
                manual::relocate(&context, file.entry(entry), &self.target(listing, to)?, section.as_deref(), proposer)
            }
            Request::Edit { place, text } => {
                check_text(text)?;
                let (file, entry) = editable(place)?;
                manual::edit(file.entry(entry), &context.as_entry(&file.path, text), proposer)
            }
            Request::Remove { place } => {
                editable(place).map(|(file, entry)| manual::remove(file.entry(entry), proposer))?
            }
        };
        self.queue(&look, std::slice::from_ref(&proposal), Vec::new())?;
        Ok(proposal)
    }

    /// Sub-agents may do this too. A card that a person has already touched stays as it is.
    fn queue(&self, look: &Look, proposals: &[Proposal], mut records: Vec<Record>) -> Result<()> {
        let is_untouched = |proposal: &&Proposal| {
            let earlier = look.ledger.decisions.get(&proposal.id);
            let is_correction = proposal.kind == Kind::Categorize;
            is_correction
                || earlier.is_none_or(|earlier| {
                    earlier.state.is_settled()
                        || (earlier.state == State::Open && earlier.proposal.as_ref().is_none_or(|kept| !kept.edited))
                })
        };
        let now = self.caller.clock.now();
        records.extend(
            proposals
                .iter()
                .filter(is_untouched)
                .map(|proposal| Record::from(Decision::on(proposal, State::Open, now))),
        );
        if records.is_empty() { Ok(()) } else { self.store().lock(now)?.record(&records) }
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
        self.queue(look, &fit.proposals, withdrawn.collect())?;
        Ok(fit)
    }

    pub fn organize(&self, look: &Look) -> Result<Vec<Proposal>> {
        let mut proposals = review::organize(&look.context(), "organize");
        proposals.retain(|proposal| {
            matches!(look.ledger.state(&proposal.id), None | Some(State::Applied | State::Withdrawn))
        });
        self.queue(look, &proposals, Vec::new())?;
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
        self.queue(look, std::slice::from_ref(&proposal), Vec::new())?;
        Ok(proposal)
    }
}
