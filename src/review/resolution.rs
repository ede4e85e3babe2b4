//! Whether one statement says that the problem in another is over.

use super::comparison::{shared, total};
use super::context::LASTING;
use super::statement::{Statement, Token, weight, words_in};
use crate::markdown::cues::Cue;

impl Statement {
    pub(super) fn is_resolved_by(&self, newer: &Self, setting: &[String]) -> bool {
        let is_trouble = (self.cues.has(Cue::Failing) || self.cues.has(Cue::Problem) && self.cues.has(Cue::Open))
            && !self.cues.any(&[Cue::Rule, Cue::Lesson, Cue::Condition])
            && (self.cues.has(Cue::Open) || !self.cues.has(Cue::Resolved));
        if !is_trouble || !newer.cues.has(Cue::Resolved) || newer.cues.any(&[Cue::Open, Cue::Condition]) {
            return false;
        }
        let (broken, mut mended) = (self.topic_of(&[Cue::Failing, Cue::Problem]), newer.topic_of(&[Cue::Resolved]));
        // In "Sorted the keys in `sync_all`, no longer flaky", only the name says what is meant.
        let is_named = |word: &&String| self.names.contains(word) && newer.names.contains(word);
        if mended.is_empty() && !broken.is_empty() && broken.iter().all(is_named) {
            return true;
        }
        if mended.is_empty() {
            mended.extend(setting);
        }
        let known: Vec<&String> = newer.subject.iter().chain(setting).collect();
        let is_foreign = |word: &&&String| !self.subject.contains(word) && !setting.contains(word);
        let foreign = weight(mended.iter().filter(is_foreign).copied());
        let common = shared(&broken, &known);
        let is_named_whole = common >= total(&broken);
        // "Push" is short for "git push", but "push notifications" are another thing.
        let ends_alike = !broken.is_empty() && broken.last() == mended.last();
        (ends_alike && (foreign == 0.0 || is_named_whole && foreign <= 1.0))
            || (common >= 2.0 && (is_named_whole || foreign == 0.0 && common >= 0.6 * total(&broken)))
    }

    /// Whether `newer` closes the ticket that this statement describes. One that only cites the ticket stays.
    pub(super) fn is_closed_by(&self, newer: &Self) -> bool {
        let [ticket] = &newer.tickets[..] else { return false };
        let closes = newer.cues.any(&[Cue::Done, Cue::Resolved])
            && !newer.cues.any(&[Cue::Open, Cue::Condition, Cue::Negation, Cue::Tentative]);
        let stands = self.cues.any(&LASTING) || self.cues.any(&[Cue::Done, Cue::Resolved]);
        let common = weight(self.subject.iter().filter(|word| newer.subject.contains(word)));
        let describes_it = self.cues.any(&[Cue::Problem, Cue::Failing]) || common >= 4.0;
        closes && !stands && describes_it && self.tickets.contains(ticket)
    }

    /// What a mark is said of: the words before it in its clause, or else those after it.
    fn topic_of(&self, cues: &[Cue]) -> Vec<&String> {
        let Some(at) = self.mark(cues) else { return Vec::new() };
        let clause = self.clause_around(at);
        let before: Vec<&String> = words_in(&self.tokens[clause.start..at]).collect();
        // In "Fixed: the push", they are in the next clause.
        let next_word =
            self.tokens[at..].iter().position(|token| matches!(token, Token::Word(_))).map(|skip| at + skip);
        match next_word.filter(|_| before.is_empty()) {
            Some(first) => words_in(&self.tokens[first..self.clause_around(first).end]).collect(),
            None => before,
        }
    }
}
