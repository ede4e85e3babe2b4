//! Whether one statement repeats another, or overturns it.

use super::contrast::{has_swapped_sides, is_contrast};
use super::statement::{Class, Statement, Token, Value, weight, words_in};
use crate::markdown::cues::Cue;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Difference {
    /// It is certain which value takes the place of which.
    Value {
        old: String,
        new: String,
    },
    Wording,
    Resolved,
    Negated,
}

/// The weight of those `words` that are among `others`.
pub(super) fn shared(words: &[&String], others: &[&String]) -> f32 {
    weight(words.iter().copied().filter(|word| others.contains(word)))
}

pub(super) fn total(words: &[&String]) -> f32 {
    weight(words.iter().copied())
}

impl Statement {
    /// Whether `other` says all that this says.
    pub fn is_said_by(&self, other: &Self) -> bool {
        self.subject.iter().all(|word| other.subject.contains(word)) && self.agrees_with(other)
    }

    /// Whether `other` says this in other words: all its values and names, and all but a word in five.
    pub fn is_reworded_by(&self, other: &Self) -> bool {
        let own: Vec<&String> = self.subject.iter().filter(|word| !other.subject.contains(word)).collect();
        let is_essential = |word: &&String| self.names.contains(word) || Some(*word) == self.subject.first();
        // One word in the place of another makes a contrast: "in summer" and "in winter".
        let is_one_replaced = || self.replaced_in(other).is_some_and(|(old, _)| weight(old) <= 1.0);
        total(&own) * 5.0 <= self.length()
            && !own.iter().any(is_essential)
            && (own.is_empty() || !is_one_replaced())
            && self.agrees_with(other)
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let same_cue = |cue: &Cue| self.cues.has(*cue) == other.cues.has(*cue);
        !self.subject.is_empty()
            && self.values().all(|value| other.has_value(value))
            && [Cue::Negation, Cue::Problem, Cue::Resolved, Cue::Before].iter().all(same_cue)
            && !self.is_swapped_in(other)
            && !is_contrast(&self.text, &other.text)
    }

