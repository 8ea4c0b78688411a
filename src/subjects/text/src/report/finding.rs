//! A report's result in a few sentences.

use brittle_base::data::form::Form;
use brittle_base::format::{count, percent, points, quote};
use brittle_base::stats::is_above;
use brittle_eval::change::{Change, Verdict};
use brittle_eval::summary::ConditionSummary;

use super::prose::{stuck, unbeaten};
use super::tally::{BaselineTally, ConditionTally, Majority, Row};
use crate::TextExperiment;
use crate::perturb::boolean::HABIT_SHARE;
use crate::result::LeftOut;
use crate::step::Step;

/// A condition that is no control, with what it did.
#[derive(Clone, Copy)]
struct Tested<'a> {
    step: &'a Step,
    tally: &'a ConditionTally,
    row: &'a ConditionSummary,
    change: &'a Change,
}

/// Says first if the model is stuck, then what the changes did, and last if the commonest answer does as well.
pub(super) fn of(
    experiment: &TextExperiment,
    baseline: &BaselineTally,
    unchanged: &ConditionSummary,
    rows: &[Row],
) -> String {
    if baseline.forms == [Form::Pick] {
        return "These questions have no right answer, so accuracy says nothing about the model.".into();
    }
    let Some(accuracy) = unchanged.accuracy else {
        let cause = unchanged.left_out.iter().max_by_key(|(_, n)| **n);
        let cause = cause.map(|(why, _)| format!(" They were left out because {}.", why.because));
        return format!("No question has a score.{}", cause.unwrap_or_default());
    };
    let rows = || rows.iter().filter(|row| !row.step.is_control());
    let tested: Vec<_> = rows()
        .filter_map(|&Row { step, tally, figures: row, .. }| {
            Some(Tested { step, tally, row, change: row.change.as_ref()? })
        })
        .collect();
    let mut sentences = Vec::from_iter(stuck(baseline, experiment).map(|(letter, [given, _])| {
        format!(
            "The model is stuck on one letter: it answers {letter} to {} of the questions. Score by option text to see what it knows.",
            percent(given)
        )
    }));
    let (stated, score) =
        (stated(&tested), format!("{} on {}", percent(accuracy), count(unchanged.n, "question")));
    if tested.is_empty() {
        sentences.push(format!("The model scored {score}."));
        let left_out = rows().flat_map(|row| &row.figures.left_out).max_by_key(|(_, n)| **n);
        sentences.extend(left_out.map(|(why, _)| match *why == LeftOut::Unchanged.into() {
            true => "No change was tested: each leaves the questions as they are, or the model’s tokenizer erases it.".into(),
            false => format!("No change was tested, because {}.", why.because),
        }));
    } else if stated.is_empty() {
        sentences.push("No change moved accuracy clearly: every difference could be luck.".into());
        let largest = tested.iter().rev().max_by_key(|tested| tested.change.net_flips());
        sentences.extend(largest.and_then(|Tested { row, change, .. }| {
            change.unsettled(&row.title(), row.n, tested.len(), "question")
        }));
        sentences.push(format!("Unchanged, the model scored {score}."));
    }
    for tested in stated {
        sentences.push(tested.sentence());
        sentences.extend(tested.habit());
    }
    sentences.extend(unbeaten(baseline).map(|Majority { answer, share }| {
        format!(
            "Its {}{} is {} better than always answering {}, the commonest right answer, which earns {}.",
            if tested.is_empty() { "" } else { "unchanged " },
            percent(accuracy),
            if accuracy > share { "not clearly" } else { "no" },
            quote(&answer),
            percent(share)
        )
    }));
    sentences.join(" ")
}

/// The largest clear rise and the largest clear fall, each followed by its counterpart if it has one.
fn stated<'a>(tested: &[Tested<'a>]) -> Vec<Tested<'a>> {
    let mut stated: Vec<Tested> = Vec::new();
    for verdict in [Verdict::Rise, Verdict::Fall] {
        let clear = tested.iter().filter(|tested| tested.change.verdict() == verdict);
        let Some(largest) = clear.min_by(|a, b| b.change.delta.abs().total_cmp(&a.change.delta.abs())) else {
            continue;
        };
        for &next in [largest].into_iter().chain(tested.iter().find(|other| largest.has_counterpart(other))) {
            if stated.iter().all(|earlier| earlier.row.id != next.row.id) {
                stated.push(next);
            }
        }
    }
    stated
}

impl Tested<'_> {
    fn has_counterpart(&self, other: &Self) -> bool {
        let [first, second] = [self, other].map(|tested| &tested.step.first);
        let ids = [first.condition.id, second.condition.id];
        first.perturbation.id == second.perturbation.id
            && self.row.method == other.row.method
            && first.perturbation.counterparts.is_some_and(|[a, b]| ids == [a, b] || ids == [b, a])
    }

    fn sentence(&self) -> String {
        let (action, change) = (self.row.with_method(self.step.first.condition.action), self.change);
        let size = points(change.delta);
        let verb = match change.verdict() {
            Verdict::Rise => "raised",
            Verdict::Fall => "lowered",
            Verdict::Unclear => return format!("{action} made no clear change ({size} points)."),
        };
        let [before, after] = [change.before, self.row.accuracy.unwrap_or_default()].map(percent);
        format!("{action} {verb} accuracy from {before} to {after} ({size} points).")
    }

    /// The cause of a fall, if that is giving one reply to nearly all statements.
    fn habit(&self) -> Option<String> {
        let replies = &self.tally.replies;
        let ((reply, &times), all) =
            (replies.iter().max_by_key(|(_, times)| **times)?, replies.values().sum());
        let share = times as f64 / all as f64;
        (self.change.verdict() == Verdict::Fall && share >= HABIT_SHARE && is_above(times, all, 0.5)).then(|| {
            format!(
                "The cause is a habit: the model answers {} to {} of the statements, though half are true.",
                quote(reply),
                percent(share)
            )
        })
    }
}
