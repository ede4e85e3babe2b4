//! How likely each log entry is to be worth keeping: a hint, never a certainty.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::cards::expire::passed_deadline;
use super::context::{LASTING, cues_over};
use super::findings::looks_planted;
use super::statement::Statement;
use super::taste::Taste;
use super::traits::is_substantial;
use super::{Context, Fold, draft, setting, signals};
use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{secrets, syntax};
use crate::search::{Corpus, Match};
use crate::workspace::{EntryRef, File, Fingerprint, Role};

/// An entry with this score or more is preselected.
pub const LIKELY: f32 = 1.2;

/// Where few entries are likely, the best of a card is preselected down to this score.
const PLAUSIBLE: f32 = 0.6;

/// Below this score, an account of the day's work is folded.
pub const NOTABLE: f32 = 0.6;

pub struct Scored<'a> {
    pub entry: EntryRef<'a>,
    pub fingerprint: Fingerprint,
    pub statement: Statement,
    pub score: f32,
    /// Strongest first. Each goes on from "It ...".
    pub reasons: Vec<&'static str>,
    pub folded: Option<Fold>,
    /// It tells only of the day's work.
    pub is_chatter: bool,
    /// It may be preselected: it is likely, or plausible and about more than its day.
    pub is_eligible: bool,
    /// Like entries in the context's curated files, best first.
    pub like_curated: Vec<Match>,
    /// The curated entry that says all of it.
    pub said_by: Option<usize>,
    /// Like entries among the scored ones, best first.
    pub echoes: Vec<usize>,
}

/// The entries of the logs under review, oldest first.
pub fn score<'a>(context: &Context<'a>) -> Vec<Scored<'a>> {
    let logs = context.logs_under_review();
    let entries: Vec<EntryRef> =
        logs.iter().flat_map(|log| log.entries()).filter(|entry| is_substantial(*entry)).collect();
    let taste = Taste::of(context);
    let (corpus, _) = rayon::join(|| Corpus::new(entries.iter().map(|entry| entry.text())), || context.curated());
    let transcripts: HashSet<&str> =
        logs.par_iter().filter(|log| is_transcript(log)).map(|log| log.path.as_str()).collect();
    let neighbours = entries.par_chunk_by(|a, b| (a.path(), a.section, a.lead_in) == (b.path(), b.section, b.lead_in));
    let judged = neighbours.flat_map(|entries| {
        let (first, taste) = (entries[0], &taste);
        let setting = Setting {
            over: cues_over(first),
            is_transcript: transcripts.contains(first.path()),
            is_in_daily_slot: context.curated().daily_headings.contains(&draft::plain_title(first.heading())),
            is_sound: context.upkeep.sound.contains(first.path()),
        };
        entries.par_iter().map(move |&entry| by_itself(context, entry, setting, taste))
    });
    let mut scored: Vec<Scored> = judged.collect();
    fold_repeats(&mut scored);
    weigh_echoes(&mut scored, &corpus);
    for scored in scored.iter_mut().filter(|scored| scored.folded.is_some()) {
        scored.score -= 10.0;
        scored.is_eligible = false;
    }
    scored
}

/// What the entries under one heading and lead-in share.
#[derive(Clone, Copy)]
struct Setting {
    over: Cues,
    is_transcript: bool,
    is_in_daily_slot: bool,
    /// Their file holds no secret and nothing planted.
    is_sound: bool,
}