    /// "Ann reports to Bo" and "Bo reports to Ann"; "80 to 443" and "443 to 80".
    fn is_swapped_in(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.content(), other.content());
        let moved: Vec<usize> = (0..ours.len().min(theirs.len())).filter(|&at| ours[at] != theirs[at]).collect();
        let [first, second] = moved[..] else { return false };
        let are_values = matches!((ours[first], ours[second]), (Token::Value(_), Token::Value(_)));
        ours[first] == theirs[second] && ours[second] == theirs[first] && (are_values || second > first + 1)
    }

    fn content(&self) -> Vec<&Token> {
        self.tokens.iter().filter(|token| matches!(token, Token::Word(_) | Token::Value(_))).collect()
    }

    /// The words of each that are left between their common start and their common end, if both have some.
    fn replaced_in<'a>(&'a self, other: &'a Self) -> Option<(&'a [String], &'a [String])> {
        let start = self.subject.iter().zip(&other.subject).take_while(|(a, b)| a == b).count();
        let (ours, theirs) = (&self.subject[start..], &other.subject[start..]);
        let end = ours.iter().rev().zip(theirs.iter().rev()).take_while(|(a, b)| a == b).count();
        Some((&ours[..ours.len() - end], &theirs[..theirs.len() - end])).filter(|(a, b)| !a.is_empty() && !b.is_empty())
    }

    /// Whether `later` says that this holds again.
    pub fn is_reinstated_by(&self, later: &Self) -> bool {
        let in_common = self.subject.iter().filter(|word| later.subject.contains(word));
        let share_needed = if self.values().next().is_some() { 0.5 } else { 1.0 };
        later.cues.has(Cue::Revert)
            && !later.is_question
            && self.values().all(|value| later.has_value(value))
            && weight(in_common) >= weight(&self.subject) * share_needed
            && self.overturned_by(later, &[]).is_none()
    }

    pub fn announces_change(&self) -> bool {
        self.cues.any(&[Cue::Change, Cue::Decision])
    }

    /// How `newer` overturns this statement, if it does. `setting` holds the words of the headings over both.
    pub fn overturned_by(&self, newer: &Self, setting: &[String]) -> Option<Difference> {
        if newer.is_question || self.subject.is_empty() {
            return None;
        }
        if self.is_resolved_by(newer, setting) || self.is_closed_by(newer) {
            return Some(Difference::Resolved);
        }
        let is_event = |side: &Self| side.cues.any(&[Cue::Activity, Cue::Past]) && !side.announces_change();
        let is_unsettled = newer.cues.has(Cue::Tentative) && !self.cues.has(Cue::Tentative);
        if is_unsettled
            || (is_event(self) && !self.cues.has(Cue::State))
            || is_event(newer)
            || self.names_another(newer)
        {
            return None;
        }
        let is_replaced = || newer.announces_change() && self.is_replaced_in(newer);
        self.changed_value(newer, setting)
            .or_else(|| self.changed_words(newer))
            .or_else(|| is_replaced().then_some(Difference::Wording))
    }

    fn names_another(&self, newer: &Self) -> bool {
        self.serial.as_ref().zip(newer.serial.as_ref()).is_some_and(|(ours, theirs)| ours != theirs)
    }

    fn changed_value(&self, newer: &Self, setting: &[String]) -> Option<Difference> {
        let fresh: Vec<(usize, &Value)> = newer.placed_values().filter(|(_, value)| !self.has_value(value)).collect();
        if fresh.len() > 1 && !newer.announces_change() {
            return None;
        }
        // In "from 14:00 to 16:00", the last value is the one that holds.
        let is_passed = |&(at, value): &(usize, &Value)| matches!(newer.tokens.get(at + 1), Some(Token::Value(next)) if next.class == value.class);
        fresh.into_iter().filter(|fresh| !is_passed(fresh)).find_map(|(new_at, new)| {
            let is_given_up = |old: &Value| {
                let is_left_behind = newer.placed_values().any(|own| own.1 == old && is_passed(&own));
                !newer.has_value(old) || newer.announces_change() && (is_left_behind || self.values().count() == 1)
            };
            let mut olds = self.placed_values().filter(|(_, old)| old.is_like(new) && is_given_up(old));
            let (old_at, old) = olds.find(|&(old_at, _)| self.measures_the_same(old_at, newer, new_at, setting))?;
            let is_certain = self.stands_alone(old_at) && newer.stands_alone(new_at) && !newer.qualifies(new_at, self);
            Some(if is_certain {
                Difference::Value { old: old.text.clone(), new: new.text.clone() }
            } else {
                Difference::Wording
            })
        })
    }

    /// Whether the value at `at` is the only one of its kind, and no end of a range such as "9-5pm".
    fn stands_alone(&self, at: usize) -> bool {
        let Token::Value(value) = &self.tokens[at] else { return false };
        let is_day = |value: &Value| matches!(value.class, Class::Date | Class::Weekday);
        self.placed_values()
            .filter(|(place, _)| *place != at)
            .all(|(place, other)| !other.is_like(value) && (place.abs_diff(at) > 1 || is_day(other) != is_day(value)))
    }

    /// Whether the value at `at` comes with words that `older` lacks, such as "in the evening" or "a week".
    fn qualifies(&self, at: usize, older: &Self) -> bool {
        let announced = self.mark(&[Cue::Change]).filter(|mark| *mark < at);
        let near = announced.unwrap_or(at.saturating_sub(2))..self.clause_around(at).end;
        words_in(&self.tokens[near]).any(|word| !older.subject.contains(word))
    }

    fn placed_values(&self) -> impl Iterator<Item = (usize, &Value)> {
        let tokens = self.tokens.iter().enumerate();
        tokens.filter_map(|(at, token)| if let Token::Value(value) = token { Some((at, value)) } else { None })
    }

    /// The words that lead up to a value in its clause, or in the whole text where the clause has none.
    fn head(&self, at: usize) -> Vec<&String> {
        let from = |start: usize| words_in(&self.tokens[start..at]).collect::<Vec<_>>();
        Some(from(self.clause_around(at).start)).filter(|head| !head.is_empty()).unwrap_or_else(|| from(0))
    }

    /// The words after a value in its clause: its unit, or what it applies to.
    fn tail(&self, at: usize) -> Vec<&String> {
        words_in(&self.tokens[at..self.clause_around(at).end]).collect()
    }

    /// Whether our value at `at` and the one at `new_at` in `newer` are values of one thing.
    fn measures_the_same(&self, at: usize, newer: &Self, new_at: usize, setting: &[String]) -> bool {
        let ours: Vec<&String> = self.subject.iter().chain(setting).collect();
        // A later clause may be about something else: "..., and production stays as it is".
        let theirs: Vec<&String> = words_in(&newer.tokens[..newer.clause_around(new_at).end]).chain(setting).collect();
        let (head, mut new_head) = (self.head(at), newer.head(new_at));
        // In "Sam moved the briefing to 8:00", Sam is no part of the thing.
        if let Some(mark) = newer.mark(&[Cue::Change]).filter(|mark| *mark < new_at) {
            let object: Vec<&String> = words_in(&newer.tokens[mark..new_at]).collect();
            if head.first().is_some_and(|first| object.contains(first)) {
                new_head = object;
            }
        }
        let lacking = |words: &[&String], others: &[&String]| total(words) - shared(words, others);
        let (dropped, added) = (lacking(&head, &theirs), lacking(&new_head, &ours));
        let (tail, new_tail) = (self.tail(at), newer.tail(new_at));
        let tails_differ = lacking(&tail, &theirs) > 0.0 && lacking(&new_tail, &ours) > 0.0;
        let common = shared(&head, &theirs);
        let is_number =
            matches!(&self.tokens[at], Token::Value(value) if matches!(value.class, Class::Number | Class::Dotted));
        // Without the first word, "staging is on port 8443" would be overturned by "production is on port 443".
        // A time or a price is often told more briefly the second time: "the team standup", then "standup".
        let is_shortened = !is_number && added == 0.0 && head.last() == new_head.last();
        let is_named = is_shortened || self.subject.first().is_some_and(|first| theirs.contains(&first));
        if !is_named || common < 1.0 || self.differs_before(at, newer, new_at) {
            return false;
        }
        if !newer.announces_change() {
            let all: Vec<&String> = self.subject.iter().collect();
            let is_lone_number = common < 2.0 && is_number;
            return added == 0.0
                && dropped * 2.0 <= common
                && lacking(&new_tail, &ours) == 0.0
                && (!is_lone_number || lacking(&all, &theirs) == 0.0);
        }
        // "The staging database" is not "the staging server", and "photo backups" are not "backups".
        let is_narrowed = newer.tokens[..new_at].windows(2).any(|pair| match pair {
            [Token::Word(before), Token::Word(word)] => !ours.contains(&before) && head.first() == Some(&word),
            _ => false,
        });
        let is_other_thing = dropped > 0.0 && added > 0.0 && common < 3.0 || is_narrowed && common < 2.0;
        let is_other_unit = tails_differ && is_number;
        !is_other_thing && !is_other_unit && added <= common && dropped <= common + 1.0
    }

    /// The price of "the 30 ml bottle" is not that of "the 50 ml bottle".
    fn differs_before(&self, at: usize, newer: &Self, new_at: usize) -> bool {
        let has_own = |side: &Self, end: usize, other: &Self| {
            side.placed_values().any(|(place, value)| place < end && !other.has_value(value))
        };
        has_own(self, at, newer) && has_own(newer, new_at, self)
    }

    fn changed_words(&self, newer: &Self) -> Option<Difference> {
        // Digits in a name change with the name.
        let is_measure = |value: &&Value| value.class != Class::Dotted;
        if !self.values().filter(is_measure).eq(newer.values().filter(is_measure)) {
            return None;
        }
        let is_flipped = self.cues.has(Cue::Negation) != newer.cues.has(Cue::Negation);
        let same_trouble = self.cues.has(Cue::Problem) == newer.cues.has(Cue::Problem);
        if self.subject == newer.subject {
            return (is_flipped && same_trouble && self.length() >= 2.0).then_some(Difference::Negated);
        }
        let is_all_said = self.subject.iter().all(|word| newer.subject.contains(word));
        let is_turned_round =
            || self.subject.len() == newer.subject.len() && has_swapped_sides(&self.text, &newer.text);
        if newer.cues.has(Cue::Change) && is_all_said && is_turned_round() {
            return Some(Difference::Wording);
        }
        let is_left_behind =
            self.subject.last().is_some_and(|last| newer.former.contains(last) && !self.former.contains(last));
        if newer.cues.has(Cue::Change) && is_all_said && is_left_behind && self.length() >= 2.0 {
            return Some(Difference::Wording);
        }
        let (old, new) = self.replaced_in(newer).filter(|_| newer.cues.has(Cue::Change) && !is_flipped)?;
        let kept = weight(&self.subject) - weight(old);
        let are_names = old.iter().all(|word| self.names.contains(word)) && newer.names.contains(&new[0]);
        let is_one_word = weight(old) <= 1.0 && weight(new) <= 1.0;
        let starts_alike = self.subject.first() == newer.subject.first();
        let is_swap_of_names = are_names && weight(old) <= 2.0 && (kept >= 2.0 || is_one_word);
        let is_successor = newer.cues.has(Cue::Sole) && kept >= 2.0 && weight(old) <= 2.0 && weight(new) <= 2.0;
        let is_swap = is_swap_of_names || (kept >= 2.0 && is_one_word);
        (if starts_alike { is_swap } else { is_successor }).then_some(Difference::Wording)
    }

    /// Whether `newer` puts another person, supplier or tool in the place of the one that this statement names.
    fn is_replaced_in(&self, newer: &Self) -> bool {
        let Some(mark) = newer.mark(&[Cue::Change]) else { return false };
        if self.cues.has(Cue::Negation) || self.values().any(|value| !newer.has_value(value)) {
            return false;
        }
        let clause: Vec<&String> = words_in(&newer.tokens[newer.clause_around(mark)]).collect();
        let arrived: Vec<&String> = clause.iter().copied().filter(|word| !self.subject.contains(word)).collect();
        let is_gone = |word: &&String| {
            !newer.subject.contains(word) || newer.former.contains(word) && !self.former.contains(word)
        };
        let gone: Vec<&String> = self.subject.iter().filter(is_gone).collect();
        let is_name_in = |side: &Self, words: &[&String]| {
            (1..=2).contains(&words.len()) && words.iter().all(|word| side.names.contains(word))
        };
        // "Bo Lind is our contact at Acme now". A name in the middle says whose contact it is.
        let is_swap_of_names = is_name_in(self, &gone)
            && is_name_in(newer, &arrived)
            && gone.last().copied() == self.subject.last()
            && weight(&self.subject) - total(&gone) >= 2.0
            && clause.contains(&&self.subject[0]);
        // "Boxes now come from Packwell, Kartonia was late": the old one is named only to give the reason.
        let start = self.subject.iter().zip(&clause).take_while(|(ours, theirs)| ours == *theirs).count();
        let is_explained_away = weight(&self.subject[..start]) >= 2.0
            && weight(&self.subject[start..]) <= 2.5
            && (0.5..=2.0).contains(&total(&arrived))
            && self.subject.last().is_some_and(|last| !clause.contains(&last) && newer.subject.contains(last));
        is_swap_of_names || is_explained_away
    }
}