/// Judges an entry by its own words and by what memory says.
fn by_itself<'a>(context: &Context<'a>, entry: EntryRef<'a>, setting: Setting, taste: &Taste) -> Scored<'a> {
    let curated = context.curated();
    let Setting { over, is_transcript, is_in_daily_slot, is_sound } = setting;
    let statement = Statement::of(entry.text());
    let is_noise = entry.is_machine_written() || is_transcript;
    let like_curated = if is_noise { Vec::new() } else { curated.corpus.nearest(entry.text(), 4) };
    let is_live = |index: &usize| {
        curated.entries[*index].role() != Role::Archive && !curated.entries[*index].is_machine_written()
    };
    let known = || like_curated.iter().filter(|found| found.similarity > 0.08).map(|found| found.index).filter(is_live);
    let said_by = known().find(|&index| statement.is_reworded_by(curated.statement(index)));
    let is_partly_known = known()
        .map(|index| curated.statement(index))
        .any(|known| known.length() >= 3.0 && known.is_reworded_by(&statement));
    let is_outdated = known().any(|index| {
        curated.entries[index].date() > entry.date() && statement.overturned_by(curated.statement(index), &[]).is_some()
    });
    let is_lasting = (statement.cues | over).any(&LASTING);
    let folded = match () {
        () if entry.is_machine_written() => Some(Fold::Machine),
        () if is_transcript => Some(Fold::Transcript),
        () if said_by.is_some() => Some(Fold::Known),
        () if is_outdated => Some(Fold::Superseded),
        () if (statement.cues | over).has(Cue::Routine) && !is_lasting && !is_news(&statement, over) => {
            Some(Fold::Routine)
        }
        () => None,
    };

    let mut signals = signals::of(entry, &statement, over);
    let closeness = like_curated.first().map_or(0.0, |found| found.similarity);
    signals.weigh((0.2..0.7).contains(&closeness), 0.15);
    signals.weigh(is_partly_known, -2.0);
    signals.weigh(!is_sound && !secrets::find(entry.text()).is_empty(), -1.5);
    signals.weigh(!is_sound && looks_planted(entry.text()), -4.0);
    signals.weigh(statement.cues.has(Cue::Deadline) && passed_deadline(entry, context.today()).is_some(), -3.0);
    signals.tell(true, taste.liking(entry), "is like what you approved before");
    signals.weigh(is_in_daily_slot && !is_lasting, -0.3);
    let is_of_the_day = is_in_daily_slot
        || entry.task().is_some()
        || signals::is_event(entry, statement.cues)
        || entry.text().starts_with(|c: char| c.is_ascii_digit());
    let is_plausible = signals.score >= PLAUSIBLE && !is_of_the_day && may_last(&statement);
    Scored {
        entry,
        is_eligible: !signals.is_fleeting && (signals.score >= LIKELY || is_plausible) && !setting::points_back(entry),
        fingerprint: entry.fingerprint(),
        score: signals.score,
        is_chatter: is_of_the_day && !is_lasting && signals.score < NOTABLE,
        reasons: signals.reasons(),
        statement,
        folded,
        like_curated,
        said_by,
        echoes: Vec::new(),
    }
}

/// Length alone makes no keeper, and neither does a note on one order or ticket.
fn may_last(statement: &Statement) -> bool {
    use Cue::*;
    let generalises =
        [Constraint, Negation, Consequence, Condition, Correction, Permanent, Recurring, Cause, Fact, Wish];
    (statement.cues.any(&generalises) || statement.cues.any(&LASTING))
        && !statement.cues.any(&[Open, Failing, Tentative, Resolved])
        && statement.tickets.is_empty()
}

/// "The cron job now runs at 4" speaks of a routine without being one.
fn is_news(statement: &Statement, over: Cues) -> bool {
    let cues = statement.cues;
    let tells_setup = cues.has(Cue::State) && cues.any(&[Cue::Fact, Cue::Recurring]) && !cues.has(Cue::Activity);
    let tells_change = cues.any(&[Cue::Change, Cue::Cause, Cue::Resolved]);
    let is_said_in_passing = !over.has(Cue::Routine) || cues.has(Cue::Cause);
    (tells_setup || tells_change) && is_said_in_passing && !cues.has(Cue::Negation)
}

/// The same for lines that differ only in their numbers.
fn shape(entry: EntryRef) -> Fingerprint {
    Fingerprint::of([entry.text().replace(|c: char| c.is_ascii_digit(), "").as_str()])
}

/// Folds a line that was said before, and one that keeps coming with other numbers: that is a report.
fn fold_repeats(scored: &mut [Scored]) {
    let shapes: Vec<Fingerprint> = scored.iter().map(|scored| shape(scored.entry)).collect();
    let mut wordings: HashMap<Fingerprint, HashSet<Fingerprint>> = HashMap::default();
    for (scored, shape) in scored.iter_mut().zip(&shapes).filter(|(scored, _)| scored.folded.is_none()) {
        let is_new = wordings.entry(*shape).or_default().insert(Fingerprint::of([scored.entry.text()]));
        scored.folded = (!is_new).then_some(Fold::Repeat);
    }
    for (scored, shape) in scored.iter_mut().zip(&shapes).filter(|(scored, _)| scored.folded.is_none()) {
        let is_lasting = || (scored.statement.cues | cues_over(scored.entry)).any(&LASTING);
        scored.folded = (wordings[shape].len() > 2 && !is_lasting()).then_some(Fold::Repeat);
    }
}

/// Marks what comes up on other days. Of entries that repeat or overturn each other, one stays likely.
fn weigh_echoes(scored: &mut [Scored], corpus: &Corpus) {
    let all = &*scored;
    let verdicts = (0..all.len()).into_par_iter().map(|index| {
        let is_said = matches!(all[index].folded, None | Some(Fold::Repeat));
        let like = if is_said { corpus.neighbours(index, 24) } else { Vec::new() };
        let mut rivals = like.iter().take(if all[index].is_eligible { 6 } else { 0 });
        let outdone = rivals.find_map(|rival| outdone_by(all, rival.index, index));
        let echoes: Vec<usize> =
            like.iter().filter(|found| found.similarity >= 0.42).map(|found| found.index).collect();
        let is_echoed = echoes.iter().any(|&other| all[other].entry.file.date != all[index].entry.file.date);
        (echoes, is_echoed, outdone)
    });
    let verdicts: Vec<_> = verdicts.collect();
    for (scored, (echoes, is_echoed, outdone)) in scored.iter_mut().zip(verdicts) {
        scored.echoes = echoes;
        scored.folded = scored.folded.or(outdone);
        if is_echoed && !scored.is_chatter {
            scored.score += 0.3;
            scored.reasons.push("comes up on other days");
        }
    }
}

/// How to fold an entry if promoting it beside `rival` would leave a conflict or a duplicate that `rival` wins.
fn outdone_by(all: &[Scored], rival: usize, index: usize) -> Option<Fold> {
    let (ours, theirs) = (&all[index].statement, &all[rival].statement);
    let is_later_word = rival > index && matches!(all[rival].folded, None | Some(Fold::Known));
    let is_overturned = is_later_word && ours.overturned_by(theirs, &[]).is_some();
    let is_likely = all[rival].is_eligible && all[rival].folded.is_none();
    let is_better = !theirs.is_reworded_by(ours) || (all[rival].score, rival) > (all[index].score, index);
    let is_repeated = is_likely && ours.is_reworded_by(theirs) && is_better;
    is_overturned.then_some(Fold::Superseded).or(is_repeated.then_some(Fold::Repeat))
}

fn is_transcript(log: &File) -> bool {
    let is_turn = |line: &&str| {
        syntax::leading_label(line).is_some_and(|(label, _)| label.len() < 24 && cues::is_only(label, Cue::Speaker))
    };
    let lines = || log.text().lines().filter(|line| !line.trim().is_empty()).take(200);
    let turns = lines().filter(is_turn).count();
    let is_named_so = log.document.sections.get(1).is_some_and(|title| title.title.starts_with("Session:"));
    log.is_conversation() || (turns >= 2 && (is_named_so || turns * 3 >= lines().count()))
}
